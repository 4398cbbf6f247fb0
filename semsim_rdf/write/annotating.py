"""`annotate`: work out the content, and hand it to the right kind of target."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import IO, Any, NamedTuple, Protocol

import pyoxigraph
import rdflib
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

from ..errors import OptionError, warn
from ..extract.extraction import Extraction
from ..measures.settings import as_strings, settings_from
from ..rdf.iris import is_valid
from ..rdf.terms import Terms
from ..read.in_memory import is_readable_graph
from ..search.choosing import annotated_by
from ..support.progress import Progress
from ..support.text import counted
from .content import DEFAULT_GRAPH_NAME, Content
from .embedded import OxigraphTarget, RdflibTarget
from .files import FileTarget, write_links, write_rdf
from .held import Change, Held
from .held_weights import FULL_RUN, MUCH_DRIFT
from .keeping import for_writing
from .linking import Request
from .remote import RemoteTarget
from .updating import update_of


class Target(Protocol):
    """A place to write to. Its constructor checks all that it can without a request, so that mistakes show early."""

    @property
    def name(self) -> str: ...

    @property
    def graph(self) -> str | None: ...

    def write(self, content: Content) -> None: ...

    def held(self) -> AbstractContextManager[Held]: ...

    def change(self, change: Change) -> None:
        """Called within `held`. It changes nothing if someone else has changed what was read."""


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
        removed: How many links an update removed. A link whose rank or score changes is removed and written anew.
        changed: How many resources an update gave other links. None after a full run.
        drift: The share by which a full run would change the information content of the annotations.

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
    removed: int = 0
    changed: int | None = None
    drift: float = 0.0

    def __str__(self) -> str:
        place = f"the graph <{self.graph}> of {self.target}" if self.graph else self.target
        parts = [f"the weights {', '.join(self.weightings)}"] if self.weightings else []
        if self.method:
            parts.append(f"{counted(self.links, 'link')} by {self.method}")
        size = f" ({counted(self.triples, 'triple')})" if self.triples else ""
        wrote = f"{'Wrote' if self.written else 'Would write'} {' and '.join(parts)}{size} to {place}"
        if self.changed is None:
            return f"{wrote}."
        drift = f" The weights have drifted by {self.drift:.1%}." if self.drift >= 0.001 else ""
        if not self.changed and not self.weightings:
            return f"No link changes in {place}.{drift}"
        removed = counted(self.removed, "link")
        return f"{wrote}, in place of {removed}. This changes the links of {counted(self.changed, 'resource')}.{drift}"


def annotate(
    extraction: Extraction,
    *,
    target: Any,
    links: int,
    among: Terms | None,
    min_score: float,
    scheduler: Any,
    update: bool,
    merge: bool,
    force: bool,
    graph: Any,
    graph_store: bool,
    query_url: str | None,
    dry_run: bool,
    preview: IO[bytes] | None,
    progress: Progress,
    options: Mapping[str, Any],
) -> Summary:
    """The arguments are those of `Model.annotate`."""
    # The weights that are written must be those that the links rest on.
    extraction = annotated_by(extraction, settings_from(options))
    opened = _open_target(extraction, target, graph, merge, force, update, graph_store, query_url)
    request = Request(links, among, min_score, options, scheduler, progress)
    request.check()
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        shown = (preview or nowhere) if dry_run else None
        if update and (summary := _update(opened, extraction, request, shown)):
            return summary
        extraction = for_writing(extraction)
        return _write(opened, Content(extraction, request.linking(extraction), force), shown)


def _write(target: Target, content: Content, preview: IO[bytes] | None) -> Summary:
    """With a `preview`, our triples go there, and no server is contacted."""
    is_table = isinstance(target, FileTarget) and target.syntax is None
    if preview is None:
        target.write(content)
    elif is_table:
        write_links(preview, content)
    else:
        write_rdf(preview, content.rows(), content.extraction.triples.prefixes)
    counts = content.link_count, content.method, content.triple_count
    return Summary(
        target.name, target.graph, () if is_table else tuple(content.weightings), *counts, preview is None
    )


def _update(
    target: Target, extraction: Extraction, request: Request, preview: IO[bytes] | None
) -> Summary | None:
    """None if the target holds nothing of ours yet. With a `preview`, the triples to be added go there."""
    with target.held() as held:
        if (update := update_of(held, extraction, request, target.name)) is None:
            return None
        if preview is None:
            target.change(update.change)
        else:
            write_rdf(preview, update.change.added, extraction.triples.prefixes)
    if update.drift >= MUCH_DRIFT:
        warn(
            f"The weights in {target.name} have drifted: counting them again would change the annotations' "
            f"information content by {update.drift:.0%}. {FULL_RUN}"
        )
    written = update.weightings, update.links.added, update.method, len(update.change.added), preview is None
    return Summary(
        target.name, target.graph, *written, update.links.removed, update.links.lists, update.drift
    )


def _open_target(
    extraction: Extraction,
    target: Any,
    graph: Any,
    merge: bool,
    force: bool,
    update: bool,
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
        return FileTarget(target, graph, merge, force, update, extraction)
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


def _graph_name(graph: Any) -> str:
    name = as_strings(getattr(graph, "identifier", graph))[0].removeprefix("<").removesuffix(">")
    if not is_valid(name):
        raise OptionError(
            f"The graph's name {name!r} is not an absolute IRI, such as https://example.org/links."
        )
    if not is_readable_graph(name) or name == DATASET_DEFAULT_GRAPH_ID.toPython():
        raise OptionError(f"The graph <{name}> is reserved. Name another.")
    return name
