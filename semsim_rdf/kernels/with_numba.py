"""How kernels are compiled, and kept on disk.

This module uses only Numba's public interface, and that is enough for right results. The shortcuts
in `numba_shortcuts.py` use private names, so we take them only on versions that we have tested.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from inspect import unwrap
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from .intrinsics import INTRINSICS

_OLDEST_TESTED, _NEWEST_TESTED = (0, 61), (0, 68)
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_SOURCES_HASH = sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]

_shortcuts: Any = None
if _OLDEST_TESTED <= numba.version_info.short <= _NEWEST_TESTED:
    with suppress(ImportError, AttributeError):
        from . import numba_shortcuts

        _shortcuts = numba_shortcuts


def compiled_kernel(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """It is compiled when it is first called, and the result is kept on disk."""
    function = _calling_compiled_code(kernel)
    # A kernel contains code from other files, but Numba notices changes only in the kernel's own file.
    # With the hash in its name, a kernel is a new function to Numba whenever any of the files changes.
    function.__qualname__ += f"_{_SOURCES_HASH}"
    compiled = numba.njit(**_OPTIONS, **(_shortcuts.KERNEL_OPTIONS if _shortcuts else {}))(function)
    with suppress(RuntimeError):  # Numba has found no folder that it can write to.
        if _shortcuts:
            _shortcuts.enable_caching(compiled)
        else:
            compiled = numba.njit(**_OPTIONS, cache=True)(function)
    return compiled


@cache
def _compiled_part(part: Callable[..., Any]) -> Any:
    """What Numba calls where a kernel's source calls this."""
    if not isinstance(part, FunctionType) or part in INTRINSICS:
        return INTRINSICS.get(part, part)
    options = _OPTIONS | {"forceinline": getattr(part, "is_inlined", False)}
    if _shortcuts:
        options |= _shortcuts.INNER_OPTIONS | ({} if hasattr(part, "allocates") else _shortcuts.STEP_OPTIONS)
    return numba.njit(**options)(_calling_compiled_code(unwrap(part)))


def _calling_compiled_code(function: Any) -> FunctionType:
    """A copy of the function, to which the names of other functions mean their compiled forms."""
    names = function.__globals__
    called = {it: _compiled_part(names[it]) for it in function.__code__.co_names if callable(names.get(it))}
    return FunctionType(function.__code__, names | called, argdefs=function.__defaults__)
