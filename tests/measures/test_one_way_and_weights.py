"""`relevance`, `coverage`, and weights on annotations."""

import csv
import math
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from reference import EX, PREFIXES, graph_of, turtle, worlds

import semsim_rdf
from semsim_rdf import OptionError, SemsimWarning
from semsim_rdf.measures.keywords import NORMS
from semsim_rdf.measures.table import MEASURES

SKILLS = Path(__file__).parent.parent / "fixtures/graphs/skills.ttl"
WEIGHTED = ["semsim", "bma", "coverage", "relevance"]
# Two trees, so that only equal concepts score. Neither property is a stray, so nothing annotates by default.
NEWS = """
:floods skos:broader :weather . :taxes skos:broader :money . :Rome skos:broader :Italy . :Oslo skos:broader :Norway .
:a :topic :floods ; :place :Rome . :sameTopic :topic :floods ; :place :Oslo . :samePlace :topic :taxes ; :place :Rome .
"""


@pytest.fixture(scope="module")
def skills():
    return semsim_rdf.load(SKILLS)


def ranking(hits):
    return [(hit.label, approx(hit.score)) for hit in hits]


def in_both_engines(graph, expression):
    query = f"{PREFIXES} SELECT ({expression} AS ?score) {{}}"
    (one,), (other,) = graph.query(query), semsim_rdf.load(graph, annotation_property=None).query(query)
    assert one.score.value == other.score.value
    return one.score.value


def test_an_expert_with_every_skill_beats_a_novice_with_half(skills):
    assert ranking(skills.similar("job", measure="coverage")) == [("expert", 1), ("novice", 0.5)]
    assert ranking(skills.similar("novice", measure="coverage", reverse=True)) == [("job", 0.5)]
    assert ranking(skills.similar("expert", measure="coverage", reverse=True)) == [("job", 1), ("novice", 1)]
    why = skills.explain("novice", "job", measure="coverage", reverse=True)
    assert (why.x_label, why.score) == ("job", 0.5)
    assert [(it.x_label, it.y_label, it.share) for it in why.parts] == [
        ("weld", "weld", 0.5),
        ("drive", None, 0),
    ]


def test_a_broader_concept_does_not_cover_in_full_though_it_is_as_rare(skills):
    assert skills.ic("metal", weighting="af") == skills.ic("weld", weighting="af") == 0
    assert skills.score(["weld"], ["metal"], measure="coverage", weighting="af") == 0
    assert skills.score(["metal"], ["weld"], measure="coverage", weighting="af") == 1


def test_relevance_by_hand(ontologies):
    model, worker, rare = semsim_rdf.load(ontologies / "people.ttl"), math.log(4 / 3), math.log(2)
    # r1 is a Worker and a Student. An Employee is a kind of Worker, and as rare as a Student.
    evidence = 0.6 * worker
    expected = evidence / rare * (evidence / (worker + rare)) ** (1 / 3)
    assert model.score(["Employee"], "r1", measure="relevance") == approx(expected)


def test_relevance_finds_a_concept_that_every_resource_has(skills):
    assert [hit.label for hit in skills.similar(["weld"])] == ["novice", "job", "expert"]


def test_relevance_is_the_default_for_a_list_unless_an_option_is_for_semsim(ontologies, run):
    model, query = semsim_rdf.load(ontologies / "recipes.ttl"), ["Aubergine", "Feta"]
    by_relevance = model.similar(query, measure="relevance")
    assert by_relevance != model.similar(query, measure="semsim")
    assert model.similar(query) == model.similar(dict.fromkeys(query, 1)) == by_relevance
    assert model.similar(query, norm="min") == model.similar(query, norm="min", measure="semsim")
    listed, best = ("--concept", "Aubergine", "--concept", "Feta"), by_relevance[0]
    assert "measure relevance" in run("similar", ontologies / "recipes.ttl", *listed).stderr
    told = run("explain", ontologies / "recipes.ttl", *listed, "--hit", best.iri).stdout
    assert told.startswith(f"relevance(2 concepts, {best.label}) = {best.score:.4f}")


