"""Time and memory on generated data: 500,000 concepts with 1,000,000 resources, and a tenth of that."""

import tempfile
from pathlib import Path

from common import duration, generate, in_new_process, show

MEASURE = """
import resource, statistics, time, semsim_rdf
start = time.perf_counter()
model = semsim_rdf.load(*{files}, cache=False)
model.similar("http://example.org/r0")
built, times = time.perf_counter() - start, []
for number in range(1, 40):
    start = time.perf_counter()
    model.similar(f"http://example.org/r{{number}}")
    times.append(time.perf_counter() - start)
print(built, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, statistics.median(times), max(times))
"""


def main():
    rows = []
    for concepts, resources in ((50_000, 100_000), (500_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            files = list(map(str, generate(Path(folder), concepts, resources)))
            _, built, kilobytes, usual, worst = in_new_process(MEASURE.format(files=files))
        rows.append(
            (
                f"{concepts:,}",
                f"{resources:,}",
                duration(built),
                f"{kilobytes / 1e6:.2f} GB",
                duration(usual),
                duration(worst),
            )
        )
    show(
        ("concepts", "resources", "files to first top 10", "peak memory", "top 10, median", "slowest of 39"),
        rows,
    )


if __name__ == "__main__":
    main()
