"""Processes that answer requests. Oxigraph cannot be interrupted, so a query is stopped by ending its process."""

import asyncio
import pickle
import signal
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import psutil

from .answering import LENGTH_BYTES
from .limits import MEGABYTE, Limits
from .messages import Refusal, Reply, Request
from .snapshot import Snapshot

Probe = Callable[[], Awaitable[bool]]

_WATCH_SECONDS = 0.05


class Workers:
    """A pool that starts a worker when it needs one. Each has a socket of its own, so any can be killed at any time."""

    def __init__(self, snapshot: Snapshot, limits: Limits) -> None:
        self.snapshot, self._limits = snapshot, limits
        self._slots = asyncio.Semaphore(limits.workers)
        self._idle: list[Worker] = []
        self._all: set[Worker] = set()

    async def ask(self, request: Request, abandoned: Probe) -> Reply:
        try:
            async with asyncio.timeout(self._limits.timeout):
                await self._slots.acquire()
        except TimeoutError:
            raise Refusal(503, "The server is busy with other queries. Try again later.") from None
        worker = None
        try:
            worker = self._take()
            reply = await worker.ask(request, abandoned)
            # Memory that one query leaves behind must not count against the next.
            if worker.snapshot is self.snapshot and worker.growth() < self._limits.max_memory / 4:
                self._idle.append(worker)
                worker = None
            return reply
        finally:
            if worker is not None:
                self._retire(worker)
            self._slots.release()

    def switch_to(self, snapshot: Snapshot) -> None:
        """Answer from another snapshot. Queries that have begun finish on the old one."""
        while self._idle:
            self._retire(self._idle.pop())
        old, self.snapshot = self.snapshot, snapshot
        self._end_if_unused(old)

    def close(self) -> None:
        for worker in self._all:
            with suppress(psutil.NoSuchProcess):
                worker.process.kill()

    def _take(self) -> "Worker":
        # We take the worker that was used last, because it has the warmest caches.
        while self._idle:
            worker = self._idle.pop()
            with suppress(psutil.NoSuchProcess):
                if worker.process.status() != psutil.STATUS_ZOMBIE:
                    return worker
            self._retire(worker)
        worker = Worker(self.snapshot, self._limits)
        self._all.add(worker)
        return worker

    def _retire(self, worker: "Worker") -> None:
        self._all.remove(worker)
        worker.end()
        self._end_if_unused(worker.snapshot)

    def _end_if_unused(self, snapshot: Snapshot) -> None:
        if snapshot is not self.snapshot and all(worker.snapshot is not snapshot for worker in self._all):
            snapshot.end()


class Worker:
    """The server's handle on one forked process."""

    def __init__(self, snapshot: Snapshot, limits: Limits) -> None:
        self.snapshot, self._limits = snapshot, limits
        self._channel, theirs = socket.socketpair()
        with theirs:
            self.process = snapshot.start_worker(theirs)
        self._inherited = snapshot.process.memory_info().rss
        self._channel.setblocking(False)

    async def ask(self, request: Request, abandoned: Probe) -> Reply:
        """Wait for the reply. Meanwhile, watch the worker's memory and whether the client is still there."""
        exchange = asyncio.create_task(self._exchange(request))
        try:
            while not (await asyncio.wait([exchange], timeout=_WATCH_SECONDS))[0]:
                if self.growth() > self._limits.max_memory:
                    raise Refusal(
                        422,
                        f"The query was stopped at the memory limit of {self._limits.max_memory:g} MB (--max-memory).",
                    )
                if await abandoned():
                    raise Refusal(400, "The client has gone.")
            return exchange.result()
        except (EOFError, ConnectionError):
            raise self._cause_of_end() from None
        finally:
            if exchange.cancel():
                # The task must stop using the socket before we close it.
                await asyncio.wait([exchange])

    def growth(self) -> float:
        """How many megabytes the worker uses beyond the snapshot that it shares."""
        with suppress(psutil.NoSuchProcess):
            return (self.process.memory_info().rss - self._inherited) / MEGABYTE
        return 0

    def end(self) -> int | None:
        """The exit code, the first time that this is called."""
        if self._channel.fileno() < 0:
            return None
        self._channel.close()
        return self.snapshot.end_worker(self.process)

    def _cause_of_end(self) -> Refusal:
        status = self.end()
        if status == -signal.SIGALRM:
            return Refusal(
                503, f"The query was stopped at the time limit of {self._limits.timeout:g} s (--timeout)."
            )
        if status in (-signal.SIGSEGV, -signal.SIGBUS):
            return Refusal(400, "The query is nested too deeply, or chains too many operators.")
        return Refusal(500, "The process that ran the query has ended.")

    async def _exchange(self, request: Request) -> Reply:
        await asyncio.get_running_loop().sock_sendall(self._channel, pickle.dumps(request))
        return pickle.loads(await self._receive(int.from_bytes(await self._receive(LENGTH_BYTES))))

    async def _receive(self, size: int) -> bytearray:
        rest = memoryview(received := bytearray(size))
        while rest:
            if not (count := await asyncio.get_running_loop().sock_recv_into(self._channel, rest)):
                raise EOFError
            rest = rest[count:]
        return received
