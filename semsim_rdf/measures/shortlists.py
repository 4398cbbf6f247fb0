"""A search among many sets: bound every score cheaply, and compute only those whose bound can reach the top k."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.sets import Sets
from ..kernels import bounds, combining, concept_scores
from ..kernels.compiling import Array, WeightedSetArrays
from ..kernels.threads import SLOW_STEP, StopFlag, interruptibly
from .batches import ConceptScores, Shortlists

# Where the queries times the targets' annotations are fewer, a table for all targets is quicker than the bounds.
_WORTH_BOUNDS = 1_000_000
# The means of the queries need a pass for each eight targets, which only so many queries repay.
_WORTH_BOTH_SIDES = 256
# A matching can do without those means. They save a few matchings, which repays the passes for this many targets.
_FEW_TARGETS = 20_000
# These limit the memory for a block of queries: its bounds, and the annotations of the targets in one round.
_MOST_QUERIES, _MOST_CELLS, _MOST_LISTED = 512, 16_000_000, 8_000_000
# The first round scores about so many targets for each hit that is wanted, and each later round so many times more.
_FIRST_ROUND, _GROWTH = 2, 16
_GROUP = 64
_BOUNDED_BY_TARGETS = combining.MATCHING, combining.REVERSED_COVERAGE
_BOUNDED_BY_BOTH = combining.BEST_MATCH, combining.COVERAGE, combining.RELEVANCE, combining.REVERSED_RELEVANCE
_BOUNDED_FORMULAS = (
    concept_scores.LIN,
    concept_scores.LIN_OR_DESCENDANT,
    concept_scores.LIN_OR_ANCESTOR,
    concept_scores.EVIDENCE,
)


class _Targets(NamedTuple):
    """The targets in order of size, in which the processor foresees where each one ends."""

    places: Array
    # Where each run of targets of one size starts, and that size.
    runs: tuple[Array, Array]
    matched: tuple[WeightedSetArrays, bounds.Rows]


@dataclass(eq=False)
class BoundedSearch:
    scores: ConceptScores
    how: combining.Combination

    def block_size(self, queries: int, targets: Sets) -> int:
        """How many queries to take at a time, or 0 if bounds are unknown for this measure or would not pay."""
        # A pass for each eight targets is repaid by larger blocks, so those get more room.
        cells = _MOST_CELLS * (4 if self.how[0] in _BOUNDED_BY_BOTH else 1)
        size = min(queries, _MOST_QUERIES, max(1, cells // max(1, len(targets)) // 8) * 8)
        kinds = _BOUNDED_BY_TARGETS + _BOUNDED_BY_BOTH * (size >= _WORTH_BOTH_SIDES)
        is_known = self.how[0] in kinds and self.scores.formula[0] in _BOUNDED_FORMULAS
        return size if is_known and size * len(targets.items) >= _WORTH_BOUNDS else 0

    def best(
        self, queries: Sets, own: Sequence[int], targets: Sets, k: int, floor: float
    ) -> list[tuple[Array, Array]] | None:
        """As `Scorer.best_in_block`, or None if the bounds leave so many targets that they are no help."""
        bounded, places = self._bounds(queries, targets), targets.derive(self._in_order).places
        # A query may find itself, so its heap has room for one more.
        heaps, rounds = np.full((len(queries), min(k + 1, len(targets))), float(floor)), []
        for cells in _most_promising(bounded, heaps):
            owners, listed = np.divmod(cells, bounded.shape[1])
            listed = places[listed]
            if (targets.starts[listed + 1] - targets.starts[listed]).sum() > _MOST_LISTED:
                return None
            lists = Shortlists(
                queries, targets.take(listed), np.bincount(owners, minlength=len(queries)), heaps
            )
            if not lists.fit(self.scores.hierarchy):
                return None
            rounds.append((owners, listed, lists.combined(self.scores, self.how)))
        owners, listed, scores = map(np.concatenate, zip(*rounds, strict=True))
        kept = np.flatnonzero((scores > 0) & (scores >= heaps[owners, 0]) & (listed != np.array(own)[owners]))
        kept = kept[np.lexsort((listed[kept], -scores[kept], owners[kept]))]
        ends = np.bincount(owners[kept], minlength=len(queries)).cumsum().tolist()
        tops = (kept[first:last][:k] for first, last in pairwise([0, *ends]))
        return [(listed[top], scores[top]) for top in tops]

    def _bounds(self, queries: Sets, targets: Sets) -> Array:
        """A byte for each query and target, with the targets in order of size, padded to whole groups."""
        (places, runs, matched), kind = targets.derive(self._in_order), self.how[0]
        count = -(-len(targets) // _GROUP) * _GROUP
        of_targets = np.zeros((len(queries), count), np.uint8)
        is_worth_both = len(queries) >= _WORTH_BOTH_SIDES and len(targets) <= _FEW_TARGETS
        if kind != combining.COVERAGE:
            self._bound_means(queries, *matched, of_targets, (count, 1))
        if kind in _BOUNDED_BY_BOTH or (kind == combining.MATCHING and is_worth_both):
            of_queries = np.empty_like(of_targets)
            self._bound_means(targets.take(places), *self._as_matched(queries), of_queries, (1, count))
        else:
            of_queries = np.full((1, count), bounds.FULL, np.uint8)
        bounds.bound_scores(kind, self.how[1], _sizes(queries), runs, of_queries, of_targets)
        return of_targets

    def _bound_means(
        self,
        offered: Sets,
        matched: WeightedSetArrays,
        rows: bounds.Rows,
        out: Array,
        strides: tuple[int, int],
    ) -> None:
        hierarchy, (formula, _, _), _ = self.scores

        def run(stop: StopFlag) -> None:
            parents, (walk, _) = hierarchy.parents.arrays, hierarchy.scratch()
            bounds.bound_means(
                parents, formula, self._ic, offered.arrays, matched, rows, walk, out.ravel(), strides, stop
            )

        climbs = len(offered.items) * len(hierarchy.parents.items)
        interruptibly(SLOW_STEP * (climbs + len(offered) * len(matched[1])), run)

    @cached_property
    def _ic(self) -> Array:
        ic = self.scores.formula[2]
        return ic / (ic.max() or 1.0)

    def _in_order(self, targets: Sets) -> _Targets:
        places = np.argsort(np.minimum(targets.sizes(), 65535).astype(np.uint16), kind="stable")
        sizes = _sizes(targets)[places]
        starts = np.flatnonzero(np.diff(sizes, prepend=-1))
        return _Targets(
            places, (np.append(starts, len(sizes)), sizes[starts]), self._as_matched(targets.take(places))
        )

    def _as_matched(self, sets: Sets) -> tuple[WeightedSetArrays, bounds.Rows]:
        hierarchy, (formula, _, _), _ = self.scores
        starts, items, weights = sets.weighted_arrays
        if formula == concept_scores.EVIDENCE:
            # The tiny number lets two sets with no information score 1 if they are the same.
            weights = (self._ic[items] + 1e-30) * (weights if len(weights) else 1.0)
        needed = np.sort(hierarchy.plan_rows(sets)[0][1:])
        is_inner = np.zeros(len(hierarchy), bool)
        is_inner[hierarchy.parents.take(needed).items] = True
        # Row 0 takes the marks of the concepts that have no row.
        nodes = np.concatenate(([0], needed[is_inner[needed]], needed[~is_inner[needed]]))
        row_of, parents = np.zeros(len(hierarchy), np.uint32), hierarchy.parents.take(nodes)
        row_of[nodes[1:]] = np.arange(1, len(nodes))
        rows = row_of, (parents.starts, row_of[parents.items]), self._ic[nodes], 1 + int(is_inner.sum())
        return (starts, row_of[items], weights), rows


def _most_promising(bounded: Array, heaps: Array) -> Iterator[Array]:
    """Cells of the bounds, highest first and in growing rounds, until no other reaches its query's k-th best score.

    The caller scores each round into the heaps before it asks for the next.
    """
    # A round looks only into the groups of cells whose peak is high enough. A small search has small groups.
    groups = bounded.reshape(-1, _GROUP if bounded.shape[1] > 1024 * _GROUP else _GROUP // 8)
    peaks = np.empty((len(bounded), len(groups) // len(bounded)), np.uint8)
    bounds.find_peaks(groups, peaks.ravel())
    # At least n targets reach the n-th highest peak.
    ranked = np.sort(peaks, axis=1, kind="stable")
    count = _FIRST_ROUND * heaps.shape[1]
    while True:
        needed = np.ceil(np.clip(heaps[:, 0] * bounds.FULL * (1 - 1e-9), 1, bounds.FULL)).astype(np.uint8)
        least = np.maximum(needed, ranked[:, -count]) if count <= ranked.shape[1] else needed
        high = np.flatnonzero(peaks >= least[:, None])
        rows, columns = np.divmod(
            np.flatnonzero(groups[high] >= least[high // peaks.shape[1], None]), groups.shape[1]
        )
        cells = high[rows] * groups.shape[1] + columns
        bounded.ravel()[cells] = 0
        yield cells
        if (least == needed).all():
            return
        count *= _GROWTH


def _sizes(sets: Sets) -> Array:
    """The sum of each set's weights."""
    sizes = sets.sizes() if sets.weights is None else np.bincount(sets.owners(), sets.weights, len(sets))
    return sizes.astype(float)
