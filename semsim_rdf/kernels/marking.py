"""Find the ancestors of many sets of nodes in one climb, with a bit for each set.

A climb for each set would visit the ancestors that they share again and again. In a deep graph, or one
whose nodes have many parents, that is most of the graph.
"""

from .compiling import Array, SetArrays, kernel, step
from .threads import StopFlag, stopped
from .walks import list_in_order

# The sign bit of a word stays free.
BITS = 63
# Working space: a walk; a plan of rows, as `list_in_order` takes it; and some words for each row.
Marking = tuple[Array, Array, Array, Array]


@step
def _mark_ancestors(parents: SetArrays, sets: SetArrays, space: Marking, strictly: bool) -> int:
    """Give bit n to the ancestors of set n and, unless `strictly`, to its own nodes. Return the number of rows."""
    (starts, items), (set_starts, members), (walk, nodes, row_of, marks) = parents, sets, space
    count = list_in_order(parents, members[set_starts[0] : set_starts[-1]], walk, nodes, row_of)
    for row in range(count):
        for word in range(marks.shape[1]):
            marks[row, word] = 0
    for index in range(len(set_starts) - 1):
        for place in range(set_starts[index], set_starts[index + 1]):
            member = members[place]
            for node in (
                items[starts[member] : starts[member + 1]] if strictly else members[place : place + 1]
            ):
                marks[row_of[node], index // BITS] |= 1 << index % BITS
    for row in range(count - 1, 0, -1):
        for edge in range(starts[nodes[row]], starts[nodes[row] + 1]):
            above = row_of[items[edge]]
            for word in range(marks.shape[1]):
                marks[above, word] |= marks[row, word]
    return count


@kernel
def count_sets_under(
    parents: SetArrays, sets: SetArrays, space: Marking, counts: Array, stop: StopFlag
) -> None:
    """For each node, count the sets that have it or a descendant."""
    (starts, members), (_, nodes, row_of, marks) = sets, space
    first, at_once = 0, BITS * marks.shape[1]
    while first < len(starts) - 1 and not stopped(stop):
        for row in range(
            1, _mark_ancestors(parents, (starts[first : first + at_once + 1], members), space, False)
        ):
            found = 0
            for word in range(marks.shape[1]):
                bits = marks[row, word]
                while bits:  # The compiler makes this loop one instruction.
                    bits &= bits - 1
                    found += 1
            counts[nodes[row]] += found
            row_of[nodes[row]] = 0
        first += at_once


@kernel
def find_implied(parents: SetArrays, sets: SetArrays, space: Marking, implied: Array, stop: StopFlag) -> None:
    """For each item of the sets, tell whether it is an ancestor of another in its set."""
    (starts, members), (_, nodes, row_of, marks) = sets, space
    first, at_once = 0, BITS * marks.shape[1]
    while first < len(starts) - 1 and not stopped(stop):
        some = starts[first : first + at_once + 1]
        count = _mark_ancestors(parents, (some, members), space, True)
        for index in range(len(some) - 1):
            for place in range(some[index], some[index + 1]):
                implied[place] = marks[row_of[members[place]], index // BITS] >> index % BITS & 1
        for row in range(1, count):
            row_of[nodes[row]] = 0
        first += at_once
