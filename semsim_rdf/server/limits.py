"""The limits on a request's time, size and memory."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

MEGABYTE = 1_000_000
# By default, `--watch` leaves an endpoint alone for this many seconds after each reading.
ENDPOINT_INTERVAL = 600


@dataclass
class Limits:
    timeout: Annotated[
        float, Option(metavar="SECONDS", min=0.01, max=1e6, help="Stop a query after this long.")
    ] = 30
    max_request: Annotated[float, Option(metavar="MB", min=0.001, help="Refuse a larger request.")] = 4
    max_result: Annotated[float, Option(metavar="MB", min=0.001, help="Refuse a larger result.")] = 100
    max_memory: Annotated[float, Option(metavar="MB", min=1, help="Stop a query that takes more memory.")] = (
        1000
    )
    workers: Annotated[int, Option(metavar="N", min=1, help="How many queries run at once.")] = 8
