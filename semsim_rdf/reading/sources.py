"""Choose a reader for each source, and merge what they give."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..convert import from_quads
from ..errors import SourceError
from ..triples import Triples
from .graphs import read_graph
from .options import ReadingOptions


@dataclass
class Reading:
    triples: Triples
    # What was read, as `info` and provenance name it: never with credentials.
    sources: list[str] = field(default_factory=list)
    # One sentence for each kind of thing that a reader mended or left out.
    notes: list[str] = field(default_factory=list)


def _read_file(path: str, options: ReadingOptions) -> Triples:
    import pyoxigraph

    syntax = pyoxigraph.RdfFormat.from_extension(path.rpartition(".")[2]) or pyoxigraph.RdfFormat.RDF_XML
    try:
        parser = pyoxigraph.parse(
            path=path, format=syntax, base_iri=options.base or "https://example.org/base/", lenient=True
        )
        triples = from_quads(parser)
    except (SyntaxError, OSError) as error:
        raise SourceError(f"Cannot read {path}: {error}") from error
    triples.prefixes = list(parser.prefixes.items())
    return triples


def read(sources: Sequence[Any], options: ReadingOptions) -> Reading:
    parts = [
        _read_file(os.fspath(source), options)
        if isinstance(source, str | os.PathLike)
        else read_graph(source, options.graphs)
        for source in sources
    ]
    triples = Triples.merge(parts)
    triples.prefixes = [*options.prefixes.items(), *triples.prefixes]
    return Reading(triples)
