"""Measures for two instances or classes, by their features. An operand is the number of one owner of features."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.corpus import Corpus
from ..core.sets import Sets, distinct
from ..kernels.combining import MATCHING, UNDIVIDED
from ..kernels.compiling import Array
from ..kernels.quantities import match_quantities
from ..kernels.threads import SLOW_STEP, interruptibly
from . import formulas
from .batches import SINGLE_CONCEPTS, Comparison, ConceptScores, Grid, Universe
from .feature_bounds import Scoring, is_worth_bounds, matching_bounds, promising_scores
from .rows import OnFeatures, OnPaths
from .scorer import Scorer
from .settings import Settings

# Gives the weights of the best matchings of sets of values, or bounds on them, by the scoring that finds them.
Match = Callable[[Any, Scoring], Array]

_BEST_MATCHING = MATCHING, UNDIVIDED, np.empty(0)
_NEARNESS = OnPaths("nearness", "One over the number of nodes on the path", formulas.path)


class FeatureScorer(Scorer):
    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        super().__init__(corpus, settings)
        assert corpus.features is not None
        self.features = features = corpus.features
        # For each feature, the concept that its value is matched as, or -1 if it matches only itself.
        self.concept_of = np.full_like(features.concept_of, -1)
        if settings.inner:
            self.concept_of = features.concept_of
            self.block_cells //= 10
        self._all_features = Universe(np.ones(len(features.path_of)))
        self._all_paths = Universe(np.ones(len(features.paths)))
        # Whether each feature matches only itself.
        self.is_exact = self.concept_of < 0
        if features.quantities:
            self.is_exact &= features.quantities.of_feature < 0
        self._exact_features = Universe(self.is_exact.astype(float))

    def compute(self, comparison: Comparison) -> Array:
        if self.settings.inner and isinstance(comparison, Grid) and is_worth_bounds(comparison):
            # The score rises with what is in common, so a bound on that gives a bound on the score.
            bounds = self._scores(comparison, matching_bounds)
            if (scores := promising_scores(comparison, bounds, self.compute)) is not None:
                return scores
        return self._scores(comparison, lambda values, matching: matching(values))

    def _common(self, features: Comparison, match: Match) -> Array:
        """The features that are the same, plus what `match` gives for each kind of value that matches in part."""
        common = features.overlap(self._exact_features)
        if self.settings.inner:
            left, right = (side.derive(self._matched_paths) for side in (features.left, features.right))
            for path in sorted(left & right):
                view: Any = _ValuesUnder(self, path)
                common += match(features.seen_as(view, view), self._matched_concepts)
        if self.features.quantities:
            common += match(
                features.seen_as(self._quantities_of, self._quantities_of), self._matched_quantities
            )
        return common

    def _scores(self, comparison: Comparison, match: Match) -> Array:
        row, features = self.settings.row, comparison.seen_as(self._features_of, self._features_of)
        assert isinstance(row, OnFeatures)
        common = self._common(features, match)
        if self.settings.shared_only:
            first = features.seen_as(self._paths_of, self._distinct_paths_of).overlap(self._all_paths)
            second = features.seen_as(self._distinct_paths_of, self._paths_of).overlap(self._all_paths)
        else:
            first, second = features.each(self._all_features.totals)
        distance = self._distance(comparison) if self.settings.hierarchy else 0.0
        counts = formulas.Counts(common, first - common, second - common, distance)
        return row.of(counts, self.settings.reverse, **self.settings.parameters)

    def _matched_concepts(self, comparison: Comparison) -> Array:
        return comparison.combined(self.concept_scores, _BEST_MATCHING)

    def _matched_quantities(self, comparison: Comparison) -> Array:
        assert self.features.quantities
        left, right, pairs = comparison.left, comparison.right, np.broadcast_arrays(*comparison.each(_places))
        out, most = np.zeros(pairs[0].shape), max(side.derive(_most_items) for side in (left, right))
        given = left.arrays, right.arrays, np.reshape(pairs, (2, -1)), self.features.quantities[1:]
        interruptibly(
            SLOW_STEP * out.size * most**2, match_quantities, *given, np.empty(most + 1), out.ravel()
        )
        return out

    def _distance(self, comparison: Comparison) -> Array:
        """The length of the path between the instances, over twice the depth of their classes."""
        nearness = comparison.seen_as(self._as_nodes, self._as_nodes).combined(
            self._nearness, SINGLE_CONCEPTS
        )
        return np.rint(1 / nearness - 1) / (2 * self.instances.classes.hierarchy.greatest_depth)

    @cached_property
    def _nearness(self) -> ConceptScores:
        hierarchy = self.instances.hierarchy
        return _NEARNESS.on(hierarchy, hierarchy.greatest_depth)

    def _as_nodes(self, owners: Sets) -> Sets:
        return Sets.singletons(self.features.node_of[owners.items])

    def _features_of(self, owners: Sets) -> Sets:
        return self.features.of(owners.items)

    def _quantities_of(self, features: Sets) -> Sets:
        assert self.features.quantities
        found = self.features.quantities.of_feature[features.items]
        return Sets.from_pairs(features.owners()[found >= 0], found[found >= 0], len(features))

    def _paths_of(self, features: Sets) -> Sets:
        return Sets(features.starts, self.features.path_of[features.items])

    def _distinct_paths_of(self, features: Sets) -> Sets:
        return Sets.from_pairs(features.owners(), self.features.path_of[features.items], len(features))

    def _matched_paths(self, features: Sets) -> set[int]:
        """The paths under which the sets have concepts as values."""
        matched = features.items[self.concept_of[features.items] >= 0]
        return set(distinct(self.features.path_of[matched]).tolist())


def _places(sets: Sets) -> Array:
    return np.arange(len(sets))


def _most_items(sets: Sets) -> int:
    return int(sets.sizes().max(initial=0))


class _ValuesUnder(NamedTuple):
    """Turns sets of features into the concepts that they have under one path.

    It is a tuple and not a closure, so that equal ones find the result that `Sets.derive` has kept.
    """

    scorer: FeatureScorer
    path: int

    def __call__(self, features: Sets) -> Sets:
        concepts = self.scorer.concept_of[features.items]
        wanted = (concepts >= 0) & (self.scorer.features.path_of[features.items] == self.path)
        return Sets.from_pairs(features.owners()[wanted], concepts[wanted], len(features))
