"""The edges and types that the sources state, in whatever vocabulary or OWL form."""

from functools import cached_property

import numpy as np

from ..errors import OptionError
from ..rdf.names import Names
from ..rdf.namespaces import (
    OURS,
    OWL,
    RDF,
    RDFS,
    SKOS,
    STANDARD,
    TYPE,
)
from ..rdf.terms import split_literal
from ..rdf.triples import Mask
from ..rdf.vocabularies import GeneOntology
from ..read import Reading
from .edges import Edges
from .relations import Relations
from .rules import Rules

_RESERVED = STANDARD + OURS
_PROPERTY_KINDS = (
    "Object Datatype Annotation Ontology Functional InverseFunctional Transitive Symmetric Asymmetric "
    "Reflexive Irreflexive Deprecated"
)
_PROPERTY_TYPES = (RDF + "Property", *(f"{OWL}{kind}Property" for kind in _PROPERTY_KINDS.split()))


class Ontology:
    def __init__(
        self, reading: Reading, names: Names, hierarchy_properties: tuple[str, ...] | None, rules: Rules
    ) -> None:
        self.names, self.rules, triples = names, rules, reading.triples
        named = np.flatnonzero(triples.named)
        reserved = named[[iri.startswith(_RESERVED) for iri in triples.texts(named)]]
        self.reserved = triples.mask(reserved)
        ours = triples.mask(reserved[[iri.startswith(OURS) for iri in triples.texts(reserved)]])
        typed, types = triples.pairs(TYPE)
        ours[typed[ours[types]]] = True
        # Our own output is never read as data.
        self.data = triples.without(ours)
        rows = (
            triples.where(np.zeros(len(triples), bool)) if reading.table_rows is None else reading.table_rows
        )
        self.table_rows = rows.without(ours)
        self.ordinary = triples.named & ~self.reserved & ~ours
        self._hierarchy_properties = hierarchy_properties

    def edges(self, *predicates: str) -> Edges:
        return Edges.join(self.data.pairs(*predicates), self.table_rows.pairs(*predicates))

    def only(self, *terms: str) -> Mask:
        return self.data.mask(self.data.find(*terms))

    def with_sub_properties(self, *predicates: str) -> list[str]:
        found = self.edges(RDFS + "subPropertyOf").reversed().spread(self.only(*predicates))
        return self.data.texts(np.flatnonzero(found))

    def of_type(self, *classes: str) -> Mask:
        """The members of the classes and of their subclasses."""
        wanted = self.subclass_edges.reversed().spread(self.only(*classes))
        return self.data.mask(self.types.sources[wanted[self.types.targets]])

    def find_properties(self, names: tuple[str, ...]) -> list[str]:
        return [self.names.resolve(name, self.properties, "property") for name in names]

    @cached_property
    def subclass_edges(self) -> Edges:
        """What each class, named or not, is directly under: its equivalents and intersection's members too."""
        cells = Edges.join(self.edges(RDF + "first"), self.edges(RDF + "rest"))
        intersections = self.edges(OWL + "intersectionOf")
        in_intersection = self.edges(RDF + "rest").spread(self.data.mask(intersections.targets))
        return Edges.join(
            self.edges(*self.with_sub_properties(RDFS + "subClassOf")),
            self.edges(OWL + "equivalentClass").both_ways(),
            intersections,
            cells.where(in_intersection[cells.sources]),
        )

    @cached_property
    def types_within(self) -> Edges:
        """From a node to the named members of an intersection that is its type."""
        stated, onward = self.edges(TYPE), self.subclass_edges
        entries = stated.where(self.anonymous[stated.targets] & ~self.anonymous[stated.sources])
        if not len(entries.sources):
            return entries
        return (
            Edges.join(entries, onward.where(self.anonymous[onward.sources]))
            .through(self.anonymous)
            .within(self.ordinary)
        )

    @cached_property
    def types(self) -> Edges:
        return Edges.join(*map(self.types_by, self.rules.known.types))

    def types_by(self, iri: str) -> Edges:
        return Edges.join(self.edges(iri), *[self.types_within] * (iri == TYPE))

    @cached_property
    def anonymous(self) -> Mask:
        """Blank nodes, and the cells of lists even if they have an IRI."""
        return self.data.blank | self.data.mask(self.edges(RDF + "first").sources)

    @cached_property
    def class_edges(self) -> Edges:
        """From each named class to those it is under."""
        return self.subclass_edges.through(self.anonymous).within(self.ordinary)

    @cached_property
    def relations(self) -> Relations:
        return Relations(self._hierarchy_properties, self.names, self.properties, self.rules)

    @cached_property
    def relation_edges(self) -> dict[str, Edges]:
        """The upward edges of each further relation that gives any."""
        relations, go = self.relations, self.rules.gene_ontology
        found = {iri: self._edges_of_relation(iri) for iri in relations.up}
        found |= {iri: self._edges_of_relation(iri).reversed() for iri in relations.down}
        for iri, edges in found.items() if relations.are_named else ():
            if not len(edges.sources) and self.data.used_as_predicate[self.data.ids[iri]]:
                raise OptionError(f"The hierarchy_property {self.names.show(iri)} joins no two named nodes.")
        if go and not relations.are_named and go.part_of in self.data.ids:
            found[go.part_of] = self._within_one_aspect(go)
        return {iri: edges for iri, edges in found.items() if len(edges.sources)}

    def _edges_of_relation(self, iri: str) -> Edges:
        """Those that are stated directly, and those stated as restrictions of classes."""
        if iri not in self.data.ids:
            return Edges.join()
        kinds, above = self.with_sub_properties(iri), self.subclass_edges
        restrictions, properties = self.edges(OWL + "onProperty")
        chosen = self.data.mask(restrictions[self.only(*kinds)[properties]])
        if not chosen.any():
            return self.edges(*kinds).within(self.ordinary)
        reached = above.through(self.anonymous & ~chosen)
        onward = Edges.join(
            reached.where(self.ordinary[reached.sources] & chosen[reached.targets]),
            self.fillers.where(chosen[self.fillers.sources]),
            above.where(self.anonymous[above.sources]),
        )
        return Edges.join(self.edges(*kinds), onward.through(self.anonymous)).within(self.ordinary)

    def _within_one_aspect(self, go: GeneOntology) -> Edges:
        classes = np.flatnonzero(self.data.mask(*self.class_edges))
        is_term = self.data.mask(classes[[iri.startswith(go.terms) for iri in self.data.texts(classes)]])
        edges = self._edges_of_relation(go.part_of).within(is_term) if is_term.any() else Edges.join()
        for root in go.aspects.values() if len(edges.sources) else ():
            inside = self.class_edges.reversed().spread(self.only(root))
            edges = edges.where(inside[edges.sources] == inside[edges.targets])
        return edges

    @cached_property
    def fillers(self) -> Edges:
        """From each restriction to the class of which it requires some members, or one or more."""
        restrictions, counts = self.edges(OWL + "minQualifiedCardinality", OWL + "qualifiedCardinality")
        positive = [bool(split_literal(count).text.strip("+0 ")) for count in self.data.texts(counts)]
        counted, is_positive = (
            self.edges(OWL + "onClass"),
            self.data.mask(restrictions[np.array(positive, bool)]),
        )
        return Edges.join(self.edges(OWL + "someValuesFrom"), counted.where(is_positive[counted.sources]))

    @cached_property
    def skos_edges(self) -> Edges:
        mappings = set(self.with_sub_properties(SKOS + "broadMatch", SKOS + "narrowMatch"))
        up, down = (
            self.edges(*set(self.with_sub_properties(SKOS + name, f"{SKOS}{name}Transitive")) - mappings)
            for name in ("broader", "narrower")
        )
        return Edges.join(up, down.reversed()).through(self.data.blank).within(self.ordinary)

    def hierarchy_properties(self) -> list[str]:
        """Those that the sources use."""
        names = (SKOS + name + form for name in ("broader", "narrower") for form in ("", "Transitive"))
        known = self.with_sub_properties(
            RDFS + "subClassOf", OWL + "equivalentClass", OWL + "intersectionOf", *names
        )
        used = [
            iri
            for iri in known
            if self.data.used_as_predicate[self.data.ids[iri]] and not iri.endswith("Match")
        ]
        return sorted({*used, *self.relation_edges})

    @cached_property
    def all_edges(self) -> Edges:
        edges = Edges.join(self.class_edges, self.skos_edges, *self.relation_edges.values())
        return edges.where(edges.sources != edges.targets)

    @cached_property
    def has_edge(self) -> Mask:
        return self.data.mask(*self.all_edges)

    @cached_property
    def top_concepts(self) -> Edges:
        """From each top concept to its scheme."""
        return Edges.join(self.edges(SKOS + "topConceptOf"), self.edges(SKOS + "hasTopConcept").reversed())

    @cached_property
    def properties(self) -> Mask:
        related = self.edges(RDFS + "subPropertyOf", OWL + "equivalentProperty", OWL + "inverseOf")
        described = (
            self.edges(RDFS + "domain", RDFS + "range").sources,
            self.edges(OWL + "onProperty").targets,
        )
        stated = (
            self.data.mask(*related, *described, self.table_rows.predicates) | self.data.used_as_predicate
        )
        return (self.of_type(*_PROPERTY_TYPES) | stated) & self.data.named
