"""Redundant definitions. The examples are model-written, but for the paper's two of ambivalence."""

import csv
import inspect
import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from tables import save_workbook

import semsim_rdf
from semsim_rdf import OptionError, SemsimError, SourceError

xgboost = pytest.importorskip("xgboost", reason="needs the extra `text`")

from semsim_rdf.definitions import Classifier, Vocabulary, train  # noqa: E402
from semsim_rdf.definitions.classifier import DEFAULT_CLASSIFIER  # noqa: E402
from semsim_rdf.definitions.encoder import DEFAULT_ENCODER, Encoder, _locate, _OnnxModel  # noqa: E402
from semsim_rdf.definitions.pair_features import FEATURE_SETS, FEATURES, features  # noqa: E402

D1 = "the presence in one person at the same time of two competing or conflicting emotions or attitudes"
D2 = "simultaneous conflicting feels toward a person or an object"
DOWRY = "property that a bride's family hands over when she marries"
REDUNDANT = {("ambivalence", "mixed feelings"), ("stigma", "taint"), ("urban transition", "urbanization")}
SEMSIM = rdflib.Namespace("https://w3id.org/semsim-rdf#")
PREFIXES = """@prefix : <http://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix obo: <http://purl.obolibrary.org/obo/> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
"""


pytestmark = pytest.mark.usefixtures("classifier")


@pytest.fixture(scope="module")
def glossary(ontologies):
    return ontologies / "glossary.ttl"


@pytest.fixture(scope="module")
def onwn(data):
    return train(data / "definitions" / "onwn.csv")


@pytest.fixture
def labelled():
    """Two definitions each of eight things, and all their pairs."""
    things = ["pear", "violin", "glacier", "passport", "tiger", "hammer", "comet", "sonnet"]
    texts = [(it, frame.format(it)) for it in things for frame in ("a kind of {}", "some sort of {}")]
    return [(a, b, first == second) for (first, a), (second, b) in combinations(texts, 2)]


def turtle(text):
    return rdflib.Graph().parse(data=PREFIXES + text)


def table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def labels(duplicates):
    return {tuple(sorted((it.a.label, it.b.label))) for it in duplicates}


def encoder_folder(folder, changed=False):
    model, tokenizer = _locate(DEFAULT_ENCODER)
    folder.mkdir()
    (folder / "model.onnx").symlink_to(model)
    (folder / "tokenizer.json").write_bytes(tokenizer.read_bytes() + b"\n" * changed)
    return folder


def test_the_papers_two_definitions_are_one_concept(classifier):
    assert classifier.score(D1, D2) > 0.5 > classifier.score(D1, DOWRY)


def test_the_papers_features_match_hand_counts_and_scipy(classifier):
    from scipy import stats
    from scipy.spatial import distance

    a, b = "The cat sat on a mat", "A cat slept"
    row = dict(zip(FEATURES, features(classifier.encoder, [(a, b)])[0], strict=True))
    assert [len(FEATURE_SETS[it]) for it in ("DF", "TF", "EF")] == [8, 7, 11]
    # "cat sat mat" and "cat slept", whose longest common subsequence is "cat st".
    assert [row[it] for it in FEATURE_SETS["DF"]] == [9, 11, 8, 9, 2, 3, 2, 1]
    assert row["ratio"] == pytest.approx(100 * 2 * 6 / 20)
    u, v = (
        it[0].astype(float) / np.linalg.norm(it[0].astype(float)) for it in classifier.encoder.embed([a, b])
    )
    expected = [
        distance.cosine(u, v),
        distance.cityblock(u, v),
        1 - u @ v / (u @ u + v @ v - u @ v),
        distance.canberra(u, v),
        distance.euclidean(u, v),
        distance.minkowski(u, v, 3),
        distance.braycurtis(u, v),
        *sorted(map(stats.skew, (u, v))),
        *sorted(map(stats.kurtosis, (u, v))),
    ]
    assert [row[it] for it in FEATURE_SETS["EF"]] == pytest.approx(expected, rel=1e-4, abs=1e-5)


