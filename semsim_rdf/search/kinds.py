"""Compare concepts, or sets of concepts."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..core.sets import NO_ITEMS, Sets, WeightedSet
from ..errors import OptionError, TermError
from ..extract.weighted_annotations import weighted_annotations
from ..kernels.compiling import Array
from ..measures.concept_scorer import ConceptScorer
from ..rdf.namespaces import ROOT
from ..rdf.triples import Mask
from .comparer import Candidates, Comparer


class OfConcepts(Comparer):
    """A measure on paths takes instances too."""

    kind = "concept"
    scorer: ConceptScorer

    def find(self, iri: str) -> Array | None:
        extraction = self.extraction
        instance = extraction.instance(iri) if self.settings.row.on_paths else None
        if instance is None or iri in extraction.concepts.taxonomy.index:
            return extraction.concept_alone(iri)
        return np.array([~instance], np.int32)

    def of_concepts(self, concepts: Array) -> Array:
        if len(concepts) != 1:
            name = self.settings.measure
            raise TermError(
                f"{name} compares two concepts. For lists, take bma or semsim with concept_measure={name}."
            )
        return concepts

    @cached_property
    def nameable(self) -> Sequence[Mask]:
        concepts, individuals = self.extraction.is_concept, self.extraction.nodes.individuals
        return (concepts, concepts | individuals) if self.settings.row.on_paths else (concepts,)

    @cached_property
    def everything(self) -> Candidates:
        self.extraction.require_taxonomy()
        taxonomy = self.extraction.corpus.taxonomy
        concepts = taxonomy.by_iri[taxonomy.by_iri != taxonomy.index.get(ROOT, -1)]
        return Candidates([taxonomy.iris[it] for it in concepts.tolist()], Sets.singletons(concepts))

    @property
    def comparable(self) -> Mask:
        return self.extraction.is_concept

    def candidates(self, among: Any = None, like: Array | None = None) -> Candidates:
        if like is None or like[0] >= 0 or not (among is None or isinstance(among, str)):
            return super().candidates(among)
        nodes = self.extraction.nodes
        wanted = nodes.individuals & nodes.described
        if among is not None:
            wanted &= self.lookup.members(among)
        iris, terms = nodes.data.in_order(np.flatnonzero(wanted))
        return Candidates(iris, Sets.singletons(~self.extraction.instance_of[terms]))

    def kinds_of(self, operands: Sets) -> list[bool]:
        return (operands.items < 0).tolist()

    def ic(self, concept: int) -> float:
        return float(self.extraction.weighing.weights(self.settings.weighting).ic[concept])

    def weight(self, concept: int) -> float:
        weighing = self.extraction.weighing
        weighting = self.settings.weighting or weighing.default
        if (weights := weighing.weights(weighting).weight) is None:
            raise OptionError(
                f"The weighting {weighting} gives concepts an IC but no weight. Ask for ic, or choose af, cf or td."
            )
        return float(weights[concept])

    def lcs(self, one: int, other: int) -> str:
        return self.scorer.lcs(one, other)


class OfSets(Comparer):
    """A resource stands for its annotations, and any other concept for the set of itself."""

    kind = "resource or concept"

    def find(self, iri: str) -> Array | None:
        extraction = self.extraction
        if (resource := extraction.resource_index.get(iri)) is not None:
            concepts = self._annotations[resource]
            if type(concepts) is WeightedSet:
                self.settings.require_weights(f"the annotations of {self.names.show(iri)}")
            return concepts
        if (concept := extraction.concept_alone(iri)) is not None:
            return concept
        term = extraction.triples.ids.get(iri)
        if term is None or not extraction.nodes.individuals[term]:
            return None
        if extraction.annotations_failed:
            raise extraction.missing_annotations()
        return NO_ITEMS

    def canonical(self, iri: str) -> str:
        return iri if iri in self.extraction.resource_index else super().canonical(iri)

    def of_concepts(self, concepts: Array) -> Array:
        return concepts

    @cached_property
    def _annotations(self) -> Sets:
        weights = dict(zip(self.settings.properties, self.settings.property_weights, strict=False))
        return weighted_annotations(self.extraction, weights)

    @property
    def comparable(self) -> Mask:
        return self.extraction.is_resource | self.nameable[-1] & ~self.extraction.is_concept

    @cached_property
    def nameable(self) -> Sequence[Mask]:
        concepts = self.extraction.is_concept
        either = concepts | self.extraction.is_resource
        return either, either | self.extraction.nodes.individuals

    @cached_property
    def everything(self) -> Candidates:
        corpus = self.extraction.corpus
        if not corpus.resources:
            raise self.extraction.missing_annotations()
        if self._annotations.weights is not None:
            self.settings.require_weights("the sources' annotations")
        return Candidates(corpus.resources, self._annotations)