@st.composite
def weighted_worlds(draw):
    world, random = draw(worlds(most_concepts=20, most_resources=25)), draw(st.randoms(use_true_random=True))
    sets = {
        resource: {it: random.choice([1, 1, 2, 0.5, 10 * random.random() + 1e-3]) for it in concepts}
        for resource, concepts in sorted(world.annotations.items())
    }
    return world, sets


@given(
    weighted_worlds(), st.sampled_from(WEIGHTED), st.sampled_from(NORMS), st.sampled_from([None, "af", "iic"])
)
def test_weighted_scores_follow_their_formulas_by_every_route(drawn, measure, norm, weighting):
    (world, sets), options = drawn, {"measure": measure, "norm": norm, "weighting": weighting}
    model, ic, sets = semsim_rdf.load(world.graph()), world.ic(weighting), list(sets.values())[:6]
    matrix = model.matrix(sets, **options)
    expected = [[world.weighted_score(measure, x, y, ic, norm) for y in sets] for x in sets]
    assert matrix == approx(np.array(expected), abs=1e-12)
    assert (matrix.diagonal() == 1).all() and (matrix <= 1).all()
    assert (model.matrix(sets, list(sets), reverse=True, **options) == matrix.T).all()
    assert [model.score(x, y, **options) for x, y in product(sets, repeat=2)] == matrix.ravel().tolist()
    why = model.explain(sets[0], sets[-1], **options)
    assert sum(it.share for it in why.parts) == approx(matrix[0, -1])
    if measure == "coverage":
        shares = [it.similarity * sets[0].get(it.x, 0) / sum(sets[0].values()) for it in why.parts]
        assert [it.share for it in why.parts] == approx(shares)


@given(
    weighted_worlds(), st.sampled_from(WEIGHTED), st.booleans(), st.integers(1, 5), st.sampled_from([0, 0.4])
)
@pytest.mark.filterwarnings("ignore:Nothing is similar")
def test_a_weighted_search_equals_sorting_a_row(drawn, measure, reverse, k, floor):
    world, sets = drawn
    taxonomy = graph_of(it for it in world.triples() if it[0] not in sets)
    options = {"measure": measure, "reverse": reverse}
    model = semsim_rdf.load(taxonomy, sets)
    matrix = model.matrix([sets[it] for it in model.resources], **options)
    for (x, hits), row in zip(model.neighbors(k, min_score=floor, **options), matrix, strict=True):
        ranked = sorted(
            (-it, str(y)) for y, it in zip(model.resources, row, strict=True) if y != x and it > 0
        )
        assert [(-hit.score, str(hit.iri)) for hit in hits] == [it for it in ranked if -it[0] >= floor][:k]


@pytest.mark.parametrize("measure", [name for name, row in MEASURES.items() if row.compares == "sets"])
def test_weights_of_one_change_nothing_and_others_are_used_or_refused(skills, measure):
    plain = skills.score(["weld", "drive"], "novice", measure=measure)
    assert skills.score({"weld": 1, "drive": 1.0, "cook": 0}, "novice", measure=measure) == plain
    assert skills.score("job", "novice", measure=measure, properties={"dct:subject": 1}) == plain
    if measure in (*WEIGHTED, "haase"):
        assert skills.score({"weld": 1, "drive": 3}, "novice", measure=measure) < plain
        return
    with pytest.raises(OptionError, match=f"{measure} cannot use the weights"):
        skills.score({"weld": 1, "drive": 3}, "novice", measure=measure)
    with pytest.raises(OptionError, match=f"{measure} cannot use the weights"):
        skills.score("job", "novice", measure=measure, properties={"dct:subject": 2})
    with pytest.raises(OptionError, match=f"{measure} cannot use the weights"):
        semsim_rdf.load(SKILLS, {"cv": {"weld": 2}}).similar("job", measure=measure)


