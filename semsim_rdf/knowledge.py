"""All that the sources say, worked out when it is first needed."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from . import stored, weights
from .errors import SourceError, TermError, warn
from .extraction.edges import Edges
from .extraction.features import FeatureChoice, Features, find_features
from .extraction.nodes import Nodes
from .extraction.structure import Annotations, Concepts, Structure
from .hierarchy import Hierarchy
from .measures import WEIGHTINGS
from .names import Names
from .namespaces import TYPE
from .reading import Reading, ReadingOptions
from .sets import Sets
from .taxonomy import Taxonomy
from .text import counted
from .triples import Mask
from .weights import Weights

_FROM_ANNOTATIONS = {"af": weights.annotation_frequency, "cf": weights.concept_frequency}
_FROM_TAXONOMY = {"td": weights.top_down, "iic": weights.intrinsic}
_ENOUGH_RESOURCES = 100


class Knowledge:
    def __init__(self, reading: Reading, options: ReadingOptions) -> None:
        self.reading, self.options, self.triples = reading, options, reading.triples
        self.names = Names(self.triples, options.language)
        self.nodes = Nodes(self.triples, self.names, options.hierarchy_property)
        self.structure = Structure(self.nodes, options)
        self.has_taxonomy = bool(self.structure.is_concept.any())
        self._weights: dict[str, Weights] = {}
        self._features: dict[FeatureChoice, Features] = {}

    @cached_property
    def taxonomy(self) -> Taxonomy:
        if not self.has_taxonomy:
            raise self.empty_taxonomy()
        return self.structure.concepts.taxonomy

    def empty_taxonomy(self) -> SourceError:
        return SourceError(
            "The taxonomy is empty: the sources have no concepts. Add the source that has the classes "
            "(owl:Class, rdfs:subClassOf) or the SKOS concepts (skos:Concept, skos:broader). "
            "In rdflib, query the graph or dataset that has them, or attach a model."
        )

    @cached_property
    def annotations(self) -> Annotations:
        """For calls that cannot do without them; `structure.annotations` is empty instead."""
        if self.taxonomy and not self.structure.annotations.iris:
            raise self.structure.missing_annotations()
        return self.structure.annotations

    @cached_property
    def resource_index(self) -> dict[str, int]:
        return {iri: position for position, iri in enumerate(self.structure.annotations.iris)}

    @cached_property
    def annotations_carry_weights(self) -> bool:
        resources = len(self.structure.annotations.iris)
        return resources >= _ENOUGH_RESOURCES or (
            resources > 0 and self._enough_concepts(self.corpus.used_concepts)
        )

    @cached_property
    def has_collection(self) -> bool:
        """Whether there are resources to rank, beyond a few individuals that an ontology happens to have."""
        structure = self.structure
        typed = structure.properties == [TYPE]
        return (
            self.annotations_carry_weights
            if typed
            else bool(structure.annotations.iris or structure.annotations_failed)
        )

    def unknown_annotations(self) -> str | None:
        values = self.structure.unknown_values()
        if not len(values) or not self.structure.annotations.iris:
            return None
        return (
            f"Left out {counted(len(values), 'annotation')} with a concept that the taxonomy lacks, "
            f"such as {min(self.triples.texts(values))}. validate lists them all."
        )

    def concept(self, name: str) -> int:
        index = self.taxonomy.index
        return index[name if name in index else self.resolve(name, [self.structure.is_concept], "concept")]

    def canonical(self, iri: str) -> str:
        """Of equivalent concepts, the one that we list; any other term as it is."""
        taxonomy = self.structure.concepts.taxonomy
        return taxonomy.iris[taxonomy.index[iri]] if iri in taxonomy.index else iri

    def resolve(self, name: str, choices: Sequence[Mask], kind: str) -> str:
        """The IRI that a name means, looked for in each mask in turn."""
        for among in choices:
            if self.names.matches(name, among):
                return self.names.resolve(name, among, kind, self.canonical)
        if len(others := self.names.matches(name, self.triples.named & ~self.nodes.reserved)) == 1:
            raise TermError(
                f"Unknown {kind} {name!r}: {self.names.show(others[0])} {self._what_else(others[0])}."
            )
        return self.names.resolve(name, choices[-1], kind)

    def _what_else(self, iri: str) -> str:
        nodes, structure, term = self.nodes, self.structure, self.triples.find(iri)
        if nodes.deprecated[term] and not nodes.individuals[term]:
            successors = self.triples.texts(structure.successors(Edges(term, term)).targets)
            return "is deprecated" + (
                f", and replaced by {', '.join(map(self.names.show, successors))}" * bool(successors)
            )
        kinds = {
            "is unsatisfiable": nodes.unsatisfiable,
            "is a concept, which this measure does not compare": structure.is_concept,
            "is a resource. Take semsim or bma, whose concept_measure can be any for concepts": nodes.individuals,
            "lies outside the chosen root": nodes.possible_concepts & ~structure.under_root,
            "is a property": nodes.properties,
            "is a class that annotates nothing, and so is no part of the taxonomy": nodes.classes,
        }
        return next(
            (text for text, mask in kinds.items() if mask[term]), "is in the sources, but as something else"
        )

    def members(self, name: str) -> Mask:
        """What falls under a class or concept: instances, concepts, and resources annotated with those."""
        nodes, structure = self.nodes, self.structure
        groups = nodes.possible_concepts | self.triples.mask(nodes.types.targets) & self.triples.named
        iri = self.resolve(name, [groups], "class")
        under = nodes.all_edges.reversed().spread(nodes.only(iri))
        resources, concepts = structure.successors(structure.stated)
        typed = nodes.of_type(iri)
        return typed | under | self.triples.mask(resources[under[concepts]])

    @cached_property
    def default_weighting(self) -> str:
        if self.uses_stored("af"):
            # Storing weights must not change the default where the annotations were too few for it.
            reader = stored.WeightsReader(self.names, self.taxonomy, "af")
            resources, used = reader.count("resourceCount"), reader.count("usedConceptCount")
            if not resources or not used or resources >= _ENOUGH_RESOURCES or self._enough_concepts(used):
                return "af"
        return "af" if self.annotations_carry_weights else "iic"

    def _enough_concepts(self, used: int) -> bool:
        return 2 * used >= len(self.taxonomy)

    def uses_stored(self, weighting: str) -> bool:
        return (
            self.options.stored_weights
            and weighting in _FROM_ANNOTATIONS
            and stored.has_weights(self.names, weighting)
        )

    def weights(self, weighting: str | None) -> Weights:
        weighting = weighting or self.default_weighting
        if weighting not in self._weights:
            self._weights[weighting] = (self._stored if self.uses_stored(weighting) else self._computed)(
                weighting
            )
        return self._weights[weighting]

    def weight_rows(self) -> Iterator[stored.Row]:
        """The stored form of every weighting that applies, computed afresh."""
        annotated = bool(self.structure.annotations.iris)
        if self.structure.annotations_failed:
            warn(f"There are no AF or CF weights. {self.structure.missing_annotations()}")
        for weighting in WEIGHTINGS:
            if annotated or weighting in _FROM_TAXONOMY:
                corpus = self.corpus if weighting in _FROM_ANNOTATIONS else None
                yield from stored.write_weights(self.taxonomy, weighting, self._computed(weighting), corpus)

    @cached_property
    def corpus(self) -> stored.Corpus:
        iris, sets = self.annotations.iris, self.annotations.sets
        used = len(self.taxonomy.hierarchy.plan_rows(sets)[0]) - 1
        schema, _ = self.structure.in_order(np.flatnonzero(self.structure.schema))
        return stored.Corpus(
            len(iris), len(sets.items), used, self.taxonomy.fingerprint_of(iris, sets), schema
        )

    def is_outdated(self, found: stored.StoredWeights) -> bool:
        """Whether there are annotations, and the weights were counted on others."""
        return bool(
            found.counted_on
            and self.structure.annotations.iris
            and found.counted_on != self.corpus.fingerprint
        )

    def features(self, choice: FeatureChoice) -> Features:
        if choice not in self._features:
            self._features[choice] = find_features(self.structure, choice)
        return self._features[choice]

    @cached_property
    def classes(self) -> Concepts:
        """What instances hang in: the taxonomy, unless their classes were all left out of it as a schema."""
        nodes, structure, types = self.nodes, self.structure, self._typings.targets
        if structure.schema[types].any() and not structure.is_concept[types].any():
            classes = nodes.classes & (structure.is_concept | structure.schema)
            return structure.build(classes, nodes.all_edges.within(nodes.classes))
        return structure.concepts

    @cached_property
    def _typings(self) -> Edges:
        return self.structure.successors(
            self.nodes.types.where(self.nodes.individuals[self.nodes.types.sources])
        )

    @cached_property
    def instance_hierarchy(self) -> tuple[Hierarchy, np.ndarray]:
        """`classes` with each individual one edge under each of its own, or the root; and each term's node, or -1."""
        (taxonomy, node_of), nodes = self.classes, self.nodes
        _, individuals = self.structure.in_order(np.flatnonzero(nodes.individuals))
        types = self._typings.where(node_of[self._typings.targets] >= 0)
        untyped = individuals[~self.triples.mask(types.sources)[individuals]]
        node_of = node_of.copy()
        node_of[individuals] = np.arange(len(taxonomy), len(taxonomy) + len(individuals))
        above = taxonomy.hierarchy.parents
        children = np.concatenate((above.owners(), node_of[types.sources], node_of[untyped]))
        parents = np.concatenate((above.items, node_of[types.targets], np.zeros_like(untyped)))
        return Hierarchy(Sets.from_pairs(children, parents, len(taxonomy) + len(individuals))), node_of

    def _computed(self, weighting: str) -> Weights:
        if weighting in _FROM_TAXONOMY:
            return _FROM_TAXONOMY[weighting](self.taxonomy.hierarchy)
        return _FROM_ANNOTATIONS[weighting](self.taxonomy.hierarchy, self.annotations.sets)

    def _stored(self, weighting: str) -> Weights:
        found = stored.WeightsReader(self.names, self.taxonomy, weighting).read()
        if self.is_outdated(found) and not any(map(self.uses_stored, self._weights)):
            warn(
                f"The stored {weighting.upper()} weights were counted on other annotations than these, and are "
                "used as they are. To count on these, annotate again, or pass stored_weights=False."
            )
        return found.weights
