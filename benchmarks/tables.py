"""Load generated patients with 8 terms each, on HPO and with no cache.

python benchmarks/tables.py [PATIENTS] [FOLDER OF ANOTHER VERSION]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from common import HPO, duration, in_new_process, show

import semsim_rdf

LOAD = """
import resource, sys, time
sys.path.insert(0, {folder!r})
import semsim_rdf
assert "{patients:,} annotated" in repr(semsim_rdf.load({ontology!r}, {table!r}, cache=False))
print(time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3)
"""


def write_tables(folder, patients):
    concepts = semsim_rdf.load(HPO[0]).concepts
    terms = np.array([it.rpartition("/")[2].replace("_", ":") for it in concepts], object)
    drawn = terms[np.random.default_rng(0).integers(len(terms), size=(patients, 8))].tolist()
    forms = {
        "A row for each patient": (f"P{n}\t{'|'.join(own)}\n" for n, own in enumerate(drawn)),
        "A row for each term": (f"P{n}\t{term}\n" for n, own in enumerate(drawn) for term in own),
    }
    for number, (form, rows) in enumerate(forms.items()):
        with (folder / f"{number}.tsv").open("w") as file:
            file.write("patient\thpo_id\n")
            file.writelines(rows)
        yield form, folder / f"{number}.tsv"


def main(patients="1000000", *others):
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for form, table in list(write_tables(Path(scratch), int(patients))):
            for folder in str(Path(semsim_rdf.__file__).parent.parent), *others:
                code = LOAD.format(
                    folder=folder, ontology=str(HPO[0]), table=str(table), patients=int(patients)
                )
                took, busy, memory = in_new_process(code)
                results.append((form, folder, duration(took), duration(busy), f"{memory:,.0f} MB"))
    show(("table", "version", "time", "CPU time", "peak memory"), results)


if __name__ == "__main__":
    main(*sys.argv[1:])
