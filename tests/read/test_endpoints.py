"""Stores that we cannot run. A relay before a real store answers as their source code says that they do."""

import itertools
import json
import re
import time
import traceback
from contextlib import ExitStack
from email.utils import formatdate
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st
from relay import Answer, relay
from servers import oxigraph_server, virtuoso_server

import semsim_rdf
from semsim_rdf import SourceError
from semsim_rdf.support import client

COUNT = 3000
SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
TEXT, JSON, HTML = ({"content-type": it} for it in ("text/plain", "application/json", "text/html"))
QLEVER = {"query": "SELECT", "status": "ERROR", "resultsize": 0, "exception": "Operation timed out."}
TIME_OUTS = {
    "Fuseki": Answer(503, b"Query timed out\n", TEXT),
    "RDF4J": Answer(503, b"<html><p><b>Message</b> Query evaluation took too long</p></html>", HTML),
    "QLever": Answer(429, json.dumps(QLEVER, indent=4).encode(), JSON),
    "a gateway that adds Retry-After": Answer(503, b"Query timed out", {"retry-after": "30"}),
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with oxigraph_server(tmp_path_factory.mktemp("oxigraph")) as server:
        server.load("".join(f"<urn:c:{n}> <{SUBCLASS}> <urn:top> .\n" for n in range(1, COUNT)).encode())
        yield server


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    with virtuoso_server(tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the client waits. They pass on its own clock."""
    waited = []

    class Clock:
        sleep, time, monotonic = waited.append, time.time, lambda: sum(waited)

    monkeypatch.setattr(client, "time", Clock)
    return waited


def read(store, respond):
    """The model, and the size of each page that was asked for."""
    sizes = []

    def noting(request):
        request.size = int(found[1]) if (found := re.search(r"LIMIT (\d+) OFFSET", request.text)) else 0
        sizes.extend([request.size] * (request.size > 10))
        return respond(request) or request.forward()

    with relay(store, noting) as seen:
        return semsim_rdf.load(seen.query_url), sizes


def refusal(store, answer, parameters=""):
    """The whole report of the error, when the store gives this answer to every request."""
    with relay(store, answer) as seen, pytest.raises(SourceError) as error:
        semsim_rdf.load(seen.query_url + parameters)
    assert not error.value.__cause__
    return "".join(traceback.format_exception_only(error.value)).partition(" answers ")[2].strip()


@pytest.mark.parametrize("name", TIME_OUTS)
def test_a_page_that_times_out_shrinks_at_once(store, pauses, name):
    model, sizes = read(store, lambda request: request.size > 300 and TIME_OUTS[name])
    assert len(model.concepts) == COUNT
    assert (sum(size > 300 for size in sizes) <= 3, pauses) == (True, [])


@pytest.mark.parametrize("status", [429, 503])
def test_a_page_that_is_refused_with_no_reason_shrinks_too(store, pauses, status):
    model, _ = read(store, lambda request: request.size > 1000 and Answer(status))
    assert len(model.concepts) == COUNT
    assert sum(pauses) < 1


def test_a_query_that_cannot_shrink_is_given_up_soon(store, pauses):
    message = refusal(store, lambda _: TIME_OUTS["Fuseki"])
    assert re.search("^503 Service Unavailable: Query timed out. .*time limit.*read a dump", message)
    assert len(pauses) == 1


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("is_date", [False, True])
def test_a_busy_store_gets_its_pause_and_then_the_same_page(store, pauses, status, is_date):
    asked = formatdate(time.time() + 50, usegmt=True) if is_date else "50"
    busy = iter([Answer(status, headers={"retry-after": asked})] * 3)
    model, sizes = read(store, lambda request: request.size > 10 and next(busy, None))
    assert (len(model.concepts), sizes) == (COUNT, [COUNT] * 4)
    assert pauses == pytest.approx([50] * 3, abs=20 * is_date)


@pytest.mark.parametrize(("asked", "message", "waits"), [("2", "429", 5), ("3600", "in 60 minutes", 0)])
def test_a_store_that_stays_busy_is_given_up(store, pauses, asked, message, waits):
    with pytest.raises(SourceError, match=message):
        read(store, lambda request: request.size and Answer(429, headers={"retry-after": asked}))
    assert len(pauses) == waits


def test_pages_grow_again_after_a_failure_has_passed(store, pauses):
    failures = iter([Answer(502)] * 2)
    model, sizes = read(store, lambda request: request.size > 10 and next(failures, None))
    assert len(model.concepts) == COUNT
    assert sizes[-1] > sizes[2]


def blazegraph(request):
    cause = (
        "com.bigdata.rdf.sparql.ast.QuadsOperationInTriplesModeException: "
        "Use of WITH and GRAPH constructs in query body is not supported in triples mode."
    )
    wrapped = "java.util.concurrent.ExecutionException: " * 2 + cause
    trace = "\n\tat java.util.concurrent.FutureTask.report(FutureTask.java:122)" * 40
    body = f"SPARQL-QUERY: queryStr={request.text[6:]}\n{wrapped}{trace}\nCaused by: {cause}{trace}"
    return Answer(400, body.encode(), TEXT) if "GRAPH" in request.text else None


def test_blazegraph_in_triples_mode(store):
    assert len(read(store, blazegraph)[0].concepts) == COUNT
    assert re.fullmatch(
        r"400 Bad Request: [\w.]+: Use of WITH and GRAPH .* triples mode\.",
        refusal(store, blazegraph, "?default-graph-uri=urn:graph"),
    )


def test_named_graphs_are_not_passed_over_for_any_other_refusal(store):
    with pytest.raises(SourceError, match="Too costly"):
        read(store, lambda request: "GRAPH" in request.text and Answer(400, b"Too costly"))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (json.dumps(QLEVER | {"exception": "Bad\nquery."}, indent=4), ": Bad query"),
        ('{\n "code": 7,\n "message": "No such index"\n}', ": No such index"),
        ('{\n "errors": ["late"]\n}', ': {"errors":["late"]}'),
        (
            "Error 400:\n\n  line 1, column 5: true is not\x1b a term",
            ": Error 400: line 1, column 5: true is not a term",
        ),
        ("x" * 9999, ": " + "x" * 500),
        ("\n", ""),
    ],
    ids=itertools.count(),
)
def test_an_error_gives_the_stores_own_words(store, body, cause):
    parameters = "?timeout=5&infer=true&v=1&x=e"
    assert refusal(store, lambda _: Answer(400, body.encode()), parameters) == f"400 Bad Request{cause}."


@given(
    st.text('Zé9 "\\/&+%=', max_size=8).map("Qx{}Qx".format),
    st.sampled_from(["?access-token={}", "?a=1&k={}plus", "?{}plus"]),
    st.sampled_from([str, quote_plus, lambda it: json.dumps({"said": it})]),
)
def test_a_secret_in_the_url_is_masked_however_it_is_echoed(store, secret, template, spelling):
    echo = spelling(secret + "plus" * ("plus" in template))
    message = refusal(store, lambda _: Answer(400, echo.encode()), template.format(quote(secret, safe="")))
    assert "***" in message and "Qx" not in message


def test_credentials_on_later_lines_are_masked(store, monkeypatch):
    monkeypatch.setenv("SEMSIM_RDF_USER", "me")
    monkeypatch.setenv("SEMSIM_RDF_PASSWORD", "two  words")
    monkeypatch.setenv("SEMSIM_RDF_AUTH", "basic")

    def echo(request):
        return Answer(400, f"No\n{request.headers['authorization']}\nCookie: id=7\nme:two  words".encode())

    assert refusal(store, echo) == "400 Bad Request: No Basic *** *** me:***."


def test_virtuoso_is_known_behind_a_proxy(virtuoso, monkeypatch):
    monkeypatch.setenv("SEMSIM_RDF_USER", "dba")
    monkeypatch.setenv("SEMSIM_RDF_PASSWORD", "dba")
    virtuoso.load(f"<urn:b> <{SUBCLASS}> <urn:a> .".encode(), "urn:data")
    virtuoso.load(f"<urn:Folder> <{SUBCLASS}> <urn:a> .".encode(), "http://store.example/DAV/")
    requests = []

    def nginx(request):
        requests.append(request.text)
        answer = request.forward()
        return answer._replace(headers=answer.headers | {"server": "nginx"})

    with relay(virtuoso, nginx) as seen:
        model = semsim_rdf.load(seen.query_url)
        assert list(map(str, model.concepts)) == ["urn:a", "urn:b"]
        # With a query service elsewhere, only the answers to updates can tell.
        for query_url in None, virtuoso.query_url:
            requests.clear()
            model.annotate(seen.update_url, query_url=query_url)
            assert any("COPY" in text for text in requests)


def test_invalid_iris_are_repaired_as_in_a_file(virtuoso):
    for iri in "http://example.org/a b", "http://example.org/100%", '"quoted':
        virtuoso.sql(f"DB.DBA.RDF_QUAD_URI('urn:invalid', '{iri}', '{SUBCLASS}', 'urn:top')")
    model = semsim_rdf.load(virtuoso.query_url, graphs="urn:invalid", base="http://example.org/")
    virtuoso.sql("SPARQL CLEAR GRAPH <urn:invalid>")
    ends = "%22quoted", "100%25", "a%20b"
    assert set(map(str, model.concepts)) == {"urn:top", *(f"http://example.org/{it}" for it in ends)}
    assert "Repaired 3 invalid IRIs" in str(model.info())
    assert len(model.query(f"SELECT * {{ ?s <{SUBCLASS}> ?o }}")) == 3


WEIGHTED = """
@prefix : <http://example.org/> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix semsim: <https://w3id.org/semsim-rdf#> .
:a rdfs:subClassOf :top . :b rdfs:subClassOf :top . :c rdfs:subClassOf :top . :d rdfs:subClassOf :top .
:job dct:subject :a, :b, :c, :d . :ann dct:subject :a . :bob dct:subject :b . :cat dct:subject :c .
[] a owl:Axiom ; owl:annotatedSource :job ; owl:annotatedProperty dct:subject ; owl:annotatedTarget :a ;
   semsim:annotationWeight 2 .
[] a owl:Axiom ; owl:annotatedSource :job ; owl:annotatedProperty dct:subject ; owl:annotatedTarget :b ;
   semsim:annotationWeight 0.5 .
:named a owl:Axiom ; owl:annotatedSource :job ; owl:annotatedProperty dct:subject ; owl:annotatedTarget :c ;
   semsim:annotationWeight 1.5e0 .
[] a owl:Axiom ; owl:annotatedSource :a ; owl:annotatedProperty rdfs:subClassOf ; owl:annotatedTarget :top ;
   rdfs:comment "A note that weighs nothing." .
"""


@pytest.mark.parametrize(
    ("kind", "graph", "graphs"),
    [
        ("oxigraph", None, ()),
        ("oxigraph", "urn:weighted", ()),
        ("virtuoso", "urn:weighted", ()),
        ("virtuoso", "urn:weighted", "urn:weighted"),
    ],
)
def test_the_weights_of_annotations_are_read_as_from_a_file(request, tmp_path, kind, graph, graphs):
    (file := tmp_path / "weighted.ttl").write_text(WEIGHTED)
    with ExitStack() as stack:
        if kind == "oxigraph":
            server = stack.enter_context(oxigraph_server(tmp_path))
        else:
            server = request.getfixturevalue(kind)
            server.sql("; ".join(f"SPARQL CLEAR GRAPH <{it}>" for it in ("urn:data", graph)))
        server.load(file.read_bytes(), graph)
        model = semsim_rdf.load(server.query_url, graphs=graphs)
    # The job's weights add up to 5, and each person has one of its concepts.
    scores = [hit.score for hit in model.similar("job", measure="coverage")]
    assert scores == pytest.approx([2 / 5, 1.5 / 5, 0.5 / 5])
    assert list(model.neighbors()) == list(semsim_rdf.load(file).neighbors())
    assert not model.query("ASK { ?axiom rdfs:comment ?note }")