@pytest.mark.parametrize("weight", [-1, "much", None, math.nan, math.inf, 1e200, [2]])
def test_a_bad_weight_is_an_error_that_names_it(skills, weight):
    with pytest.raises(OptionError, match="weight of drive must be") as raised:
        skills.similar({"weld": 1, "drive": weight})
    assert repr(weight) in str(raised.value)
    with pytest.raises(OptionError, match="weight of dct:subject must be"):
        skills.similar("job", properties={"dct:subject": weight})


def test_weights_as_text_in_sparql_and_on_the_command_line(run):
    graph = rdflib.Graph().parse(SKILLS)
    for wanted in "semsim:set(:weld, 3, :drive)", '"weld=3, drive"', f'"{EX.weld}=1.5 {EX.drive}=0.5"':
        assert in_both_engines(graph, f"semsim:coverage({wanted}, :novice)") == 0.75
        assert in_both_engines(graph, f'semsim:coverage(:novice, {wanted}, "reverse")') == 0.75
    for wanted in "semsim:set(:weld, -3)", '"weld=-3"':
        with pytest.raises(OptionError, match=r"weight of .*weld must be a number from 0 upwards, not '-3'"):
            list(graph.query(f"{PREFIXES} SELECT (semsim:coverage({wanted}, :novice) AS ?score) {{}}"))
    found = run(
        "similar", SKILLS, "--concept", "weld=3", "--concept", "drive", "-m", "coverage", "--format", "csv"
    )
    scores = {row["label"]: float(row["score"]) for row in csv.DictReader(found.stdout.splitlines())}
    assert scores == {"expert": 1, "job": 1, "novice": 0.75}
    assert "weight of weld" in run("similar", SKILLS, "--concept", "weld=-1", code=2).stderr


def test_an_iri_that_ends_like_a_weight_is_a_concept():
    graph = turtle(
        "<urn:c?id=2> skos:broader <urn:c?id> . :x dct:subject <urn:c?id=2> . :y dct:subject :z . :z a skos:Concept ."
    )
    assert in_both_engines(graph, "semsim:jaccard(semsim:set(<urn:c?id=2>), :x)") == 1


@pytest.mark.filterwarnings("ignore:Several properties")
def test_topic_can_count_more_than_place(run, tmp_path):
    graph = turtle(NEWS)
    model, weights = semsim_rdf.load(graph), {"topic": 3, EX.place: 1}
    for measure in "semsim", "bma", "coverage":
        hits = model.similar("a", measure=measure, properties=weights)
        assert ranking(hits) == [("sameTopic", 0.75), ("samePlace", 0.25)]
    assert ranking(model.similar("a", properties=["place"])) == [("samePlace", 1)]
    assert ranking(model.similar("a", properties={"topic": 5, "place": 0})) == [("sameTopic", 1)]
    assert in_both_engines(graph, 'semsim:semsim(:a, :sameTopic, "properties=topic=3,place")') == 0.75
    assert in_both_engines(graph, 'semsim:jaccard(:a, :samePlace, "properties=place")') == 1
    assert in_both_engines(graph, "semsim:coverage(:a, :samePlace, :place)") == 1
    graph.serialize(tmp_path / "news.ttl")
    named = "--property", "topic=3", "--property", "place"
    assert "0.75" in run("score", "news.ttl", "--pair", "a", "sameTopic", *named).stdout
    run("annotate", "news.ttl", "--links", 1, "-m", "coverage", "--reverse", *named, "-o", "links.ttl")
    links, semsim = (
        rdflib.Graph().parse(tmp_path / "links.ttl"),
        rdflib.Namespace("https://w3id.org/semsim-rdf#"),
    )
    link = links.value(None, semsim.source, EX.samePlace)
    name, *options = links.value(link, semsim.method).split()
    repeated = f"semsim:{name}(:samePlace, :a, {', '.join(map(repr, options))})"
    assert float(links.value(link, semsim.score)) == in_both_engines(graph, repeated) == 0.25
    ratings = [("a", "a", 4), ("a", "sameTopic", 3), ("a", "samePlace", 1), ("samePlace", "sameTopic", 0)]
    agreements = model.evaluate(ratings, by="pearson", properties=weights)
    assert {it.measure for it in agreements} == {*WEIGHTED, "haase"}
    assert agreements[0].pearson == approx(1) and agreements[0].options["properties"] == {
        "topic": 3,
        str(EX.place): 1,
    }


