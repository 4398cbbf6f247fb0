"""How kernels are compiled, and kept on disk.

This module uses only Numba's public interface, and that is enough for right results. The shortcuts
in `numba_shortcuts.py` use private names, so we take them only on versions that we have tested.
"""

import builtins
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from inspect import isfunction, unwrap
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
    compiled = numba.njit(**_options_for(kernel, is_step=False))(function)
    with suppress(RuntimeError):  # Numba has found no folder that it can write to.
        if _shortcuts:
            _shortcuts.enable_caching(compiled)
        else:
            compiled = numba.njit(**_OPTIONS, cache=True)(function)
    return compiled


@cache
def _compiled_step(step: Any) -> Any:
    """A kernel that another one calls is compiled as a step of that."""
    options = _options_for(step, is_step=True)
    options["forceinline"] = getattr(step, "is_inlined", False)
    return numba.njit(**options)(_calling_compiled_code(unwrap(step)))


def _options_for(function: Any, *, is_step: bool) -> dict[str, Any]:
    return _OPTIONS | (_shortcuts.options_for(is_step, _allocates(function)) if _shortcuts else {})


def _calling_compiled_code(function: Any) -> FunctionType:
    """A copy of the function, to which the names of other functions mean their compiled forms."""
    called = {name: INTRINSICS.get(it) or _compiled_step(it) for name, it in _called_by(function).items()}
    return FunctionType(function.__code__, function.__globals__ | called, argdefs=function.__defaults__)


@cache
def _called_by(function: Any) -> dict[str, Any]:
    named = {it: function.__globals__.get(it, vars(builtins).get(it)) for it in function.__code__.co_names}
    return {name: it for name, it in named.items() if isfunction(it) or (callable(it) and it in INTRINSICS)}


@cache
def _allocates(function: Any) -> bool:
    function = unwrap(function)
    steps = [it for it in _called_by(function).values() if it not in INTRINSICS]
    return "empty" in function.__code__.co_names or any(map(_allocates, steps))
