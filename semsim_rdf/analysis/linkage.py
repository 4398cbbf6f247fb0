"""Average linkage on a sparse graph, by chains of nearest neighbours.

Two groups can have a mean score at the threshold only if some pair of their members reaches it. So a group knows
only those that such a pair links it with, and the other scores between the two are computed when they are needed.
SciPy's `linkage` gives the same groups, but needs the score of every pair.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.sets import distinct
from ..kernels.compiling import Array


class _Links(NamedTuple):
    """The groups that one group is linked with, their sizes at the time, and the sum of the scores with each."""

    groups: Array
    sizes: Array
    sums: Array


class Linkage:
    """Items are numbers, and a group has that of its first member. Scores are whole numbers, so sums are exact."""

    def __init__(self, graph: Any, least: int, totals: Callable[[Array, Array], Array]) -> None:
        """`graph` is a symmetric CSR array that has every score from `least` up.

        `totals(some, others)` gives, for each of the others, the sum of its scores with the first.
        """
        self._graph, self._least, self._totals = graph, least, totals
        self._group_of = np.arange(graph.shape[0])
        self._sizes = np.ones_like(self._group_of)
        self._is_open = np.diff(graph.indptr) > 0
        self._members = dict(enumerate(np.arange(graph.shape[0])[:, None]))
        self._links: dict[int, _Links] = {}

    def groups(self) -> list[Array]:
        """As if the best two groups always joined first, and of equals those with the first members.

        A joined group is never nearer to a third than both its parts were. So two groups that are each other's
        nearest can join at once, and one that has no neighbour at the threshold will never get one.
        """
        chain = np.flatnonzero(self._is_open).tolist()
        while chain:
            one = chain[-1]
            if not self._is_open[one] or (other := self._nearest(one)) is None:
                self._close(chain.pop())
            elif self._nearest(other) == one:
                chain[-1] = self._join(min(one, other), max(one, other))
            else:
                chain.append(other)
        return [np.sort(members) for members in self._members.values()]

    def _nearest(self, group: int) -> int | None:
        others, sizes, sums = self._current(group)
        pairs = sizes * self._sizes[group]
        means = np.where(sums >= self._least * pairs, sums / pairs, 0.0)
        return int(others[means.argmax()]) if means.any() else None

    def _current(self, group: int) -> _Links:
        """Its links, brought up to date with the groups that have joined or closed since."""
        if (links := self._links.get(group)) is None:
            span = slice(*self._graph.indptr[group : group + 2])
            links = _Links(
                self._graph.indices[span], np.ones(span.stop - span.start, int), self._graph.data[span]
            )
        if self._is_open[links.groups].all() and (self._sizes[links.groups] == links.sizes).all():
            return links
        now = self._group_of[links.groups]
        order = np.flatnonzero(self._is_open[now] & (now != group))
        order = order[np.argsort(now[order], kind="stable")]
        firsts = np.flatnonzero(np.diff(now[order], prepend=-1))
        others, (sizes, sums) = now[order][firsts], (np.add.reduceat(it[order], firsts) for it in links[1:])
        has_grown = sizes < self._sizes[others]
        sums[has_grown] = self._sums(group, others[has_grown])
        links = self._links[group] = _Links(others, self._sizes[others], sums)
        return links

    def _join(self, first: int, second: int) -> int:
        both = {group: self._current(group) for group in (first, second)}
        others = distinct(np.concatenate([links.groups for links in both.values()]))
        others = others[(others != first) & (others != second)]
        sums = np.zeros(len(others), np.int64)
        for group, links in both.items():
            places = np.minimum(links.groups.searchsorted(others), len(links.groups) - 1)
            part, is_new = links.sums[places], links.groups[places] != others
            part[is_new] = self._sums(group, others[is_new])
            sums += part
        self._group_of[self._members[second]] = first
        self._members[first] = np.concatenate((self._members[first], self._members.pop(second)))
        self._sizes[first] += self._sizes[second]
        self._links[first] = _Links(others, self._sizes[others], sums)
        self._close(second)
        return first

    def _close(self, group: int) -> None:
        self._is_open[group] = False
        self._links.pop(group, None)

    def _sums(self, group: int, others: Array) -> Array:
        if not len(others):
            return others
        members, sizes = np.concatenate([self._members[it] for it in others.tolist()]), self._sizes[others]
        return np.add.reduceat(self._totals(self._members[group], members), np.cumsum(sizes) - sizes)
