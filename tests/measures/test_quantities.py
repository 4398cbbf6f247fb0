"""Numbers and dates under feature-semsim."""

import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from reference import EX, PREFIXES, turtle
from scipy.optimize import linear_sum_assignment

import semsim_rdf

OPTIONS = {"measure": "feature-semsim", "literals": True}
BEERS = (
    ":lager a :Beer ; :strength 4.9 . :pils a :Beer ; :strength 5.0 . :barleywine a :Beer ; :strength 12.0 ."
)


def test_near_numbers_match_nearly_in_every_interface(tmp_path, run):
    (path := tmp_path / "beers.ttl").write_text(PREFIXES + BEERS)
    graph, model, common = turtle(BEERS), semsim_rdf.load(path), 2 - 0.1 / 7.1
    expected = approx([common / (4 - common), 1 / 3])
    assert [hit.score for hit in model.similar("lager", **OPTIONS)] == expected
    query = """SELECT ?score { VALUES ?it { :pils :barleywine }
        BIND(semsim:featureSemsim(:lager, ?it, "literals") AS ?score) } ORDER BY DESC(?score)"""
    for ask in (graph.query, model.query):
        assert [row.score.value for row in ask(PREFIXES + query)] == expected
    printed = run(
        "similar", path, "--to", "lager", "-m", "feature-semsim", "--literals", "--format", "json"
    ).stdout
    assert [it["score"] for it in json.loads(printed)] == expected
    assert model.annotate(graph, links=1, min_score=0.9, **OPTIONS).links == 2
    assert model.score("lager", "pils", measure="feature-jaccard", literals=True) == 1 / 3


def typed(datatype, *texts):
    return [f'"{text}"^^xsd:{datatype}' for text in texts]


@pytest.mark.parametrize(
    ("values", "similarity"),
    [
        (["1", "2.0", "5e0"], 3 / 4),
        (["1", "2", "5", *typed("double", "NaN", "INF", "-INF", "1e999"), '"99"', "true"], 3 / 4),
        (["1", "2", "5", *typed("integer", "many"), *typed("gYear", "2020")], 3 / 4),
        (["7", "7.0"], 1),
        (typed("double", "INF", "INF"), 1),
        (["1", *typed("double", "INF")], 0),
        (["1", '"1"', "5"], 0),
        (["1970", *typed("gYear", "1970")], 0),
        (typed("double", "0", "1e308", "-1e308"), 1 / 2),
        (typed("double", "0", "1e-320", "2e-320"), 1 / 2),
        ([str(10**20 + it) for it in (0, 1, 4)], 3 / 4),
        (typed("date", "2020-01-01", "2020-01-02+05:00", "2020-01-05", "2020-02-30"), 3 / 4),
        (
            typed(
                "dateTime", "2020-01-01T02:00:00+02:00", "2020-01-01T01:00:00", "2020-01-01T03:30:00-00:30"
            ),
            3 / 4,
        ),
        (typed("dateTime", "2020-01-01T24:00:00", "2020-01-02T00:00:00.5Z", "2020-01-02T00:00:02Z"), 3 / 4),
        (
            [*typed("gYear", "2021"), *typed("gYearMonth", "2021-02"), *typed("date", "2022-01-01")],
            1 - 31 / 365,
        ),
        ([*typed("date", "2020-01-01"), *typed("dateTime", "2020-01-01T00:00:00Z")], 1),
        # The calendar repeats every 400 years.
        (typed("gYear", "-0400", "0400", "2800"), 3 / 4),
    ],
)
def test_how_well_the_first_two_values_match(values, similarity):
    model = semsim_rdf.load(turtle("".join(f":i{n} :p {value} ." for n, value in enumerate(values))))
    assert model.score("i0", "i1", **OPTIONS) == approx(similarity / (2 - similarity))


def test_differences_that_are_equal_on_paper_tie():
    model = semsim_rdf.load(turtle(":a :p 0.1 . :b :p 0.2 . :c :p 0.3 . :d :p 0.8 ."))
    assert model.score("b", "a", **OPTIONS) == model.score("b", "c", **OPTIONS)


values = st.integers(-9, 30) | st.dates(date(1999, 12, 1), date(2000, 3, 1)) | st.sampled_from("xy")


@given(
    st.lists(
        st.sets(st.tuples(st.sampled_from("pq"), values), min_size=1, max_size=12), min_size=1, max_size=5
    )
)
def test_values_are_matched_one_to_one(things):
    def spelt(value):
        return typed({int: "integer", date: "date", str: "string"}[type(value)], value)[0]

    def credit(one, other):
        (name, x), y = one, other[1]
        if one == other or (name, type(x)) != (other[0], type(y)) or type(x) is str:
            return float(one == other)
        scale = [value for thing in things for it, value in thing if (it, type(value)) == (name, type(x))]
        return 1 - abs(x - y) / (max(scale) - min(scale))

    def score(first, second):
        table = np.array([[credit(x, y) for y in second] for x in first])
        common = table[linear_sum_assignment(table, maximize=True)].sum()
        return common / (len(first) + len(second) - common)

    text = "".join(f":i{n} :{name} {spelt(value)} ." for n, it in enumerate(things) for name, value in it)
    model, iris = semsim_rdf.load(turtle(text)), [EX[f"i{n}"] for n in range(len(things))]
    matrix = model.matrix(iris, **OPTIONS)
    assert matrix == approx(np.array([[score(x, y) for y in things] for x in things]))
    assert (matrix == matrix.T).all()
    assert [model.score(iris[0], it, **OPTIONS) for it in iris] == matrix[0].tolist()
    parts = model.explain(iris[0], iris[-1], **OPTIONS).parts
    common = sum(part.similarity for part in parts)
    assert common / (len(things[0]) + len(things[-1]) - common) == approx(matrix[0, -1])
    assert sum(part.x is not None for part in parts) == len(things[0])
