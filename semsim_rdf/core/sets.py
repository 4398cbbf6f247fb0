"""Many small sets of integers in two flat arrays."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from ..kernels.compiling import Array, SetArrays, WeightedItems, WeightedSetArrays

Derived = TypeVar("Derived")
NO_ITEMS = np.empty(0, np.int32)
_NO_WEIGHTS = np.empty(0)


def distinct(values: Array) -> Array:
    """As `np.unique`, which hashes, and is many times slower on large integer arrays."""
    ordered = np.sort(values)
    return ordered[np.flatnonzero(np.diff(ordered, prepend=ordered[:1] - 1))]


class WeightedSet(np.ndarray):
    """The items of one set, which goes wherever such an array does, and has a weight for each of them."""

    weights: Array


def weighted(items: Array, weights: Array) -> Array:
    """The items with these weights. If all are 1, they are a plain array."""
    if (weights == 1).all():
        return items
    one = items.view(WeightedSet)
    one.weights = weights
    return one


def weights_of(one: Array) -> Array:
    return one.weights if isinstance(one, WeightedSet) else np.ones(len(one))


def for_kernels(one: Array) -> WeightedItems:
    return np.asarray(one), weights_of(one)


class Sets:
    """Set `i` is `items[starts[i]:starts[i + 1]]`, in ascending order. Never changed once made.

    `weights` has a number for each of `items`, or is None where all weigh 1.
    """

    __slots__ = ("_derived", "arrays", "items", "starts", "weighted_arrays", "weights")

    def __init__(self, starts: Array, items: Array, weights: Array | None = None) -> None:
        self.starts, self.items, self.weights = starts, items, weights
        self.arrays: SetArrays = (starts, items)
        self.weighted_arrays: WeightedSetArrays = (starts, items, _NO_WEIGHTS if weights is None else weights)
        self._derived: dict[Hashable, Any] = {}

    @classmethod
    def from_sizes(cls, sizes: Array | Sequence[int], items: Array, weights: Array | None = None) -> "Sets":
        starts = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=starts[1:])
        return cls(starts, items.astype(np.int32, copy=False), weights)

    @classmethod
    def from_pairs(cls, owners: Array, items: Array, count: int, *, repeats: bool = False) -> "Sets":
        keys = owners.astype(np.int64) << 32 | items
        keys = np.sort(keys) if repeats else distinct(keys)
        return cls.from_sizes(np.bincount(keys >> 32, minlength=count), keys & 0xFFFFFFFF)

    @classmethod
    def of(cls, arrays: Sequence[Array]) -> "Sets":
        if len(arrays) == 1 and type(arrays[0]) is not WeightedSet:
            return cls(np.array((0, len(arrays[0])), np.int64), arrays[0])
        weights = np.concatenate(list(map(weights_of, arrays))) if WeightedSet in map(type, arrays) else None
        items = np.asarray(np.concatenate([NO_ITEMS, *arrays]))
        return cls.from_sizes(list(map(len, arrays)), items, weights)

    @classmethod
    def singletons(cls, items: Array) -> "Sets":
        return cls(np.arange(len(items) + 1, dtype=np.int64), items.astype(np.int32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Array:
        span = slice(self.starts[index], self.starts[index + 1])
        return self.items[span] if self.weights is None else weighted(self.items[span], self.weights[span])

    def __reduce__(self) -> tuple[Any, ...]:
        return Sets, (self.starts, self.items, self.weights)

    def derive(self, make: Callable[["Sets"], Derived]) -> Derived:
        """`make(self)`, computed once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]

    def sizes(self) -> Array:
        return np.diff(self.starts)

    def owners(self) -> Array:
        """For each of `items`, the set that it is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes())

    def between(self, first: int, last: int) -> "Sets":
        if first == 0 and last >= len(self):
            return self
        starts = self.starts[first : last + 1]
        return Sets(starts - starts[0], *self._at(slice(starts[0], starts[-1])))

    def take(self, indexes: Array) -> "Sets":
        firsts = self.starts[indexes]
        sizes = self.starts[indexes + 1] - firsts
        shifts = np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes)
        return Sets.from_sizes(sizes, *self._at(shifts + np.arange(len(shifts))))

    def keep(self, wanted: Array) -> "Sets":
        """The same sets with only the wanted ones of `items`."""
        return Sets(np.concatenate(([0], np.cumsum(wanted, dtype=np.int64)))[self.starts], *self._at(wanted))

    def inverted(self, item_count: int) -> "Sets":
        """For each item, the sets that have it."""
        return Sets.from_pairs(self.items, self.owners(), item_count, repeats=True)

    def _at(self, positions: Array | slice) -> tuple[Array, Array | None]:
        return self.items[positions], None if self.weights is None else self.weights[positions]
