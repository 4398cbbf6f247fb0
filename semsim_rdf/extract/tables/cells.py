"""The terms that the cells of a table mean, given the other sources."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, repeat

import numpy as np

from ...core.sets import NO_ITEMS, Sets
from ...errors import SourceError, TermError
from ...rdf.building import Builder
from ...rdf.iris import DEFAULT_BASE, valid_iri
from ...rdf.names import LABELS, OTHER_NAMES
from ...rdf.namespaces import DCT, OBO, OBO_IN_OWL, OWL, SKOSXL
from ...rdf.terms import is_literal, literal, local_name, obo_iri
from ...rdf.triples import Ids, Mask, numbering
from ...read.options import ReadingOptions
from ...support.text import counted
from ..edges import Edges
from ..nodes import Nodes
from .minting import IS_PLAIN, minted

# The databases that GAF and HPOA files name most. Other prefixes get a namespace under the base.
_DATABASES = {
    "omim": "https://omim.org/entry/",
    "orpha": "http://www.orpha.net/ORDO/Orphanet_",
    "uniprotkb": "http://purl.uniprot.org/uniprot/",
    "ncbigene": "https://www.ncbi.nlm.nih.gov/gene/",
    "mondo": OBO + "MONDO_",
    "doi": "https://doi.org/",
}
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|mailto|tag):\S")
_CURIE = re.compile(r"([A-Za-z][\w.-]*|):(\S+)")
_SEPARATORS = (r"[|\n\t]", ";", ",", r"\s+")
_MOST_COMMAS = 3
_CELLS_AT_ONCE = 1 << 13
# What Python or JSON leaves around the items of a list.
_BRACKETS = "[]{}'\" "
# An id with a remark, after a label, or as pandas writes a number: GO:0005515(InterPro), Seizure (HP:0001250), 7.0.
_DRESSED_ID = re.compile(r"(\w+:\w+)\s*\([^()]*\)|[^:]*[(\[](\w+:\w+)[)\]]|(\d+)\.0")
# What programs write in a cell that has no value.
EMPTY = frozenset({"", "-", "na", "n/a", "<na>", "nan", "null", "none", "\\n"})


def looks_like_id(text: str) -> bool:
    return _CURIE.fullmatch(text.removeprefix("<")) is not None


def as_path(names: Sequence[str]) -> str:
    """The cell for a concept that is given by its levels. The first sign says that the path starts at the top."""
    return "".join(f" > {name}" for name in names if name).strip()


class Cells:
    def __init__(self, nodes: Nodes, options: ReadingOptions) -> None:
        self.nodes, self.names, self.triples, self.options = nodes, nodes.names, nodes.data, options
        self.base = options.base or DEFAULT_BASE
        self.new_prefixes: dict[str, str] = {}
        self._starts = {prefix.lower(): start for prefix, start in reversed(self.names.prefixes)}
        self._starts |= dict(reversed(self.names.prefixes))
        # The resources' names that turned out to be those of existing nodes.
        self._joined: dict[str, str] = {}
        self._concepts: dict[str, str] = {}
        self._start = minted(self.base)

    @cached_property
    def _tiers(self) -> list[Mask]:
        """Where a name is looked for: among live SKOS concepts, then live classes, then the deprecated."""
        nodes = self.nodes
        tiers = nodes.plain_concepts & ~nodes.deprecated, nodes.classes & ~nodes.deprecated, nodes.deprecated
        return [tier for tier in tiers if tier.any()]

    @cached_property
    def _any_concept(self) -> Mask:
        return np.logical_or.reduce([self.triples.mask(), *self._tiers])

    @cached_property
    def _live(self) -> Mask:
        return self._any_concept & ~self.nodes.deprecated

    @cached_property
    def _individuals(self) -> Mask | None:
        """The named nodes that a bare id may mean, if there are any."""
        found = self.nodes.individuals & self.nodes.described & ~self._any_concept
        return found if found.any() else None

    @cached_property
    def _instances(self) -> Mask:
        return self.triples.mask(self.nodes.instance_edges.sources)

    @cached_property
    def _first_equal(self) -> Ids:
        """For each term, the first of those that are stated to be the same concept."""
        equivalents = self.nodes.edges(OWL + "equivalentClass").within(self.nodes.ordinary)
        return Edges.join(equivalents, self.nodes.same_edges).groups(len(self.triples.terms))

    def notes(self) -> list[str]:
        if not self._joined:
            return []
        name, iri = next(iter(self._joined.items()))
        return [
            f"Took {counted(len(self._joined), 'id')} for nodes of the other sources, such as {name!r} for <{iri}>."
        ]

    @cached_property
    def predicate(self) -> str:
        if not self.options.annotation_property:
            return DCT + "subject"
        name = self.options.annotation_property[0]
        found = self.names.matches(name, self.triples.named & ~self._any_concept)
        return found[0] if len(found) == 1 else self._written_iri(name) or minted(self.base, name)

    def can_annotate(self, term: str) -> bool:
        return self.is_known(term) or (
            term in self.triples.ids and bool(self._instances[self.triples.ids[term]])
        )

    def is_known(self, term: str) -> bool:
        if term in self.triples.ids:
            return bool(self._any_concept[self.triples.ids[term]])
        return (
            term.startswith(OBO) and literal(term[len(OBO) :].replace("_", ":", 1)) in self._alternative_ids
        )

    @cached_property
    def _alternative_ids(self) -> set[str]:
        return set(self.triples.texts(self.triples.pairs(OBO_IN_OWL + "hasAlternativeId")[1]))

    def example(self) -> str:
        for iri in self.triples.texts(np.flatnonzero(self._tiers[0])[:1]) if self._tiers else ():
            return f"where the taxonomy has <{iri}>, {self.names.show(iri)}".removesuffix(f", {iri}")
        return (
            "and no other source holds a taxonomy. Give the ontology or thesaurus too. If this table holds it, "
            'name its "parent" or its "levels" in columns (--column). One column of paths can be the levels'
        )

    def known_in(self, cell: str) -> set[str]:
        """The concepts in a cell that the taxonomy has."""
        return set(filter(self.is_known, self.concepts(cell, strict=False)))

    def is_above(self, cell: str, others: Sequence[str]) -> bool:
        """Whether the concepts of the other cells all lie under one in this cell."""
        own, theirs = self.known_in(cell), set().union(*map(self.known_in, others))
        under = self.nodes.branch_edges.spread(self.nodes.only(*own))
        return own.isdisjoint(theirs) and bool(under[self.triples.find(*theirs)].all())

    def concept_lists(self, texts: list[str], builder: Builder) -> Sets:
        """The `concepts` of each cell, as the builder numbers them.

        A million lists are all different, but their items are few. So we split all the cells at once, and look
        up each item once. Only a cell with a doubtful item is read by itself.
        """
        start = "".join(texts[:_CELLS_AT_ONCE])
        separator = next((it for it in "|;, " if it in start), "|")
        distinct, codes = numbering(), [NO_ITEMS]
        for first in range(0, len(texts), _CELLS_AT_ONCE):
            items = separator.join(texts[first : first + _CELLS_AT_ONCE]).split(separator)
            codes.append(np.fromiter(map(distinct.__getitem__, items), np.int32, len(items)))
        sizes = np.fromiter(map(str.count, texts, repeat(separator)), np.int32, len(texts)) + 1
        cells = Sets.from_sizes(sizes, np.concatenate(codes))
        found = [self._of_item(item.strip(), separator) for item in distinct]
        if None in found:
            cells = self._with_whole_cells(cells, found, texts)
        used = np.zeros(len(found), bool)
        used[cells.items] = True
        lists = Sets.of(
            [builder.number(it if it and is_used else ()) for it, is_used in zip(found, used, strict=True)]
        )
        if (lists.sizes()[used] == 1).all():
            return Sets(cells.starts, lists.items[lists.starts[cells.items]])
        terms = lists.take(cells.items)
        return Sets(terms.starts[cells.starts], terms.items)

    def _with_whole_cells(self, cells: Sets, found: list[tuple[str, ...] | None], texts: list[str]) -> Sets:
        """A cell with a doubtful item gets one new item in place of its own. `found` gets its concepts."""
        is_doubtful = np.array([it is None for it in found], bool)[cells.items]
        is_whole = np.logical_or.reduceat(is_doubtful, cells.starts[:-1])
        kept, firsts = np.repeat(~is_whole, cells.sizes()), cells.starts[:-1][is_whole]
        kept[firsts], cells.items[firsts] = True, len(found) + np.arange(len(firsts))
        found += map(self.concepts, compress(texts, is_whole.tolist()))
        return cells.keep(kept)

    def _of_item(self, item: str, separator: str) -> tuple[str, ...] | None:
        """Its concepts, or None if it may be a piece of a longer name."""
        if separator in self._name_marks and not looks_like_id(item.strip(_BRACKETS)):
            return None
        terms = self.concepts(item)
        return terms if all(map(self.is_known, terms)) else None

    def concepts(self, cell: str, strict: bool = True, level: int = 0) -> tuple[str, ...]:
        """The concepts in a cell. One that is unknown stays as written, as an IRI or a literal."""
        if not (text := cell.strip()):
            return ()
        if found := self._concept(text, strict):
            return (found,)
        if text.lower() in EMPTY:
            return ()
        if (dressed := _DRESSED_ID.fullmatch(text)) and (
            found := self._concept("".join(dressed.groups("")), strict)
        ):
            return (found,)
        for deeper, separator in enumerate(_SEPARATORS[level:], level + 1):
            pieces = re.split(separator, text)
            if len(pieces) == 1 or (separator == r"\s+" and not all(map(looks_like_id, pieces))):
                continue
            if separator == "," and "," in self._name_marks:
                pieces = self._rejoined(pieces)
            terms = tuple(term for piece in pieces for term in self.concepts(piece, strict, deeper))
            # A comma may be part of a label that we do not know.
            if separator != "," or not all(map(is_literal, terms)):
                return terms
        # A catalogue ends its headings with a full stop.
        if (bare := text.strip(_BRACKETS).removesuffix(".")) != text:
            return self.concepts(bare, strict, len(_SEPARATORS))
        return (self._written_iri(text) or obo_iri(text) or literal(text),)

    def _rejoined(self, pieces: list[str]) -> list[str]:
        """The pieces, with those together again that make up a label with commas."""
        joined, start = [], 0
        while start < len(pieces):
            ends = range(min(start + _MOST_COMMAS + 1, len(pieces)), start + 1, -1)
            whole = (end for end in ends if self._concept(",".join(pieces[start:end]).strip(), strict=False))
            end = next(whole, start + 1)
            joined.append(",".join(pieces[start:end]))
            start = end
        return joined

    @cached_property
    def _name_marks(self) -> set[str]:
        """The separators that the name of some concept holds."""
        labels = self.triples.texts(self.triples.pairs(*LABELS, *OTHER_NAMES, SKOSXL + "literalForm")[1])
        text = "".join([*labels, *map(local_name, self.triples.texts(np.flatnonzero(self._any_concept)))])
        return {" ", *(mark for mark in "|;," if mark in text)}

    def _concept(self, text: str, strict: bool) -> str | None:
        if text not in self._concepts:
            # An id, or a list of ids, needs no index of labels.
            for iri in text, obo_iri(text) if text.partition(":")[0] not in self._starts else None:
                if iri and self.is_known(iri):
                    return iri
            if re.match(r"[^\s:]+:[^\s|;,]+\s*[|;,]\s*[^\s:]+:\S", text):
                return None
            # An instance of a concept can annotate too, but does not make its column look like one of concepts.
            tiers = [*self._tiers, self._instances] if strict and self._instances.any() else self._tiers
            among = next((tier for tier in tiers if self.names.matches(text, tier)), None)
            if among is None:
                return self._at_end_of(text, strict) if ">" in text else None
            try:
                self._concepts[text] = self._one(text, among, "concept")
            except SourceError:
                if strict:
                    raise
                return self.names.matches(text, self._any_concept)[0]
        return self._concepts[text]

    def _at_end_of(self, path: str, strict: bool) -> str | None:
        """The concept that a path such as "Tools > Saws > Other" leads to."""
        names = re.split(r"(?:^| )> " if "> " in path else ">", path)
        # For each concept that the path has reached, the one at which it began.
        reached: dict[int, int] | None = None
        for name in filter(str.strip, names):
            terms = self.triples.find(*self.names.matches(name, self._live)).tolist()
            reached = {
                term: term if reached is None else reached[parent]
                for term in terms
                for parent in ([term] if reached is None else self._parents[term].tolist())
                if reached is None or parent in reached
            }
        found = [it for it, first in (reached or {}).items() if not len(self._parents[first])] or list(
            reached or ()
        )
        if strict and found[1:]:
            raise SourceError(f"{path!r} is ambiguous: it leads to {len(found)} concepts.")
        return self.triples.terms[found[0]] if found else None

    @cached_property
    def _parents(self) -> Sets:
        return Sets.from_pairs(*self.nodes.all_edges, len(self.triples.terms))

    def _one(self, text: str, among: Mask, kind: str) -> str:
        try:
            return self.names.resolve(text, among, kind, lambda iri: self._first_equal[self.triples.ids[iri]])
        except TermError as error:
            raise SourceError(str(error)) from error

    def is_written_id(self, text: str) -> bool:
        return bool(self._written_iri(text) or obo_iri(text))

    def new_concept(self, text: str, is_name: bool) -> str:
        """The IRI that is written, or that of the concept so named in the other sources, or a new one."""
        if iri := self._written_iri(text) or obo_iri(text):
            return iri
        for among in self._joinable if is_name and not text.isdecimal() else ():
            if self.names.matches(text, among):
                return self._joined.setdefault(text, self._one(text, among, "concept"))
        return self.concept_at(text)

    def concept_at(self, *path: str) -> str:
        # Concepts have a namespace of their own, since an item may have the same id as a category.
        return minted(self.base, "concept", *path)

    @cached_property
    def _joinable(self) -> list[Mask]:
        """The concepts, and then the nodes that the other sources only point at."""
        return [it for it in (*self._tiers, self.nodes.individuals & ~self.nodes.described) if it.any()]

    def resources(self, texts: list[str]) -> list[str]:
        if self._individuals is not None:
            return list(map(self._resource, texts))
        return [self._start + text if IS_PLAIN(text) else self._resource(text) for text in texts]

    def _resource(self, text: str) -> str:
        """The IRI that is written, or that of the node so named in the other sources, or a new one."""
        if iri := self._written_iri(text):
            return iri
        if self._individuals is not None and self.names.matches(text, self._individuals):
            return self._joined.setdefault(text, self._one(text, self._individuals, "resource"))
        if not (curie := _CURIE.fullmatch(text)) or not curie[1]:
            return minted(self.base, text)
        prefix, local = curie.groups()
        if (iri := obo_iri(text)) and iri in self.triples.ids:
            return iri
        if prefix not in self.new_prefixes:
            self.new_prefixes[prefix] = _DATABASES.get(prefix.lower()) or minted(self.base, prefix) + "/"
        return valid_iri(self.new_prefixes[prefix] + local, self.base)

    def _written_iri(self, text: str) -> str | None:
        text = text[1:-1] if text.startswith("<") and text.endswith(">") else text
        if text in self.triples.ids and self.triples.named[self.triples.ids[text]]:
            return text
        if _IRI.match(text):
            return valid_iri(text, self.base)
        curie = _CURIE.fullmatch(text)
        start = curie and (self._starts.get(curie[1]) or self._starts.get(curie[1].lower()))
        return valid_iri(start + curie[2], self.base) if curie and start else None
