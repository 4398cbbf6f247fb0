"""The ontologies that triples declare, and those that they import."""

import re

import numpy as np

from ..rdf.namespaces import OWL, TYPE
from ..rdf.triples import Triples


def ontology_key(iri: str) -> str:
    """An ontology's IRI without the differences that authors overlook."""
    return re.sub(r"^https?://", "", iri).rstrip("#/")


def imports_of(triples: Triples) -> list[str]:
    if OWL + "imports" not in triples.terms:
        return []
    targets = triples.pairs(OWL + "imports")[1]
    return triples.texts(np.unique(targets[triples.named[targets]]))


def declared_in(triples: Triples, with_mentioned: bool = False) -> set[str]:
    """The names of the ontologies whose content this is. A file may also declare some that it only mentions."""
    subjects, kinds = triples.pairs(TYPE)
    ontologies = subjects[np.isin(kinds, triples.find(OWL + "Ontology"))]
    mentions = ("imports", "priorVersion", "backwardCompatibleWith", "incompatibleWith")
    mentioning, mentioned = triples.pairs(*(OWL + name for name in mentions))
    own = ontologies if with_mentioned else np.setdiff1d(ontologies, np.setdiff1d(mentioned, mentioning))
    return set(map(ontology_key, triples.texts(own) + triples.texts(triples.pairs(OWL + "versionIRI")[1])))
