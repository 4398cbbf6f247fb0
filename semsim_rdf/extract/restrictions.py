"""What classes and instances have by OWL restrictions."""

import numpy as np

from ..core.hierarchy import Hierarchy
from ..core.inheritance import Fillers, Inheritance, refuse_too_many
from ..core.sets import NO_ITEMS, Sets, distinct
from ..rdf.namespaces import OWL, RDF, RDFS
from ..rdf.triples import Ids
from .concepts import build_concepts
from .edges import Edges
from .nodes import Nodes
from .statements import Rows, Statements
from .unions import find_unions

_TO_MEMBERS = (OWL + "intersectionOf", OWL + "unionOf", OWL + "oneOf", RDF + "first", RDF + "rest")


class Restrictions:
    """Each of `rows` is a restriction with a path and a value that it requires."""

    def __init__(self, nodes: Nodes, statements: Statements) -> None:
        self._nodes, count = nodes, len(nodes.data.terms)
        stated, parts = _required(nodes, statements)
        unions = find_unions(nodes, stated, parts)
        self.rows = rows = Rows.join(parts, unions.rows)
        # From the row of each union to the rows of its members.
        self.alternatives = Edges(len(parts.owners) + unions.members.sources, unions.members.targets)
        self._classes, self.class_of = Hierarchy(Sets.of((NO_ITEMS,))), np.full(count, -1, np.int32)
        self._held = self._types = self._listed = Edges.join()
        if not len(rows.owners):
            return
        # A restriction that has an IRI is a class like any other, and so is a union.
        members = nodes.classes | nodes.data.mask(
            rows.owners[nodes.ordinary[rows.owners]], unions.rows.values
        )
        edges = Edges.join(nodes.class_edges, unions.edges.within(members))
        taxonomy, self.class_of = build_concepts(nodes, members, edges)
        self._classes, types = taxonomy.hierarchy, nodes.types.where(nodes.individuals[nodes.types.sources])
        # From each instance to its classes, and from each other member of a union to the union.
        self._types, self._listed = (
            Edges(terms, self.class_of[above]).where(members[above])
            for terms, above in (types, unions.edges.where(~members[unions.edges.sources]))
        )
        # Rows get numbers past those of the terms, so that edges can lead to them.
        places = np.delete(np.arange(len(rows.owners), dtype=np.int32), self.alternatives.targets)
        to_rows = rows.owners[places], count + places
        passable = np.concatenate((nodes.anonymous, np.zeros(len(rows.owners), bool)))
        holders, ends = Edges.join(nodes.subclass_edges, types, to_rows).through(passable)
        # From each class or instance to the rows that it has under no other class's name.
        self._held = Edges(holders, ends - count).where(ends >= count)

    def inheritance(self, feature_of: Ids, fillers: Fillers | None = None) -> Inheritance:
        """`feature_of` gives each row's feature, or -1 to leave the row out."""
        classes, features = self.class_of[self._held.sources], feature_of[self._held.targets]
        stated = Edges(classes, features).where((classes >= 0) & (features >= 0))
        return Inheritance(self._classes, Sets.from_pairs(*stated, len(self._classes)), fillers)

    def of_instances(self, feature_of: Ids, fillers: Fillers | None = None) -> Edges:
        """From each instance to the features that it inherits."""
        instances, types = self._types
        classes = distinct(types)
        of_class = self.inheritance(feature_of, fillers).handed_down(classes)
        places = classes.searchsorted(types)
        refuse_too_many(int(of_class.sizes()[places].sum()))
        found, direct = of_class.take(places), Edges(self._held.sources, feature_of[self._held.targets])
        return Edges.join(
            (instances[found.owners()], found.items),
            direct.where(self._nodes.individuals[direct.sources] & (direct.targets >= 0)),
        )

    def fillers(self, feature_of: Ids, path_of: Ids, value_of: Ids, first_of: Ids) -> Fillers | None:
        """`value_of` gives each feature's value, and `first_of` the term that stands for a term's equals."""
        nodes, rows, count = self._nodes, self.rows, len(first_of)
        is_filler = ~nodes.data.mask(nodes.edges(OWL + "hasValue").sources)[rows.owners] & (feature_of >= 0)
        classes = np.flatnonzero(self.class_of >= 0).astype(np.int32)
        # Of the classes that are one value, the lowest stands for it, so that no value implies itself.
        lowest, class_of = np.full(count, -1, np.int32), np.full(len(value_of), -1, np.int32)
        np.maximum.at(lowest, first_of[classes], self.class_of[classes])
        class_of[feature_of[is_filler]] = lowest[value_of[feature_of[is_filler]]]
        if class_of.max(initial=-1) < 0:
            return None
        parents = self._classes.parents.take(self.class_of[classes])
        terms, above = Edges.join(self._types, self._listed, (classes[parents.owners()], parents.items))
        unions = Edges(*(feature_of[end] for end in self.alternatives))
        plain = np.setdiff1d(np.arange(len(value_of), dtype=np.int32), unions.sources)
        members = Edges.join((plain, plain), unions.where(unions.targets >= 0))
        above_values = Sets.from_pairs(first_of[terms], above, count).take(value_of)
        return Fillers(path_of, class_of, above_values, Sets.from_pairs(*members, len(value_of)))


def _required(nodes: Nodes, statements: Statements) -> tuple[Rows, Rows]:
    """Each restriction with its filler, and with each named part of that. `owl:Thing` and datatypes are no values."""
    data = nodes.data
    property_of = np.full(len(data.terms), -1, np.int32)
    restricted, properties = nodes.edges(OWL + "onProperty")
    property_of[restricted] = properties
    is_value = ~(nodes.reserved | nodes.of_type(RDFS + "Datatype"))
    required = Edges.join(nodes.edges(OWL + "hasValue"), nodes.fillers.where(is_value[nodes.fillers.targets]))
    owners, values = required.where(property_of[required.sources] >= 0)
    stated, is_nested = Rows(owners, property_of[owners], values), nodes.anonymous[values]
    if not is_nested.any():
        return stated, stated
    steps = Rows.join(stated, Rows.of(data).where(nodes.only(*_TO_MEMBERS)[data.predicates]))
    nested = statements.follow(owners[is_nested], steps, nodes.anonymous, _TO_MEMBERS)
    return stated, Rows.join(stated.where(~is_nested), nested.where(is_value[nested.values]))
