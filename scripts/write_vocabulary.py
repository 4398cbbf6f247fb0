"""Write ontologies/semsim.ttl. Its functions come from the table of measures, so run this after adding one."""

from pathlib import Path

from semsim_rdf.measures.table import MEASURES

HEAD = """\
# Written by scripts/write_vocabulary.py.

@prefix dct: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
@prefix semsim: <https://w3id.org/semsim-rdf#> .

semsim: a owl:Ontology ;
    dct:title "The semsim-rdf vocabulary"@en ;
    rdfs:comment "Stored weights and similarity links, format 2, and the SPARQL functions."@en .

"""
TERMS = {
    "owl:Class": {
        "Weighting": "How one set of weights was computed.",
        "Similarity": "A link from a resource to one of its nearest neighbours.",
        "Root": "The concept that is added above several top concepts.",
    },
    "owl:AnnotationProperty": {
        "weightAF": "The share of the annotated resources that have the concept or a descendant.",
        "weightCF": "The share of all annotations that are the concept or a descendant.",
        "weightTD": "The parent's weight, divided among its children.",
        "icAF": "Information content: minus the natural logarithm of the AF weight.",
        "icCF": "Information content: minus the natural logarithm of the CF weight.",
        "icTD": "Information content: minus the natural logarithm of the TD weight.",
        "icIIC": "Intrinsic information content, from the number of descendants.",
        "annotationWeight": "Of an owl:Axiom or an rdf:Statement: the weight of the annotation that it describes.",
        "method": "Of a weighting: af, cf, td or iic. Of a link: the measure and its options.",
        "formatVersion": "The version of the stored form.",
        "conceptCount": "How many concepts the taxonomy had.",
        "usedConceptCount": "How many concepts the annotations had, with their ancestors.",
        "resourceCount": "How many annotated resources were counted.",
        "annotationCount": "How many annotations were counted.",
        "taxonomyFingerprint": "A SHA-256 hash of the concepts and their direct edges.",
        "annotationFingerprint": "A SHA-256 hash of the resources and their concepts.",
        "icFingerprint": "A hash of the counted ICs, by which a later run tells that they were edited.",
        "leftOut": "A term that was not counted as a concept, being one of the annotated resources or their schema.",
        "afShare": "The share of the AF weights in the default weighting, from 0 to 1. The rest is IIC.",
        "annotationProperty": "A property that was named as the one that annotates.",
        "upwardProperty": "A relation that was named as leading to broader concepts.",
        "downwardProperty": "A relation that was named as leading to narrower concepts.",
        "root": "The concept or scheme that the taxonomy was narrowed to.",
        "reasoning": "Whether a reasoner classified the sources first.",
        "evidence": "An evidence code whose rows were kept from GAF and GPAD files.",
        "excludedEvidence": "An evidence code whose rows were left out.",
        "copyFingerprint": "A hash of the triples that a merged file copied from its sources.",
        "source": "The resource that a link starts from.",
        "target": "The neighbour that a link leads to.",
        "score": "The similarity of a link's source and target.",
        "rank": "The target's place among the source's neighbours, from 1.",
        "linking": "How the links were chosen, with their number and a checksum, as JSON for a later update.",
        "digestOf": "The resource whose concepts this node's IRI is a hash of.",
    },
    "sd:Function": {
        **{it.function: f"For two {it.compares}. {it.summary}." for it in MEASURES.values()},
        "weight": "The weight of a concept.",
        "ic": "The information content of a concept.",
        "lcs": "The common ancestor that the score of two concepts rests on.",
        "set": "A set of concepts, which stands wherever a resource can.",
        "sameDefinition": "The probability that two definitions mean the same.",
    },
    "sd:Feature": {
        "similarTo": "A property function, from a hit with its score and rank to what was searched for.",
    },
}


def vocabulary() -> str:
    return HEAD + "".join(
        f'semsim:{name} a {kind} ; rdfs:label "{name}" ;\n    rdfs:comment "{comment}"@en .\n'
        for kind, terms in TERMS.items()
        for name, comment in terms.items()
    )


if __name__ == "__main__":
    (Path(__file__).parent.parent / "ontologies" / "semsim.ttl").write_text(vocabulary(), "utf-8")
