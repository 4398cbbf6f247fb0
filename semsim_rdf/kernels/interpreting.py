"""Run kernels as plain Python, while that is quicker than starting Numba. The results are the same to the bit."""

import threading
from collections.abc import Callable, Iterator
from time import thread_time
from typing import Any

import numpy as np

# The time that a process may spend so, in all. Numba takes about as long to load kernels that it has compiled before.
seconds_left = 0.2
# A call whose arrays have more cells than this is not even tried.
_MOST_CELLS = 50_000


class TooMuchWorkError(Exception):
    """The call needs Numba. Its arguments are as they were."""


class _ThisThread(threading.local):
    # None outside a kernel.
    deadline: float | None = None


_this_thread = _ThisThread()


def stop_interpreting() -> None:
    """From now on, this process runs only compiled kernels."""
    global seconds_left
    seconds_left = 0.0


def is_in_kernel() -> bool:
    return _this_thread.deadline is not None


def check_time() -> None:
    if _this_thread.deadline is not None and thread_time() > _this_thread.deadline:
        raise TooMuchWorkError


def interpreted(kernel: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    global seconds_left
    arrays, started = list(_arrays_in(arguments)), thread_time()
    if sum(it.size for it in arrays) > _MOST_CELLS:
        raise TooMuchWorkError
    saved = [(it, it.copy()) for it in arrays if it.flags.writeable]
    try:
        _this_thread.deadline = started + seconds_left
        # Numba computes with 64 bits where NumPy may overflow, and divides by zero where Python raises.
        with np.errstate(all="ignore", over="raise"):
            return kernel(*arguments)
    except BaseException as error:
        # After Ctrl-C too, since the next call relies on clean working space.
        for array, before in saved:
            array[...] = before
        if isinstance(error, ArithmeticError):
            raise TooMuchWorkError from error
        raise
    finally:
        _this_thread.deadline = None
        seconds_left -= thread_time() - started


def _arrays_in(arguments: tuple[Any, ...]) -> Iterator[Any]:
    for argument in arguments:
        if isinstance(argument, tuple):
            yield from _arrays_in(argument)
        elif isinstance(argument, np.ndarray):
            yield argument
