"""A model remembers the terms of single scores. That changes no result and no message."""

import pickle

import pytest
from rdflib import DCTERMS, OWL, RDFS, Literal
from reference import EX, graph_of

import semsim_rdf


@pytest.fixture(scope="module")
def model():
    graph = graph_of(
        (EX[child], RDFS.subClassOf, EX[parent])
        for child, parent in [("Cat", "Animal"), ("Dog", "Animal"), ("Animal", "Life"), ("Oak", "Life")]
    )
    graph.add((EX.Hound, OWL.deprecated, Literal(True)))
    graph.add((EX.Hound, DCTERMS.isReplacedBy, EX.Dog))
    return semsim_rdf.load(graph, {EX.a: [EX.Cat], EX.b: [EX.Dog], EX.c: [EX.Oak], EX.d: [EX.Oak]})


def test_each_call_follows_its_own_options(model):
    for each in model, model, pickle.loads(pickle.dumps(model)):
        for cat in EX.Cat, str(EX.Cat), "Cat", [EX.Cat]:
            # Lin gives 2 ln 2 / (ln 4 + ln 4), and the path has two edges.
            assert each.consim(cat, EX.Dog, weighting="af") == pytest.approx(1 / 2)
            assert each.consim(cat, EX.Dog, measure="path") == pytest.approx(1 / 3)
            assert each.score(cat, EX.Dog, measure="jaccard") == 0


def test_each_use_of_a_replaced_term_gets_its_warning(model):
    for _ in range(2):
        with pytest.warns(semsim_rdf.SemsimWarning, match="Hound"):
            assert model.consim(EX.Hound, EX.Dog) == 1
