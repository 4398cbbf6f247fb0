"""The features of instances and classes: pairs of a property and a value, after Likavec, Lombardi and Cena (2019)."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..core.corpus import Features, Instances
from ..core.hierarchy import new_walk, reachable
from ..core.sets import Sets, distinct
from ..measures.settings import Settings
from ..rdf.namespaces import OWL, RDF, RDFS, TYPE
from ..rdf.triples import Ids, Mask
from .concepts import Concepts
from .edges import Edges
from .inverses import Inverses
from .literal_values import find_quantities, literal_value
from .nodes import Nodes
from .restrictions import Restrictions
from .statements import Rows, Statements


class FeatureChoice(NamedTuple):
    properties: tuple[str, ...] = ()
    exclude_properties: tuple[str, ...] = ()
    literals: bool = False
    # Whether numbers and dates match in part.
    quantities: bool = False

    @classmethod
    def of(cls, settings: Settings, nodes: Nodes) -> "FeatureChoice":
        drops_type = settings.hierarchy == "without-type" and TYPE in nodes.data.ids
        excluded = settings.exclude_properties + (TYPE,) * drops_type
        return cls(
            settings.properties, excluded, settings.literals, settings.literals and bool(settings.inner)
        )


def find_features(
    nodes: Nodes, concepts: Concepts, instances: Instances, instance_of: Ids, choice: FeatureChoice
) -> Features:
    """`instance_of` gives each term's number among the instances."""
    data, inverses, triples = nodes.data, Inverses(nodes), Rows.of(nodes.data)
    sought = ~data.blank if choice.literals else data.named
    statements = Statements(nodes, sought, nodes.individuals, Rows.join(triples, inverses.turned(triples)))
    restrictions = Restrictions(nodes, statements)
    stated = _stated(nodes, statements, restrictions, inverses)
    rows = Rows.join(stated, restrictions.rows)
    counts = _chosen_paths(nodes, statements, inverses, choice)[rows.paths]
    counts &= (sought & ~nodes.only(RDF + "nil"))[rows.values]
    counts &= ~nodes.reserved[rows.values] | (rows.paths != data.ids.get(TYPE, -1))
    paths, values = rows.paths[counts], rows.values[counts]
    first_of, literals = _first_equals(nodes, concepts, values)

    names, paths = _number_paths(nodes, statements, inverses, paths)
    _, ordered_values = data.in_order(distinct(first_of[data.mask(values)]))
    rank = np.empty(len(data.terms), np.int32)
    rank[ordered_values] = np.arange(len(ordered_values))
    feature_of = np.full(len(counts), -1, np.int32)
    keys, feature_of[counts] = np.unique(paths << 32 | rank[first_of][values], return_inverse=True)
    path_of, value_of = (keys >> 32).astype(np.int32), ordered_values[keys & 0xFFFFFFFF]
    of_stated, of_restriction = np.split(feature_of, [len(stated.owners)])

    inheritance = restrictions.inheritance(of_restriction)
    own = Edges(stated.owners, of_stated).where(of_stated >= 0)
    holders, held = Edges.join(own, restrictions.of_instances(of_restriction))
    sets = Sets.from_pairs(instance_of[holders], held, len(instances.iris))

    texts, quantities = data.texts(value_of), None
    if choice.quantities:
        quantities = find_quantities(path_of.tolist(), texts, list(map(literals.get, value_of.tolist())))
    owners = _owners(nodes, instances, instance_of, restrictions.class_of, len(inheritance.classes))
    return Features(sets, inheritance, *owners, path_of, texts, concepts.of_term[value_of], names, quantities)


def _stated(nodes: Nodes, statements: Statements, restrictions: Restrictions, inverses: Inverses) -> Rows:
    """What is said of instances, from either end."""
    listed = Rows.of(nodes.table_rows)
    listed = listed.where(~nodes.only(*nodes.rules.known.types)[listed.paths])
    # A wine that inherits its maker is one of that maker's wines.
    _, paths, values = restrictions.rows
    last_turns = (inverses.inverse_of >= 0)[statements.last_steps()]
    turns = last_turns[paths] & (paths < len(nodes.data.terms)) & nodes.individuals[values]
    heirs, places = restrictions.of_instances(np.where(turns, np.arange(len(turns), dtype=np.int32), -1))
    others = Rows.join(listed, inverses.turned(Rows.join(listed, Rows(heirs, paths[places], values[places]))))
    said = Rows(statements.owners, statements.paths, statements.values)
    # With an inverse, the way into a blank node has a way back, which says nothing.
    leads_back = (said.owners == said.values) & (said.paths >= len(nodes.data.terms))
    leads_back[leads_back] = last_turns[said.paths[leads_back]]
    return Rows.join(
        *(_typings(nodes, iri) for iri in nodes.rules.known.types if iri in nodes.data.ids),
        said.where(~leads_back),
        others.where(nodes.individuals[others.owners]),
    )


