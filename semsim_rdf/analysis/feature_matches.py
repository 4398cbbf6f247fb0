"""The pairs of values that a feature measure's score is made of."""

from collections.abc import Iterator

import numpy as np

from ..core.corpus import Features
from ..kernels import combining
from ..kernels.compiling import Array
from ..measures.feature_scorer import FeatureScorer
from .matches import Match, matched, shared_or_not


def feature_matches(scorer: FeatureScorer, one: Array, other: Array) -> Iterator[Match]:
    features = scorer.features
    first, second = features.of(one).items, features.of(other).items
    combine = np.intersect1d if scorer.settings.shared_only else np.union1d
    for path in combine(features.path_of[first], features.path_of[second]).tolist():
        mine, theirs = (side[features.path_of[side] == path] for side in (first, second))
        exact = [set(side[scorer.is_exact[side]].tolist()) for side in (mine, theirs)]
        links = [
            shared_or_not(features.values[it], it in exact[0], it in exact[1]) for it in exact[0] | exact[1]
        ]
        concepts = [
            np.sort(found[found >= 0]) for found in (scorer.concept_of[mine], scorer.concept_of[theirs])
        ]
        if any(map(len, concepts)):
            links += matched(scorer, concepts[0], concepts[1], combining.MATCHING)
        links += _matched_quantities(features, mine, theirs)
        yield from (link._replace(path=features.paths[path]) for link in links)


def _matched_quantities(features: Features, mine: Array, theirs: Array) -> Iterator[Match]:
    if not features.quantities:
        return
    from scipy.optimize import linear_sum_assignment

    (quantity_of, scale_of, amounts, ranges), values = features.quantities, features.values
    mine, theirs = mine[quantity_of[mine] >= 0], theirs[quantity_of[theirs] >= 0]
    one, other = quantity_of[mine][:, None], quantity_of[theirs]
    is_comparable = scale_of[one] == scale_of[other]
    table = is_comparable * (1 - abs(amounts[one] - amounts[other]) / ranges[scale_of[one]])
    rows, columns = linear_sum_assignment(table, maximize=True)
    rows, columns = (side[is_comparable[rows, columns]] for side in (rows, columns))
    for x, y, similarity in zip(mine[rows], theirs[columns], table[rows, columns].tolist(), strict=True):
        yield Match(values[x], values[y], similarity, similarity)
    yield from (Match(values[it], None) for it in np.delete(mine, rows))
    yield from (Match(None, values[it]) for it in np.delete(theirs, columns))
