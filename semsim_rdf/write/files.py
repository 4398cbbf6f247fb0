"""Write our triples, alone or after the user's, in the syntax that a file's name asks for."""

import gzip
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyoxigraph
from pyoxigraph import RdfFormat

from ..errors import OptionError, not_one_of
from ..extract.extraction import Extraction
from ..rdf.convert import nquads
from ..rdf.iris import is_valid
from ..rdf.namespaces import PREFIXES, SKOS
from ..rdf.stored import COPY, Row, copy_fingerprint
from ..rdf.triples import Triples
from ..support.drafts import replacing
from .content import DEFAULT_GRAPH_NAME, Content, as_lines
from .held import Change, HeldTriples
from .merging import check_written, own_triples
from .old_file import OldFile
from .sssom import Mapping, write_sssom
from .stored_form import with_declarations
from .xml_writer import rdf_xml

# None stands for SSSOM.
SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".owl": RdfFormat.RDF_XML,
    ".rdf": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".jsonld": RdfFormat.JSON_LD,
    ".tsv": None,
}
_PREFIX_NAME = re.compile(r"(?!(?i:xml))([A-Za-z][A-Za-z0-9_-]*)?")


class FileTarget:
    """A path or a binary stream. A stream always gets Turtle."""

    def __init__(
        self, target: Any, graph: str | None, merge: bool, force: bool, update: bool, extraction: Extraction
    ) -> None:
        self.stream = target if hasattr(target, "write") else None
        self.name = "the output" if self.stream else os.fspath(target)
        path = None if self.stream else Path(os.path.expanduser(target))  # noqa: PTH111 (Path's raises)
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix if path else ".ttl"
        if suffix not in SYNTAXES:
            raise not_one_of("suffix of the output file", suffix, SYNTAXES)
        self.syntax, self.theirs = SYNTAXES[suffix], None
        if graph and not (self.syntax and self.syntax.supports_datasets):
            raise OptionError(
                "Only .trig, .nq and .jsonld files have named graphs. Leave out the graph's name."
            )
        if merge and self.syntax is None:
            raise OptionError(f"{self.name} would hold links alone, so it cannot be merged.")
        if update and (self.stream or self.syntax is None):
            raise OptionError(
                f"update=True (--update) needs a target whose weights can be read, which {self.name} is not. "
                "Name an RDF file (-o) or a store."
            )
        self._prefixes = extraction.triples.prefixes
        self.graph = graph or (DEFAULT_GRAPH_NAME if suffix in (".nq", ".trig") else None)
        self.old = OldFile(path, extraction, force) if path else None
        self.rewrites_source = bool(self.old and self.old.is_source)
        if merge and self.syntax:
            self.theirs = own_triples(extraction, self.syntax, self.rewrites_source)
        if self.old and self.syntax:
            self.old.check_for_rdf(self.theirs, self.graph)
        elif self.old:
            self.old.check_for_table()

    def write(self, content: Content) -> None:
        content.extra += self._mark_of_copy()

        def fill(file: Any) -> None:
            self._write_rdf(file, content.rows()) if self.syntax else write_links(file, content)

        if self.old is None:
            fill(self.stream)
        else:
            self.old.check_weights(content)
            self._replace(self.old, fill)

    @contextmanager
    def held(self) -> Iterator[HeldTriples]:
        assert self.old
        self._held = HeldTriples(self.old.ours_in(self.graph))
        yield self._held

    def change(self, change: Change) -> None:
        assert self.old
        if any(change) or self.theirs is not None:
            rows = [row for row in self._held.after(change) if COPY[1] not in row[:2]]
            rows += with_declarations(self._mark_of_copy())
            self._replace(self.old, lambda file: self._write_rdf(file, rows))

    def _mark_of_copy(self) -> list[Row]:
        return [(*COPY, copy_fingerprint(self.theirs))] if self.theirs and not self.rewrites_source else []

    def _replace(self, old: OldFile, fill: Callable[[Any], None]) -> None:
        packed = old.path.suffix.lower() == ".gz"
        with replacing(old.path, old.check_unchanged) as draft:
            with draft.open("wb") as file, gzip.GzipFile("", "wb", 6, file, 0) if packed else file as output:
                fill(output)
            if self.theirs and draft.is_file():
                check_written(draft, self.theirs, self.name)

    def _write_rdf(self, file: IO[bytes], rows: Iterable[Row]) -> None:
        assert self.syntax
        write_rdf(file, rows, self._prefixes, self.syntax, self.graph, self.theirs)


def write_rdf(
    file: IO[bytes],
    rows: Iterable[Row],
    of_sources: Iterable[tuple[str, str]],
    syntax: RdfFormat = RdfFormat.TURTLE,
    graph: str | None = None,
    theirs: Triples | None = None,
) -> None:
    end = f" <{graph}> .\n".encode() if graph else b" .\n"
    ours = (b"".join(lines).replace(b" .\n", end) for lines in as_lines(rows))
    chunks = chain(nquads(theirs) if theirs else (), ours)
    if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
        file.writelines(chunks)
        return
    quads = chain.from_iterable(pyoxigraph.parse(it, RdfFormat.N_QUADS, lenient=True) for it in chunks)
    prefixes = _prefixes(of_sources)
    if syntax == RdfFormat.RDF_XML:
        file.writelines(map(str.encode, rdf_xml(quads, prefixes)))
    else:
        pyoxigraph.serialize(quads, file, syntax, prefixes=prefixes)


def write_links(file: IO[bytes], content: Content) -> None:
    if content.method is None:
        raise OptionError("An SSSOM table holds links alone. Ask for some with links= (--links K).")
    names = content.extraction.names
    mappings = (
        Mapping(source, names.label(source), str(hit.iri), hit.label, hit.score)
        for source, _, hit in content.links()
    )
    text = io.TextIOWrapper(file, "utf-8", newline="")
    write_sssom(
        text, mappings, predicate=SKOS + "relatedMatch", measure=content.method, prefixes=names.prefixes
    )
    text.detach()


def _prefixes(of_sources: Iterable[tuple[str, str]]) -> dict[str, str]:
    ours = [(name, PREFIXES[name]) for name in ("rdf", "rdfs", "owl", "xsd", "prov", "semsim")]
    chosen: dict[str, str] = {}
    for name, start in chain(ours, of_sources):
        if _PREFIX_NAME.fullmatch(name) and is_valid(start) and start not in chosen.values():
            chosen.setdefault(name, start)
    return chosen