def test_a_sub_property_has_the_weight_above_it_and_a_concept_its_greatest():
    model = semsim_rdf.load(
        turtle("""
        :must rdfs:subPropertyOf :needs . :may rdfs:subPropertyOf :needs .
        :a a skos:Concept . :b a skos:Concept . :c a skos:Concept .
        :job :must :a ; :may :a, :b ; :needs :c ."""),
        annotation_property="needs",
    )
    options = {"measure": "coverage", "properties": {"must": 6, "needs": 2}}
    assert [model.score("job", [it], **options) for it in "abc"] == approx([0.6, 0.2, 0.2])


def test_what_chosen_properties_leave_out_is_told():
    with pytest.warns(SemsimWarning, match="Several properties"):
        model = semsim_rdf.load(turtle(NEWS + ":a :topic :flods ."))
    with pytest.warns(SemsimWarning, match="flods"):
        model.similar("a", properties="topic")


def test_essential_skills_count_double_on_esco(data):
    model = semsim_rdf.load(data / "esco/esco-sample.ttl.gz")
    query = 'SELECT ?skill {{ ?job skos:prefLabel "baker"@en ; esco:related{}Skill ?skill }}'
    essential, optional = (
        {it.skill for it in model.query(query.format(kind))} for kind in ("Essential", "Optional")
    )
    wanted = dict.fromkeys(optional, 1) | dict.fromkeys(essential, 2)
    weights = {"esco:relatedEssentialSkill": 2, "esco:relatedOptionalSkill": 1}
    assert essential and optional - essential
    for hit in model.similar("baker", 5, measure="coverage", properties=weights):
        offered = model.annotations(hit.iri)
        above = {it for skill in offered for it in (skill, *model.ancestors(skill))}
        credits = [1 if it in above else max(model.consim(it, skill) for skill in offered) for it in wanted]
        assert hit.score == approx(fmean(credits, wanted.values()))


def test_relevance_finds_the_diagnoses_of_published_patients(data):
    model = semsim_rdf.load(data / "hpo/hp.obo.gz", data / "hpo/omim.hpoa.gz")
    with (data / "hpo/patients.tsv").open() as file:
        patients = list(csv.DictReader(file, delimiter="\t"))
    matrix = model.matrix(
        [it["phenotypes"].split("|") for it in patients], model.resources, measure="relevance"
    )
    reciprocal_ranks, places = defaultdict(list), {iri: place for place, iri in enumerate(model.resources)}
    for patient, scores in zip(patients, matrix, strict=True):
        own = scores[places[model.resolve(patient["diagnosis"])]]
        reciprocal_ranks[patient["diagnosis"]].append(
            1 / ((scores > own).sum() + ((scores == own).sum() + 1) / 2)
        )
    assert fmean(map(fmean, reciprocal_ranks.values())) > 0.41


def test_a_property_of_weight_zero_is_as_one_that_is_not_named(data):
    model, essential = semsim_rdf.load(data / "esco/esco-sample.ttl.gz"), "esco:relatedEssentialSkill"
    weights = {essential: 1, "esco:relatedOptionalSkill": 0}
    assert model.similar("baker", properties=weights) == model.similar("baker", properties=[essential])
    for nothing in [], {essential: 0}:
        with pytest.raises(OptionError, match="leaves no annotations"):
            model.similar("baker", properties=nothing)


