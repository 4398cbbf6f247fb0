"""One warning for each kind of thing that is left out and could change a score. Every interface gives the same."""

from collections.abc import Iterator

import numpy as np

from ..core.sets import NO_ITEMS
from ..errors import warn
from ..extract.edges import Edges
from ..extract.extraction import HOW_TO_CHOOSE, Extraction
from ..extract.stated_weights import weights_of_nothing
from ..extract.strays import is_stray
from ..rdf.namespaces import OWL
from ..rdf.terms import namespace
from ..rdf.triples import Ids
from ..support.text import counted


def warn_of_losses(extraction: Extraction, again: bool = False) -> None:
    """Only the first call for an extraction warns, unless `again` is set."""
    is_first = extraction.warnings is None
    for message in losses(extraction) if is_first or again else ():
        warn(message)


def losses(extraction: Extraction) -> list[str]:
    if extraction.warnings is None:
        found = [*_of_taxonomy(extraction), *_of_annotations(extraction)] if extraction.has_taxonomy else []
        extraction.warnings = [*extraction.reading.warnings, *found]
    return extraction.warnings


def _of_taxonomy(extraction: Extraction) -> Iterator[str]:
    nodes, names = extraction.nodes, extraction.names
    if dropped := extraction.concepts.taxonomy.dropped_edges:
        child, parent = map(names.show, dropped[0])
        yield (
            f"The taxonomy has a cycle. Dropped {counted(len(dropped), 'edge')} leading back down, such as that "
            f"from {child} to {parent}. validate lists the concepts in cycles."
        )
    if len(merged := _merged_by_cycles(extraction)):
        yield (
            f"The taxonomy has a cycle of classes, which makes them one concept. {len(merged):,} of them "
            f"are not stated to be equivalent, such as {_example(extraction, merged)}. validate lists them."
        )
    if len(terms := np.flatnonzero(nodes.unsatisfiable & extraction.in_scope)):
        classes = counted(len(terms), "unsatisfiable class", "unsatisfiable classes")
        yield f"Left out {classes}, such as {_example(extraction, terms)}."
    named = (*nodes.relations.up, *nodes.relations.down) if nodes.relations.are_named else ()
    if unused := [names.show(iri) for iri in named if iri not in nodes.relation_edges]:
        yield f"The hierarchy_property {', '.join(unused)} gives no edge in these sources."
    if nodes.is_flat and (joining := _joining_properties(extraction)):
        first = names.short(next(iter(joining)))
        yield (
            f"The taxonomy is flat: hardly any concept has an edge. These properties join its concepts: "
            f'{extraction.listed(joining)}. Name one with hierarchy_property="{first}" (--hierarchy-property), '
            f'or as "^{first}" if it leads downwards.'
        )


def _merged_by_cycles(extraction: Extraction) -> Ids:
    """The terms that are one concept with another, though no chain of equivalences joins the two.

    Two classes that are each under the other count as equivalent, since that is how reasoners write it.
    """
    nodes, (taxonomy, concept_of) = extraction.nodes, extraction.concepts
    if len(taxonomy.index) == len(taxonomy) or extraction.rules.merges_every_cycle:
        return NO_ITEMS
    edges = Edges.join(nodes.class_edges.through(~extraction.is_concept), nodes.same_edges).within(
        extraction.is_concept
    )
    edges = edges.where(concept_of[edges.sources] == concept_of[edges.targets])
    first_equal = edges.where(np.isin(edges.packed(), edges.reversed().packed())).groups(len(concept_of))
    apart = edges.where(first_equal[edges.sources] != first_equal[edges.targets])
    return np.unique(np.concatenate(apart))


def _joining_properties(extraction: Extraction) -> dict[str, int]:
    data, is_concept = extraction.nodes.data, extraction.is_concept
    joins = is_concept[data.subjects] & is_concept[data.objects] & ~extraction.nodes.reserved[data.predicates]
    joins &= data.subjects != data.objects
    properties, counts = np.unique(data.predicates[joins], return_counts=True)
    found = zip(data.texts(properties), counts.tolist(), strict=True)
    size = np.count_nonzero(is_concept)
    return dict(
        sorted(((iri, count) for iri, count in found if not is_stray(count, size)), key=lambda it: -it[1])
    )


