"""`semsim:similarTo` joins as stored links do, in queries of any shape."""

import re
from collections import Counter
from functools import partial
from itertools import count

import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import Dataset, Literal
from rdflib.util import from_n3
from reference import EX, PREFIXES

import semsim_rdf

DATA = """
:A rdfs:subClassOf :T . :B rdfs:subClassOf :T . :A1 rdfs:subClassOf :A . :A2 rdfs:subClassOf :A .
:B1 rdfs:subClassOf :B . :C rdfs:subClassOf :T .
:r0 dct:subject :A1, :B ; :year 1 ; :cites :r1, :r2 . :r1 dct:subject :A2 ; :year 2 ; :cites :r0 .
:r2 dct:subject :A1, :A2 ; :year 1 . :r3 dct:subject :B1 ; :cites :r3, :bare . :r4 dct:subject :B1, :A2 ; :year 2 .
:r5 dct:subject :C ; :cites :r4 . :bare :year 1 .
"""
NAMED = ":g { :r1 :year 1 . :r4 :cites :r0 } :h { :r2 :year 2 ; :cites :r3 }"
CALL = re.compile(r"LINK\((.*?)\)")


@pytest.fixture(scope="module")
def engines():
    """For each engine, a function that runs a query with the property function, and one that runs it on links."""
    plain, linked = Dataset(), Dataset()
    for dataset in plain, linked:
        dataset.parse(data=PREFIXES + DATA + NAMED, format="trig")
    model = semsim_rdf.load(plain)
    neighbors = dict(model.neighbors(2))
    # The property function holds in every graph.
    for graph in list(linked.graphs()):
        for x in model.resources:
            for rank, hit in enumerate(neighbors[x], 1):
                values = {EX.x: x, EX.hit: hit.iri, EX.score: Literal(hit.score), EX.rank: Literal(rank)}
                graph += [(x + f"-{rank}", *it) for it in values.items()]
    store = pyoxigraph.Store()
    store.load(
        linked.serialize(format="nquads").replace("<urn:x-rdflib:default>", ""), pyoxigraph.RdfFormat.N_QUADS
    )
    store.update("INSERT { ?s ?p ?o } WHERE { GRAPH ?g { ?s ?p ?o } }")
    for dataset in plain, linked:
        dataset.default_union = True

    def in_store(query):
        return ([it and from_n3(str(it)) for it in row] for row in store.query(query))

    def rows(engine, query):
        found = engine.query(query)
        return ([row.get(it) for it in found.vars] for row in found.bindings)

    return partial(rows, plain), partial(rows, linked), partial(rows, model), in_store


class Queries:
    """Random patterns over few variables, so that they meet often."""

    def __init__(self, random):
        self.pick, self.random, self.numbers = random.choice, random, count()

    def variable(self):
        return self.pick(["?a", "?a", "?b", "?b", "?c"])

    def term(self):
        return self.variable() if self.random.random() < 0.85 else f":r{self.random.randrange(5)}"

    def link(self):
        more = self.pick(["", "", "", " ?s", " ?s ?n", " [] ?n", " [] 1", " ?n ?n"])
        return f"LINK({self.term()} {self.pick([self.term()] * 9 + ['[]'])}{more})"

    def group(self, depth):
        return "{ " + " ".join(self.element(depth) for _ in range(self.random.randint(1, 3))) + " }"

    def element(self, depth):
        a, b = self.variable(), self.variable()
        simple = [
            *[self.link] * 5,
            lambda: f"{a} :year {self.pick(['1', '?n'])} .",
            lambda: f"{a} :cites {self.term()} .",
            lambda: f"{a} :cites [ :year ?n ] .",
            lambda: f"VALUES {a} {{ :r0 {self.pick([':r3', ':r4 :bare', 'UNDEF'])} }}",
            lambda: (
                f"FILTER({self.pick([f'{a} != :r1', f'!BOUND({a})', '?n = 1', '?s > 0.5', f'{a} = {b}'])})"
            ),
        ]
        nested = [
            lambda: self.group(depth - 1),
            lambda: f"{self.group(depth - 1)} UNION {self.group(depth - 1)}",
            *[lambda: f"OPTIONAL {self.group(depth - 1)}"] * 2,
            lambda: f"MINUS {self.group(depth - 1)}",
            lambda: f"FILTER {self.pick(['', 'NOT'])} EXISTS {self.group(depth - 1)}",
            lambda: f"GRAPH {self.pick([':g', '?g'])} {{ {a} :cites|:year [] . {self.link()} }}",
            lambda: f"BIND({self.pick([a, ':r2'])} AS ?v{(n := next(self.numbers))}) LINK(?v{n} {b})",
            lambda: f"{{ SELECT {self.pick(['', 'DISTINCT'])} ?a ?c {self.group(depth - 1)} }}",
            lambda: f"{{ SELECT {a} {self.group(depth - 1)} ORDER BY {a} LIMIT 3 }}",
            lambda: f"{{ SELECT {a} (COUNT(*) AS ?n) {{ {self.link()} {a} :year [] }} GROUP BY {a} }}",
        ]
        return self.pick(simple + nested * bool(depth))()

    def query(self):
        values = self.pick(["", "", "", "VALUES ?a { :r0 :r4 }"])
        return f"SELECT ?a ?b ?c ?s ?n ?g {self.group(2)} {values}"


def with_calls(query):
    def call(found):
        x, *outputs = found[1].split()
        return f"({' '.join(outputs)}) semsim:similarTo ({x} 2) ."

    return PREFIXES + CALL.sub(call, query)


def with_links(query):
    def link(found):
        names = ("x", "hit", "score", "rank")
        values = (f":{name} {it}" for name, it in zip(names, found[1].split(), strict=False))
        return f"?link{found.start()} {' ; '.join(values)} ."

    return PREFIXES + CALL.sub(link, query)


def counted(rows):
    return Counter(tuple(None if it is None else it.toPython() for it in row) for row in rows)


@pytest.mark.filterwarnings("ignore::semsim_rdf.SemsimWarning", "ignore::DeprecationWarning:rdflib")
@settings(max_examples=2 * settings().max_examples)
@given(st.randoms(use_true_random=True))
def test_the_same_rows_as_with_stored_links(engines, random):
    in_rdflib, on_rdflib_links, in_oxigraph, on_oxigraph_links = engines
    while "LINK" not in (query := Queries(random).query()):
        pass
    expected = counted(on_oxigraph_links(with_links(query)))
    assert counted(in_oxigraph(with_calls(query))) == expected, query
    # rdflib departs from the standard in some nested patterns. Only where it does may we differ from Oxigraph.
    if (rows := counted(in_rdflib(with_calls(query)))) != expected:
        assert counted(on_rdflib_links(with_links(query))) != expected, (query, rows)
