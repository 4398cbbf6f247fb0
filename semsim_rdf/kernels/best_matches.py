"""A concept's best match is its highest score with the other set. Find those in a table of `concept_scores.fill`."""

import numpy as np

from .compiling import Array, WeightedItems, inlined_step, step
from .sums import add, add_row, weighted_sum
from .threads import StopFlag, stopped
from .vectors import WIDTH, higher, highest, load, spread, store


@step
def best_of_rows(table: Array, best: Array, stop: StopFlag) -> None:
    """Find the best match in the query for the concept of each row."""
    width = table.shape[1]
    for row in range(1, len(table)):
        if stopped(stop):
            return
        bests = spread(0.0)
        for at in range(row * width, (row + 1) * width, WIDTH):
            bests = higher(bests, load(table, at))
        best[row] = highest(bests)


@inlined_step
def best_of_target(row_of: Array, row_best: Array, target: WeightedItems, target_best: Array) -> float:
    """Find each target concept's best match in the query, and return their weighted sum."""
    (concepts, weights), total = target, (0.0, 0.0)
    for position in range(len(concepts)):
        target_best[position] = row_best[row_of[np.uint32(concepts[position])]]
        total = add(total, target_best[position])
    return weighted_sum(target_best, weights) if len(weights) else total[0] + total[1]


@inlined_step
def best_of_query(table: Array, row_of: Array, target: Array, weights: Array, query_best: Array) -> float:
    """Find each query concept's best match in the target, and return their sum under the query's weights."""
    width = table.shape[1]
    for at in range(0, width, WIDTH):
        bests = spread(0.0)
        for position in range(len(target)):
            bests = higher(bests, load(table, row_of[np.uint32(target[position])] * width + at))
        store(query_best, at, bests)
    if len(weights):
        return weighted_sum(query_best, weights)
    total = add_row((0.0, 0.0), query_best, 0, width)
    return total[0] + total[1]
