"""Full runs and updates of HPO's links on an Oxigraph on disk, against one plain upload of the same triples.

`python benchmarks/refresh.py [DISEASES] [LINKS]`; by default all diseases, with 10 links each.
"""

import gzip
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
from common import HPO, duration, ratio, show, timed

sys.path.append(str(Path(__file__).parent.parent / "tests" / "helpers"))
from servers import oxigraph_server

GRAPH = "https://w3id.org/semsim-rdf/annotations"


def annotation_files(folder, size):
    """One with that many diseases, and one that lacks three of them."""
    lines = gzip.decompress(HPO[1].read_bytes()).decode().splitlines(keepends=True)
    head = [line for line in lines if not line.startswith("OMIM:")]
    diseases = sorted({line.split("\t")[0] for line in lines[len(head) :]})[:size]
    later = diseases[len(diseases) // 6 :: len(diseases) // 3][:3]
    for name, kept in ("all", set(diseases)), ("fewer", set(diseases) - set(later)):
        path = folder / f"{name}.hpoa"
        path.write_text("".join(head + [line for line in lines if line.split("\t")[0] in kept]))
        yield path


@contextmanager
def new_store():
    with tempfile.TemporaryDirectory() as folder, oxigraph_server(Path(folder), "--location", "db") as server:
        yield server, lambda: f"{sum(it.stat().st_size for it in Path(folder, 'db').iterdir()) / 1e9:.2f} GB"


def cost(work):
    """Seconds on the clock, and of the processor for the commands and the store together."""

    def used():
        return sum(os.times()[2:4]) + sum(sum(it.cpu_times()[:2]) for it in psutil.Process().children())

    before = used()
    return timed(work)[0], used() - before


def main(size=None, links=10):
    def annotate(annotations, *more):
        arguments = "-m", "semsim_rdf", "annotate", HPO[0], annotations, "--links", links, *more
        return cost(lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True))

    with tempfile.TemporaryDirectory() as folder:
        (whole, fewer), file = annotation_files(Path(folder), size), Path(folder, "links.nt")
        # These compile the kernels and fill the cache.
        for annotations in whole, fewer:
            annotate(annotations, "-o", file, "--among", "HP:0000618")
        computing = annotate(whole, "-o", file)
        rows = [("full run into a file", *map(duration, computing), "", "")]
        with new_store() as (server, disk):
            upload = cost(lambda: server.load(file.read_bytes(), GRAPH))
            rows.append(("one plain upload", *map(duration, upload), "", disk()))
        with new_store() as (server, disk):
            for name, annotations, *more in (
                ("first full run", fewer),
                ("full run, same diseases", fewer),
                ("update, three new diseases", whole, "--update"),
                ("update, nothing new", whole, "--update"),
                ("full run, all scores new", whole),
            ):
                took = annotate(annotations, "--store", server.update_url, *more)
                uploads = "" if more else ratio((took[0] - computing[0]) / upload[0])
                rows.append((name, *map(duration, took), uploads, disk()))
    show(("run", "time", "processor time", "uploads, beyond the file's time", "store on disk"), rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
