"""Climbs for many sets at once, against ancestors that are worked out with Python's sets."""

import math
from collections import Counter
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rdflib import RDFS
from reference import EX, graph_of

import semsim_rdf


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(2, 150), st.integers(1, 8), st.integers(1, 150))
# One climb takes 1,008 sets, so these need several.
@example(0, 2500, 3, 2500)
@example(1, 1200, 8, 5)
def test_edges_and_counts_on_any_graph(seed, size, most_parents, reach):
    random, iris = Random(seed), [EX[f"c{n}"] for n in range(size)]
    parents, above = [set()], [set()]
    for n in range(1, size):
        parents.append(set(random.choices(range(max(0, n - reach), n), k=random.randint(1, most_parents))))
        above.append(parents[n].union(*(above[it] for it in parents[n])))
    sets = [set(random.choices(range(size), k=3)) for _ in range(size)]
    model = semsim_rdf.load(
        graph_of((iris[n], RDFS.subClassOf, iris[it]) for n in range(size) for it in parents[n]),
        {EX[f"r{n}"]: [iris[it] for it in some] for n, some in enumerate(sets)},
    )
    under = Counter(it for n in range(size) for it in above[n] | {n})
    uses = Counter(it for some in sets for n in some for it in above[n] | {n})
    users = Counter(it for some in sets for it in some.union(*(above[n] for n in some)))
    for n, iri in enumerate(iris):
        direct = [it for it in parents[n] if not any(it in above[other] for other in parents[n])]
        assert set(model.parents(iri)) == {iris[it] for it in direct}
        assert model.ic(iri, weighting="iic") == pytest.approx(1 - math.log(under[n]) / math.log(size))
        if uses[n]:
            assert model.weight(iri, weighting="cf") == uses[n] / uses[0]
            assert model.weight(iri, weighting="af") == users[n] / size
