"""Sums whose order does not matter, so that scores that are equal on paper tie."""

from .compiling import Array, WeightedItems, WeightedSetArrays, inlined_step, step
from .vectors import WIDTH, added_up, load, minus, plus, spread

# A sum that is kept as a coarse and a fine part. Both parts add up exactly.
Total = tuple[float, float]

# Adding and then subtracting this number splits a score into the two parts.
_SPLITTER = 1.5 * 2.0**26


@step
def add(total: Total, value: float) -> Total:
    coarse = (value + _SPLITTER) - _SPLITTER
    return total[0] + coarse, total[1] + (value - coarse)


@step
def add_row(total: Total, values: Array, first: int, width: int) -> Total:
    """Add a padded row, as `add` would, but a vector at a time."""
    splitter, coarse, fine = spread(_SPLITTER), spread(0.0), spread(0.0)
    for at in range(first, first + width, WIDTH):
        rounded = minus(plus(load(values, at), splitter), splitter)
        coarse, fine = plus(coarse, rounded), plus(fine, minus(load(values, at), rounded))
    return total[0] + added_up(coarse), total[1] + added_up(fine)


@inlined_step
def set_at(sets: WeightedSetArrays, index: int) -> WeightedItems:
    starts, items, weights = sets
    return items[starts[index] : starts[index + 1]], weights[starts[index] : starts[index + 1]]


@step
def weight_at(weights: Array, position: int) -> float:
    return weights[position] if len(weights) else 1.0


@step
def weighted_sum(values: Array, weights: Array) -> float:
    total = (0.0, 0.0)
    for position in range(len(weights)):
        total = add(total, values[position] * weights[position])
    return total[0] + total[1]


@inlined_step
def size_of(one: WeightedItems) -> float:
    """The sum of the set's weights."""
    if len(one[1]) == 0:
        return float(len(one[0]))
    total = (0.0, 0.0)
    for weight in one[1]:
        total = add(total, weight)
    return total[0] + total[1]


@step
def information_of(one: WeightedItems, ic: Array) -> float:
    """The sum of the set's ICs, each times its weight."""
    total = (0.0, 0.0)
    for position in range(len(one[0])):
        total = add(total, ic[one[0][position]] * weight_at(one[1], position))
    return total[0] + total[1]
