"""A scorer is one measure with its options, on one body of knowledge. Every interface scores through one."""

from ..knowledge import Knowledge
from ..settings import Settings
from .concepts import ConceptScorer
from .instances import InstanceScorer
from .scorer import Candidates, Hit, Scorer
from .sets import SetScorer

__all__ = ["Candidates", "ConceptScorer", "Hit", "InstanceScorer", "Scorer", "Scorers", "SetScorer"]

_KINDS: dict[str, type[Scorer]] = {"concepts": ConceptScorer, "sets": SetScorer, "instances": InstanceScorer}
_MOST_KEPT = 64


class Scorers:
    """Keeps scorers for reuse, as each holds what it has worked out."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._kept: dict[Settings, Scorer] = {}

    def __getitem__(self, settings: Settings) -> Scorer:
        scorer = self._kept.get(settings)
        if scorer is None:
            if len(self._kept) >= _MOST_KEPT:
                self._kept = {}
            scorer = self._kept[settings] = _KINDS[settings.row.compares](self.knowledge, settings)
        return scorer
