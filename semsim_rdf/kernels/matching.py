"""Pair the rows of a small table of scores with its columns. There are no more rows than columns.

`scores` is flat, row after row. Each function leaves each row's column in `whole[0]`. `whole` and
`real` are scratch space: four rows each, of a cell for each column.
"""

import numpy as np

from .compiling import Array, kernel, step


@step
def match_best(scores: Array, rows: int, columns: int, whole: Array, real: Array) -> None:
    """The one-to-one matching of greatest weight, by shortest augmenting paths.

    Each row first takes its best column if that is free, which leaves few rows to search for.
    """
    column_of, row_of, came_from, closed = whole[0], whole[1], whole[2], whole[3]
    price, toll, distance, profit = real[0], real[1], real[2], real[3]
    for column in range(columns):
        row_of[column] = -1
        price[column] = 0.0
    for row in range(rows):
        line = scores[row * columns : (row + 1) * columns]
        best = line[0]
        for column in range(columns):
            best = line[column] if line[column] > best else best
        profit[row] = best
        column_of[row] = -1
        for column in range(columns):
            if line[column] == best and row_of[column] < 0:
                column_of[row], row_of[column] = column, row
                break
    for start in range(rows):
        if column_of[start] >= 0:
            continue
        for column in range(columns):
            distance[column] = np.inf
            toll[column] = price[column]
        row, reached, closed_count, chosen = start, 0.0, 0, 0
        while row >= 0:
            line = scores[row * columns : (row + 1) * columns]
            base = reached + profit[row]
            reached = np.inf
            for column in range(columns):
                through = base + toll[column] - line[column]
                nearer = through < distance[column]
                came_from[column] = row if nearer else came_from[column]
                distance[column] = through if nearer else distance[column]
            for column in range(columns):
                reached = distance[column] if distance[column] < reached else reached
            for column in range(columns):
                if distance[column] == reached:
                    chosen = column
                    if row_of[column] < 0:  # Of equally near columns, a free one ends the search.
                        break
            row = row_of[chosen]
            # A closed column's price is lowered by its distance now, and raised by the final one below.
            toll[chosen] = distance[chosen] = np.inf
            price[chosen] -= reached
            closed[closed_count] = chosen
            closed_count += 1
        while row != start:
            row = came_from[chosen]
            row_of[chosen] = row
            column_of[row], chosen = chosen, column_of[row]
        for column in closed[:closed_count]:
            price[column] += reached
            profit[row_of[column]] = scores[row_of[column] * columns + column] - price[column]


@step
def match_greedily(scores: Array, rows: int, columns: int, whole: Array, real: Array) -> None:
    """The best pair first, then the best of the rest. `whole[1]` gives each column's row, or -1."""
    column_of, row_of, favourite, offer = whole[0], whole[1], whole[2], real[0]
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
                    if row_of[column] < 0 and scores[row * columns + column] > offer[row]:
                        favourite[row], offer[row] = column, scores[row * columns + column]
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


@kernel
def pair_off(table: Array, one: Array, other: Array, greedily: bool, whole: Array, real: Array) -> bool:
    """Match two sets by their table of scores, as scoring does. Say whether the first gave the rows."""
    upright = gives_rows(one, other)
    scores = table.copy() if upright else table.T.copy()
    if greedily:
        match_greedily(scores.ravel(), scores.shape[0], scores.shape[1], whole, real)
    else:
        match_best(scores.ravel(), scores.shape[0], scores.shape[1], whole, real)
    return upright
