"""What classes and instances have by OWL restrictions."""

import numpy as np

from ..core.hierarchy import Hierarchy
from ..core.inheritance import Inheritance, refuse_too_many
from ..core.sets import NO_ITEMS, Sets, distinct
from ..rdf.namespaces import OWL, RDF, RDFS
from ..rdf.triples import Ids
from .concepts import build_concepts
from .edges import Edges
from .nodes import Nodes
from .statements import Rows, Statements

_TO_MEMBERS = (OWL + "intersectionOf", RDF + "first", RDF + "rest")
_TO_ALTERNATIVES = (OWL + "unionOf", OWL + "oneOf")


class Restrictions:
    """Each of `rows` is a restriction with a path and a value that it requires."""

    def __init__(self, nodes: Nodes, statements: Statements) -> None:
        self._nodes, count = nodes, len(nodes.data.terms)
        self.rows = rows = _required(nodes, statements)
        self._classes, self.class_of = Hierarchy(Sets.of((NO_ITEMS,))), np.full(count, -1, np.int32)
        self._held = self._types = Edges.join()
        if not len(rows.owners):
            return
        # A restriction that has an IRI is a class like any other.
        members = nodes.classes | nodes.data.mask(rows.owners[nodes.ordinary[rows.owners]])
        taxonomy, self.class_of = build_concepts(nodes, members, nodes.class_edges)
        self._classes, types = taxonomy.hierarchy, nodes.types.where(nodes.individuals[nodes.types.sources])
        self._types = Edges(types.sources, self.class_of[types.targets]).where(members[types.targets])
        # Rows get numbers past those of the terms, so that edges can lead to them.
        to_rows = rows.owners, count + np.arange(len(rows.owners), dtype=np.int32)
        passable = np.concatenate((nodes.anonymous, np.zeros(len(rows.owners), bool)))
        holders, ends = Edges.join(nodes.subclass_edges, types, to_rows).through(passable)
        # From each class or instance to the rows that it has under no other class's name.
        self._held = Edges(holders, ends - count).where(ends >= count)

    def inheritance(self, feature_of: Ids) -> Inheritance:
        """`feature_of` gives each row's feature, or -1 to leave the row out."""
        classes, features = self.class_of[self._held.sources], feature_of[self._held.targets]
        stated = Edges(classes, features).where((classes >= 0) & (features >= 0))
        return Inheritance(self._classes, Sets.from_pairs(*stated, len(self._classes)))

    def of_instances(self, feature_of: Ids) -> Edges:
        """From each instance to the features that it inherits."""
        instances, types = self._types
        classes = distinct(types)
        of_class = self.inheritance(feature_of).handed_down(classes)
        places = classes.searchsorted(types)
        refuse_too_many(int(of_class.sizes()[places].sum()))
        found, direct = of_class.take(places), Edges(self._held.sources, feature_of[self._held.targets])
        return Edges.join(
            (instances[found.owners()], found.items),
            direct.where(self._nodes.individuals[direct.sources] & (direct.targets >= 0)),
        )


def _required(nodes: Nodes, statements: Statements) -> Rows:
    """Each restriction with each named part that its filler requires. `owl:Thing` and datatypes are no values."""
    data = nodes.data
    property_of = np.full(len(data.terms), -1, np.int32)
    restricted, properties = nodes.edges(OWL + "onProperty")
    property_of[restricted] = properties
    is_value = ~(nodes.reserved | nodes.of_type(RDFS + "Datatype"))
    required = Edges.join(nodes.edges(OWL + "hasValue"), nodes.fillers.where(is_value[nodes.fillers.targets]))
    owners, values = required.where(property_of[required.sources] >= 0)
    stated, is_nested = Rows(owners, property_of[owners], values), nodes.anonymous[values]
    if not is_nested.any():
        return stated
    # A union or an enumeration requires a member only if it has no other.
    cells, rests = nodes.edges(RDF + "rest")
    is_last = data.mask(cells[nodes.only(RDF + "nil")[rests]])
    to_required = nodes.only(*_TO_MEMBERS)[data.predicates]
    to_required |= nodes.only(*_TO_ALTERNATIVES)[data.predicates] & is_last[data.objects]
    steps = Rows.join(stated, Rows.of(data).where(to_required))
    nested = statements.follow(owners[is_nested], steps, nodes.anonymous, _TO_MEMBERS + _TO_ALTERNATIVES)
    return Rows.join(stated.where(~is_nested), nested.where(is_value[nested.values]))
