"""The CPU time of `neighbors` for each resource, and of one `similar`, beside another version's.

python benchmarks/searching.py [FOLDER OF ANOTHER VERSION]
python benchmarks/searching.py --all    finds the neighbours of all of a million patients
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import HPO, duration, generate, in_new_process, ratio, show

import semsim_rdf

# It prints a checksum of the hits too, since every version must find the same.
MEASURE = """
import itertools, sys, time, zlib
sys.path.insert(0, {folder!r})
import semsim_rdf
model = semsim_rdf.load(*{files}, cache=False)
for measure in {measures}:
    singles = model.resources[:: len(model.resources) // 20]
    model.similar(singles[0], measure=measure)
    start = time.process_time()
    found = [model.similar(it, measure=measure) for it in singles]
    single = (time.process_time() - start) / len(singles)
    next(model.neighbors(10, measure=measure))
    start = time.process_time()
    some = list(itertools.islice(model.neighbors(10, measure=measure), {count}))
    print((time.process_time() - start) / len(some), single, zlib.crc32(repr((found, some[:100])).encode()))
"""


def write_patients(folder, count=1_000_000):
    """Each has 3 to 10 terms of a random disease, a quarter of them replaced by a parent, and up to 4 of noise."""
    model, random = semsim_rdf.load(*HPO), np.random.default_rng(0)
    corpus = model.extraction.corpus

    def one_of(sets, chosen):
        return sets.items[sets.starts[chosen] + random.integers(sets.sizes()[chosen])]

    owners = np.repeat(np.arange(count), random.integers(3, 11, count))
    terms = one_of(corpus.annotations, random.integers(len(corpus.resources), size=count)[owners])
    terms = np.where(
        random.random(len(terms)) < 0.25, one_of(corpus.taxonomy.hierarchy.parents, terms), terms
    )
    noisy = np.repeat(np.arange(count), random.integers(5, size=count))
    owners, terms = (
        np.append(owners, noisy),
        np.append(terms, random.choice(corpus.annotations.items, len(noisy))),
    )
    ids = [model.curie(it) for it in corpus.taxonomy.iris]
    with (folder / "patients.tsv").open("w") as file:
        file.write("patient\thpo_id\n")
        file.writelines(f"P{a}\t{ids[b]}\n" for a, b in zip(owners.tolist(), terms.tolist(), strict=True))
    return HPO[0], folder / "patients.tsv"


def measured(folder, files, measures, count):
    code = MEASURE.format(folder=str(folder), files=list(map(str, files)), measures=measures, count=count)
    return np.reshape(in_new_process(code)[1:], (-1, 3))


def compare(scratch, other=None):
    here, rows = Path(semsim_rdf.__file__).parent.parent, []
    # Each has its measures, and how many resources this version and the other one search for.
    for name, files, measures, counts in (
        ("HPO's diseases", HPO, ["semsim", "bma", "relevance"], (None, None)),
        ("a million patients", write_patients(scratch), ["semsim"], (4000, 200)),
        ("a million on 500,000 concepts", generate(scratch, 500_000, 1_000_000), ["semsim"], (2000, 100)),
    ):
        ours = measured(here, files, measures, counts[0])
        theirs = measured(other, files, measures[:2], counts[1]) if other else ours
        assert (ours[:2, 2] == theirs[:2, 2]).all()
        for at, measure in enumerate(measures):
            # The other version may have no `relevance`, which is held against its `bma`.
            old = theirs[min(at, len(theirs) - 1)]
            cells = (
                (duration(ours[at, it]), duration(old[it]), ratio(old[it] / ours[at, it])) for it in (0, 1)
            )
            rows.append((name, measure, *next(cells), *next(cells)))
    show(("data", "measure", "neighbors", "other", "ratio", "similar", "other", "ratio"), rows)


def find_all(scratch):
    model = semsim_rdf.load(*write_patients(scratch), cache=False)
    start, busy = time.perf_counter(), time.process_time()
    links = sum(len(hits) for _, hits in model.neighbors(10))
    print(
        f"{links:,} links in {time.perf_counter() - start:,.0f} s, with {time.process_time() - busy:,.0f} s of CPU"
    )


with tempfile.TemporaryDirectory() as folder:
    find_all(Path(folder)) if "--all" in sys.argv else compare(Path(folder), *sys.argv[1:])
