"""What `suggest` and `check` make of names, synonyms and parents. The examples are model-written."""

import csv
import io
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import save_workbook

from semsim_rdf import OptionError, SemsimError

pytest.importorskip("xgboost", reason="needs the extra `text`")

from semsim_rdf.definitions import Classifier, Vocabulary, train

pytestmark = pytest.mark.usefixtures("classifier")

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format-1-classifier.json"
PORTION = "goods paid by the family of the bride at marriage"
DOWRY = "property that a bride's family hands over when she marries"
LAVA = "a rock formed from cooled lava"
MEDICINE = [
    ("myocardial infarction", "Death of cardiac muscle from a blocked coronary artery.", "MI|heart attack"),
    ("Ulna fracture", "A break of the ulna.", ""),
    ("High zinc", "Increased concentration of zinc in the blood.", ""),
    ("migraine", "", "sick headache"),
    ("asthma", "A chronic narrowing of the airways, with wheezing.", ""),
]


@pytest.fixture(scope="module")
def glossary(ontologies):
    return ontologies / "glossary.ttl"


@pytest.fixture(scope="module")
def medicine():
    return Vocabulary(frame(MEDICINE))


def frame(rows, columns=("term", "definition", "synonyms")):
    return pd.DataFrame(rows, columns=list(columns)[: len(rows[0])])


def names(suggestions):
    return [it.label for it in suggestions]


def pairs(duplicates):
    return {tuple(sorted((it.a.label, it.b.label))) for it in duplicates}


@pytest.mark.parametrize(
    "term, text, expected",
    [
        ("Heart-attacks", None, ["myocardial infarction"]),
        ("mi", "", ["myocardial infarction"]),
        ("MI", "A medical emergency with chest pain.", ["myocardial infarction"]),
        (None, "Heart attacks are emergencies.", ["myocardial infarction"]),
        ("sick headache", None, ["migraine"]),
        ("Migraine", "A throbbing pain on one side of the head.", ["migraine"]),
        (None, "A severe headache that makes one feel sick.", ["migraine"]),
        ("Raised zinc", "Elevated zinc level in the blood.", ["High zinc"]),
        ("Low zinc", None, []),
        (None, "Decreased concentration of zinc in the blood.", []),
        ("Radius fracture", "A break of the radius.", []),
        ("basalt", None, []),
        ("eczema", "An itchy inflammation of the skin.", []),
    ],
)
def test_a_proposal_is_matched_by_whatever_it_has(medicine, term, text, expected):
    assert names(medicine.suggest(text, term=term)) == expected


def test_the_definition_chooses_among_namesakes_and_the_parent_among_equals():
    rows = [
        ("X:1", "bank", "the land along the side of a river", ""),
        ("X:2", "bank", "a firm that takes deposits and lends money", ""),
        ("X:3", "root", "the lowest part", "tooth"),
        ("X:4", "root", "the lowest part", "plant"),
        ("X:5", "tooth", "", ""),
        ("X:6", "plant", "", ""),
    ]
    vocabulary = Vocabulary(frame(rows, ("id", "term", "definition", "broader")))
    for term, text, number in (
        ("bank", "an institution for savings and loans", "2"),
        ("bank", "the shore of a stream", "1"),
        ("root", "the bottom of a plant", "4"),
        ("root", "the bottom of a tooth", "3"),
    ):
        assert vocabulary.suggest(text, term=term)[0].iri.endswith(number)


def test_terms_with_no_definition_are_duplicates_only_by_name():
    graph = rdflib.Graph().parse(
        data="""@prefix : <http://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        :a a skos:Concept ; skos:prefLabel "car" ; skos:definition "a road vehicle" ; skos:broader :X_1 ;
            xl:altLabel [ xl:literalForm "automobile" ] ; skos:altLabel "voiture"@fr .
        :b a skos:Concept ; skos:prefLabel "Automobiles" .
        :c a skos:Concept ; skos:prefLabel "motor car" .
        :d a skos:Concept ; skos:prefLabel "voiture" .
        :e a skos:Concept ; skos:prefLabel "car" ; owl:deprecated true ."""
    )
    vocabulary = Vocabulary(graph)
    ((a, b, _),) = vocabulary.check()
    assert (a.label, b.label, b.definition, len(vocabulary.entries)) == ("car", "Automobiles", "", 1)
    found = vocabulary.suggest(term="car", k=9, threshold=0)
    assert sorted(it.iri[-1] for it in found) == ["a", "b", "c", "d"]


