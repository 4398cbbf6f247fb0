"""Write example queries for the web page, which work on whatever data was loaded."""

import json
import re
from collections.abc import Iterator
from textwrap import dedent

from ..measures.settings import Settings
from ..measures.table import MEASURES
from ..rdf.iris import is_valid
from ..sparql.oxigraph.engine import Engine
from .catalog import DEFAULT_MEASURES, Catalog

_LOCAL_NAME = re.compile(r"\w[\w-]*", re.ASCII)
_RIVALS = {
    "resource": ("semsim", "bma", "simgic", "jaccard"),
    "instance": ("feature-jaccard", "feature-dice", "feature-sigmoid"),
    "concept": ("consim", "resnik", "jiang-conrath", "wu-palmer"),
}


class Examples:
    def __init__(self, catalog: Catalog, engine: Engine) -> None:
        self._catalog, self._prefixes = catalog, engine.prefixes

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Yield the title and the text of each example."""
        catalog, label = self._catalog, self._catalog.extraction.names.label
        for place, kind in enumerate(catalog.kinds):
            iri, *_ = samples = catalog.samples(kind)
            term, settings = self._term(iri), Settings(DEFAULT_MEASURES[kind])
            best = _similar(term, settings)
            yield f"{kind.capitalize()}s like {label(iri)}", self.ranking(iri, settings)
            if kind == "resource":
                wanted = (
                    f"BIND(semsim:set({', '.join(map(self._term, catalog.concepts(iri)[:3]))}) AS ?concepts)"
                )
                search = "(?other ?score) semsim:similarTo ?concepts ."
                yield "Search by a set of concepts", self._select("?other ?score", wanted, search)
            if kind == "concept":
                binds = f"BIND(semsim:lcs({term}, ?other) AS ?ancestor)", "BIND(semsim:ic(?ancestor) AS ?ic)"
                yield "Common ancestors", self._select("?other ?score ?ancestor ?ic", best, *binds)
            if place == 0:
                items = (
                    f"VALUES ?item {{ {' '.join(map(self._term, samples))} }}",
                    _similar("?item", settings, 3),
                )
                yield (
                    "The top 3 for each of several",
                    self._select("?item ?other ?score", *items, first="?item "),
                )
                names = [MEASURES[name].function for name in _RIVALS[kind]]
                scores = (f"BIND(semsim:{name}({term}, ?other) AS ?{name})" for name in names)
                yield "Measures side by side", self._select(f"?other ?{' ?'.join(names)}", best, *scores)
                links = f"CONSTRUCT {{ ?other rdfs:seeAlso {term} }} WHERE {{\n  {best}\n}}"
                yield "Neighbours as a graph", self._declared(links)
        yield (
            "Properties in the data",
            dedent("""\
                SELECT ?property (COUNT(*) AS ?triples) WHERE { ?subject ?property ?value }
                GROUP BY ?property
                ORDER BY DESC(?triples)"""),
        )

    def ranking(self, iri: str, settings: Settings) -> str:
        """Write the query that gives the list of similar terms on the page."""
        return self._select("?other ?score", _similar(self._term(iri), settings))

    def _select(self, columns: str, *lines: str, first: str = "") -> str:
        body = "".join(f"  {line}\n" for line in lines)
        return self._declared(f"SELECT {columns} WHERE {{\n{body}}}\nORDER BY {first}DESC(?score) ?other")

    def _term(self, iri: str) -> str:
        if not is_valid(iri):
            return json.dumps(iri, ensure_ascii=False)
        names = (
            f"{prefix}:{iri[len(start) :]}"
            for prefix, start in self._prefixes.items()
            if iri.startswith(start) and _LOCAL_NAME.fullmatch(iri, len(start))
        )
        return min(names, key=len, default=f"<{iri}>")

    def _declared(self, query: str) -> str:
        """Add the PREFIX lines. Our endpoint does not need them, but other endpoints and editors do."""
        used = sorted(set(re.findall(r"[\s(]([\w.-]*):", query)) & self._prefixes.keys())
        return "".join(f"PREFIX {prefix}: <{self._prefixes[prefix]}>\n" for prefix in used) + "\n" + query


def _similar(term: str, settings: Settings, count: int = 10) -> str:
    options = " ".join(f'"{value}"' for value in (settings.measure, *settings.changes().values()))
    return f"(?other ?score) semsim:similarTo ({term} {count} {options}) ."
