"""Upper bounds on scores, one byte each, which let a search pass over most targets without a table of scores.

All of them rest on one number for two sets: the mean, over the concepts of the *matched* set, of their best match in
the *offered* set. One pass down the taxonomy bounds each concept's best match in eight offered sets at once, one in
each cell of a vector. One vector addition for each annotation then gives the means.

Only the matched concepts and their ancestors get a row. Parents come before their children, and leaves last.
"""

import numpy as np

from .combining import BEST_MATCH, COVERAGE, MATCHING, REVERSED_COVERAGE, REVERSED_RELEVANCE, divisor
from .compiling import Array, SetArrays, WeightedSetArrays, inlined_step, kernel, step
from .concept_scores import EVIDENCE, LIN, SHARE_IF_BESIDE, SHARE_IF_UNDER
from .threads import StopFlag, stopped
from .vectors import WIDTH, divided, higher, load, lower, plus, spread, store, times
from .walks import climb

# The row of each concept, or 0; the parents of each row, as rows; each row's IC; and how many rows are no leaves.
Rows = tuple[Array, SetArrays, Array, int]

# The byte that stands for a score of 1.
FULL = 255
# The same for the two-byte numbers that are passed down the taxonomy.
_FINE = 65535
# Every bound is raised by this factor, which outweighs the rounding of floats.
_SLACK = 1 + 1e-9
# Divisors are at least this, which turns 0 / 0 into 0.
_TINY = 1e-200
_CUBE_ROOTS = np.cbrt(np.arange(FULL + 1) / FULL)


@step
def _raise(cells: Array, position: int, share: float, whole: int) -> None:
    """Raise a cell to at least this share of the whole."""
    cells[position] = max(cells[position], int(min(whole, np.ceil(share * whole))))


@step
def _mark(
    parents: SetArrays,
    formula: int,
    ic: Array,
    rows: Rows,
    concept: Array,
    cell: int,
    walk: Array,
    passed: Array,
    best: Array,
) -> None:
    """Note an offered concept in the rows of its ancestors, of which it is the first."""
    for position in range(climb(parents, concept, walk)):
        row, shared = rows[0][walk[0, position]], ic[walk[0, position]]
        if formula == EVIDENCE:
            _raise(best, row * WIDTH + cell, SHARE_IF_UNDER if position else 1.0, FULL)
            shared *= SHARE_IF_BESIDE if position else SHARE_IF_UNDER
        elif position == 0 or formula != LIN:  # Under coverage, a concept fully matches its ancestors too.
            _raise(best, row * WIDTH + cell, 1.0, FULL)
        elif shared > 0:
            _raise(best, row * WIDTH + cell, 2 * shared / (shared + ic[concept[0]]) * _SLACK, FULL)
        # A leaf has nothing to pass its numbers to.
        if shared > 0 and row < rows[3]:
            _raise(passed, 2 * row * WIDTH + cell, shared, _FINE)
            _raise(passed, (2 * row + 1) * WIDTH + cell, shared / ic[concept[0]], _FINE)


@step
def _pass_down(formula: int, rows: Rows, passed: Array, best: Array) -> None:
    """Bound the best match of each row's concept with the offered ones that do not lie under it.

    Lin's measure is 2 / (IC(a) / IC(lcs) + IC(b) / IC(lcs)). A row gets the greatest IC(lcs), and the greatest
    IC(lcs) / IC(offered), of any offered concept. Mostly one concept gives both, and the bound is the score.
    Evidence needs the first number alone, and is bounded as a share of the row's own IC.
    """
    _, (starts, above), ic, inner = rows
    for row in range(1, len(ic)):
        shared, ratio = spread(0.0), spread(0.0)
        for edge in range(starts[row], starts[row + 1]):
            at = 2 * above[edge] * WIDTH
            shared, ratio = higher(shared, load(passed, at)), higher(ratio, load(passed, at + WIDTH))
        if row < inner:
            at = 2 * row * WIDTH
            store(passed, at, higher(shared, load(passed, at)))
            store(passed, at + WIDTH, higher(ratio, load(passed, at + WIDTH)))
        own = spread(ic[row])
        if formula == EVIDENCE:
            score = divided(shared, higher(own, spread(_TINY)))
        else:
            both = higher(plus(shared, times(ratio, own)), spread(_TINY))
            score = divided(times(plus(shared, shared), ratio), both)
        byte = lower(times(score, spread(FULL / _FINE * _SLACK)), spread(FULL))
        store(best, row * WIDTH, higher(byte, load(best, row * WIDTH)))


