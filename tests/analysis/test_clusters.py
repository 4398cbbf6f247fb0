"""Clusters, against SciPy's dense average linkage and against joining the best pair by hand."""

import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import EX, PREFIXES, turtle, worlds
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

import semsim_rdf
from semsim_rdf import SemsimError, SemsimWarning
from semsim_rdf.analysis import clusters

DISHES = """
:Pasta rdfs:subClassOf :Food . :Penne rdfs:subClassOf :Pasta . :Fusilli rdfs:subClassOf :Pasta .
:Egg rdfs:subClassOf :Food . :Rice rdfs:subClassOf :Food .
:Spice rdfs:subClassOf :Other . :Salt rdfs:subClassOf :Spice .
:a dct:subject :Penne, :Egg . :b dct:subject :Penne, :Egg, :Rice . :c dct:subject :Egg, :Rice .
:d dct:subject :Fusilli . :e rdfs:label "e" . :a a :Main . :b a :Main . :d a :Main .
"""


def named(model, *arguments, **options):
    return [" ".join(map(model.label, group)) for group in model.clusters(*arguments, **options)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [{"measure": "feature-semsim", "literals": True}, {"measure": "avg", "concept_measure": "resnik"}],
)
def test_the_groups_are_those_of_scipy(seed, options):
    random = np.random.default_rng(seed)
    text = "".join(f":c{n} rdfs:subClassOf :c{random.integers(n // 2, n)} ." for n in range(1, 150))
    for n in range(120):
        subjects = ", ".join(f":c{it}" for it in random.integers(150, size=6))
        text += f":r{n:03} dct:subject {subjects} ; :x {random.random():.9f} ; :y {random.random():.9f} ."
    model = semsim_rdf.load(turtle(text))
    matrix = model.matrix(**options)
    tree = linkage(squareform(10 - matrix, checks=False), "average")
    for min_score in np.quantile(matrix, [0.3, 0.6, 0.9, 0.98]) + 1e-6:
        labels = fcluster(tree, 10 - min_score, "distance")
        expected = {frozenset(EX[f"r{n:03}"] for n in np.flatnonzero(labels == it)) for it in labels}
        assert set(map(frozenset, model.clusters(min_score=min_score, **options))) == expected


@given(
    worlds(most_concepts=6, most_resources=14, most_annotations=4),
    st.sampled_from(["0", "0.2", "0.4", "0.5", "0.6", "0.75", "1"]),
    st.sampled_from([{"measure": "jaccard"}, {"measure": "feature-tversky", "beta": 1, "gamma": 0}]),
    st.randoms(),
)
def test_the_best_pair_joins_first_and_ties_go_by_iri(world, min_score, options, random):
    sets = {iri: set(concepts) for iri, concepts in world.annotations.items()}

    def score(x, y):
        one, other = sets[x], sets[y]
        divisors = [len(one), len(other)] if "beta" in options else [len(one | other)] * 2
        return sum(Fraction(len(one & other), 2 * it) for it in divisors)

    def mean(pair):
        return sum(score(x, y) for x in pair[0] for y in pair[1]) / (len(pair[0]) * len(pair[1]))

    groups = [[iri] for iri in sorted(sets)]
    while len(groups) > 1 and mean(best := max(combinations(groups, 2), key=mean)) >= Fraction(min_score):
        best[0].extend(groups.pop(groups.index(best[1])))
    expected = [
        sorted(group, key=lambda x: (-sum(score(x, y) for y in group if y != x), x))
        for group in sorted(groups, key=len, reverse=True)
    ]
    items = random.sample(list(sets), len(sets))
    assert semsim_rdf.load(world.graph()).clusters(items + items[:1], float(min_score), **options) == expected


def test_every_item_is_in_one_group():
    model = semsim_rdf.load(turtle(DISHES))
    # a and b join at 2/3. The mean of c with the two is (1/3 + 2/3) / 2.
    assert named(model, min_score=0.5, measure="jaccard") == ["b a c", "d"]
    assert named(model, min_score=0.51, measure="jaccard") == ["a b", "c", "d"]
    assert named(model, "Main", 0.5, measure="jaccard") == ["a b", "d"]
    assert named(model, iter("edc"), 0.5, measure="jaccard") == ["c", "d", "e"]
    assert named(model, ["a"]) == ["a"]
    assert named(model, min_score=1e300) == ["a", "b", "c", "d"]
    assert model.clusters([]) == []


def test_concepts_are_grouped_by_consim():
    model = semsim_rdf.load(turtle(DISHES))
    assert named(model, ["Egg", "Penne", "Fusilli"], 0.3, weighting="iic") == ["Fusilli Penne", "Egg"]
    assert named(model, ["Egg", "Penne", "Fusilli"], 1 / 3, concept_measure="path") == [
        "Fusilli Penne",
        "Egg",
    ]
    taxonomy = semsim_rdf.load(turtle(DISHES.partition(":a dct")[0]))
    assert named(taxonomy, "Pasta", 0.3) == ["Pasta Fusilli Penne"]
    assert sum(map(len, taxonomy.clusters())) == 9


def test_what_cannot_be_grouped_says_why(monkeypatch):
    model = semsim_rdf.load(turtle(DISHES))
    with pytest.raises(SemsimError, match="min_score must be a number"):
        model.clusters(min_score=float("nan"))
    with pytest.raises(SemsimError, match="Unknown"):
        model.clusters(["a", "nothing"])
    with pytest.warns(SemsimWarning, match="nothing to group"):
        assert model.clusters("Main", measure="consim") == []
    monkeypatch.setattr(clusters, "MOST_PAIRS", 2)
    with pytest.raises(SemsimError, match="Over 2 pairs reach min_score"):
        model.clusters(min_score=0.1)


def test_the_verb(run, tmp_path):
    (tmp_path / "dishes.ttl").write_text(PREFIXES + DISHES)
    (tmp_path / "some.txt").write_text("c\nb\n")

    def rows(*arguments):
        printed = run(
            "clusters", "dishes.ttl", "-m", "jaccard", "--min-score", 0.5, "--format", "json", *arguments
        )
        return [(it["cluster"], it["size"], it["label"]) for it in json.loads(printed.stdout)]

    assert rows() == [(1, 3, "b"), (1, 3, "a"), (1, 3, "c"), (2, 1, "d")]
    assert rows("--among", "Main") == [(1, 2, "a"), (1, 2, "b"), (2, 1, "d")]
    assert rows("--item", "d", "--item", "some.txt") == [(1, 2, "b"), (1, 2, "c"), (2, 1, "d")]
    assert "not both" in run("clusters", "dishes.ttl", "--item", "a", "--among", "Main", code=2).stderr