@given(st.lists(st.text(min_size=1, max_size=40).filter(str.strip), min_size=2, max_size=2))
def test_any_score_is_a_symmetric_probability_and_1_for_one_text(classifier, texts):
    a, b = texts
    there, back, itself = classifier.scores([(a, b), (b, a), (a, f" {a} ")])
    assert 0 <= there == back <= itself == 1


def test_a_score_does_not_depend_on_its_batch(classifier, labelled):
    pairs = [(D1, D2), *(it[:2] for it in labelled[::7])]
    together, alone = (Classifier(classifier.trees, Encoder(DEFAULT_ENCODER)) for _ in range(2))
    assert together.scores(pairs).tolist() == [alone.score(*pair) for pair in pairs]


def test_a_huge_text_is_scored_by_its_start(classifier):
    assert classifier.score(f"{D1} " * 5000, DOWRY) < 0.5


@pytest.mark.parametrize(
    "frame, one, other",
    [
        ("{} concentration of zinc in the blood", "Increased", "Decreased"),
        ("{} size of the upper lip", "Elevated", "Reduced"),
        ("a pulse that is {} than normal", "faster", "slower"),
        ("prices that {} over time", "rise", "fall"),
        ("{}plasia of the adrenal cortex", "hyper", "hypo"),
        ("a short nail on the {} toe", "2nd", "third"),
        ("a cell {} a nucleus", "with", "without"),
        ("a gait that is {}", "stable", "unstable"),
        ("a shunt from {}", "left to right", "right to left"),
        ("the conversion of {}", "sugar into starch", "starch into sugar"),
    ],
)
def test_opposites_are_not_the_same(classifier, frame, one, other):
    assert classifier.score(frame.format(one), frame.format(other)) <= 0.25


@pytest.mark.parametrize(
    "frame, one, other",
    [
        ("{} concentration of zinc in the blood", "Increased", "Elevated"),
        ("a short nail on the {} toe", "2nd", "second"),
        ("a gait that is {}", "not stable", "unstable"),
        ("a cell {} a nucleus", "lacking", "without"),
        ("swelling of the {}", "left and right hands", "right and left hands"),
        ("{}", "in the blood too much zinc", "too much zinc in the blood"),
    ],
)
def test_other_words_for_one_side_are_the_same(classifier, frame, one, other):
    assert classifier.score(frame.format(one), frame.format(other)) > 0.5


def test_check_finds_the_redundant_terms_and_no_relatives(glossary):
    vocabulary = Vocabulary(semsim_rdf.load(glossary))
    found = vocabulary.check()
    assert labels(found) == REDUNDANT
    assert [it.score for it in found] == sorted((it.score for it in found), reverse=True)
    assert ("social mobility", "upward mobility") in labels(vocabulary.check(related=True))
    assert vocabulary.check(1) == []


def test_check_classifies_only_the_shortlist(glossary):
    vocabulary = Vocabulary(glossary)
    assert len(vocabulary.check(0, shortlist=1, related=True)) <= 12
    assert len(vocabulary.check(0, shortlist=99, related=True)) == 12 * 11 / 2


