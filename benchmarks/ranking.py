"""How well, and how fast, each measure finds the resource that a few concepts describe.

On HPO the queries are published patients. On the ACM papers and GO they are generated from a resource: at most half of
its concepts, each replaced by a parent with a chance of one half, and one or two concepts of other resources.
`--without-hpo3` saves several minutes.
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import ACM, GO, HPO, duration, patients, reciprocal_ranks, seconds, show, timed, write_for_hpo3

import semsim_rdf

MEASURES = {
    "relevance": {"measure": "relevance"},
    "bma under resnik": {"measure": "bma", "concept_measure": "resnik"},
    "bma": {"measure": "bma"},
    "coverage": {"measure": "coverage"},
    "semsim, norm=min": {"measure": "semsim", "norm": "min"},
    "semsim": {"measure": "semsim"},
}
COLUMNS = "mean reciprocal rank", "first", "in the top 10", "time for a top 10"


def generated(model, count=1000):
    draw, sets = random.Random(0), [model.annotations(it) for it in model.resources]
    uses = [concept for some in sets for concept in some]
    answers = draw.choices([place for place, some in enumerate(sets) if len(some) >= 3], k=count)
    queries = []
    for answer in answers:
        kept = draw.sample(sets[answer], min(8, len(sets[answer]) // 2))
        vague = [draw.choice(model.parents(it)) if draw.random() < 0.5 else it for it in kept]
        queries.append(vague + draw.sample(uses, draw.randint(1, 2)))
    return queries, answers


def figures(scores, answers):
    """Each is averaged over the queries with the same answer, and then over the answers."""
    ranks = reciprocal_ranks(scores, answers)
    _, groups, sizes = np.unique(answers, return_inverse=True, return_counts=True)
    mean, first, listed = (
        (np.bincount(groups, it) / sizes).mean() for it in (ranks, ranks == 1, ranks >= 0.1)
    )
    return f"{mean:.3f}", f"{first:.0%}", f"{listed:.0%}"


def ours(model, queries, answers, options):
    took = seconds(lambda: [model.similar(it, **options) for it in queries]) / len(queries)
    return *figures(model.matrix(queries, model.resources, **options), answers), duration(took)


def of_hpo3(model, queries, answers):
    import pyhpo

    with tempfile.TemporaryDirectory() as folder:
        write_for_hpo3(Path(folder))
        pyhpo.Ontology(folder)
    patients_sets, diseases = (
        [pyhpo.HPOSet.from_queries(list(map(model.curie, some))) for some in sets]
        for sets in (queries, map(model.annotations, model.resources))
    )
    for name, method in ("hpo3, its default", "graphic"), ("hpo3 under resnik", "resnik"):
        took, scores = timed(
            lambda it=method: [one.similarity_scores(diseases, "omim", it) for one in patients_sets]
        )
        yield name, *figures(np.array(scores), answers), duration(took / len(queries))


for title, sources, make_queries in ("HPO", HPO, patients), ("ACM", ACM, generated), ("GO", GO, generated):
    model = semsim_rdf.load(*sources)
    trial = make_queries(model)
    rows = [(name, *ours(model, *trial, options)) for name, options in MEASURES.items()]
    if sources is HPO and "--without-hpo3" not in sys.argv:
        rows += of_hpo3(model, *trial)
    show((title, *COLUMNS), rows)
