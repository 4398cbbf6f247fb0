"""Check a vocabulary for redundant definitions, and suggest its terms for a new definition."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from rdflib import Graph, URIRef

from ..errors import OptionError, SourceError
from ..extract.extraction import Extraction
from ..extract.loading import extract
from ..extract.tables.roles import checked_columns
from ..measures.keywords import suggesting_options
from ..rdf.iris import DEFAULT_BASE, is_valid
from ..rdf.terms import Term, Terms
from ..rdf.triples import Mask
from ..read.formats.frames import is_frame
from ..support.progress import Progress, quietly
from .classifier import CONTRADICTION_FACTOR, Classifier, File
from .encoder import chosen_encoder
from .entries import Entries, Entry, is_glossary, proposal, read_proposals
from .index import Description, Index, contrasting
from .weights import Evidence, Values, shipped, weigh

_SUGGESTION_SHORTLIST = 50
_NOT_FOR_READING = ("self", "sources", "classifier", "encoder", "progress", "columns")


class Duplicate(NamedTuple):
    """Two concepts that probably mean the same, as `Vocabulary.check` lists them.

    Attributes:
        a, b: The concepts, each with the definition that matched.
        score: How likely they are to mean the same, from 0 to 1.

    >>> from semsim_rdf.definitions import Vocabulary
    >>> a, b, score = Vocabulary("ontologies/glossary.ttl").check()[0]
    >>> a.label, b.label, score > 0.5
    ('urban transition', 'urbanization', True)
    """

    a: Entry
    b: Entry
    score: float


class Suggestion(NamedTuple):
    """An existing concept for a new definition, as `Vocabulary.suggest` lists it.

    Attributes:
        iri: The concept.
        label: Its label, or else its local name.
        definition: The one of its definitions that matched. It is empty if the concept has none.
        score: How likely the proposal is to mean the same, from 0 to 1.

    >>> from semsim_rdf.definitions import Vocabulary
    >>> best = Vocabulary("ontologies/glossary.ttl").suggest("goods paid by the bride's family at marriage")[0]
    >>> best.iri
    rdflib.term.URIRef('http://example.org/glossary/dowry')
    """

    iri: URIRef
    label: str
    definition: str
    score: float


class Proposal(NamedTuple):
    """A proposed term with the existing concepts that it may repeat, as `Vocabulary.suggest_all` lists it.

    Attributes:
        term, definition: What was proposed. One of them may be empty.
        suggestions: The existing concepts, best first. There are none if the proposal seems to be new.

    >>> from semsim_rdf.definitions import Vocabulary
    >>> Vocabulary("ontologies/glossary.ttl").suggest_all([("basalt", "a rock formed from cooled lava")])
    [Proposal(term='basalt', definition='a rock formed from cooled lava', suggestions=[])]
    """

    term: str
    definition: str
    suggestions: list[Suggestion]


class Vocabulary:
    """The definitions of an ontology, a thesaurus or a glossary.

    Args:
        sources: Models, glossaries (CSV, TSV, workbooks or frames), or anything else that `semsim_rdf.load` reads.
        classifier: A `Classifier`, or the file of one, that you have trained. It then scores each pair of
            definitions, from their texts alone.
        encoder: The sentence encoder, as a folder or a name on Hugging Face. The default is
            SEMSIM_RDF_ENCODER, or else that of the classifier.
        language: The language of definitions and labels. The default is that of a given model, or else "en".
        root: Keep only this concept's branch, or this SKOS scheme.
        base: The base of relative IRIs, and of the IRIs that a glossary's terms get.
        columns: The columns of a glossary, by header or number, as in {"term": "Begriff", "definition": 3}.
        cache: Keep embeddings, and what was read from large files, for the next run.
        annotation_property, hierarchy_property, evidence, exclude_evidence, graphs, prefixes, reason,
            stored_weights, ignore_missing_imports, allow_network: As for `semsim_rdf.load`.
        progress: Is called with the steps of long work, their number and a description, and returns the steps.

    Attributes:
        entries: An `Entry` for each definition, sorted by IRI.
        encoder: The sentence encoder. It has a `name`.

    >>> from semsim_rdf.definitions import Vocabulary
    >>> len(Vocabulary("ontologies/glossary.ttl").entries)
    12
    >>> [entry.label for entry in Vocabulary("ontologies/glossary.ttl", language="de").entries]
    ['Stigma', 'Makel']
    """

    @suggesting_options
    def __init__(
        self,
        *sources: str | os.PathLike[str] | Graph | Any,
        classifier: Classifier | File | None = None,
        encoder: File | None = None,
        language: str | None = None,
        root: Term | None = None,
        base: str | None = None,
        columns: Mapping[str, Any] | None = None,
        cache: bool = True,
        annotation_property: Terms | None = None,
        hierarchy_property: Terms | None = None,
        evidence: str | Iterable[str] | None = None,
        exclude_evidence: str | Iterable[str] | None = None,
        graphs: Terms | None = None,
        prefixes: Mapping[str, str] | None = None,
        reason: bool = False,
        stored_weights: bool = True,
        ignore_missing_imports: bool = False,
        allow_network: bool = False,
        progress: Progress = quietly,
    ) -> None:
        options = {name: value for name, value in locals().items() if name not in _NOT_FOR_READING}
        if isinstance(classifier, Classifier):
            if encoder is not None:
                raise OptionError("A Classifier brings its own encoder. Leave out encoder=.")
        elif classifier or os.environ.get("SEMSIM_RDF_CLASSIFIER"):
            classifier = Classifier.load(classifier, encoder)
        self._given = classifier if isinstance(classifier, Classifier) else None
        self.encoder = self._given.encoder if self._given else chosen_encoder(encoder)
        self._cache, self._progress = cache, progress
        given: tuple[Any, ...] = sources
        glossaries = list(filter(is_glossary, given))
        known = [it.extraction for it in given if _is_model(it)]
        others = [it for it in given if not _is_model(it) and not is_glossary(it)]
        if columns and not glossaries:
            raise OptionError("columns names the columns of a glossary, and no source is one.")
        if others or not sources:
            known.append(extract(others, options))
        language = language or (known[0].options.language if known else "en")
        self._stated = Entries(language)
        for it in known:
            self._stated.add_extraction(it)
        if not is_valid(base := base or DEFAULT_BASE):
            raise OptionError(
                f"The base of a glossary must be an IRI such as https://example.org/, not {base!r}."
            )
        for glossary in glossaries:
            self._stated.add_glossary(glossary, base, checked_columns(columns or {}))
        self.prefixes = [prefix for it in known for prefix in it.names.prefixes]
        self.entries = sorted(
            {entry for found in self._stated.by_iri.values() for entry in found}, key=_order
        )
        if not self.entries:
            found = ", ".join(sorted(self._stated.other_languages))
            raise SourceError(
                f"The sources have no definitions in the language {language!r}. Choose one of theirs: {found}."
                if found
                else "The sources have no definitions (skos:definition, IAO:0000115, rdfs:comment)."
            )

    @cached_property
    def classifier(self) -> Classifier:
        """The `Classifier` for pairs of bare texts: the one that was given, or else the default.

        >>> from semsim_rdf.definitions import Vocabulary
        >>> Vocabulary("ontologies/glossary.ttl").classifier.score("A road vehicle.", "a road vehicle")
        1.0
        """
        return self._given or Classifier.load(encoder=self.encoder.name)

    def check(self, threshold: float = 0.5, *, shortlist: int = 5, related: bool = False) -> list[Duplicate]:
        """The pairs of concepts that probably mean the same, best first.

        Args:
            threshold: Leave out pairs with a lower score.
            shortlist: Compare each definition with this many of its nearest neighbours.
            related: Also list the pairs that are alike by design: a concept and its ancestor, opposites,
                variants such as "Ulna fracture" and "Radius fracture", and stated equivalents.

        >>> from semsim_rdf.definitions import Vocabulary
        >>> sorted((a.label, b.label) for a, b, score in Vocabulary("ontologies/glossary.ttl").check())
        [('ambivalence', 'mixed feelings'), ('stigma', 'taint'), ('urban transition', 'urbanization')]
        """
        _check_limits(threshold, shortlist=shortlist)
        rows, evidence = self._index.pairs(shortlist)
        pairs = [sorted((self._terms[a], self._terms[b]), key=_order) for a, b in rows]
        if not related:
            kept = ~self._by_design(pairs, evidence)
            pairs, evidence = list(compress(pairs, kept)), {name: it[kept] for name, it in evidence.items()}
        scores = self._scores("check", evidence, [(a.definition, b.definition) for a, b in pairs])
        best: dict[tuple[URIRef, URIRef], Duplicate] = {}
        for row in _ranked(scores, threshold):
            a, b = pairs[row]
            best.setdefault((a.iri, b.iri), Duplicate(a, b, float(scores[row])))
        return list(best.values())

    def suggest(
        self, text: str | None = None, k: int = 5, *, term: str | None = None, threshold: float = 0.5
    ) -> list[Suggestion]:
        """The existing concepts that a proposed term probably repeats, best first.

        Args:
            text: The proposed definition.
            k: The most concepts to list.
            term: The proposed name. Give the name, the definition, or best of all both.
            threshold: Leave out concepts with a lower score.

        >>> from semsim_rdf.definitions import Vocabulary
        >>> vocabulary = Vocabulary("ontologies/glossary.ttl")
        >>> [it.label for it in vocabulary.suggest("goods paid by the bride's family at marriage")]
        ['dowry']
        >>> [it.label for it in vocabulary.suggest(term="Rituals")]
        ['ritual']
        >>> vocabulary.suggest("a rock formed from cooled lava", term="basalt")
        []
        """
        return self.suggest_all([(term, text)], k, threshold=threshold)[0].suggestions

    def suggest_all(
        self,
        proposals: File | Iterable[tuple[str | None, str | None]] | Any,
        k: int = 5,
        *,
        threshold: float = 0.5,
    ) -> list[Proposal]:
        """What `suggest` finds for each of many proposals, in their order.

        Args:
            proposals: Tuples (term, definition), or a frame or the path of a table with those columns.
            k: The most concepts to list for each.
            threshold: Leave out concepts with a lower score.

        >>> from semsim_rdf.definitions import Vocabulary
        >>> proposals = [("portion", "goods paid by the bride's family at marriage"), ("basalt", None)]
        >>> for term, _, suggestions in Vocabulary("ontologies/glossary.ttl").suggest_all(proposals):
        ...     print(term, [it.label for it in suggestions])
        portion ['dowry']
        basalt []
        """
        _check_limits(threshold, k=k)
        if isinstance(proposals, str | os.PathLike) or is_frame(proposals):
            given = read_proposals(proposals)
        else:
            given = list(map(_proposal, proposals))
        found = []
        for new, (rows, evidence) in zip(
            given, self._index.candidates(given, k + _SUGGESTION_SHORTLIST), strict=True
        ):
            near = [self._terms[row] for row in rows]
            scores = self._scores("suggest", evidence, [(new.definition, it.definition) for it in near])
            best: dict[URIRef, Suggestion] = {}
            for row in _ranked(scores, threshold):
                iri, label, definition = near[row]
                best.setdefault(iri, Suggestion(iri, label, definition, float(scores[row])))
            found.append(Proposal(new.label, new.definition, list(best.values())[:k]))
        return found

    @cached_property
    def _terms(self) -> list[Entry]:
        return self.entries + self._stated.undefined()

    @cached_property
    def _index(self) -> Index:
        return Index(list(map(self._stated.describe, self._terms)), self.encoder, self._cache, self._progress)

    def _scores(self, task: str, evidence: Evidence, texts: list[tuple[str, str]]) -> Values:
        scores, defined = weigh(evidence, shipped()[task]), evidence["undefined"] == 0
        if task == "suggest":
            scores[contrasting(evidence)] *= CONTRADICTION_FACTOR
        if self._given and not self._given.trees.is_shipped:
            # Only the vocabulary's own texts are worth keeping.
            keep, progress = (self._cache, self._progress) if task == "check" else (False, quietly)
            scores[defined] = self._given.scores(compress(texts, defined), cache=keep, progress=progress)
        return scores

    def _by_design(self, pairs: list[list[Entry]], evidence: Evidence) -> Mask:
        """Which pairs the vocabulary tells apart, or already states to be the same."""
        ancestors, iris = cache(self._stated.ancestors), [(str(a.iri), str(b.iri)) for a, b in pairs]
        under = np.array([b in ancestors(a) for a, b in iris], bool)
        over = np.array([a in ancestors(b) for a, b in iris], bool)
        equal = np.array([b in self._stated.equals.get(a, ()) for a, b in iris], bool)
        return (
            equal | (under & over) | ((under | over) & (evidence["identical"] == 0)) | contrasting(evidence)
        )


def _proposal(pair: Any) -> Description:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise OptionError(f"A proposal is a term and a definition, not {pair!r}.")
    return proposal(*pair)


def _is_model(source: Any) -> bool:
    return isinstance(getattr(source, "extraction", None), Extraction)


def _order(entry: Entry) -> tuple[str, str, str]:
    return str(entry.iri), entry.definition, entry.label


def _ranked(scores: Values, threshold: float) -> list[int]:
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= threshold)].tolist()


def _check_limits(threshold: float, **counts: int) -> None:
    if not 0 <= threshold <= 1:
        raise OptionError(f"The threshold is a score, from 0 to 1, not {threshold}.")
    for name, count in counts.items():
        if not isinstance(count, int) or count < 1:
            raise OptionError(f"{name} must be a whole number from 1 upwards, not {count!r}.")
