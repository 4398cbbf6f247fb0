"""Compare instances by their features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core.corpus import Features
from ..core.sets import Sets
from ..errors import SourceError, TermError
from ..extract.features import FeatureChoice
from ..kernels.compiling import Array
from ..rdf.triples import Mask
from .comparer import Candidates, Comparer


class OfInstances(Comparer):
    kind = "instance"

    @cached_property
    def features(self) -> Features:
        return self.extraction.features(FeatureChoice.of(self.settings, self.extraction.nodes))

    def find(self, iri: str) -> Array | None:
        instance = self.extraction.instance(iri)
        return None if instance is None else np.array([instance], np.int32)

    def canonical(self, iri: str) -> str:
        return iri

    @cached_property
    def nameable(self) -> Sequence[Mask]:
        # The extra last entry is for the terms that are no instance.
        has_features = np.append(self.features.sets.sizes() > 0, False)
        return has_features[self.extraction.instance_of], self.extraction.nodes.individuals

    @cached_property
    def everything(self) -> Candidates:
        instances, iris = np.flatnonzero(self.features.sets.sizes()), self.extraction.instances.iris
        if not len(instances):
            raise SourceError(
                "The sources have no instances with features: no individual has a chosen property with a "
                "named value. literals=True (--literals) counts literal values too."
            )
        return Candidates([iris[it] for it in instances.tolist()], Sets.singletons(instances))

    def refuse_empty(self, operand: Array, name: str) -> None:
        if not len(self.features.sets[operand[0]]):
            raise TermError(f"{name} has no features, so nothing is similar to it.")
