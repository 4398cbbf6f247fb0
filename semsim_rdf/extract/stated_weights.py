"""The weights that the sources give to single annotations: in a table's rows, or in RDF about a statement."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.sets import NO_ITEMS, distinct
from ..errors import OptionError, SourceError
from ..kernels.compiling import Array
from ..measures.annotation_weights import checked_weight
from ..rdf.namespaces import OWL, RDF, SEMSIM, TYPE, XSD
from ..rdf.terms import is_literal, literal, split_literal
from ..rdf.triples import Ids, Mask, Triples
from ..read import Reading
from .edges import Edges

_WEIGHT = SEMSIM + "annotationWeight"
# The properties by which OWL, or else RDF, names the three parts of a statement.
_PARTS = (
    (OWL + "annotatedSource", RDF + "subject"),
    (OWL + "annotatedProperty", RDF + "predicate"),
    (OWL + "annotatedTarget", RDF + "object"),
)


class StatedWeights(NamedTuple):
    resources: Ids
    properties: Ids
    concepts: Ids
    weights: Array


_NONE = StatedWeights(NO_ITEMS, NO_ITEMS, NO_ITEMS, np.empty(0))


def stated_weights(reading: Reading) -> StatedWeights:
    return StatedWeights(
        *map(np.concatenate, zip(_of_rows(reading), _of_statements(reading.triples), strict=True))
    )


def weights_of_nothing(reading: Reading) -> Edges:
    """From resource to concept, the statements that have a weight but are not made."""
    *parts, _ = _of_statements(reading.triples)
    if not len(parts[0]):
        return Edges.join()
    return Edges(parts[0], parts[2]).where(~_are_among(parts, reading.all_triples))


def row_weights_as_triples(reading: Reading) -> Triples:
    """What a file needs beside the tables' rows, to give the same scores as they do."""
    greatest: dict[tuple[str, ...], float] = {}
    *columns, weights = _of_rows(reading)
    statements = zip(*map(reading.triples.texts, columns), strict=True)
    for statement, weight in zip(statements, weights.tolist(), strict=True):
        greatest[statement] = max(weight, greatest.get(statement, 0.0))
    # A decimal, as rdflib's Turtle writer cuts a double to 7 digits.
    return Triples.from_rows(
        (f"_:weight{number}", name, value)
        for number, (statement, weight) in enumerate(greatest.items())
        if weight != 1
        for name, value in (
            (TYPE, OWL + "Axiom"),
            *zip((of_owl for of_owl, _ in _PARTS), statement, strict=True),
            (_WEIGHT, literal(np.format_float_positional(weight, trim="0"), datatype=XSD + "decimal")),
        )
    )


def _of_rows(reading: Reading) -> StatedWeights:
    rows = reading.table_rows
    if rows is None or reading.row_weights is None:
        return _NONE
    # A row does not lower the weight of 1 that the same statement has in RDF.
    triples, parts = reading.triples, (rows.subjects, rows.predicates, rows.objects)
    is_plain = _are_among(parts, triples) & ~_are_among(
        parts, Triples(triples.terms, *_of_statements(triples)[:3])
    )
    return StatedWeights(*parts, np.maximum(reading.row_weights, is_plain))


def _are_among(statements: Sequence[Ids], triples: Triples) -> Mask:
    (subjects, predicates, objects), found = statements, np.zeros(len(statements[0]), bool)
    for predicate in distinct(predicates):
        rows, known = predicates == predicate, triples.predicates == predicate
        pairs = Edges(subjects[rows], objects[rows]), Edges(triples.subjects[known], triples.objects[known])
        found[rows] = np.isin(pairs[0].packed(), pairs[1].packed())
    return found


def _of_statements(triples: Triples) -> StatedWeights:
    statements, values = triples.pairs(_WEIGHT)
    if not len(values):
        return _NONE
    parts = []
    for names in _PARTS:
        part_of = dict(zip(*(it.tolist() for it in triples.pairs(*names)), strict=True))
        if not part_of.keys() >= set(statements.tolist()):
            raise SourceError(f"Something has a semsim:annotationWeight, but neither {' nor '.join(names)}.")
        parts.append(np.array([part_of[it] for it in statements.tolist()], np.int32))
    resources, properties, concepts = parts
    try:
        weights = [
            checked_weight(
                split_literal(value).text if is_literal(value) else value, f"{concept} for {resource}"
            )
            for resource, concept, value in zip(
                *map(triples.texts, (resources, concepts, values)), strict=True
            )
        ]
    except OptionError as error:
        raise SourceError(str(error)) from None
    return StatedWeights(resources, properties, concepts, np.array(weights))
