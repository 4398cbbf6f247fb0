"""The triples that could break a shape. pySHACL would take minutes over all.

What is left out here must be sure to pass the shapes. What is in doubt stays in, and the shapes decide.
"""

import math
import re
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from ..core.sets import distinct
from ..extract.extraction import Extraction
from ..measures.weightings import WEIGHTINGS
from ..rdf.namespaces import OWL, RDFS, SEMSIM, SKOS, TYPE, XSD
from ..rdf.stored import DIGEST_OF, LINK_PROPERTIES, LINKING, Row, weight_properties
from ..rdf.terms import is_literal, literal
from ..rdf.triples import Ids, Mask, Triples, numbering

_DIGITS = "[0-9]{1,30}"
_PLAIN_NUMBER = re.compile(
    rf'"{_DIGITS}("\^\^{XSD}integer|(\.{_DIGITS})?("\^\^{XSD}decimal|([eE]-?[0-9]{{1,3}})?"\^\^{XSD}double))'
)
_RANGES = {SEMSIM + "score": (0, math.inf), SEMSIM + "rank": (1, math.inf)} | {
    iri: limits
    for weighting in WEIGHTINGS
    for iri, limits in zip(weight_properties(weighting), ((0, 1), (0, math.inf)), strict=True)
}


def suspect_rows(extraction: Extraction, annotating: str) -> Iterator[Row]:
    """They include what our reading infers. `annotating` is the property that annotations are given with."""
    triples = extraction.triples
    ours = triples.mask(triples.find(*(term for term in triples.terms if term.startswith(SEMSIM))))
    stored = triples.where(ours[triples.predicates] | ours[triples.objects])
    labels = triples.where(np.isin(triples.predicates, triples.find(SKOS + "prefLabel")))
    # The report describes a blank node by its triples, so it keeps them all.
    for some, doubtful in (stored, _oddly_stored(stored)), (labels, _with_rival_labels(labels)):
        rows = (doubtful | triples.blank)[some.subjects]
        columns = some.subjects, some.predicates, some.objects
        yield from zip(*(triples.texts(it[rows]) for it in columns), strict=True)
    yield from _odd_edges(extraction)
    yield from _odd_annotations(extraction, annotating, ours)


def first_users(extraction: Extraction) -> Ids:
    """For each term, one resource whose annotation points at it, or -1."""
    resources, values = extraction.stated.edges
    values, firsts = np.unique(values, return_index=True)
    user_of = np.full(len(extraction.triples.terms), -1, np.int32)
    user_of[values] = resources[firsts]
    return user_of


def _oddly_stored(stored: Triples) -> Mask:
    """The subjects that have anything but single weights within their range, or the whole of a plain link."""
    subjects, predicates, objects = stored.subjects, stored.predicates, stored.objects
    types_link = np.isin(predicates, stored.find(TYPE)) & np.isin(objects, stored.find(SEMSIM + "Similarity"))
    plain = types_link | np.isin(predicates, stored.find(SEMSIM + "method", LINKING, DIGEST_OF))
    plain |= np.isin(predicates, stored.find(SEMSIM + "source", SEMSIM + "target")) & stored.named[objects]
    for iri, (least, most) in _RANGES.items():
        rows = np.isin(predicates, stored.find(iri))
        fitting = [
            term
            for term in stored.texts(distinct(objects[rows]))
            if _PLAIN_NUMBER.fullmatch(term) and least <= Decimal(term.split('"')[1]) <= most
        ]
        plain |= rows & stored.mask(stored.find(*fitting))[objects]
    parts = np.bincount(stored.pairs(*LINK_PROPERTIES)[0], minlength=len(stored.terms))
    plain &= ~types_link | (parts[subjects] == len(LINK_PROPERTIES))
    return stored.mask(subjects[~plain], _with_repeats(subjects, predicates, objects))


def _with_rival_labels(labels: Triples) -> Mask:
    """The subjects that have several labels in one language."""
    several = labels.where(np.bincount(labels.subjects)[labels.subjects] > 1)
    languages = numbering()
    tags = [languages[term.rpartition('"')[2].lower()] for term in labels.texts(several.objects)]
    return labels.mask(_with_repeats(several.subjects, np.array(tags, np.int32), several.objects))


def _with_repeats(subjects: Ids, kinds: Ids, values: Ids) -> Ids:
    """The subjects that have different values of one kind."""
    keys = subjects.astype(np.int64) << 32 | kinds
    order = np.argsort(keys)
    return subjects[order[1:]][(np.diff(keys[order]) == 0) & (np.diff(values[order]) != 0)]


def _odd_edges(extraction: Extraction) -> Iterator[Row]:
    """Those that lie in a cycle or lead to text."""
    triples, nodes = extraction.triples, extraction.nodes
    taxonomy, concept_of = extraction.concepts
    in_cycle = nodes.only(*taxonomy.in_cycles)
    for name in ("subClassOf", "broader", "narrower", "broaderTransitive", "narrowerTransitive"):
        predicate = (RDFS if name == "subClassOf" else SKOS) + name
        one, other = edges = nodes.edges(predicate)
        # Reasoners write each class under itself, and the transitive forms say nothing new of a cycle.
        cyclic = (
            ((concept_of[one] == concept_of[other]) | in_cycle[one] & in_cycle[other])
            & (concept_of[one] >= 0)
            & ((one != other) | (name != "subClassOf"))
        )
        for source, target in zip(
            *map(triples.texts, edges.where(cyclic | triples.literal[other])), strict=True
        ):
            if is_literal(target) or name == "subClassOf":
                yield source, predicate, target
            else:
                yield (
                    (source, SKOS + "broader", target)
                    if "broader" in name
                    else (target, SKOS + "broader", source)
                )


def _odd_annotations(extraction: Extraction, annotating: str, ours: Mask) -> Iterator[Row]:
    """One for each value that is no live concept with an IRI of the user's."""
    triples, nodes, user_of = extraction.triples, extraction.nodes, first_users(extraction)
    is_known = nodes.possible_concepts | nodes.deprecated | extraction.is_concept | extraction.outside_root
    is_sound = is_known & ~nodes.deprecated & triples.named & ~ours & ~triples.blank[user_of]
    for term in np.flatnonzero((user_of >= 0) & ~is_sound):
        value = triples.terms[term]
        yield triples.terms[user_of[term]], annotating, value
        if is_known[term]:
            yield value, TYPE, SKOS + "Concept"
        if nodes.deprecated[term]:
            yield value, OWL + "deprecated", literal("true", datatype=XSD + "boolean")
