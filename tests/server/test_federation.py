"""`semsim:similarTo` and the functions over HTTP, and through SERVICE from real stores."""

import math
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from pytest import approx
from rdflib import Graph, Namespace, URIRef
from servers import oxigraph_server, virtuoso_server
from serving import serving

import semsim_rdf

DISH = Namespace("http://example.org/dish/")
PROLOGUE = f"PREFIX semsim: <https://w3id.org/semsim-rdf#> PREFIX dish: <{DISH}> PREFIX schema: <https://schema.org/> "
PRICES = PROLOGUE + "dish:cacioEPepe schema:price 9 . dish:pho schema:price 12 ."
DOCS = (Path(__file__).parents[2] / "docs/sparql.md").read_text().partition("## From another store")[2]
DIALECT = re.search(r"\(DEFINE .*?\)", DOCS)[0]
# Carbonara has five ingredients, and cacio e pepe three of them. Virtuoso may give only six digits.
CLOSEST = approx(3 / math.sqrt(5 * 3), abs=1e-6)


@pytest.fixture(scope="module")
def server(ontologies):
    with serving(ontologies / "recipes.ttl") as served:
        yield served


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def select(request, server, tmp_path_factory):
    """Run a query on a store that has prices. Each SERVICE in it goes to our server."""
    is_virtuoso = request.param == "virtuoso"
    service = f"SERVICE <{server.endpoint}> {DIALECT * is_virtuoso} {{"
    with (virtuoso_server if is_virtuoso else oxigraph_server)(tmp_path_factory.mktemp("store")) as store:
        store.load(re.sub(r"PREFIX (\S+ \S+)", r"@prefix \1 .", PRICES).encode(), "urn:prices" * is_virtuoso)
        for grant in re.findall("(GRANT .*);", DOCS) * is_virtuoso:
            store.sql(grant)
        yield lambda query: store.select(PROLOGUE + re.sub(r"SERVICE [^{]*\{", service, query))


def test_the_query_of_the_docs(select):
    ((dish, price, score),) = select(re.search(r"SELECT .*?(?=```)", DOCS, re.DOTALL)[0])
    assert (dish, price, float(score)) == (str(DISH.cacioEPepe), "9", CLOSEST)


def test_a_function(select):
    rows = select("""SELECT ?price ?score {
        SERVICE { ?dish a schema:Recipe BIND(semsim:semsim(dish:carbonara, ?dish) AS ?score) }
        ?dish schema:price ?price } ORDER BY ?price""")
    assert ([price for price, _ in rows], float(rows[0][1])) == (["9", "12"], CLOSEST)


@pytest.mark.parametrize(
    "pattern",
    [
        "SERVICE { CALL } ?x schema:price ?price",
        "?x schema:price ?price { SELECT ?x ?hit ?rank { SERVICE { CALL } } }",
        "?x schema:price ?price OPTIONAL { SERVICE { CALL } }",
        "SERVICE { VALUES ?x { dish:pho dish:cacioEPepe } CALL }",
    ],
)
def test_hits_for_the_stores_own_items(select, ontologies, pattern):
    call = '(?hit ?score ?rank) semsim:similarTo (?x 2 "bma")'
    rows = select(f"SELECT ?x ?hit ?rank {{ {pattern.replace('CALL', call)} }}")
    model = semsim_rdf.load(ontologies / "recipes.ttl")
    assert sorted(rows) == sorted(
        (str(x), str(hit.iri), str(rank))
        for x in (DISH.pho, DISH.cacioEPepe)
        for rank, hit in enumerate(model.similar(x, 2, measure="bma"), 1)
    )


def test_inside_service_it_is_the_other_endpoints_to_evaluate(server, ontologies):
    graph = Graph().parse(ontologies / "people.ttl")
    query = f"""{PROLOGUE} SELECT ?hit ?near {{
        SERVICE <{server.endpoint}> {{ ?hit semsim:similarTo (dish:carbonara 1) }}
        ?near semsim:similarTo ("r1" 1) }}"""
    for engine in graph, semsim_rdf.load(graph):
        assert list(map(tuple, engine.query(query))) == [
            (DISH.cacioEPepe, URIRef("http://example.org/people/r3"))
        ]


def test_the_server_runs_no_service_to_find_what_to_search_for(server):
    query = f"SELECT * {{ SERVICE <{server.endpoint}> {{ ?x a schema:Recipe }} ?hit semsim:similarTo ?x }}"
    answer = server.ask(query)
    assert (answer.status_code, "does not run SERVICE" in answer.text) == (400, True)


def test_mistakes_over_http(server):
    answer = server.ask("SELECT * { ?hit semsim:similarTo (dish:pho ?k) }")
    assert (answer.status_code, "no variable as its count" in answer.text) == (400, True)
    answer = server.ask("SELECT * { BIND(semsim:semsim(dish:carbonara, ?dish) AS ?score) }")
    assert "?dish is unbound in every row" in unquote(answer.headers["Semsim-Warning"])
    assert "similarTo" in server.get("/sparql").text