def test_ids_in_place_of_labels_do_not_count(glossary):
    texts = [it.definition for it in Vocabulary(glossary).entries if "class" not in it.definition]
    first, second = (
        Vocabulary(frame([(form.format(number), it) for number, it in enumerate(texts)]))
        for form in ("GL_000{}", "term {}")
    )
    assert len(first.check()) == 3
    assert [it.score for it in first.check()] == [it.score for it in second.check()]
    assert [it.definition for it in first.suggest(PORTION, term="portion")] == [DOWRY]


def test_three_duplicates_do_not_hide_each_other(glossary):
    rows = [
        ("portion", PORTION),
        ("marriage gift", "money or property that the bride brings to her marriage"),
    ]
    vocabulary = Vocabulary(glossary, frame(rows))
    expected = {("dowry", "portion"), ("dowry", "marriage gift"), ("marriage gift", "portion")}
    assert expected <= pairs(vocabulary.check())


def test_a_reworded_label_stands_out_among_siblings():
    text = "The amount of {} in the urine is above the upper limit of normal."
    rows = [
        (f"Increased urinary {it}", text.format(it)) for it in ("zinc", "iron", "urea", "glucose", "copper")
    ]
    rows += [(f"Type {it} collagen excess", text.format(f"type {it} collagen")) for it in ("I", "II")]
    rows += [("Urinary zinc elevation", "There is more zinc in the urine than is normal.")]
    assert pairs(Vocabulary(frame(rows)).check()) == {("Increased urinary zinc", "Urinary zinc elevation")}


def test_a_copied_definition_is_found_whatever_the_shortlist():
    rows = [(it, "See the manual.") for it in ("pear", "violin")]
    rows += [("pear tree", "A tree that bears pears."), ("violin bow", "A stick to play the violin.")]
    assert Vocabulary(frame(rows)).check(shortlist=1)[0].score == 1


texts = st.text(max_size=20)


@settings(max_examples=25)
@given(st.lists(st.tuples(texts, texts).filter(lambda it: "".join(it).strip()), max_size=3))
def test_many_proposals_get_what_each_gets_alone(medicine, proposals):
    together = [it.suggestions for it in medicine.suggest_all(proposals, threshold=0)]
    assert together == [medicine.suggest(text, term=term, threshold=0) for term, text in proposals]
    assert all(len(found) == 5 and all(0 <= it.score <= 1 for it in found) for found in together)


@pytest.mark.parametrize(
    "content, expected",
    [
        (f"term,definition\nportion,{PORTION}\nbasalt,\n,{DOWRY}\n", [["dowry"], [], ["dowry"]]),
        (f"\ufeffNew terms\r\n\r\nMeaning;Notes;Name\r\n{LAVA};x;basalt\r\n;;Rituals\r\n", [[], ["ritual"]]),
        (f"portion\t{PORTION}\nbasalt\t{LAVA}\n", [["dowry"], []]),
        ("term\nritual\nbasalt\n", [["ritual"], []]),
        ("ritual\nbasalt\n", [["ritual"], []]),
        (f"id,definition\n1,{PORTION}\n", [["dowry"]]),
    ],
)
def test_a_table_of_proposals(tmp_path, glossary, content, expected):
    (tmp_path / "new.csv").write_text(content, "utf-8")
    assert [
        names(it.suggestions) for it in Vocabulary(glossary).suggest_all(tmp_path / "new.csv")
    ] == expected


def test_command_suggest_with_a_name_and_with_a_workbook(run, tmp_path, glossary):
    assert "ritual" in run("definitions", "suggest", glossary, "--term", "Rituals").stdout
    book = save_workbook(
        tmp_path / "new.xlsx", New=[["term", "definition"], ["@x", PORTION], ["basalt", LAVA]]
    )
    done = run("definitions", "suggest", glossary, "--proposals", book, "--format", "csv")
    rows = [(it["proposed_term"], it["rank"], it["label"]) for it in csv.DictReader(io.StringIO(done.stdout))]
    assert rows == [("'@x", "1", "dowry"), ("basalt", "", "")]
    assert "1 of 2 proposals" in done.stderr
    assert (
        "overwritten"
        in run("definitions", "suggest", glossary, "--proposals", book, "-o", book, code=2).stderr
    )
    for options in (), ("--term", "x", "--proposals", book):
        assert "Give one proposal" in run("definitions", "suggest", glossary, *options, code=2).stderr


