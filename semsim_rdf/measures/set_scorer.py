"""Measures for two sets of concepts. An operand is such a set."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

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
from .shortlists import BoundedSearch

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

    @cached_property
    def _bounded(self) -> BoundedSearch:
        return BoundedSearch(self.concept_scores, self.combination)

    def best_in_block(
        self, queries: Sets, own: Sequence[int], targets: Sets, k: int, floor: float
    ) -> list[tuple[Array, Array]]:
        size, plainly = self._bounded.block_size(len(queries), targets), super().best_in_block
        if not size:
            return plainly(queries, own, targets, k, floor)
        found = []
        for first in range(0, len(queries), size):
            search = queries.between(first, first + size), own[first : first + size], targets, k, floor
            found += self._bounded.best(*search) or plainly(*search)
        return found

    def _search_spans(self, queries: Sets, targets: Sets) -> list[tuple[int, int]]:
        size = self._bounded.block_size(len(queries), targets)
        if not size:
            return self._spans(queries, targets)
        # The blocks are of even size, so that the last is no worse off than the others.
        ends = np.linspace(0, len(queries), -(-len(queries) // size) + 1).round().astype(int)
        return list(pairwise(ends.tolist()))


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
