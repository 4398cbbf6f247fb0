"""Read parts of our graph from a store."""

from collections.abc import Sequence
from typing import Protocol

from ..rdf.iris import is_valid
from ..rdf.namespaces import SEMSIM, TYPE
from ..rdf.stored import LINKING, Row
from ..rdf.terms import is_literal, split_literal
from ..rdf.triples import Triples
from .held import Having, HeldTriples

# A query names this many values. Beyond the second number, reading all is quicker.
_VALUES, _MOST_VALUES = 200, 2000


class Store(Protocol):
    name: str
    batch_size: int

    @property
    def is_virtuoso(self) -> bool: ...

    @property
    def is_oxigraph(self) -> bool:
        """Whether it is known to take a whole result in one update."""

    def lines(self, graph: str) -> list[bytes]:
        """The graph as N-Triples."""

    def values(self, query: str) -> list[list[str]]:
        """Run a SELECT query, and give the text of each cell."""

    def rows(self, variables: Sequence[str], pattern: str) -> list[tuple[str, ...]]:
        """The terms of all the pattern's solutions, however many there are."""

    def update(self, text: str, patient: bool = True) -> None: ...

    def add(self, graph: str, lines: list[bytes]) -> None: ...


class HeldInStore:
    def __init__(self, store: Store, graph: str) -> None:
        self.store, self.graph = store, graph
        self.size, self._records = size_of(store, graph), self._read_records()

    def has_changed(self) -> bool:
        """Whether the graph has another size, other weights or other links than at first."""
        return size_of(self.store, self.graph) != self.size or self._read_records() != self._records

    def _read_records(self) -> set[Row]:
        """These have fingerprints of the weights, and a checksum of the links."""
        return {*self.rows([LINKING]), *self.rows(None, (TYPE, [SEMSIM + "Weighting"]))}

    def count(self, predicate: str) -> int:
        return size_of(self.store, self.graph, f"<{predicate}>")

    def rows(self, predicates: Sequence[str] | None, having: Having | None = None) -> list[Row]:
        if having is None:
            return self._matching(predicates, "")
        by, values = having[0], list(map(_spelt, sorted(having[1])))
        if len(values) > _MOST_VALUES or "" in values:
            everything = self.rows(predicates and list({*predicates, by}))
            return HeldTriples(Triples.from_rows(everything)).rows(predicates, having)
        chunks = (" ".join(values[at : at + _VALUES]) for at in range(0, len(values), _VALUES))
        found = (self._matching(predicates, f"VALUES ?value {{ {it} }} ?s <{by}> ?value .") for it in chunks)
        return list(dict.fromkeys(row for rows in found for row in rows))

    def _matching(self, predicates: Sequence[str] | None, condition: str) -> list[Row]:
        start = f"GRAPH <{self.graph}> {{ {condition}"
        if predicates is None:
            return [(s, p, o) for s, p, o in self.store.rows("spo", f"{start} ?s ?p ?o }}")]
        return [(s, p, o) for p in predicates for s, o in self.store.rows("so", f"{start} ?s <{p}> ?o }}")]


def size_of(store: Store, graph: str, predicate: str = "?p") -> int:
    return int(store.values(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{graph}> {{ ?s {predicate} ?o }} }}")[0][0])


def _spelt(value: str) -> str:
    """An IRI or a whole number in SPARQL, or nothing if a query cannot name it."""
    if is_literal(value):
        return text if (text := split_literal(value).text).isdecimal() else ""
    return f"<{value}>" if is_valid(value) else ""
