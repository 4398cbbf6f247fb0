"""The weights that users give to concepts and properties, checked."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from ..errors import OptionError

# Within these, the product of two sums of weights is still a number.
_LEAST, _MOST = 1e-100, 1e100


def checked_weight(value: Any, name: str) -> float:
    """`name` says what has the weight."""
    try:
        weight = float(value)
    except (TypeError, ValueError, OverflowError):
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise OptionError(f"The weight of {name} must be a number from 0 upwards, not {value!r}.")
    if weight and not _LEAST <= weight <= _MOST:
        raise OptionError(f"The weight of {name} must be 0, or from {_LEAST:g} to {_MOST:g}, not {value!r}.")
    return weight


def _split_weight(text: str) -> tuple[str, float]:
    """Where only text can be given, "Python=2" weighs a term. Any other text is a term of weight 1."""
    term, _, number = text.rpartition("=")
    try:
        float(number)
    except ValueError:
        return text, 1.0
    return (term.strip(), checked_weight(number.strip(), term.strip())) if term else (text, 1.0)


def with_weights(texts: Iterable[str], is_term: Callable[[str], object]) -> dict[str, float]:
    """Each term with its weight. A text that is a term as it stands is not split, as an IRI may end in "=2"."""
    weights: dict[str, float] = {}
    for text in texts:
        term, weight = _split_weight(text) if "=" in text and not is_term(text) else (text, 1.0)
        weights[term] = max(weight, weights.get(term, 0.0))
    return weights
