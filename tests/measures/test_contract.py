"""What every row in the table of measures must do, a newly added one too."""

import pickle
from itertools import product

import numpy as np
import pytest
import rdflib
from pytest import approx

import semsim_rdf
from semsim_rdf.measures.rows import OnOverlap
from semsim_rdf.measures.table import MEASURES
from semsim_rdf.measures.weightings import WEIGHTINGS
from semsim_rdf.search.choosing import chosen

# A measure that is not symmetric, added as docs/architecture.md says.
ADDED = OnOverlap(
    "containment",
    "The share of the first set that the second has",
    lambda counts: counts.common / (counts.common + counts.only_first),
    symmetric=False,
)
# Some measures show that they are not symmetric only under these.
UNEVEN = {"beta": 0.9, "gamma": 0.1}


@pytest.fixture(scope="module")
def model(ontologies):
    return semsim_rdf.load(ontologies / "recipes.ttl")


@pytest.fixture(params=[*MEASURES.values(), ADDED], ids=lambda row: row.name)
def row(request, monkeypatch):
    monkeypatch.setitem(MEASURES, request.param.name, request.param)
    return request.param


@pytest.fixture
def options(row):
    return {"measure": row.name} | {name: value for name, value in UNEVEN.items() if name in row.options}


@pytest.mark.filterwarnings("ignore:Nothing is similar")
def test_every_route_gives_the_same_bits(model, row, options):
    iris, _, lines = model.matrix_rows(**options)
    matrix = model.matrix(**options)
    assert (np.array(list(lines)) == matrix).all()
    assert (model.matrix(iris, iris[::-1], **options) == matrix[:, ::-1]).all()
    assert (matrix >= 0).all() and np.isfinite(matrix).all() and matrix.any()
    assert (matrix == matrix.T).all() == row.symmetric
    assert model.matrix(reverse=True, **options) == approx(matrix.T, abs=1e-15)
    some = range(0, len(iris), len(iris) // 6)
    places = list(product(some, repeat=2))
    pairs, expected = [(iris[a], iris[b]) for a, b in places], [matrix[it] for it in places]
    assert [model.score(*pair, **options) for pair in pairs] == expected
    assert model.scores(pairs[::5], **options).tolist() == expected[::5]
    shares = [sum(part.share for part in model.explain(*pair, **options).parts) for pair in pairs]
    assert shares == approx(expected)
    neighbors = dict(model.neighbors(3, **options))
    for at in some:
        ranked = sorted(
            (-score, str(iri))
            for iri, score in zip(iris, matrix[at], strict=True)
            if score and iri != iris[at]
        )
        assert [(-hit.score, str(hit.iri)) for hit in neighbors[iris[at]]] == ranked[:3]
        assert model.similar(iris[at], 3, **options) == neighbors[iris[at]]


@pytest.mark.parametrize("row", MEASURES.values(), ids=MEASURES)
def test_both_sparql_engines_agree_with_python_on_either_side(model, row, options):
    graph, iris = rdflib.Graph(), model.matrix_rows(**options).rows[:20]
    semsim_rdf.attach(graph, model)
    given = "".join(f', "{name}={value}"' for name, value in options.items() if name != "measure")
    call, first = f"<https://w3id.org/semsim-rdf#{row.function}>", iris[0].n3()
    query = f"""SELECT ({call}({first}, ?x{given}) AS ?forth) ({call}(?x, {first}{given}) AS ?back)
        {{ VALUES ?x {{ {" ".join(it.n3() for it in iris)} }} }} ORDER BY ?x"""
    matrix = model.matrix(iris, **options)
    for rows in graph.query(query), model.query(query):
        assert [(it.forth.value, it.back.value) for it in rows] == list(
            zip(matrix[0], matrix[:, 0], strict=True)
        )


def test_the_weighting_matters_just_where_the_row_says_so(model, row, options):
    comparer = chosen(model.extraction, options)
    matrices = {model.matrix(weighting=name, **options).tobytes() for name in WEIGHTINGS}
    assert len(matrices) == (len(WEIGHTINGS) if comparer.settings.uses_ic else 1)


def test_a_scorer_holds_arrays_and_nothing_of_the_sources(model, row, options):
    model.matrix(**options)
    pickled = pickle.dumps(chosen(model.extraction, options).scorer)
    assert not any(name in pickled for name in (b"semsim_rdf.rdf", b"semsim_rdf.extract", b"semsim_rdf.read"))


def test_an_added_measure_by_hand(monkeypatch, ontologies):
    monkeypatch.setitem(MEASURES, ADDED.name, ADDED)
    matrix = semsim_rdf.load(ontologies / "people.ttl").matrix(["r1", "r3"], measure=ADDED.name)
    assert matrix.tolist() == [[1, 1 / 2], [1, 1]]
