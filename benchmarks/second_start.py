"""How long a new process takes to its first top 10 once the cache is filled, and how much memory processes share.

python benchmarks/second_start.py [RESOURCES] [--memory]

There are half as many concepts as resources. With 0, only HPO is timed.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from common import HPO, duration, generate, ratio, show, timed, write_for_hpo3

_HPO3 = """from pyhpo import Ontology
Ontology('{}')
diseases = list(Ontology.omim_diseases)
sets = [it.hpo_set() for it in diseases]
query = next(it for it in diseases if it.id == {}).hpo_set()
scores = query.similarity_scores(sets, 'omim', 'lin', 'funSimAvg')
print(sorted(zip(scores, (it.name for it in diseases)), reverse=True)[1:11])"""
_SIMILAR = "import semsim_rdf, sys; print(semsim_rdf.load(*sys.argv[2:]).similar(sys.argv[1]))"
_COMMAND = sys.executable, "-m", "semsim_rdf"


def whole_process(*command):
    """The seconds on the clock, and those of the processor."""
    before = os.times()
    took, _ = timed(lambda: subprocess.run(command, capture_output=True, check=True))
    return took, sum(os.times()[2:4]) - sum(before[2:4])


def in_turns(commands, turns):
    """The medians for each command."""
    runs = [[whole_process(*it) for it in commands] for _ in range(turns)]
    return [list(map(median, zip(*own, strict=True))) for own in zip(*runs, strict=True)]


def on_hpo(folder):
    """hpo3's time grows with the query, so one has 71 phenotypes, and one the median of 13."""
    write_for_hpo3(folder)
    rows = []
    for label, number in ("Marfan syndrome", 154700), ("Grange syndrome", 602531):
        commands = {
            "hpo3": (sys.executable, "-c", _HPO3.format(folder, number)),
            "the command, by label": (*_COMMAND, "similar", *HPO, "--to", label),
            "the command, by id, bma": (*_COMMAND, "similar", *HPO, "--to", f"OMIM:{number}", "-m", "bma"),
            "Python, by label": (sys.executable, "-c", _SIMILAR, label, *HPO),
        }
        in_turns(commands.values(), 1)
        times = dict(zip(commands, in_turns(commands.values(), 5), strict=True))
        rows += [
            (label, how, *map(duration, it), ratio(times["hpo3"][0] / it[0])) for how, it in times.items()
        ]
    show(("similar on HPO", "whole process", "clock", "processor", "speed against hpo3"), rows)


def on_generated(files):
    command = *_COMMAND, "similar", *files, "--to", "r5"
    first = whole_process(*command)
    times = {"first": first, "second": whole_process(*command), "later": in_turns([command], 3)[0]}
    show(
        ("start, to the first top 10", "clock", "processor", "against the first"),
        [(name, *map(duration, it), ratio(first[0] / it[0])) for name, it in times.items()],
    )


def megabytes(pids):
    """The proportional set size, in which processes that share a page each count their part of it."""
    return round(sum(psutil.Process(pid).memory_full_info().pss for pid in pids) / 1e6)


def on_dask(files, cache):
    """The memory that a search adds to two workers."""
    from distributed import Client, LocalCluster

    import semsim_rdf

    model = semsim_rdf.load(*files, cache=cache)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        pids = client.run(os.getpid).values()
        list(semsim_rdf.load(*HPO).neighbors(scheduler=client, of=["Marfan syndrome"] * 64))
        before = megabytes(pids)
        found = model.neighbors(scheduler=client, of=[f"http://example.org/r{it}" for it in range(128)])
        for _ in range(64):
            next(found)
        after = megabytes(pids)
        list(found)
    return after - before


def on_server(files, cache):
    """The memory of the server and its workers, after a few searches at once."""
    from concurrent.futures import ThreadPoolExecutor

    import httpx

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = *_COMMAND, "serve", *files, "--port", str(port), "--cache" if cache else "--no-cache"

    def search(number):
        query = f"SELECT * {{ (?y ?score) semsim:similarTo (<http://example.org/r{number}> 10) }}"
        httpx.get(f"http://127.0.0.1:{port}/sparql", params={"query": query}, timeout=600).raise_for_status()

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.2)
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(search, range(8)))
            return megabytes([server.pid, *(it.pid for it in psutil.Process(server.pid).children(True))])
        finally:
            server.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main(resources=1_000_000):
    with tempfile.TemporaryDirectory() as name:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.setdefault("PYTHONPYCACHEPREFIX", f"{name}/bytecode")
        os.environ["SEMSIM_RDF_CACHE"] = f"{name}/cache"
        files = resources and generate(Path(name), resources // 2, resources)
        on_hpo(Path(name))
        if files:
            on_generated(files)
        if files and "--memory" in sys.argv:
            # Compiling would take memory too, so we get it done first.
            on_dask(files, True)
            rows = [(it.__name__, it(files, False), it(files, True)) for it in (on_dask, on_server)]
            show(("memory in MB (PSS)", "without the cache", "with it"), rows)


if __name__ == "__main__":
    main(*(int(it) for it in sys.argv[1:] if it.isdecimal()))
