"""Pair the concepts of two sets one to one: the assignment problem, solved exactly or greedily.

The smaller set gives the rows of a matrix of scores, and the larger set its columns. The matrix is the
flat array `scores`, row after row, and each row is padded with zeros. `integers` and `floats` are
working space. Both solvers leave each row's column in `integers[0]`, unless they are stopped.
"""

import numpy as np

from .compiling import Array, WeightedItems, kernel, step
from .sums import weight_at
from .threads import StopFlag, interruptibly, stopped
from .vectors import (
    WIDTH,
    higher,
    highest,
    load,
    lower,
    lowest,
    minus,
    padded,
    plus,
    spread,
    store,
    where_less,
)

# `scores`, `integers` and `floats`.
Scratch = tuple[Array, Array, Array]

_TAKEN = 1 << 20
# A vector loaded from position `WIDTH - n` of this is infinite in cell n, and zero in the others.
_ONE_HOT = np.where(np.arange(2 * WIDTH) == WIDTH, np.inf, 0.0)


@step
def match_best(
    scores: Array, rows: int, columns: int, integers: Array, floats: Array, stop: StopFlag
) -> None:
    """Find the matching of greatest weight, by shortest augmenting paths (the Hungarian method).

    Each row first takes its best column if that is free. This leaves few rows that need a search.
    The dual variables are a `price` for each column and a `profit` for each row.
    """
    column_of, row_of, closed = integers[0], integers[1], integers[2]
    price, open_price, distance, profit, came_from = floats[0], floats[1], floats[2], floats[3], floats[4]
    # A column's tag is its number, plus _TAKEN once it is matched, or infinity for the padding. Among
    # equally good columns we choose the lowest tag, so a free column comes before a taken one.
    tag = floats[5]
    width, far = padded(columns), spread(np.inf)
    for column in range(width):
        row_of[column] = -1
        price[column], tag[column] = (0.0, float(column)) if column < columns else (np.inf, np.inf)
    for row in range(rows):
        bests, tags = spread(0.0), far
        for at in range(0, width, WIDTH):
            bests = higher(bests, load(scores, row * width + at))
        profit[row] = highest(bests)
        bests = spread(profit[row])
        for at in range(0, width, WIDTH):
            tags = lower(tags, where_less(load(scores, row * width + at), bests, far, load(tag, at)))
        chosen = int(lowest(tags))
        column_of[row] = -1
        if chosen < _TAKEN:
            column_of[row], row_of[chosen], tag[chosen] = chosen, row, chosen + _TAKEN
    for start in range(rows):
        if column_of[start] >= 0:
            continue
        if stopped(stop):
            return
        # Dijkstra's search from this row to a free column. `open_price` is infinite for a closed column.
        for at in range(0, width, WIDTH):
            store(distance, at, far)
            store(open_price, at, load(price, at))
        row, reached, closed_count, chosen = start, 0.0, 0, 0
        while row >= 0:
            base, nearest, tags = spread(reached + profit[row]), far, far
            for at in range(0, width, WIDTH):
                through = plus(base, minus(load(open_price, at), load(scores, row * width + at)))
                known = load(distance, at)
                store(came_from, at, where_less(through, known, spread(float(row)), load(came_from, at)))
                store(distance, at, lower(through, known))
                nearest = lower(nearest, lower(through, known))
            reached = lowest(nearest)
            for at in range(0, width, WIDTH):
                tags = lower(tags, where_less(spread(reached), load(distance, at), far, load(tag, at)))
            chosen = int(lowest(tags)) & (_TAKEN - 1)
            # Close the column. Writing just its cell would stall the vector loads that follow.
            at = chosen & -WIDTH
            mask = load(_ONE_HOT, WIDTH - (chosen - at))
            store(open_price, at, plus(mask, load(open_price, at)))
            store(distance, at, plus(mask, load(distance, at)))
            row = row_of[chosen]
            # The price must rise by the final distance less this one. The final distance is added below.
            price[chosen] -= reached
            closed[closed_count] = chosen
            closed_count += 1
        tag[chosen] += _TAKEN
        # Walk the path backwards, and move each row on it to its new column.
        while row != start:
            row = int(came_from[chosen])
            row_of[chosen] = row
            column_of[row], chosen = chosen, column_of[row]
        for column in closed[:closed_count]:
            price[column] += reached
            profit[row_of[column]] = scores[row_of[column] * width + column] - price[column]