def test_a_row_of_weight_zero_is_as_none():
    one, other = (semsim_rdf.load(SKILLS, {"cv": it}) for it in ({"sew": 0, "cook": 2}, {"cook": 2}))
    assert one.ic("sew") == other.ic("sew")
    assert len(semsim_rdf.load(SKILLS, {"cv": {"sew": 0}, "other": ["sew"]}).resources) == 4


@pytest.mark.parametrize("syntax", ["ttl", "rdf", "jsonld"])
def test_weights_of_rows_survive_a_merge_and_do_not_lower_those_of_triples(tmp_path, syntax):
    rows = {"job": {"weld": 0.25, "drive": 3}, "cv": {"weld": 1 / 3, "cook": 1}}
    model, merged = semsim_rdf.load(SKILLS, rows, base=str(EX)), tmp_path / f"merged.{syntax}"
    model.annotate(merged, merge=True)
    for again in model, semsim_rdf.load(merged), semsim_rdf.load(merged, rows, base=str(EX)):
        assert again.scores([("job", "novice"), ("cv", "novice")], measure="coverage").tolist() == [
            0.25,
            0.25,
        ]


def test_weights_in_rdf():
    weight = "[] rdf:subject :job ; rdf:predicate dct:subject ; rdf:object :{} ; semsim:annotationWeight {} ."
    model = semsim_rdf.load(SKILLS, turtle(weight.format("weld", 3)))
    assert model.score("job", "novice", measure="coverage") == 0.75
    with pytest.warns(SemsimWarning, match="1 weight of a statement that the sources do not make.*cook"):
        semsim_rdf.load(SKILLS, turtle(weight.format("cook", 3)))
    with pytest.raises(semsim_rdf.SourceError, match=r"weight of .*weld for .*job must be a number"):
        semsim_rdf.load(SKILLS, turtle(weight.format("weld", -3)))


def test_only_calls_that_meet_a_weight_are_refused():
    model = semsim_rdf.load(SKILLS, {"cv": {"weld": 2}})
    assert model.score("job", "novice", measure="jaccard") == 0.5
    with pytest.raises(OptionError, match=r"jaccard cannot use the weights of the annotations of .*cv"):
        model.score("job", "cv", measure="jaccard")


def test_other_ways_to_give_weights_work_or_say_what_is_wrong(skills, run):
    assert skills.score(pandas.Series({"weld": 3, "drive": 1}), "novice", measure="coverage") == 0.75
    with pytest.raises(OptionError, match="put them in a list"):
        skills.matrix({"weld": 3, "drive": 1}, ["novice"])
    with pytest.raises(semsim_rdf.TermError, match="all of its weights are 0"):
        skills.similar({"weld": 0})
    assert "weight of weld" in run("similar", SKILLS, "--concept", "weld=much", code=2).stderr
    assert (
        "weight of subject"
        in run("similar", SKILLS, "--to", "job", "--property", "subject=much", code=2).stderr
    )


def test_chosen_properties_settle_an_ambiguity_without_a_warning(run, tmp_path):
    graph = turtle(NEWS)
    for options in '"properties=topic=3", :place', ':place, "properties=topic=3"':
        (row,) = graph.query(f"{PREFIXES} SELECT (semsim:semsim(:a, :sameTopic, {options}) AS ?score) {{}}")
        assert row.score.value == 0.75
    (row,) = graph.query(f'{PREFIXES} SELECT ?hit {{ ?hit semsim:similarTo (:a "properties=place") }}')
    assert row.hit == EX.samePlace
    graph.serialize(tmp_path / "news.ttl")
    assert "Warning" not in run("similar", "news.ttl", "--to", "a", "--property", "topic").stderr


def test_an_update_of_links_by_chosen_properties_finds_nothing_to_do(tmp_path):
    model = semsim_rdf.load(turtle(NEWS), annotation_property=["topic", "place"])
    model.annotate(tmp_path / "links.ttl", links=1, properties={"topic": 2})
    again = model.annotate(tmp_path / "links.ttl", update=True)
    assert (again.links, again.drift) == (0, 0)
