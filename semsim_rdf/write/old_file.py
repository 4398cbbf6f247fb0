"""What stands where `annotate` is to write, and whether it may be replaced."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import OptionError, SemsimError, SourceError
from ..extract.extraction import Extraction
from ..rdf.stored import is_untouched_copy, missing_statement, our_rows
from ..rdf.triples import Triples
from ..read import Reading
from ..read.documents import Document
from ..read.formats.xml_text import Xml
from ..read.syntaxes import TABLE, read_document, syntax_of
from ..support.drafts import is_same_file
from .content import Content
from .merging import has_default_base
from .sssom import is_unchanged

_RDF_SYNTAXES = ("Turtle", "JSON-LD", "XML")
_OTHER_BASE = "https://elsewhere.invalid/"
_FORCE = "replace it with force=True (--force)"


class OldFile:
    """A file may be replaced if nothing in it would be lost, or if it is as we wrote it."""

    def __init__(self, path: Path, extraction: Extraction, force: bool) -> None:
        self.path, self._options, self._force = path, extraction.options, force
        # This is taken before the file is read, so that any later edit is seen.
        self._digest = self._digest_now()
        self._document = Document(str(path), path)
        self._ours: Triples | None = None
        reading = extraction.reading
        self.is_source = self._is_among(
            reading.path_of(it) for it in reading.sources if it not in reading.imports
        )
        if self._is_among(reading.paths.values()) and (
            not self.is_source or syntax_of(self._document) == TABLE
        ):
            raise OptionError(
                f"Will not write to {path}: it is read as an import, a catalog, a context or a table. "
                "Choose another file."
            )

    def check_for_table(self) -> None:
        """Raise unless a table of links may take its place."""
        if self.is_source:
            raise OptionError(f"{self.path} would hold links alone, so it cannot be a source.")
        if self._matters and not is_unchanged(self._text()):
            raise OptionError(
                f"{self.path} is not a table of links as annotate wrote it, and its rows would be lost. "
                f"Write to another file, or {_FORCE}."
            )

    def check_for_rdf(self, theirs: Triples | None, graph: str | None) -> None:
        """Raise unless our triples in `graph` may take its place, together with `theirs` if this is a merge."""
        if not self._matters:
            return
        try:
            reading = self._read()
        except SourceError as error:
            raise OptionError(f"{error} It may hold your data. Write to another file, or {_FORCE}.") from None
        old = reading.triples
        ours = our_rows(old)
        self._ours = old.where(ours)
        self._check_graphs(self._ours, graph)
        if len(old) and ours.all():
            return
        if theirs is not None and self.is_source:
            self._check_rewritable(reading)
        elif not len(old) and self._text().strip():
            way = "" if self.is_source else f", or {_FORCE}"
            raise OptionError(
                f"{self.path} holds no triples, but text that would be lost. Write to another file{way}."
            )
        elif theirs is None or not is_untouched_copy(old):
            self._check_nothing_lost(old, theirs or Triples.from_rows([]))

    def check_weights(self, content: Content) -> None:
        """Raise if it holds weights that the content neither keeps nor may replace."""
        content.refuse_to_lose_weights(lambda: self._ours or Triples.from_rows([]), str(self.path))

    def ours_in(self, graph: str | None) -> Triples:
        """Our triples that a run for this graph replaces."""
        ours = self._ours
        if ours is None:
            old = self._read().triples if self._has_content else Triples.from_rows([])
            ours = old.where(our_rows(old))
        ids = ours.graphs
        return ours if ids is None else ours.where((ids < 0) | np.isin(ids, ours.find(graph or "")))

    def check_unchanged(self) -> None:
        if self._digest_now() != self._digest:
            raise SemsimError(
                f"{self.path} was changed while annotate ran, and is left as it is. Run it again."
            )

    def _read(self) -> Reading:
        return read_document(self._document, replace(self._options, cache=False))

    @property
    def _has_content(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0

    @property
    def _matters(self) -> bool:
        """`force` does not reach a source, since a mistyped name would then destroy it."""
        return self._has_content and (self.is_source or not self._force)

    def _check_graphs(self, ours: Triples, graph: str | None) -> None:
        """A run replaces its own graph. Our triples in another one are the result of another run."""
        ids = ours.graphs
        if ids is None or self._force:
            return
        if others := set(ours.texts(np.unique(ids[ids >= 0]))) - {graph}:
            raise OptionError(
                f"{self.path} holds weights or links in the graph <{min(others)}>, and they would be lost. "
                f"Name that graph with graph= (--target-graph), write to another file, or {_FORCE}."
            )

    def _check_nothing_lost(self, old: Triples, new: Triples) -> None:
        if lost := missing_statement(old, new):
            ways = (
                "keep them with"
                if self.is_source
                else f"{_FORCE}, or keep them: give it as a source, and use"
            )
            raise OptionError(
                f"{self.path} holds triples that would be lost, such as {lost}. "
                f"Write to another file, or {ways} merge=True (--merge)."
            )

    def _check_rewritable(self, reading: Reading) -> None:
        syntax = syntax_of(self._document)
        is_owl_xml = syntax == "XML" and Xml(self._document).root.rpartition(":")[2] == "Ontology"
        if syntax not in _RDF_SYNTAXES or is_owl_xml:
            cause = "it is not in an RDF syntax"
        elif self._has_relative_iris(reading.triples):
            cause = "its relative IRIs would become absolute. Give base= (--base) if you want that"
        elif reading.notes:
            cause = f"its triples would change. {reading.notes[0].rstrip('.')}"
        else:
            return
        raise OptionError(f"Will not rewrite {self.path}: {cause}. Write to another file.")

    def _has_relative_iris(self, triples: Triples) -> bool:
        """An IRI under the default base may be written in full, as a merge writes those of a table's rows."""
        if self._options.base or not has_default_base(triples):
            return False
        moved = read_document(self._document, replace(self._options, cache=False), _OTHER_BASE).triples
        return any(_OTHER_BASE in term for term in moved.terms)

    def _text(self) -> str:
        with self._document.open() as file:
            return file.read().decode(errors="replace")

    def _is_among(self, paths: Iterable[Path | None]) -> bool:
        return self.path.is_file() and any(it and is_same_file(self.path, it) for it in paths)

    def _digest_now(self) -> str | None:
        return Document(str(self.path), self.path).digest if self.path.is_file() else None
