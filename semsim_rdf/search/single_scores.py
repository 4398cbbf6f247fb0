"""Score one pair in each call. Finding the comparer and the two terms would take longer than the score."""

from collections.abc import Mapping
from typing import Any

from ..extract.extraction import Extraction
from ..kernels.compiling import Array
from .choosing import chosen
from .comparer import Comparer

_MOST_COMPARERS, _MOST_NAMES = 8, 100_000


class _Operands(dict[str, Array]):
    """The operand of each name that a comparer was asked for."""

    def __init__(self, comparer: Comparer) -> None:
        self._comparer = comparer

    def __missing__(self, name: str) -> Array:
        comparer = self._comparer
        if (operand := comparer.find(name)) is None:
            operand = comparer.operand(name)
            if not any(comparer.names.matches(name, among) for among in comparer.nameable):
                return operand  # The term has been replaced, and each use of it gets the warning.
        if len(self) >= _MOST_NAMES:
            self.clear()
        self[name] = operand
        return operand


class SingleScores:
    def __init__(self, extraction: Extraction) -> None:
        self._extraction = extraction
        self._known: dict[tuple[Any, ...], tuple[Comparer, _Operands]] = {}

    def score(self, x: Any, y: Any, options: Mapping[str, Any]) -> float:
        """As `chosen(extraction, options).score(x, y)`."""
        try:
            comparer, operands = self._known[tuple(options.items())]
        except KeyError:
            comparer, operands = self._remember(options)
        except TypeError:  # An option is a list, and so cannot be a key.
            return chosen(self._extraction, options).score(x, y)
        # To rdflib, a URIRef does not equal its text.
        one = operands[str(x)] if isinstance(x, str) else comparer.operand(x)
        other = operands[str(y)] if isinstance(y, str) else comparer.operand(y)
        return comparer.scorer.score(one, other)

    def _remember(self, options: Mapping[str, Any]) -> tuple[Comparer, _Operands]:
        comparer = chosen(self._extraction, options)
        if len(self._known) >= _MOST_COMPARERS:
            self._known.clear()
        known = self._known[tuple(options.items())] = comparer, _Operands(comparer)
        return known
