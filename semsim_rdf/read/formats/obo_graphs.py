"""OBO Graphs JSON, the format of hp.json and go.json: https://github.com/geneontology/obographs"""

from typing import Any

from ...rdf.iris import resolve
from ...rdf.namespaces import OBO, OBO_IN_OWL, OWL, RDFS, TYPE
from ...rdf.terms import literal, local_name, obo_iri
from ...rdf.triples import Triples
from ..documents import Document
from .axioms import TRUE, Axioms

_KINDS = {
    "CLASS": "Class",
    "INDIVIDUAL": "NamedIndividual",
    "PROPERTY": "ObjectProperty",
    "ANNOTATION": "AnnotationProperty",
    "DATA": "DatatypeProperty",
}
_BUILT_IN = {
    "is_a": RDFS + "subClassOf",
    "subPropertyOf": RDFS + "subPropertyOf",
    "inverseOf": OWL + "inverseOf",
    "type": TYPE,
}


def read_obo_graphs(document: Document, graphs: list[Any], base: str) -> Triples:
    reader = _Reader(base)
    try:
        for graph in graphs:
            reader.add_graph(graph)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise document.error(f"it has graphs, but is not valid OBO Graphs JSON ({error!r})") from error
    return reader.axioms.triples([("obo", OBO), ("oboInOwl", OBO_IN_OWL)])


class _Reader:
    def __init__(self, base: str) -> None:
        self.axioms, self._base = Axioms(), base

    def _iri(self, name: str) -> str:
        return obo_iri(name) or resolve(name, self._base)

    def add_graph(self, graph: dict[str, Any]) -> None:
        add, build, iri = self.axioms.add, self.axioms.build, self._iri
        if name := graph.get("id"):
            add(iri(name), TYPE, OWL + "Ontology")
            if version := graph.get("meta", {}).get("version"):
                add(iri(name), OWL + "versionIRI", iri(version))
        no_classes = set()
        for node in graph.get("nodes", ()):
            if kind := _KINDS.get(node.get("propertyType")) or _KINDS.get(node.get("type")):
                add(iri(node["id"]), TYPE, OWL + kind)
            if kind not in (None, "Class"):
                no_classes.add(node["id"])
            if node.get("lbl"):
                add(iri(node["id"]), RDFS + "label", literal(node["lbl"]))
            self._describe(iri(node["id"]), node.get("meta") or {})
        for edge in graph.get("edges", ()):
            subject, relation, value = iri(edge["sub"]), edge["pred"], iri(edge["obj"])
            if relation in _BUILT_IN or edge["sub"] in no_classes:
                add(subject, _BUILT_IN.get(relation) or iri(relation), value)
            else:
                build("SubClassOf", subject, build("ObjectSomeValuesFrom", iri(relation), value))
        for equals in graph.get("equivalentNodesSets", ()):
            if len(names := equals.get("nodeIds", ())) > 1:
                build(
                    "EquivalentClasses" if no_classes.isdisjoint(names) else "SameIndividual",
                    *map(iri, names),
                )
        for axiom in graph.get("logicalDefinitionAxioms", ()):
            # A restriction that the format cannot express is written as null.
            restrictions = axiom.get("restrictions", ())
            parts = [
                *map(iri, axiom.get("genusIds", ())),
                *(
                    build("ObjectSomeValuesFrom", iri(it["propertyId"]), iri(it["fillerId"]))
                    for it in filter(None, restrictions)
                ),
            ]
            if parts:
                whole = build("ObjectIntersectionOf", *parts) if parts[1:] else parts[0]
                is_complete = all(restrictions) and len(parts) > 1
                build(
                    "EquivalentClasses" if is_complete else "SubClassOf", iri(axiom["definedClassId"]), whole
                )

    def _describe(self, subject: str, meta: dict[str, Any]) -> None:
        add = self.axioms.add
        if meta.get("deprecated"):
            add(subject, OWL + "deprecated", TRUE)
        if definition := meta.get("definition", {}).get("val"):
            add(subject, OBO + "IAO_0000115", literal(definition))
        for comment in meta.get("comments", ()):
            add(subject, RDFS + "comment", literal(comment))
        for subset in meta.get("subsets", ()):
            add(subject, OBO_IN_OWL + "inSubset", self._iri(subset))
        for xref in meta.get("xrefs", ()):
            add(subject, OBO_IN_OWL + "hasDbXref", literal(xref["val"]))
        for synonym in meta.get("synonyms", ()):
            add(subject, OBO_IN_OWL + local_name(synonym["pred"]), literal(synonym["val"]))
        for it in meta.get("basicPropertyValues", ()):
            # The format does not tell an IRI from a text.
            value = str(it.get("val", ""))
            is_iri = value.startswith(("http://", "https://")) and " " not in value
            add(subject, self._iri(it["pred"]), value if is_iri else literal(value))
