"""The weight of each annotation: that of its property, times the one that its source gives it."""

from collections.abc import Mapping

import numpy as np

from ..core.sets import Sets
from ..kernels.compiling import Array
from .edges import Edges
from .extraction import Extraction
from .stated_weights import StatedWeights, stated_weights


def weighted_annotations(extraction: Extraction, property_weights: Mapping[str, float]) -> Sets:
    """Each resource's concepts. One that it has in several ways gets the greatest weight, and one of 0 is left out."""
    corpus, nodes, stated = extraction.corpus, extraction.nodes, stated_weights(extraction.reading)
    if not property_weights and not len(stated.weights):
        return corpus.annotations
    named = dict(zip(nodes.find_properties(tuple(property_weights)), property_weights.values(), strict=True))
    # A sub-property has the weight of the nearest property above it that has one, so the widest go first.
    families = sorted(
        ((nodes.with_sub_properties(iri), it) for iri, it in named.items()),
        key=lambda it: (-len(it[0]), it[1]),
    )
    weight_of = {iri: weight for family, weight in families for iri in family}
    whole, weights = _keys(corpus.annotations), np.zeros(len(corpus.annotations.items))
    properties, stated_keys, stated_values = _located(extraction, stated)
    for iri, sets in corpus.by_property.items():
        keys, rows = _keys(sets), properties == extraction.triples.ids[iri]
        places = whole.searchsorted(keys)
        weights[places] = np.maximum(
            weights[places],
            weight_of.get(iri, 1.0) * _own_weights(keys, stated_keys[rows], stated_values[rows]),
        )
    sets = Sets(*corpus.annotations.arrays, weights).keep(weights > 0)
    return Sets(*sets.arrays) if np.all(sets.weights == 1) else sets


def _keys(sets: Sets) -> Array:
    """A number for each resource with each of its concepts, in ascending order."""
    return Edges(sets.owners(), sets.items).packed()


def _located(extraction: Extraction, stated: StatedWeights) -> tuple[Array, Array, Array]:
    """The property, the key and the value of each stated weight, with replaced concepts moved on."""
    if not len(stated.weights):
        return stated.properties, np.empty(0, np.int64), stated.weights
    triples, rows = extraction.triples, np.arange(len(stated.weights), dtype=np.int32)
    rows, terms = extraction.nodes.successors(Edges(rows, stated.concepts))
    _, resources = triples.in_order(np.flatnonzero(extraction.is_resource))
    position = np.full(len(triples.terms), -1, np.int32)
    position[resources] = np.arange(len(resources))
    keys = Edges(position[stated.resources[rows]], extraction.concepts.of_term[terms]).packed()
    return stated.properties[rows], keys, stated.weights[rows]


def _own_weights(keys: Array, stated_keys: Array, values: Array) -> Array:
    """For each of the keys, the greatest weight that is stated for it, or else 1."""
    places = np.minimum(keys.searchsorted(stated_keys), len(keys) - 1)
    found, weights = keys[places] == stated_keys, np.full(len(keys), -1.0)
    np.maximum.at(weights, places[found], values[found])
    return np.where(weights < 0, 1.0, weights)
