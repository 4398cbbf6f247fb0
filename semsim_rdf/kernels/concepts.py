"""Fill a table with the scores of some concepts, the lanes, against a part of the taxonomy, the rows.

No common ancestor is searched for. Each lane marks its own ancestors, and one pass down the rows
hands every concept the best that its parents have. `hierarchy.list_in_order` chooses the rows.
"""

import numpy as np

from .compiling import Array, SetArrays, kernel, step
from .hierarchy import climb

LIN, RESNIK, JIANG_CONRATH, FAITH, WU_PALMER, LENGTH_TIMES_DEPTH = range(6)
FIRST_PATH_FORMULA = WU_PALMER

# The formula; the score of a concept with itself, or NaN to leave that to the formula;
# each concept's IC or depth; and for LENGTH_TIMES_DEPTH, a factor for each length and for each depth.
ConceptFormula = tuple[int, float, Array, Array, Array]

_FAR = 1 << 30


@step
def _apply_ic_formula(formula: int, shared: Array, ic: float, lane_ic: Array, scores: Array) -> None:
    for lane in range(len(scores)):
        both = ic + lane_ic[lane]
        if formula == LIN:
            scores[lane] = 2 * shared[lane] / (both if both > 0 else 1.0)
        elif formula == FAITH:
            scores[lane] = shared[lane] / (both - shared[lane] if both > 0 else 1.0)
        elif formula == JIANG_CONRATH:
            scores[lane] = 1 / (1 + (both - 2 * shared[lane]))
        else:
            scores[lane] = shared[lane]


@step
def _set_own_scores(score: float, lanes: Array, row_of: Array, table: Array) -> None:
    if score == score:
        for lane in range(len(lanes)):
            table[row_of[lanes[lane]], lane] = score


@kernel
def fill_by_ic(
    parents: SetArrays, measure: ConceptFormula, nodes: Array, row_of: Array, lanes: Array, walk: Array
) -> Array:
    formula, own_score, ic, _, _ = measure
    table = np.empty((len(nodes), len(lanes)))
    lane_ic = np.empty(len(lanes))
    shared = np.empty(len(lanes))
    # The row that holds a row's IC(lcs): most concepts have just what their one parent has.
    holder = np.empty(len(nodes), np.int32)
    for row in range(len(nodes)):
        holder[row] = -1
    for lane in range(len(lanes)):
        lane_ic[lane] = ic[lanes[lane]]
        table[0, lane] = 0.0
        for position in range(climb(parents, lanes[lane : lane + 1], walk)):
            ancestor = walk[0, position]
            row = row_of[ancestor]
            if holder[row] < 0:
                holder[row] = row
                for other in range(len(lanes)):
                    table[row, other] = 0.0
            table[row, lane] = ic[ancestor]
    _finish_by_ic(parents, formula, ic, nodes, row_of, holder, lane_ic, shared, table)
    _set_own_scores(own_score, lanes, row_of, table)
    return table


@step
def _finish_by_ic(
    parents: SetArrays,
    formula: int,
    ic: Array,
    nodes: Array,
    row_of: Array,
    holder: Array,
    lane_ic: Array,
    shared: Array,
    table: Array,
) -> None:
    starts, items = parents
    for row in range(1, len(nodes)):
        for edge in range(starts[nodes[row]], starts[nodes[row] + 1]):
            above = holder[row_of[items[edge]]]
            if holder[row] < 0 or holder[row] == above:
                holder[row] = above
                continue
            own, inherited, best = table[holder[row]], table[above], table[row]
            if holder[row] != row:
                holder[row] = row
                _copy(own, best)
            for lane in range(len(best)):
                best[lane] = inherited[lane] if inherited[lane] > best[lane] else best[lane]
    # Upwards, so that a holder is overwritten only after the rows that depend on it.
    for row in range(len(nodes) - 1, 0, -1):
        source = table[holder[row]]
        if holder[row] == row:  # The compiler vectorizes only where source and target are apart.
            _copy(source, shared)
            source = shared
        _apply_ic_formula(formula, source, ic[nodes[row]], lane_ic, table[row])


