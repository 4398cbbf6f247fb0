"""Clusters of HPO's diseases, and of generated resources. The argument is their number, by default 100,000."""

import sys
import tempfile
from pathlib import Path

from common import HPO, duration, generate, in_new_process, show

MEASURE = """
import resource, time, semsim_rdf
model = semsim_rdf.load(*{files}, cache=False)
model.similar(model.extraction.corpus.resources[0], measure="{measure}")
start, cpu = time.perf_counter(), time.process_time()
groups = model.clusters(min_score={min_score}, measure="{measure}")
print(time.perf_counter() - start, time.process_time() - cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
print(sum(map(len, groups)), sum(len(it) > 1 for it in groups), len(groups[0]))
"""


def row(title, files, measure, min_score):
    code = MEASURE.format(files=list(map(str, files)), measure=measure, min_score=min_score)
    _, took, cpu, kilobytes, *counts = in_new_process(code)
    times = duration(took), duration(cpu), f"{kilobytes / 1e6:.2f} GB"
    return title, measure, str(min_score), *(f"{it:,.0f}" for it in counts), *times


def chained(folder, size):
    """Each resource shares most of its concepts with the next, so that all are one component."""
    taxonomy, annotations = generate(folder, size + 10, 0)
    line = "<http://example.org/r{}> <http://purl.org/dc/terms/subject> <http://example.org/c{}> .\n"
    annotations.write_text("".join(line.format(n, n + it) for n in range(size) for it in range(10)))
    return taxonomy, annotations


def main(size):
    rows = [row("HPO", HPO, "semsim", min_score) for min_score in (0.7, 0.6, 0.5)]
    with tempfile.TemporaryDirectory() as folder:
        rows.append(row("generated", generate(Path(folder), size // 2, size), "semsim", 0.7))
        rows.append(row("one chain", chained(Path(folder), size), "jaccard", 0.6))
    columns = (
        "data",
        "measure",
        "min_score",
        "items",
        "groups of 2 or more",
        "largest",
        "time",
        "CPU",
        "peak memory",
    )
    show(columns, rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
