"""Match numbers or dates one to one. Sets hold quantities, which are numbered by scale and then by amount."""

import numpy as np

from .compiling import Array, SetArrays, kernel, step
from .threads import StopFlag, stopped


@step
def _least_distance(few: Array, many: Array, amounts: Array, costs: Array, stop: StopFlag) -> float:
    """The least sum of differences with which each of the few gets a partner.

    On a line some best matching keeps the order. So `costs[n]` is the best so far that passes over n of the many.
    """
    spare = len(many) - len(few)
    for skipped in range(spare + 1):
        costs[skipped] = 0.0
    for place in range(len(few)):
        if stopped(stop):
            break
        least = np.inf
        for skipped in range(spare + 1):
            least = min(least, costs[skipped] + abs(amounts[few[place]] - amounts[many[place + skipped]]))
            costs[skipped] = least
    return costs[spare]


@step
def _end_of_scale(items: Array, first: int, scale_of: Array, scale: int) -> int:
    while first < len(items) and scale_of[items[first]] == scale:
        first += 1
    return first


@kernel
def match_quantities(
    left: SetArrays,
    right: SetArrays,
    pairs: Array,
    scales: tuple[Array, Array, Array],
    costs: Array,
    out: Array,
    stop: StopFlag,
) -> None:
    """Add to `out[n]` the weight of the best matching of the sets `pairs[0, n]` and `pairs[1, n]`.

    Two quantities of one scale weigh 1 less their difference over its range. `costs` is working space.
    """
    scale_of, amounts, ranges = scales
    for index in range(len(out)):
        if stopped(stop):
            return
        one = left[1][left[0][pairs[0, index]] : left[0][pairs[0, index] + 1]]
        other = right[1][right[0][pairs[1, index]] : right[0][pairs[1, index] + 1]]
        mine, theirs = 0, 0
        while mine < len(one) and theirs < len(other):
            scale = min(scale_of[one[mine]], scale_of[other[theirs]])
            few = one[mine : _end_of_scale(one, mine, scale_of, scale)]
            many = other[theirs : _end_of_scale(other, theirs, scale_of, scale)]
            mine, theirs = mine + len(few), theirs + len(many)
            if len(few) > len(many):
                few, many = many, few
            out[index] += max(
                0.0, len(few) - _least_distance(few, many, amounts, costs, stop) / ranges[scale]
            )
