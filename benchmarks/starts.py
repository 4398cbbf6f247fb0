"""How long small commands take from start to end, on a first run and on later ones, and one call of consim.

python benchmarks/starts.py BASELINE [ROUNDS]

BASELINE is a checkout of the version to compare with. The two take turns, and each figure is the median.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import ACM, HPO, duration, ratio, show, timed

PROJECT = Path(__file__).resolve().parent.parent
RECIPES = PROJECT / "ontologies/recipes.ttl"
GROUPS = ["--groups", ACM[0].with_name("special-issues.csv"), "--population", "bibo:Article"]
CLI = ["-m", "semsim_rdf"]
COMMANDS = {
    "the README's query in rdflib": ["examples/similar_dishes.py"],
    "similar, recipes": [*CLI, "similar", RECIPES, "--to", "Pho"],
    "cohesion --compare, ACM": [*CLI, "cohesion", *ACM, *GROUPS, "--compare"],
    "similar, HPO": [*CLI, "similar", *HPO, "--to", "OMIM:154700"],
    "similar by bma, HPO": [*CLI, "similar", *HPO, "--to", "OMIM:154700", "--measure", "bma"],
}
CONSIM = f"""
import random, time, semsim_rdf
model = semsim_rdf.load(*{list(map(str, HPO))})
random.seed(0)
pairs = [random.sample(model.concepts, 2) for _ in range(100_000)]
model.consim(*pairs[0])
start = time.process_time()
for one, other in pairs:
    model.consim(one, other)
print((time.process_time() - start) / len(pairs))
"""


def run(checkout, arguments, kernels, sources):
    """The seconds that a process takes, and what it prints. The last two are folders for the caches."""
    variables = {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": kernels, "SEMSIM_RDF_CACHE": sources}
    command = [sys.executable, *arguments]
    took, result = timed(
        lambda: subprocess.run(
            command, capture_output=True, check=True, cwd=checkout, env=os.environ | variables
        )
    )
    return took, result.stdout


def first_and_later_run(checkout, arguments, sources):
    with tempfile.TemporaryDirectory() as kernels:
        return [run(checkout, arguments, kernels, sources)[0] for _ in range(2)]


def row(name, rounds):
    """Each round has the baseline's time, and then ours."""
    before, now = map(median, zip(*rounds, strict=True))
    return name, duration(before), duration(now), ratio(before / now)


def main(baseline, rounds=3):
    checkouts, rows = (Path(baseline).resolve(), PROJECT), []
    with tempfile.TemporaryDirectory() as theirs, tempfile.TemporaryDirectory() as ours:
        sides = list(zip(checkouts, (theirs, ours), strict=True))
        # This comes first, as it fills the cache of the sources. A first run then differs only in its kernels.
        calls = [[float(run(it, ["-c", CONSIM], own, own)[1]) for it, own in sides] for _ in range(rounds)]
        rows.append(row("one call of consim, HPO", calls))
        for name, arguments in COMMANDS.items():
            times = [[first_and_later_run(it, arguments, own) for it, own in sides] for _ in range(rounds)]
            for place, which in enumerate(("first", "later")):
                rows.append(row(f"{name}: {which} run", [[side[place] for side in it] for it in times]))
    show(("work", "baseline", "now", "faster"), rows)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