@pytest.mark.parametrize(
    "first, second, listed",
    [
        (("Ulna fracture", "A break of the ulna"), ("Radius fracture", "A break of the radius"), False),
        (("Cysts", "Sacs of fluid in the liver"), ("Infected", "Infected sacs of fluid in the liver"), False),
        (("Mild pain", "Pain that one can bear"), ("Severe pain", "Pain that one can hardly bear"), False),
        (("High zinc", "Increased zinc level"), ("Raised zinc", "Elevated zinc concentration"), True),
        (("Brittle nail", "Nails that break easily"), ("Fragile nail", "Nails that easily break"), True),
        (("term 1", "A lasting rise in prices"), ("term 2", "A sustained rise in prices"), True),
        (
            ("Price rise", "A lasting rise in prices"),
            ("Price rise (copy)", "A sustained rise in prices"),
            True,
        ),
        (("Car", "A car is a road vehicle"), ("Automobile", "An automobile is a road vehicle"), True),
        (("High zinc", "Too much zinc."), ("Low zinc", "too much  zinc"), True),
    ],
)
def test_labels_tell_variants_from_duplicates(tmp_path, first, second, listed):
    path = table(tmp_path / "glossary.csv", [("term", "definition"), first, second])
    assert len(Vocabulary(path).check()) == listed


def test_a_copied_definition_is_listed_under_its_parent_but_not_for_stated_equals():
    graph = turtle("""
        :a a owl:Class ; skos:definition "a road vehicle" .
        :b rdfs:subClassOf :a ; skos:definition "A road vehicle." .
        :c a owl:Class ; owl:equivalentClass :d ; skos:definition "a sweet fruit" .
        :d skos:definition "a sweet fruit" .
        :e a owl:Class ; owl:deprecated true ; skos:definition "a sweet fruit" .""")
    assert [(it.a.label, it.b.label, it.score) for it in Vocabulary(graph).check()] == [("a", "b", 1)]


def test_a_label_that_is_the_others_synonym_is_no_variant():
    text = """:a a skos:Concept ; skos:prefLabel "short stature" ; skos:definition "a height below the norm" .
        :b a skos:Concept ; skos:prefLabel "short body" ; skos:definition "a body height below the norm" ."""
    assert Vocabulary(turtle(text)).check() == []
    assert len(Vocabulary(turtle(text + ':a skos:altLabel "Short body" .')).check()) == 1


def test_definitions_come_from_the_best_property_in_the_language():
    graph = turtle("""
        :a a owl:Class ; skos:definition "one"@en-GB, "eins"@de ; rdfs:comment "a remark" .
        :b a owl:Class ; obo:IAO_0000115 "two" .
        :c a owl:Class ; rdfs:comment "three"@en, "again"@en, " " .
        :d a owl:Class ; skos:definition [ rdf:value "four"@en ] .
        :e a owl:Class ; skos:definition "cinq"@fr .
        obo:X_1 a owl:Class ; rdfs:comment "a remark" .
        :paper rdfs:comment "a remark" . : a owl:Ontology ; rdfs:comment "a remark" .""")
    assert [it.definition for it in Vocabulary(graph).entries] == ["one", "two", "again", "three", "four"]
    assert [it.definition for it in Vocabulary(graph, language="de").entries] == ["eins", "two"]
    with pytest.raises(SourceError, match="Choose one of theirs: fr"):
        Vocabulary(turtle(':e a skos:Concept ; skos:definition "cinq"@fr .'))
    assert len(Vocabulary(turtle(f':a skos:definition "{D1}" . :b skos:definition "{D2}" .')).check()) == 1


@pytest.mark.parametrize(
    "text",
    [
        "term,definition\nambivalence,{}\nunfinished,\nmixed feelings,{}\n",
        "\ufeffOur glossary\r\n\r\nDescription;Notes;Name\r\n{};;ambivalence\r\n;;\r\n{};;mixed feelings\r\n",
        "ambivalence\t{}\nmixed feelings\t{}\n",
    ],
)
def test_a_glossary_table(tmp_path, text):
    (tmp_path / "glossary.csv").write_text(text.format(D1, D2), "utf-8")
    ((a, b, _),) = Vocabulary(tmp_path / "glossary.csv", base="http://example.org/").check()
    assert (a.definition, b.definition, str(b.iri)) == (D1, D2, "http://example.org/mixed%20feelings")


