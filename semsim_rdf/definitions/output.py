"""Duplicates as RDF and as SSSOM."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import IO

import pyoxigraph

from ..convert import to_oxigraph
from ..namespaces import PREFIXES, RDFS, SEMSIM, SEMSIM_NODES, SKOS, TYPE
from ..sssom import Mapping, write_sssom
from ..stored import Row, decimal, integer, with_declarations
from ..terms import literal
from ..text import one_line
from .vocabulary import Duplicate

METHOD = "same-definition"


def as_rdf(duplicates: Sequence[Duplicate], extension: str) -> str:
    triples = (pyoxigraph.Triple(*map(to_oxigraph, row)) for row in with_declarations(_rows(duplicates)))  # type: ignore[arg-type]
    prefixes = {name: PREFIXES[name] for name in ("owl", "rdfs", "semsim", "xsd")}
    written = pyoxigraph.serialize(
        triples, None, pyoxigraph.RdfFormat.from_extension(extension), prefixes=prefixes
    )
    return (written or b"").decode()


def write_mappings(
    file: IO[str], duplicates: Sequence[Duplicate], prefixes: Iterable[tuple[str, str]]
) -> None:
    """A close match, since nobody has confirmed it."""
    mappings = (
        Mapping(str(it.a.iri), it.a.label, str(it.b.iri), it.b.label, it.score, _texts(it))
        for it in duplicates
    )
    write_sssom(file, mappings, predicate=SKOS + "closeMatch", measure=METHOD, prefixes=prefixes)


def _texts(duplicate: Duplicate) -> str:
    return one_line(f"“{duplicate.a.definition}” and “{duplicate.b.definition}”")


def _rows(duplicates: Sequence[Duplicate]) -> Iterator[Row]:
    ranks: Counter[str] = Counter()
    for it in duplicates:
        ranks[it.a.iri] += 1
        said = {
            SEMSIM + "source": str(it.a.iri),
            SEMSIM + "target": str(it.b.iri),
            SEMSIM + "score": decimal(it.score),
            SEMSIM + "rank": integer(ranks[it.a.iri]),
            SEMSIM + "method": literal(METHOD),
            RDFS + "comment": literal(_texts(it)),
        }
        digest = blake2b(" ".join(said.values()).encode(errors="replace"), digest_size=16).hexdigest()
        # Not under link/, where `annotate` would take these for its own and replace them.
        link = f"{SEMSIM_NODES}duplicate/{digest}"
        yield link, TYPE, SEMSIM + "Similarity"
        yield from ((link, predicate, value) for predicate, value in said.items())
