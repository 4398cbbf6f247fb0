"""`semsim-rdf serve` in a process of its own."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import psutil

COMMAND = [sys.executable, "-m", "semsim_rdf", "serve"]


class Served(httpx.Client):
    def __init__(self, process, address):
        super().__init__(base_url=address, timeout=120, trust_env=False)
        self.process, self.address, self.endpoint = process, address, f"{address}/sparql"

    def ask(self, query, accept="*/*", **parameters):
        return self.post("/sparql", data={"query": query, **parameters}, headers={"Accept": accept})

    def select(self, query, **parameters):
        """Each row, as a tuple of the values' text."""
        answer = self.ask(query, **parameters)
        assert answer.status_code == 200, answer.text
        found = answer.json()
        return [
            tuple(row.get(name, {}).get("value") for name in found["head"]["vars"])
            for row in found["results"]["bindings"]
        ]

    def api(self, name, **parameters):
        answer = self.get(f"/api/{name}", params=parameters)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def snapshots(self):
        """The processes that hold a model, or are reading one."""
        return psutil.Process(self.process.pid).children()

    def workers(self):
        return [worker for snapshot in self.snapshots() for worker in snapshot.children()]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextmanager
def serving(*arguments, **options):
    command = [*COMMAND, "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            address = re.search(r"http://[^/]+", process.stdout.readline())
            assert address, "The server did not start."
            with Served(process, address[0]) as served:
                yield served
        finally:
            process.terminate()
