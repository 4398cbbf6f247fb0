"""From a table of concepts' scores to the scores of sets of concepts.

The lanes of the table are the concepts of some query sets, side by side.
"""

import math

import numpy as np

from .compiling import Array, SetArrays, kernel, step
from .concepts import FIRST_PATH_FORMULA, ConceptFormula, fill_by_ic, fill_by_path
from .hierarchy import list_in_order
from .matching import gives_rows, match_best, match_greedily

MATCHING, GREEDY, AVERAGE, MAXIMUM, BEST_MATCH, WEIGHTED_BEST_MATCH, WORST_BEST_MATCH = range(7)
BY_MAX, BY_MIN, BY_AVE, BY_GAV, UNDIVIDED = range(5)

# How to combine; what to divide a matching by; and for WEIGHTED_BEST_MATCH, each concept's weight.
Combination = tuple[int, int, Array]

# Adding and subtracting this splits a score into two parts whose sums are exact. So the order of
# adding does not matter, and scores that are equal on paper are equal here, and tie.
_SPLITTER = 1.5 * 2.0**26
_ROUNDING = 1e-12


@step
def _add(total: tuple[float, float], value: float) -> tuple[float, float]:
    coarse = (value + _SPLITTER) - _SPLITTER
    return total[0] + coarse, total[1] + (value - coarse)


@step
def _divisor(norm: int, one: int, other: int) -> float:
    if norm == BY_GAV:
        return math.sqrt(one * other)
    if norm == BY_AVE:
        return (one + other) / 2
    if norm == BY_MAX:
        return float(max(one, other))
    return float(min(one, other)) if norm == BY_MIN else 1.0


@step
def _sum(values: Array) -> float:
    total = (0.0, 0.0)
    for position in range(len(values)):
        total = _add(total, values[position])
    return total[0] + total[1]


@step
def _weighted_mean(values: Array, concepts: Array, weights: Array, otherwise: float) -> float:
    total, weight = (0.0, 0.0), (0.0, 0.0)
    for position in range(len(values)):
        total = _add(total, values[position] * weights[concepts[position]])
        weight = _add(weight, weights[concepts[position]])
    return (total[0] + total[1]) / (weight[0] + weight[1]) if weight[0] + weight[1] > 0 else otherwise


@step
def _from_best_matches(how: Combination, query: Array, target: Array, forth: Array, back: Array) -> float:
    """`forth` has each query concept's best score in the target, and `back` the reverse."""
    kind, _, weights = how
    if kind == BEST_MATCH:
        return (_sum(forth) / len(forth) + _sum(back) / len(back)) / 2
    if kind == WEIGHTED_BEST_MATCH:
        same = 1.0 if gives_rows(query, target) and gives_rows(target, query) else 0.0
        return (_weighted_mean(forth, query, weights, same) + _weighted_mean(back, target, weights, same)) / 2
    chosen = forth[0]
    for values in (forth, back):
        for value in values:
            chosen = max(chosen, value) if kind == MAXIMUM else min(chosen, value)
    return chosen


@step
def _from_all_pairs(
    how: Combination,
    query: Array,
    target: Array,
    table: Array,
    row_of: Array,
    first_lane: int,
    scores: Array,
    whole: Array,
    real: Array,
) -> float:
    kind, norm, _ = how
    upright = gives_rows(target, query)
    rows, columns = (len(target), len(query)) if upright else (len(query), len(target))
    for position in range(len(target)):
        line = table[row_of[target[position]], first_lane:]
        place, stride = (position * columns, 1) if upright else (position, columns)
        for lane in range(len(query)):
            scores[np.uint64(place + lane * stride)] = line[lane]
    if kind == AVERAGE:
        return _sum(scores[: rows * columns]) / (rows * columns)
    if kind == MATCHING:
        match_best(scores, rows, columns, whole, real)
    else:
        match_greedily(scores, rows, columns, whole, real)
    total = (0.0, 0.0)
    for row in range(rows):
        total = _add(total, scores[row * columns + whole[0, row]])
    for column in range(columns if kind == GREEDY else 0):
        if whole[1, column] < 0:
            best = 0.0
            for row in range(rows):
                best = max(best, scores[row * columns + column])
            total = _add(total, best)
    return (total[0] + total[1]) / _divisor(norm, rows, columns)


@step
def _best_of_lanes(table: Array, row_of: Array, target: Array, best: Array) -> None:
    for lane in range(len(best)):
        best[lane] = 0.0
    last = len(target) - 1
    for position in range(0, len(target), 2):
        one, other = table[row_of[target[position]]], table[row_of[target[min(position + 1, last)]]]
        for lane in range(len(best)):
            higher = one[lane] if one[lane] > other[lane] else other[lane]
            best[lane] = higher if higher > best[lane] else best[lane]


