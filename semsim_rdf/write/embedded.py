"""Targets in this process: rdflib graphs and datasets, and pyoxigraph stores."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import pyoxigraph
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from ..errors import OptionError, StoreError
from ..extract.extraction import Extraction
from ..rdf.convert import from_oxigraph, from_rdflib, to_rdflib
from ..rdf.namespaces import PROV, SEMSIM
from ..rdf.stored import Row, is_ours
from ..rdf.triples import Triples
from .content import BATCH, DEFAULT_GRAPH_NAME, Content
from .held import Change, HeldTriples, overtaken
from .held_in_store import HeldInStore
from .keeping import for_writing
from .staging import change_graph, occupied, refuse_if_occupied, replace_graph


def weights_graph(extraction: Extraction) -> rdflib.Graph:
    extraction = for_writing(extraction)
    extraction.require_taxonomy()
    graph = rdflib.Graph()
    graph.bind("prov", PROV)
    RdflibTarget(graph, None).write(Content(extraction))
    return graph


class OxigraphTarget:
    name = "the pyoxigraph store"
    batch_size = BATCH
    is_virtuoso, is_oxigraph = False, True

    def __init__(self, store: pyoxigraph.Store, graph: str) -> None:
        self.store, self.graph = store, graph
        refuse_if_occupied(self, graph)

    def write(self, content: Content) -> None:
        replace_graph(self, self.graph, content)

    @contextmanager
    def held(self) -> Iterator[HeldInStore]:
        self._held = HeldInStore(self, self.graph)
        yield self._held

    def change(self, change: Change) -> None:
        change_graph(self._held, change)

    def lines(self, graph: str) -> list[bytes]:
        text = self.store.dump(format=pyoxigraph.RdfFormat.N_TRIPLES, from_graph=pyoxigraph.NamedNode(graph))
        return (text or b"").splitlines(keepends=True)

    def values(self, query: str) -> list[list[str]]:
        solutions = self.store.query(query)
        assert isinstance(solutions, pyoxigraph.QuerySolutions)
        return [[getattr(it, "value", str(it)) for it in solution] for solution in solutions]

    def rows(self, variables: Sequence[str], pattern: str) -> list[tuple[str, ...]]:
        solutions = self.store.query(f"SELECT * {{ {pattern} }}")
        assert isinstance(solutions, pyoxigraph.QuerySolutions)
        return [tuple(from_oxigraph(solution[name]) for name in variables) for solution in solutions]

    def update(self, text: str, patient: bool = True) -> None:
        try:
            self.store.update(text)
        except (OSError, RuntimeError, SyntaxError) as error:
            status = 400 if isinstance(error, SyntaxError) else None
            raise StoreError(f"Cannot write to {self.name}: {error}.", status) from error

    def add(self, graph: str, lines: list[bytes]) -> None:
        name = pyoxigraph.NamedNode(graph)
        self.store.load(b"".join(lines), pyoxigraph.RdfFormat.N_TRIPLES, to_graph=name, lenient=True)


class RdflibTarget:
    """A dataset gets a graph for our triples; a plain graph gets them among the user's."""

    def __init__(self, target: rdflib.Graph, graph: str | None) -> None:
        if isinstance(target.store, SPARQLStore):
            raise OptionError(
                "To annotate a remote store, give its update URL and not a graph on SPARQLStore."
            )
        self.name, self.graph, self.member = "the rdflib graph", graph, target
        if isinstance(target, rdflib.ConjunctiveGraph):
            self.name, self.graph = "the rdflib dataset", graph or DEFAULT_GRAPH_NAME
            self.member = rdflib.Graph(target.store, rdflib.URIRef(self.graph), target.namespace_manager)
        elif graph:
            raise OptionError(
                "A plain rdflib graph has no named graphs. Give a Dataset, or leave out graph=."
            )
        self._old = self._ours()

    def write(self, content: Content) -> None:
        content.refuse_to_lose_weights(lambda: Triples.from_rows(self._old), self.name.capitalize())
        self._apply(self._old, content.rows())

    @contextmanager
    def held(self) -> Iterator[HeldTriples]:
        yield HeldTriples(Triples.from_rows(self._old))

    def change(self, change: Change) -> None:
        if any(change):
            if self._ours().keys() != self._old.keys():
                raise overtaken(self.name)
            self._apply(*change)

    def _ours(self) -> dict[Row, Any]:
        """Our triples, each with rdflib's terms for it."""
        ours = {}
        for s, p, o in self.member:
            if is_ours(*(row := (from_rdflib(s), from_rdflib(p), from_rdflib(o)))):
                ours[row] = s, p, o
            elif self.graph:
                raise occupied(self.graph, self.name, row)
        return ours

    def _apply(self, removed: Iterable[Row], added: Iterable[Row]) -> None:
        node = lru_cache(256)(to_rdflib)
        old, new = [self._old[row] for row in removed], [tuple(map(node, row)) for row in added]
        try:
            self._exchange(old, new)
        except BaseException:
            self._exchange(new, old)
            raise
        self.member.bind("semsim", SEMSIM, override=False)

    def _exchange(self, old: list[Any], new: list[Any]) -> None:
        for triple in old:
            self.member.remove(triple)
        self.member.addN((s, p, o, self.member) for s, p, o in new)
