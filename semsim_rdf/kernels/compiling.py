"""Kernels and their steps. They run as plain Python until a process has much to do, and compiled from then on.

Numba is not imported before that.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib import import_module
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from . import interpreting
from .threads import out_of_reach_of_signals, without_garbage_collection

Array = NDArray[Any]
SetArrays = tuple[Array, Array]
# The same with a weight for each item. Where all weigh 1, that array is empty, and so is any slice of it.
WeightedSetArrays = tuple[Array, Array, Array]
# One of those sets: its items and their weights.
WeightedItems = tuple[Array, Array]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """A function that Python calls. Other kernels may call it too, and it may allocate arrays, with `np.empty`."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if interpreting.seconds_left > 0:
            if interpreting.is_in_kernel():
                return function(*arguments)
            with suppress(interpreting.TooMuchWorkError):
                return interpreting.interpreted(function, arguments)
        return _compiled(function)(*arguments)

    return cast(Function, call)


def step(function: Function, *, is_inlined: bool = False) -> Function:
    """A function that only kernels call. It must not allocate arrays, nor return one to a kernel."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        interpreting.check_time()
        return function(*arguments)

    vars(call)["is_inlined"] = is_inlined
    return cast(Function, call)


def inlined_step(function: Function) -> Function:
    """A step that is so short that a call would cost as much."""
    return step(function, is_inlined=True)


@cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    interpreting.stop_interpreting()
    return _with_numba().compiled_kernel(function)


@cache
def _with_numba() -> Any:
    # If Ctrl-C ended Numba's import halfway, a second import would fail.
    with without_garbage_collection():
        return out_of_reach_of_signals(lambda: import_module(".with_numba", __package__))
