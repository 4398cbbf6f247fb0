"""Hand a value to another process without the arrays that it can map from the cache."""

import pickle
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from .cache import Mapped, contents


class Referring:
    """A pickled value in which each array that lies in a mapped entry is only its place there."""

    def __init__(self, value: object) -> None:
        _Pickler(pickled := BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
        self._pickled = pickled.getvalue()

    def value(self) -> Any:
        """None if this process cannot find the very same entries."""
        try:
            return _Unpickler(self._pickled).load()
        except (OSError, ValueError):
            return None


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        if type(value) is not np.ndarray or not value.flags.c_contiguous or not value.size:
            return None
        if (memory := _mapping_of(value)) is None:
            return None
        offset = value.ctypes.data - np.frombuffer(memory, np.uint8).ctypes.data
        return memory.origin, offset, value.shape, value.dtype


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes) -> None:
        super().__init__(BytesIO(pickled))
        self._contents = cache(contents)

    def persistent_load(self, place: tuple[tuple[Path, int], int, tuple[int, ...], Any]) -> Any:
        origin, offset, shape, dtype = place
        data = self._contents(origin[0])
        if getattr(_mapping_of(data), "origin", None) != origin:
            raise ValueError("the entry is another")
        return np.ndarray(shape, dtype, data, offset)


def _mapping_of(owner: Any) -> Mapped | None:
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    return owner if isinstance(owner, Mapped) else None
