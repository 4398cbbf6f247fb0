"""A taxonomy with one path on each line, as Google publishes its product categories: "2 - Tools > Saws"."""

import re
from itertools import zip_longest

from ..documents import Document
from ..grids import MOST_COLUMNS, ValueGrid

_ID = r"(?:(\d+)\s[-\u2013]\s)?+"
# After any comments comes a top concept, and then a path from it.
_START = re.compile(rf"(?:\s|#.*+)*+{_ID}([^\t\r\n>,;|]{{0,200}}[^\s>,;|])[^\S\n]*+\n\s*+{_ID}\2\s+>\s")
_LINE = re.compile(rf"#.*|{_ID}(.*)")


def read_path_list(document: Document) -> ValueGrid | None:
    """As a table with a column for each level. None for any other file."""
    if not _START.match(document.head):
        return None
    with document.open_text() as file:
        found = (_LINE.match(line.strip()) for line in file)
        rows = [[it[1], *re.split(r"\s>\s", it[2] or "", maxsplit=MOST_COLUMNS)] for it in found if it]
    columns = zip_longest(*rows)
    headed = [[f"Level {level}" if level else "id", *cells] for level, cells in enumerate(columns)]
    return ValueGrid(document.name, headed, document, has_names=True)
