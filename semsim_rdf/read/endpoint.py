"""Read what a model needs from a SPARQL endpoint, one property at a time."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import chain
from urllib.parse import quote

import numpy as np

from ..errors import SourceError, StoreError, not_one_of
from ..rdf.building import renamed
from ..rdf.iris import DEFAULT_BASE, is_valid, repair
from ..rdf.names import LABELS, OTHER_NAMES
from ..rdf.namespaces import (
    DC,
    DCT,
    OBO,
    OBO_IN_OWL,
    OWL,
    RDFS,
    SCHEMA,
    SCHEMA_HTTP,
    SEMSIM,
    SEMSIM_NODES,
    SKOS,
    STAGING,
    TYPE,
)
from ..rdf.triples import DEFAULT_GRAPH, Triples, numbering
from ..support.client import Client, OutOfTimeError, parse_url, shown
from .in_memory import GraphChoice, is_readable_graph
from .options import ReadingOptions
from .paging import TYPED_STRING, Pager, Row
from .reading import Reading

# A query lists up to this many graphs, since that is far quicker than testing each triple's graph name.
_MOST_NAMED = 100
# Virtuoso names these system graphs after its configured host.
_VIRTUOSO_GRAPH = re.compile(r"https?://[^/]+/(DAV/?|sparql)")
_OF_LINKS = {SEMSIM + name for name in ("source", "target", "score", "rank", "linking", "digestOf")}
# We read only these literals of a concept. We read all literals of an instance, since any can be a feature.
_CONCEPT_TEXTS = {
    *LABELS,
    *OTHER_NAMES,
    *(SKOS + "definition", OBO + "IAO_0000115", RDFS + "comment"),
    *(start + "description" for start in (DCT, DC, SCHEMA, SCHEMA_HTTP)),
    *(OWL + "deprecated", OBO + "IAO_0100001", OBO_IN_OWL + "hasAlternativeId", OWL + "hasValue"),
    *(DCT + "isReplacedBy", SCHEMA + "supersededBy", SCHEMA_HTTP + "supersededBy"),
}
_ONLY_IN_DEFAULT = "{0} FILTER NOT EXISTS {{ GRAPH ?other {{ {0} }} }}"
# Blazegraph says this of any query with GRAPH, if it stores no named graphs.
_NO_GRAPHS = "not supported in triples mode"
_NO_BLANK = "FILTER(!isBlank(?s) && !isBlank(?o))"


def read_endpoint(url: str, options: ReadingOptions) -> Reading:
    address = parse_url(url)
    graphs = GraphChoice(options).wanted
    for name in ("default-graph-uri", "named-graph-uri"):
        graphs += address.params.get_list(name)
        address = address.copy_remove_param(name)
    try:
        with Client(address) as client:
            triples = _Reader(Pager(client, address), graphs).triples()
    except OutOfTimeError as error:
        raise SourceError(f"{error} Raise that, name fewer graphs (--graph), or read a dump.") from None
    except StoreError as error:
        raise SourceError(str(error)) from None
    triples, notes = repair(triples, options.base or DEFAULT_BASE)
    return Reading(triples, [shown(address)], [f"{shown(address)}: {note}" for note in notes])


class _Reader:
    def __init__(self, pager: Pager, wanted: Sequence[str]) -> None:
        self.pager = pager
        # A template for the filter that chooses named graphs, with {0} for the graph. None reads no named graph.
        self.named: str | None = None
        # A template that matches the pattern {0} in the default graph. None leaves the default graph out.
        self.default: str | None = None
        if wanted:
            self._check(wanted)
            self.named = _one_of(wanted)
            return
        try:
            present = pager.values("g", "GRAPH ?g { ?s ?p ?o }")
        except StoreError as error:
            # After any other failure there may be named graphs, and we must not go on without them.
            if _NO_GRAPHS not in str(error):
                raise
            self.default = "{0}"
            return
        readable = set(filter(self._is_readable, present))
        if len(readable) > _MOST_NAMED or not all(map(is_valid, readable)):
            barred = _one_of([STAGING, *filter(is_valid, set(present) - readable)])
            self.named = f'isBlank({{0}}) || !({barred} || STRSTARTS(STR({{0}}), "{STAGING}"))'
        elif readable:
            self.named = _one_of(sorted(readable))
        # The default graph may be separate (Oxigraph), the union of the named graphs (Virtuoso), or that union
        # with triples of its own (RDF4J). We read only its own triples, so that none comes twice.
        if pager.exists(_ONLY_IN_DEFAULT.format("?s ?p ?o")):
            alone = not present or pager.exists("GRAPH ?g { ?s ?p ?o } FILTER NOT EXISTS { ?s ?p ?o }")
            self.default = "{0}" if alone else _ONLY_IN_DEFAULT

    def _is_readable(self, graph: str) -> bool:
        return is_readable_graph(graph) and not (
            self.pager.client.is_virtuoso and _VIRTUOSO_GRAPH.fullmatch(graph)
        )

    def _check(self, wanted: Sequence[str]) -> None:
        for name in wanted:
            if name.startswith(STAGING) or not (
                is_valid(name) and self.pager.exists(f"GRAPH <{name}> {{ ?s ?p ?o }}")
            ):
                there = filter(self._is_readable, self.pager.values("g", "GRAPH ?g { ?s ?p ?o }"))
                raise not_one_of("graph", name, get_close_matches(name, list(there), 30, 0))

    def _within(self, pattern: str, graph: str = "?g") -> str:
        """Make the pattern match in each of the graphs that we read."""
        branches = []
        if self.named:
            branches.append(f"{{ GRAPH {graph} {{ {pattern} }} FILTER({self.named.format(graph)}) }}")
        if self.default is not None:
            branches.append(f"{{ {self.default.format(pattern)} }}")
        return " UNION ".join(branches)

    def triples(self) -> Triples:
        if not self.named and (self.default is None or not self.pager.exists("?s ?p ?o")):
            raise SourceError(
                f"{self.pager.name} holds no triples of yours, or shows none without credentials."
            )
        ids = numbering()
        ids[""] = DEFAULT_GRAPH
        parts = [
            np.fromiter(map(ids.__getitem__, chain.from_iterable(rows)), np.int32) for rows in self._parts()
        ]
        del ids[""]
        graphs, subjects, predicates, objects = np.concatenate(parts).reshape(-1, 4).T.copy()
        triples = Triples(list(ids), subjects, predicates, objects, graphs if self.named else None)
        return renamed(
            triples, {it: it.removesuffix(TYPED_STRING) for it in ids if it.endswith(TYPED_STRING)}
        )

    def _parts(self) -> Iterator[list[Row]]:
        yield self._with_blank_nodes()
        for predicate in sorted(set(self.pager.values("p", self._within("?s ?p ?o"))) - _OF_LINKS):
            # Some stores hold invalid IRIs, which a query cannot name. We match those by their encoded text.
            test = f'ENCODE_FOR_URI(STR(?p)) = "{quote(predicate, safe="")}"'
            if is_valid(predicate):
                pattern = self._within(f"?s <{predicate}> ?o")
            else:
                pattern = self._within(f"?s ?p ?o FILTER({test})")
            rows = self.pager.rows("gso", f"{pattern} {_NO_BLANK} {self._condition(predicate)}")
            yield [(graph, subject, predicate, value) for graph, subject, value in rows]

    def _condition(self, predicate: str) -> str:
        if predicate == TYPE:
            return f"FILTER(?o != <{SEMSIM}Similarity>)"
        if predicate == SEMSIM + "method":
            return f'FILTER(!STRSTARTS(STR(?s), "{SEMSIM_NODES}link/"))'
        if predicate in _CONCEPT_TEXTS or predicate.startswith(SEMSIM):
            return ""
        kinds = f"FILTER(?kind IN (<{OWL}Class>, <{RDFS}Class>, <{SKOS}Concept>))"
        return f"FILTER(!isLiteral(?o) || NOT EXISTS {{ {self._within('?s a ?kind', '?h')} {kinds} }})"

    def _with_blank_nodes(self) -> list[Row]:
        axioms = self._within(f"?s a <{OWL}Axiom>", "?h")
        # Notes on axioms can be most of an ontology, and we need only those that weigh an annotation.
        weighted = self._within(f"?s <{SEMSIM}annotationWeight> ?weight", "?i")
        is_needed = f"NOT EXISTS {{ {axioms} }}"
        if self.pager.exists(weighted):
            is_needed += f" || EXISTS {{ {weighted} }}"
        pattern = f"{self._within('?s ?p ?o')} FILTER(isBlank(?s) || isBlank(?o)) FILTER({is_needed})"
        return self.pager.rows("gspo", pattern, with_blanks=True)


def _one_of(graphs: Sequence[str]) -> str:
    return f"{{0}} IN ({', '.join(f'<{name}>' for name in graphs)})"
