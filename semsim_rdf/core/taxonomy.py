"""From any graph of concepts to one that the measures can use: one root, no cycle, no implied edge."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from ..kernels import walks
from ..kernels.compiling import Array
from ..rdf.namespaces import ROOT
from .cycles import first_of_cycle, leading_back_down
from .hierarchy import Hierarchy
from .sets import Sets


@dataclass(eq=False)
class Taxonomy:
    """Concepts are numbered by their longest way from the root, then by IRI; the root is 0."""

    hierarchy: Hierarchy
    # Of several IRIs that are one concept, the first in order.
    iris: list[str]
    # The concept of every IRI.
    index: dict[str, int]
    implied_edges: int
    # The edges that closed a cycle, from child to parent, and all the concepts that lay in those cycles.
    dropped_edges: list[tuple[str, str]]
    in_cycles: list[str]

    @classmethod
    def build(
        cls, iris: list[str], edges: tuple[Array, Array], merging: tuple[Array, Array], is_top: Array
    ) -> "Taxonomy":
        """`iris` is sorted, and edges are the positions of children and parents in it.

        A cycle among the `merging` edges is one concept. Any other cycle is a mistake, and is broken. `is_top` marks
        the concepts that are declared to be at the top, which tells where to break a cycle through them.
        """
        (children, parents), first_of = edges, np.arange(len(iris))
        dropped, in_cycles = [], []
        if (levels := _levels(children, parents, len(iris))) is None:
            first_of = first_of_cycle(*merging, len(iris))
            children, parents = first_of[children], first_of[parents]
            levels = _levels(children, parents, len(iris))
        if levels is None:
            children, parents = np.unique((children, parents), axis=1)
            children, parents = children[children != parents], parents[children != parents]
            cycle_of = first_of_cycle(children, parents, len(iris))
            back = leading_back_down(children, parents, cycle_of, is_top)
            dropped = [
                (iris[child], iris[parent])
                for child, parent in zip(children[back], parents[back], strict=True)
            ]
            in_cycles = [iris[it] for it in np.flatnonzero(np.bincount(cycle_of)[cycle_of[first_of]] > 1)]
            children, parents = children[~back], parents[~back]
            levels = _levels(children, parents, len(iris))
        assert levels is not None
        firsts = np.flatnonzero(first_of == np.arange(len(iris)))
        ordered = firsts[np.argsort(levels[firsts], kind="stable")]
        tops = ordered[levels[ordered] == 0]
        added = [] if len(tops) == 1 else [ROOT]
        number = np.empty(len(iris), np.int32)
        number[ordered] = np.arange(len(added), len(added) + len(ordered))
        number = number[first_of]
        below = np.concatenate((number[children], number[tops]))
        above = np.concatenate((number[parents], np.zeros(len(tops), np.int32)))
        stated = Sets.from_pairs(below[below != above], above[below != above], len(added) + len(ordered))
        direct = Hierarchy(stated).reduced()
        index = dict.fromkeys(added, 0) | dict(zip(iris, number.tolist(), strict=True))
        names = added + [iris[first] for first in ordered.tolist()]
        return cls(direct, names, index, len(stated.items) - len(direct.parents.items), dropped, in_cycles)

    def __len__(self) -> int:
        return len(self.iris)

    def other_iris(self) -> dict[str, list[str]]:
        """For each concept that has several IRIs, those that it is not listed under."""
        others: dict[str, list[str]] = {}
        for iri, concept in self.index.items() if len(self.index) > len(self) else ():
            if iri != self.iris[concept]:
                others.setdefault(self.iris[concept], []).append(iri)
        return others

    @cached_property
    def by_iri(self) -> Array:
        """The concepts in the order of their IRIs."""
        return np.array(sorted(range(len(self)), key=self.iris.__getitem__), np.int32)

    def fingerprint_of(self, names: list[str], sets: Sets) -> str:
        """A hash of sets of concepts, under sorted names. Stored weights hold it, so it must never change."""
        ranked = Sets.from_pairs(sets.owners(), np.argsort(self.by_iri)[sets.items], len(sets))
        digest = sha256("\n".join(names).encode("utf-8", "surrogatepass"))
        digest.update(ranked.starts.astype("<i8").tobytes() + ranked.items.astype("<i4").tobytes())
        return digest.hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        return self.fingerprint_of(sorted(self.iris), self.hierarchy.parents.take(self.by_iri))

    def most_specific(self, concepts: set[int]) -> int:
        """Of those with no child among them the deepest, and then the first by IRI."""
        above = {parent for concept in concepts for parent in self.hierarchy.parents[concept].tolist()}
        return min(
            concepts - above, key=lambda concept: (-self.hierarchy.depths[concept], self.iris[concept])
        )


def _levels(children: Array, parents: Array, count: int) -> Array | None:
    """The longest way down to each node, or None if there is a cycle."""
    proper = children != parents
    below = Sets.from_pairs(parents[proper], children[proper], count)
    levels = np.zeros(count, np.int32)
    waiting = np.bincount(below.items, minlength=count)
    return (
        levels if walks.find_levels(below.arrays, waiting, np.empty_like(levels), levels) == count else None
    )
