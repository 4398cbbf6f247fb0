"""How kernels are compiled, cached and spread over threads."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numpy.typing import NDArray

Array = NDArray[Any]
SetArrays = tuple[Array, Array]
Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and keep it on disk."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the installation nor the home folder can be written to.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def step(function: Function) -> Function:
    """Compile a part of kernels that allocates nothing.

    Counting references to its arrays would take longer than its work, and make threads wait on each other.
    """
    options: dict[str, Any] = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """The results in order, computed only a little ahead. No thread outlives the call, so forking is safe."""
    if len(tasks) < 2 or THREADS < 2:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(pool.submit(work, task))
            if len(running) > 2 * THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


class _CompilationNotice(event.Listener):
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.given = True
            logging.getLogger("semsim_rdf").warning(
                "semsim-rdf is compiling its kernels; later runs reuse them."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
