"""The pairs of concepts or values that a score is made of."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rdflib import URIRef

from ..core.sets import Sets, for_kernels, weights_of
from ..kernels import combining
from ..kernels.compiling import Array
from ..kernels.matching import pair_off_once
from ..measures.concept_scorer import ConceptScorer
from ..measures.scorer import Scorer
from ..measures.set_scorer import OverlapScorer, PairsScorer

# A row and a column in the table of one side's concepts against the other's.
Cell = tuple[int, int]


class Part(NamedTuple):
    """A concept or value of x, matched with one of y.

    Attributes:
        x: The concept or value on the first side, or None if `y` has no partner. `x_label` is its label.
        y: Likewise on the second side.
        ancestor: The common ancestor of two concepts.
        property: For a feature, the labels of its properties.
        similarity: The score of this pair.
        share: What the pair adds to the whole score.

    >>> import semsim_rdf
    >>> part = semsim_rdf.load("ontologies/people.ttl").explain("r1", "r2").parts[0]
    >>> part.x_label, part.y_label, part.ancestor_label
    ('Worker', 'Employee', 'Worker')
    """

    x: str | None
    x_label: str | None
    y: str | None
    y_label: str | None
    ancestor: URIRef | None
    ancestor_label: str | None
    property: str | None
    similarity: float
    share: float


class Match(NamedTuple):
    """A part before it has labels. Shares are in proportion to the weights."""

    x: str | None
    y: str | None
    similarity: float = 0.0
    weight: float = 0.0
    ancestor: str | None = None
    path: tuple[str, ...] = ()


def matches_of(scorer: Scorer, one: Array, other: Array) -> list[Match]:
    if isinstance(scorer, PairsScorer):
        return list(matched(scorer, one, other, scorer.combination[0]))
    if isinstance(scorer, OverlapScorer):
        return list(_overlap(scorer, one, other))
    assert isinstance(scorer, ConceptScorer)
    similarity, ancestor = scorer.score(one, other), scorer.lcs(one[0], other[0])
    return [Match(scorer.iri(one[0]), scorer.iri(other[0]), similarity, 1.0, ancestor)]


def matched(scorer: Scorer, one: Array, other: Array, kind: int) -> Iterator[Match]:
    iris = scorer.taxonomy.iris
    weights, table = _pair_weights(scorer, one, other, kind) if len(one) and len(other) else ({}, np.empty(0))
    for (row, column), weight in weights.items():
        ancestor = scorer.common_ancestor(int(one[row]), int(other[column]))
        yield Match(
            iris[one[row]], iris[other[column]], float(table[row, column]), float(weight), iris[ancestor]
        )
    yield from (Match(iris[concept], None) for concept in np.delete(one, [row for row, _ in weights]))
    yield from (Match(None, iris[concept]) for concept in np.delete(other, [column for _, column in weights]))


def _pair_weights(scorer: Scorer, one: Array, other: Array, kind: int) -> tuple[dict[Cell, float], Array]:
    """The cells that explain the score, each with its part in it; and the table of all cells."""
    whole_table, row_of = scorer.concept_scores.table(Sets.of((other,)), one)
    table = whole_table[row_of[other], : len(one)].T
    is_same = one[:, None] == other
    # Each concept's best match. Of several that are as good, it is the concept itself.
    forth = [(row, _best(table[row], is_same[row])) for row in range(len(one))]
    back = [(_best(table[:, column], is_same[:, column]), column) for column in range(len(other))]
    if kind in (combining.COVERAGE, combining.RELEVANCE):
        wanted = weights_of(one)
        shares = {cell: table[cell] * wanted[cell[0]] for cell in forth if table[cell] > 0 or is_same[cell]}
        if kind == combining.COVERAGE:
            return shares, table
        # What is shown for a pair is the part of the wanted concept's information that it accounts for.
        ic = scorer.ic[one][:, None]
        return shares, np.divide(table, ic, out=is_same.astype(float), where=ic > 0)
    if kind in (combining.BEST_MATCH, combining.WEIGHTED_BEST_MATCH):
        weights: defaultdict[Cell, float] = defaultdict(float)
        for cells, concepts in ((forth, one), (back, other)):
            counts = scorer.ic[concepts] if kind == combining.WEIGHTED_BEST_MATCH else weights_of(concepts)
            for cell, share in zip(cells, counts / (counts.sum() or 1.0), strict=True):
                weights[cell] += table[cell] * share
        return weights, table
    if kind in (combining.MAXIMUM, combining.WORST_BEST_MATCH):
        # One pair gives the whole score. The other best matches are shown with no share.
        choose = max if kind == combining.MAXIMUM else min
        deciding = choose(sorted(forth + back, key=lambda cell: not is_same[cell]), key=table.__getitem__)
        others = {cell: 0.0 for cell in forth + back if table[cell] > 0 or is_same[cell]}
        return others | {deciding: table[deciding]}, table
    counted = table * np.minimum(weights_of(one)[:, None], weights_of(other))
    if kind == combining.AVERAGE:
        cells = [(row, column) for row in range(len(one)) for column in range(len(other))]
    else:
        sides = for_kernels(one), for_kernels(other)
        flipped, whole = pair_off_once(whole_table, row_of, *sides, kind == combining.GREEDY)
        upright = not flipped
        cells = [(a, b) if upright else (b, a) for a, b in enumerate(whole[0, : min(table.shape)].tolist())]
        if kind == combining.GREEDY:
            cells += [cell for place, cell in enumerate(back if upright else forth) if whole[1, place] < 0]
        else:
            cells = _preferring_same(cells, counted, is_same)
        # A pair that shares nothing is in the matching only because its concepts were left over.
        cells = [cell for cell in cells if table[cell] > 0 or is_same[cell]]
    return {cell: counted[cell] for cell in cells}, table


def _best(scores: Array, is_same: Array) -> int:
    return int(((scores == scores.max()) * (1 + is_same)).argmax())


def _preferring_same(matching: list[Cell], table: Array, is_same: Array) -> list[Cell]:
    """A matching of the same weight, in which a concept of both sides is paired with itself where it can be."""
    column_of, row_of = dict(matching), {column: row for row, column in matching}
    for row, column in np.argwhere(is_same).tolist():
        old = {(row, column_of.get(row)), (row_of.get(column), column)}
        new = {(row, column), (row_of.get(column), column_of.get(row))}
        before, after = (
            [(a, b) for a, b in cells if a is not None and b is not None] for cells in (old, new)
        )
        if sum(table[cell] for cell in after) >= sum(table[cell] for cell in before) - 1e-12:
            for a, b in before:
                del column_of[a], row_of[b]
            for a, b in after:
                column_of[a], row_of[b] = b, a
    return list(column_of.items())


def _overlap(scorer: OverlapScorer, one: Array, other: Array) -> Iterator[Match]:
    taxonomy = scorer.taxonomy
    sets = scorer.counted(Sets.of((one, other)))
    first, second = set(sets[0].tolist()), set(sets[1].tolist())
    for concept in sorted(first | second):
        yield shared_or_not(
            taxonomy.iris[concept],
            concept in first,
            concept in second,
            float(scorer.universe.weights[concept]),
        )


def shared_or_not(term: str, in_first: bool, in_second: bool, weight: float = 1.0) -> Match:
    return (
        Match(term, term, 1.0, weight)
        if in_first and in_second
        else Match(term if in_first else None, term if in_second else None)
    )
