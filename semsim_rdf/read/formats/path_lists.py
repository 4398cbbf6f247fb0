"""A taxonomy with one path on each line, as Google publishes its product categories: "2 - Tools > Saws"."""

import re
from itertools import zip_longest

from ..documents import Document
from ..grids import MOST_COLUMNS, ValueGrid

# After any comments comes a top concept, and then a path from it.
_START = re.compile(r"(?:#.*+\s*+)*+(?:\d+ - )?+([^\t\r\n>,;|]++)\s++(?:\d+ - )?\1 > ")
_LINE = re.compile(r"(?:#.*|(?:(\d+) - )?(.*))")


def read_path_list(document: Document) -> ValueGrid | None:
    """As a table with a column for each level. None for any other file."""
    if not _START.match(document.head):
        return None
    with document.open_text() as file:
        found = (_LINE.match(line) for line in file)
        rows = [[it[1], *(it[2] or "").split(" > ", MOST_COLUMNS)] for it in found if it]
    columns = zip_longest(*rows)
    headed = [[f"Level {level}" if level else "id", *cells] for level, cells in enumerate(columns)]
    return ValueGrid(document.name, headed, document, has_names=True)
