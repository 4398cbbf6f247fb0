"""The definitions that an ontology, a thesaurus or a glossary table holds."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from rdflib import URIRef

from ..errors import OptionError, SourceError, not_one_of
from ..extract.tables.minting import minted
from ..extract.tables.roles import Columns
from ..rdf.iris import is_valid
from ..rdf.names import fold, language_rank
from ..rdf.namespaces import OBO, OWL, RDF, RDFS, SKOS, SKOSXL
from ..rdf.terms import is_literal, local_name, obo_iri, split_literal
from ..rdf.vocabularies import KNOWN
from ..read.documents import Document, split_path
from ..read.formats.frames import is_frame
from ..read.records import Records
from ..read.syntaxes import TABLE, syntax_of
from .classifier import as_definition
from .index import Description

if TYPE_CHECKING:
    from ..extract.extraction import Extraction

_OBO_DEFINITION, _COMMENT = OBO + "IAO_0000115", RDFS + "comment"
_PROPERTIES = (SKOS + "definition", _OBO_DEFINITION, _COMMENT)
# This is the `language_rank` of a text with no language tag. Texts that rank worse are not read.
_UNTAGGED = 2
_COLUMNS = {
    "term": ("label", "prefLabel", "preferred label", "preferred term", "name", "concept", "word", "entry"),
    "definition": ("definitions", "def", "description", "meaning", "gloss", "explanation", "text", "comment"),
    "id": ("iri", "uri", "identifier"),
    "broader": ("parent", "broader term"),
    "language": ("lang",),
    "synonyms": ("synonym", "altLabel", "alternative labels"),
}
_SYNONYMS = [it for it in KNOWN.synonyms if it != SKOS + "notation"]
# The roles that `load` has other words for.
_ROLES = {"concept": "term", "label": "term", "parent": "broader"}


class Entry(NamedTuple):
    """One definition of one concept.

    Attributes:
        iri: The concept.
        label: Its label, or else its local name.
        definition: The text, on one line. It is empty for a term that has no definition.

    >>> from semsim_rdf.definitions import Vocabulary
    >>> entry = Vocabulary("ontologies/glossary.ttl").entries[-1]
    >>> entry.label, entry.definition
    ('urbanization', 'growth in the share of a population that lives in cities')
    """

    iri: URIRef
    label: str
    definition: str


class Entries:
    """A concept has an entry for each of its definitions."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.by_iri: dict[str, list[Entry]] = {}
        self.other_languages: set[str] = set()
        # This has the concepts with no definition too.
        self.labels: dict[str, str] = {}
        # These hold each concept's stated parents, equivalents and synonyms.
        self.parents: dict[str, set[str]] = defaultdict(set)
        self.equals: dict[str, set[str]] = defaultdict(set)
        self.synonyms: dict[str, set[str]] = defaultdict(set)

    def add_extraction(self, extraction: "Extraction") -> None:
        nodes, texts = extraction.nodes, extraction.triples.texts
        for iri, definitions in self._choose(_stated(extraction)).items():
            self.by_iri[iri] = [Entry(URIRef(iri), extraction.names.label(iri), it) for it in definitions]
        same = nodes.edges(SKOS + "exactMatch", OWL + "sameAs", OWL + "equivalentClass").both_ways()
        for edges, found in (nodes.all_edges, self.parents), (same.within(nodes.ordinary), self.equals):
            for source, target in zip(*map(texts, edges), strict=True):
                found[source].add(target)
        forms = dict(zip(*map(texts, nodes.edges(SKOSXL + "literalForm")), strict=True))
        for iri, value in zip(*map(texts, nodes.edges(*_SYNONYMS)), strict=True):
            if is_literal(term := forms.get(value, value)):
                name = split_literal(term)
                if language_rank(name.language, self.language) <= _UNTAGGED:
                    self.synonyms[iri].add(name.text)
        for iri in texts(np.flatnonzero(nodes.possible_concepts & extraction.in_scope & ~nodes.dead)):
            label = extraction.names.label(iri)
            # A bare id, such as that of a parent in another ontology, says nothing.
            if label.strip() and (label != local_name(iri) or not any(map(str.isdigit, label))):
                self.labels[iri] = label

    def add_glossary(self, source: Any, base: str, columns: Columns) -> None:
        named = {_ROLES.get(role, role): given[0] for role, given in columns.items()}
        for role in named.keys() - _COLUMNS.keys():
            raise not_one_of("role in the columns of a glossary:", role, _COLUMNS)
        records = Records(source, _COLUMNS, list(_COLUMNS)[1:], named=named)
        rows = records.rows()
        texts = [row["definition"] for row in rows if row["definition"]]
        # A column of single words more likely holds annotations, unless its header calls them definitions.
        if not texts or (
            "definition" not in records.headed and 2 * sum(" " in it for it in texts) <= len(texts)
        ):
            raise SourceError(
                f"{records.sheet.name} is no glossary: it has no column of definitions. "
                "Head its columns term and definition."
            )
        iris = [
            _iri(row["id"], base) if row["id"] else minted(base, " ".join(row["term"].split()))
            for row in rows
        ]
        by_name = {fold(row[it]): iri for it in ("term", "id") for row, iri in zip(rows, iris, strict=True)}
        stated, labels = [], {}
        for row, iri in zip(rows, iris, strict=True):
            stated.append((iri, 0, row["definition"], row["language"]))
            labels[iri, " ".join(row["definition"].split())] = row["term"]
            if language_rank(row["language"], self.language) <= _UNTAGGED:
                self.labels.setdefault(iri, row["term"])
                self.synonyms[iri].update(_parts(row["synonyms"]))
            for parent in _parts(row["broader"]):
                self.parents[iri].add(by_name.get(fold(parent)) or _iri(parent, base))
        for iri, definitions in self._choose(stated).items():
            self.by_iri.setdefault(iri, []).extend(
                Entry(URIRef(iri), labels[iri, it], it) for it in definitions
            )

    def undefined(self) -> list[Entry]:
        return [
            Entry(URIRef(iri), it, "") for iri, it in sorted(self.labels.items()) if iri not in self.by_iri
        ]

    def describe(self, entry: Entry) -> Description:
        iri = str(entry.iri)
        parents = sorted(self.labels[it] for it in self.parents.get(iri, ()) if it in self.labels)
        return Description(entry.label, entry.definition, sorted(self.synonyms.get(iri, ())), parents, iri)

    def ancestors(self, iri: str) -> set[str]:
        found: set[str] = set()
        waiting = [iri]
        while waiting:
            new = self.parents.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    def _choose(self, stated: Iterable[tuple[str, int, str, str]]) -> dict[str, list[str]]:
        """For each concept, keep the texts in the chosen language that come from its most preferred property."""
        ranked = defaultdict(set)
        for iri, preference, text, language in stated:
            if (rank := language_rank(language, self.language)) > _UNTAGGED:
                self.other_languages.add(language)
            elif text.strip():
                ranked[iri].add(((preference, rank), as_definition(text)))
        return {iri: sorted(text for rank, text in it if rank == min(it)[0]) for iri, it in ranked.items()}


