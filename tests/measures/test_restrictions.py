"""Features from restrictions and inverse properties, against a slow reference and values worked by hand."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import owlrl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from rdflib import OWL, RDF, Graph
from reference import EX, PREFIXES, World, turtle, worlds
from scipy.optimize import linear_sum_assignment
from serving import serving

import semsim_rdf
from semsim_rdf import SemsimError
from semsim_rdf.core import inheritance

JACCARD = {"measure": "feature-jaccard"}
INVERSES = {"p": "q", "q": "p", "s": "s"}
EITHER = "[ owl:unionOf ( :F :G ) ]"
FORMS = (
    "<{0}> rdfs:subClassOf {1} .",
    "<{0}> rdfs:subClassOf [ owl:intersectionOf ( {1} [ owl:onProperty :r ; owl:allValuesFrom <{0}> ] ) ] .",
    "<{0}> owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( owl:Thing {1} ) ] .",
)


def some(name, filler):
    return f"[ a owl:Restriction ; owl:onProperty {name} ; owl:someValuesFrom {filler} ]"


@dataclass
class Zoo:
    """A restriction or a fact is an owner, a property and a value. A value that is a class is a filler."""

    world: World
    restrictions: list
    types: dict
    facts: set

    def above(self, term):
        """The classes that a class or an instance lies strictly under."""
        return self.world.closure(self.types.get(term, [term])) - {term}

    def inherited(self, term):
        return {
            (name, value) for owner, name, value in self.restrictions if owner in self.above(term) | {term}
        }

    @cached_property
    def all_facts(self):
        facts = self.facts | {
            (it, *pair) for it in self.types for pair in self.inherited(it) if pair[1] in self.types
        }
        return facts | {(value, INVERSES[name], owner) for owner, name, value in facts if name in INVERSES}

    def features(self, term):
        types = set(self.types.get(term, []))
        found = self.inherited(term) | {("type", it) for it in types.difference(*map(self.above, types))}
        return found | {(name, value) for owner, name, value in self.all_facts if owner == term}

    def score(self, one, other, ic=None):
        first, second = self.features(one), self.features(other)
        common = 0
        for name in {name for name, _ in first} & {name for name, _ in second}:
            mine, theirs = ([value for it, value in side if it == name] for side in (first, second))
            table = np.array([[self.credit(x, y, ic) for y in theirs] for x in mine])
            common += table[linear_sum_assignment(table, maximize=True)].sum()
        return common and common / (len(first) + len(second) - common)

    def credit(self, x, y, ic):
        are_concepts = ic and x not in self.types and y not in self.types
        return self.world.concept_score("consim", x, y, ic) if are_concepts else float(x == y)

    def graph(self, inferred):
        facts, types, edges = self.facts, self.types, self.world.edges
        if inferred:
            concepts = set(self.world.concepts)
            edges = [(it, above) for it in concepts for above in self.world.closure([it]) & concepts]
            facts, types = self.all_facts, {it: self.above(it) & concepts for it in types}
        lines = [":p owl:inverseOf :q . :s a owl:SymmetricProperty ."]
        lines += [f"<{it}> a owl:Class ." for it in self.world.concepts]
        lines += [f"<{child}> rdfs:subClassOf <{parent}> ." for child, parent in edges]
        lines += [f"<{it}> a <{kind}> ." for it in types for kind in types[it]]
        lines += [f"<{owner}> :{name} <{value}> ." for owner, name, value in facts]
        for place, (owner, name, value) in enumerate(self.restrictions):
            kind, node = "hasValue" if value in types else "someValuesFrom", f"_:restriction{place}"
            lines += [
                FORMS[place % 3].format(owner, node),
                f"{node} owl:onProperty :{name} ; owl:{kind} <{value}> .",
            ]
            heirs = [it for it in (*self.world.concepts, *types) if inferred and owner in self.above(it)]
            lines += [f"<{it}> {'a' if it in types else 'rdfs:subClassOf'} {node} ." for it in heirs]
        return turtle("\n".join(lines))


@st.composite
def zoos(draw):
    world, random = draw(worlds(most_concepts=10)), draw(st.randoms(use_true_random=True))
    types = {it: kinds[:2] for it, kinds in world.annotations.items()}
    classes, instances, pick = world.concepts, list(types), random.choice
    restrictions = [
        (pick(classes), pick("pqrs"), pick(pick([classes, classes, instances]))) for _ in range(8)
    ]
    facts = {(pick(instances), pick("pqrs"), pick(instances)) for _ in range(random.randint(0, 6))}
    return Zoo(world, restrictions[: random.randint(0, 8)], types, facts)


@pytest.mark.filterwarnings("ignore::semsim_rdf.SemsimWarning")
@given(zoos(), st.booleans())
def test_scores_are_those_of_the_reference_whatever_is_inferred(zoo, inferred):
    model = semsim_rdf.load(zoo.graph(inferred), annotation_property="rdf:type")
    terms = sorted(zoo.types) + sorted(zoo.world.concepts)
    for measure, ic in (("feature-jaccard", None), ("feature-semsim", zoo.world.ic("iic"))):
        options = {"measure": measure, "weighting": "iic"}
        matrix = model.matrix(terms, **options)
        assert matrix == approx(np.array([[zoo.score(x, y, ic) for y in terms] for x in terms]))
        assert [model.score(terms[-1], it, **options) for it in terms] == matrix[-1].tolist()
        parts = model.explain(terms[0], terms[-1], **options).parts
        assert sum(part.share for part in parts) == approx(matrix[0, -1])
    for x in filter(zoo.features, (terms[0], terms[-1])):
        kind = zoo.types if x in zoo.types else zoo.world.concepts
        expected = {it: score for it in kind if it != x and (score := zoo.score(x, it))}
        assert {hit.iri: hit.score for hit in model.similar(x, None, **JACCARD)} == approx(expected)


def features_of(text, term="a", **options):
    parts = semsim_rdf.load(turtle(text)).explain(EX[term], EX[term], **JACCARD, **options).parts
    return {f"{it.property}: {it.x_label}" for it in parts if it.property != "type"}


@pytest.mark.parametrize(
    ("restriction", "expected"),
    [
        (some(":p", EITHER), set()),
        (some(":p", "[ owl:oneOf ( :v :w ) ]"), set()),
        (some(":p", "[ owl:unionOf ( :F ) ]"), {"p: F"}),
        (some(":p", "[ owl:oneOf ( :v ) ]"), {"p: v"}),
        (some(":p", f"[ owl:intersectionOf ( :F {some(':q', ':G')} ) ]"), {"p: F", "p / q: G"}),
        (f"{some(':p', EITHER)}, {some(':p', ':F')}", {"p: F"}),
        (f"{some(':p', ':F')}, {some(':p', ':E')} . :E rdfs:subClassOf :F", {"p: E", "p: F"}),
        (some(":p", f"[ owl:intersectionOf ( :E {EITHER} ) ]"), {"p: E"}),
        (some(":p", f"[ owl:unionOf ( :F {some(':q', ':G')} ) ]"), set()),
        (some(":p", some(":q", EITHER)), set()),
        (some(":p", ":U") + " . :U owl:unionOf ( :F :G )", {"p: U"}),
        (some(":p", "[ owl:unionOf () ]"), set()),
        (some(":p", some(":q", ":G")), {"p / q: G"}),
        (some("[ owl:inverseOf :p ]", ":F"), {"p (inverse): F"}),
        (some("[ owl:inverseOf :p ]", ":F") + " . :q owl:inverseOf :p", {"q: F"}),
        (some(":p", "[ owl:complementOf :F ]"), set()),
        (some(":p", "owl:Thing"), set()),
        (some(":p", "[ a rdfs:Datatype ; owl:onDatatype xsd:int ]"), set()),
        (some("[]", ":F"), set()),
        (some(":p", "_:loop") + " . _:loop owl:intersectionOf ( _:loop :F )", {"p: F"}),
        ("[ owl:onProperty :p ; owl:onClass :F ; owl:minQualifiedCardinality 2 ]", {"p: F"}),
        ("[ owl:onProperty :p ; owl:onClass :F ; owl:qualifiedCardinality 0 ]", set()),
        ("[ owl:onProperty :p ; owl:allValuesFrom :F ]", set()),
        (f"[ owl:unionOf ( :L {some(':p', ':F')} ) ]", set()),
        (":R . :R a owl:Class ; owl:onProperty :p ; owl:someValuesFrom :F", {"p: F"}),
        (f":L . :L rdfs:subClassOf :K, {some(':p', ':F')}", {"p: F"}),
        (f"{some(':p', ':F')}, {some(':p', ':G')} . :F owl:equivalentClass :G", {"p: F"}),
    ],
)
@pytest.mark.filterwarnings("ignore:The taxonomy has a cycle")
def test_what_a_restriction_gives(restriction, expected):
    text = f":a a :K . :K rdfs:subClassOf {restriction} ."
    assert features_of(text) == features_of(text, "K") == expected
    assert features_of(f":a a :K, {restriction} . :K a owl:Class .") == expected


@pytest.mark.parametrize("semantics", [None, owlrl.RDFS_Semantics, owlrl.OWLRL_Semantics])
def test_a_restriction_counts_beside_a_value_that_implies_it(semantics):
    graph = turtle(f"""
        :A a owl:Class ; rdfs:subClassOf {some(":p", ":V")} . :a a :A ; :p :v . :v a :V . :b a :A .
        :B a owl:Class ; rdfs:subClassOf :A, {some(":p", ":W")} . :W a owl:Class ; rdfs:subClassOf :V .""")
    if semantics:
        owlrl.DeductiveClosure(semantics).expand(graph)
    model = semsim_rdf.load(graph)
    # Both have the type A and "p V". Only a has "p v".
    assert model.score(EX.a, EX.b, **JACCARD) == 2 / 3
    # Both have "p V". Only B has "p W".
    assert model.score(EX.A, EX.B, **JACCARD) == 1 / 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (":p owl:inverseOf :q . :v :q :a .", {"p: v"}),
        (":p a owl:SymmetricProperty . :v :p :a .", {"p: v"}),
        (":p owl:inverseOf :q . :q owl:equivalentProperty :r . :v :r :a .", {"p: v"}),
        (":p owl:inverseOf :q . :r owl:inverseOf :q . :a :r :v .", {"p: v"}),
        (":p owl:equivalentProperty [ owl:inverseOf :q ] . :v :q :a .", {"p: v"}),
        (":p owl:inverseOf :q . [ :q :a, :b ; :r :v ] .", {"p / r: v", "p / q: b"}),
        (":p owl:inverseOf :q . :a :p [ :r :v ] .", {"p / r: v"}),
        (":p owl:inverseOf :q . :q a owl:AnnotationProperty . :v :p :a . :a :r :w .", {"r: w"}),
    ],
)
def test_a_property_counts_from_both_ends(text, expected):
    assert features_of(text) == expected


BOOKS = ":wrote owl:inverseOf :author . :b1 a :Book ; :author :w1 . :b2 a :Book . :w1 :wrote :b2 . :b3 :author :w2 ."


@pytest.mark.parametrize("measure", ["feature-jaccard", "feature-semsim"])
@pytest.mark.parametrize(
    "classes", ["", ":Book a owl:Class . :w1 a :Poet . :w2 a :Poet . :Poet a owl:Class ."]
)
def test_inverse_triples_change_no_score(measure, classes):
    inverses = ":w1 :wrote :b1 . :b2 :author :w1 . :w2 :wrote :b3 ."
    bare, full = (semsim_rdf.load(turtle(BOOKS + classes + it)) for it in ("", inverses))
    assert (
        bare.score("b1", "b2", measure=measure)
        == bare.score("b1", "b2", measure=measure, properties="author")
        == 1
    )
    assert bare.matrix(measure=measure).tolist() == full.matrix(measure=measure).tolist()


PIZZAS = f"""
:Plain rdfs:subClassOf :Pizza, {some(":top", ":Tomato")} . :Basic owl:equivalentClass :Plain .
:Rosa rdfs:subClassOf :Pizza, {some(":top", ":Tomato")}, {some(":top", ":Cheese")} .
:Bianca rdfs:subClassOf :Pizza, {some(":top", ":Cheese")}, {some(":top", ":Oil")}, {some(":top", ":Salt")} .
:Old rdfs:subClassOf {some(":top", ":Tomato")} ; owl:deprecated true .
:Tomato rdfs:subClassOf :Topping . :Cheese rdfs:subClassOf :Topping .
"""
LUNCHES = ":mine a :Rosa . :yours a :Plain ."


def test_a_search_ranks_things_of_the_same_kind():
    model = semsim_rdf.load(turtle(PIZZAS + LUNCHES))

    def found(x, **options):
        return [(hit.label, hit.score) for hit in model.similar(x, **JACCARD, **options)]

    assert found("Rosa") == found("Rosa", among="Pizza") == [("Basic", 1 / 2), ("Bianca", 1 / 4)]
    assert found("Plain") == [("Rosa", 1 / 2)]
    assert found("mine") == found("mine", among="Pizza") == [("yours", 1 / 4)]
    assert found("mine", among=["Rosa", "Bianca"]) == [("Rosa", 2 / 3), ("Bianca", 1 / 5)]
    searches = model.neighbors(of=["Plain", "mine", "Rosa"], **JACCARD)
    assert [hits[0].label for _, hits in searches] == ["Rosa", "yours", "Basic"]
    # Rosa and Plain are 2 edges apart, and the classes are 3 deep with the added root.
    assert model.score("Rosa", "Plain", hierarchy="with-type", **JACCARD) == approx(1 / (2 + 2 / 6))
    with pytest.raises(SemsimError, match="Pizza has no features"):
        found("Pizza")


@pytest.mark.parametrize(
    ("instances", "expected"),
    [("", "Basic Bianca Rosa"), (":italy a :Country .", "Basic Bianca Rosa"), (LUNCHES, "mine yours")],
)
def test_classes_are_listed_where_instances_have_only_types(instances, expected):
    model = semsim_rdf.load(turtle(PIZZAS + instances))
    assert [model.label(iri) for iri, _ in model.neighbors(**JACCARD)] == expected.split()


def test_classes_are_compared_in_every_interface(tmp_path, run):
    (path := tmp_path / "pizzas.ttl").write_text(PREFIXES + PIZZAS)
    graph, model = turtle(PIZZAS), semsim_rdf.load(path)
    query = PREFIXES + "SELECT (semsim:featureJaccard(:Rosa, ?it) AS ?score) { VALUES ?it { :Plain :Pizza } }"
    for ask in (graph.query, model.query):
        assert sorted(row.score.value for row in ask(query)) == [0, 0.5]
    hits = json.loads(
        run("similar", path, "--to", "Rosa", "-m", "feature-jaccard", "--format", "json").stdout
    )
    assert [it["score"] for it in hits] == [0.5, 0.25]
    assert model.annotate(graph, links=1, **JACCARD).links == 3
    ratings = [("Rosa", "Rosa", 9), ("Rosa", "Plain", 5), ("Rosa", "Bianca", 3), ("Plain", "Bianca", 1)]
    assert model.evaluate(ratings, **JACCARD)[0].spearman == approx(1)
    assert "feature-dice" in {it.measure for it in model.evaluate(ratings)}
    with serving(path) as served:
        page = served.api("similar", term="Rosa", **JACCARD)
        assert [(it["label"], it["score"]) for it in page["hits"]] == [("Basic", 0.5), ("Bianca", 0.25)]
        assert (str(EX.Bianca), "0.25") in served.select(page["query"])
        assert served.api("explain", term="Rosa", hit="Basic", **JACCARD)["parts"][0]["x_label"] == "Tomato"


def chain(length):
    lines = (f":C{n} rdfs:subClassOf :C{n - 1}, {some(':p', f':F{n}')} ." for n in range(length))
    return "\n".join(lines) + f":a a :C{length - 1} . :b a :C{length // 2 - 1} ."


def test_long_chains_stay_within_the_limit_of_inherited_features(monkeypatch):
    monkeypatch.setattr(inheritance, "MOST_INHERITED", 1000)
    model = semsim_rdf.load(turtle(chain(400)))
    assert model.score("a", "b", **JACCARD) == 200 / 402
    with pytest.raises(SemsimError, match="over 1,000 features"):
        model.similar("C5", **JACCARD)


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("name", ["pizza.owl", "pizza.owx"])
def test_margheritas_nearest_have_its_toppings_and_one_more(data, name):
    model = semsim_rdf.load(data / "owl" / name)
    # They share a base and two toppings.
    for measure, score in {
        "jaccard": 3 / 4,
        "dice": 6 / 7,
        "squared": 9 / 10,
        "sigmoid": np.tanh(3 / 2) / 2,
    }.items():
        hits = model.similar("Margherita", 2, measure=f"feature-{measure}")
        assert {hit.iri.fragment: hit.score for hit in hits} == approx({"Mushroom": score, "Rosa": score})


def test_animals_are_compared_by_their_classes_restrictions(data):
    model = semsim_rdf.load(data / "owl/animals.owl")
    # Both have feathers, and each has its type. The ostrich lives on land; "air or land" gives the eagle nothing.
    assert model.similar("eagle01", 1, **JACCARD)[0][1:] == ("ostrich01", 1 / 4)
    parts = model.explain("Dog", "Ostrich", measure="feature-semsim", literals=True).parts
    assert next(it.similarity for it in parts if it.property == "hasLegs") == 1 - 2 / 4


@pytest.mark.filterwarnings("ignore::semsim_rdf.SemsimWarning")
def test_an_owl_rl_closure_changes_no_score(data):
    graph = Graph().parse(data / "owl/animals.owl")
    stated = semsim_rdf.load(graph).matrix(**JACCARD)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    animals = sorted(graph.subjects(RDF.type, OWL.NamedIndividual))
    assert semsim_rdf.load(graph).matrix(animals, **JACCARD).tolist() == stated.tolist()
