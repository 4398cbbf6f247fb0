"""Choose a reader for each source, and merge what they give."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import OptionError, SourceError
from ..rdf.building import extended
from ..rdf.convert import from_quads
from ..rdf.iris import is_valid
from ..rdf.triples import Triples
from ..support.drafts import noting_inputs
from .cache import cached
from .documents import Document
from .formats.frames import is_a, is_frame, read_frame
from .grids import Grid
from .imports import File, absent_imports, as_file, follow_imports
from .in_memory import GraphChoice, read_owlready2
from .options import ReadingOptions
from .reading import Reading
from .records import grids_of
from .syntaxes import TABLE, syntax_of


class Sources(NamedTuple):
    """The sources once their RDF is read. Tables come later, since their cells name the terms of the RDF."""

    # The triples of the sources and their imports.
    rdf: Reading
    tables: list[Grid | Mapping[Any, Any]]
    options: ReadingOptions
    files: list[Document]

    @property
    def settings(self) -> object:
        """What the triples follow from beside the files, as the key for what is worked out from them and cached."""
        return self.options.base, self.options.graphs, self.rdf.triples.prefixes, len(self.rdf.triples)


class Gathered(NamedTuple):
    """The sources and their imports before their triples are merged, which a cached model does not need."""

    parts: list[Triples]
    # Its `rdf` has all but the triples.
    rest: Sources

    def merged(self) -> Sources:
        triples = Triples.merge(self.parts)
        triples.prefixes = list(dict.fromkeys([*self.rest.options.prefixes.items(), *triples.prefixes]))
        return self.rest._replace(rdf=replace(self.rest.rdf, triples=triples))

    def key(self) -> tuple[list[Document], str] | None:
        """The files, and all else that a model follows from. None if some source is no file."""
        rdf, tables, options, files = self.rest
        grids = [(it.document, it.name) for it in tables if isinstance(it, Grid) and it.document]
        if len(grids) < len(tables):
            return None
        said = rdf.sources, rdf.notes, rdf.imports, rdf.warnings, rdf.paths, [name for _, name in grids]
        return files + [document for document, _ in grids], repr((options, said))


def read(sources: Sequence[Any], options: ReadingOptions) -> Sources:
    return gather(sources, options).merged()


def gather(sources: Sequence[Any], options: ReadingOptions) -> Gathered:
    with noting_inputs() as paths:
        found = _gather(sources, options)
    found.rest.rdf.paths = paths
    return found


def _gather(sources: Sequence[Any], options: ReadingOptions) -> Gathered:
    if options.base is not None and not is_valid(options.base):
        raise OptionError(f"The base {options.base!r} is not an absolute IRI, such as https://example.org/.")
    choice = GraphChoice(options)
    files: list[File] = []
    others: list[Reading] = []
    parts: list[Reading] = []
    tables: list[Grid | Mapping[Any, Any]] = []
    for place, source in enumerate(map(_opened, sources), 1):
        if isinstance(source, Mapping):
            tables.append(source)
        elif is_frame(source):
            several = sum(map(is_frame, sources)) > 1
            tables.append(
                read_frame(source, f"the data frame in place {place}" if several else "a data frame")
            )
        elif isinstance(source, Document) and syntax_of(source) == TABLE:
            tables += grids_of(source)
        elif not isinstance(source, Document):
            others.append(_read_object(source, choice, options))
            parts.append(others[-1])
        elif all(source.content != file.document.content for file in files):
            files.append(as_file(source, options))
            parts.append(choice.narrowed(files[-1].reading))
    choice.check()
    imported, notes = follow_imports(files, others, options)
    parts += [file.reading for file in imported]
    whole = Reading(
        Triples.from_rows([]),
        [name for part in parts for name in part.sources],
        [note for part in parts for note in part.notes] + notes,
        [name for file in imported for name in file.reading.sources],
    )
    if not options.ignore_missing_imports:
        whole.warnings = absent_imports([it.triples for it in others], [it.triples for it in parts])
    # What is worked out from these triples can be cached only if they all come from files.
    options = replace(options, cache=options.cache and not others)
    documents = [file.document for file in files + imported]
    return Gathered([part.triples for part in parts], Sources(whole, tables, options, documents))


def sources_of(triples: Triples) -> Sources:
    """For the triples of a graph that is being queried."""
    reading = Reading(triples, warnings=absent_imports([triples], [triples]))
    return Sources(reading, [], ReadingOptions(cache=False), [])


def with_inferences(sources: Sources) -> Sources:
    """The sources with what a reasoner infers from them, if the options ask for that."""
    if not sources.options.reason:
        return sources
    from .reasoner import infer

    rdf, key = sources.rdf, ["inferred", sources.settings]
    inferred = cached(lambda: infer(rdf.triples), sources.files, key, sources.options, smallest=0)
    return sources._replace(
        rdf=replace(rdf, triples=extended(rdf.triples, inferred.triples), notes=rdf.notes + inferred.notes)
    )


def _is_url(source: Any) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def _opened(source: Any) -> Any:
    return Document.at(source) if isinstance(source, str | os.PathLike) and not _is_url(source) else source


def _read_object(source: Any, choice: GraphChoice, options: ReadingOptions) -> Reading:
    if _is_url(source):
        from .endpoint import read_endpoint

        choice.leave_unchecked()
        return read_endpoint(str(source), options)
    if is_a(source, "rdflib", "Graph"):
        return choice.read_rdflib(source)
    if is_a(source, "pyoxigraph", "Store", "Dataset"):
        return choice.narrowed(Reading(from_quads(source), ["a pyoxigraph store"]))
    if is_a(source, "owlready2", "Ontology", "World"):
        return read_owlready2(source)
    several = " Give several sources as separate arguments." * isinstance(source, list | tuple | set)
    raise SourceError(
        f"Cannot read a source of type {type(source).__name__}. A source is a path, an endpoint's URL, "
        "an rdflib Graph or Dataset, a pyoxigraph Store, an owlready2 Ontology or World, "
        f"a pandas or Polars frame, or a mapping of annotations.{several}"
    )
