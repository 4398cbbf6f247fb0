"""Small jobs run without Numba, and give the same bits as compiled kernels."""

import math
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import RDFS
from reference import EX, graph_of

import semsim_rdf
from semsim_rdf.kernels import compiling, interpreting
from semsim_rdf.measures import shortlists
from semsim_rdf.measures.table import MEASURES

PROJECT = Path(__file__).parents[2]
ON_SETS = [name for name, row in MEASURES.items() if row.compares == "sets"]
ON_CONCEPTS = [name for name, row in MEASURES.items() if row.compares == "concepts"]


def without_numba(work):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(interpreting, "seconds_left", math.inf)
        patch.setattr(compiling, "_compiled", lambda kernel: pytest.fail(f"{kernel.__name__} needed Numba"))
        return work()


def bits(result):
    return result.tobytes() if isinstance(result, np.ndarray) else repr(result)


@st.composite
def sources(draw, weights=(1.0,)):
    """A taxonomy, and resources whose sets may be longer than one vector."""
    concepts = [EX[f"c{it}"] for it in range(draw(st.integers(2, 14)))]
    edges = [
        (concepts[child], RDFS.subClassOf, concepts[parent])
        for child in range(1, len(concepts))
        for parent in draw(st.sets(st.integers(0, child - 1), min_size=1, max_size=3))
    ]
    one_set = st.dictionaries(st.sampled_from(concepts), st.sampled_from(weights), min_size=1, max_size=11)
    sets = draw(st.lists(one_set, min_size=3, max_size=5))
    return graph_of(edges), {EX[f"r{number}"]: it for number, it in enumerate(sets)}


def all_routes(source, **options):
    model = semsim_rdf.load(*source)
    things = model.concepts if options["measure"] in ON_CONCEPTS else model.resources
    matrix, score = model.matrix(things, things, **options), model.score(things[0], things[-1], **options)
    assert bits(score) == bits(matrix[0, -1].item())
    explanation = model.explain(things[0], things[-1], **options)
    return [bits(it) for it in (matrix, list(model.neighbors(1, **options)), str(explanation))]


@pytest.mark.parametrize("measure", ON_SETS + ON_CONCEPTS)
@settings(max_examples=max(6, settings().max_examples // 10))
@given(data=st.data())
def test_plain_python_gives_the_bits_of_compiled_code(measure, data):
    source = data.draw(sources((1.0, 0.3, 0.75) if MEASURES[measure].takes_weights else (1.0,)))
    options = {"measure": measure, "weighting": data.draw(st.sampled_from(["af", "cf", "td", "iic", None]))}
    assert without_numba(lambda: all_routes(source, **options)) == all_routes(source, **options)


@pytest.mark.parametrize("measure", ["semsim", "bma", "coverage", "relevance"])
def test_so_does_a_search_with_bounds(measure, ontologies, monkeypatch):
    for name, value in {"_WORTH_BOUNDS": 0, "_WORTH_BOTH_SIDES": 0, "_GROUP": 16}.items():
        monkeypatch.setattr(shortlists, name, value)

    def search():
        return list(semsim_rdf.load(ontologies / "recipes.ttl").neighbors(2, measure=measure))

    assert without_numba(search) == search()


@pytest.mark.parametrize("measure", [name for name, row in MEASURES.items() if row.compares == "instances"])
def test_so_do_feature_measures(measure, ontologies):
    def search():
        return semsim_rdf.load(ontologies / "drinks.ttl").similar("Prosecco", measure=measure, literals=True)

    assert without_numba(search) == search()


def test_so_do_counts_of_more_sets_than_a_word_has_bits():
    edges = [(EX[f"c{n}"], RDFS.subClassOf, EX[f"c{n // by}"]) for n in range(1, 150) for by in (2, 3, 5)]
    source = graph_of(edges), {EX[f"r{n}"]: [EX[f"c{n}"], EX[f"c{149 - n}"]] for n in range(150)}

    def counts():
        model = semsim_rdf.load(*source)
        return [(model.parents(it), model.ic(it), model.ic(it, weighting="iic")) for it in model.concepts]

    assert without_numba(counts) == counts()


@pytest.mark.parametrize("checks", [3, 30, 300, 1000])
@pytest.mark.parametrize("by_ctrl_c", [False, True])
def test_a_kernel_that_ends_halfway_leaves_no_trace(ontologies, monkeypatch, checks, by_ctrl_c):
    model = semsim_rdf.load(ontologies / "recipes.ttl")
    pairs = list(zip(model.resources[:20], model.resources[20:], strict=False))
    expected, ticks = model.scores(pairs), count()

    def clock():
        now = next(ticks)
        if by_ctrl_c and now == checks:
            raise KeyboardInterrupt
        return now

    monkeypatch.setattr(interpreting, "thread_time", clock)
    monkeypatch.setattr(interpreting, "seconds_left", checks)
    if by_ctrl_c:
        with pytest.raises(KeyboardInterrupt):
            model.scores(pairs)
    assert bits(model.scores(pairs)) == bits(expected)
    assert interpreting.seconds_left <= 0


def printed_by(code):
    return subprocess.run([sys.executable, "-c", code], cwd=PROJECT, capture_output=True, check=True).stdout


def test_the_demo_needs_no_numba():
    code = "import runpy, sys; runpy.run_path('examples/similar_dishes.py'); print('numba' in sys.modules)"
    assert printed_by(code).split()[-2:] == [b"Lasagne", b"False"]


def test_a_small_model_in_a_loop_gets_compiled_kernels():
    code = """
import sys, semsim_rdf
model = semsim_rdf.load("ontologies/recipes.ttl")
first = model.similar("Pho")
print("numba" in sys.modules, all(model.similar("Pho") == first for _ in range(1000)), "numba" in sys.modules)
"""
    assert printed_by(code).split() == [b"False", b"True", b"True"]
