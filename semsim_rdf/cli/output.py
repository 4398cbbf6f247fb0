"""Results to standard output or a file; messages and progress to standard error."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from numbers import Number
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Annotated, Any, TypeVar

from typer import Option

from ..errors import not_one_of
from ..paths import replacing
from ..text import one_line, spreadsheet_safe

Step = TypeVar("Step")
FORMATS = ("table", "csv", "tsv", "json")
# Columns are as wide as this many first cells need, so that a long table can stream.
_MEASURED_CELLS = 100_000


def say(message: str) -> None:
    print("\n".join(map(one_line, message.split("\n"))), file=sys.stderr)


@contextmanager
def working(description: str) -> Iterator[None]:
    """A spinner, in a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(description):
        yield


def with_progress(steps: Iterable[Step], total: int, description: str) -> Iterator[Step]:
    """The steps, under a progress bar in a terminal, or else with a line now and then on long work."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(
            console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
        ) as bar:
            yield from bar.track(steps, total, description=description)
        return
    from time import monotonic

    last_said = monotonic()
    for done, step in enumerate(steps):
        if monotonic() - last_said > 10:
            say(f"{description}: {done:,} of {total:,}")
            last_said = monotonic()
        yield step


@dataclass
class Output:
    format: Annotated[
        str | None, Option(metavar="|".join(FORMATS), help="[default: by the file's name, or table]")
    ] = None
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write to this file.")] = (
        None
    )

    def __post_init__(self) -> None:
        self.suffix = self.output.suffix.lower().lstrip(".") if self.output else ""
        self.format = (self.format or (self.suffix if self.suffix in FORMATS else "table")).lower()
        if self.format not in FORMATS:
            raise not_one_of("format", self.format, FORMATS)
        self.separator = "," if self.format == "csv" else "\t"
        # `writerow` returns what `write` does, which here is the line itself.
        self._writer = csv.writer(SimpleNamespace(write=str), delimiter=self.separator)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """Standard output, or a file that replaces the old one only when it is whole."""
        if self.output is None:
            yield sys.stdout
            sys.stdout.flush()
        else:
            with replacing(self.output) as draft, draft.open("w", encoding="utf-8", newline="") as file:
                yield file

    def write_json(self, value: Any) -> None:
        with self.open() as file:
            print(json.dumps(value, indent=2, ensure_ascii=False), file=file)

    def write(self, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Cells are text, numbers or None."""
        with self.open() as file:
            if self.format == "json":
                file.write("[")
                for number, row in enumerate(rows):
                    record = dict(zip(columns, map(_finite, row), strict=True))
                    file.write(("," if number else "") + "\n  " + json.dumps(record, ensure_ascii=False))
                file.write("\n]\n")
            elif self.format == "table":
                file.writelines(table_lines(columns, rows))
            else:
                file.writelines(map(self.line, chain([columns], rows)))

    def line(self, cells: Sequence[Any]) -> str:
        """A row of CSV or TSV."""
        return (
            self._writer.writerow([spreadsheet_safe(it) if isinstance(it, str) else it for it in cells])[:-2]
            + "\n"
        )


def table_lines(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Aligned text. Nothing is cut or folded, so that an IRI can be copied."""
    from rich.cells import cell_len

    rows = iter(rows)
    first = list(islice(rows, 1 + _MEASURED_CELLS // max(1, len(columns))))
    by_column = list(zip(columns, *first, strict=True))
    widths = [max(cell_len(_shown(cell)) for cell in cells) for cells in by_column]
    numeric = [any(isinstance(cell, Number) for cell in cells) for cells in by_column]
    for row in chain([columns, ["-" * width for width in widths]], first, rows):
        texts = [
            (text, " " * (width - cell_len(text)))
            for text, width in zip(map(_shown, row), widths, strict=True)
        ]
        cells = [
            gap + text if right else text + gap for (text, gap), right in zip(texts, numeric, strict=True)
        ]
        yield "  ".join(cells).rstrip() + "\n"


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.1e}" if 0 < abs(cell) < 0.00005 else f"{cell:.4f}"
    return "" if cell is None else one_line(str(cell))


def _finite(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
