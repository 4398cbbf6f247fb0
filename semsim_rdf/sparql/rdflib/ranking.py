"""Give the rows of a basic graph pattern best first: rank the candidates, then match the pattern for each."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from rdflib import Variable
from rdflib.paths import Path
from rdflib.plugins.sparql.evaluate import evalPart
from rdflib.plugins.sparql.parserutils import CompValue
from rdflib.plugins.sparql.sparql import QueryContext

from ...core.sets import Sets
from ...rdf.convert import from_rdflib
from ..measuring import Measuring
from .graphs import while_unchanged

# A pattern with fewer rows than this is just sorted.
_FEW_ROWS = 8


class Search(NamedTuple):
    measuring: Measuring
    anchor: str
    variable: Variable


class _Pool(NamedTuple):
    """The candidates for the variable.

    `nodes` are those that the measure can score, sorted by IRI, and `sets` holds their concepts or features.
    `unknown` are the others.
    """

    nodes: list[Any]
    sets: Sets
    unknown: list[Any]


def holders_of(variable: Variable, pattern: CompValue) -> list[tuple[Any, ...]]:
    return [triple for triple in pattern.triples if variable in triple and not isinstance(triple[1], Path)]


def ranked_rows(
    search: Search, wanted: int | None, floor: float | None, context: QueryContext, part: CompValue
) -> Iterator[Any]:
    """Yield the rows best first. Given a floor, we may leave out those that score less, score 0 or have no score."""

    def rows_with(node: Any) -> Iterator[Any]:
        bound = context.push()
        bound[search.variable] = node
        return evalPart(bound, part.p)

    # The pattern may have far fewer rows than there are candidates. So whenever a candidate has no row, we also
    # fetch two rows of rdflib's plain evaluation. If that ends first, we sort its rows and use them instead.
    plain = iter(evalPart(context, part.p))
    rows, given = list(islice(plain, _FEW_ROWS)), set()
    if len(rows) == _FEW_ROWS:
        pool = _pool(search, context, part.p)
        for node in pool.unknown[:_FEW_ROWS]:
            if any(True for _ in rows_with(node)):
                search.measuring.operand(from_rdflib(node))  # This warns, as plain evaluation would.
        for node in _best_first(search, pool, wanted, floor):
            for row in rows_with(node):
                given.add(node)
                yield row
            if node not in given:
                rows += (more := list(islice(plain, 2)))
                if not more:
                    break
        else:
            return

    def rank(row: Any) -> tuple[float, str]:
        term = from_rdflib(row[search.variable])
        score = search.measuring(search.anchor, term)
        return 1.0 if score is None else -score, term

    yield from sorted((row for row in rows if row[search.variable] not in given), key=rank)


def _best_first(search: Search, pool: _Pool, wanted: int | None, floor: float | None) -> Iterator[Any]:
    query = Sets.of([search.measuring.operand(search.anchor)])  # type: ignore[list-item]
    count, done = 2 * (wanted or len(pool.nodes)) + 1, 0
    while True:
        ((positions, _),) = search.measuring.comparer.scorer.best(query, [-1], pool.sets, count, floor or 0.0)
        yield from map(pool.nodes.__getitem__, positions[done:].tolist())
        if len(positions) < count:
            break
        count, done = 16 * count, count
    if floor is None:
        yield from map(pool.nodes.__getitem__, np.delete(np.arange(len(pool.nodes)), positions).tolist())
        yield from pool.unknown


def _pool(search: Search, context: QueryContext, pattern: CompValue) -> _Pool:
    graph: Any = context.graph
    sources = [
        (tuple(context[term] for term in it), it.index(search.variable))
        for it in holders_of(search.variable, pattern)
    ]

    def make() -> _Pool:
        # We read the triple patterns in turns. The first to end has the fewest matches, so it gives the candidates.
        readers: list[tuple[Any, int, set[Any]]] = [
            (graph.triples(terms), place, set()) for terms, place in sources
        ]
        while True:
            for triples, place, found in readers:
                some = list(islice(triples, 256))
                found.update(triple[place] for triple in some)
                if len(some) < 256:
                    return _with_operands(search.measuring, found)

    key = search.measuring.comparer, getattr(graph, "default_union", None), *sources
    return while_unchanged(graph, key, make)


def _with_operands(measuring: Measuring, found: set[Any]) -> _Pool:
    nodes, operands, unknown = [], [], []
    for term, node in sorted(((from_rdflib(node), node) for node in found), key=lambda entry: entry[0]):
        if (operand := measuring.find(term)) is None:
            unknown.append(node)
        else:
            nodes.append(node)
            operands.append(operand)
    return _Pool(nodes, Sets.of(operands), unknown)
