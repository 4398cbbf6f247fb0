"""Reading from and writing to Oxigraph and Virtuoso, when all goes well and when it does not."""

import base64
import itertools
import json
import os
import re
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from relay import Answer, Request, relay
from servers import free_port, oxigraph_server, virtuoso_server

import semsim_rdf
from semsim_rdf import SemsimError
from semsim_rdf.rdf.convert import nquads
from semsim_rdf.support import client
from semsim_rdf.write import staging

OURS = "https://w3id.org/semsim-rdf/annotations"
DATA = "http://example.org/data"
PEOPLE = "http://example.org/people/"
SECRET = "s3cr3t-Pa55"
PREFIXES = """
@prefix : <http://example.org/> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix semsim: <https://w3id.org/semsim-rdf#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
LINKS = """PREFIX semsim: <https://w3id.org/semsim-rdf#>
SELECT ?target ?score WHERE {
  GRAPH <https://w3id.org/semsim-rdf/annotations> {
    ?link semsim:source <%s> ; semsim:target ?target ; semsim:score ?score ; semsim:rank ?rank
  }
} ORDER BY ?rank"""


@pytest.fixture(scope="module")
def oxigraph(tmp_path_factory):
    with oxigraph_server(tmp_path_factory.mktemp("oxigraph")) as server:
        yield server


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    with virtuoso_server(tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture(scope="module")
def unknown(oxigraph):
    """Oxigraph behind a proxy that hides its name. It is written as any other store is, through staging graphs."""

    def nameless(request):
        answer = request.forward()
        del answer.headers["server"]
        return answer

    with relay(oxigraph, nameless) as server:
        yield server


@pytest.fixture(params=["oxigraph", "virtuoso"])
def store(request, monkeypatch):
    """An empty store, with its credentials in the environment."""
    server = request.getfixturevalue(request.param)
    log_in(server, monkeypatch)
    monkeypatch.setattr(client, "PAUSES", (0, 0, 0))
    yield server
    if server.sql_port:
        clearing = [f"SPARQL CLEAR GRAPH <{graph}>" for graph in graphs(server)]
        # isql takes only so many statements at a time.
        for start in range(0, len(clearing), 20):
            server.sql("; ".join(["log_enable(2)", *clearing[start : start + 20]]))
    else:
        server.update("DROP ALL")


on_oxigraph = pytest.mark.parametrize("store", ["oxigraph"], indirect=True)
on_unknown = pytest.mark.parametrize("store", ["unknown"], indirect=True)
with_staging = pytest.mark.parametrize("store", ["unknown", "virtuoso"], indirect=True)
on_all = pytest.mark.parametrize("store", ["oxigraph", "unknown", "virtuoso"], indirect=True)


@pytest.fixture
def recipes(store, ontologies):
    """The model of the recipes, which the store then holds."""
    store.load((ontologies / "recipes.ttl").read_bytes(), DATA)
    return semsim_rdf.load(ontologies / "recipes.ttl")


def log_in(server, monkeypatch):
    for name in ("USER", "PASSWORD", "TOKEN", "HOST", "AUTH"):
        monkeypatch.delenv(f"SEMSIM_RDF_{name}", raising=False)
    if server.credentials:
        monkeypatch.setenv("SEMSIM_RDF_USER", server.credentials[0])
        monkeypatch.setenv("SEMSIM_RDF_PASSWORD", server.credentials[1])


def graphs(server):
    found = server.select("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }")
    return {name for (name,) in found if re.search("example|semsim", name)}


def content(server, graph=OURS):
    return sorted(server.select(f"SELECT ?s ?p ?o {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}"))


def timeless(triples):
    return [triple for triple in triples if not triple[1].endswith("generatedAtTime")]


def assert_links(server, model, resources, k, **options):
    for resource in resources:
        found, hits = server.select(LINKS % resource), model.similar(resource, k, **options)
        assert [target for target, _ in found] == [str(hit.iri) for hit in hits]
        assert [float(score) for _, score in found] == pytest.approx([hit.score for hit in hits], abs=1e-12)


def test_a_store_keeps_weights_that_cannot_be_counted_again(store, recipes, ontologies):
    semsim = "https://w3id.org/semsim-rdf#"
    recipes.annotate(store.update_url)
    graph = rdflib.Graph().parse(ontologies / "recipes.ttl")
    graph.remove((recipes.resources[0], None, None))
    semsim_rdf.load(graph).annotate(store.update_url)
    weights = f"GRAPH <{OURS}> {{ ?s <{semsim}icAF> ?o }}"
    store.update(f"DELETE {{ {weights} }} WHERE {{ {weights} }}")
    with pytest.raises(SemsimError, match="AF weights that were changed"):
        recipes.annotate(store.update_url)
    recipes.annotate(store.update_url, force=True)


def is_swap(request):
    return request.is_write and bool(re.search("UNION|COPY|ADD <|PREFIX s:", request.text))


def command(*arguments):
    return [sys.executable, "-m", "semsim_rdf", *map(str, arguments)]


@pytest.fixture(params=[oxigraph_server, virtuoso_server])
def large_store(request, tmp_path, monkeypatch):
    """Stopping a store is quicker than emptying it."""
    with request.param(tmp_path) as server:
        log_in(server, monkeypatch)
        yield server


def test_hpo_gives_the_scores_of_its_files_before_and_after_annotate(large_store, data):
    store = large_store
    files = semsim_rdf.load(data / "hpo/hp.obo.gz", data / "hpo/omim.hpoa.gz")
    store.load(b"".join(nquads(files.extraction.reading.all_triples)), DATA)
    sample = files.resources[::80]
    read = semsim_rdf.load(store.query_url)
    assert (read.concepts, read.resources) == (files.concepts, files.resources)
    assert np.array_equal(read.matrix(sample), files.matrix(sample))
    assert list(map(read.label, sample)) == list(map(files.label, sample))

    read.annotate(store.graph_store_url, links=2, graph_store=True)
    assert_links(store, files, sample[::5], 2)
    again = semsim_rdf.load(store.query_url)
    for weighting in ("af", "cf"):
        assert weighting in again.info()["stored_weights"]
        scores = again.matrix(sample, weighting=weighting)
        assert scores == pytest.approx(files.matrix(sample, weighting=weighting), abs=1e-12, rel=0)


def test_features_and_literals_are_those_of_the_file(store, ontologies):
    store.load((ontologies / "drinks.ttl").read_bytes(), DATA)
    read, file = semsim_rdf.load(store.query_url), semsim_rdf.load(ontologies / "drinks.ttl")
    assert read.concepts == file.concepts
    for literals in (False, True):
        options = {"measure": "feature-jaccard", "literals": literals}
        assert np.array_equal(read.matrix(**options), file.matrix(**options))


def blank_nodes(count):
    """Each dish reaches its one ingredient through two blank nodes."""
    dishes = (f":d{n} :has [ :part [ :food :f{n % 7} ] ] ." for n in range(count))
    return "\n".join([PREFIXES, *(f":f{n} rdfs:subClassOf :Food ." for n in range(7)), *dishes]).encode()


def capped(request, most=1000):
    if request.is_write:
        return request.forward()
    query = request.text.removeprefix("query=")
    return request.forward(re.sub(r"LIMIT (\d+)", lambda it: f"LIMIT {min(int(it[1]), most)}", query))


def test_blank_nodes_hold_across_pages(large_store):
    store = large_store
    store.load(blank_nodes(4200), DATA)
    with relay(store, Request.forward if store.sql_port else capped) as seen:
        model = semsim_rdf.load(seen.query_url)
    assert len(model.resources) == 4200
    pairs = [(f"http://example.org/d{n}", f"http://example.org/f{n % 7}") for n in range(4200)]
    assert (model.scores(pairs) == 1).all()


@on_oxigraph
def test_blank_nodes_that_are_named_anew_on_each_page_are_an_error(store):
    def renaming(request, most):
        answer, labels = capped(request, most), {}
        body = re.sub(
            rb'(?<="bnode","value":")\w+',
            lambda it: b"b%d" % labels.setdefault(it[0], len(labels)),
            answer.body,
        )
        return answer._replace(body=body)

    store.load(blank_nodes(500), DATA)
    with relay(store, lambda request: renaming(request, 10**6)) as seen:
        assert len(semsim_rdf.load(seen.query_url).resources) == 500
    with relay(store, lambda request: renaming(request, 1000)) as seen, pytest.raises(SemsimError) as error:
        semsim_rdf.load(seen.query_url)
    assert "Cannot read all" in str(error.value)


def test_pages_in_no_steady_order_are_read_again_sorted(store, recipes):
    def shifting(request):
        query = re.sub(r"LIMIT \d+ ", "LIMIT 100 ", request.text.removeprefix("query="))
        return request.forward(query if "ORDER BY" in query else query.replace("OFFSET 100", "OFFSET 90"))

    with relay(store, shifting) as seen:
        assert np.array_equal(semsim_rdf.load(seen.query_url).matrix(), recipes.matrix())


@on_oxigraph
@pytest.mark.parametrize("cut", ["text", "connection", "gateway"])
def test_large_answers_that_time_out_are_asked_for_in_smaller_pages(store, cut):
    def impatient(request):
        answer = request.forward()
        if answer.body.count(b'"s":') <= 500:
            return answer
        length = {"content-length": len(answer.body)} if cut == "connection" else {}
        return Answer(504) if cut == "gateway" else Answer(200, answer.body[:5000], answer.headers | length)

    store.load(blank_nodes(700), DATA)
    with relay(store, impatient) as seen:
        assert len(semsim_rdf.load(seen.query_url).resources) == 700


@on_oxigraph
@pytest.mark.parametrize("fault", ["no offset", "first rows only", "partial count", "web page"])
def test_a_partial_read_is_an_error(store, recipes, fault):
    def respond(request):
        answer = capped(request, 50)
        if fault == "no offset":
            return request.forward(re.sub(r"LIMIT \d+ OFFSET \d+", "LIMIT 50", request.text[6:]))
        if fault == "first rows only" and re.search("OFFSET [1-9]", request.text):
            return answer._replace(body=json.dumps({"results": {"bindings": []}}).encode())
        if fault == "partial count" and "COUNT" in request.text:
            return answer._replace(headers={"x-sql-state": "S1TAT"})
        return Answer(200, b"<html>", {"content-type": "text/html"}) if fault == "web page" else answer

    causes = "Cannot read all|incomplete answer|not a SPARQL endpoint"
    with relay(store, respond) as seen, pytest.raises(semsim_rdf.SourceError, match=causes):
        semsim_rdf.load(seen.query_url)


def test_only_what_the_model_needs_is_fetched(store, recipes):
    store.load(f'{PREFIXES} <http://example.org/food/Egg> :note "NEEDLESS" .'.encode(), DATA + "/notes")
    store.load(f"{PREFIXES} [] a owl:Axiom ; owl:annotatedSource :NEEDLESS .".encode(), DATA + "/notes")
    store.load(f"{PREFIXES} :NEEDLESS a owl:Class .".encode(), "https://w3id.org/semsim-rdf/staging/x")
    recipes.annotate(store.update_url, links=2)
    answers = []
    with relay(store, lambda request: answers.append(request.forward()) or answers[-1]) as seen:
        model = semsim_rdf.load(seen.query_url)
    assert model.concepts == recipes.concepts
    assert not any(re.search(rb"NEEDLESS|semsim-rdf/link/|QuadMap", answer.body) for answer in answers)


def test_graphs_can_be_chosen(store, recipes, ontologies):
    store.load((ontologies / "people.ttl").read_bytes(), PEOPLE)
    assert len(semsim_rdf.load(store.query_url, graphs=[PEOPLE]).concepts) == 5
    assert len(semsim_rdf.load(f"{store.query_url}?default-graph-uri={PEOPLE}").concepts) == 5
    assert semsim_rdf.load(store.query_url, graphs=DATA).concepts == recipes.concepts
    for name in (DATA + "x", "a> { ?s ?p ?o"):
        with pytest.raises(semsim_rdf.OptionError, match=f"Unknown graph.*{DATA}"):
            semsim_rdf.load(store.query_url, graphs=name)


@pytest.mark.parametrize("options", [(), ("--union-default-graph",)])
def test_the_default_graph_is_read_with_the_named_ones(tmp_path, options):
    with oxigraph_server(tmp_path, *options) as server:
        with pytest.raises(semsim_rdf.SourceError, match="holds no triples"):
            semsim_rdf.load(server.query_url)
        server.load(f"{PREFIXES} :B rdfs:subClassOf :A .".encode(), DATA if options else None)
        server.load(f"{PREFIXES} :C rdfs:subClassOf :A .".encode(), DATA)
        server.load(f"{PREFIXES} :D rdfs:subClassOf :A .".encode(), "https://w3id.org/semsim-rdf/staging/x")
        assert [iri[-1] for iri in semsim_rdf.load(server.query_url).concepts] == ["A", "B", "C"]


def test_a_store_with_a_graph_for_each_record(store):
    names = [f"{DATA}/{n}" for n in range(120)] + ["https://w3id.org/semsim-rdf/staging/x"]
    records = (f"GRAPH <{it}> {{ <{it}> <{rdflib.RDFS.subClassOf}> <{DATA}> }}" for it in names[:-1])
    store.update(f"INSERT DATA {{ {' '.join(records)} }}")
    store.load(f"{PREFIXES} :Staged a owl:Class .".encode(), names[-1])
    if not store.sql_port:
        record = f"<{DATA}/x> <{rdflib.RDFS.subClassOf}> <{DATA}>"
        store.update(f"INSERT {{ GRAPH ?g {{ {record} }} }} WHERE {{ BIND(BNODE() AS ?g) }}")
        names.insert(0, f"{DATA}/x")
    assert set(map(str, semsim_rdf.load(store.query_url).concepts)) == {DATA, *names[:-1]}


def test_a_users_own_weights_keep_their_digits(store):
    weights = ":A semsim:weightAF 1e0 . :B rdfs:subClassOf :A ; semsim:weightAF 0.123456789012e0 ."
    store.load(f"{PREFIXES} {weights}".encode(), DATA)
    assert semsim_rdf.load(store.query_url).weight("B") == pytest.approx(0.123456789012, abs=1e-14)


@pytest.mark.parametrize("store", ["virtuoso"], indirect=True)
def test_a_property_that_no_query_can_spell_is_read(store):
    store.load(f"{PREFIXES} :B rdfs:subClassOf :A .".encode(), DATA)
    store.sql(f"DB.DBA.RDF_QUAD_URI('{DATA}', 'urn:x', 'urn:has> topic', 'http://example.org/B')")
    assert semsim_rdf.load(store.query_url).resources == (rdflib.URIRef("urn:x"),)


@pytest.mark.parametrize("service", ["update_url", "graph_store_url"])
def test_plain_sparql_finds_the_neighbours_and_a_second_run_replaces_the_first(store, recipes, service):
    before, url = content(store, DATA), getattr(store, service)
    summary = semsim_rdf.load(store.query_url).annotate(url, links=5)
    assert_links(store, recipes, recipes.resources, 5)
    assert summary.triples == len(content(store)) > 1000
    summary = semsim_rdf.load(store.query_url).annotate(url, links=2, measure="bma", min_score=0.4)
    assert_links(store, recipes, recipes.resources, 2, measure="bma", min_score=0.4)
    assert summary.triples == len(content(store))
    assert graphs(store) == {DATA, OURS}
    assert content(store, DATA) == before


@pytest.mark.parametrize(
    "theirs",
    [
        ":a :b :c .",
        "[] :b :c .",
        "<https://w3id.org/semsim-rdf/link/1> :checked true .",
        "semsim:score a :Favourite .",
        ':a semsim:method "mine" .',
    ],
)
def test_a_graph_with_a_users_triple_is_refused(store, recipes, theirs):
    recipes.annotate(store.update_url)
    store.load(f"{PREFIXES} {theirs}".encode(), OURS)
    before = content(store)
    with pytest.raises(semsim_rdf.OptionError, match="annotate did not write"):
        recipes.annotate(store.update_url, links=1)
    assert content(store) == before
    assert graphs(store) == {DATA, OURS}


@with_staging
@pytest.mark.parametrize("moment", ["lease", "first batch", "third batch", "swap", "tidying"])
def test_a_killed_run_leaves_a_whole_result(store, recipes, ontologies, moment):
    recipes.annotate(store.update_url, links=5)
    new = timeless(content(store))
    recipes.annotate(store.update_url, links=1)
    old, batches = content(store), itertools.count(1)

    def killing(request):
        answer = request.forward()
        if not request.is_write or answer.status == 401:
            return answer
        batch = next(batches) if request.text.startswith("update=INSERT DATA") else 0
        moments = {
            "lease": "; INSERT DATA" in request.text,
            "first batch": batch == 1,
            "third batch": batch == 3,
            "swap": is_swap(request),
            "tidying": "DROP" in request.text,
        }
        return process.kill() if moments[moment] else answer

    with relay(store, killing) as seen:
        arguments = ontologies / "recipes.ttl", "--store", seen.update_url, "--links", 5
        process = subprocess.Popen(command("annotate", *arguments))
        assert process.wait(120) < 0
    swapped = moment in ("swap", "tidying")
    assert timeless(content(store)) == (new if swapped else timeless(old))
    assert_links(store, recipes, recipes.resources[:3], 5 if swapped else 1)
    assert semsim_rdf.load(store.query_url).matrix() == pytest.approx(recipes.matrix(), abs=1e-12)
    recipes.annotate(store.update_url, links=2)
    assert graphs(store) == {DATA, OURS}


@on_all
@pytest.mark.parametrize("service", ["update_url", "graph_store_url"])
@pytest.mark.parametrize("status", [401, 413, 503, None])
def test_a_store_that_starts_to_fail_at_any_request_loses_nothing(store, recipes, status, service):
    recipes.annotate(store.update_url, links=1)
    old = content(store)
    for good in itertools.count():
        writes = itertools.count()

        def failing(request, good=good, writes=writes):
            broken = request.is_write and next(writes) >= good
            return (status and Answer(status)) if broken else request.forward()

        with relay(store, failing) as seen:
            try:
                recipes.annotate(getattr(seen, service), links=2)
                break
            except SemsimError as error:
                assert (str(status) if status else "connection") in str(error)
                assert re.search("as it was|previous result", str(error))
        assert content(store) == old
    assert good >= 2
    assert_links(store, recipes, recipes.resources[:3], 2)


@pytest.mark.parametrize("fault", ["busy", "too large", "answer lost"])
def test_passing_failures_are_overcome(store, recipes, fault):
    requests = itertools.count()

    def unsteady(request):
        if fault == "too large":
            return Answer(413) if len(request.body) > 20_000 else request.forward()
        if fault == "busy":
            return request.forward() if next(requests) % 3 else Answer(503, headers={"retry-after": "0"})
        answer = request.forward()
        return answer if answer.status == 401 or next(requests) % 2 else None

    with relay(store, unsteady) as seen:
        semsim_rdf.load(seen.query_url).annotate(seen.update_url, links=3)
    assert_links(store, recipes, recipes.resources, 3)
    assert graphs(store) == {DATA, OURS}


@on_unknown
def test_a_store_that_drops_a_batch_in_silence_is_found_out(store, recipes):
    def careless(request):
        return Answer(204) if "INSERT DATA" in request.text and "#icTD" in request.text else request.forward()

    with relay(store, careless) as seen, pytest.raises(SemsimError, match="a query finds"):
        recipes.annotate(seen.update_url, links=3)
    assert graphs(store) == {DATA}


@on_all
@pytest.mark.parametrize(("moment", "update"), [("staging", False), ("swap", False), ("swap", True)])
def test_of_two_runs_at_once_the_later_wins(store, recipes, moment, update):
    recipes.annotate(store.update_url, links=1, measure="bma")
    waiting = [True]

    def overtaken(request):
        has_links = request.is_write and re.search("[#:]rank", request.text)
        if waiting and (is_swap(request) if moment == "swap" else has_links):
            waiting.clear()
            recipes.annotate(store.update_url, links=1)
        return request.forward()

    with relay(store, overtaken) as seen, pytest.raises(SemsimError, match="later run"):
        recipes.annotate(seen.update_url, links=5, update=update)
    assert_links(store, recipes, recipes.resources, 1)
    assert graphs(store) == {DATA, OURS}


@pytest.fixture
def edited(ontologies):
    """The recipes with one dish removed, one changed and one added, whose name is not ASCII."""
    graph, dish = (
        rdflib.Graph().parse(ontologies / "recipes.ttl"),
        rdflib.Namespace("http://example.org/dish/"),
    )
    for _, predicate, value in list(graph.triples((dish.carbonara, None, None))):
        graph.add((dish["crêpe"], predicate, value)).add((dish.pho, predicate, value))
    return semsim_rdf.load(graph.remove((dish.tiramisu, None, None)))


def assert_updated(store, edited, ontologies, k, **options):
    """The store holds what the same update leaves in a graph in memory."""
    graph, semsim = rdflib.Graph(), rdflib.Namespace("https://w3id.org/semsim-rdf#")
    semsim_rdf.load(ontologies / "recipes.ttl").annotate(graph)
    edited.annotate(graph, links=k, update=True, **options)
    assert len(content(store)) == len(graph)
    for resource in edited.resources:
        links = sorted(graph.subjects(semsim.source, resource), key=lambda it: graph.value(it, semsim.rank))
        assert [(target, float(score)) for target, score in store.select(LINKS % resource)] == [
            (
                str(graph.value(it, semsim.target)),
                pytest.approx(float(graph.value(it, semsim.score)), abs=1e-12),
            )
            for it in links
        ]
    assert graphs(store) == {DATA, OURS}


@on_all
@pytest.mark.parametrize("service", ["update_url", "graph_store_url"])
def test_an_update_writes_only_what_has_changed(store, recipes, edited, ontologies, service):
    full = recipes.annotate(getattr(store, service), links=3)
    before, writes = set(content(store)), []
    with relay(store, lambda it: (it.is_write and writes.append(it.text)) or it.forward()) as seen:
        dry = edited.annotate(getattr(seen, service), update=True, dry_run=True)
        assert not writes
        summary = edited.annotate(getattr(seen, service), update=True)
        assert dry == summary._replace(written=False) and not re.search("#ic|s:ic", str(writes))
        assert len(set(content(store)) - before) == summary.triples < full.triples / 4
        assert_updated(store, edited, ontologies, 3)
        writes.clear()
        assert edited.annotate(getattr(seen, service), update=True).changed == 0
        assert not writes
    for options in ({"measure": "bma", "among": ["dish:crêpe", "dish:pho"]}, {"measure": "feature-jaccard"}):
        edited.annotate(getattr(store, service), update=True, links=2, **options)
        assert edited.annotate(getattr(store, service), update=True).triples == 0
        assert_updated(store, edited, ontologies, 2, **options)


def test_the_command_updates_the_store_that_it_reads(store, recipes, run):
    arguments = "annotate", store.query_url, "--store", store.update_url, "--update"
    assert "Wrote the weights" in run(*arguments, "--links", 2).stderr
    dish = f"GRAPH <{DATA}> {{ <{recipes.resources[0]}> ?p ?o }}"
    store.update(f"INSERT {{ GRAPH <{DATA}> {{ <urn:twin> ?p ?o }} }} WHERE {{ {dish} }}")
    assert "Warning" not in run(*arguments).stderr
    target, score = store.select(LINKS % "urn:twin")[0]
    assert (target, float(score)) == (str(recipes.resources[0]), 1)
    with pytest.warns(semsim_rdf.SemsimWarning, match="counted on other annotations"):
        assert_links(store, model := semsim_rdf.load(store.query_url), model.resources, 2)


@on_all
@pytest.mark.parametrize("other", ["update", "full run", "by hand"])
def test_an_update_stops_if_the_graph_has_changed_since_it_was_read(store, recipes, edited, other):
    recipes.annotate(store.update_url, links=2)
    theirs = []

    def meanwhile(steps, *_):
        if other == "by hand":
            store.update(f"DELETE WHERE {{ GRAPH <{OURS}> {{ ?s <https://w3id.org/semsim-rdf#icTD> ?o }} }}")
        else:
            recipes.annotate(store.update_url, links=2, measure="bma", update=other == "update")
        theirs.append(content(store))
        return steps

    with pytest.raises(SemsimError, match="Someone has changed"):
        edited.annotate(store.update_url, update=True, progress=meanwhile)
    assert [content(store)] == theirs and graphs(store) == {DATA, OURS}


@on_all
def test_an_update_that_fails_or_loses_answers_at_any_request_leaves_a_whole_result(
    store, recipes, edited, ontologies
):
    recipes.annotate(store.update_url, links=2)
    old = content(store)
    for good in itertools.count():
        writes, seen_before = itertools.count(), set()

        def failing(request, good=good, writes=writes, seen_before=seen_before):
            if is_swap(request) and request.text not in seen_before and request.forward().status != 401:
                return seen_before.add(request.text)
            return (
                Answer(503)
                if request.is_write and not seen_before and next(writes) >= good
                else request.forward()
            )

        with relay(store, failing) as seen, suppress(SemsimError):
            edited.annotate(seen.update_url, update=True)
            break
        assert content(store) == old
    assert_updated(store, edited, ontologies, 2)


@on_oxigraph
def test_a_full_run_on_oxigraph_sends_what_differs_and_stages_what_is_too_large(store, recipes, monkeypatch):
    recipes.annotate(store.update_url, links=2)
    whole, writes = timeless(content(store)), []
    score = f"GRAPH <{OURS}> {{ ?link <https://w3id.org/semsim-rdf#score> %s }}"
    store.update(f"DELETE {{ {score % '?o'} }} INSERT {{ {score % 7} }} WHERE {{ {score % '?o'} }}")
    with relay(store, lambda it: (it.is_write and writes.append(it.text)) or it.forward()) as seen:
        recipes.annotate(seen.update_url, links=2)
        assert timeless(content(store)) == whole and "source" not in str(writes)
        for most in (len(whole) + 100, 100):
            monkeypatch.setattr(staging, "MOST_COMPARED", most)
            writes.clear()
            recipes.annotate(seen.update_url, links=3)
            assert "UNION" in str(writes)
            assert_links(store, recipes, recipes.resources, 3)


@on_oxigraph
@pytest.mark.parametrize(
    "said", ["a :Checked", 'rdfs:comment "<https://w3id.org/semsim-rdf#score>"', ":seen []"]
)
def test_a_full_run_keeps_what_a_user_says_about_a_link(store, recipes, said):
    recipes.annotate(store.update_url, links=1)
    prefixes = "PREFIX : <http://example.org/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>"
    links = f"GRAPH <{OURS}> {{ ?link <https://w3id.org/semsim-rdf#rank> 1 }}"
    store.update(f"{prefixes} INSERT {{ GRAPH <{OURS}> {{ ?link {said} }} }} WHERE {{ {links} }}")
    before = content(store)
    with pytest.raises(semsim_rdf.OptionError, match="did not write"):
        recipes.annotate(store.update_url, links=2, force=True)
    assert content(store) == before


@on_oxigraph
def test_a_full_run_notices_weights_that_another_wrote_after_it_read_them(store, recipes, edited):
    recipes.annotate(store.update_url)
    whole, others = timeless(content(store)), [edited]

    def after_another_run(request):
        if request.is_write and others:
            others.pop().annotate(store.update_url)
        return request.forward()

    with relay(store, after_another_run) as seen:
        recipes.annotate(seen.update_url)
    assert timeless(content(store)) == whole


@on_all
def test_a_users_triple_that_arrives_during_a_run_is_kept(store, recipes, edited):
    def meanwhile(steps, *_):
        store.load(f"{PREFIXES} :a :b :c .".encode(), OURS)
        yield from steps

    recipes.annotate(store.update_url, links=1)
    with pytest.raises(semsim_rdf.OptionError, match="did not write"):
        recipes.annotate(store.update_url, links=2, progress=meanwhile)
    edited.annotate(store.update_url, update=True)
    assert tuple(f"http://example.org/{it}" for it in "abc") in content(store)


@pytest.mark.parametrize("update", [False, True])
def test_a_reader_sees_the_old_result_or_the_new(store, recipes, update):
    runs = {"links": 10}, {"links": 1, "measure": "bma"}
    sizes = {recipes.annotate(store.update_url, **options).triples for options in runs}
    count = f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{OURS}> {{ ?s ?p ?o }} }}"
    done, seen = threading.Event(), []

    def watch():
        while not done.is_set():
            seen.append(int(store.select(count)[0][0]))

    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch)
        try:
            for options in (*runs, runs[0]):
                recipes.annotate(store.graph_store_url, update=update, **options)
        finally:
            done.set()
        watching.result()
    assert set(seen) >= sizes
    # Virtuoso's queries take no snapshot, so one may straddle each of the three commits.
    assert sum(size not in sizes for size in seen) <= (3 if store.sql_port else 0)


@on_oxigraph
def test_a_store_with_the_graph_store_protocol_alone(store, recipes):
    with relay(store, lambda it: it.forward() if it.path.startswith("/store") else Answer(404)) as seen:
        for k in (4, 3, 2):
            recipes.annotate(seen.graph_store_url, links=k, graph_store=True, update=k != 3)
        with pytest.raises(semsim_rdf.OptionError, match="annotate did not write"):
            recipes.annotate(seen.graph_store_url, graph=DATA, graph_store=True)
    assert_links(store, recipes, recipes.resources, 2)


@on_oxigraph
def test_a_query_service_elsewhere_can_be_named(store, recipes):
    with relay(store, lambda it: it.forward() if it.is_write else Answer(404)) as seen:
        with pytest.raises(semsim_rdf.OptionError, match="--query-url"):
            recipes.annotate(seen.update_url)
        recipes.annotate(seen.update_url, links=2, query_url=store.query_url)
    assert_links(store, recipes, recipes.resources[:3], 2)


def test_the_command_writes_to_a_store_unless_it_is_a_dry_run(store, recipes):
    arguments = command("annotate", store.query_url, "--store", store.update_url, "--links", 2)
    dry = subprocess.run([*arguments, "--dry-run"], capture_output=True, text=True, check=True)
    assert graphs(store) == {DATA}
    assert "Would write" in dry.stderr
    subprocess.run([*arguments, "--target-graph", DATA + "/links"], check=True)
    assert len(content(store, DATA + "/links")) == len(rdflib.Graph().parse(data=dry.stdout))


@on_oxigraph
def test_an_invalid_iri_is_not_written_into_an_update(store):
    graph = rdflib.Graph()
    graph.add((rdflib.URIRef("urn:a> <urn:b> <urn:c"), rdflib.RDFS.subClassOf, rdflib.URIRef("urn:top")))
    with pytest.raises(SemsimError, match="not a valid IRI"):
        semsim_rdf.load(graph).annotate(store.update_url)
    assert not graphs(store)


def guarded(scheme):
    """Wants the secret, and when it fails repeats what it got."""
    wanted = (
        f"Bearer {SECRET}"
        if scheme == "Bearer"
        else "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()
    )

    def respond(request):
        if request.headers.get("authorization") != wanted:
            return Answer(401, str(request.headers).encode(), {"www-authenticate": f'{scheme} realm="store"'})
        if "broken" in request.path:
            return Answer(400, f"{request.headers} {SECRET} {request.path}".encode())
        return request.forward()

    return respond


@on_oxigraph
@pytest.mark.parametrize("given", ["password", "token", "url"])
def test_credentials_are_used_and_never_shown(store, recipes, monkeypatch, caplog, given):
    caplog.set_level("DEBUG")
    with relay(store, guarded("Bearer" if given == "token" else "Basic")) as seen:
        with pytest.raises(SemsimError, match=r"401.*SEMSIM_RDF_USER"):
            semsim_rdf.load(seen.query_url)
        variables = {
            "password": {"USER": "me", "PASSWORD": SECRET},
            "token": {"TOKEN": SECRET + "\n"},
            "url": {},
        }
        for name, value in variables[given].items():
            monkeypatch.setenv(f"SEMSIM_RDF_{name}", value)
        start = f"//me:{SECRET}@" if given == "url" else "//"
        model = semsim_rdf.load(seen.query_url.replace("//", start))
        summary = model.annotate(seen.update_url.replace("//", start), links=1)
        with pytest.raises(SemsimError, match="400") as error:
            semsim_rdf.load(seen.query_url.replace("//", start) + "/broken")
    shown = [
        summary,
        model.info()["sources"],
        content(store),
        traceback.format_exception(error.value),
    ]
    assert not re.search(f"{SECRET}|bWU6czNj", str(shown) + caplog.text)


@pytest.mark.parametrize("store", ["virtuoso"], indirect=True)
def test_a_wrong_digest_password_is_a_clear_error(store, ontologies):
    arguments = command("annotate", ontologies / "people.ttl", "--store", store.update_url)
    done = subprocess.run(
        arguments, capture_output=True, text=True, env=os.environ | {"SEMSIM_RDF_PASSWORD": SECRET}
    )
    assert done.returncode == 2
    assert "401" in done.stderr and "does not accept the credentials" in done.stderr
    assert SECRET not in done.stderr + done.stdout


@pytest.mark.parametrize(
    "url",
    [
        "http://me:{}@127.0.0.1:{}/sparql",
        "http://me:{}/x@127.0.0.1:{}/sparql",
        "http://me:{}#x@127.0.0.1:{}/sparql",
        "http://me:{}@127.0.0.1:{}x/sparql",
        "http://127.0.0.1:{1}/sparql?key={0}",
    ],
)
def test_a_url_that_fails_is_not_shown_with_its_secret(ontologies, url):
    model, url = semsim_rdf.load(ontologies / "people.ttl"), url.format(SECRET, free_port())
    for call in (semsim_rdf.load, model.annotate):
        with pytest.raises(SemsimError, match=r"Cannot reach|not valid") as error:
            call(url)
        assert SECRET not in "".join(traceback.format_exception(error.value))


@on_oxigraph
def test_credentials_stay_with_their_host(store, recipes, monkeypatch):
    monkeypatch.setenv("SEMSIM_RDF_TOKEN", SECRET)
    heard = []
    with relay(store, lambda request: heard.append(request.headers) or request.forward()) as other:
        semsim_rdf.load(other.query_url)
        assert SECRET not in str(heard)
        heard.clear()

        def moving(request):
            places = {"/away": other.query_url, "/old": "/query"}
            if request.path in places and "authorization" in request.headers:
                return Answer(302, headers={"location": places[request.path]})
            return guarded("Bearer")(request)

        with relay(store, moving) as seen:
            assert semsim_rdf.load(seen.query_url.replace("query", "old")).concepts == recipes.concepts
            with pytest.raises(SemsimError, match="another server"):
                semsim_rdf.load(seen.query_url.replace("query", "away"))
            monkeypatch.setenv("SEMSIM_RDF_HOST", "store.example.org")
            with pytest.raises(SemsimError, match="401"):
                semsim_rdf.load(seen.query_url)
    assert not heard


RANKING = f"""PREFIX semsim: <https://w3id.org/semsim-rdf#> PREFIX : <{PEOPLE}>
SELECT ?score {{ ?r <http://purl.org/dc/terms/subject> :Worker BIND(semsim:semsim(?r, :r3) AS ?score) }}"""


def test_the_functions_on_a_graph_over_sparqlstore(store, ontologies):
    store.load((ontologies / "people.ttl").read_bytes(), PEOPLE)
    graph = rdflib.Graph(SPARQLStore(store.query_url, returnFormat="json"), rdflib.URIRef(PEOPLE))
    for model in (None, semsim_rdf.load(store.query_url)):
        semsim_rdf.attach(graph, model)
        # Student matches itself, over the geometric mean of the sizes 2 and 1.
        assert [float(row.score) for row in graph.query(RANKING, use_store_provided=False)] == pytest.approx(
            [2**-0.5]
        )


def test_the_functions_on_a_graph_over_oxrdflib(ontologies):
    graph = rdflib.Graph("Oxigraph").parse(ontologies / "people.ttl")
    assert [float(row.score) for row in graph.query(RANKING, use_store_provided=False)] == pytest.approx(
        [2**-0.5]
    )
