"""A directed acyclic graph under one root, whose nodes are numbered parents first."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..kernels import marking, walks
from ..kernels.compiling import Array
from ..kernels.threads import SLOW_STEP, interruptibly
from .sets import NO_ITEMS, Sets

# One climb takes as many sets as this many words have bits.
_MOST_WORDS = 16


def new_walk(size: int) -> Array:
    """Working space for `kernels.walks`, on a graph with this many nodes."""
    return np.zeros((3, size + 1), np.int32)


def reachable(edges: Sets, seeds: Array, walk: Array | None = None) -> tuple[Array, Array]:
    """The nodes that can be reached from the seeds, seeds included, and the distance of each in edges."""
    walk = new_walk(len(edges)) if walk is None else walk
    count = walks.reach(edges.arrays, seeds.astype(np.int32, copy=False), walk)
    return walk[0, :count].copy(), walk[1, :count].copy()


class Hierarchy:
    """The shape of a taxonomy. Node 0 is the root, and set `n` of `parents` holds the parents of node `n`."""

    def __init__(self, parents: Sets) -> None:
        self.parents = parents
        self._by_thread = threading.local()

    def __len__(self) -> int:
        return len(self.parents)

    def __reduce__(self) -> tuple[Any, ...]:
        return Hierarchy, (self.parents,)

    def scratch(self) -> tuple[Array, tuple[Array, Array]]:
        """This thread's working space for the kernels: for a walk, and for the plan of a table.

        It is as large as the hierarchy. We keep it, because making it would take longer than one score.
        """
        try:
            return self._by_thread.space
        except AttributeError:
            self._by_thread.space = new_walk(len(self)), tuple(np.zeros((2, len(self) + 1), np.uint32))
            return self._by_thread.space

    @cached_property
    def children(self) -> Sets:
        return self.parents.inverted(len(self))

    @cached_property
    def depths(self) -> Array:
        """For each node, the number of nodes on the shortest path from the root. The root has depth 1."""
        nodes, distances = reachable(self.children, np.zeros(1, np.int32))
        depths = np.empty(len(self), np.int64)
        depths[nodes] = distances + 1
        return depths

    @cached_property
    def greatest_depth(self) -> int:
        return int(self.depths.max())

    @cached_property
    def longest_way(self) -> int:
        """The number of edges on the longest path from the root."""
        return int(self.pass_down(np.zeros(len(self)), True, 1.0).max())

    def ancestors(self, node: int) -> dict[int, int]:
        """The node and its ancestors, each with the number of edges up to it."""
        nodes, distances = reachable(self.parents, np.array([node]), self.scratch()[0])
        return dict(zip(nodes.tolist(), distances.tolist(), strict=True))

    def with_ancestors(self, sets: Sets) -> Sets:
        """Each set, with the ancestors of its nodes added."""
        starts = np.zeros(len(sets) + 1, np.int64)
        # The first pass finds the sizes, and the second fills in the items.
        self._climb(walks.add_ancestors, len(sets), sets.arrays, (starts, NO_ITEMS))
        closed = Sets(starts, np.empty(starts[-1], np.int32))
        self._climb(walks.add_ancestors, len(sets), sets.arrays, closed.arrays)
        return Sets.from_pairs(closed.owners(), closed.items, len(sets), repeats=True)

    def count_sets_under(self, sets: Sets) -> Array:
        """For each node, the number of sets that have it or one of its descendants."""
        return self._mark(marking.count_sets_under, sets, np.zeros(len(self), np.int64))

    def sum_under(self, amounts: Array) -> Array:
        """For each node, the sum of the amounts of the node and its descendants, each counted once."""
        sums = amounts.astype(np.int64)
        walks.pass_to_only_parents(self.parents.arrays, sums)
        # What has reached a node with several parents is counted into its ancestors, one binary digit at a time.
        stuck = np.where(self.parents.sizes() > 1, sums, 0)
        for digit in range(int(stuck.max()).bit_length()):
            sums += self.count_sets_under(self.parents.take(np.flatnonzero(stuck >> digit & 1))) << digit
        return sums

    def reduced(self) -> "Hierarchy":
        """The same without the edges that others imply: its transitive reduction."""
        sizes = self.parents.sizes()
        several, implied = self.parents.take(np.flatnonzero(sizes > 1)), np.repeat(sizes > 1, sizes)
        implied[implied] = self._mark(marking.find_implied, several, np.zeros(len(several.items), bool))
        return Hierarchy(self.parents.keep(~implied))

    def pass_down(self, values: Array, open_nodes: Array | bool, gains: Array | float) -> Array:
        """Pass values from the root down, and return the result.

        An open node gets the greatest of its own value and each parent's value plus that parent's gain.
        The other nodes keep their values.
        """
        raised = values.astype(float)
        walks.pass_down(
            self.parents.arrays, np.full(len(self), open_nodes), np.full(len(self), gains), raised
        )
        return raised

    def plan_rows(self, sets: Sets) -> tuple[Array, Array]:
        """Choose the rows of a table of scores for these sets: their nodes and all ancestors, parents first.

        Return the node of each row, and the row of each node. Row 0 stands for the nodes that have no row.
        """
        nodes, row_of = np.zeros((2, len(self) + 1), np.uint32)
        count = walks.plan_rows(self.parents.arrays, sets.items, self.scratch()[0], nodes, row_of)
        return nodes[:count], row_of

    def _mark(self, kernel: Callable[..., None], sets: Sets, out: Array) -> Array:
        """Run a kernel of `kernels.marking`, and return `out`."""
        if len(sets):
            words = np.empty((len(self) + 1, min(_MOST_WORDS, -(-len(sets) // marking.BITS))), np.int64)
            space = new_walk(len(self)), *np.zeros((2, len(self) + 1), np.uint32), words
            cells = SLOW_STEP * len(sets) * len(self.parents.items)
            interruptibly(cells, kernel, self.parents.arrays, sets.arrays, space, out)
        return out

    def _climb(self, kernel: Callable[..., None], times: int, given: Any, out: Any) -> None:
        """Run a kernel that climbs the hierarchy this many times. At worst, each climb takes every edge."""
        interruptibly(
            SLOW_STEP * times * len(self.parents.items),
            lambda stop: kernel(self.parents.arrays, given, self.scratch()[0], out, stop),
        )
