"""Choose a reader for each source, and merge what they give."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import rdflib

from ..terms import literal
from ..triples import Triples
from .options import ReadingOptions


@dataclass
class Reading:
    triples: Triples
    # What was read, as `info` and provenance name it: never with credentials.
    sources: list[str] = field(default_factory=list)
    # One sentence for each kind of thing that a reader mended or left out.
    notes: list[str] = field(default_factory=list)


def _spell(term: Any) -> str:
    if isinstance(term, rdflib.Literal):
        return literal(str(term), term.language, term.datatype and str(term.datatype))
    return f"_:{term}" if isinstance(term, rdflib.BNode) else str(term)


def read(sources: Sequence[Any], options: ReadingOptions) -> Reading:
    parts = []
    for source in sources:
        graph = source if isinstance(source, rdflib.Graph) else rdflib.Graph().parse(source)
        part = Triples.from_rows((_spell(s), _spell(p), _spell(o)) for s, p, o in graph)
        part.prefixes = [(prefix, str(start)) for prefix, start in graph.namespaces()]
        parts.append(part)
    return Reading(Triples.merge(parts))
