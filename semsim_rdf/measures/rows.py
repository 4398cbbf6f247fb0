"""The kinds of row in the table of measures."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

import numpy as np

from ..core.hierarchy import Hierarchy
from ..kernels import combining, concept_scores
from ..kernels.compiling import Array
from .batches import ConceptScores
from .formulas import Counts

FEATURE_OPTIONS = ("properties", "exclude_properties", "literals", "shared_only", "hierarchy")


@dataclass(frozen=True)
class Measure:
    name: str
    summary: str
    _: KW_ONLY
    # The options that it takes, beyond `weighting`, `norm` and `reverse`, which every measure accepts.
    options: tuple[str, ...] = ()
    symmetric: bool = True
    # Whether it weighs concepts by their information content.
    by_ic: bool = False
    # The measure for two concepts that it is built on, if any.
    inner: str | None = None
    # Whether a set's concepts may have weights.
    takes_weights: bool = False

    compares: ClassVar[Literal["concepts", "sets", "instances"]]
    # Whether it counts edges, and so can compare instances as well as concepts.
    on_paths: ClassVar[bool] = False

    @property
    def function(self) -> str:
        """Its local name in SPARQL."""
        first, *rest = self.name.split("-")
        return first + "".join(word.capitalize() for word in rest)

    @property
    def uses_norm(self) -> bool:
        return False


@dataclass(frozen=True)
class OnInformation(Measure):
    """Scores two concepts by their information content and that of their common ancestor."""

    # A case of `kernels.concept_scores`.
    formula: int
    _: KW_ONLY
    # The score of a concept with itself, where the formula would not always give it.
    with_itself: float = math.nan
    by_ic: bool = True

    compares = "concepts"

    def on(self, hierarchy: Hierarchy, ic: Array) -> ConceptScores:
        return ConceptScores(hierarchy, (self.formula, self.with_itself, ic))


@dataclass(frozen=True)
class OnPaths(Measure):
    """Scores two concepts by the length of the path between them, and the depth of their common ancestor."""

    formula: Callable[..., tuple[Array, Array]]
    _: KW_ONLY
    with_itself: float = math.nan
    kernel_case: int = concept_scores.LENGTH_TIMES_DEPTH

    compares = "concepts"
    on_paths = True

    def on(self, hierarchy: Hierarchy, greatest_depth: int, **parameters: float) -> ConceptScores:
        lengths = np.arange(2.0 * hierarchy.longest_way + 2)
        factors = self.formula(lengths, lengths[: hierarchy.greatest_depth + 1], greatest_depth, **parameters)
        depths = hierarchy.depths.astype(float)
        return ConceptScores(hierarchy, (self.kernel_case, self.with_itself, depths), factors)


@dataclass(frozen=True)
class OnPairs(Measure):
    """Scores two sets of concepts by combining the scores of their pairs under the inner measure."""

    # A case of `kernels.combining`.
    formula: int
    _: KW_ONLY
    # What the sum is divided by. None leaves that to the option `norm`.
    divisor: int | None = combining.UNDIVIDED
    inner: str = "consim"
    options: tuple[str, ...] = ("concept_measure", "properties")

    compares = "sets"

    @property
    def uses_norm(self) -> bool:
        return self.divisor is None


@dataclass(frozen=True, kw_only=True)
class OneWay(OnPairs):
    """Asks how much of the first set the second has, by a score for pairs of its own."""

    # A case of `kernels.concept_scores`.
    pair_formula: int
    # What stands for `formula` and `pair_formula` under the option `reverse`.
    reversed_formulas: tuple[int, int]
    # The IC that a concept has at least, so that it still counts where every resource has it. A root keeps 0.
    least_ic: float = 0.0
    options: tuple[str, ...] = ("properties",)
    symmetric: bool = False
    by_ic: bool = True
    takes_weights: bool = True


@dataclass(frozen=True)
class OnCounts(Measure):
    formula: Callable[..., Array]

    def of(self, counts: Counts, reverse: bool, **parameters: float) -> Array:
        if reverse:
            counts = counts._replace(only_first=counts.only_second, only_second=counts.only_first)
        with np.errstate(invalid="ignore"):
            scores = self.formula(counts, **parameters)
        # Two empty sets give 0/0, which scores 0 here.
        return np.fmax(scores, 0.0, out=scores)


@dataclass(frozen=True, kw_only=True)
class OnOverlap(OnCounts):
    """Scores two sets of concepts by counting those that they have in common."""

    with_ancestors: bool = False
    options: tuple[str, ...] = ("properties",)

    compares = "sets"


@dataclass(frozen=True, kw_only=True)
class OnFeatures(OnCounts):
    """Scores two instances by counting the features that they have in common.

    With an inner measure, two values that are related concepts count in part.
    """

    options: tuple[str, ...] = FEATURE_OPTIONS

    compares = "instances"
