"""The scorer for each kind of row in the table of measures."""

from ..core.corpus import Corpus
from .concept_scorer import ConceptScorer
from .feature_scorer import FeatureScorer
from .rows import Measure, OneWay, OnFeatures, OnInformation, OnOverlap, OnPairs, OnPaths
from .scorer import Scorer
from .set_scorer import OneWayScorer, OverlapScorer, PairsScorer
from .settings import Settings

_SCORERS: dict[type[Measure], type[Scorer]] = {
    OnInformation: ConceptScorer,
    OnPaths: ConceptScorer,
    OnPairs: PairsScorer,
    OneWay: OneWayScorer,
    OnOverlap: OverlapScorer,
    OnFeatures: FeatureScorer,
}


def scorer_for(corpus: Corpus, settings: Settings) -> Scorer:
    return _SCORERS[type(settings.row)](corpus, settings)
