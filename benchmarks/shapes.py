"""Awkward shapes of data, side by side with another checkout.

The arguments are that checkout's folder and the number of concepts, by default 10,000. This checkout also gets ten
times as many, which shows how its costs grow. Each figure is CPU time in a process of its own.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil
from common import duration, in_new_process, show

HERE = Path(__file__).resolve().parent.parent
HEAD = """@prefix : <http://example.org/> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"""
# The small file loads the modules and the kernels, and so keeps that time out of the figure.
TIMING = """
import time, warnings, semsim_rdf
warnings.simplefilter("ignore")
for path in {paths}:
    start = time.process_time()
    model = semsim_rdf.load(path, cache=False)
    {before}
    {work}
print(time.process_time() - start)
"""
RESTART = "start = time.process_time()"
SEARCH = "model.similar(f':i{n}', measure='feature-semsim')"
LOAD, WEIGH = "model.resources", "model.ic(':c1', weighting='iic')"


def edges(pairs):
    return "".join(f":c{child} skos:broader :c{parent} .\n" for child, parent in pairs)


def annotations(size):
    subjects = np.random.default_rng(0).integers(size, size=(size, 5)).tolist()
    return "".join(
        f":r{n} dct:subject :c{concept} .\n" for n, some in enumerate(subjects) for concept in some
    )


def tree(size):
    return edges((n, n // 4) for n in range(1, size))


def thesaurus(size):
    labels = "".join(f':c{n} a skos:Concept ; skos:prefLabel "{n}"@en, "{n}"@it .\n' for n in range(size))
    return tree(size) + labels + annotations(size)


def chain(size):
    return edges((n, n - 1) for n in range(1, size)) + annotations(size)


def eight_parents(size):
    random = np.random.default_rng(0)
    return edges((n, it) for n in range(1, size) for it in random.integers(n, size=8)) + annotations(size)


def chain_with_leaves(size):
    """Each leaf has a second parent beside the chain."""
    leaves = ((size + n, parent) for n in range(1, size) for parent in (n, size))
    return edges([(size, 0), *((n, n - 1) for n in range(1, size)), *leaves])


def instances(size):
    """Each has three properties, with up to four concepts for each."""
    random = np.random.default_rng(0)
    return tree(size // 3) + "".join(
        f":i{n} :p{name} :c{int((size // 3) ** power)} .\n"
        for n in range(size)
        for name in range(3)
        for power in random.random(random.integers(1, 5))
    )


def calling(work, before=""):
    def measure(checkout, *paths):
        code = TIMING.format(paths=list(map(str, paths)), before=before, work=work)
        return duration(in_new_process(code, PYTHONPATH=str(checkout), PYTHONSAFEPATH="1")[1])

    return measure


def serving(checkout, *paths):
    """The time until the server is ready, and the memory of the process that holds the data."""
    for path in paths:
        command = [sys.executable, "-m", "semsim_rdf", "serve", path, "--port", "0", "--no-cache"]
        with subprocess.Popen(
            command, cwd=checkout, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as run:
            if not run.stdout.readline():
                raise SystemExit(f"The server of {checkout} did not start.")
            family = [server := psutil.Process(run.pid), *server.children()]
            took, memory = sum(sum(it.cpu_times()[:2]) for it in family), max(map(most_memory, family))
            run.terminate()
    return f"{duration(took)}, {memory / 1e6:,.0f} MB"


def most_memory(process):
    """Only Linux tells the peak."""
    if sys.platform != "linux":
        return process.memory_info().rss
    return 1024 * int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0])


ROWS = (
    ("load a thesaurus", thesaurus, calling(LOAD)),
    ("validate it", thesaurus, calling("assert not model.validate().findings", f"{LOAD}; {RESTART}")),
    ("load and weigh 8 parents each", eight_parents, calling(WEIGH)),
    ("load and weigh a chain with leaves", chain_with_leaves, calling(WEIGH)),
    (
        "100 searches by feature-semsim",
        instances,
        calling(f"for n in range(100): {SEARCH}", f"n = 0; {SEARCH}; {RESTART}"),
    ),
    ("serve a chain", chain, serving),
    ("serve 8 parents each", eight_parents, serving),
)


def measured(baseline, size, folder):
    for title, shape, measure in ROWS:
        small, usual, large = paths = [folder / f"{name}.ttl" for name in ("small", "usual", "large")]
        for path, count in zip(paths, (3000, size, 10 * size), strict=True):
            path.write_text(HEAD + shape(count))
        yield title, measure(baseline, small, usual), measure(HERE, small, usual), measure(HERE, small, large)


if __name__ == "__main__":
    size = int(sys.argv[2]) if sys.argv[2:] else 10_000
    with tempfile.TemporaryDirectory() as folder:
        rows = list(measured(Path(sys.argv[1]).resolve(), size, Path(folder)))
    show(("work", f"baseline, {size:,}", f"here, {size:,}", f"here, {10 * size:,}"), rows)
