"""Fork a process that leaves the server behind, and ends with its parent."""

import ctypes
import gc
import os
import signal
import stat
import sys
from collections.abc import Callable
from contextlib import suppress

_PR_SET_PDEATHSIG = 1


def forked(run: Callable[[], None], channel: int) -> int:
    """Call `run` in a new process, whose only socket is `channel`. The caller must have no other threads."""
    if pid := os.fork():
        return pid
    try:
        _leave_parent(channel)
        run()
    finally:
        os._exit(0)


def _leave_parent(channel: int) -> None:
    # The collector would otherwise write to the shared objects, and so make us copy their memory.
    gc.freeze()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGALRM, signal.SIGSEGV):
        signal.signal(number, signal.SIG_DFL)
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        with suppress(OSError):
            if descriptor > 2 and descriptor != channel and stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                os.close(descriptor)
    # Linux kills the process when its parent ends. Elsewhere, it ends when it finds its channel closed.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
