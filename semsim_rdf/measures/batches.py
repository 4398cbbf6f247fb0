"""The two shapes of a batch of scores: some pairs of sets, or all sets against all.

Both have the same methods. A measure takes either one as a `Comparison`, so it is written only once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.hierarchy import Hierarchy
from ..core.sets import Sets
from ..errors import SemsimError
from ..kernels import combining, overlap
from ..kernels import concept_scores as concepts
from ..kernels.compiling import Array
from ..kernels.threads import NO_STOP, SLOW_STEP, StopFlag, interruptibly

View = Callable[[Sets], Sets]

# For sets that are known to have one concept each.
SINGLE_CONCEPTS: combining.Combination = (combining.MAXIMUM, combining.UNDIVIDED, np.empty(0))
MOST_CONCEPTS_IN_A_SET = 10_000
# Queries that are single concepts share a table, with this many query columns.
_QUERY_COLUMNS = 32
# Targets are split where a table would have more cells than this.
_MOST_CELLS = 32_000_000


class ConceptScores(NamedTuple):
    """A measure for two concepts, ready for the kernels."""

    hierarchy: Hierarchy
    formula: concepts.ConceptFormula
    factors: concepts.PathFactors | None = None

    def best_ancestors(self, one: int, other: int) -> set[int]:
        """The common ancestors that the score can rest on."""
        up_one, up_other = self.hierarchy.ancestors(one), self.hierarchy.ancestors(other)
        common = np.array(list(up_one.keys() & up_other.keys()))
        merits = self.formula[2][common]
        if self.factors is not None:
            lengths = np.array([up_one[node] + up_other[node] for node in common.tolist()])
            concepts.path_scores(self.formula, self.factors, lengths, self.hierarchy.depths[common], merits)
        return set(common[merits == merits.max()].tolist())

    def table(self, targets: Sets, query: Array) -> tuple[Array, Array]:
        """A table of scores, and the row of each concept in it.

        It has a column for each concept of the query, and a row for each concept of the targets.
        """
        hierarchy = self.hierarchy
        parents, (nodes, row_of) = hierarchy.parents.arrays, targets.derive(hierarchy.plan_rows)

        def run(stop: StopFlag) -> Array:
            walk, _ = hierarchy.scratch()
            return concepts.fill(
                parents, self.formula, self.factors, nodes, row_of, np.asarray(query), walk, stop
            )

        return interruptibly(SLOW_STEP * len(nodes) * len(query), run), row_of


@dataclass(eq=False)
class Universe:
    """The items that sets are drawn from, each with a weight."""

    weights: Array

    def holders(self, sets: Sets) -> Sets:
        """The inverted index: for each item, the sets that have it."""
        return sets.inverted(len(self.weights))

    def totals(self, sets: Sets) -> Array:
        """The weight of each set."""
        return np.bincount(sets.owners(), self.weights[sets.items], len(sets)).astype(float, copy=False)


class Pairs(NamedTuple):
    """Set `indexes[0, n]` of the left against set `indexes[1, n]` of the right."""

    left: Sets
    right: Sets
    indexes: Array

    def seen_as(self, left: View, right: View) -> "Pairs":
        """The same pairs, with the sets of each side changed by its view."""
        return Pairs(self.left.derive(left), self.right.derive(right), self.indexes)

    def each(self, value: Callable[[Sets], Array]) -> tuple[Array, Array]:
        """A value of the left and of the right set, in arrays that line up with the scores."""
        return self.left.derive(value)[self.indexes[0]], self.right.derive(value)[self.indexes[1]]

    def overlap(self, universe: Universe) -> Array:
        """The weight of the items that both sets have."""
        left, right, indexes = self
        out = np.zeros(indexes.shape[1])
        cells = SLOW_STEP * len(out) * (_largest(left) + _largest(right))
        interruptibly(cells, overlap.overlap_pairs, left.arrays, right.arrays, indexes, universe.weights, out)
        return out

    def combined(self, scores: ConceptScores, how: combining.Combination) -> Array:
        """The scores of the sets, combined from the scores of their concepts."""
        if how is SINGLE_CONCEPTS and self.indexes.size == 2:
            # One pair of concepts takes a few microseconds, and the estimate would add to them.
            return self._combined(scores, how, NO_STOP)
        query_size, target_size = _checked_sizes(self.left, self.right)
        # At worst a table has a row for every concept, and a matching visits each cell once for each column.
        per_query_concept = SLOW_STEP * len(scores.hierarchy.parents.starts) + query_size * target_size
        cells = self.indexes.shape[1] * query_size * per_query_concept
        return interruptibly(cells, self._combined, scores, how)

    def _combined(self, scores: ConceptScores, how: combining.Combination, stop: StopFlag) -> Array:
        (left, right, indexes), (hierarchy, formula, factors) = self, scores
        parents, (walk, rows), out = hierarchy.parents.arrays, hierarchy.scratch(), np.empty(indexes.shape[1])
        combining.combine_pairs(
            parents,
            formula,
            factors,
            how,
            left.weighted_arrays,
            right.weighted_arrays,
            indexes,
            walk,
            rows,
            out,
            stop,
        )
        return out


class Grid(NamedTuple):
    """Every set of the left against every set of the right.

    The last three fields say which scores the caller will read, so that the others may be left at zero.
    It reads the `best` highest scores of each row, or all if that is 0. It reads no score under `floor`,
    and no column before `first_column`.
    """

    left: Sets
    right: Sets
    best: int = 0
    floor: float = 0.0
    first_column: int = 0

    def seen_as(self, left: View, right: View) -> "Grid":
        return Grid(self.left.derive(left), self.right.derive(right))

    def each(self, value: Callable[[Sets], Array]) -> tuple[Array, Array]:
        return self.left.derive(value)[:, None], self.right.derive(value)[None, :]

    def overlap(self, universe: Universe) -> Array:
        out = np.zeros((len(self.left), len(self.right)))
        index = self.right.derive(universe.holders)
        cells = SLOW_STEP * len(self.left.items) * len(self.right)
        interruptibly(cells, overlap.overlap_grid, self.left.arrays, index.arrays, universe.weights, out)
        return out

    def combined(self, scores: ConceptScores, how: combining.Combination) -> Array:
        left, right, (hierarchy, formula, factors) = self.left, self.right, scores
        query_size, target_size = _checked_sizes(left, right)
        plan = right.derive(hierarchy.plan_rows)
        if len(right) > 1 and len(plan[0]) * query_size > _MOST_CELLS:
            halves = right.between(0, len(right) // 2), right.between(len(right) // 2, len(right))
            return np.hstack(
                [Grid(left, half, self.best, self.floor).combined(scores, how) for half in halves]
            )
        out = np.zeros((len(left), len(right)))
        if how is SINGLE_CONCEPTS:
            for first in range(0, len(left), _QUERY_COLUMNS):
                query = left.items[first : first + _QUERY_COLUMNS]
                table, row_of = scores.table(right, query)
                out[first : first + len(query)] = table.take(row_of[right.items], axis=0)[:, : len(query)].T
            return out
        heaps = np.full((len(left), self._heap_size()), float(self.floor))
        targets = right.starts[self.first_column :], *right.weighted_arrays[1:]

        def run(stop: StopFlag) -> None:
            parents, (walk, _) = hierarchy.parents.arrays, hierarchy.scratch()
            combining.combine(
                parents, formula, factors, how, left.weighted_arrays, targets, plan, walk, heaps, out, stop
            )

        # A matching visits each of its cells at most once for each concept of the smaller set.
        per_query_concept = SLOW_STEP * len(plan[0]) + len(right.items) * min(query_size, target_size)
        interruptibly(len(left.items) * per_query_concept, run)
        return out

    def _heap_size(self) -> int:
        """The size of each query's top-k heap, or 0 if all scores are wanted."""
        if 0 < self.best < len(self.right):
            return self.best
        # A heap with room for every target keeps the floor as its threshold.
        return len(self.right) if self.floor > 0 else 0


Comparison = Pairs | Grid


def _largest(sets: Sets) -> int:
    """The size of the largest set. For one set we avoid NumPy, which would take longer than one score."""
    return len(sets.items) if len(sets.starts) == 2 else sets.derive(_greatest_size)


def _greatest_size(sets: Sets) -> int:
    return int(sets.sizes().max(initial=0))


def _checked_sizes(left: Sets, right: Sets) -> tuple[int, int]:
    """The size of the largest set of each side, which must be within the limit."""
    one, other = _largest(left), _largest(right)
    if one > MOST_CONCEPTS_IN_A_SET or other > MOST_CONCEPTS_IN_A_SET:
        raise SemsimError(
            f"A set has {max(one, other):,} concepts; measures that compare each concept with each "
            f"take at most {MOST_CONCEPTS_IN_A_SET:,}. simgic, simui and jaccard have no limit."
        )
    return one, other
