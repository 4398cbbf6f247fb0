"""How well and how fast we find redundant definitions: python benchmarks/definitions.py [terms] [pairs] [speed]

terms: `suggest` and `check` on the cell types, with what each kind of knowledge adds.
pairs: the accuracy of the classifiers for bare texts on OnWN.
speed: the time and memory of `definitions check` on HPO.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time

import numpy as np
import pandas as pd
from common import DATA, HPO
from scipy.stats import mannwhitneyu

from semsim_rdf.definitions import Classifier, Result, Vocabulary, train
from semsim_rdf.definitions.pair_features import FEATURE_SETS, FEATURES


def obo_id(iri):
    return iri.rpartition("/")[2].replace("_", ":")


def suggested(vocabulary, proposals, threshold):
    return [
        [obo_id(it.iri) for it in found]
        for *_, found in vocabulary.suggest_all(proposals, threshold=threshold)
    ]


def suggestions(cells, proposals):
    whole, without = Vocabulary(cells), Vocabulary(cells[~cells.id.isin(proposals.existing)])
    for columns in ["definition"], ["term", "definition"], ["term"]:
        given = proposals[columns]
        nearest, listed = (
            np.mean(
                [
                    it in found
                    for it, found in zip(proposals.existing, suggested(whole, given, least), strict=True)
                ]
            )
            for least in (0, 0.5)
        )
        silent = np.mean([not it for it in suggested(without, given, 0.5)])
        print(
            f"  {' and '.join(columns):20} in the first five {nearest:.0%}; at 0.5, found {listed:.0%}, "
            f"and no suggestion without the existing term {silent:.0%}"
        )


def planted(cells, proposals):
    """Proposals that repeat the same cell type are duplicates of each other too."""
    new = proposals.assign(id=[f"NEW:{row}" for row in range(len(proposals))])
    concept = dict(zip(new.id, new.existing, strict=True))
    found = Vocabulary(cells, new.drop(columns="existing")).check(0)
    real = np.array(
        [len({concept.get(obo_id(it.iri), obo_id(it.iri)) for it in pair[:2]}) == 1 for pair in found]
    )
    listed = sum(it.score >= 0.5 for it in found)
    print(
        f"  check: {real[:100].sum()} of the first 100 pairs are real, and {real[:listed].sum()} of the {listed} at 0.5"
    )


def terms():
    cells, proposals = (
        pd.read_csv(DATA / "definitions" / it, keep_default_na=False)
        for it in ("cell-types.csv.gz", "cell-proposals.csv")
    )
    for title, vocabulary in (
        ("The cell types", cells),
        ("Without their parents", cells.drop(columns="broader")),
        ("Without their parents and labels", cells.drop(columns="broader").assign(term=cells.id)),
    ):
        print(title)
        suggestions(vocabulary, proposals)
        planted(vocabulary, proposals)


def auc(scores, same):
    return mannwhitneyu(scores[same], scores[~same]).statistic / (same.sum() * (~same).sum())


def show(result):
    print(f"{result.features:14}", *(f"{value:.4f}" for value in result[1:]))


def pairs():
    onwn = DATA / "definitions" / "onwn.csv"
    training = train(onwn)
    print("Cross-validated on OnWN: precision, recall, F-measure, accuracy")
    for result in training.results:
        show(result)
    others = [train(onwn, seed=seed).result(*FEATURE_SETS).accuracy for seed in range(10)]
    print(f"All sets, seeds 0 to 9: mean {np.mean(others):.4f}, from {min(others):.4f} to {max(others):.4f}")
    scores = Classifier.load().trees.predict(training.table)
    show(Result.of("default", scores, training.same))
    cosine = -training.table[:, FEATURES.index("cosine")]
    print(f"AUC: default {auc(scores, training.same):.4f}, cosine {auc(cosine, training.same):.4f}")


def speed():
    ontology = HPO[0]
    command = [sys.executable, "-m", "semsim_rdf", "definitions", "check", ontology, "-k", "30"]
    with tempfile.TemporaryDirectory() as cache:
        for run, output in ("first run", None), ("embeddings cached", subprocess.DEVNULL):
            start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run(command, env=os.environ | {"SEMSIM_RDF_CACHE": cache}, stdout=output, check=True)
            seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
            print(
                f"{ontology.name}, {run}: {seconds:.0f} s, {sum(used[:2]) - sum(before[:2]):.0f} s of CPU; "
                f"peak so far {used.ru_maxrss / 1024:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    parts = {it.__name__: it for it in (speed, terms, pairs)}
    for name in sys.argv[1:] or parts:
        parts[name]()
