"""Find definitions that mean the same, after SOREC (Du, Vidal and Markovsky). Needs the extra `text`."""

from .classifier import Classifier
from .entries import Entry
from .training import Result, Training, train
from .vocabulary import Duplicate, Proposal, Suggestion, Vocabulary

__all__ = [
    "Classifier",
    "Duplicate",
    "Entry",
    "Proposal",
    "Result",
    "Suggestion",
    "Training",
    "Vocabulary",
    "train",
]