def test_a_glossary_with_ids_and_parents_beside_a_thesaurus(tmp_path, glossary):
    rows = [
        ("id", "term", "definition", "broader"),
        ("X:1", "portion", "goods paid by the family of the bride at marriage", ""),
        ("X:2", "trousseau", "goods paid by the family of the bride at her wedding", "Portion"),
    ]
    found = Vocabulary(glossary, table(tmp_path / "new.csv", rows)).check()
    assert labels(found) == REDUNDANT | {("dowry", "portion"), ("dowry", "trousseau")}
    assert rdflib.URIRef("http://purl.obolibrary.org/obo/X_1") in {it.b.iri for it in found}


def test_a_headed_glossary_may_define_in_one_word(tmp_path):
    path = table(tmp_path / "words.csv", [("term", "definition"), ("auto", "car"), ("motor", "Car")])
    assert labels(Vocabulary(path).check()) == {("auto", "motor")}


def test_a_glossary_may_be_a_frame_or_a_sheet_with_named_columns(tmp_path, run):
    rows, columns = [["Sinn", "Wort"], ["car", "auto"], ["Car", "motor"]], {"term": "Wort", "definition": 1}
    book = save_workbook(tmp_path / "a.xlsx", Old=rows[:2], New=rows)
    for source in f"{book}#New", pd.DataFrame(rows[1:], columns=rows[0]):
        ((a, b, _),) = Vocabulary(source, columns=columns, base="http://example.org/words").check()
        assert (str(a.iri), b.label) == ("http://example.org/words/auto", "motor")
    named = "--column", "term=Wort", "--column", "definition=1"
    assert "motor" in run("definitions", "check", f"{book}#New", *named).stdout
    with pytest.raises(OptionError, match="'Wrt'"):
        Vocabulary(f"{book}#New", columns={"term": "Wrt"})


def test_suggest(glossary):
    vocabulary = Vocabulary(glossary)
    assert [it.label for it in vocabulary.suggest(D2)] == ["mixed feelings", "ambivalence"]
    assert vocabulary.suggest("a rock formed from cooled lava") == []
    assert len(vocabulary.suggest("a rock formed from cooled lava", 3, threshold=0)) == 3


def test_mistakes_are_named(tmp_path, glossary, ontologies):
    with pytest.raises(SourceError, match="no definitions"):
        Vocabulary(ontologies / "people.ttl")
    with pytest.raises(SourceError, match="no glossary"):
        Vocabulary(table(tmp_path / "annotations.csv", [("paper", "topic"), ("p1", "HP:1")]))
    with pytest.raises(OptionError, match="Did you mean 'language'"):
        Vocabulary(glossary, langauge="de")
    with pytest.raises(OptionError, match="from 0 to 1"):
        Vocabulary(glossary).check(80)
    with pytest.raises(OptionError, match="not empty"):
        Vocabulary(glossary).suggest(" ")
    with pytest.raises(SourceError, match="line 3: the label 'maybe'"):
        train(table(tmp_path / "pairs.csv", [("a", "b", "same"), (D1, D2, 1), (D1, DOWRY, "maybe")]))
    with pytest.raises(SourceError, match="no column for the definition_b"):
        train(table(tmp_path / "pairs.csv", [("term", "definition_a", "same"), ("dowry", DOWRY, 1)]))
    with pytest.raises(SourceError, match="1 that mean the same and 0 that do not"):
        train([(D1, D2, True)])


def test_a_vocabulary_shows_every_option_of_load_as_a_typed_keyword():
    ours, of_load = (inspect.signature(it).parameters for it in (Vocabulary, semsim_rdf.load))
    assert ours.keys() - of_load.keys() == {"classifier", "encoder", "progress"}
    for name in of_load.keys() - {"sources", "language"}:
        assert ours[name] == of_load[name]


def test_an_unknown_feature_set_is_named(labelled):
    with pytest.raises(OptionError, match="feature set 'ef'"):
        train(labelled).result("ef")


