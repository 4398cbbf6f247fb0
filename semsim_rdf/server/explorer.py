"""Answer the web page's requests with JSON."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from ..errors import OptionError, SemsimError, SemsimWarning
from ..measures.keywords import NORMS
from ..measures.rows import OnOverlap
from ..measures.settings import Settings, settings_from
from ..measures.table import MEASURES
from ..model import Model
from ..rdf.names import fold
from ..search.lookup import Lookup
from .catalog import DEFAULT_MEASURES, Catalog
from .examples import Examples
from .messages import Reply, Request
from .typeahead import Search, plain

Given = dict[str, str]
_SUGGESTIONS = 10
_MOST_HITS = 500
_MOST_LINKS = 300
# For each annotation, on average.
_MOST_ANCESTORS = 30


class Explorer:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._catalog = Catalog(model)
        self._search = Search(model.extraction.names, self._catalog.everything)
        self._examples = Examples(self._catalog, model.engine)
        about = self._about(model.engine.triple_count)
        self.calls: dict[str, Callable[[Given], Any]] = {
            "/api/about": lambda _: about,
            "/api/search": self._find,
            "/api/similar": self._similar,
            "/api/explain": self._explain,
            "/api/terms": self._terms,
        }
        self._warm_up()

    def answer(self, request: Request) -> Reply:
        given = {name: values[-1] for name, values in request.parameters().items()}
        # orjson does not know rdflib's terms, so we let it write them as strings.
        return Reply(orjson.dumps(self.calls[request.path](given), default=str), "application/json")

    def _warm_up(self) -> None:
        """Run each measure once before any worker is forked, so that compiling uses up no query's time limit.

        The workers also share the indexes that this builds.
        """
        samples = {
            measure: iri
            for iri in [self._catalog.samples(kind)[0] for kind in self._catalog.kinds]
            for measure in self._catalog.measures(iri)
        }
        extraction, is_too_deep = self._model.extraction, self._has_too_many_ancestors()
        for measure, iri in samples.items():
            row = MEASURES[measure]
            among = [iri] if is_too_deep and isinstance(row, OnOverlap) and row.with_ancestors else None
            with suppress(SemsimError), warnings.catch_warnings(action="ignore", category=SemsimWarning):
                hits = self._model.similar(iri, 1, among=among, measure=measure)
                self._model.explain(iri, hits[0].iri if hits else iri, measure=measure)
        if extraction.has_taxonomy:
            # The other weightings need no kernel beyond those of this one and of the count of ancestors.
            extraction.weighing.computed("iic")

    def _has_too_many_ancestors(self) -> bool:
        """Whether an index of each resource's ancestors would dwarf the data."""
        corpus = self._model.extraction.corpus
        size = corpus.taxonomy.hierarchy.count_sets_under(corpus.annotations).sum()
        return size > _MOST_ANCESTORS * len(corpus.annotations.items)

    def _about(self, triples: int) -> dict[str, Any]:
        extraction, catalog = self._model.extraction, self._catalog
        counts = {kind: int(mask.sum()) for kind, mask in catalog.kinds.items()}
        samples = [catalog.samples(kind) for kind in catalog.kinds]
        return {
            "files": [Path(source).name for source in extraction.reading.sources if "://" not in source],
            "counts": counts | {"triple": triples},
            "measures": {
                name: {
                    "compares": it.compares,
                    "summary": it.summary,
                    "weighted": Settings(name).uses_ic,
                    "normed": it.uses_norm,
                }
                for name, it in MEASURES.items()
            },
            "weightings": extraction.weighing.available,
            "weighting": extraction.weighing.default if extraction.has_taxonomy else None,
            "norms": NORMS,
            "samples": list(map(catalog.entry, chain(*samples[:1], *(more[:2] for more in samples[1:])))),
            "examples": [{"title": title, "query": query} for title, query in self._examples],
        }

    def _find(self, given: Given) -> list[dict[str, Any]]:
        text, found = given.get("text", ""), []
        for iri, name in self._search.find(text, _SUGGESTIONS).items():
            entry = self._catalog.entry(iri)
            shown = plain(f"{entry['label']} {entry['id']} {iri}")
            is_evident = all(word in shown for word in plain(text).split())
            found.append(entry | {"synonym": None if is_evident else name})
        return found

    def _similar(self, given: Given) -> dict[str, Any]:
        """If the measure does not fit the term, use the default. The page can then keep the user's choice."""
        catalog = self._catalog
        iri = Lookup(self._model.extraction).resolve(given.get("term", ""), [catalog.everything], "term")
        entry, measures = catalog.entry(iri), catalog.measures(iri)
        measure = given["measure"] if given.get("measure") in measures else DEFAULT_MEASURES[entry["kind"]]
        if not (count := given.get("k", "20")).isdecimal() or len(count) > 9:
            raise OptionError("k must be a whole number.")
        options: Any = _options(given) | {"measure": measure}
        hits = self._model.similar(iri, min(int(count), _MOST_HITS), **options)
        links = {
            heading: sorted(map(catalog.entry, iris[:_MOST_LINKS]), key=lambda it: fold(it["label"]))
            for heading, iris in catalog.links(iri).items()
            if iris
        }
        return {
            "term": entry | {"definition": catalog.definition(iri), "links": list(links.items())},
            "measures": measures,
            "measure": measure,
            "hits": [catalog.entry(str(hit.iri)) | {"score": hit.score} for hit in hits],
            "more": len(hits) == int(count) < _MOST_HITS,
            "query": self._examples.ranking(iri, settings_from(options)),
        }

    def _explain(self, given: Given) -> dict[str, Any]:
        catalog = self._catalog
        why = self._model.explain(given.get("term", ""), given.get("hit", ""), **_options(given))
        ends = str(why.x), str(why.y)
        if MEASURES[why.measure].compares != "concepts" or set(map(catalog.kind, ends)) != {"concept"}:
            return why.to_dict()
        ancestor = str(why.parts[0].ancestor)
        ways = [list(map(catalog.entry, catalog.way_down(ancestor, end))) for end in ends]
        return why.to_dict() | {"ancestor": catalog.entry(ancestor), "ways": ways}

    def _terms(self, given: Given) -> dict[str, Any]:
        """Give the labels of the IRIs in a query's results."""
        return {iri: self._catalog.entry(iri) for iri in given.get("iris", "").split("\n") if iri}


def _options(given: Given) -> dict[str, Any]:
    return {name: given.get(name) or None for name in ("measure", "weighting", "norm")}
