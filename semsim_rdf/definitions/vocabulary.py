"""Check a vocabulary for redundant definitions, and suggest its terms for a new definition."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rdflib import Graph, URIRef

from ..errors import OptionError, SourceError
from ..extract.extraction import Extraction
from ..extract.loading import extract
from ..extract.tables.roles import checked_columns
from ..measures.keywords import suggesting_options
from ..rdf.iris import DEFAULT_BASE, is_valid
from ..rdf.terms import Term, Terms
from ..support.progress import Progress, quietly
from .classifier import Classifier, File, as_definition
from .distinctions import Distinctions
from .encoder import unit
from .entries import Entries, Entry, is_glossary

_BLOCK_CELLS = 1 << 22
_SUGGESTION_SHORTLIST = 50
_NOT_FOR_READING = ("self", "sources", "classifier", "encoder", "progress", "columns")


class Duplicate(NamedTuple):
    """Two concepts that probably mean the same, as `Vocabulary.check` lists them.

    Attributes:
        a, b: The concepts, each with the definition that matched.
        score: The probability that they mean the same.

    >>> from semsim_rdf.definitions import Vocabulary
    >>> a, b, score = Vocabulary("ontologies/glossary.ttl").check()[0]
    >>> a.label, b.label, score > 0.5
    ('stigma', 'taint', True)
    """

    a: Entry
    b: Entry
    score: float


class Suggestion(NamedTuple):
    """An existing concept for a new definition, as `Vocabulary.suggest` lists it.

    Attributes:
        iri: The concept.
        label: Its label, or else its local name.
        definition: The one of its definitions that matched.
        score: The probability that the new definition means the same.

    >>> from semsim_rdf.definitions import Vocabulary
    >>> best = Vocabulary("ontologies/glossary.ttl").suggest("goods paid by the bride's family at marriage")[0]
    >>> best.iri
    rdflib.term.URIRef('http://example.org/glossary/dowry')
    """

    iri: URIRef
    label: str
    definition: str
    score: float


class Vocabulary:
    """The definitions of an ontology, a thesaurus or a glossary.

    Args:
        sources: Models, glossaries (CSV, TSV, workbooks or frames), or anything else that `semsim_rdf.load` reads.
        classifier: A `Classifier`, or the file of one, to use in place of the default.
        encoder: The sentence encoder, as for `Classifier.load`.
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
        classifier: The `Classifier` that scores the pairs.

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
        if not isinstance(classifier, Classifier):
            classifier = Classifier.load(classifier, encoder)
        elif encoder is not None:
            raise OptionError("A Classifier brings its own encoder. Leave out encoder=.")
        self.classifier, self._cache, self._progress = classifier, cache, progress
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

    def check(self, threshold: float = 0.5, *, shortlist: int = 5, related: bool = False) -> list[Duplicate]:
        """The pairs of concepts that probably mean the same, best first.

        Args:
            threshold: Leave out pairs with a lower probability.
            shortlist: Compare each definition with this many of its nearest neighbours.
            related: Also list the pairs that are alike by design: a concept and its ancestor, opposites,
                variants such as "Ulna fracture" and "Radius fracture", and stated equivalents.

        >>> from semsim_rdf.definitions import Vocabulary
        >>> sorted((a.label, b.label) for a, b, score in Vocabulary("ontologies/glossary.ttl").check())
        [('ambivalence', 'mixed feelings'), ('stigma', 'taint'), ('urban transition', 'urbanization')]
        """
        _check_limits(threshold, shortlist=shortlist)
        distinctions, entries = Distinctions(self._stated), self.entries
        near = (
            (entries[first], entries[second]) for first, second in sorted(set(self._near_pairs(shortlist)))
        )
        pairs = [(a, b) for a, b in near if a.iri != b.iri and (related or not distinctions.settled(a, b))]
        texts = [(a.definition, b.definition) for a, b in pairs]
        scores = self.classifier.scores(texts, cache=self._cache, progress=self._progress)
        best: dict[tuple[URIRef, URIRef], Duplicate] = {}
        for row in _ranked(scores, threshold):
            a, b = pairs[row]
            best.setdefault((a.iri, b.iri), Duplicate(a, b, float(scores[row])))
        return list(best.values())

    def suggest(self, text: str, k: int = 5, *, threshold: float = 0.5) -> list[Suggestion]:
        """The existing concepts that a new definition probably describes, best first.

        Args:
            text: The new definition.
            k: The most concepts to list.
            threshold: Leave out concepts with a lower probability.

        >>> from semsim_rdf.definitions import Vocabulary
        >>> vocabulary = Vocabulary("ontologies/glossary.ttl")
        >>> [it.label for it in vocabulary.suggest("goods paid by the bride's family at marriage")]
        ['dowry']
        >>> vocabulary.suggest("a rock formed from cooled lava")
        []
        """
        _check_limits(threshold, k=k)
        text = as_definition(text)
        cosines = self._vectors @ unit(self.classifier.encoder.embed([text])[0][0])
        near = [self.entries[row] for row in sorted(np.argsort(-cosines)[: k + _SUGGESTION_SHORTLIST])]
        scores = self.classifier.scores([(text, entry.definition) for entry in near])
        best: dict[URIRef, Suggestion] = {}
        for row in _ranked(scores, threshold):
            iri, label, definition = near[row]
            best.setdefault(iri, Suggestion(iri, label, definition, float(scores[row])))
        return list(best.values())[:k]

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        texts = [entry.definition for entry in self.entries]
        return unit(
            np.array([it[0] for it in self.classifier.encoder.embed(texts, self._cache, self._progress)])
        )

    def _near_pairs(self, shortlist: int) -> Iterator[tuple[int, int]]:
        vectors = self._vectors
        size = max(1, _BLOCK_CELLS // len(vectors))
        for start in range(0, len(vectors), size):
            cosines = vectors[start : start + size] @ vectors.T
            rows = np.arange(len(cosines))
            nearest = rows + start
            for _ in range(min(shortlist, len(vectors) - 1)):
                cosines[rows, nearest] = -np.inf
                nearest = cosines.argmax(axis=1)
                yield from zip(*np.sort([rows + start, nearest], axis=0).tolist(), strict=True)


def _is_model(source: Any) -> bool:
    return isinstance(getattr(source, "extraction", None), Extraction)


def _order(entry: Entry) -> tuple[str, str, str]:
    return str(entry.iri), entry.definition, entry.label


def _ranked(scores: NDArray[np.float64], threshold: float) -> list[int]:
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= threshold)].tolist()


def _check_limits(threshold: float, **counts: int) -> None:
    if not 0 <= threshold <= 1:
        raise OptionError(f"The threshold is a probability, from 0 to 1, not {threshold}.")
    for name, count in counts.items():
        if not isinstance(count, int) or count < 1:
            raise OptionError(f"{name} must be a whole number from 1 upwards, not {count!r}.")
