"""Choose the two constants of `relevance` by cross-validation over the diagnoses of published patients.

It needs the public data: see docs/data.md. The measure is worked out here for any constants, from `resnik`.
"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np

import semsim_rdf

sys.path.insert(0, str(Path(__file__).parent.parent / "benchmarks"))
from common import HPO, patients, reciprocal_ranks

# What a pair loses for each of its two concepts that lies below their common ancestor.
LOSSES = 0, 0.1, 0.2, 0.25, 0.3, 1 / 3, 0.4, 0.5
# The power of the share of the resource that the query mentions.
POWERS = 0, 1 / 8, 1 / 4, 1 / 3, 0.4, 1 / 2, 3 / 4, 1
FOLDS, REPEATS = 5, 20

model = semsim_rdf.load(*HPO)
queries, diagnoses = patients(model)
sets = [model.annotations(it) for it in model.resources]
concepts = sorted(set().union(*sets))
place = {concept: at for at, concept in enumerate(concepts)}
items = np.array([place[it] for some in sets for it in some])
starts = np.cumsum([0, *map(len, sets)])[:-1]
whole = np.add.reduceat(np.array([model.ic(it) for it in concepts])[items], starts)
above = {it: {it, *model.ancestors(it)} for it in set(concepts).union(*queries)}

ranks = {constants: [] for constants in product(LOSSES, POWERS)}
for query, diagnosis in zip(queries, diagnoses, strict=True):
    shared = model.matrix(query, concepts, measure="resnik")
    below = np.array([[(a not in above[b]) + (b not in above[a]) for b in concepts] for a in query])
    for loss in LOSSES:
        pairs = (shared * (1 - loss * below))[:, items]
        found = np.maximum.reduceat(pairs, starts, axis=1).sum(axis=0)
        mentioned = np.add.reduceat(pairs.max(axis=0), starts) / whole
        for power in POWERS:
            ranks[loss, power].extend(reciprocal_ranks((found * mentioned**power)[None], [diagnosis]))

_, groups, sizes = np.unique(diagnoses, return_inverse=True, return_counts=True)
by_diagnosis = {constants: np.bincount(groups, found) / sizes for constants, found in ranks.items()}
chosen, held_out = Counter(), []
for seed, fold in product(range(REPEATS), range(FOLDS)):
    is_held_out = np.random.default_rng(seed).permutation(len(sizes)) % FOLDS == fold
    best = max(by_diagnosis, key=lambda it, rest=~is_held_out: by_diagnosis[it][rest].mean())
    chosen[best] += 1
    held_out.extend(by_diagnosis[best][is_held_out])
for (loss, power), count in chosen.most_common():
    print(f"Loss {loss:.2f} and power {power:.2f}: chosen in {count} of {FOLDS * REPEATS} folds")
print(f"Mean reciprocal rank on the diagnoses held out: {np.mean(held_out):.3f}")
