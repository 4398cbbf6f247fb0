"""The weight of what sets have in common. Sets are sorted; an item that stands twice counts twice."""

from .compiling import Array, SetArrays, kernel


@kernel
def overlap_grid(queries: SetArrays, holders: SetArrays, weights: Array, out: Array) -> None:
    """`holders` lists, for each item, the targets that have it."""
    (starts, items), (holder_starts, targets) = queries, holders
    for query in range(len(starts) - 1):
        line = out[query]
        for item in items[starts[query] : starts[query + 1]]:
            for target in targets[holder_starts[item] : holder_starts[item + 1]]:
                line[target] += weights[item]


@kernel
def overlap_pairs(left: SetArrays, right: SetArrays, pairs: Array, weights: Array, out: Array) -> None:
    (left_starts, left_items), (starts, items) = left, right
    for index in range(len(out)):
        one, other = pairs[0, index], pairs[1, index]
        position, end = starts[other], starts[other + 1]
        for item in left_items[left_starts[one] : left_starts[one + 1]]:
            while position < end and items[position] < item:
                position += 1
            repeat = position
            while repeat < end and items[repeat] == item:
                out[index] += weights[item]
                repeat += 1