@pytest.mark.parametrize("proposal", [(None, None), (" ", ""), ("x", 3), "ab", ("a", "b", "c")])
def test_a_bad_proposal_is_named(medicine, proposal):
    with pytest.raises(OptionError, match="A proposal"):
        medicine.suggest_all([proposal])


def test_a_classifier_of_format_1_keeps_its_scores(glossary):
    """Release 0.1 trained it on 500 pairs of ELEXIS MWSA (Apache-2.0), and gave these scores."""
    expected = {
        ("a lasting rise in prices", "a sustained increase in the price level"): 0.97343,
        ("a short nail on the 2nd toe", "a short nail on the third toe"): 0.24275,
        (PORTION, DOWRY): 0.96191,
        ("to cause to move or turn", "a sweet fruit"): 0.00039,
    }
    assert Classifier.load(FORMAT_1).scores(expected) == pytest.approx(list(expected.values()), abs=1e-4)
    vocabulary = Vocabulary(glossary, classifier=FORMAT_1)
    best = vocabulary.suggest(PORTION, term="portion", threshold=0)[0]
    assert (best.label, best.score) == ("dowry", pytest.approx(expected[PORTION, DOWRY], abs=1e-4))
    for a, b, score in vocabulary.check(0):
        assert score == vocabulary.classifier.score(a.definition, b.definition)
    assert names(vocabulary.suggest(term="ritual")) == ["ritual"]


def test_passing_the_default_classifier_changes_nothing(glossary, classifier):
    assert Vocabulary(glossary, classifier=classifier).check() == Vocabulary(glossary).check()


def test_a_model_of_sentence_transformers(tmp_path, monkeypatch, classifier, glossary):
    """The stand-in for the library gives all texts a cosine above 0.75, as some real models do."""

    def encode(texts, **_):
        vectors = np.array(classifier.encoder.embed(texts), np.float32)[:, 0]
        return np.column_stack(
            [vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.full(len(texts), 2)]
        )

    weights = Mock()
    weights.cpu().float().numpy.return_value = np.ones(3)
    model = SimpleNamespace(encode=encode, state_dict=lambda: {"layer": weights})
    library = SimpleNamespace(SentenceTransformer=lambda _: model, __spec__=ModuleSpec("stand-in", None))
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(SemsimError, match="install sentence-transformers"):
        Vocabulary(glossary, encoder=tmp_path)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)

    vocabulary = Vocabulary(glossary, encoder=tmp_path)
    assert pairs(vocabulary.check()) == pairs(Vocabulary(glossary).check())
    assert (names(vocabulary.suggest(PORTION)), vocabulary.suggest(LAVA)) == (["dowry"], [])
    things = ["pear", "violin", "glacier", "tiger", "hammer", "comet"]
    labelled = [(f"a kind of {a}", f"some sort of {b}", a == b) for a in things for b in things]
    train(labelled, encoder=tmp_path).classifier.save(tmp_path / "own.json")
    assert Classifier.load(tmp_path / "own.json").score("a kind of oboe", "some sort of oboe") > 0.5


def test_proposals_for_the_cell_ontology(data):
    """To keep this quick, the vocabulary has only the existing terms and a tenth of the others."""
    cells, proposals = (
        pd.read_csv(data / "definitions" / it) for it in ("cell-types.csv.gz", "cell-proposals.csv")
    )
    existing = cells.id.isin(proposals.existing)
    some = existing | (cells.index % 10 == 0)
    found = Vocabulary(cells[some]).suggest_all(proposals, threshold=0)
    hits = [
        any(it.iri.endswith(id.replace(":", "_")) for it in suggestions)
        for id, (*_, suggestions) in zip(proposals.existing, found, strict=True)
    ]
    assert np.mean(hits) >= 0.9
    new = Vocabulary(cells[some & ~existing]).suggest_all(proposals)
    assert np.mean([not it.suggestions for it in new]) > 0.5
