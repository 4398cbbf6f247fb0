"""Find the user's own triples for a merged file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pyoxigraph import RdfFormat

from ..errors import OptionError, SemsimError, SourceError, warn
from ..extract.edges import Edges
from ..extract.extraction import Extraction
from ..extract.stated_weights import row_weights_as_triples
from ..rdf.building import only_rows, renamed
from ..rdf.iris import DEFAULT_BASE
from ..rdf.stored import missing_statement, our_rows, users_statements
from ..rdf.terms import is_blank
from ..rdf.triples import Triples
from ..read import ReadingOptions
from ..read.documents import Document
from ..read.syntaxes import read_document


def own_triples(extraction: Extraction, syntax: RdfFormat, rewrites_source: bool) -> Triples:
    """The sources' triples in all their graphs, without imports, inferences and our earlier output."""
    reading = extraction.reading
    paths = [reading.path_of(it) for it in reading.sources if it not in reading.imports + reading.tables]
    files = [path for path in paths if path and path.is_file()]
    parts = _read_again(files, extraction) if files == paths else [_as_loaded(extraction, rewrites_source)]
    if reading.row_weights is not None:
        parts.append(row_weights_as_triples(reading))
    # A source that holds our triples may be an earlier merge of the other sources.
    originals = [it for it in parts if not our_rows(it).any()]
    triples = Triples.merge(_without_repeats(originals, [it for it in parts if it not in originals]))
    if triples.graphs is not None and (triples.graphs >= 0).any() and not syntax.supports_datasets:
        raise OptionError(
            f"The sources have named graphs, which {syntax.name} cannot hold. Write .trig, .nq or .jsonld."
        )
    if any(map(has_default_base, originals)):
        warn(f"Relative IRIs are written under {DEFAULT_BASE}. Choose their base with base= (--base).")
    # RDF/XML wants a blank node's label to start with a letter.
    blanks = filter(is_blank, triples.terms)
    triples = renamed(triples, {term: f"_:b{number}" for number, term in enumerate(blanks)})
    graphs, subjects, predicates, objects = triples.distinct_columns()
    return Triples(triples.terms, subjects, predicates, objects, graphs)


def check_written(draft: Path, theirs: Triples, name: str) -> None:
    """Read the draft back and check that no triple is lost, since not every syntax can hold every triple."""
    try:
        written = read_document(Document(name, draft), ReadingOptions(cache=False)).triples
    except SourceError:
        raise SemsimError(f"The syntax of {name} cannot hold your triples as they are. Write .nq.") from None
    if lost := missing_statement(theirs, written):
        raise SemsimError(f"The syntax of {name} cannot hold {lost} as it is. Write .nq.")


def has_default_base(triples: Triples) -> bool:
    return any(term.startswith(DEFAULT_BASE) for term in triples.terms)


def _read_again(paths: Sequence[Path], extraction: Extraction) -> list[Triples]:
    """Read the files as they are now. The one that we replace may have been edited since the model was loaded."""
    reading, documents = extraction.reading, {it.content: it for it in map(Document.at, paths)}
    parts = [read_document(it, extraction.options).triples for it in documents.values()]
    if reading.tables:
        # No table is ever replaced, so these stay as they were loaded.
        triples = reading.all_triples
        parts.append(only_rows(triples, np.arange(len(triples)) >= reading.tables_start))
    return parts


def _without_repeats(originals: list[Triples], merges: list[Triples]) -> list[Triples]:
    """The user's triples in each part. A merge loses the structures of blank nodes that an earlier part has.

    Other triples are the same in any file, but a blank node would be a new one with each merge.
    """
    parts, seen = list(originals), Counter[tuple[int, ...]]()
    for part in originals if merges else ():
        seen.update({shape: len(copies) for shape, copies in _structures(part)[1].items()})
    for part in merges:
        triples, structures = _structures(part)
        kept = np.ones(len(triples), bool)
        for shape, copies in structures.items():
            for rows in copies[: seen[shape]]:
                kept[rows] = False
            seen[shape] = max(seen[shape], len(copies))
        parts.append(only_rows(triples, kept))
    return parts


def _structures(part: Triples) -> tuple[Triples, dict[tuple[int, ...], list[list[int]]]]:
    """The user's triples, and the rows of each group that blank nodes connect, under the hashes of its triples."""
    columns, hashes = users_statements(part)
    # The extra last entry is where the default graph points.
    places, rows = np.nonzero(np.append(part.blank, False)[columns])
    links = Edges(rows.astype(np.int32), len(hashes) + columns[places, rows])
    group_of = links.groups(len(hashes) + len(part.terms))
    groups, structures = defaultdict(list), defaultdict(list)
    for row in np.unique(rows).tolist():
        groups[group_of[row]].append(row)
    for group in groups.values():
        structures[tuple(sorted(hashes[group].tolist()))].append(group)
    graphs, subjects, predicates, objects = columns
    return Triples(part.terms, subjects, predicates, objects, graphs), structures


def _as_loaded(extraction: Extraction, rewrites_source: bool) -> Triples:
    options, reading = extraction.options, extraction.reading
    fetched = any(name.startswith(("http://", "https://")) for name in reading.sources)
    if fetched or reading.imports or options.reason or options.graphs or rewrites_source:
        raise OptionError(
            f"Cannot tell your own triples among those read from {', '.join(reading.sources)}. Merge from files "
            "alone, or write our triples to a file of their own."
        )
    return reading.all_triples