def test_each_text_is_embedded_once_across_processes(monkeypatch):
    first = Encoder(DEFAULT_ENCODER).embed([D1, D2], keep=True)
    monkeypatch.setattr(_OnnxModel, "_session", None)
    assert np.array_equal(Encoder(DEFAULT_ENCODER).embed([D1, D2], keep=True), first)


def test_a_classifier_knows_its_encoder_and_format(tmp_path, classifier):
    copy = Classifier.load(encoder=encoder_folder(tmp_path / "copy"))
    assert copy.score(D1, D2) == classifier.score(D1, D2)
    with pytest.raises(SemsimError, match=f"trained with the encoder {DEFAULT_ENCODER}"):
        Classifier.load(encoder=encoder_folder(tmp_path / "other", changed=True))
    with pytest.raises(SemsimError, match=r"needs tokenizer\.json"):
        Classifier.load(encoder=tmp_path)
    booster = xgboost.Booster(model_file=DEFAULT_CLASSIFIER)
    booster.set_attr(semsim_rdf=json.dumps(json.loads(booster.attr("semsim_rdf")) | {"format": 99}))
    booster.save_model(tmp_path / "later.json")
    with pytest.raises(SourceError, match="format 99"):
        Classifier.load(tmp_path / "later.json")
    (tmp_path / "cut.json").write_bytes(DEFAULT_CLASSIFIER.read_bytes()[:500])
    with pytest.raises(SourceError, match="not a classifier"):
        Classifier.load(tmp_path / "cut.json")


def test_folds_keep_a_pair_and_a_term_together(labelled):
    training = train([*labelled, *((b.upper(), a, same) for a, b, same in labelled)])
    places = {
        (frozenset((it.a.lower(), it.b.lower())), fold)
        for it, fold in zip(training.pairs, training.fold_of, strict=True)
    }
    assert (len(places), training.folds) == (len(labelled), 10)
    training = train([(a, b, same, a.split()[-1]) for a, b, same in labelled])
    assert len({(it.term, fold) for it, fold in zip(training.pairs, training.fold_of, strict=True)}) == 8
    assert training.folds == 8


def test_training_ignores_order_and_survives_saving(tmp_path, labelled):
    trained = train(labelled).classifier
    train([(b, a, same) for a, b, same in reversed(labelled)]).classifier.save(tmp_path / "own")
    pairs = [("a kind of oboe", "some sort of oboe"), ("a kind of oboe", "a kind of beetle")]
    same, different = Classifier.load(tmp_path / "own").scores(pairs)
    assert [same, different] == trained.scores(pairs).tolist()
    assert same > 0.5 > different


def test_the_default_classifier_on_onwn(classifier, onwn):
    from sklearn import metrics

    from semsim_rdf.definitions import Result

    scores = classifier.trees.predict(onwn.table)
    cosine = metrics.roc_auc_score(onwn.same, -onwn.table[:, FEATURES.index("cosine")])
    assert metrics.roc_auc_score(onwn.same, scores) >= cosine >= 0.89
    measures = metrics.precision_score, metrics.recall_score, metrics.f1_score, metrics.accuracy_score
    result = Result.of("default", scores, onwn.same)
    assert result[1:] == pytest.approx([measure(onwn.same, scores >= 0.5) for measure in measures])
    assert result.accuracy >= 0.80


def test_cross_validation_on_onwn(onwn):
    # The seed moves this from 0.827 to 0.833, and the processor and the encoder's runtime by a few pairs.
    assert onwn.result(*FEATURE_SETS).accuracy >= 0.827


