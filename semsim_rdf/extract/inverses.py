"""Which properties are one, and which are each other's inverse."""

import numpy as np

from ..core.sets import distinct
from ..rdf.namespaces import OWL
from ..rdf.triples import Ids
from .edges import Edges
from .nodes import Nodes
from .statements import Rows


class Inverses:
    def __init__(self, nodes: Nodes) -> None:
        self._data, count = nodes.data, len(nodes.data.terms)
        symmetric = np.flatnonzero(nodes.of_type(OWL + "SymmetricProperty")).astype(np.int32)
        same = nodes.edges(OWL + "equivalentProperty")
        inverse = Edges.join(nodes.edges(OWL + "inverseOf"), (symmetric, symmetric)).both_ways()
        # A property that is read backwards has its number plus `count`.
        group_of = Edges.join(
            same, (same.sources + count, same.targets + count), (inverse.sources, inverse.targets + count)
        ).groups(2 * count)
        related = distinct(np.concatenate((*same, *inverse)))
        _, named = nodes.data.in_order(related[nodes.data.named[related]])
        groups, places = np.unique(group_of[named], return_index=True)
        first = np.full(2 * count, -1, np.int32)
        first[groups] = named[places]
        forwards, backwards = first[group_of].reshape(2, count)
        # For each property: the first by IRI of its equivalents, and likewise of its inverses or else -1.
        self.first_of: Ids = np.where(forwards >= 0, forwards, np.arange(count, dtype=np.int32))
        self.inverse_of: Ids = backwards

    def turned(self, rows: Rows) -> Rows:
        """What the rows say from the other end. Each of their paths is one property."""
        rows = rows.where((self.inverse_of >= 0)[rows.paths])
        return Rows(rows.values, self.inverse_of[rows.paths], rows.owners).where(
            ~self._data.literal[rows.values]
        )

    def names_from_both_ends(self, properties: Ids) -> set[str]:
        """The names under which statements with these properties become features."""
        inverses = self.inverse_of[properties]
        return set(self._data.texts(np.concatenate((self.first_of[properties], inverses[inverses >= 0]))))

    def name(self, step: int) -> str:
        """A restriction can be on the inverse of a property, which need have no IRI of its own."""
        first, terms = self.first_of[step], self._data.terms
        return terms[first] if self._data.named[first] else f"{terms[self.inverse_of[step]]} (inverse)"
