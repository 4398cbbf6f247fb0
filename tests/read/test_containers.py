"""OBO Graphs JSON, other JSON, and an ontology in a zip archive."""

import gzip
import json
import zipfile

import pytest
from tables import TOY, edges, saved

import semsim_rdf
from semsim_rdf import SemsimWarning, SourceError

OBO = "http://purl.obolibrary.org/obo/"
HEAD = "@prefix : <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
UNDER = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
MAIN = f"{HEAD}<urn:main> a owl:Ontology ; owl:imports <urn:base> . :hacksaw {UNDER} :saw ."
BASE = f"{HEAD}<urn:base> a owl:Ontology . :saw {UNDER} :tool ."


def test_obo_graphs_give_what_obo_gives(tmp_path):
    labels = ["thing", "motion", "rolling", "sliding", "glow", "flicker"]
    nodes = [{"id": f"{OBO}TOY_000000{n}", "lbl": it, "type": "CLASS"} for n, it in enumerate(labels, 1)]
    nodes[2]["meta"] = {"synonyms": [{"pred": "hasRelatedSynonym", "val": "trundling"}]}
    replaced = {
        "deprecated": True,
        "basicPropertyValues": [{"pred": OBO + "IAO_0100001", "val": "TOY:0000003"}],
    }
    nodes.append({"id": OBO + "TOY_0000099", "type": "CLASS", "meta": replaced})
    links = [
        {"sub": f"TOY:000000{a}", "pred": "is_a", "obj": f"TOY:000000{b}"}
        for a, b in ("21", "32", "42", "51")
    ]
    links.append({"sub": "TOY:0000004", "pred": "BFO:0000050", "obj": "TOY:0000005"})
    light = {"propertyId": "RO:1", "fillerId": "TOY:0000001"}
    defined = [{"definedClassId": "TOY:0000006", "genusIds": ["TOY:0000005"], "restrictions": [light]}]
    graph = {"nodes": nodes, "edges": links, "logicalDefinitionAxioms": defined}
    path = saved(tmp_path, json.dumps({"graphs": [graph]}), "toy.json")
    model = semsim_rdf.load(path)
    assert edges(model) == edges(semsim_rdf.load(TOY))
    with pytest.warns(SemsimWarning, match="replacement"):
        assert model.resolve("TOY:0000099") == model.resolve("trundling")
    assert ("sliding", "glow") in edges(semsim_rdf.load(path, hierarchy_property="BFO:0000050"))


def test_a_published_obo_graph_is_read(data):
    path = data / "go/nucleus.json"
    (graph,) = json.loads(path.read_text())["graphs"]
    model = semsim_rdf.load(path)
    for edge in graph["edges"]:
        if edge["pred"] in ("is_a", OBO + "BFO_0000050"):
            assert edge["obj"] in map(str, model.ancestors(edge["sub"]))
    assert model.label("GO:0005634") == "nucleus"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"id": "p", "phenotypicFeatures": [{"type": {"id": "HP:0001250"}}]}, "it is a phenopacket"),
        ([{"name": "a", "tags": ["b"]}], "no JSON-LD statements and no OBO graphs"),
        ({"graphs": [{"nodes": [{"lbl": "no id"}]}]}, "not valid OBO Graphs"),
    ],
)
def test_other_json_is_refused(tmp_path, content, cause):
    with pytest.raises(SourceError, match=cause):
        semsim_rdf.load(TOY, saved(tmp_path, json.dumps(content), "a.json"))


def zipped(folder, files):
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return folder / "a.zip"


def test_a_zip_holds_an_ontology_with_its_imports(tmp_path, run):
    files = {
        "x/b.owl": BASE,
        "x/main.ttl": MAIN,
        "__MACOSX/x/._b.owl": "\0",
        "x/catalog-v001.xml": "<catalog/>",
    }
    right = [("hacksaw", "saw"), ("saw", "tool")]
    assert edges(semsim_rdf.load(zipped(tmp_path, files))) == right
    run("annotate", "a.zip", "--merge", "-o", "all.ttl")
    assert edges(semsim_rdf.load(tmp_path / "all.ttl")) == right


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"main.ttl": MAIN}, "Cannot find 1 import: <urn:base>"),
        ({"base.ttl": BASE, "old.ttl": BASE}, "several ontologies .*base.ttl, old.ttl"),
        ({"a.csv": "a,b"}, "no ontology in it"),
        ({"a.ttl": HEAD + ":a :b"}, r"a\.ttl in .*a\.zip"),
        ({"a.ttl": gzip.compress(BASE.encode())}, "packed again"),
        ({"a.ttl": 50_000_000}, "zip bomb"),
    ],
)
def test_a_zip_that_cannot_be_used_names_the_cause(tmp_path, files, cause):
    files = {name: " " * it if isinstance(it, int) else it for name, it in files.items()}
    with pytest.raises(SourceError, match=cause):
        semsim_rdf.load(zipped(tmp_path, files))