@inlined_step
def _mean(matched: WeightedSetArrays, index: int, best: Array, means: Array) -> None:
    starts, rows, weights = matched
    total, first, last = spread(0.0), np.uint64(starts[index]), np.uint64(starts[index + 1])
    if len(weights):
        size = 0.0
        for at in range(first, last):
            total = plus(total, times(load(best, rows[at] * WIDTH), spread(weights[at])))
            size += weights[at]
    else:
        size = float(last - first)
        for at in range(first, last):
            total = plus(total, load(best, rows[at] * WIDTH))
    store(means, 0, lower(times(total, spread(_SLACK / max(size, _TINY))), spread(FULL)))


@kernel
def bound_means(
    parents: SetArrays,
    formula: int,
    ic: Array,
    offered: SetArrays,
    matched: WeightedSetArrays,
    rows: Rows,
    walk: Array,
    out: Array,
    strides: tuple[int, int],
    stop: StopFlag,
) -> None:
    """Bound the weighted mean best match of each matched set in each offered one.

    The ICs must be scaled to at most 1, and the matched sets hold rows. The bound for offered set `a` and matched
    set `b` goes to cell `a * strides[0] + b * strides[1]` of `out`.
    """
    (starts, concepts), means = offered, np.empty(WIDTH, np.uint8)
    passed, best = np.empty(2 * WIDTH * rows[3], np.uint16), np.empty(WIDTH * len(rows[2]), np.uint8)
    for first in range(0, len(starts) - 1, WIDTH):
        count = min(WIDTH, len(starts) - 1 - first)
        for at in range(len(passed)):
            passed[at] = 0
        for at in range(len(best)):
            best[at] = 0
        for cell in range(count):
            for at in range(starts[first + cell], starts[first + cell + 1]):
                if stopped(stop):
                    return
                _mark(parents, formula, ic, rows, concepts[at : at + 1], cell, walk, passed, best)
        _pass_down(formula, rows, passed, best)
        for index in range(len(matched[0]) - 1):
            _mean(matched, index, best, means)
            for cell in range(count):
                out[np.uint64((first + cell) * strides[0] + index * strides[1])] = means[cell]


@kernel
def bound_scores(
    kind: int, norm: int, query_sizes: Array, runs: tuple[Array, Array], of_queries: Array, of_targets: Array
) -> None:
    """Turn the bounds on the two sides' means into bounds on the scores, in the place of `of_targets`.

    Both have a row for each query, or `of_queries` one for all. `runs` has the starts of runs of targets of equal
    size, and those sizes.
    """
    starts, sizes = runs
    for index in range(len(query_sizes)):
        of_query, of_target = of_queries[index % len(of_queries)], of_targets[index]
        for run in range(len(sizes)):
            scale = 1 / max(divisor(norm, query_sizes[index], sizes[run]), _TINY)
            by_query, by_target = query_sizes[index] * scale, sizes[run] * scale
            for at in range(np.uint64(starts[run]), np.uint64(starts[run + 1])):
                one, other = float(of_query[at]), float(of_target[at])
                if kind == MATCHING:
                    bound = min(one * by_query, other * by_target)
                elif kind == BEST_MATCH:
                    bound = (one + other) / 2
                elif kind in (COVERAGE, REVERSED_COVERAGE):
                    bound = one if kind == COVERAGE else other
                elif kind == REVERSED_RELEVANCE:
                    bound = other * _CUBE_ROOTS[of_query[at]]
                else:
                    bound = one * _CUBE_ROOTS[of_target[at]]
                of_target[at] = np.int32(min(np.ceil(bound * _SLACK), FULL))


@kernel
def find_peaks(groups: Array, peaks: Array) -> None:
    """The highest byte of each row. NumPy takes several times as long on rows this short."""
    for row in range(len(groups)):
        peak = np.uint8(0)
        for at in range(groups.shape[1]):
            peak = max(peak, groups[row, at])
        peaks[row] = peak
