"""Measures for two sets of concepts. An operand is such a set."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..core.corpus import Corpus
from ..core.sets import Sets
from ..kernels import combining
from ..kernels.compiling import Array
from .batches import Comparison, ConceptScores, Universe
from .formulas import Counts
from .rows import OneWay, OnOverlap, OnPairs
from .scorer import Scorer
from .settings import Settings

_DIVISORS = {
    "max": combining.BY_MAX,
    "min": combining.BY_MIN,
    "ave": combining.BY_AVE,
    "gav": combining.BY_GAV,
}


class PairsScorer(Scorer):
    block_cells = 100_000
    is_costly = True

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        super().__init__(corpus, settings)
        row = settings.row
        assert isinstance(row, OnPairs)
        self.combination: combining.Combination = (
            row.formula,
            _DIVISORS[settings.norm] if row.divisor is None else row.divisor,
            self.ic if row.by_ic else np.empty(0),
        )

    def compute(self, comparison: Comparison) -> Array:
        return comparison.combined(self.concept_scores, self.combination)


class OneWayScorer(PairsScorer):
    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        row = settings.row
        assert isinstance(row, OneWay) and corpus.ic is not None
        roots = [0, *corpus.aspects]
        ic = np.maximum(corpus.ic, row.least_ic)
        ic[roots] = corpus.ic[roots]
        super().__init__(replace(corpus, ic=ic), settings)
        formula, pair_formula = row.reversed_formulas if settings.reverse else (row.formula, row.pair_formula)
        self.combination = formula, combining.UNDIVIDED, self.ic
        self.concept_scores = ConceptScores(self.taxonomy.hierarchy, (pair_formula, math.nan, self.ic))


class OverlapScorer(Scorer):
    block_cells = 100_000

    @property
    def row(self) -> OnOverlap:
        assert isinstance(self.settings.row, OnOverlap)
        return self.settings.row

    @cached_property
    def universe(self) -> Universe:
        """How much each concept counts."""
        return Universe(self.ic) if self.row.by_ic else self._unweighted

    def counted(self, sets: Sets) -> Sets:
        """The concepts that the measure counts for each set."""
        return self.taxonomy.hierarchy.with_ancestors(sets) if self.row.with_ancestors else sets

    def compute(self, comparison: Comparison) -> Array:
        view = self.taxonomy.hierarchy.with_ancestors
        counted = comparison.seen_as(view, view) if self.row.with_ancestors else comparison
        common, (first, second) = counted.overlap(self.universe), counted.each(self.universe.totals)
        scores = self.row.of(
            Counts(common, first - common, second - common), self.settings.reverse, **self.settings.parameters
        )
        if self.row.by_ic and not first.all() and not second.all():
            # Two sets with no information give 0/0. As in consim, they score 1 if they are the same.
            common, (one, other) = (
                comparison.overlap(self._unweighted),
                comparison.each(self._unweighted.totals),
            )
            scores[(first + second == 0) & (common > 0) & (common == one) & (common == other)] = 1.0
        return scores

    @cached_property
    def _unweighted(self) -> Universe:
        return Universe(np.ones(len(self.taxonomy)))
