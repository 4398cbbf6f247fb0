"""What a worker does in its own process: it answers one request after another."""

import os
import pickle
import resource
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from .messages import Reply, Request

# A reply is sent as its length, and then its pickle.
LENGTH_BYTES = 8
_STACK_BYTES = 8 * 2**20
_SMALL_REPLY = 2**16


def answer_all(channel: socket.socket, answer: Callable[[Request], Reply], seconds: float) -> None:
    def run() -> None:
        with suppress(EOFError, ConnectionError), channel.makefile("rb") as requests:
            while True:
                request = pickle.load(requests)
                # The alarm has no handler, so it ends the process even in the middle of native code.
                signal.setitimer(signal.ITIMER_REAL, seconds)
                reply = memoryview(pickle.dumps(answer(request)))
                signal.setitimer(signal.ITIMER_REAL, 0)
                # A small reply goes in one piece, and so wakes the server only once.
                channel.sendall(len(reply).to_bytes(LENGTH_BYTES) + reply[:_SMALL_REPLY])
                if len(reply) > _SMALL_REPLY:
                    channel.sendall(reply[_SMALL_REPLY:])
                del request, reply

    # `semsim:sameDefinition` would otherwise download its encoder.
    os.environ["HF_HUB_OFFLINE"] = "1"
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Queries run at a lower priority, so that the server has time to watch them.
    os.nice(5)
    # Oxigraph keeps a random generator for each thread. On the forked one, all workers would give the same UUIDs.
    threading.stack_size(_STACK_BYTES)
    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
