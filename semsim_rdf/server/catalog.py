"""What the page can show: resources, instances and concepts, and the measures that fit each."""

import math
from typing import Any

import numpy as np

from ..errors import SemsimError
from ..measures.settings import Settings
from ..measures.table import MEASURES
from ..model import Model
from ..rdf.names import language_rank
from ..rdf.namespaces import DCT, OBO, RDFS, ROOT, SCHEMA, SCHEMA_HTTP, SKOS
from ..rdf.terms import split_literal
from ..rdf.triples import Mask
from ..search.of_instances import OfInstances

DEFAULT_MEASURES = {"resource": "semsim", "instance": "feature-jaccard", "concept": "consim"}
_DEFINITIONS = (
    SKOS + "definition",
    OBO + "IAO_0000115",
    DCT + "description",
    SCHEMA + "description",
    SCHEMA_HTTP + "description",
    RDFS + "comment",
)
_SAMPLES = 6


class Catalog:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.extraction = extraction = model.extraction
        instances = OfInstances(extraction, Settings(DEFAULT_MEASURES["instance"]))
        self._features, self._has_features = instances.features, instances.nameable[0]
        try:
            instances.refuse_weights()
        except SemsimError:  # The page cannot leave a property out, so it offers no feature measure.
            self._has_features = np.zeros_like(self._has_features)
        self.featured = self._has_features & extraction.nodes.individuals
        self.annotated = extraction.is_resource
        # A thing that is annotated only by its classes is told apart better by its features.
        resources = self.annotated & ~(self.featured & extraction.stated.are_types)
        kinds = {
            "resource": resources,
            "instance": self.featured & ~resources,
            "concept": extraction.is_concept,
        }
        # What the data is mostly about comes first.
        typings = extraction.is_concept[extraction.nodes.types.targets].sum()
        if (
            extraction.has_taxonomy
            and not extraction.has_collection
            and 2 * typings < extraction.is_concept.sum()
        ):
            kinds = dict(reversed(kinds.items()))
        self.kinds: dict[str, Mask] = {kind: mask for kind, mask in kinds.items() if mask.any()}
        self.everything = self.annotated | self.featured | extraction.is_concept
        self._defined, self._definitions = extraction.triples.pairs(*_DEFINITIONS)

    def kind(self, iri: str) -> str | None:
        term = self.extraction.triples.ids.get(iri)
        return next((kind for kind, mask in self.kinds.items() if term is not None and mask[term]), None)

    def entry(self, iri: str) -> dict[str, Any]:
        names = self.extraction.names
        return {"iri": iri, "label": names.label(iri), "id": names.short(iri), "kind": self.kind(iri)}

    def samples(self, kind: str) -> list[str]:
        """A few that are spread over the data, and have more to them than most."""
        extraction = self.extraction
        if kind == "concept":
            taxonomy = extraction.corpus.taxonomy
            iris, sizes = taxonomy.iris, taxonomy.hierarchy.depths
        elif kind == "resource":
            iris, sizes = extraction.corpus.resources, extraction.corpus.annotations.sizes()
        else:
            iris, terms = extraction.triples.in_order(np.flatnonzero(self.kinds[kind]))
            sizes = self._features.sets.sizes()[extraction.instance_of[terms]]
        usual = np.flatnonzero(sizes == np.quantile(sizes, 0.6, method="higher"))
        return [iris[place] for place in usual[:: max(1, len(usual) // _SAMPLES)][:_SAMPLES]]

    def measures(self, iri: str) -> list[str]:
        """Those that can rank others against it."""
        kind, term = self.kind(iri), self.extraction.triples.ids[iri]
        fits = {
            "concepts": self.extraction.is_concept[term],
            "sets": self.annotated[term] or (kind == "concept" and self.annotated.any()),
            "instances": self._has_features[term],
        }
        on_paths = kind == "instance" and self.extraction.has_taxonomy
        return [
            name
            for name, measure in MEASURES.items()
            if (fits[measure.compares] or (on_paths and measure.on_paths))
            and (self.extraction.has_taxonomy or measure.inner is None)
        ]

    def definition(self, iri: str) -> str | None:
        triples = self.extraction.triples
        values = self._definitions[self._defined == triples.ids[iri]]
        literals = map(split_literal, triples.texts(values[triples.literal[values]]))
        best = min(
            literals, key=lambda it: language_rank(it.language, self.extraction.names.language), default=None
        )
        return best and best.text

    def concepts(self, iri: str) -> list[str]:
        """A resource's annotations."""
        return list(map(str, self._model.annotations(iri)))

    def way_down(self, ancestor: str, iri: str) -> list[str]:
        """The concepts below the ancestor on a shortest way to the concept."""
        taxonomy = self.extraction.corpus.taxonomy
        hierarchy, top, node, way = taxonomy.hierarchy, taxonomy.index[ancestor], taxonomy.index[iri], []
        while node != top:
            way.append(taxonomy.iris[node])
            node = min(
                hierarchy.parents[node].tolist(), key=lambda it: hierarchy.ancestors(it).get(top, math.inf)
            )
        return way[::-1]

    def links(self, iri: str) -> dict[str, list[str]]:
        """What describes it, under headings."""
        extraction, kind = self.extraction, self.kind(iri)
        if kind == "resource":
            return {"About": self.concepts(iri)}
        if kind == "concept":
            sides = {"Broader": self._model.parents(iri), "Narrower": self._model.children(iri)}
            return {heading: [str(it) for it in found if str(it) != ROOT] for heading, found in sides.items()}
        features, links = self._features, dict[str, list[str]]()
        for feature in features.sets[extraction.instance_of[extraction.triples.ids[iri]]]:
            heading = " / ".join(map(extraction.names.label, features.paths[features.path_of[feature]]))
            links.setdefault(heading, []).append(features.values[feature])
        return links
