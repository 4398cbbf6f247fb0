"""What literals stand for: which are the same value, and where numbers and dates lie on their scales."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable
from decimal import Decimal

import numpy as np

from ..core.corpus import Quantities
from ..rdf.convert import to_rdflib
from ..rdf.namespaces import XSD
from ..rdf.terms import split_literal

_TIMES = {XSD + name for name in ("date", "dateTime", "dateTimeStamp", "gYear", "gYearMonth")}
_TIME = re.compile(
    r"\+?(?P<day>-?\d{4,12}(?:-\d\d){0,2})"
    r"(?:[T ](?P<hour>[01]\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?)?"
    r"(?:Z|(?P<sign>[+-])(?P<hours>\d\d):(?P<minutes>\d\d))?",
    re.ASCII,
)
# A double holds whole numbers of this many digits exactly.
_DIGITS = 15


def literal_value(term: str) -> Hashable:
    """Equal for literals that spell one value. A number gives a `Decimal`."""
    text, language, datatype = split_literal(term)
    if not datatype:
        return text, language.lower()
    value = to_rdflib(term).toPython()  # type: ignore[attr-defined]
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return term if Decimal(str(value)).is_nan() else Decimal(str(value))
    return (type(value), value) if isinstance(value, Hashable) else term


def find_quantities(paths: list[int], terms: list[str], values: list[Hashable]) -> Quantities | None:
    """The numbers and dates among the features. `values` has each one's `literal_value`, or None."""
    scales: defaultdict[tuple[int, bool], list[tuple[Decimal, int]]] = defaultdict(list)
    for feature, (path, term, value) in enumerate(zip(paths, terms, values, strict=True)):
        amount = value if value is None or isinstance(value, Decimal) else _seconds(term)
        if amount is not None and math.isfinite(amount):
            scales[path, amount is value].append((amount, feature))
    if not scales:
        return None
    features, amounts, ranges = list[int](), list[float](), list[float]()
    for key in sorted(scales):
        ordered = sorted(scales[key])
        least, most = ordered[0][0], ordered[-1][0]
        # In this unit the usual amounts are whole numbers, so that differences which are equal on paper tie.
        digits = _DIGITS - 1 - (most - least).adjusted()
        features += [feature for _, feature in ordered]
        amounts += [float((amount - least).scaleb(digits)) for amount, _ in ordered]
        ranges.append(amounts[-1] or 1.0)
    number_of = np.full(len(terms), -1, np.int32)
    number_of[features] = np.arange(len(features))
    scale_of = np.repeat(np.arange(len(scales)), [len(scales[key]) for key in sorted(scales)])
    return Quantities(number_of, scale_of, np.array(amounts), np.array(ranges))


def _seconds(term: str) -> Decimal | None:
    """Since 1970. Python's own dates would not do, as they have no year before 1."""
    text, _, datatype = split_literal(term)
    if datatype not in _TIMES or not (time := _TIME.fullmatch(text.strip())):
        return None
    try:
        days = int(np.datetime64(time["day"], "D").astype(np.int64))
    except ValueError:
        return None
    minutes = 0
    if time["hour"]:
        zone = (
            60 * int(time["sign"] + time["hours"]) + int(time["sign"] + time["minutes"])
            if time["sign"]
            else 0
        )
        minutes = 60 * int(time["hour"]) + int(time["minute"]) - zone
    return 60 * (1440 * days + minutes) + Decimal(time["second"] or 0)
