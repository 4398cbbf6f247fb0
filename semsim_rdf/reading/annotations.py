"""Annotations from CSV, TSV, GAF and HPOA files, and from Python mappings."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

import numpy as np

from ..errors import SourceError
from ..namespaces import DCT, RDFS, SKOS
from ..terms import as_text, literal
from ..triples import Ids, Mask, numbering
from .cells import Cells, looks_like_id
from .documents import Document
from .result import Builder, Reading, counted
from .tables import Sheet, heading, is_comment

_THINGS = (
    "resource",
    "document",
    "doc",
    "item",
    "paper",
    "article",
    "publication",
    "book",
    "record",
    "product",
    "entity",
    "gene",
    "protein",
    "disease",
    "patient",
    "sample",
    "dish",
    "recipe",
)
_CONCEPTS = (
    "concept",
    "hpo",
    "go",
    "hpo term",
    "go term",
    "term",
    "topic",
    "annotation",
    "keyword",
    "tag",
    "descriptor",
    "phenotype",
    "class",
    "subject",
)
_ID_WORDS = ("iri", "uri", "id", "")
_HEADERS = {
    "concept": [f"{name} {word}{plural}" for word in _ID_WORDS for name in _CONCEPTS for plural in ("", "s")]
    + ["category", "categories", "classes", "object"],
    "resource": [
        "resource",
        "database id",
        "ncbi gene id",
        *(f"{name} {word}" for word in _ID_WORDS[:-1] for name in (*_THINGS, "")),
        *_THINGS,
        "identifier",
        "url",
        "doi",
    ],
    "label": [
        "title",
        "disease name",
        "gene symbol",
        "symbol",
        *(f"{name} {word}" for name in (*_THINGS, "") for word in ("title", "name", "label")),
    ],
    "qualifier": ["qualifier"],
    "frequency": ["frequency"],
}
_GAF = re.compile(r"(?im)\A!\s*gaf-version|^(?:[^\t\n]*+\t){4}GO:\d+(?:\t[^\t\n]*+){10}")
_NEGATIONS = {
    "qualifier": re.compile(r"(?i)(?:.*\|)?\s*NOT\s*(?:\|.*)?"),
    "frequency": re.compile(r"(?i)\s*(?:0\s*/\s*\d+|0(?:[.,]0*)?\s*%|HP:0040285|Excluded)\s*"),
}
_GAF_COLUMNS = {"resource": 1, "label": 2, "qualifier": 3, "concept": 4}
_GAF_WIDTH = 15


@dataclass
class _Pairs:
    """Rows of a resource and a concept cell, as positions among the distinct cells, which are as written."""

    resources: dict[str, int] = field(default_factory=numbering)
    cells: dict[str, int] = field(default_factory=numbering)
    labels: dict[str, str] = field(default_factory=dict)
    chunks: list[Ids] = field(default_factory=lambda: [np.empty((2, 0), np.int32)])
    notes: list[str] = field(default_factory=list)

    def add(self, resources: Sequence[str], cells: Sequence[str], kept: Mask | slice = slice(None)) -> None:
        columns = [
            np.fromiter(map(ids.__getitem__, column), np.int32, len(column))
            for ids, column in [(self.resources, resources), (self.cells, cells)]
        ]
        self.chunks.append(np.stack(columns)[:, kept])


def read_mapping(mapping: Mapping[Any, Any], cells: Cells) -> Reading:
    def text(term: Any) -> str:
        found = str(term) if isinstance(term, int | np.integer) else as_text(term)
        if found is None:
            raise SourceError(
                f"A mapping must give each resource's concepts as IRIs, CURIEs or labels, not {term!r}."
            )
        return found

    pairs, resources, concepts = _Pairs(), list[str](), list[str]()
    for resource, given in mapping.items():
        if isinstance(given, Mapping):
            raise SourceError(
                f"A mapping must give a list of concepts for {resource!r}, not another mapping."
            )
        several = isinstance(given, Iterable) and as_text(given) is None
        own = [text(term) for term in (given if several else [given]) if term is not None] or [""]
        concepts += own
        resources += repeat(text(resource), len(own))
    pairs.add(resources, concepts)
    return _as_triples(pairs, cells, "the mapping")


def read_annotations(document: Document, cells: Cells) -> Reading:
    is_gaf = document.suffix == ".gaf" or _GAF.search(document.head) is not None
    sheet = Sheet(document, () if is_gaf else [*chain.from_iterable(_HEADERS.values())])
    pairs, first = _Pairs(), sheet.sample[0]
    if is_gaf:
        if len(first) <= _GAF_COLUMNS["concept"]:
            raise document.error(
                f"a GAF row has {_GAF_WIDTH} columns or more, not {len(first)}", sheet.first_line
            )
        places, has_header = _GAF_COLUMNS, not looks_like_id(first[_GAF_COLUMNS["concept"]])
    else:
        places, has_header = _columns(sheet, cells)
        if has_header and not sheet.find(_HEADERS):
            pairs.notes.append(f"Took line {sheet.first_line} for a header: {', '.join(first)}.")
    has_fixed_width = is_gaf or "qualifier" in places
    more = [] if has_fixed_width else _further_concept_columns(sheet, places, has_header, cells)
    negated = 0
    for lines, columns in sheet.chunks(quoted=not is_gaf or sheet.separator != "\t"):
        resources = columns[places["resource"]]
        if is_gaf:
            resources = list(map(":".join, zip(columns[0], resources, strict=True)))
        concepts = columns[places["concept"]]
        skipped = _rows_among(
            resources, {cell for cell in set(resources) if is_comment(cell) or cell[:1] == "!"}
        )
        if (
            has_header
            and (header := first[places["concept"]])
            and (lines[0] == sheet.first_line or header in concepts)
        ):
            skipped |= [
                concept.strip() == header
                and columns[places["resource"]][row].strip() == first[places["resource"]]
                for row, concept in enumerate(concepts)
            ]
        elif has_header:
            skipped[0] |= lines[0] == sheet.first_line
        if skipped.any():
            rows = np.flatnonzero(~skipped).tolist()
            lines, resources = [lines[row] for row in rows], [resources[row] for row in rows]
            columns = [[column[row] for row in rows] for column in columns]
            concepts = columns[places["concept"]]
        absent = np.zeros(len(resources), bool)
        for name in _NEGATIONS.keys() & places.keys():
            column = columns[places[name]]
            absent |= _rows_among(column, set(filter(_NEGATIONS[name].fullmatch, set(column))))
        negated += int(absent.sum())
        if nameless := {cell for cell in set(resources) if not cell.strip(": \t\xa0")}:
            for row in np.flatnonzero(_rows_among(resources, nameless)).tolist():
                if concepts[row].strip():
                    raise document.error(
                        f"the row has the concept {concepts[row]!r} but no resource", lines[row]
                    )
        beyond = [] if has_fixed_width else range(len(first), len(columns))
        for place in (places["concept"], *more, *beyond):
            pairs.add(resources, columns[place], ~absent)
        if "label" in places:
            for resource, label in dict(
                zip(reversed(resources), reversed(columns[places["label"]]), strict=True)
            ).items():
                pairs.labels[resource] = pairs.labels.get(resource) or label.strip()
    if has_fixed_width and sheet.stops_within_a_row:
        raise document.error("it stops within a row, so the file is truncated")
    if negated:
        pairs.notes.append(f"Left out {counted(negated, 'negated row')}.")
    return _as_triples(pairs, cells, document.name)


def _rows_among(column: Sequence[str], wanted: set[str]) -> Mask:
    return (
        np.fromiter(map(wanted.__contains__, column), bool, len(column))
        if wanted
        else np.zeros(len(column), bool)
    )


def _filled(rows: list[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place]]


def _columns(sheet: Sheet, cells: Cells) -> tuple[dict[str, int], bool]:
    """Where the resource, the concept and the rest stand, and whether the first row is a header."""
    first, *rows = sheet.sample
    places = sheet.find(_HEADERS)
    named = set(places)
    if "concept" not in places or not places.keys() & {"resource", "label"}:
        # The column in which most cells are concepts; of equals, the one so headed, and not the first.
        def fit(place: int) -> tuple[int, bool, bool]:
            known = sum(map(cells.has_concept, _filled(rows or [first], place)))
            return (
                known * (place != places.get("resource") or len(first) == 2),
                place == places.get("concept"),
                place > 0,
            )

        concept = max(range(len(first)), key=fit)
        places = {name: place for name, place in places.items() if place != concept} | {"concept": concept}
    if "resource" not in places:
        free = [
            place
            for place in range(len(first))
            if place not in places.values() and _filled(sheet.sample, place)
        ]
        # A spreadsheet or pandas may put a column of row numbers first, under no header.
        free.sort(key=lambda place: not first[place])
        has_own = free and free[0] < max(places["concept"], places.get("label", len(first)))
        places["resource"] = free[0] if has_own else places.pop("label", int(places["concept"] == 0))
    resource, concept = first[places["resource"]], first[places["concept"]]
    resources, concepts = (_filled(rows, places[name]) for name in ("resource", "concept"))
    if len(named) > 1:
        has_header = True
    elif resource in resources or looks_like_id(resource) or looks_like_id(concept):
        has_header = False
    else:
        numbered = [bool(re.search(r"\d", cell)) for cell in (resource, *resources)]
        stands_out = bool(rows) and (
            all(map(looks_like_id, concepts)) or (not numbered[0] and all(numbered[1:]))
        )
        alike = all(numbered) and bool(rows)
        has_header = not alike and (
            bool(named) or stands_out or (bool(rows) and not cells.has_concept(concept))
        )
    if not has_header:
        return {name: places[name] for name in ("resource", "concept")}, False
    if "label" in places and heading(first[places["label"]]) in ("label", "name"):
        # Such a column may hold the label of the concept, not of the resource.
        labelled = [row for row in rows if len(row) > max(places.values())]
        labels = {(row[places["resource"]], row[places["label"]]) for row in labelled}
        same = [
            cells.concepts(row[places["label"]], strict=False)
            == cells.concepts(row[places["concept"]], strict=False)
            for row in labelled
        ]
        if len(labels) > len(dict(labels)) or all(same):
            del places["label"]
    return places, True


def _further_concept_columns(
    sheet: Sheet, places: dict[str, int], has_header: bool, cells: Cells
) -> list[int]:
    """Those headed like the concept column but for a number, and those with no header that hold concepts."""
    stems = [heading(cell).rstrip("0123456789") if has_header else "" for cell in sheet.sample[0]]

    def holds_concepts(place: int) -> bool:
        if stems[place]:
            return stems[place] == stems[places["concept"]]
        filled = _filled(sheet.sample, place)
        return 2 * sum(map(cells.has_concept, filled)) >= len(filled)

    return [place for place in range(len(stems)) if place not in places.values() and holds_concepts(place)]


def _as_triples(pairs: _Pairs, cells: Cells, source: str) -> Reading:
    builder = Builder()
    owners, used = np.concatenate(pairs.chunks, axis=1)
    pairs.chunks.clear()
    is_used = np.bincount(used, minlength=len(pairs.cells)).astype(bool).tolist()
    try:
        lists = [
            cells.concepts(cell) if wanted else () for cell, wanted in zip(pairs.cells, is_used, strict=True)
        ]
        names = [name.strip() for name in pairs.resources]
        iris = [cells.resource(name) if name.strip(":") else "" for name in names]
    except SourceError as error:
        raise SourceError(f"Cannot read {source}: {error}") from error
    sizes = np.fromiter(map(len, lists), np.int32, len(lists))
    concepts = builder.number(chain.from_iterable(lists))
    if len(concepts) and not any(map(cells.is_known, builder.ids)):
        example = next(cell for cell, found in zip(pairs.cells, lists, strict=True) if found)
        raise SourceError(
            f"No concept in {source} is in the taxonomy. It has {example.strip()!r}, {cells.example()}."
        )
    if not any(iris):
        raise SourceError(
            f"Cannot read {source}: it has no rows."
            if pairs.resources or source != "the mapping"
            else "The mapping is empty."
        )
    subjects = np.array([builder.ids[iri] if iri else -1 for iri in iris], np.int32)
    if (subjects[owners[sizes[used] > 0]] < 0).any():
        raise SourceError(f"Cannot read {source}: a resource has no name.")
    # A row stands once for each concept in its cell.
    counts = sizes[used]
    places = np.repeat(np.cumsum(sizes, dtype=np.int32)[used] - np.cumsum(counts, dtype=np.int32), counts)
    places += np.arange(len(places), dtype=np.int32)
    annotated = np.repeat(subjects[owners], counts)
    builder.add_columns(annotated, cells.predicate, concepts[places])
    described = set(np.flatnonzero(np.bincount(annotated)).tolist())
    for written, name, iri in zip(pairs.resources, names, iris, strict=True):
        if label := iri and pairs.labels.get(written):
            builder.add(iri, RDFS + "label", literal(label))
        if "%" in iri and iri not in cells.triples.ids and iri != name:
            builder.add(iri, SKOS + "altLabel" if label else RDFS + "label", literal(name))
        elif iri and not label and builder.ids[iri] not in described:
            builder.add(iri, DCT + "identifier", literal(name))
    return Reading(
        builder.triples(cells.new_prefixes.items()), notes=[f"{source}: {note}" for note in pairs.notes]
    )