def test_sparql_on_concepts_and_strings(glossary, classifier):
    graph = rdflib.Graph().parse(glossary)
    query = f"""PREFIX semsim: <{SEMSIM}> PREFIX : <http://example.org/glossary/>
        SELECT (semsim:sameDefinition(:ambivalence, :mixedFeelings) AS ?concepts)
               (semsim:sameDefinition("{D2}"@en, :ambivalence) AS ?mixed)
               (semsim:sameDefinition("{D1}", "{D2}") AS ?strings)
               (semsim:sameDefinition(:ambivalence, :nothing) AS ?unknown) {{}}"""
    with pytest.warns(semsim_rdf.SemsimWarning, match="no concept with a definition"):
        ((*scores, unknown),) = graph.query(query)
    assert ([float(it) for it in scores], unknown) == ([classifier.score(D1, D2)] * 3, None)


def test_the_sparql_function_from_many_threads(glossary, classifier):
    from semsim_rdf.definitions.same_definition import same_definition

    extraction, texts = (
        semsim_rdf.load(glossary).extraction,
        [f"gift number {n} for a bride" for n in range(24)],
    )
    with ThreadPoolExecutor(8) as pool:
        scores = list(
            pool.map(
                lambda it: same_definition(extraction, "http://example.org/glossary/dowry", f'"{it}"'), texts
            )
        )
    assert scores == classifier.scores([(DOWRY, it) for it in texts]).tolist()


def test_command_check_as_table_rdf_and_sssom(run, tmp_path):
    table(tmp_path / "terms.csv", [("term", "definition"), ("=ambivalence", D1), ("mixed feelings", D2)])
    (row,) = csv.DictReader(io.StringIO(run("definitions", "check", "terms.csv", "--format", "csv").stdout))
    assert (row["a_label"], row["a_definition"], row["b_definition"]) == ("'=ambivalence", D1, D2)

    run("definitions", "check", "terms.csv", "-o", "found.ttl")
    graph = rdflib.Graph().parse(tmp_path / "found.ttl")
    (link,) = graph.subjects(rdflib.RDF.type, SEMSIM.Similarity)
    assert (str(graph.value(link, SEMSIM.target)), float(graph.value(link, SEMSIM.score))) == (
        row["b"],
        float(row["score"]),
    )

    run("definitions", "check", "terms.csv", "-o", "found.sssom.tsv", "--base", "http://example.org/")
    lines = (tmp_path / "found.sssom.tsv").read_text("utf-8").splitlines()
    (mapping,) = csv.DictReader((it for it in lines if it[0] != "#"), delimiter="\t")
    assert lines[:2] == ["#curie_map:", '#  "ns1": "http://example.org/"']
    assert (mapping["object_id"], mapping["subject_label"]) == ("ns1:mixed%20feelings", "'=ambivalence")
    assert D1 in mapping["comment"] and D2 in mapping["comment"]

    assert "overwritten" in run("definitions", "check", "terms.csv", "-o", "terms.csv", code=2).stderr


def test_command_train_and_suggest(run, tmp_path, labelled, glossary):
    table(tmp_path / "pairs.csv", [("Definition A", "Definition B", "Same"), *labelled])
    arguments = "pairs.csv", "--save", "own.json", "--folds", 2, "--format", "json"
    results = json.loads(run("definitions", "train", *arguments).stdout)
    assert len(results) == 15
    assert {"DF", "TF", "EF", "DF-TF", "DF-EF", "TF-EF", "DF-TF-EF"} < {it["features"] for it in results}
    arguments = glossary, "--text", DOWRY, "--classifier", "own.json", "--format", "json"
    assert json.loads(run("definitions", "suggest", *arguments).stdout)[0]["label"] == "dowry"


def test_no_network_and_no_model(run_in_new_process, tmp_path, glossary, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    assert (
        "Connect to the network once" in run_in_new_process("definitions", "check", glossary, code=2).stderr
    )


def test_without_the_extra(run_in_new_process, tmp_path, glossary, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nsys.modules.update(dict.fromkeys('xgboost onnxruntime tokenizers rapidfuzz'.split()))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    run_in_new_process("info", glossary)
    assert "the extra 'text'" in run_in_new_process("definitions", "check", glossary, code=2).stderr
