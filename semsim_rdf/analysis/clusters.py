"""Groups of things that are alike."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from rdflib import URIRef
from scipy import sparse

from ..core.sets import Sets
from ..errors import SemsimError, warn
from ..extract.extraction import Extraction
from ..kernels.compiling import Array
from ..measures.scorer import Scorer
from ..rdf.terms import as_text
from ..search.arguments import checked_limits, several
from ..search.choosing import chosen, chosen_for_search, comparer_for, is_bare_concept
from ..search.comparer import Candidates, Comparer
from .linkage import Linkage

MOST_PAIRS = 50_000_000
# Scores are counted in whole parts of this. Decimals and simple fractions are exact, so that equal means tie.
_PARTS = 720_720_000
# A symmetric search needs only the later items as targets. They are cut down this many times.
_STAGES = 8


def clusters(
    extraction: Extraction, options: Mapping[str, Any], items: Any, min_score: float
) -> list[list[URIRef]]:
    _, floor = checked_limits(None, min_score, 0)
    comparer, (iris, sets) = _chosen(extraction, options, items)
    if not iris:
        return []
    totals = partial(_totals, comparer.scorer, sets)
    if floor:
        # A mean may fall short by rounding. Both directions of a pair are added up.
        least = max(1, 2 * (round(min(floor, 1e3) * _PARTS) - 1))
        groups = Linkage(_graph(comparer.scorer, sets, least), least, totals).groups()
    else:
        groups = [np.arange(len(iris))]
    groups.sort(key=lambda members: (-len(members), members[0]))
    ordered = (_central_first(comparer.scorer, sets, members) for members in groups)
    return [[URIRef(iris[it]) for it in members.tolist()] for members in ordered]


def _chosen(extraction: Extraction, options: Mapping[str, Any], items: Any) -> tuple[Comparer, Candidates]:
    """With no measure, concepts are grouped where the items have no resource."""
    if items is None:
        comparer = chosen_for_search(extraction, options)
        return comparer, comparer.everything
    comparer, name = chosen(extraction, options), as_text(items)
    found = comparer.candidates(items if name is not None else list(several(items)))
    if options.get("measure") is None and all(is_bare_concept(comparer, iri) for iri in found.iris):
        comparer = comparer_for(comparer.extraction, comparer.settings.for_concepts())
        found = comparer.candidates(name or found.iris)
    if name is not None and not found.iris:
        warn(f"There is nothing to group: no {comparer.kind} falls under {name}.")
    return comparer, found


def _central_first(scorer: Scorer, sets: Sets, members: Array) -> Array:
    """The members by their mean score with the others."""
    if len(members) < 3:
        return members
    with_itself = 2 * _in_parts(scorer.pairs(sets, sets, np.array((members, members))))
    return members[np.argsort(with_itself - _totals(scorer, sets, members, members), kind="stable")]


def _in_parts(scores: Array) -> Array:
    return np.rint(scores * _PARTS).astype(np.int64)


def _totals(scorer: Scorer, sets: Sets, some: Array, others: Array) -> Array:
    """For each of the others, the sum of its scores with the first, in both directions."""
    rows, columns = sets.take(some), sets.take(others)
    forth = np.sum([_in_parts(block).sum(axis=0) for block in scorer.blocks(rows, columns)], axis=0)
    if scorer.settings.row.symmetric:
        return 2 * forth
    return forth + np.concatenate([_in_parts(block).sum(axis=1) for block in scorer.blocks(columns, rows)])


def _graph(scorer: Scorer, sets: Sets, least: int) -> Any:
    """The pairs that can reach `least`, each with the sum of its two directions."""
    columns, scores, count = [], [], 0
    for found in _hits(scorer, sets, (least - 1) / (2 * _PARTS)):
        columns.append(found[0].astype(np.int32))
        scores.append(_in_parts(found[1]))
        if (count := count + len(found[0])) > MOST_PAIRS:
            raise SemsimError(f"Over {MOST_PAIRS:,} pairs reach min_score. Raise it, or group fewer items.")
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    graph = sparse.csr_array((np.concatenate(scores), np.concatenate(columns), starts), (len(sets),) * 2)
    del columns, scores
    if scorer.settings.row.symmetric:
        graph.data *= 2
    else:
        graph = sparse.triu(graph + graph.T)
        pairs = np.array(graph.coords)
        graph.data = sum(_in_parts(scorer.pairs(sets, sets, it)) for it in (pairs, pairs[::-1]))
    graph = (graph + graph.T).tocsr()
    graph.sort_indices()
    return graph


def _hits(scorer: Scorer, sets: Sets, floor: float) -> Iterator[tuple[Array, Array]]:
    """For each item, the others that reach the floor and their scores: under a symmetric measure, the later ones."""
    is_symmetric = scorer.settings.row.symmetric
    size = -(-len(sets) // _STAGES) if is_symmetric else len(sets)
    for first in range(0, len(sets), size):
        queries, targets = sets.between(first, first + size), sets.between(first, len(sets))
        found = scorer.best(queries, range(len(queries)), targets, len(targets), floor)
        for own, (positions, scores) in enumerate(found):
            wanted = positions > (own if is_symmetric else -1)
            yield first + positions[wanted], scores[wanted]
