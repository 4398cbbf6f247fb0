"""A search that passes over targets by their bounds finds just what sorting all scores does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import graph_of, worlds

import semsim_rdf
from semsim_rdf.measures import shortlists
from semsim_rdf.measures.keywords import NORMS

BOUNDED = ["semsim", "bma", "relevance", "coverage"]


def by_sorting(model, iris, k, floor, **options):
    names = np.array(model.resources, object)
    for x, row in zip(iris, model.matrix(iris, model.resources, **options), strict=True):
        order = [
            at
            for at in np.argsort(-row, kind="stable")
            if names[at] != x and row[at] > 0 and row[at] >= floor
        ]
        yield [(names[at], row[at]) for at in order[:k]]


def found(neighbors):
    return [[(hit.iri, hit.score) for hit in hits] for _, hits in neighbors]


@given(
    worlds(most_concepts=40, least_resources=8, most_resources=60),
    st.randoms(use_true_random=True),
    st.fixed_dictionaries(
        {
            "measure": st.sampled_from(BOUNDED),
            "norm": st.sampled_from(NORMS),
            "weighting": st.sampled_from([None, "af", "td", "iic"]),
            "reverse": st.booleans(),
        }
    ),
    st.sampled_from([[1], [1], [1, 2, 0.3], [1, 1e-30, 1e30]]),
)
def test_on_any_taxonomy(world, random, options, weights):
    sets = {
        it: {concept: random.choice(weights) for concept in some} for it, some in world.annotations.items()
    }
    model = semsim_rdf.load(graph_of(it for it in world.triples() if it[0] not in sets), sets)
    with pytest.MonkeyPatch.context() as patch:
        # These make a few targets take the way of many.
        patch.setattr(shortlists, "_WORTH_BOUNDS", 0)
        patch.setattr(shortlists, "_GROUP", 16)
        patch.setattr(shortlists, "_GROWTH", 2)
        for both_sides, most_listed in (1, 10**6), (10**6, 10**6), (1, 50):
            patch.setattr(shortlists, "_WORTH_BOTH_SIDES", both_sides)
            patch.setattr(shortlists, "_MOST_LISTED", most_listed)
            for k, floor in (1, 0), (3, 0.3), (None, 0), (None, random.random()), (None, 1):
                expected = list(by_sorting(model, model.resources, k, floor, **options))
                assert found(model.neighbors(k, min_score=floor, **options)) == expected


@pytest.fixture(scope="module")
def diseases(data):
    return semsim_rdf.load(data / "hpo/hp.obo.gz", data / "hpo/omim.hpoa.gz")


@pytest.mark.parametrize("measure", BOUNDED)
def test_on_the_diseases_of_hpo(diseases, measure):
    some = diseases.resources[::32]
    expected = list(by_sorting(diseases, some, 10, 0, measure=measure))
    assert found(diseases.neighbors(10, of=some, measure=measure)) == expected
    assert found(diseases.neighbors(10, of=some[:20], measure=measure)) == expected[:20]
