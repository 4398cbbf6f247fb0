"""Read CSV and TSV as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import IO

from ..documents import Document
from ..grids import MOST_COLUMNS, SAMPLED_LINES, Chunk, Grid, Sample

LONGEST_LINE = 1 << 20
_SEPARATORS = "\t,;|"
_CHUNK = 1 << 17
_NEVER_CLOSED = "a quotation mark opens a cell and is never closed"


def parse_number(text: str) -> float | None:
    """Parse a finite number or a percentage, with a decimal point or comma. Give None for any other text."""
    digits = text.strip().replace("−", "-").replace(",", ".")
    try:
        value = float(digits.removesuffix("%")) / (100 if digits.endswith("%") else 1)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


class Delimited(Grid):
    document: Document

    def __init__(self, document: Document) -> None:
        self.name, self.document = document.name, document
        # Whether the last line that was read has no end, and is short of cells.
        self.stops_within_a_row = False

    @property
    def head(self) -> str:
        return self.document.head

    def samples(self) -> Iterator[tuple[str, Sample]]:
        for separator in _SEPARATORS:
            reader = csv.reader(
                io.StringIO(self.head.replace("\0", "")), delimiter=separator, skipinitialspace=True
            )
            rows, line = [], 1
            for cells in islice(reader, SAMPLED_LINES):
                rows.append((line, cells))
                line = reader.line_num + 1
            yield separator, rows

    def chunks(self, line: int, width: int, separator: str, quoted: bool) -> Iterator[Chunk]:
        with self.document.open_text() as file:
            for _ in range(line - 1):
                file.readline()
            while text := file.read(_CHUNK):
                text += (rest := file.readline(LONGEST_LINE))
                if len(rest) == LONGEST_LINE:
                    raise self.error(f"a line is longer than {LONGEST_LINE:,} characters")
                if last := text[text.rfind("\n") + 1 :]:
                    self.stops_within_a_row = bool(last.strip()) and last.count(separator) + 2 < width
                    text += "\n"
                count = text.count("\n")
                cells = text.replace("\n", f"{separator}\n{separator}").split(separator)[:-1]
                even = len(cells) == count * (width + 1) and cells[width :: width + 1].count("\n") == count
                if even and not (quoted and '"' in text):
                    yield range(line, line + count), [cells[place :: width + 1] for place in range(width)]
                    line += count
                else:
                    lines, rows = self._parse(text, file, line, separator, quoted)
                    line = lines.pop()
                    yield lines, [column[1:] for column in zip_longest([""] * width, *rows, fillvalue="")]

    def _parse(
        self, text: str, file: IO[str], line: int, separator: str, quoted: bool
    ) -> tuple[list[int], list[list[str]]]:
        """Parse the rows that start in the text. Also give the line on which each starts, and that of the next row."""
        lines, rows, written, count = [line], [], io.StringIO(text).readlines(), text.count("\n")

        def rest_of_cell() -> Iterator[str]:
            while more := file.readline(LONGEST_LINE):
                written.append(more)
                yield more
            raise csv.Error(_NEVER_CLOSED)

        reader = csv.reader(
            chain(written[:], rest_of_cell()),
            delimiter=separator,
            skipinitialspace=True,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        )
        try:
            while (start := reader.line_num) < count:
                rows.append(next(reader))
                if len(rows[-1]) > MOST_COLUMNS:
                    raise csv.Error(f"the row has more than {MOST_COLUMNS:,} cells")
                if reader.line_num > start + 1 and _swallows_rows(
                    written[start : reader.line_num], separator
                ):
                    raise csv.Error(_NEVER_CLOSED)
                lines.append(line + reader.line_num)
        except csv.Error as error:
            raise self.error(str(error), lines[-1]) from error
        return lines, rows


def _swallows_rows(lines: list[str], separator: str) -> bool:
    """Whether a cell of several lines ends at a stray quotation mark, or holds the tabs of other rows."""
    tidy = (re.sub(rf'" +(?=[{separator}\n])', '"', line) for line in lines)
    with suppress(csv.Error):
        cells = next(csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=True))
        return separator == "\t" and any("\t" in cell.rpartition("\n")[0] for cell in cells)
    return True
