"""Pair the rows of a small table of scores with its columns. There are no more rows than columns.

`scores` is flat, row after row, each padded with zeros. Each function leaves each row's column in
`whole[0]`. `whole` and `real` are scratch space: see `new_scratch`.
"""

import numpy as np

from .compiling import Array, kernel, step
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

Scratch = tuple[Array, Array, Array]

_TAKEN = 1 << 20
# Eight cells of this, from the right place, are infinite in just one.
_ONE_HOT = np.where(np.arange(2 * WIDTH) == WIDTH, np.inf, 0.0)


@step
def match_best(scores: Array, rows: int, columns: int, whole: Array, real: Array) -> None:
    """The one-to-one matching of greatest weight, by shortest augmenting paths.

    Each row first takes its best column if that is free, which leaves few rows to search for.
    """
    column_of, row_of, closed = whole[0], whole[1], whole[2]
    price, toll, distance, profit, came_from = real[0], real[1], real[2], real[3], real[4]
    # Of equally good columns, the least tag wins: a free one, then a taken one, and never the padding.
    tag = real[5]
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
        for at in range(0, width, WIDTH):
            store(distance, at, far)
            store(toll, at, load(price, at))
        row, reached, closed_count, chosen = start, 0.0, 0, 0
        while row >= 0:
            base, nearest, tags = spread(reached + profit[row]), far, far
            for at in range(0, width, WIDTH):
                through = plus(base, minus(load(toll, at), load(scores, row * width + at)))
                known = load(distance, at)
                store(came_from, at, where_less(through, known, spread(float(row)), load(came_from, at)))
                store(distance, at, lower(through, known))
                nearest = lower(nearest, lower(through, known))
            reached = lowest(nearest)
            for at in range(0, width, WIDTH):
                tags = lower(tags, where_less(spread(reached), load(distance, at), far, load(tag, at)))
            chosen = int(lowest(tags)) & (_TAKEN - 1)
            # Closing the column with a scalar store would stall the vector loads that follow.
            at = chosen & -WIDTH
            mask = load(_ONE_HOT, WIDTH - (chosen - at))
            store(toll, at, plus(mask, load(toll, at)))
            store(distance, at, plus(mask, load(distance, at)))
            row = row_of[chosen]
            # A closed column's price is lowered by its distance now, and raised by the final one below.
            price[chosen] -= reached
            closed[closed_count] = chosen
            closed_count += 1
        tag[chosen] += _TAKEN
        while row != start:
            row = int(came_from[chosen])
            row_of[chosen] = row
            column_of[row], chosen = chosen, column_of[row]
        for column in closed[:closed_count]:
            price[column] += reached
            profit[row_of[column]] = scores[row_of[column] * width + column] - price[column]


@step
def match_greedily(scores: Array, rows: int, columns: int, whole: Array, real: Array) -> None:
    """The best pair first, then the best of the rest. `whole[1]` gives each column's row, or -1."""
    column_of, row_of, favourite, offer = whole[0], whole[1], whole[2], real[0]
    width = padded(columns)
    for column in range(columns):
        row_of[column] = -1
    for row in range(rows):
        column_of[row] = favourite[row] = -1
    for _ in range(rows):
        winner = -1
        for row in range(rows):
            if column_of[row] >= 0:
                continue
            if favourite[row] < 0 or row_of[favourite[row]] >= 0:
                offer[row] = -1.0
                for column in range(columns):
                    if row_of[column] < 0 and scores[row * width + column] > offer[row]:
                        favourite[row], offer[row] = column, scores[row * width + column]
            if winner < 0 or offer[row] > offer[winner]:
                winner = row
        column_of[winner], row_of[favourite[winner]] = favourite[winner], winner


@step
def gives_rows(one: Array, other: Array) -> bool:
    """Whether the first of two sorted sets gives the rows. Choosing by content makes scores symmetric."""
    if len(one) != len(other):
        return len(one) < len(other)
    for position in range(len(one)):
        if one[position] != other[position]:
            return one[position] < other[position]
    return True


@step
def pair_off(
    table: Array, row_of: Array, query: Array, target: Array, greedily: bool, scratch: Scratch
) -> bool:
    """Match the lanes of a table of `concepts.py` with a target. Say whether the target gave the rows."""
    scores, whole, real = scratch
    upright = gives_rows(target, query)
    rows, columns = (len(target), len(query)) if upright else (len(query), len(target))
    width = padded(columns)
    for row in range(rows):
        if upright:
            for at in range(0, width, WIDTH):
                store(scores, row * width + at, load(table, row_of[target[row]] * width + at))
        else:
            store(scores, (row + 1) * width - WIDTH, spread(0.0))
    for column in range(0 if upright else columns):
        line = table[row_of[target[column]]]
        for row in range(rows):
            scores[np.uint64(row * width + column)] = line[row]
    if greedily:
        match_greedily(scores, rows, columns, whole, real)
    else:
        match_best(scores, rows, columns, whole, real)
    return upright


@kernel
def new_scratch(one: int, other: int) -> Scratch:
    """For sets of up to these sizes."""
    shape = 6, padded(max(one, other))
    return np.empty(padded(one) * padded(other)), np.empty(shape, np.int64), np.empty(shape)


@kernel
def pair_off_once(
    table: Array, row_of: Array, query: Array, target: Array, greedily: bool
) -> tuple[bool, Array]:
    scratch = new_scratch(len(query), len(target))
    return pair_off(table, row_of, query, target, greedily, scratch), scratch[1]
