"""Feature measures on generated ontologies. The argument is the number of instances, by default 100,000."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import duration, show

import semsim_rdf

HEAD = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"""
JACCARD, SEMSIM = {"measure": "feature-jaccard"}, {"measure": "feature-semsim", "literals": True}


def some(owner, name, filler):
    return f":c{owner} rdfs:subClassOf [ owl:onProperty :{name} ; owl:someValuesFrom :{filler} ] .\n"


def ontologies(size):
    """A title, the text, the term to search for and the options. There is a class for every ten instances."""
    random, classes = np.random.default_rng(0), range(1, size // 10)
    tree = "".join(
        f":c{n} rdfs:subClassOf :c{n // 4} . :f{n} rdfs:subClassOf :f{n // 4} .\n" for n in classes
    )
    plain = tree + "".join(
        f":i{n} a :c{random.integers(len(classes))} ; :knows :i{random.integers(size)} ; "
        + " ; ".join(f":p{name} :v{value}" for name, value in enumerate(random.integers(300, size=6)))
        + " .\n"
        for n in range(size)
    )
    restricted = plain + "".join(
        some(n, f"p{n % 3}", f"f{int(len(classes) ** random.random())}") for n in classes
    )
    numbers = "".join(
        f":i{n} :weight {random.random():.4f} ; :age {n % 90}, {n % 7} .\n" for n in range(size)
    )
    chain = "".join(f":c{n} rdfs:subClassOf :c{n - 1} . {some(n, 'p', f'f{n}')}" for n in classes)
    yield "stated values", plain, "i1", JACCARD
    yield "and an inverse", plain + ":knows owl:inverseOf :knownBy .", "i1", JACCARD
    yield "and restrictions", restricted, "i1", JACCARD
    yield "the same, for a class", restricted, "c99", JACCARD
    yield "three numbers each", numbers, "i1", SEMSIM
    yield "one chain of classes", chain + f":i1 a :c{classes[-1]} . :i2 a :c9 .", "i1", JACCARD


def cpu_time(model, term, options):
    start = time.process_time()
    model.similar(f"http://example.org/{term}", **options)
    return time.process_time() - start


def measured(size):
    with tempfile.TemporaryDirectory() as folder:
        for title, text, term, options in ontologies(size):
            (path := Path(folder, "ontology.ttl")).write_text(HEAD + text)
            model = semsim_rdf.load(path, cache=False)
            first, *later = (cpu_time(model, term, options) for _ in range(12))
            yield title, options["measure"], duration(first), duration(np.median(later))


if __name__ == "__main__":
    list(measured(1000))  # This loads the kernels.
    rows = list(measured(int(sys.argv[1]) if sys.argv[1:] else 100_000))
    show(("ontology", "measure", "CPU time of the first top 10", "of later ones"), rows)
