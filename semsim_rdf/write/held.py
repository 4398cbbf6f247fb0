"""What a target holds, and a change to it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..errors import StoreError
from ..measures.weightings import COUNTED_WEIGHTINGS
from ..rdf.namespaces import SEMSIM, TYPE
from ..rdf.stored import Row, weight_properties
from ..rdf.triples import Triples

# A property and some values. It stands for the nodes that have any of these.
Having = tuple[str, Collection[str]]


class Change(NamedTuple):
    removed: list[Row]
    added: list[Row]


class Held(Protocol):
    """The triples of a target, of which an update reads as few as it can."""

    def rows(self, predicates: Sequence[str] | None, having: Having | None = None) -> list[Row]:
        """The triples with these predicates, or with any."""

    def count(self, predicate: str) -> int: ...


class HeldTriples:
    def __init__(self, triples: Triples) -> None:
        self._triples = triples

    def rows(self, predicates: Sequence[str] | None = None, having: Having | None = None) -> list[Row]:
        triples = self._triples
        wanted = np.ones(len(triples), bool)
        if predicates is not None:
            wanted &= np.isin(triples.predicates, triples.find(*predicates))
        if having is not None:
            nodes, values = triples.pairs(having[0])
            wanted &= triples.mask(nodes[np.isin(values, triples.find(*having[1]))])[triples.subjects]
        columns = triples.subjects, triples.predicates, triples.objects
        return list(dict.fromkeys(zip(*(triples.texts(it[wanted]) for it in columns), strict=True)))

    def count(self, predicate: str) -> int:
        return len(self._triples.pairs(predicate)[0])

    def after(self, change: Change) -> list[Row]:
        removed = set(change.removed)
        return [row for row in self.rows() if row not in removed] + change.added


def overtaken(place: str) -> StoreError:
    return StoreError(
        f"Someone has changed the weights or links in {place} since annotate read them. Run it again."
    )


def held_weights(held: Held) -> Triples:
    """The nodes of all weightings, and the values of those that are counted."""
    counted = [iri for it in COUNTED_WEIGHTINGS for iri in weight_properties(it)]
    return Triples.from_rows(held.rows(None, (TYPE, [SEMSIM + "Weighting"])) + held.rows(counted))
