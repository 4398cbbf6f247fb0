"""Compare instances, or classes, by their features."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..core.corpus import Features
from ..core.sets import Sets, distinct
from ..errors import SourceError, TermError
from ..extract.features import FeatureChoice
from ..extract.inverses import Inverses
from ..extract.stated_weights import stated_weights
from ..kernels.compiling import Array
from ..measures.scorer import Scorer
from ..rdf.terms import as_text
from ..rdf.triples import Mask
from .comparer import Candidates, Comparer


class OfInstances(Comparer):
    """A search for an instance ranks instances, and one for a class ranks classes."""

    kind = "instance or class"

    @cached_property
    def features(self) -> Features:
        return self.extraction.features(FeatureChoice.of(self.settings, self.extraction.nodes))

    @cached_property
    def scorer(self) -> Scorer:
        self.refuse_weights()
        return super().scorer

    def refuse_weights(self) -> None:
        """Raise if the sources weigh a statement whose property is among the features."""
        stated = stated_weights(self.extraction.reading)
        if not len(weighted := distinct(stated.properties[stated.weights != 1])):
            return
        iris = Inverses(self.extraction.nodes).names_from_both_ends(weighted)
        if used := sorted(iris & {step for path in self.features.paths for step in path}):
            listed = " and ".join(map(self.names.short, used))
            self.settings.require_weights(
                f"the statements with {listed}",
                f"leave {listed} out with exclude_properties= (--exclude-property)",
            )

    def find(self, iri: str) -> Array | None:
        term = self.extraction.triples.ids.get(iri)
        return (
            None if term is None or not self.nameable[-1][term] else self.features.owner_of[term : term + 1]
        )

    def canonical(self, iri: str) -> str:
        term = self.extraction.triples.ids[iri]
        return self._class_iris[self.features.owner_of[term]] if self._featured_classes[term] else iri

    @cached_property
    def nameable(self) -> Sequence[Mask]:
        extraction, nodes = self.extraction, self.extraction.nodes
        known = nodes.individuals | nodes.classes & ~nodes.dead & extraction.in_scope
        return known & self.features.are_featured()[self.features.owner_of], nodes.individuals, known

    @cached_property
    def everything(self) -> Candidates:
        """The instances, unless they have only their types while classes have features."""
        if self._featured_classes.any() and self.features.are_only_types():
            return self._classes
        if not self._instances.iris:
            raise SourceError(
                "The sources have no instances with features: no individual or class has a chosen property with a "
                "named value. literals=True (--literals) counts literal values too."
            )
        return self._instances

    def candidates(self, among: Any = None, like: Array | None = None) -> Candidates:
        if among is not None and as_text(among) is None:
            return super().candidates(among)
        of_classes = self.everything is self._classes if like is None else like[0] >= len(self.features.sets)
        if among is None:
            return self._classes if of_classes else self._instances
        members = self.lookup.members(str(as_text(among)))
        kinds = members & self.extraction.nodes.individuals, members & self._featured_classes
        wanted = kinds[int(of_classes)]
        if like is None and not wanted.any():
            wanted = kinds[not of_classes]
        return super().candidates(self.extraction.triples.texts(np.flatnonzero(wanted)))

    def kinds_of(self, operands: Sets) -> list[bool]:
        return (operands.items >= len(self.features.sets)).tolist()

    def refuse_empty(self, operand: Array, name: str) -> None:
        if not len(self.features.of(operand).items):
            raise TermError(f"{name} has no features, so nothing is similar to it.")

    @cached_property
    def _instances(self) -> Candidates:
        instances, iris = np.flatnonzero(self.features.sets.sizes()), self.extraction.instances.iris
        return Candidates([iris[it] for it in instances.tolist()], Sets.singletons(instances))

    @cached_property
    def _featured_classes(self) -> Mask:
        return self.nameable[0] & ~self.extraction.nodes.individuals

    @cached_property
    def _class_iris(self) -> dict[int, str]:
        """Of equivalent classes, the first by IRI stands for all."""
        iris, terms = self.extraction.triples.in_order(np.flatnonzero(self._featured_classes))
        firsts: dict[int, str] = {}
        for owner, iri in zip(self.features.owner_of[terms].tolist(), iris, strict=True):
            firsts.setdefault(owner, iri)
        return firsts

    @cached_property
    def _classes(self) -> Candidates:
        return Candidates(list(self._class_iris.values()), Sets.singletons(np.array(list(self._class_iris))))
