"""A model from the cache is the model that a fresh reading gives."""

import json
import os
import pickle
import shutil
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import semsim_rdf
from semsim_rdf.read import cache, flattening
from semsim_rdf.search import starting

FIXTURES = Path(__file__).parent.parent / "fixtures"
HEAD = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix dct: <http://purl.org/dc/terms/> .
"""
ANIMALS = """<http://example.org/animals> a owl:Ontology .
:cat rdfs:subClassOf :pet ; rdfs:label "Chat"@fr, "Cat"@en . :dog rdfs:subClassOf :pet .
:pet rdfs:subClassOf :animal . :wolf rdfs:subClassOf :animal .
:beast a owl:Class ; owl:deprecated true ; dct:isReplacedBy :animal .
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The cache, which here takes files of any size, and packs and maps all that it can."""
    monkeypatch.setenv("SEMSIM_RDF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "SMALLEST", 0)
    monkeypatch.setattr(cache, "SMALLEST_MAPPED", 0)
    monkeypatch.setattr(flattening, "SHORTEST_PACKED", 2)
    return tmp_path / "cache"


@pytest.fixture
def zoo(tmp_path):
    """A file that imports its taxonomy, and a table with weights and an unknown concept."""
    (tmp_path / "animals.ttl").write_text(HEAD + ANIMALS)
    (tmp_path / "zoo.ttl").write_text(
        HEAD
        + ":zoo a owl:Ontology ; owl:imports :animals . :a dct:subject :cat, :unicorn . :b dct:subject :dog ."
    )
    (tmp_path / "more.csv").write_text("resource,concept,weight\nc,wolf,2\nc,dog,1\n")
    return tmp_path / "zoo.ttl", tmp_path / "more.csv"


def answers(model):
    first = model.resources[0]
    return (
        model.info(),
        list(model.neighbors(3)),
        model.similar(model.label(first), measure="bma"),
        model.similar(model.concepts[1], measure="consim"),
        model.explain(first, model.resources[-1]).parts,
        sorted(model.query("SELECT * { ?s ?p ?o FILTER (!isBlank(?s) && !isBlank(?o)) }")),
        len(model.weights_graph()),
    )


def observed(*sources, **options):
    with warnings.catch_warnings(record=True, action="always") as warned:
        found = answers(semsim_rdf.load(*sources, **options))
    return found, [str(it.message) for it in warned]


def assert_cached_as_fresh(*sources, **options):
    fresh = observed(*sources, **options, cache=False)
    assert observed(*sources, **options) == fresh
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(starting, "usable_extraction")
        assert observed(*sources, **options) == fresh
    return fresh


@pytest.mark.parametrize("name", ["format-1.ttl", "format-2.ttl", "../../ontologies/recipes.ttl"])
def test_a_second_start_extracts_nothing_and_answers_the_same(name):
    assert_cached_as_fresh(FIXTURES / name)


def test_each_option_has_its_own_entry_and_its_warnings(zoo):
    for options in {}, {"language": "fr"}, {"root": "pet"}, {"prefixes": {"x": "http://purl.org/dc/terms/"}}:
        assert_cached_as_fresh(*zoo, **options)
    _, warned = assert_cached_as_fresh(*zoo, root="beast")
    assert "beast is deprecated" in warned[0] and "unicorn" in warned[1]


def test_outdated_stored_weights_warn_when_they_are_used(tmp_path):
    shutil.copy(FIXTURES.parent.parent / "ontologies/people.ttl", source := tmp_path / "people.ttl")
    semsim_rdf.load(source).annotate(weights := tmp_path / "weights.ttl")
    source.write_text(source.read_text() + "\n:r9 dct:subject :Student .")
    assert "counted on other annotations" in assert_cached_as_fresh(source, weights)[1][0]
    semsim_rdf.load(source, weights)


def test_an_edit_to_an_import_a_catalog_or_a_table_is_seen(zoo, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/animals.ttl").write_text(HEAD + ANIMALS + ":lion rdfs:subClassOf :cat .")
    edits = {
        "animals.ttl": HEAD + ANIMALS.replace(":dog rdfs:subClassOf :pet", ":dog rdfs:subClassOf :cat"),
        "catalog-v001.xml": '<catalog><uri name="http://example.org/animals" uri="other/animals.ttl"/></catalog>',
        "more.csv": "resource,concept,weight\nc,wolf,2\nc,cat,1\n",
    }
    seen = [assert_cached_as_fresh(*zoo)]
    for name, text in edits.items():
        (tmp_path / name).write_text(text)
        seen.append(assert_cached_as_fresh(*zoo))
        assert seen[-1] != seen[-2], name


def test_a_mapping_among_the_sources_is_read_each_time(zoo):
    for concept in "cat", "wolf":
        assert observed(zoo[0], {"c": [concept]}) == observed(zoo[0], {"c": [concept]}, cache=False)


def test_an_edit_that_keeps_size_and_time_is_seen_where_the_hash_is_kept(zoo, monkeypatch):
    monkeypatch.setattr(cache, "LARGEST_REHASHED", 0)
    monkeypatch.setattr(cache, "_CLOCK_STEP", 0.02)
    time.sleep(0.05)
    before, status = assert_cached_as_fresh(*zoo), zoo[0].stat()
    zoo[0].write_text(zoo[0].read_text().replace(":b dct:subject :dog", ":b dct:subject :pet"))
    os.utime(zoo[0], ns=(status.st_atime_ns, status.st_mtime_ns))
    time.sleep(0.05)
    assert assert_cached_as_fresh(*zoo) != before


@pytest.mark.filterwarnings("ignore::semsim_rdf.SemsimWarning")
def test_a_model_outlives_its_files_and_the_cache_and_pickles(zoo, folder):
    fresh, _ = observed(*zoo, cache=False)
    first, second = semsim_rdf.load(*zoo), semsim_rdf.load(*zoo)
    shutil.rmtree(folder)
    zoo[0].write_text(HEAD + ANIMALS)
    semsim_rdf.load(*zoo)
    assert answers(pickle.loads(pickle.dumps(second))) == answers(first) == answers(second) == fresh


def test_dasks_workers_map_the_entry_or_else_get_the_arrays(ontologies, folder):
    distributed = pytest.importorskip("distributed")
    model = semsim_rdf.load(ontologies / "recipes.ttl")
    expected = list(model.neighbors(3))

    def start():
        from semsim_rdf.read import cache

        cache.SMALLEST_MAPPED = 0

    def is_sharing(dask_worker):
        return [it.search is not None for name, it in dask_worker.plugins.items() if "semsim" in name]

    with (
        distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster,
        distributed.Client(cluster) as client,
    ):
        client.run(start)
        # A worker on another machine finds no entry, as this one does once the cache is cleared.
        for plugins in [True], [False, True]:
            found = model.neighbors(3, scheduler=client)
            first = next(found)
            assert list(client.run(is_sharing).values()) == [plugins]
            assert [first, *found] == expected
            shutil.rmtree(folder, ignore_errors=True)


def through_the_cache(value):
    flat = flattening.Flattened(value, ())
    arrays = np.zeros(flat.size, np.uint8)
    for offset, array in flat.arrays:
        arrays[offset : offset + array.nbytes] = np.frombuffer(array.tobytes(), np.uint8)
    return flattening.restored(flat.json, arrays, ())


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=3), min_size=2),
    st.text(max_size=1),
)
def test_packed_strings_behave_as_the_real_ones(some, other):
    # These two have the same hash. The numbers make the list so long that look-ups do not unpack it.
    strings = [*some, "plumless", "buckeroo", *map(str, range(400))]
    numbers = {string: place for place, string in enumerate(strings)}
    packed, mapping = through_the_cache((strings, numbers))
    for string in [*some[:9], other, "plumless", "buckeroo"]:
        assert (string in packed, string in mapping) == (string in strings, string in numbers)
        assert mapping.get(string, -1) == numbers.get(string, -1)
    assert (packed[0], packed[-1], len(packed)) == (strings[0], "399", len(strings))
    assert (list(packed), packed[1:3], dict(mapping)) == (strings, strings[1:3], numbers)


@pytest.mark.parametrize("name", [["os", "system"], ["semsim_rdf.read.cache", "Path"]])
def test_an_entry_can_name_only_our_own_classes(name):
    with pytest.raises(TypeError, match="no class of ours"):
        flattening.restored(json.dumps({"made": [0, name, ["x"]]}).encode(), np.zeros(0, np.uint8), ())
