"""Spread a search over a Dask cluster: each worker gets the scorer once, and runs it on blocks of queries."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any
from uuid import uuid4

from ..core.sets import Sets
from ..errors import SemsimError, needs_extra
from ..kernels.compiling import Array
from ..measures.scorer import Scorer
from ..read.referring import Referring

with needs_extra("dask"):
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker

_PAIRS_IN_A_TASK = 20_000_000
_TASKS_AHEAD_PER_THREAD = 3


class _Search(WorkerPlugin):
    """As a plugin, it also reaches a worker that joins later, or that restarts."""

    def __init__(self, search: tuple[Scorer, Sets, int, float] | Referring) -> None:
        self.search: Any = search

    def setup(self, worker: Any) -> None:
        if isinstance(self.search, Referring):
            self.search = self.search.value()


def _search_block(name: str, queries: Sets, own: Sequence[int]) -> list[tuple[Array, Array]] | None:
    """None if the search refers to a file of the cache that this worker lacks."""
    plugin: Any = get_worker().plugins[name]
    return plugin.search and plugin.search[0].best_in_block(queries, own, *plugin.search[1:])


def best_on_cluster(
    scheduler: Any, scorer: Scorer, queries: Sets, own: Sequence[int], targets: Sets, k: int, floor: float
) -> Iterator[tuple[Array, Array]]:
    """As `Scorer.best`. `scheduler` is an address or a `Client`."""
    search = scorer, targets, k, floor
    with ExitStack() as stack:
        try:
            given = isinstance(scheduler, Client)
            client = scheduler if given else stack.enter_context(Client(scheduler, set_as_default=False))
        except (OSError, ValueError, TypeError) as error:
            raise SemsimError(f"Cannot reach the Dask scheduler {scheduler}: {error}") from error
        # Workers on this machine map the cache's arrays. We send them in full once a worker proves to lack them.
        in_full, plugins = False, stack.enter_context(ExitStack())
        running: deque[tuple[Any, Any]] = deque()
        stack.callback(lambda: client.cancel([future for future, _ in running]))

        @cache
        def plugin(in_full: bool) -> str:
            name = f"semsim-rdf-{uuid4().hex}"
            client.register_plugin(_Search(search if in_full else Referring(search)), name)
            plugins.callback(client.unregister_worker_plugin, name)
            return name

        def submit(block: tuple[Sets, Sequence[int]]) -> tuple[Any, Any]:
            return client.submit(_search_block, plugin(in_full), *block, pure=False), block

        def next_results() -> list[tuple[Array, Array]]:
            nonlocal in_full
            if running[0][0].result() is None:
                in_full = True
                # Dask cancels the task of a future that is dropped.
                for _ in range(len(running)):
                    running.append(submit(running.popleft()[1]))
            return running.popleft()[0].result()

        threads = max(1, sum(client.nthreads().values()))
        size = max(1, min(_PAIRS_IN_A_TASK // max(1, len(targets)), len(queries) // (8 * threads)))
        try:
            for first in range(0, len(queries), size):
                running.append(submit((queries.between(first, first + size), own[first : first + size])))
                if len(running) > _TASKS_AHEAD_PER_THREAD * threads:
                    yield from next_results()
            while running:
                yield from next_results()
        except KilledWorker as error:
            raise SemsimError(f"Dask workers died again and again; they may lack memory. {error}") from error