@step
def _best_of_rows(table: Array, lane_starts: Array, best: Array) -> None:
    for row in range(len(table)):
        for query in range(len(lane_starts) - 1):
            line = table[row, lane_starts[query] : lane_starts[query + 1]]
            highest = 0.0
            for lane in range(len(line)):
                highest = line[lane] if line[lane] > highest else highest
            best[row, query] = highest


@step
def _raise_lowest(heap: Array, score: float) -> None:
    place = 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= score:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = score


@step
def _combine(
    how: Combination,
    table: Array,
    row_of: Array,
    queries: SetArrays,
    targets: SetArrays,
    first_target: int | np.int64,
    leaders: Array,
    bests: tuple[Array, Array, Array],
    scratch: tuple[Array, Array, Array],
    out: Array,
) -> None:
    kind, norm, _ = how
    (lane_starts, lanes), (starts, items) = queries, targets
    row_best, lane_best, back = bests
    scores, whole, real = scratch
    bounded = kind == MATCHING and leaders.shape[1] > 0
    if bounded or kind >= MAXIMUM:
        _best_of_rows(table, lane_starts, row_best)
    for index in range(first_target, len(starts) - 1):
        target = items[starts[index] : starts[index + 1]]
        lanes_known = False
        for query_index in range(len(lane_starts) - 1 if len(target) else 0):
            first, last = lane_starts[query_index], lane_starts[query_index + 1]
            if first == last:
                continue
            if bounded or kind >= MAXIMUM:
                # A matching weighs no more than the best matches of either side.
                needed = leaders[query_index, 0] if bounded else 0.0
                needed *= _divisor(norm, last - first, len(target)) * (1 - _ROUNDING) if bounded else 0.0
                bound = 0.0
                for position in range(len(target)):
                    back[position] = row_best[row_of[target[position]], query_index]
                    bound += back[position]
                if bound == 0 or bound < needed:
                    continue
                if not lanes_known:
                    _best_of_lanes(table, row_of, target, lane_best)
                    lanes_known = True
                if bounded and _sum(lane_best[first:last]) < needed:
                    continue
            query = lanes[first:last]
            if kind >= MAXIMUM:
                score = _from_best_matches(how, query, target, lane_best[first:last], back[: len(target)])
            else:
                score = _from_all_pairs(how, query, target, table, row_of, first, scores, whole, real)
            out[query_index, index] = score
            if bounded and score > leaders[query_index, 0]:
                _raise_lowest(leaders[query_index], score)


@step
def _largest(starts: Array) -> int:
    size = 0
    for index in range(len(starts) - 1):
        size = max(size, starts[index + 1] - starts[index])
    return size


@kernel
def combine(
    how: Combination,
    table: Array,
    row_of: Array,
    queries: SetArrays,
    targets: SetArrays,
    first_target: int | np.int64,
    leaders: Array,
    out: Array,
) -> None:
    """Score each query against each target, into `out`, which was zero.

    If `leaders` has columns, each of its rows is a heap of the best scores of a query so far,
    and a matching that cannot reach the least of them is not solved.
    """
    query_size, target_size = _largest(queries[0]), _largest(targets[0])
    size = max(query_size, target_size)
    bests = np.empty((len(table), len(queries[0]) - 1)), np.empty(table.shape[1]), np.empty(size)
    scratch = np.empty(query_size * target_size), np.empty((4, size), np.int64), np.empty((4, size))
    _combine(how, table, row_of, queries, targets, first_target, leaders, bests, scratch, out)


@kernel
def combine_pairs(
    parents: SetArrays,
    measure: ConceptFormula,
    how: Combination,
    left: SetArrays,
    right: SetArrays,
    pairs: Array,
    walk: Array,
    rows: Array,
    out: Array,
) -> None:
    """Score pairs of sets, each on a table of its own. `rows` is scratch space, whose second row stays zero."""
    nodes, row_of = rows[0], rows[1]
    lane_starts, no_leaders, score = np.empty(2, np.int64), np.empty((1, 0)), np.empty((1, 1))
    for index in range(len(out)):
        one, other = pairs[0, index], pairs[1, index]
        lanes = left[1][left[0][one] : left[0][one + 1]]
        target = right[1][right[0][other] : right[0][other + 1]]
        used = nodes[: list_in_order(parents, target, walk, nodes, row_of)]
        if measure[0] < FIRST_PATH_FORMULA:
            table = fill_by_ic(parents, measure, used, row_of, lanes, walk)
        else:
            table = fill_by_path(parents, measure, used, row_of, lanes, walk)
        lane_starts[0], lane_starts[1], score[0, 0] = 0, len(lanes), 0.0
        targets = right[0][other : other + 2], right[1]
        combine(how, table, row_of, (lane_starts, lanes), targets, np.int64(0), no_leaders, score)
        out[index] = score[0, 0]
        for node in used[1:]:
            row_of[node] = 0
