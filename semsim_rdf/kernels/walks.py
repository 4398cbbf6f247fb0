"""Walks over a graph that is given as the set of each node's parents.

Some walks need the nodes in topological order: parents have lower numbers than their children.
`walk` is working space, with three rows that have a cell for each node. Its last row must be zero,
and is zero again afterwards.
"""

from .compiling import Array, SetArrays, kernel, step
from .threads import StopFlag, stopped


@step
def climb(parents: SetArrays, seeds: Array, walk: Array) -> int:
    """Find the seeds and their ancestors by breadth-first search, and return how many there are.

    They are listed in `walk[0]`, and their distances from the nearest seed in `walk[1]`.
    """
    starts, items = parents
    found, distances, seen = walk[0], walk[1], walk[2]
    count = 0
    for seed in seeds:
        if not seen[seed]:
            seen[seed] = 1
            found[count] = seed
            distances[count] = 0
            count += 1
    done = 0
    while done < count:
        node = found[done]
        for edge in range(starts[node], starts[node + 1]):
            parent = items[edge]
            if not seen[parent]:
                seen[parent] = 1
                found[count] = parent
                distances[count] = distances[done] + 1
                count += 1
        done += 1
    for position in range(count):
        seen[found[position]] = 0
    return count


@kernel
def reach(parents: SetArrays, seeds: Array, walk: Array) -> int:
    """`climb` for Python."""
    return climb(parents, seeds, walk)


@kernel
def find_levels(children: SetArrays, waiting: Array, queue: Array, levels: Array) -> int:
    """Set each node's level, which is the length of the longest path down to it (Kahn's algorithm).

    `waiting` starts as each node's number of parents. Return the number of nodes that got a level.
    A node in a cycle, or under one, gets none.
    """
    starts, items = children
    count = 0
    for node in range(len(waiting)):
        if waiting[node] == 0:
            queue[count] = node
            count += 1
    done = 0
    while done < count:
        node = queue[done]
        for edge in range(starts[node], starts[node + 1]):
            child = items[edge]
            waiting[child] -= 1
            if waiting[child] == 0:
                levels[child] = levels[node] + 1
                queue[count] = child
                count += 1
        done += 1
    return count


@kernel
def pass_to_only_parents(parents: SetArrays, amounts: Array) -> None:
    """From the leaves up, add each node's amount to its parent's, if it has just one.

    The nodes must be in topological order.
    """
    starts, items = parents
    for node in range(len(amounts) - 1, 0, -1):
        if starts[node + 1] - starts[node] == 1:
            amounts[items[starts[node]]] += amounts[node]


@kernel
def add_ancestors(
    parents: SetArrays, sets: SetArrays, walk: Array, closed: SetArrays, stop: StopFlag
) -> None:
    """Write each set with its ancestors into `closed`.

    If `closed` has no room for items, only its starts are written. They tell how much room is needed.
    """
    starts, items = sets
    closed_starts, closed_items = closed
    for index in range(len(starts) - 1):
        if stopped(stop):
            return
        count = climb(parents, items[starts[index] : starts[index + 1]], walk)
        closed_starts[index + 1] = closed_starts[index] + count
        for position in range(count if len(closed_items) else 0):
            closed_items[closed_starts[index] + position] = walk[0, position]


@kernel
def pass_down(parents: SetArrays, open_nodes: Array, gains: Array, values: Array) -> None:
    """Raise each open node's value to at least each parent's value plus that parent's gain.

    The nodes must be in topological order.
    """
    starts, items = parents
    for node in range(len(values)):
        if open_nodes[node]:
            for edge in range(starts[node], starts[node + 1]):
                values[node] = max(values[node], values[items[edge]] + gains[items[edge]])


@step
def list_in_order(parents: SetArrays, seeds: Array, walk: Array, nodes: Array, row_of: Array) -> int:
    """List the seeds and their ancestors in `nodes`, parents first, and count them.

    The list starts at position 1, and the count includes position 0. `row_of` must be zero. It gets the
    position of each listed node, so that 0 stands for all other nodes.
    """
    starts, items = parents
    stack, next_edges = walk[0], walk[1]
    count = 1
    for seed in seeds:
        top = -1 if row_of[seed] else 0
        stack[0], next_edges[0] = seed, starts[seed]
        while top >= 0:
            node, edge = stack[top], next_edges[top]
            if edge == starts[node + 1]:
                nodes[count] = node
                row_of[node] = count
                count += 1
                top -= 1
            else:
                next_edges[top] += 1
                if not row_of[items[edge]]:
                    top += 1
                    stack[top], next_edges[top] = items[edge], starts[items[edge]]
    return count


@kernel
def plan_rows(parents: SetArrays, seeds: Array, walk: Array, nodes: Array, row_of: Array) -> int:
    """`list_in_order` for Python."""
    return list_in_order(parents, seeds, walk, nodes, row_of)
