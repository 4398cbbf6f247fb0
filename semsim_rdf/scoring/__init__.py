"""A scorer is one measure with its options, on one body of knowledge. Every interface scores through one."""

from .choosing import Scorers
from .concepts import ConceptScorer
from .instances import InstanceScorer
from .scorer import Candidates, Hit, Scorer
from .sets import SetScorer

__all__ = ["Candidates", "ConceptScorer", "Hit", "InstanceScorer", "Scorer", "Scorers", "SetScorer"]
