"""How kernels are compiled, and kept on disk.

This module uses only Numba's public interface, and that is enough for right results. The shortcuts
in `numba_shortcuts.py` use private names, so we take them only on versions that we have tested.
"""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
SetArrays = tuple[Array, Array]
# The same with a weight for each item. Where all weigh 1, that array is empty, and so is any slice of it.
WeightedSetArrays = tuple[Array, Array, Array]
# One of those sets: its items and their weights.
WeightedItems = tuple[Array, Array]
Function = TypeVar("Function", bound=Callable[..., Any])

_OLDEST_TESTED, _NEWEST_TESTED = (0, 61), (0, 68)
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_SOURCES_HASH = sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]

_shortcuts: Any = None
if _OLDEST_TESTED <= numba.version_info.short <= _NEWEST_TESTED:
    with suppress(ImportError, AttributeError):
        from . import numba_shortcuts

        _shortcuts = numba_shortcuts


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. That happens on first use, and the result is kept on disk."""
    # A kernel contains code from other files, but Numba notices changes only in the kernel's own file.
    # With the hash in its name, a kernel is a new function to Numba whenever any of the files changes.
    function.__qualname__ += f"_{_SOURCES_HASH}"
    compiled = numba.njit(**_OPTIONS, **(_shortcuts.KERNEL_OPTIONS if _shortcuts else {}))(function)
    with suppress(RuntimeError):  # Numba has found no folder that it can write to.
        if _shortcuts:
            _shortcuts.enable_caching(compiled)
        else:
            compiled = numba.njit(**_OPTIONS, cache=True)(function)
    return cast(Function, compiled)


def step(function: Function, **further: bool) -> Function:
    """Compile a function that only kernels call. It must not allocate arrays, nor return one to a kernel."""
    options = _OPTIONS | further | (_shortcuts.STEP_OPTIONS if _shortcuts else {})
    return cast(Function, numba.njit(**options)(function))


def inlined_step(function: Function) -> Function:
    """A step that is so short that a call would cost as much. Inlining all steps would double the time to compile."""
    return step(function, forceinline=True)
