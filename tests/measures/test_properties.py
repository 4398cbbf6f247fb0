"""What holds on any taxonomy."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from reference import EX, World, graph_of, worlds
from scipy.optimize import linear_sum_assignment

import semsim_rdf
from semsim_rdf.measures.keywords import NORMS
from semsim_rdf.measures.table import CONCEPT_MEASURES, MEASURES
from semsim_rdf.measures.weightings import WEIGHTINGS

SET_MEASURES = [name for name, measure in MEASURES.items() if measure.compares == "sets"]
weightings, norms = st.sampled_from([None, *WEIGHTINGS]), st.sampled_from(NORMS)


@given(worlds(), weightings)
def test_information_content_follows_its_formula_and_never_falls(world, weighting):
    model = semsim_rdf.load(world.graph())
    ours = {concept: model.ic(concept, weighting=weighting) for concept in model.concepts}
    assert ours == approx(world.ic(weighting), abs=1e-12)
    assert all(ours[child] >= ours[parent] for child, parent in world.edges)


@given(worlds(), weightings)
def test_concept_measures_follow_their_formulas(world, weighting):
    model, ic = semsim_rdf.load(world.graph()), world.ic(weighting)
    for measure in CONCEPT_MEASURES:
        matrix = model.matrix(model.concepts, measure=measure, weighting=weighting)
        expected = [[world.concept_score(measure, a, b, ic) for b in model.concepts] for a in model.concepts]
        assert matrix == approx(np.array(expected), abs=1e-12), measure
        assert (matrix == matrix.T).all()
        singly = [
            model.score(model.concepts[0], it, measure=measure, weighting=weighting) for it in model.concepts
        ]
        assert singly == matrix[0].tolist()


@given(worlds(), weightings, norms, st.sampled_from(CONCEPT_MEASURES))
def test_set_measures_follow_their_formulas(world, weighting, norm, inner):
    model, ic = semsim_rdf.load(world.graph()), world.ic(weighting)
    sets = [world.annotations[resource] for resource in model.resources]
    for measure in set(SET_MEASURES) - {"rezaei-franti"}:
        options = {"concept_measure": inner} if "concept_measure" in MEASURES[measure].options else {}
        matrix = model.matrix(measure=measure, weighting=weighting, norm=norm, **options)
        expected = [[world.set_score(measure, x, y, ic, norm, inner) for y in sets] for x in sets]
        assert matrix == approx(np.array(expected), abs=1e-12), measure


@given(worlds(), weightings, norms, st.sampled_from(SET_MEASURES))
def test_every_way_to_a_score_gives_the_same_bits(world, weighting, norm, measure):
    model, options = (
        semsim_rdf.load(world.graph()),
        {"measure": measure, "weighting": weighting, "norm": norm},
    )
    resources = model.resources
    matrix = model.matrix(resources, list(resources), **options)
    assert (matrix == matrix.T).all() or not MEASURES[measure].symmetric
    assert (model.matrix(reverse=True, **options) == matrix.T).all()
    assert (matrix == model.matrix(**options)).all()
    pairs = list(product(resources, repeat=2))
    assert [model.score(x, y, **options) for x, y in pairs] == matrix.ravel().tolist()
    assert model.scores(pairs, **options).tolist() == matrix.ravel().tolist()
    as_lists = [(world.annotations[x][::-1], world.annotations[y]) for x, y in pairs]
    assert model.scores(as_lists, **options).tolist() == matrix.ravel().tolist()


@given(worlds(), weightings, norms)
def test_scores_lie_between_zero_and_one_which_is_the_score_with_itself(world, weighting, norm):
    model = semsim_rdf.load(world.graph())
    for matrix in (
        model.matrix(weighting=weighting, norm=norm),
        model.matrix(model.concepts, measure="consim", weighting=weighting),
    ):
        assert ((matrix >= 0) & (matrix <= 1)).all()
        assert (matrix.diagonal() == 1).all()


@given(worlds(), st.randoms(use_true_random=True), st.sampled_from(SET_MEASURES))
def test_order_of_triples_and_implied_edges_do_not_matter(world, random, measure):
    closure = [
        (child, parent)
        for child in world.concepts
        for parent in world.above[child]
        if parent in world.concepts
    ]
    triples = World(world.concepts, closure, world.annotations, world.skos).triples()
    random.shuffle(triples)
    one, other = semsim_rdf.load(world.graph()), semsim_rdf.load(graph_of(triples))
    assert one.concepts == other.concepts
    for weighting in WEIGHTINGS:
        assert (
            one.matrix(measure=measure, weighting=weighting)
            == other.matrix(measure=measure, weighting=weighting)
        ).all()


@given(worlds(most_concepts=120, most_resources=5, most_annotations=60), weightings)
def test_the_matching_of_large_sets_equals_scipys(world, weighting):
    model = semsim_rdf.load(world.graph())
    for x, y in product(world.annotations.values(), repeat=2):
        table = model.matrix(x, y, measure="consim", weighting=weighting)
        best = table[linear_sum_assignment(table, maximize=True)].sum()
        assert model.semsim(x, y, norm="min", weighting=weighting) == approx(
            best / min(table.shape), abs=1e-12
        )


@given(
    worlds(most_concepts=25, most_resources=60),
    st.sampled_from(["semsim"] * 12 + ["bma", "relevance", "coverage"] * 4 + SET_MEASURES),
    norms,
    st.integers(1, 12),
    st.sampled_from([0.0, 0.0, 0.5]),
)
@pytest.mark.filterwarnings("ignore:Nothing is similar")
def test_similar_and_neighbors_equal_sorting_a_row(world, measure, norm, k, floor):
    model, options = semsim_rdf.load(world.graph()), {"measure": measure, "norm": norm}
    neighbors = dict(model.neighbors(k, min_score=floor, **options))
    assert list(neighbors) == list(model.resources)
    for x, row in zip(model.resources, model.matrix(**options), strict=True):
        ranked = sorted(
            (-score, str(y)) for y, score in zip(model.resources, row, strict=True) if y != x and score > 0
        )
        assert [(-hit.score, str(hit.iri)) for hit in neighbors[x]] == [
            it for it in ranked if -it[0] >= floor
        ][:k]
        assert model.similar(x, k, min_score=floor, **options) == neighbors[x]


@given(worlds(), st.sampled_from(SET_MEASURES), weightings)
def test_the_shares_of_an_explanation_add_up(world, measure, weighting):
    model = semsim_rdf.load(world.graph())
    x, y = model.resources[0], model.resources[-1]
    explanation = model.explain(x, y, measure=measure, weighting=weighting)
    assert sum(part.share for part in explanation.parts) == approx(
        model.score(x, y, measure=measure, weighting=weighting)
    )
    assert {part.x for part in explanation.parts} >= set(world.annotations[x])
    if measure == "semsim":
        divisor = np.sqrt(len(world.annotations[x]) * len(world.annotations[y]))
        assert [part.share for part in explanation.parts] == approx(
            [it.similarity / divisor for it in explanation.parts]
        )


@given(worlds(), weightings)
def test_the_common_ancestor_is_the_most_informative(world, weighting):
    model, ic = semsim_rdf.load(world.graph()), world.ic(weighting)
    for a, b in product(world.concepts[:4], world.concepts[-4:]):
        common = world.above[a].keys() & world.above[b].keys()
        lcs = model.lcs(a, b, weighting=weighting)
        assert lcs in common
        assert ic[lcs] == approx(max(map(ic.get, common)))
        assert not any(lcs in world.above[other] for other in common - {lcs})


def test_long_lists_give_what_short_ones_do(ontologies):
    model = semsim_rdf.load(ontologies / "recipes.ttl")
    for measure, terms in (
        ("semsim", model.resources),
        ("consim", model.concepts),
        ("feature-dice", model.resources),
    ):
        short = model.matrix(terms[::-1], terms[:3], measure=measure).tolist()
        assert model.matrix(terms[::-1] * 6, terms[:3], measure=measure).tolist() == short * 6
        mixed = [*terms[::-1] * 6, model.curie(terms[-1])]
        assert model.matrix(mixed, terms[:3], measure=measure).tolist() == short * 6 + short[:1]


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_a_taxonomy_five_thousand_levels_deep(weighting):
    chain = [EX[f"c{level}"] for level in range(5000)]
    leaves = [EX[f"leaf{level}"] for level in range(4999)]
    edges = [*zip(chain[1:], chain, strict=False), *zip(leaves, chain, strict=False)]
    model = semsim_rdf.load(World([], edges, {EX.a: [chain[1]], EX.b: [leaves[0]]}).graph())
    assert 0.9 < model.consim(chain[-1], leaves[-1], weighting=weighting) < 1 or weighting == "iic"
    assert model.lcs(chain[-1], leaves[-1], weighting=weighting) == chain[-2]
    assert model.ic(chain[-1], weighting="td") == approx(4999 * np.log(2))
    assert model.score(chain[-1], leaves[0], measure="path") == 1 / 5001
