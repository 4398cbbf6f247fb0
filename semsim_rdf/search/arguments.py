"""Checks of what callers pass beside the scoring options."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from ..errors import OptionError, TermError
from ..measures.annotation_weights import as_mapping
from ..rdf.terms import as_text
from ..read.formats.frames import is_frame
from ..read.records import frame_rows
from ..support.term_columns import TERM_COLUMNS


def checked_limits(k: Any, floor: Any, candidates: int) -> tuple[int, float]:
    """A `k` of None asks for all the candidates."""
    k = max(1, candidates) if k is None else k
    if not isinstance(k, Integral) or int(k) < 1:
        raise OptionError(f"k must be a whole number from 1 upwards, not {k!r}.")
    if floor is not None and not (isinstance(floor, Real) and math.isfinite(floor)):
        raise OptionError(f"min_score must be a number, not {floor!r}.")
    return int(k), max(0.0, float(floor or 0))


def several(items: Any, columns: Mapping[str, Sequence[str]] = TERM_COLUMNS) -> Iterable[Any]:
    """The items of a list, or the rows of a frame with these columns. A row of one column is just its cell."""
    if is_frame(items):
        rows = frame_rows(items, columns)
        return rows if len(columns) > 1 else [cell for (cell,) in rows]
    if as_text(items) is not None or not isinstance(items, Iterable):
        raise OptionError(f"Expected a list, not {items!r}.")
    if (weights := as_mapping(items)) and all(isinstance(it, Real) for it in weights.values()):
        raise OptionError(
            "Expected a list, not concepts with weights. These are one item: put them in a list."
        )
    return items


def text_of(term: Any) -> str:
    text = as_text(term)
    if text is None:
        raise TermError(f"Expected an IRI, a CURIE or a label, not {term!r}.")
    return text
