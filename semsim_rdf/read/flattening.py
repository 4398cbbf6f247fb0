"""Turn objects of this package into JSON and plain arrays, and back.

Unlike a pickle, the JSON can name no class or function of any other package. Each JSON object has one key, which
says what it stands for. Objects that were one are one again.
"""

import json
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from types import MethodType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.packed import PackedDict, PackedList, joined

# Shorter lists and dictionaries of strings are read from JSON in no time, and real ones are quicker to use.
SHORTEST_PACKED = 1 << 12
ALIGNMENT = 64
_PACKAGE = __name__.partition(".")[0] + "."
_PLAIN = {str, int, float, bool, type(None)}


class Flattened:
    """`constants` are objects that the code holds, for which a number is enough. Other types raise a TypeError."""

    def __init__(self, value: object, constants: Sequence[object]) -> None:
        # Each with its offset in the bytes that `restored` needs.
        self.arrays: list[tuple[int, NDArray[Any]]] = []
        self.size = 0
        # We hold on to each object, so that no other gets its id.
        self._seen = {id(it): (number, it) for number, it in enumerate(constants)}
        self._lists: dict[bytes, PackedList] = {}
        self.json = json.dumps(self._flat(value)).encode()

    def _flat(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if id(value) in self._seen:
            return {"again": [self._seen[id(value)][0]]}
        kind, parts = self._parts(value)
        number = len(self._seen)
        self._seen[id(value)] = number, value
        flat = {kind: [number, *map(self._flat_list, parts)]}
        if kind != "blank":
            return flat
        # The object exists before its attributes are read, since they may lead back to it.
        return {"filled": [flat, self._flat(value.__getstate__() or {})]}

    def _flat_list(self, items: Any) -> list[Any]:
        return list(items if set(map(type, items)) <= _PLAIN else map(self._flat, items))

    def _parts(self, value: Any) -> tuple[str, list[Any]]:
        kind = type(value)
        if kind in (list, dict) and len(value) >= SHORTEST_PACKED and set(map(type, value)) == {str}:
            if kind is list:
                return "same", [[self._packed(value)]]
            if set(map(type, value.values())) == {int}:
                return "same", [[PackedDict.of(self._packed(value), value)]]
        if kind in (list, tuple, set):
            return kind.__name__, [value]
        if kind is dict:
            return "dict", [value.keys(), value.values()]
        if kind is np.ndarray and not value.dtype.hasobject:
            return "array", [[self._offset(value), value.dtype.str, value.size], value.shape]
        if isinstance(value, np.generic):
            return "scalar", [[value.item(), value.dtype.str]]
        if isinstance(value, Path):
            return "path", [value.parts]
        if kind is MethodType:
            return "method", [[value.__self__, value.__name__]]
        if not kind.__module__.startswith(_PACKAGE):
            raise TypeError(f"{kind} cannot be flattened")
        name = [kind.__module__, kind.__name__]
        if isinstance(value, tuple):
            return "made", [name, value]
        return ("made", [name, value.__reduce__()[1]]) if "__reduce__" in vars(kind) else ("blank", [name])

    def _offset(self, array: NDArray[Any]) -> int:
        """Columns of ids are often copies of each other, and are then kept once."""
        for offset, other in self.arrays:
            if array.dtype == other.dtype == np.int32 and np.array_equal(array, other):
                return offset
        self.arrays.append((offset := self.size, array))
        self.size += array.nbytes + -array.nbytes % ALIGNMENT
        return offset

    def _packed(self, strings: Any) -> PackedList:
        """A dictionary shares the strings of a list that has the same."""
        text = joined(strings)
        if text not in self._lists:
            self._lists[text] = PackedList.of(text)
        return self._lists[text]


def restored(text: bytes, arrays: NDArray[np.uint8], constants: Sequence[object]) -> Any:
    """What was flattened. Its arrays are views of these bytes."""
    seen: dict[int, Any] = dict(enumerate(constants))
    makers: dict[str, Callable[..., Any]] = {
        "same": lambda one: one[0],
        "list": list,
        "tuple": tuple,
        "set": set,
        "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
        "array": lambda at, shape: np.frombuffer(arrays.data, at[1], at[2], at[0]).reshape(shape),
        "scalar": lambda parts: np.array(*parts)[()],
        "path": lambda parts: Path(*parts),
        "method": lambda parts: getattr(*parts),
        "made": lambda name, arguments: _own_class(*name)(*arguments),
        "blank": lambda name: object.__new__(_own_class(*name)),
    }

    def restore(flat: dict[str, list[Any]]) -> Any:
        ((kind, (first, *parts)),) = flat.items()
        if kind == "filled":
            vars(first).update(*parts)
            return first
        if kind != "again":
            seen[first] = makers[kind](*parts)
        return seen[first]

    return json.loads(text, object_hook=restore)


def _own_class(module: str, name: str) -> Any:
    found = vars(import_module(module))[name] if module.startswith(_PACKAGE) else None
    if not isinstance(found, type) or found.__module__ != module:
        raise TypeError(f"{module}.{name} is no class of ours")
    return found