def _of_annotations(extraction: Extraction) -> Iterator[str]:
    nodes, stated = extraction.nodes, extraction.stated
    if extraction.annotations_failed:
        yield str(extraction.missing_annotations())
    elif len(values := np.concatenate((extraction.unknown_values(), _misspelt_types(extraction)))):
        yield (
            f"Left out {counted(len(values), 'annotation')} with a concept that the taxonomy lacks, "
            f"such as {min(extraction.triples.texts(values))}. validate lists them all."
        )
    elif extraction.reading.table_rows is not None and not len(nodes.table_rows):
        yield "The tables annotate nothing: each row has no concept, is negated, weighs 0, or has other evidence."
    if stated.joined:
        yield (
            f"{extraction.names.short(stated.joined)} annotates too, as more resources have it than have a subject "
            f"property such as dct:subject. {HOW_TO_CHOOSE}"
        )
    if stated.passed_over:
        used = ", ".join(map(extraction.names.short, stated.by_property))
        yield (
            f"The annotations are those of {used}. Left out other properties that point resources at concepts: "
            f"{extraction.listed(stated.passed_over)}. {HOW_TO_CHOOSE}"
        )
    if nodes.dead[stated.edges.targets].any() and len(
        values := stated.values_in(nodes.dead & ~nodes.replaced)
    ):
        yield (
            f"Left out {counted(len(values), 'annotation')} with a concept that is deprecated and has no "
            f"replacement, or is unsatisfiable, such as {_example(extraction, values)}."
        )
    if len(terms := _unannotated_concepts(extraction)):
        yield (
            f"Left out the annotations of {counted(len(terms), 'concept')}, such as {_example(extraction, terms)}. "
            "To annotate concepts too, name the property with annotation_property= (--annotation-property)."
        )
    if len((unused := weights_of_nothing(extraction.reading)).sources):
        resource, concept = (extraction.names.show(extraction.triples.terms[it[0]]) for it in unused)
        yield (
            f"Left out {counted(len(unused.sources), 'weight')} of a statement that the sources do not make, such as "
            f"that of {concept} for {resource}."
        )
    if count := _nameless_resources(extraction):
        yield (
            f"Left out {counted(count, 'annotated node')} with no IRI (in JSON-LD, with no @id). "
            "Only a node with an IRI can be a resource."
        )


def _misspelt_types(extraction: Extraction) -> Ids:
    """Where types annotate: those that are no class, though they lie in the namespace of the ones that are."""
    nodes, texts = extraction.nodes, extraction.triples.texts
    things, types = nodes.types if extraction.stated.are_types else Edges.join()
    unknown = types[
        nodes.individuals[things] & (nodes.ordinary & ~nodes.possible_concepts & ~nodes.dead)[types]
    ]
    if not len(unknown):
        return unknown
    own = set(map(namespace, texts(np.unique(extraction.stated.edges.targets))))
    return unknown[[namespace(iri) in own for iri in texts(unknown)]]


def _unannotated_concepts(extraction: Extraction) -> Ids:
    """Those that point at a concept by a property that annotates, and are no resources."""
    properties = extraction.stated.by_property.keys() - set(extraction.rules.known.types)
    owners, _ = Edges(*extraction.nodes.data.pairs(*properties)).within(extraction.is_concept)
    return np.unique(owners[~extraction.is_resource[owners]])


def _nameless_resources(extraction: Extraction) -> int:
    """The blank nodes that would be annotated, and that no named node leads to."""
    nodes, data = extraction.nodes, extraction.nodes.data
    properties = set(nodes.rules.known.annotates) | extraction.stated.by_property.keys()
    owners, values = data.pairs(*properties - set(nodes.rules.known.types))
    nameless = data.mask(owners[data.blank[owners] & extraction.is_concept[values]])
    if not nameless.any():
        return 0
    owned = Edges(data.subjects, data.objects).where(data.blank[data.objects]).spread(data.named)
    return int(np.count_nonzero(nameless & ~owned & ~nodes.of_type(OWL + "Axiom")))


def _example(extraction: Extraction, terms: np.ndarray) -> str:
    return extraction.names.show(min(extraction.triples.texts(terms)))
