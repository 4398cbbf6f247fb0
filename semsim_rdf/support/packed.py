"""Long lists and dictionaries of strings, held in arrays, so that they are ready as soon as a file is mapped.

They cannot be changed. Each turns into the real thing once it has been used so often that this pays.
"""

from bisect import bisect_left
from collections.abc import ItemsView, Iterator, Mapping, Sequence, ValuesView
from functools import cached_property
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

_BLOCK = 4096
# One look-up in the arrays takes as long as unpacking about so many entries.
_LOOKUP_COST = 8


def joined(strings: Sequence[str]) -> bytes:
    """The strings as `PackedList` holds them, with a zero byte before and after each."""
    text = _encoded("\0".join(["", *strings, ""]))
    if text.count(0) != len(strings) + 1:
        raise ValueError("a string holds the separator")
    return text


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class PackedList(Sequence[str]):
    def __init__(self, text: NDArray[np.uint8], gaps: NDArray[np.int64]) -> None:
        """`gaps` are the positions of the zero bytes in the text."""
        self.arrays, self._text, self._gaps = (text, gaps), text.data, gaps.data
        self._lookups_left = len(self) // _LOOKUP_COST

    @classmethod
    def of(cls, text: bytes) -> "PackedList":
        """From what `joined` gives."""
        array = np.frombuffer(text, np.uint8)
        return cls(array, np.flatnonzero(array == 0))

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedList, self.arrays

    def __len__(self) -> int:
        return len(self._gaps) - 1

    def __getitem__(self, place: Any) -> Any:
        if self._lookups_left <= 0 or isinstance(place, slice):
            return self.unpacked[place]
        self._lookups_left -= 1
        place = range(len(self))[place]
        return self._between(place, place + 1)

    def __iter__(self) -> Iterator[str]:
        if "unpacked" in vars(self):
            return iter(self.unpacked)
        spans = ((first, min(first + _BLOCK, len(self))) for first in range(0, len(self), _BLOCK))
        return chain.from_iterable(self._between(*span).split("\0") for span in spans)

    def __contains__(self, string: Any) -> bool:
        (text, gaps), wanted = self.arrays, b"\0" + _encoded(string)
        alike = (np.diff(gaps) == len(wanted)) & (text[gaps[1:] - 1] == wanted[-1])
        return any(self[place] == string for place in np.flatnonzero(alike).tolist())

    def __add__(self, more: list[str]) -> list[str]:
        return self.unpacked + more

    def __radd__(self, first: list[str]) -> list[str]:
        return first + self.unpacked

    def __eq__(self, other: object) -> bool:
        return self.unpacked == other

    @cached_property
    def unpacked(self) -> list[str]:
        return list(self)

    def _between(self, first: int, last: int) -> str:
        return str(self._text[self._gaps[first] + 1 : self._gaps[last]], "utf-8", "surrogatepass")


class PackedDict(Mapping[str, int]):
    def __init__(self, keys: PackedList, values: NDArray[np.int32], table: NDArray[np.uint64]) -> None:
        """`table` is sorted. Each of its numbers has a key's hash in the upper half, and its place in the lower."""
        self._keys, self._values, self._table = keys, values, table
        self._lookups_left = len(self) // _LOOKUP_COST

    @classmethod
    def of(cls, keys: PackedList, numbers: dict[str, int]) -> "PackedDict":
        hashes = np.fromiter(map(crc32, map(str.encode, numbers)), np.uint64, len(keys))
        table = np.sort(hashes << 32 | np.arange(len(keys), dtype=np.uint64))
        return cls(keys, np.fromiter(numbers.values(), np.int32, len(keys)), table)

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedDict, (self._keys, self._values, self._table)

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> int:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def get(self, key: Any, default: Any = None) -> Any:
        if self._lookups_left <= 0 or not isinstance(key, str):
            # Later calls go straight to the dictionary.
            vars(self)["get"] = self.unpacked.get
            return self.unpacked.get(key, default)
        self._lookups_left -= 1
        table, least = self._table.data, crc32(_encoded(key)) << 32
        for row in range(bisect_left(table, least), bisect_left(table, least + (1 << 32))):
            if self._keys[table[row] - least] == key:
                return int(self._values[table[row] - least])
        return default

    def items(self) -> ItemsView[str, int]:
        return self.unpacked.items()

    def values(self) -> ValuesView[int]:
        return self.unpacked.values()

    def copy(self) -> dict[str, int]:
        return self.unpacked.copy()

    @cached_property
    def unpacked(self) -> dict[str, int]:
        return dict(zip(self._keys.unpacked, self._values.tolist(), strict=True))
