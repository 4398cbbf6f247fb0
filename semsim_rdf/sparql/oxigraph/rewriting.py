"""pyoxigraph has no property functions. So we rewrite the query, with VALUES in place of each `semsim:similarTo`."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from pyoxigraph import Literal

from ...errors import SemsimError
from ...rdf.convert import from_oxigraph, to_oxigraph
from ...rdf.iris import is_valid
from ...rdf.terms import is_literal
from ..binders import Pattern, compute_calls
from ..functions import Session
from ..similar_to import SimilarTo
from .custom_functions import AS_TERM
from .outline import Outline
from .patterns import PatternReader


def with_tables(outline: Outline, session: Session, run: Callable[[str], Any]) -> str:
    """The query without the property function. `run` evaluates the queries that find what to search for."""
    try:
        reader = PatternReader(outline, session)
        query, table = reader.query(), cache(_table)
    except (IndexError, StopIteration):
        raise SemsimError(
            "A query with semsim:similarTo needs spaces between its keywords and names."
        ) from None

    def text(pattern: Pattern) -> str:
        if pattern.kind == "call":
            return table(pattern.source)
        if pattern.source is not None:
            pieces = (it if isinstance(it, str) else text(pattern.parts[it]) for it in pattern.source)
            return " ".join(pieces)
        parts = [text(it) if it.kind == "triple" else f"{{ {text(it)} }}" for it in pattern.parts]
        if pattern.kind == "select":
            return f"SELECT DISTINCT {' '.join(pattern.own)} {parts[0]}"
        return (" LATERAL " if pattern.kind == "lateral" else " ").join(parts)

    def values(select: Pattern) -> Iterator[str | None]:
        found = (row[0] for row in run(f"{reader.prologue} {text(select)}"))
        return (None if it is None else from_oxigraph(it) for it in found)

    compute_calls(query, session, values, {})
    return f"{reader.prologue} {text(query)}"


def _table(call: SimilarTo) -> str:
    rows, names = call.rows or [], call.variables
    columns, selected = [], []
    for name, values in zip(names, zip(*rows, strict=True) if rows else [()] * len(names), strict=True):
        distinct = set(values)
        # SPARQL cannot spell an invalid IRI, which the store may hold. A function makes it from a string.
        if any(isinstance(it, str) and not is_literal(it) and not is_valid(it) for it in distinct):
            spelt = {it: str(Literal(it)) for it in distinct}
            selected.append(f"({AS_TERM}({name}_text) AS {name})")
            name += "_text"
        else:
            spelt = {it: _spelt(it) for it in distinct}
            selected.append(name)
        columns.append([name, *map(spelt.__getitem__, values)])
    head, *body = map(" ".join, zip(*columns, strict=True)) if columns else [""] * (1 + len(rows))
    data = "".join(f"({row})" for row in body)
    # Without the subquery, Oxigraph would go through all the rows for each row that it joins them with.
    return f"{{ SELECT {' '.join(selected) or '*'} {{ VALUES ({head}) {{ {data} }} }} }}"


def _spelt(value: str | float) -> str:
    if isinstance(value, str):
        return str(to_oxigraph(value)) if is_literal(value) else f"<{value}>"
    return f"{value:.16e}" if isinstance(value, float) else str(value)