def is_glossary(source: Any) -> bool:
    is_file = isinstance(source, str | os.PathLike) and os.path.isfile(split_path(source)[0])  # noqa: PTH113 (Path's raises)
    return syntax_of(Document.at(source)) == TABLE if is_file else is_frame(source)


def read_proposals(source: Any) -> list[Description]:
    """Read a table as a glossary. But under a header, it may lack terms as well as definitions."""
    records = Records(source, _COLUMNS, _COLUMNS)
    if "term" not in records.headed and len(records.headed) < records.sheet.width:
        records = Records(records.sheet.grid, _COLUMNS, list(_COLUMNS)[1:])
    return [
        proposal(row["term"], row["definition"])._replace(synonyms=_parts(row["synonyms"]))
        for row in records.rows()
        if row["term"] or row["definition"]
    ]


def proposal(term: str | None, definition: str | None) -> Description:
    given = [it.strip() if isinstance(it, str) else it for it in (term, definition)]
    if not any(given) or not all(isinstance(it, str | None) for it in given):
        raise OptionError(
            f"A proposal needs a term or a definition, as a text that is not empty, not {term!r} and {definition!r}."
        )
    term, definition = (as_definition(it) if it else "" for it in given)
    return Description(term, definition)


def _parts(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, cell.split("|"))))


def _iri(identifier: str, base: str) -> str:
    return obo_iri(identifier) or (identifier if is_valid(identifier) else minted(base, identifier))


def _stated(extraction: "Extraction") -> Iterator[tuple[str, int, str, str]]:
    """Yield the concept, the property's preference, the text and its language. Deprecated concepts are skipped."""
    nodes, texts = extraction.nodes, extraction.triples.texts
    live = extraction.in_scope & ~nodes.dead
    values = dict(zip(*map(texts, nodes.edges(RDF + "value")), strict=True))
    # In an OBO ontology, a comment is a remark beside the definition.
    obo = len(nodes.edges(_OBO_DEFINITION).sources) > 0
    for preference, predicate in enumerate(_PROPERTIES):
        remark = predicate == _COMMENT
        wanted = nodes.possible_concepts | nodes.individuals & (not (remark and extraction.has_taxonomy))
        edges = nodes.edges(*nodes.with_sub_properties(predicate) if not remark else [predicate])
        for iri, value in zip(*map(texts, edges.where((wanted & live)[edges.sources])), strict=True):
            if is_literal(term := values.get(value, value)) and not (remark and obo and iri.startswith(OBO)):
                yield iri, preference, *split_literal(term)[:2]
