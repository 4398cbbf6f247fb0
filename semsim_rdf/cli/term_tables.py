"""Tables that list terms: pairs, groups, ratings, and the rows of a matrix."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import TermError
from ..support.term_columns import PAIR_COLUMNS as PAIR_COLUMNS
from ..support.term_columns import TERM_COLUMNS

if TYPE_CHECKING:
    from ..model import Model
    from ..read.records import Row


def read_terms(
    model: "Model", path: Path, columns: Mapping[str, Sequence[str]], terms: Sequence[str] = ()
) -> "list[Row]":
    """Read a table in which the columns `terms`, or else all, hold terms. A first row with none is a header."""
    from ..read.records import Records

    return Records(path, columns, is_data=lambda row: any(row[it] in model for it in terms or columns)).rows()


def resolved(model: "Model", options: Any, rows: "list[Row]", columns: Sequence[str]) -> list[list[str]]:
    """The IRIs in the columns of each row. An error names all unknown terms, each with its line."""
    known: dict[str, str] = {}
    for row in rows:
        for name in map(row.__getitem__, columns):
            try:
                known[name] = known.get(name) or str(model.resolve(name, **options))
            except TermError as error:
                lines = {it[column]: it.line for it in reversed(rows) for column in columns}
                unknown = sorted(
                    (line, it)
                    for it, line in lines.items()
                    if it != name and it not in known and it not in model
                )
                others = ", ".join(f"{it!r} ({row.grid.unit} {line})" for line, it in unknown)
                raise row.error(f"{error} Also unknown: {others}." if others else str(error)) from None
    return [[known[row[column]] for column in columns] for row in rows]


def listed(model: "Model", options: Any, entries: list[str]) -> Iterator[str]:
    """Each entry is a term, or a file that lists some."""
    from ..read.documents import split_path

    for entry in entries:
        if len(entry) < 250 and split_path(entry)[0].is_file():
            rows = read_terms(model, Path(entry), TERM_COLUMNS)
            yield from (iri for (iri,) in resolved(model, options, rows, ("term",)))
        else:
            yield entry