@step
def match_greedily(
    scores: Array, rows: int, columns: int, integers: Array, floats: Array, stop: StopFlag
) -> None:
    """Take the best pair, then the best of the rest, and so on. `integers[1]` gets each column's row, or -1."""
    column_of, row_of, best_column, best_score = integers[0], integers[1], integers[2], floats[0]
    width = padded(columns)
    for column in range(columns):
        row_of[column] = -1
    for row in range(rows):
        column_of[row] = best_column[row] = -1
    for _ in range(rows):
        if stopped(stop):
            return
        winner = -1
        for row in range(rows):
            if column_of[row] >= 0:
                continue
            # A row looks for its best free column again only when another row has taken it.
            if best_column[row] < 0 or row_of[best_column[row]] >= 0:
                best_score[row] = -1.0
                for column in range(columns):
                    if row_of[column] < 0 and scores[row * width + column] > best_score[row]:
                        best_column[row], best_score[row] = column, scores[row * width + column]
            if winner < 0 or best_score[row] > best_score[winner]:
                winner = row
        column_of[winner], row_of[best_column[winner]] = best_column[winner], winner


@step
def compared(one: Array, other: Array) -> int:
    """-1, 0 or 1, as the first array comes before, equals or comes after the other. The shorter one comes first."""
    if len(one) != len(other):
        return -1 if len(one) < len(other) else 1
    for position in range(len(one)):
        if one[position] != other[position]:
            return -1 if one[position] < other[position] else 1
    return 0


@step
def _gives_rows(one: WeightedItems, other: WeightedItems) -> bool:
    """The choice depends on what the sets contain, and not on their order, so that scores are symmetric."""
    order = compared(one[0], other[0])
    if order != 0:
        return order < 0
    for position in range(len(one[0])):
        if weight_at(one[1], position) != weight_at(other[1], position):
            return weight_at(one[1], position) < weight_at(other[1], position)
    return True


@step
def _weigh(scores: Array, of_rows: WeightedItems, of_columns: WeightedItems, stop: StopFlag) -> None:
    """A pair counts its score times the smaller of its two weights."""
    columns = len(of_columns[0])
    for row in range(len(of_rows[0])):
        if stopped(stop):
            return
        for column in range(columns):
            weight = min(weight_at(of_rows[1], row), weight_at(of_columns[1], column))
            scores[row * padded(columns) + column] *= weight


@step
def pair_off(
    table: Array,
    row_of: Array,
    weighted_query: WeightedItems,
    weighted_target: WeightedItems,
    greedily: bool,
    scratch: Scratch,
    stop: StopFlag,
) -> bool:
    """Match a query with a target, given the table from `concept_scores.fill`.

    Return whether the target gave the rows.
    """
    (scores, integers, floats), query, target = scratch, weighted_query[0], weighted_target[0]
    target_gives_rows = _gives_rows(weighted_target, weighted_query)
    rows, columns = (len(target), len(query)) if target_gives_rows else (len(query), len(target))
    width = padded(columns)
    # Copy the target's rows of the table into `scores`: as they are, or else transposed.
    for row in range(rows):
        if stopped(stop):
            return target_gives_rows
        if target_gives_rows:
            for at in range(0, width, WIDTH):
                store(scores, row * width + at, load(table, row_of[target[row]] * width + at))
        else:
            store(scores, (row + 1) * width - WIDTH, spread(0.0))
    for column in range(0 if target_gives_rows else columns):
        if stopped(stop):
            return target_gives_rows
        line = table[row_of[target[column]]]
        for row in range(rows):
            scores[np.uint64(row * width + column)] = line[row]
    if len(weighted_query[1]) or len(weighted_target[1]):
        sides = (weighted_target, weighted_query) if target_gives_rows else (weighted_query, weighted_target)
        _weigh(scores, sides[0], sides[1], stop)
    if greedily:
        match_greedily(scores, rows, columns, integers, floats, stop)
    else:
        match_best(scores, rows, columns, integers, floats, stop)
    return target_gives_rows


@kernel
def new_scratch(one: int, other: int) -> Scratch:
    """Working space for two sets of up to these sizes."""
    shape = 6, padded(max(one, other))
    return np.empty(padded(one) * padded(other)), np.empty(shape, np.int64), np.empty(shape)


def pair_off_once(
    table: Array, row_of: Array, query: WeightedItems, target: WeightedItems, greedily: bool
) -> tuple[bool, Array]:
    """`pair_off` for Python. Return whether the target gave the rows, and `integers` with the matching."""
    # At worst, each row needs a search through the whole matrix.
    sizes = len(query[0]), len(target[0])
    cells = min(sizes) ** 2 * max(sizes)
    return interruptibly(cells, _pair_off_once, table, row_of, query, target, greedily)


@kernel
def _pair_off_once(
    table: Array, row_of: Array, query: WeightedItems, target: WeightedItems, greedily: bool, stop: StopFlag
) -> tuple[bool, Array]:
    scratch = new_scratch(len(query[0]), len(target[0]))
    return pair_off(table, row_of, query, target, greedily, scratch, stop), scratch[1]