@step
def _copy(source: Array, target: Array) -> None:
    for lane in range(len(target)):
        target[lane] = source[lane]


@step
def path_score(measure: ConceptFormula, length: int, depth: int) -> float:
    formula, _, _, by_length, by_depth = measure
    return 2 * depth / (2 * depth + length) if formula == WU_PALMER else by_length[length] * by_depth[depth]


@kernel
def path_scores(measure: ConceptFormula, lengths: Array, depths: Array, scores: Array) -> None:
    for index in range(len(scores)):
        scores[index] = path_score(measure, lengths[index], depths[index])


@kernel
def fill_by_path(
    parents: SetArrays, measure: ConceptFormula, nodes: Array, row_of: Array, lanes: Array, walk: Array
) -> Array:
    """With several parents, a deeper common ancestor can lie on a longer path.

    So each row keeps its front: the (length, depth) of the common ancestors that no other beats on both.
    """
    _, own_score, _, _, by_depth = measure
    table = np.empty((len(nodes), len(lanes)))
    # For each row: where its front starts and ends, what to add to the lengths, and the lane's way up to it.
    fronts = np.empty((len(nodes), 4), np.int32)
    shortest = np.empty(len(by_depth), np.int32)
    for depth in range(len(shortest)):
        shortest[depth] = _FAR
    entries = np.empty((2 * len(nodes) + len(shortest), 2), np.int32)
    for lane in range(len(lanes)):
        table[0, lane] = 0.0
        for row in range(len(nodes)):
            fronts[row, 3] = _FAR
        for position in range(climb(parents, lanes[lane : lane + 1], walk)):
            fronts[row_of[walk[0, position]], 3] = walk[1, position]
        while not _pass_fronts(parents, measure, nodes, row_of, fronts, entries, shortest, table, lane):
            entries = np.empty((2 * len(entries), 2), np.int32)
    _set_own_scores(own_score, lanes, row_of, table)
    return table


@step
def _pass_fronts(
    parents: SetArrays,
    measure: ConceptFormula,
    nodes: Array,
    row_of: Array,
    fronts: Array,
    entries: Array,
    shortest: Array,
    table: Array,
    lane: int,
) -> bool:
    """Fill one lane; False if `entries` proves too small."""
    starts, items = parents
    depths = measure[2]
    used = 0
    for row in range(1, len(nodes)):
        node = nodes[row]
        if fronts[row, 3] == _FAR and starts[node + 1] - starts[node] == 1:
            above = row_of[items[starts[node]]]
            first, last, extra = fronts[above, 0], fronts[above, 1], fronts[above, 2] + 1
        else:
            if used + len(shortest) > len(entries):
                return False
            low, high = _FAR, 0
            if fronts[row, 3] != _FAR:
                low = high = int(depths[node])
                shortest[low] = fronts[row, 3]
            for edge in range(starts[node], starts[node + 1]):
                above = row_of[items[edge]]
                for entry in range(fronts[above, 0], fronts[above, 1]):
                    depth = entries[entry, 1]
                    shortest[depth] = min(shortest[depth], entries[entry, 0] + fronts[above, 2] + 1)
                    low, high = min(low, depth), max(high, depth)
            first, extra, to_beat = used, 0, _FAR
            for depth in range(high, low - 1, -1):
                if shortest[depth] < to_beat:
                    to_beat = shortest[depth]
                    entries[used, 0], entries[used, 1] = to_beat, depth
                    used += 1
                shortest[depth] = _FAR
            last = used
        fronts[row, 0], fronts[row, 1], fronts[row, 2] = first, last, extra
        best = 0.0
        for entry in range(first, last):
            best = max(best, path_score(measure, entries[entry, 0] + extra, entries[entry, 1]))
        table[row, lane] = best
    return True
