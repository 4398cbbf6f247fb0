"""A search by `feature-semsim` that passes over targets by their bounds finds just what sorting all scores does."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import EX, turtle

import semsim_rdf
from semsim_rdf.measures import feature_bounds

pytestmark = pytest.mark.filterwarnings("ignore::semsim_rdf.SemsimWarning")
CONCEPTS = 12


def ontology(random, size):
    """Instances and classes, with concepts, other things, numbers and dates as values."""
    concepts = [f":c{n}" for n in range(CONCEPTS)]
    dates = [f'"2020-01-0{day}"^^xsd:date' for day in (1, 2, 7)]
    values = {":p": concepts, ":q": [*concepts, ":u", ":v"], ":n": ["1", "2", "0.1", "0.7", '"x"', *dates]}
    lines = [f":c{n} rdfs:subClassOf :c{random.randrange(n)} ." for n in range(1, CONCEPTS) for _ in "ab"]
    for n in range(size):
        lines.append(f":i{n} a :k{random.randrange(size)} ; :r :w{random.randrange(4)} .")
        lines += [
            f":i{n} {name} {it} ."
            for name, some in values.items()
            for it in random.sample(some, random.randrange(4))
        ]
        restriction = (
            f"[ owl:onProperty {random.choice((':p', ':q'))} ; owl:someValuesFrom {random.choice(concepts)} ]"
        )
        lines.append(f":k{n} rdfs:subClassOf {f':k{random.randrange(n)}' if n else ':c0'}, {restriction} .")
    return semsim_rdf.load(turtle("\n".join(lines)))


def by_sorting(iris, matrix, k, floor):
    for own, row in enumerate(matrix):
        order = [
            at for at in np.argsort(-row, kind="stable") if at != own and row[at] > 0 and row[at] >= floor
        ]
        yield [(iris[at], row[at]) for at in order[:k]]


@settings(max_examples=settings().max_examples // 3)
@given(
    st.randoms(use_true_random=True),
    st.sampled_from("ik"),
    st.fixed_dictionaries(
        {
            "literals": st.booleans(),
            "shared_only": st.booleans(),
            "hierarchy": st.sampled_from([None, "with-type", "without-type"]),
            "weighting": st.sampled_from([None, "td", "iic"]),
            "measure": st.just("feature-semsim"),
        }
    ),
)
def test_on_any_features(random, kind, options):
    model = ontology(random, size := random.randrange(8, 30))
    iris = sorted(EX[f"{kind}{n}"] for n in range(size))
    matrix = model.matrix(iris, **options)
    with pytest.MonkeyPatch.context() as patch:
        # These make a few targets take the way of many. With dearer pairs, a search often gives the bounds up.
        patch.setattr(feature_bounds, "_WORTH_BOUNDS", 0)
        patch.setattr(feature_bounds, "_FIRST_ROUND", 1)
        for cells in 1, 3:
            patch.setattr(feature_bounds, "_CELLS_FOR_A_PAIR", cells)
            for k, floor in (1, 0), (3, 0.3), (None, random.choice(matrix[0])), (None, 1):
                found = model.neighbors(k, of=iris, among=iris, min_score=floor, **options)
                hits = [[(hit.iri, hit.score) for hit in some] for _, some in found]
                assert hits == list(by_sorting(iris, matrix, k, floor))


def test_a_large_search_solves_few_matchings(monkeypatch):
    random, size, solved = np.random.default_rng(0), 6000, []
    sets = random.integers(500, size=(size, 3))
    text = "".join(f":c{n} rdfs:subClassOf :c{n // 3} ." for n in range(1, 500))
    model = semsim_rdf.load(
        turtle(text + "".join(f":i{n} :p :c{a}, :c{b} ; :q :c{c} ." for n, (a, b, c) in enumerate(sets)))
    )
    iris, pairs = sorted(EX[f"i{n}"] for n in range(size)), feature_bounds.Pairs
    monkeypatch.setattr(feature_bounds, "Pairs", lambda *given: solved.extend(given[2][1]) or pairs(*given))
    (expected,) = by_sorting(iris, model.matrix(iris[:1], iris, measure="feature-semsim"), 10, 0)
    assert [(hit.iri, hit.score) for hit in model.similar(iris[0], measure="feature-semsim")] == expected
    assert 10 < len(solved) < size / 20
