"""How work is spread over threads, and how Ctrl-C stops it.

Python raises KeyboardInterrupt only in the main thread, and only while that runs Python code. So a
kernel that may take long runs in a worker thread, and the main thread waits for it. When the wait is
interrupted, the main thread sets a stop flag. The kernel checks that flag in its loops, and returns early.
"""

import atexit
import ctypes
import gc
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from queue import SimpleQueue
from traceback import clear_frames
from typing import Any, TypeVar

from ..errors import callers_context
from .interpreting import check_time

Task = TypeVar("Task")
Result = TypeVar("Result")
# The address of a stop flag. Kernels hand it on to their steps, and an array would be seven values to pass.
StopFlag = int

# As many as Numba would take. Asking it would import it.
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_WANTED_THREADS = os.environ.get("NUMBA_NUM_THREADS", "").strip()
THREADS = max(1, int(_WANTED_THREADS)) if _WANTED_THREADS.isdecimal() else _CORES

# Work whose worst case is within this many visits to table cells takes half a second at most, and
# usually milliseconds. It stays in the calling thread, because starting another would slow it down.
_QUICK_CELLS = 1_000_000_000
# A visit is one step of a matching. Other steps, such as filling a cell, following an edge or counting a
# shared item, can take as long as this many visits.
SLOW_STEP = 20
# Windows does not interrupt a wait, so the waiting thread wakes up this often.
_WAKE_SECONDS = 0.1
# A forked child never sees a callback of its parent end, so the wait for one has a limit.
_CALLBACK_SECONDS = 60
_NEVER_SET = ctypes.c_bool(False)


class _ThisThread(threading.local):
    """A worker has a stop flag that its caller can set. Every other thread has one that is never set."""

    flag = _NEVER_SET
    is_in_pool = False
    callback_lock: AbstractContextManager[Any] = nullcontext()


_this_thread = _ThisThread()


def stopped(stop: StopFlag) -> bool:
    """In a kernel, whether the flag is set. Once set, it stays set.

    The kernel must then return and not raise, because Numba does not free a kernel's arrays after an exception.
    """
    check_time()
    return ctypes.c_bool.from_address(stop).value


def interruptibly(cells: int, run: Callable[..., Result], *arguments: Any) -> Result:
    """Call `run(*arguments, stop_flag)`. `cells` is the most table cells that its kernel may visit."""
    if cells > _QUICK_CELLS and threading.current_thread() is threading.main_thread():
        (result,) = _in_pool([partial(interruptibly, cells, run, *arguments)], 1)
        return result
    result = run(*arguments, ctypes.addressof(_this_thread.flag))
    raise_if_stopped()
    return result


def out_of_reach_of_signals(run: Callable[[], Result]) -> Result:
    """Call a library that neither looks for signals nor lets its callbacks raise.

    If the wait is interrupted, the worker gets its stop flag and is left to end alone, since it may never look.
    """
    if threading.current_thread() is not threading.main_thread():
        return run()
    flag, lock, future = ctypes.c_bool(False), threading.Lock(), Future[Result]()

    def work() -> None:
        _this_thread.flag, _this_thread.callback_lock = flag, lock
        try:
            future.set_result(run())
        except BaseException as error:
            # The frames may hold pyoxigraph's results, which only the thread that made them can free.
            cause: BaseException | None = error
            while cause:
                clear_frames(cause.__traceback__)
                cause = cause.__context__
            future.set_exception(error)

    worker = threading.Thread(target=callers_context().run, args=[work], name="semsim-rdf", daemon=True)
    try:
        worker.start()
        result = _result_of(future)
    finally:
        flag.value = True
        if future.done():
            worker.join()
        else:
            atexit.register(lock.acquire, timeout=_CALLBACK_SECONDS)
    return result


def in_callback() -> AbstractContextManager[Any]:
    """Python does not exit while a worker is in this block. To exit while Numba compiles can crash."""
    return _this_thread.callback_lock


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Numba makes many objects that stay. Looking for garbage among them takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def raise_if_stopped() -> None:
    """End a worker's task if its stop flag is set. The result may be unfinished, and nobody waits for it."""
    if _this_thread.flag:
        raise CancelledError


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """The results in order, computed only a little ahead. No thread outlives the call, so forking is safe."""
    if len(tasks) < 2 or THREADS < 2 or _this_thread.is_in_pool:
        return map(work, tasks)
    return _in_pool((partial(work, task) for task in tasks), min(THREADS, len(tasks)))


def _in_pool(calls: Iterable[Callable[[], Result]], size: int) -> Iterator[Result]:
    flag = ctypes.c_bool(False)
    jobs: SimpleQueue[tuple[Callable[[], Result], Future[Result]] | None] = SimpleQueue()
    workers: list[threading.Thread] = []

    def serve() -> None:
        _this_thread.flag, _this_thread.is_in_pool = flag, True
        while (job := jobs.get()) and not flag:
            call, future = job
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)

    def stop() -> None:
        flag.value = True
        for _ in range(size):
            jobs.put(None)
        for worker in workers:
            # The garbage collector can close this generator from any thread.
            if worker is not threading.current_thread():
                worker.join()

    # A program may exit with this generator half read. ThreadPoolExecutor would then finish its tasks
    # first, however long they take. Python does not wait for daemon threads, and it calls finalizers at exit.
    stop_once = weakref.finalize(flag, stop)
    try:
        for _ in range(size):
            worker = threading.Thread(target=serve, name="semsim-rdf", daemon=True)
            worker.start()
            workers.append(worker)
        pending: deque[Future[Result]] = deque()
        for call in calls:
            pending.append(Future())
            jobs.put((call, pending[-1]))
            if len(pending) > 2 * size:
                yield _result_of(pending.popleft())
        while pending:
            yield _result_of(pending.popleft())
    finally:
        stop_once()


def _result_of(future: Future[Result]) -> Result:
    while not future.done():
        raise_if_stopped()
        wait([future], _WAKE_SECONDS)
    return future.result()
