"""A search by features that match in part: bound every score, and compute only those that can reach the top k."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.sets import Sets
from ..kernels.compiling import Array
from .batches import Comparison, Grid, Pairs

Scoring = Callable[[Comparison], Array]

# Among fewer targets, all scores are as quick as the bounds.
_WORTH_BOUNDS = 5000
# A single pair costs about as much as this many cells of a grid.
_CELLS_FOR_A_PAIR = 20
# The first round scores so many targets for each hit that is wanted.
_FIRST_ROUND = 2
# Bounds are raised by this, so that rounding cannot drop a target that ties.
_ROUNDING = 1e-9


def is_worth_bounds(grid: Grid) -> bool:
    wants_few = 0 < grid.best * _FIRST_ROUND * _CELLS_FOR_A_PAIR < len(grid.right)
    return len(grid.right) >= _WORTH_BOUNDS and (wants_few or grid.floor > 0)


def matching_bounds(values: Grid, matching: Scoring) -> Array:
    """A matching weighs no more than the best matches of the target's values, nor than the number of the query's.

    Targets share their values, so each distinct one is matched only once.
    """
    singles, holders = values.right.derive(_distinct_values)
    sums = (holders @ matching(Grid(values.left, singles)).T).T
    return np.minimum(sums, values.left.sizes()[:, None], order="C")


def promising_scores(grid: Grid, bounds: Array, score: Scoring) -> Array | None:
    """The scores that a search reads, with 0 for others; or None if the bounds leave too many to be of help."""
    scores, bounds = np.zeros_like(bounds), bounds + _ROUNDING * (bounds > 0)
    least, spare = np.full(len(bounds), max(grid.floor, _ROUNDING)), bounds.size // _CELLS_FOR_A_PAIR
    # The highest bounds go first. Their scores give a threshold, which rules out most of the rest.
    for count in min(_FIRST_ROUND * grid.best or len(grid.right), len(grid.right)), len(grid.right):
        highest = np.partition(bounds, -count)[:, -count] if count < len(grid.right) else least
        cells = np.flatnonzero(bounds >= np.maximum(least, highest)[:, None])
        if (spare := spare - len(cells)) < 0:
            return None
        if len(cells):
            pairs = np.array(np.divmod(cells, len(grid.right)))
            scores.flat[cells], bounds.flat[cells] = score(Pairs(grid.left, grid.right, pairs)), 0.0
        if count < len(grid.right):
            least = np.maximum(least, np.sort(scores)[:, -grid.best])
    return scores


def _distinct_values(sets: Sets) -> tuple[Sets, Any]:
    """Each value as a set of its own, and a sparse matrix that has a row of them for each of the sets."""
    from scipy.sparse import csr_array

    values, places = np.unique(sets.items, return_inverse=True)
    return Sets.singletons(values), csr_array(
        (np.ones(len(places)), places, sets.starts), (len(sets), len(values))
    )
