"""The triples that `annotate` writes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ..extract.extraction import Extraction
from ..measures.weightings import WEIGHTINGS
from ..rdf.convert import nquads
from ..rdf.namespaces import SEMSIM_NODES
from ..rdf.stored import LINKS, SOFTWARE, Row
from ..rdf.triples import Triples
from ..search.comparer import Hit
from .keeping import refuse_to_lose, with_fingerprint
from .linking import Linking, checksum
from .stored_form import with_declarations, write_link, write_weights

DEFAULT_GRAPH_NAME = SEMSIM_NODES + "annotations"
BATCH = 20_000


class Content:
    """Weights and links. It can be gone through once, and counts what it has given out."""

    def __init__(self, extraction: Extraction, linking: Linking | None = None, force: bool = False) -> None:
        self.extraction, self._linking, self.force = extraction, linking, force
        self.weightings, self.method = weightings_of(extraction), linking.method if linking else None
        self._neighbors = linking.neighbors() if linking else ()
        # Further triples of ours, which a target may add.
        self.extra: list[Row] = []
        self.link_count = self.triple_count = 0

    def refuse_to_lose_weights(self, old: Callable[[], Triples], place: str) -> None:
        """`old` gives the target's triples, or at least those of its counted weights."""
        if not self.force:
            refuse_to_lose(old(), self.extraction, self.weightings, place)

    def links(self) -> Iterator[tuple[str, int, Hit]]:
        """Each source, rank and hit."""
        for source, hits in self._neighbors:
            self.link_count += len(hits)
            yield from ((str(source), rank, hit) for rank, hit in enumerate(hits, 1))

    def rows(self) -> Iterator[Row]:
        """No triple comes twice, so that a store's count can be checked."""
        for row in with_declarations(self._undeclared()):
            self.triple_count += 1
            yield row

    def _undeclared(self) -> Iterator[Row]:
        yield from weight_rows(self.extraction, self.weightings)
        yield from self.extra
        if linking := self._linking:
            total = 0
            for source, rank, hit in self.links():
                rows = list(write_link(LINKS, source, str(hit.iri), hit.score, rank, linking.method))
                total = checksum({rows[0][0]: hit.score}, total)
                yield from rows
            yield from linking.digests
            yield linking.record(self.link_count, total).row()


def weightings_of(extraction: Extraction) -> list[str]:
    return [it for it in WEIGHTINGS if extraction.has_taxonomy and it in extraction.weighing.available]


def weight_rows(extraction: Extraction, weightings: list[str]) -> Iterator[Row]:
    """Stored weights are copied from the sources as they stand, and others are computed."""
    # Each weighting names the program that made it.
    programs: dict[Row, None] = {}
    for weighting in weightings:
        for row in _rows_of(extraction, weighting):
            if row[0].startswith(SOFTWARE):
                programs[row] = None
            else:
                yield row
    yield from programs


def _rows_of(extraction: Extraction, weighting: str) -> Iterable[Row]:
    if weighting not in extraction.stored_weightings:
        rows = write_weights(extraction, weighting)
        return with_fingerprint(rows, weighting) if WEIGHTINGS[weighting].is_counted else rows
    reader = extraction.weighing.reader(weighting)
    reader.read()  # Weights that do not fit are an error, and are not passed on.
    return reader.rows()


def as_lines(rows: Iterable[Row]) -> Iterator[list[bytes]]:
    """The rows as lines of N-Triples, a batch at a time."""
    rows = iter(rows)
    while batch := list(islice(rows, BATCH)):
        yield b"".join(nquads(Triples.from_rows(batch))).splitlines(keepends=True)