def _owners(
    nodes: Nodes, instances: Instances, instance_of: Ids, class_of: Ids, classes: int
) -> tuple[Ids, Ids]:
    """`owner_of` and `node_of`, as `Features` has them."""
    count, terms = len(instances.iris), np.flatnonzero(class_of >= 0)
    owner_of = np.full(len(class_of), count + classes, np.int32)
    owner_of[terms] = count + class_of[terms]
    node_of = np.concatenate((len(instances.classes) + np.arange(count), np.zeros(classes + 1, int)))
    found = [instances.classes.index.get(iri, 0) for iri in nodes.data.texts(terms)]
    np.maximum.at(node_of, owner_of[terms], np.array(found, int))
    return np.where(instance_of >= 0, instance_of, owner_of), node_of.astype(np.int32)


def _typings(nodes: Nodes, iri: str) -> Rows:
    types = nodes.types_by(iri)
    owners, values = nodes.most_specific(types.where(nodes.individuals[types.sources]))
    return Rows(owners, np.full_like(owners, nodes.data.ids[iri]), values)


def _chosen_paths(nodes: Nodes, statements: Statements, inverses: Inverses, choice: FeatureChoice) -> Mask:
    data, first_of = nodes.data, inverses.first_of
    others = np.flatnonzero(first_of != np.arange(len(first_of))).astype(np.int32)
    kinds = Edges.join(
        Edges(others, first_of[others]).both_ways(), nodes.edges(RDFS + "subPropertyOf").reversed()
    )

    def named(names: tuple[str, ...]) -> Mask:
        return kinds.spread(nodes.only(*nodes.find_properties(names)))

    wanted = named(choice.properties)
    built_in = [
        term for term in np.flatnonzero(nodes.reserved) if data.terms[term].startswith((RDF, RDFS, OWL))
    ]
    barred = (data.mask(np.array(built_in, np.int32)) & ~nodes.only(TYPE)) | nodes.of_type(
        OWL + "AnnotationProperty"
    )
    barred = barred & ~wanted | named(choice.exclude_properties)
    is_no_property = ~data.named[first_of] & (inverses.inverse_of < 0)
    paths = ~statements.passing(barred | is_no_property)
    return paths & statements.passing(wanted) if choice.properties else paths


def _first_of_groups(nodes: Nodes, edges: Edges, preferred: Mask) -> Ids:
    """For each term, one of those that the edges connect it with: a preferred one if any, and the first by IRI."""
    count = len(nodes.data.terms)
    first_of = np.arange(count, dtype=np.int32)
    neighbours, walk = Sets.from_pairs(*edges.both_ways(), count), new_walk(count)
    _, terms = nodes.data.in_order(distinct(np.concatenate(edges)))
    for term in terms[np.argsort(~preferred[terms], kind="stable"), None]:
        if first_of[term[0]] == term[0]:
            first_of[reachable(neighbours, term, walk)[0]] = term[0]
    return first_of


def _first_equals(nodes: Nodes, concepts: Concepts, values: Ids) -> tuple[Ids, dict[int, Hashable]]:
    """For each term, the one that stands for all that are the same value; and the value of each such literal."""
    data, (taxonomy, concept_of) = nodes.data, concepts
    terms = np.flatnonzero(concept_of >= 0).astype(np.int32)
    one_term = np.empty(len(taxonomy), np.int32)
    one_term[concept_of[terms]] = terms
    merged = Edges(terms, one_term[concept_of[terms]])
    stated = nodes.edges(OWL + "sameAs", OWL + "equivalentClass").within(nodes.ordinary)
    first_of = _first_of_groups(
        nodes, Edges.join(stated, merged.where(merged.sources != merged.targets)), concept_of >= 0
    )
    firsts: dict[Hashable, int] = {}
    for text, term in zip(*nodes.data.in_order(distinct(values[data.literal[values]])), strict=True):
        first_of[term] = firsts.setdefault(literal_value(text), term)
    return first_of, dict(zip(firsts.values(), firsts, strict=True))


def _number_paths(
    nodes: Nodes, statements: Statements, inverses: Inverses, paths: Ids
) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """The properties of each distinct path, in order; and for each of `paths`, its place in that list."""
    count, longer, used = len(nodes.data.terms), list(statements.longer), np.flatnonzero(np.bincount(paths))
    spelt = []
    for path in used.tolist():
        steps = []
        while path >= count:
            path, last = longer[path - count]
            steps.append(last)
        spelt.append(tuple(map(inverses.name, [path, *reversed(steps)])))
    names = sorted(set(spelt))
    numbers = {name: number for number, name in enumerate(names)}
    number_of = np.zeros(count + len(longer), np.int64)
    number_of[used] = [numbers[name] for name in spelt]
    return names, number_of[paths]
