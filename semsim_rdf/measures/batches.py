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
from ..kernels.threads import SLOW_STEP, StopFlag, interruptibly

View = Callable[[Sets], Sets]

# For sets that are known to have one concept each.
SINGLE_CONCEPTS: combining.Combination = (combining.MAXIMUM, combining.UNDIVIDED, np.empty(0))
# The indexes of `Pairs` for one set on each side, and the job that they make.
ONE_PAIR, _ONE_JOB = np.zeros((2, 1), np.int64), np.array([[0, 0, 1, 0]], np.int64)
MOST_CONCEPTS_IN_A_SET = 10_000
# Queries that are single concepts share a table, with this many query columns.
_QUERY_COLUMNS = 32
# Targets are split where a table would have more cells than this.
_MOST_CELLS = 32_000_000
_NO_HEAPS = np.empty((1, 0))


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
        (left, right, indexes), count = self, self.indexes.shape[1]
        if indexes is ONE_PAIR:  # Making its job would take as long as its score.
            return _run(scores, how, left, right, _ONE_JOB, np.zeros(1))
        jobs = np.column_stack((*indexes, np.ones(count, np.int64), np.arange(count)))
        return _run(scores, how, left, right, jobs, np.zeros(count))


class Shortlists(NamedTuple):
    """Each set of the left against its own `counts[n]` sets of the right, for a search with these top-k heaps."""

    left: Sets
    right: Sets
    counts: Array
    heaps: Array

    def fit(self, hierarchy: Hierarchy) -> bool:
        """Whether each query's table is sure to be within the limit."""
        query_size, _ = _checked_sizes(self.left, self.right)
        if len(hierarchy) * query_size <= _MOST_CELLS:
            return True
        return len(hierarchy.plan_rows(self.right)[0]) * query_size <= _MOST_CELLS

    def combined(self, scores: ConceptScores, how: combining.Combination) -> Array:
        left, right, counts, heaps = self
        firsts = np.cumsum(counts) - counts
        jobs = np.column_stack((np.arange(len(left)), firsts, counts, firsts))
        return _run(scores, how, left, right, jobs, np.zeros(len(right)), heaps)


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
        left, right = self.left, self.right
        query_size, _ = _checked_sizes(left, right)
        plan = right.derive(scores.hierarchy.plan_rows)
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
        jobs = np.empty((len(left), 4), np.int64)
        jobs[:, 0], jobs[:, 1], jobs[:, 2] = (
            np.arange(len(left)),
            self.first_column,
            len(right) - self.first_column,
        )
        jobs[:, 3] = jobs[:, 0] * len(right) + self.first_column
        heaps = np.full((len(left), self._heap_size()), float(self.floor))
        return _run(scores, how, left, right, jobs, out, heaps, plan)

    def _heap_size(self) -> int:
        """The size of each query's top-k heap, or 0 if all scores are wanted."""
        if 0 < self.best < len(self.right):
            return self.best
        # A heap with room for every target keeps the floor as its threshold.
        return len(self.right) if self.floor > 0 else 0


Comparison = Pairs | Grid


def _run(
    scores: ConceptScores,
    how: combining.Combination,
    left: Sets,
    right: Sets,
    jobs: Array,
    out: Array,
    heaps: Array = _NO_HEAPS,
    plan: tuple[Array, Array] | None = None,
) -> Array:
    """See `combining.combine`."""
    (hierarchy, formula, factors), sizes = scores, _checked_sizes(left, right)

    def run(stop: StopFlag) -> None:
        parents, (walk, rows) = hierarchy.parents.arrays, hierarchy.scratch()
        measure = formula, factors, how, *combining.halves_for(how)
        sides = left.weighted_arrays, right.weighted_arrays
        combining.combine(
            parents, *measure, *sides, jobs, sizes, plan or rows, walk, heaps, out.ravel(), stop
        )

    # At worst a table has a row for every concept, and a matching visits each cell once for each of its rows.
    tables = SLOW_STEP * len(jobs) * len(hierarchy.parents.starts)
    interruptibly(sizes[0] * (tables + out.size * sizes[1] * min(sizes)), run)
    return out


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
