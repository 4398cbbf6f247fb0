"""`annotate`: work out the content, and hand it to the right kind of target."""

import os
from collections.abc import Mapping
from numbers import Integral
from typing import IO, Any, NamedTuple, Protocol

import pyoxigraph
import rdflib
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

from ..errors import OptionError
from ..extract.extraction import Extraction
from ..measures.settings import as_strings, settings_from
from ..rdf.iris import is_valid
from ..read.in_memory import is_readable_graph
from ..search.choosing import chosen_for_search
from ..support.progress import Progress
from ..support.text import counted
from .content import DEFAULT_GRAPH_NAME, Content, method_of
from .embedded import OxigraphTarget, RdflibTarget
from .files import FileTarget, write_links, write_rdf
from .keeping import for_writing
from .remote import RemoteTarget


class Target(Protocol):
    """A place to write to. Its constructor checks all that it can without a request, so that mistakes show early."""

    @property
    def name(self) -> str: ...

    @property
    def graph(self) -> str | None: ...

    def write(self, content: Content) -> None: ...


class Summary(NamedTuple):
    """What `annotate` wrote, or on a dry run would write. It prints as a sentence.

    Attributes:
        target: The file or store, without any credentials.
        graph: The named graph that holds our triples, if there is one.
        weightings: The weightings whose weights were written.
        links: How many links were written.
        method: The measure of the links, with the options that it depends on.
        triples: How many triples of ours were written. Merged ones are not counted.
        written: False on a dry run.

    >>> import rdflib, semsim_rdf
    >>> summary = semsim_rdf.load("ontologies/people.ttl").annotate(rdflib.Graph(), links=1)
    >>> summary.links, summary.method
    (4, 'semsim weighting=af norm=gav')
    """

    target: str
    graph: str | None
    weightings: tuple[str, ...]
    links: int
    method: str | None
    triples: int
    written: bool

    def __str__(self) -> str:
        parts = [f"the weights {', '.join(self.weightings)}"] if self.weightings else []
        if self.method:
            parts.append(f"{counted(self.links, 'link')} by {self.method}")
        size = f" ({counted(self.triples, 'triple')})" if self.triples else ""
        place = f"the graph <{self.graph}> of {self.target}" if self.graph else self.target
        return f"{'Wrote' if self.written else 'Would write'} {' and '.join(parts)}{size} to {place}."


def annotate(extraction: Extraction, **request: Any) -> Summary:
    """`request` has the arguments of `Model.annotate`."""
    opened = open_target(
        extraction, *map(request.get, ("target", "graph", "merge", "force", "graph_store", "query_url"))
    )
    content = content_of(
        extraction,
        *map(request.get, ("options", "links", "among", "min_score", "scheduler", "progress", "force")),
    )
    return write(opened, content, request["dry_run"], request["preview"])


def content_of(
    extraction: Extraction,
    options: Mapping[str, Any],
    links: int,
    among: Any,
    min_score: float,
    scheduler: Any,
    progress: Progress,
    force: bool,
) -> Content:
    if links is not None and (not isinstance(links, Integral) or links < 0):
        raise OptionError(f"links must be a whole number from 0 upwards, not {links!r}.")
    extraction = for_writing(extraction)
    settings_from(options)
    if links:
        comparer = chosen_for_search(extraction, options)
        neighbors = comparer.neighbors(links, among, min_score, scheduler)
        steps = progress(neighbors, len(comparer.everything.iris), "Linking")
        return Content(extraction, method_of(comparer), steps, force)
    if among is not None or min_score or options.get("measure"):
        raise OptionError(
            "A measure, among and min_score choose links. Ask for some with links= (--links K)."
        )
    extraction.require_taxonomy()
    return Content(extraction, force=force)


def open_target(
    extraction: Extraction,
    target: Any,
    graph: Any,
    merge: bool,
    force: bool,
    graph_store: bool,
    query_url: str | None,
) -> Target:
    graph = None if graph is None else _graph_name(graph)
    is_url = isinstance(target, str) and "://" in target
    is_file = not is_url and (isinstance(target, str | os.PathLike) or hasattr(target, "write"))
    if not is_url and (graph_store or query_url):
        raise OptionError("graph_store and query_url (--graph-store, --query-url) are for a store's URL.")
    if merge and not is_file:
        raise OptionError(
            "merge (--merge) is for files: a store gets our triples alone. "
            "To load your sources into one as well, "
            "merge into a file and upload that."
        )
    if is_file:
        return FileTarget(target, graph, merge, force, extraction)
    if is_url:
        return RemoteTarget(str(target), graph, graph_store, query_url)
    if isinstance(target, rdflib.Graph):
        return RdflibTarget(target, graph)
    if isinstance(target, pyoxigraph.Store):
        return OxigraphTarget(target, graph or DEFAULT_GRAPH_NAME)
    raise OptionError(
        f"Cannot annotate a target of type {type(target).__name__}. A target is a path, a store's URL, "
        "an rdflib Graph or Dataset, or a pyoxigraph Store."
    )


def write(target: Target, content: Content, dry_run: bool, preview: IO[bytes] | None) -> Summary:
    """Write the content. A dry run contacts no server, and writes our triples to `preview` instead."""
    is_table = isinstance(target, FileTarget) and target.syntax is None
    if dry_run:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            write_links(preview or nowhere, content) if is_table else write_rdf(preview or nowhere, content)
    else:
        target.write(content)
    counts = content.link_count, content.method, content.triple_count
    return Summary(
        target.name, target.graph, () if is_table else tuple(content.weightings), *counts, not dry_run
    )


def _graph_name(graph: Any) -> str:
    name = as_strings(getattr(graph, "identifier", graph))[0].removeprefix("<").removesuffix(">")
    if not is_valid(name):
        raise OptionError(
            f"The graph's name {name!r} is not an absolute IRI, such as https://example.org/links."
        )
    if not is_readable_graph(name) or name == DATASET_DEFAULT_GRAPH_ID.toPython():
        raise OptionError(f"The graph <{name}> is reserved. Name another.")
    return name
