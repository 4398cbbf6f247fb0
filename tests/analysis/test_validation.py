"""The SHACL shapes and `validate`."""

from collections import Counter
from pathlib import Path

import pyshacl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import RDF, SH, Graph, Literal
from reference import PREFIXES, turtle

import semsim_rdf

CLEAN = ':B skos:broader :A ; skos:prefLabel "Bee"@en . :C skos:broader :A . :x dct:subject :B . :y dct:subject :C .\n'
LINK = (
    ':l a semsim:Similarity ; semsim:source :x ; semsim:target :y ; semsim:rank 1 ; semsim:method "semsim" '
)
pytestmark = pytest.mark.filterwarnings("ignore:Left out")


@pytest.mark.parametrize(
    ("extra", "severity", "message"),
    [
        (':C skos:broader "A" .', "Violation", "leads to text"),
        (":x dct:subject :Typo .", "Violation", "taxonomy lacks"),
        (
            ":A semsim:weightAF 1 . :B semsim:weightAF 1.5 . :C semsim:weightAF 0.5 .",
            "Violation",
            "from 0 to 1",
        ),
        (
            ":A semsim:weightAF 0.4 . :B semsim:weightAF 0.5 . :C semsim:weightAF 0.1 .",
            "Violation",
            "lower IC",
        ),
        (LINK + ".", "Violation", "needs one score"),
        (LINK + '; semsim:score "high" .', "Violation", "needs one score"),
        (":B skos:narrower :A .", "Warning", "cycle"),
        (":K rdfs:subClassOf :L . :L rdfs:subClassOf :K . :x dct:subject :K .", "Warning", "cycle"),
        (":T a skos:Concept .", "Warning", "2 top concepts"),
        (':B skos:prefLabel "Honeybee"@en .', "Warning", "several preferred labels"),
        (":C owl:deprecated true .", "Warning", "deprecated concept"),
    ],
)
@pytest.mark.filterwarnings("ignore:The taxonomy has a cycle")
def test_findings(extra, severity, message):
    validation = semsim_rdf.load(turtle(CLEAN + extra)).validate()
    assert {it.severity for it in validation.findings if message in it.message} == {severity}
    assert validation.passed == (severity != "Violation")


@pytest.mark.parametrize("name", ["people.ttl", "recipes.ttl", "drinks.ttl"])
def test_our_examples_and_our_output_pass_plain_pyshacl_too(ontologies, name):
    graph, shapes = Graph().parse(ontologies / name), Graph()
    semsim_rdf.load(graph).annotate(graph, links=2)
    assert semsim_rdf.load(graph).validate().findings == []
    for file in (ontologies.parent / "shapes").glob("*.ttl"):
        shapes.parse(file)
    assert pyshacl.validate(graph, shacl_graph=shapes)[0]


def test_weights_that_no_longer_match_the_annotations():
    graph = turtle(CLEAN + ":z dct:subject :C .") + semsim_rdf.load(turtle(CLEAN)).weights_graph()
    validation = semsim_rdf.load(graph).validate()
    assert validation.passed
    assert "AF weights no longer match the annotations" in validation.findings[0].message


def test_a_misspelt_concept_gets_a_guess():
    (finding,) = semsim_rdf.load(turtle(CLEAN + ':x dct:subject "Beee" .')).validate().findings
    assert finding.detail == "used by :x; perhaps :B (Bee)"


def test_the_verb(run, tmp_path):
    (tmp_path / "clean.ttl").write_text(PREFIXES + CLEAN)
    assert run("validate", "clean.ttl").stdout == "Passed: 0 violations, 0 warnings.\n"
    (tmp_path / "bad.ttl").write_text(PREFIXES + CLEAN + ':B skos:broader "top" .')
    assert 'Bee  http://example.org/B: "top"' in run("validate", "bad.ttl", code=1).stdout
    report = Graph().parse(data=run("validate", "bad.ttl", "--rdf", code=1).stdout)
    assert list(report.objects(None, SH.conforms)) == [Literal(False)]


NUMBERS = st.sampled_from(
    [
        "0",
        "1",
        "2",
        "0.5",
        "-0.5",
        "1e-3",
        "1.5e0",
        "1.00000000000000000001",
        '"0.5"',
        '"INF"^^xsd:double',
        ":A",
    ]
)
VALUES = {
    **dict.fromkeys(
        ("semsim:weightAF", "semsim:icAF", "semsim:icIIC", "semsim:score", "semsim:rank"), NUMBERS
    ),
    **dict.fromkeys(("semsim:source", "semsim:target"), st.sampled_from([":x", ":y", '"x"'])),
    "semsim:method": st.sampled_from(['"semsim"', '"af"']),
    "skos:prefLabel": st.sampled_from(['"a"@en', '"b"@EN', '"b"@en-GB', '"a"@it', '"a"', '"b"']),
    "a": st.sampled_from(["semsim:Similarity", "semsim:Weighting"]),
}
STATEMENTS = st.tuples(st.sampled_from([":B", ":l"]), st.sampled_from(sorted(VALUES))).flatmap(
    lambda start: VALUES[start[1]].map(lambda value: f"{' '.join(start)} {value} .")
)


def shacl_results(report):
    fields = SH.focusNode, SH.value, SH.resultMessage, SH.resultSeverity, SH.sourceConstraintComponent
    results = (tuple(report.value(it, field) for field in fields) for it in report.objects(None, SH.result))
    return Counter(it for it in results if it[-1].startswith(str(SH)))


@pytest.fixture(scope="module")
def shapes():
    return sum((Graph().parse(it) for it in (Path(__file__).parents[2] / "shapes").glob("*.ttl")), Graph())


@pytest.mark.filterwarnings("ignore::semsim_rdf.SemsimWarning")
@given(st.sampled_from(["", LINK + ".", LINK + "; semsim:score 0.5 ."]), st.lists(STATEMENTS, max_size=3))
def test_the_report_is_that_of_pyshacl_on_all_triples(shapes, link, statements):
    graph = turtle(CLEAN + link + "\n".join(statements))
    expected = shacl_results(pyshacl.validate(graph, shacl_graph=shapes)[1])
    assert shacl_results(semsim_rdf.load(graph).validate().graph) == expected


def test_of_sound_data_pyshacl_sees_only_the_records_of_the_weights(ontologies, monkeypatch):
    graph, seen, validate = Graph().parse(ontologies / "recipes.ttl"), set(), pyshacl.validate
    monkeypatch.setattr(
        pyshacl, "validate", lambda data, **options: seen.update(data.subjects()) or validate(data, **options)
    )
    report = semsim_rdf.load(graph).validate().graph
    assert set(report.predicate_objects()) == {(RDF.type, SH.ValidationReport), (SH.conforms, Literal(True))}
    assert not seen
    semsim_rdf.load(graph).annotate(graph, links=2)
    assert semsim_rdf.load(graph).validate().findings == []
    assert 0 < len(seen) < 10
