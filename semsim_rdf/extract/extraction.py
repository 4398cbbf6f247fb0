"""What a set of sources means. Each part is worked out when it is first needed."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.corpus import Corpus, Features, Instances
from ..core.sets import Sets
from ..errors import SourceError
from ..kernels.compiling import Array
from ..measures.settings import Settings
from ..measures.weightings import COUNTED_WEIGHTINGS, af_share
from ..rdf.names import Names
from ..rdf.namespaces import OBO_IN_OWL
from ..rdf.terms import obo_iri, split_literal
from ..rdf.triples import Ids, Mask
from ..read import Reading, ReadingOptions
from .annotations import find_annotations
from .concepts import Concepts, build_concepts, find_root, under_root
from .edges import Edges
from .features import FeatureChoice, find_features
from .instances import find_instances
from .nodes import Nodes
from .rules import TODAY, Rules
from .schema import schema_classes
from .stored_weights import has_weights, recorded_terms
from .strays import is_stray
from .weighing import Weighing

HOW_TO_CHOOSE = (
    "Choose with annotation_property= in semsim_rdf.load(), with --annotation-property, "
    'or in SPARQL with the option "annotation_property=NAME".'
)


class Extraction:
    """Builds the corpus that scorers see, and keeps what is needed to name its parts and to say what was left out."""

    def __init__(
        self,
        reading: Reading,
        options: ReadingOptions,
        rules: Rules = TODAY,
        stored: Sequence[str] = COUNTED_WEIGHTINGS,
    ) -> None:
        """`stored` names the weightings that are taken from the sources, if they hold them."""
        self.reading, self.options, self.rules, self.triples = reading, options, rules, reading.triples
        self.names = Names(self.triples, options.language)
        self.nodes = nodes = Nodes(reading, self.names, options.hierarchy_property, rules)
        self.root = options.root and find_root(nodes, options.root)
        self.in_scope = under_root(nodes, self.root)
        self.stored_weightings = [
            it for it in stored if options.stored_weights and has_weights(self.names, it)
        ]
        # Stored weights record which classes were left out. The same ones are left out with any other data.
        weighted, left_out = recorded_terms(self.triples, self.stored_weightings)
        left_out &= (nodes.classes & ~nodes.plain_concepts | ~nodes.has_edge) & ~weighted
        targets = nodes.possible_concepts & (self.in_scope | nodes.dead) & ~left_out
        self.stated = find_annotations(
            nodes, options.annotation_property, targets, not self.stored_weightings
        )

        pointed_at = self.triples.mask(Edges.join(self.stated.edges, *self.stated.rivals.values()).targets)
        used = (
            nodes.replacements.where(nodes.deprecated[nodes.replacements.sources]).spread(pointed_at)
            | weighted
        )
        # An instance that an annotation points at is a leaf under its classes.
        types = nodes.leaves_under(targets)
        self._leaves = nodes.most_specific(nodes.successors(types.where(used[types.sources])))
        used[self._leaves.targets] = True
        if self.root is None:
            left_out |= schema_classes(nodes, used, self.stated)
        # A concept that has annotations, but no edge and no use as a concept, is just a resource.
        only_resources = self.triples.mask(self.stated.edges.sources) & ~nodes.has_edge & ~used
        concepts = (nodes.plain_concepts | nodes.classes) & self.in_scope & ~nodes.dead
        # What is no concept only because it annotates nothing, and the classes among that.
        self.left_out = concepts & (left_out | only_resources)
        self.schema = self.left_out & nodes.classes & ~only_resources
        self.is_concept = concepts & ~self.left_out | self.triples.mask(self._leaves.sources)
        self.has_taxonomy = bool(self.is_concept.any())
        self._features: dict[FeatureChoice, Features] = {}
        # Whether some of the options were not given, and come from stored weights.
        self.has_recorded_options = False
        # What was left out, once the user has been told.
        self.warnings: list[str] | None = None
        # What later layers have built on this extraction, and keep for as long as it lives.
        self.kept: dict[Hashable, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"kept": {}}

    @cached_property
    def concepts(self) -> Concepts:
        concepts = build_concepts(self.nodes, self.is_concept, Edges.join(self.nodes.all_edges, self._leaves))
        self.names.share_labels(concepts.taxonomy.other_iris())
        return concepts

    @cached_property
    def is_resource(self) -> Mask:
        """The terms that have an annotation."""
        return self.triples.mask(*(edges.sources for edges in self._annotations.values()))

    @cached_property
    def _annotations(self) -> dict[str, Edges]:
        moved = {iri: self.nodes.successors(edges) for iri, edges in self.stated.by_property.items()}
        # An annotation with the root of an aspect says that nothing is known.
        informative = self.is_concept & ~self.nodes.only(*self.aspects)
        kept = {iri: edges.where(informative[edges.targets]) for iri, edges in moved.items()}
        return {iri: edges for iri, edges in kept.items() if len(edges.sources)}

    @cached_property
    def aspects(self) -> list[str]:
        """The roots of the Gene Ontology's aspects that are concepts here."""
        roots = self.triples.find(
            *self.rules.gene_ontology.aspects.values() if self.rules.gene_ontology else ()
        )
        return self.triples.texts(roots[self.is_concept[roots]])

    @cached_property
    def corpus(self) -> Corpus:
        """Without what depends on the scoring options; see `corpus_for`."""
        (taxonomy, concept_of), position = self.concepts, np.empty(len(self.is_concept), np.int32)
        iris, terms = self.triples.in_order(np.flatnonzero(self.is_resource))
        position[terms] = np.arange(len(terms))

        def as_sets(edges: Edges) -> Sets:
            return Sets.from_pairs(position[edges.sources], concept_of[edges.targets], len(iris))

        by_property = {iri: as_sets(edges) for iri, edges in self._annotations.items()}
        whole = (
            next(iter(by_property.values()))
            if len(by_property) == 1
            else as_sets(Edges.join(*self._annotations.values()))
        )
        return Corpus(taxonomy, iris, whole, by_property, tuple(taxonomy.index[iri] for iri in self.aspects))

    def corpus_for(self, settings: Settings) -> Corpus:
        """The corpus with the information content, instances and features that the measure needs."""
        on_features = settings.row.compares == "instances"
        return replace(
            self.corpus,
            ic=self.weighing.weights(settings.weighting).ic if settings.uses_ic else None,
            instances=self.instances if on_features or settings.row.on_paths else None,
            features=self.features(FeatureChoice.of(settings, self.nodes)) if on_features else None,
        )

    @cached_property
    def weighing(self) -> Weighing:
        return Weighing(self.corpus, self.names, self.rules, self.stored_weightings, self.missing_annotations)

    @cached_property
    def _instances(self) -> tuple[Instances, Ids]:
        return find_instances(self.nodes, self.concepts, self.schema)

    @property
    def instances(self) -> Instances:
        return self._instances[0]

    @property
    def instance_of(self) -> Ids:
        """For each term, its number among the instances, or -1."""
        return self._instances[1]

    def instance(self, iri: str) -> int | None:
        term = self.triples.ids.get(iri)
        return None if term is None or not self.nodes.individuals[term] else int(self.instance_of[term])

    def concept_alone(self, iri: str) -> Array | None:
        """The set that holds just this concept, or None if it is no concept."""
        self.require_taxonomy()
        concept = self.concepts.taxonomy.index.get(iri)
        return None if concept is None else self._singletons[concept]

    @cached_property
    def _singletons(self) -> Array:
        return np.arange(len(self.concepts.taxonomy), dtype=np.int32)[:, None]

    def features(self, choice: FeatureChoice) -> Features:
        if choice not in self._features:
            self._features[choice] = find_features(self.nodes, self.concepts, *self._instances, choice)
        return self._features[choice]

    @cached_property
    def resource_index(self) -> dict[str, int]:
        return {iri: position for position, iri in enumerate(self.corpus.resources)}

    @cached_property
    def has_collection(self) -> bool:
        """Whether there are resources to rank for a concept.

        The individuals of an ontology are none, nor are a few strays that some unknown property annotates.
        """
        if self.stated.are_types or (self.stated.are_guessed and self.has_few_annotations):
            return False
        return bool(self.stated.rivals or self.is_resource.any())

    @cached_property
    def has_few_annotations(self) -> bool:
        """Whether there are some, but so few that one more could change what the sources are taken for."""
        return bool(self.corpus.resources) and is_stray(af_share(self.corpus), 1)

    @cached_property
    def annotations_failed(self) -> bool:
        """Whether the sources seem to have annotations, and none could be used."""
        return bool(self.stated.rivals or (self.stated.by_property and not self.is_resource.any()))

    def unknown_values(self) -> Ids:
        """What annotations point at that the taxonomy lacks, once for each annotation."""
        return self.stated.values_in(~(self.is_concept | self.nodes.dead | self.outside_root))

    @cached_property
    def outside_root(self) -> Mask:
        """The concepts that the option `root` leaves out, with their instances."""
        outside, (things, classes) = self.nodes.possible_concepts & ~self.in_scope, self.nodes.instance_edges
        return (outside | self.triples.mask(things[outside[classes]])) & ~self.is_concept & ~self.nodes.dead

    @cached_property
    def replacements(self) -> dict[str, str]:
        """For each deprecated IRI that has just one live replacement, that concept."""
        nodes, texts = self.nodes, self.triples.texts
        terms = np.flatnonzero(nodes.deprecated).astype(np.int32)
        old, new = nodes.successors(Edges(terms, terms))
        pairs = set(zip(texts(old[self.is_concept[new]]), texts(new[self.is_concept[new]]), strict=True))
        counts = Counter(iri for iri, _ in pairs)
        # An OWL file may keep nothing of a merged term but its id.
        holders, ids = nodes.edges(OBO_IN_OWL + "hasAlternativeId")
        merged = zip(
            texts(ids[self.is_concept[holders]]), texts(holders[self.is_concept[holders]]), strict=True
        )
        found = {iri: holder for text, holder in merged if (iri := obo_iri(split_literal(text).text))}
        index = self.concepts.taxonomy.index
        return {iri: new for iri, new in (*found.items(), *pairs) if counts[iri] < 2 and iri not in index}

    def with_options(self, **options: Any) -> "Extraction":
        """The same sources, read with other options."""
        key = tuple(sorted(options.items()))
        if key not in self.kept:
            self.kept[key] = Extraction(self.reading, replace(self.options, **options), self.rules)
        return self.kept[key]

    def listed(self, counts: Mapping[str, int]) -> str:
        """Properties with their counts, the largest first."""
        ranked = sorted(counts.items(), key=lambda it: (-it[1], it[0]))
        return ", ".join(f"{self.names.short(iri)} ({count:,})" for iri, count in ranked)

    def require_taxonomy(self) -> None:
        if not self.has_taxonomy:
            raise self.empty_taxonomy()

    def empty_taxonomy(self) -> SourceError:
        return SourceError(
            "The taxonomy is empty: the sources have no concepts. Add the source that has the classes "
            "(owl:Class, rdfs:subClassOf) or the SKOS concepts (skos:Concept, skos:broader), or name the "
            "property that leads from a concept to a broader one with hierarchy_property= (--hierarchy-property). "
            "In rdflib, query the graph or dataset that has them, or attach a model."
        )

    def missing_annotations(self) -> SourceError:
        """Why there are no annotations."""
        if not self.has_taxonomy:
            return self.empty_taxonomy()
        if self.stated.rivals:
            counts = {iri: len(edges.sources) for iri, edges in self.stated.rivals.items()}
            return SourceError(
                f"Several properties point at concepts: {self.listed(counts)}. None is used. {HOW_TO_CHOOSE}"
            )
        if self.stated.by_property:
            theirs, ours = min(self.triples.texts(self.stated.edges.targets)), self.corpus.taxonomy.iris[-1]
            return SourceError(
                f"No annotation points at a concept of the taxonomy. The annotations have {theirs}, "
                f"for example, and the taxonomy has {ours}."
            )
        return SourceError(
            "The sources have no annotations: no resource points at a concept. Add the source that has them. "
            "If concepts are to be annotated with other concepts, name the property with annotation_property=."
        )
