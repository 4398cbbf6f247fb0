"""Weights and links as triples."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import blake2b

import numpy as np

from ..extract.choices import recorded_choices
from ..extract.extraction import Extraction
from ..measures.weightings import WEIGHTINGS, af_share
from ..rdf.namespaces import OWL, PROV, RDFS, SEMSIM, TYPE, XSD
from ..rdf.stored import (
    DIGEST_OF,
    FORMAT_VERSION,
    LEFT_OUT,
    LINK_PROPERTIES,
    LINKING,
    SOFTWARE,
    Row,
    weight_properties,
    weighting_node,
)
from ..rdf.terms import literal
from ..version import VERSION


def integer(number: int) -> str:
    return literal(str(number), datatype=XSD + "integer")


def decimal(number: float) -> str:
    """rdflib's Turtle writer cuts an `xsd:double` to 7 digits. Oxigraph keeps 18 places of an `xsd:decimal`."""
    text = repr(number + 0.0)
    if "e" in text or len(text) > 20:
        text = np.format_float_positional(number, precision=18, trim="0")
    return literal(text, datatype=XSD + "decimal")


def provenance(node: str) -> Iterator[Row]:
    """Say that this program made the node, and when.

    It names no class of PROV: Protégé would declare that on saving, and so add it to the taxonomy.
    """
    agent = SOFTWARE + VERSION
    now = datetime.now(UTC).isoformat(timespec="seconds")
    yield node, PROV + "generatedAtTime", literal(now, datatype=XSD + "dateTime")
    yield node, PROV + "wasAttributedTo", agent
    yield agent, RDFS + "label", literal(f"semsim-rdf {VERSION}")


def with_declarations(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows, and then what makes Protégé show our properties in them as annotations."""
    properties = set()
    for row in rows:
        properties.add(row[1])
        yield row
    if LINKING in properties:
        # An update may write the first link or remove the last.
        properties.update(LINK_PROPERTIES, [DIGEST_OF])
    yield from (
        (iri, TYPE, OWL + "AnnotationProperty") for iri in sorted(properties) if iri.startswith(SEMSIM)
    )


def write_weights(extraction: Extraction, weighting: str) -> Iterator[Row]:
    """The weights, computed afresh, and the node that says what they were computed on."""
    corpus, weighing, node = extraction.corpus, extraction.weighing, weighting_node(weighting)
    taxonomy, weights = corpus.taxonomy, weighing.computed(weighting)
    yield node, TYPE, SEMSIM + "Weighting"
    yield node, SEMSIM + "method", literal(weighting)
    yield node, SEMSIM + "formatVersion", integer(extraction.rules.format_version)
    yield node, SEMSIM + "conceptCount", integer(len(taxonomy))
    yield node, SEMSIM + "taxonomyFingerprint", literal(taxonomy.fingerprint)
    if WEIGHTINGS[weighting].is_counted:
        yield node, SEMSIM + "resourceCount", integer(len(corpus.resources))
        yield node, SEMSIM + "annotationCount", integer(len(corpus.annotations.items))
        yield node, SEMSIM + "usedConceptCount", integer(weighing.used_concepts)
        yield node, SEMSIM + "annotationFingerprint", literal(weighing.fingerprint)
        left_out, _ = extraction.triples.in_order(np.flatnonzero(extraction.left_out))
        yield from ((node, LEFT_OUT, iri) for iri in left_out)
    if extraction.rules.format_version == FORMAT_VERSION:
        yield from ((node, *choice) for choice in recorded_choices(extraction))
        if WEIGHTINGS[weighting].is_counted:
            yield node, SEMSIM + "afShare", decimal(af_share(corpus))
    yield from provenance(node)
    weight_property, ic_property = weight_properties(weighting)
    ics, shares = weights.ic.tolist(), None if weights.weight is None else weights.weight.tolist()
    for iri, concept in taxonomy.index.items():
        yield iri, ic_property, decimal(ics[concept])
        if shares:
            yield iri, weight_property, literal(repr(shares[concept]), datatype=XSD + "double")


def write_link(
    folder: str, source: str, target: str, score: float, rank: int, method: str, comment: str = ""
) -> Iterator[Row]:
    """A link, under an IRI in `folder` that is a hash of all but its score.

    New weights change every score but few ranks, and then only the scores need to be written again.
    """
    said = source, target, decimal(score), integer(rank), literal(method)
    link = (
        folder + blake2b(" ".join(said[:2] + said[3:]).encode(errors="replace"), digest_size=16).hexdigest()
    )
    yield link, TYPE, SEMSIM + "Similarity"
    yield from ((link, *pair) for pair in zip(LINK_PROPERTIES, said, strict=True))
    if comment:
        yield link, RDFS + "comment", literal(comment)
