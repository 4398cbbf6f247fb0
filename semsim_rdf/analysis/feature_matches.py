"""The pairs of values that a feature measure's score is made of."""

from collections.abc import Iterator

import numpy as np

from ..kernels import combining
from ..kernels.compiling import Array
from ..measures.feature_scorer import FeatureScorer
from .matches import Match, matched, shared_or_not


def feature_matches(scorer: FeatureScorer, one: Array, other: Array) -> Iterator[Match]:
    features = scorer.features
    first, second = features.sets[one[0]], features.sets[other[0]]
    combine = np.intersect1d if scorer.settings.shared_only else np.union1d
    for path in combine(features.path_of[first], features.path_of[second]).tolist():
        mine, theirs = (side[features.path_of[side] == path] for side in (first, second))
        exact = [set(side[scorer.concept_of[side] < 0].tolist()) for side in (mine, theirs)]
        links = [
            shared_or_not(features.values[it], it in exact[0], it in exact[1]) for it in exact[0] | exact[1]
        ]
        concepts = [
            np.sort(found[found >= 0]) for found in (scorer.concept_of[mine], scorer.concept_of[theirs])
        ]
        if any(map(len, concepts)):
            links += matched(scorer, concepts[0], concepts[1], combining.MATCHING)
        yield from (link._replace(path=features.paths[path]) for link in links)
