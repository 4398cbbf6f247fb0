"""The verb `serve`."""

import os
from contextlib import ExitStack
from functools import partial
from typing import Annotated

from typer import Option

from ..errors import SemsimError, needs_extra
from ..server.limits import ENDPOINT_INTERVAL, Limits
from .output import say, working
from .source_options import Sources
from .verb import verb


@verb
def serve(
    sources: Sources,
    limits: Limits,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A further name that clients may reach the server by.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="ORIGIN", help="Let scripts of this site read results (CORS).")
    ] = None,
    watch: Annotated[
        bool, Option("--watch", help="Reload when a file changes, and endpoints at an interval.")
    ] = False,
    watch_interval: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            min=0.1,
            help=f"Watch, and reload this often. [default: {ENDPOINT_INTERVAL} for endpoints]",
        ),
    ] = None,
) -> None:
    """Serve a read-only SPARQL endpoint with the similarity functions, and a web page."""
    if not hasattr(os, "fork"):
        raise SemsimError("The server needs a system that can fork processes: Linux, macOS or WSL.")
    with needs_extra("server"):
        from ..model import load
        from ..server.app import Server, address_of, listen
        from ..server.snapshot import Snapshot
        from ..server.watching import Watcher
        from ..server.workers import Workers

    read = partial(Snapshot, partial(load, *sources.sources, **sources.options()), limits)
    # A busy port is told before the sources are read.
    with listen(host, port) as listener, ExitStack() as ending:
        workers = Workers(read(), limits)
        ending.callback(lambda: workers.snapshot.end())
        with working("Reading"):
            outcome = workers.snapshot.outcome()
        for line in outcome.lines:
            say(line)
        if outcome.problem:
            raise SemsimError(outcome.problem)
        watcher = Watcher(workers, read, outcome, watch_interval, say) if watch or watch_interval else None
        server = Server(workers, watcher, limits, [host, *(allow_host or ())], allow_origin or ())
        if not listener.getsockname()[0].startswith(("127.", "::1")):
            say("Warning: anyone who can reach this machine can read all the data. There is no login.")
        address = address_of(listener)
        server.run(listener, lambda: print(f"Page:    {address}/\nSPARQL:  {address}/sparql", flush=True))
