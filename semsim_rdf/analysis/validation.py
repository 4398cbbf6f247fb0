"""Check the sources with the SHACL shapes, and add what SHACL cannot see."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from rdflib import RDF, SH, BNode, Graph, Literal, URIRef

from ..errors import WeightsError
from ..extract.extraction import Extraction
from ..extract.stored_weights import has_weights
from ..measures.weightings import WEIGHTINGS
from ..rdf.convert import from_rdflib, to_rdflib
from ..rdf.namespaces import DCT, ROOT, SEMSIM
from ..rdf.terms import is_literal
from ..rdf.triples import Ids
from ..support.shipped import shipped
from .suspects import first_users, suspect_rows

# Looking for a near match is slow, so only this many unknown concepts get one.
_MOST_GUESSES = 100
_SEVERITIES = ("Violation", "Warning", "Info")


class Finding(NamedTuple):
    """One thing that validation found.

    Attributes:
        severity: "Violation", "Warning" or "Info".
        message: What is wrong.
        focus: The term that it is about. `label` is that term's label.
        detail: The offending value, or who uses the term.

    >>> import rdflib, semsim_rdf
    >>> graph = rdflib.Graph().parse("ontologies/people.ttl")
    >>> _ = graph.add((rdflib.URIRef("urn:Robot"), rdflib.RDF.type, rdflib.OWL.Class))
    >>> semsim_rdf.load(graph).validate().findings[0].message
    'There are 2 top concepts; a root is added above them.'
    """

    severity: str
    message: str
    focus: str
    label: str
    detail: str


@dataclass
class Validation:
    """What validation found.

    Attributes:
        findings: Violations first, and then warnings.
        graph: The standard SHACL validation report.

    >>> import semsim_rdf
    >>> semsim_rdf.load("ontologies/people.ttl").validate().findings
    []
    """

    findings: list[Finding]
    graph: Graph

    @property
    def passed(self) -> bool:
        """Whether there is no violation. Warnings do not count.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").validate().passed
        True
        """
        return all(finding.severity != "Violation" for finding in self.findings)


def validate(extraction: Extraction) -> Validation:
    report, user_of = _shacl_report(extraction), first_users(extraction)
    top = next(report.subjects(RDF.type, SH.ValidationReport))
    for severity, shape, focus, message in _own_results(extraction):
        result = BNode()
        report.add((top, SH.result, result))
        report.add((result, RDF.type, SH.ValidationResult))
        report.add((result, SH.resultSeverity, SH[severity]))
        report.add((result, SH.sourceConstraintComponent, URIRef(SEMSIM + shape)))
        report.add((result, SH.focusNode, URIRef(focus)))
        report.add((result, SH.resultMessage, Literal(message)))
    guesses = repeat(True, _MOST_GUESSES)
    findings = {
        _finding(extraction, report, result, user_of, guesses) for result in report.objects(top, SH.result)
    }
    validation = Validation(sorted(findings, key=lambda it: (_SEVERITIES.index(it.severity), it)), report)
    report.set((top, SH.conforms, Literal(validation.passed)))
    report.bind("semsim", SEMSIM)
    return validation


def _shacl_report(extraction: Extraction) -> Graph:
    annotation_property = next(iter(extraction.stated.by_property), DCT + "subject")
    # Typings that are annotations have concepts as their objects by definition.
    stand_in = DCT + "subject" if extraction.stated.are_types else annotation_property
    shapes, data, node = Graph(), Graph(bind_namespaces="core"), cache(to_rdflib)
    for row in suspect_rows(extraction, stand_in):
        data.add((node(row[0]), node(row[1]), node(row[2])))
    if not data:
        # Importing pySHACL takes longer than loading most thesauri.
        return Graph().add((BNode(), RDF.type, SH.ValidationReport))
    import pyshacl

    for file in sorted(shipped("shapes").glob("*.ttl")):
        shapes.parse(file)
    for shape in ("AnnotationShape", "LiveAnnotationShape"):
        shapes.add((URIRef(SEMSIM + shape), SH.targetObjectsOf, URIRef(stand_in)))
    return pyshacl.validate(data, shacl_graph=shapes, allow_warnings=True, inplace=True)[1]


def _own_results(extraction: Extraction) -> Iterator[tuple[str, str, str, str]]:
    """Severity, check, focus and message."""
    if not extraction.has_taxonomy:
        yield "Warning", "TaxonomyCheck", ROOT, str(extraction.empty_taxonomy())
        return
    taxonomy = extraction.corpus.taxonomy
    if taxonomy.iris[0] == ROOT:
        tops = len(taxonomy.hierarchy.children[0])
        yield (
            "Warning",
            "TaxonomyCheck",
            ROOT,
            f"There are {tops:,} top concepts; a root is added above them.",
        )
    for iri in extraction.triples.texts(np.flatnonzero(extraction.nodes.unsatisfiable)):
        yield "Warning", "TaxonomyCheck", iri, "A class is unsatisfiable, and is left out."
    if extraction.stated.rivals:
        yield "Warning", "AnnotationCheck", taxonomy.iris[0], str(extraction.missing_annotations())
    for weighting, row in WEIGHTINGS.items():
        if not has_weights(extraction.names, weighting):
            continue
        reader, name = extraction.weighing.reader(weighting), weighting.upper()
        try:
            if extraction.weighing.is_outdated(reader.read()):
                message = f"The stored {name} weights no longer match the annotations. Run annotate again."
                yield "Warning", "WeightsCheck", reader.node, message
        except WeightsError as error:
            # Weights that follow from the taxonomy are always computed, so stale ones change no score.
            yield (
                "Violation" if row.is_counted else "Warning",
                "WeightsCheck",
                reader.node,
                str(error),
            )


def _finding(
    extraction: Extraction, report: Any, result: Any, user_of: Ids, guesses: Iterator[bool]
) -> Finding:
    names, ids = extraction.names, extraction.triples.ids
    focus, value = (report.value(result, it) for it in (SH.focusNode, SH.value))
    term = from_rdflib(focus)
    detail = ""
    if value is not None and value != focus:
        detail = names.show(str(value)) if isinstance(value, URIRef) else value.n3()
    elif value is not None and term in ids and user_of[ids[term]] >= 0:
        detail = f"used by {names.show(extraction.triples.terms[user_of[ids[term]]])}"
        if not extraction.nodes.possible_concepts[ids[term]] and next(guesses, None):
            near = names.near(str(focus), extraction.is_concept)
            detail += f"; perhaps {names.show(near[0])}" if near else ""
    severity, message = (str(report.value(result, it)) for it in (SH.resultSeverity, SH.resultMessage))
    return Finding(
        severity.removeprefix(str(SH)),
        message,
        term,
        str(focus) if is_literal(term) else names.label(term),
        detail,
    )
