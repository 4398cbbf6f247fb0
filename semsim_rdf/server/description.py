"""The SPARQL 1.1 Service Description."""

from collections.abc import Iterable
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from ..measures.table import MEASURES
from ..rdf.namespaces import RDFS, TYPE
from ..sparql.functions import ARITIES, MEASURE_OF, SIMILAR_TO
from ..sparql.oxigraph.engine import Engine

SD = "http://www.w3.org/ns/sparql-service-description#"


def describe(engine: Engine, address: str, formats: Iterable[Any]) -> list[Triple]:
    service, dataset, default = BlankNode(), BlankNode(), BlankNode()
    rows: list[tuple[Any, str, Any]] = [
        (service, TYPE, SD + "Service"),
        (service, SD + "endpoint", address),
        (service, SD + "supportedLanguage", SD + "SPARQL11Query"),
        (service, SD + "feature", SD + "UnionDefaultGraph"),
        *((service, SD + "resultFormat", iri) for iri in dict.fromkeys(it.iri for it in formats)),
        *((service, SD + "extensionFunction", iri) for iri in ARITIES),
        (service, SD + "propertyFeature", SIMILAR_TO),
        (SIMILAR_TO, TYPE, SD + "Feature"),
        (service, SD + "defaultDataset", dataset),
        (dataset, TYPE, SD + "Dataset"),
        (dataset, SD + "defaultGraph", default),
        (default, TYPE, SD + "Graph"),
    ]
    for name in engine.store.named_graphs():
        if isinstance(name, NamedNode):
            graph = BlankNode()
            rows += [(dataset, SD + "namedGraph", graph), (graph, SD + "name", name)]
    for iri in ARITIES:
        rows.append((iri, TYPE, SD + "Function"))
        if iri in MEASURE_OF:
            rows.append((iri, RDFS + "comment", Literal(MEASURES[MEASURE_OF[iri]].summary, language="en")))
    return [Triple(_node(subject), NamedNode(predicate), _node(value)) for subject, predicate, value in rows]


def _node(term: Any) -> Any:
    return NamedNode(term) if isinstance(term, str) else term
