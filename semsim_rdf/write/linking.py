"""Which links to write, and the record of them from which a later run tells what has changed."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ..errors import OptionError
from ..extract.extraction import Extraction
from ..measures.settings import settings_from, settings_from_strings, spelt
from ..rdf.stored import DIGEST_OF, LINKING, RECORDS, Row
from ..rdf.terms import as_text, literal, split_literal
from ..search.arguments import checked_limits, several
from ..search.choosing import chosen_for_search, comparer_for
from ..search.comparer import Candidates, Comparer, Hit
from ..support.progress import Progress
from ..version import VERSION

Neighbors = Iterable[tuple[str, list[Hit]]]


class Record(NamedTuple):
    """How the stored links were chosen, and what they are."""

    k: int
    method: str
    among: str | list[str] | None
    min_score: float
    # A hash of all that a list of neighbours rests on, apart from the resources.
    basis: str
    links: int
    # The sum of the links' hashes, which an update can adjust without reading them all.
    checksum: int

    def row(self) -> Row:
        text = json.dumps(self._asdict(), ensure_ascii=False)
        return RECORDS + _hash(text), LINKING, literal(text)

    @classmethod
    def among_rows(cls, rows: Sequence[Row]) -> "Record | None":
        """None unless there is just one, and nobody has edited it."""
        try:
            (row,) = rows
            record = cls(**json.loads(split_literal(row[2]).text))
        except (ValueError, TypeError):
            return None
        return record if record.row()[0] == row[0] else None


def checksum(links: Mapping[str, float], start: int = 0, less: Mapping[str, float] | None = None) -> int:
    """Of links with their scores, which a store may round."""
    more, fewer = (
        sum(int(_hash(f"{link} {score:.6f}"), 16) for link, score in it.items()) for it in (links, less or {})
    )
    return (start + more - fewer) % 2**53


class Request(NamedTuple):
    """What the caller has said about links."""

    k: int
    among: Any
    min_score: float
    options: Mapping[str, Any]
    scheduler: Any
    progress: Progress

    def check(self) -> None:
        if self.k is not None and (not isinstance(self.k, Integral) or self.k < 0):
            raise OptionError(f"links must be a whole number from 0 upwards, not {self.k!r}.")
        settings_from(self.options)
        if not self.k and (self.among is not None or self.min_score or self.options.get("measure")):
            raise OptionError(
                "A measure, among and min_score choose links. Ask for some with links= (--links K)."
            )

    def linking(self, extraction: Extraction) -> "Linking | None":
        if self.k:
            return Linking(chosen_for_search(extraction, self.options), self)
        extraction.require_taxonomy()
        return None

    def repeating(self, record: Record, extraction: Extraction) -> "Linking":
        """The search that gave the stored links."""
        if any(value is not None for value in self.options.values()):
            raise OptionError(
                "Without links= (--links K), an update repeats the options of the stored links: "
                f"{record.method}. To choose others, give links= too."
            )
        measure, *options = record.method.split()
        comparer, among = comparer_for(extraction, settings_from_strings(measure, options)), record.among
        if isinstance(among, list):
            among = [iri for iri in among if comparer.find(iri) is not None]
        return Linking(comparer, self._replace(k=record.k, among=among, min_score=record.min_score))


class Linking:
    """The search for each resource's `k` nearest."""

    def __init__(self, comparer: Comparer, request: Request) -> None:
        k, among, min_score, _, self._scheduler, self._progress = request
        self.comparer = comparer
        self.sources = comparer.everything
        self.among: str | list[str] | None = as_text(among)
        if self.among is None and among is not None:
            self.among = sorted(set(map(comparer.resolve, several(among))))
        self.targets = comparer.candidates(self.among)
        self.k, self.min_score = checked_limits(k, min_score, len(self.targets.iris))
        self.method = method_of(comparer)

    def neighbors(self, of: Iterable[str] | None = None) -> Neighbors:
        sources = self.sources if of is None else self._some(of)
        found = self.comparer.neighbors(self.k, self.among, self.min_score, self._scheduler, sources)
        return self._progress(found, len(sources.iris), "Linking") if sources.iris else ()

    def best_scores(self, of: Iterable[str], among: list[str]) -> Iterator[tuple[str, float]]:
        """For each source that could be linked to any of `among`, its best score there."""
        found = self.comparer.neighbors(1, among, self.min_score, None, self._some(of))
        return ((str(source), hits[0].score) for source, hits in found if hits)

    def record(self, links: int, checksum: int) -> Record:
        return Record(self.k, self.method, self.among, self.min_score, self.basis, links, checksum)

    @cached_property
    def basis(self) -> str:
        extraction, settings = self.comparer.extraction, self.comparer.settings
        parts = [VERSION, self.k, self.method, self.min_score]
        if extraction.has_taxonomy:
            # A store may round the weights.
            ic = extraction.weighing.weights(settings.weighting).ic if settings.uses_ic else np.empty(0)
            parts += [extraction.corpus.taxonomy.fingerprint, np.rint(ic * 1e9).astype(int).tolist()]
        return _hash(repr(parts))

    @cached_property
    def digests(self) -> list[Row]:
        """A node for each resource, whose name changes with its set, and with whether it is a source or a target.

        Only sets of concepts have these, since other scores rest on more than the two things compared.
        """
        if self.comparer.settings.row.compares != "sets":
            return []
        said: dict[str, list[Any]] = {}
        for role, (iris, sets) in enumerate((self.sources, self.targets)):
            weights, starts, items = sets.weights, sets.starts.tolist(), sets.items.tolist()
            shares = [1.0] * len(items) if weights is None else weights.tolist()
            for iri, start, end in zip(iris, starts, starts[1:], strict=False):
                # Weights of 1 are as none, so that the first weighted resource does not change all others.
                own = shares[start:end]
                said.setdefault(iri, [iri]).append((role, items[start:end], set(own) != {1.0} and own))
        return [(RECORDS + _hash(repr(it)), DIGEST_OF, iri) for iri, it in said.items()]

    def _some(self, iris: Iterable[str]) -> Candidates:
        return self.sources.take([self.comparer.places[it] for it in sorted(iris)])


def method_of(comparer: Comparer) -> str:
    """The measure, and the options that its scores depend on, as the SPARQL functions take them."""
    settings, extraction = comparer.settings, comparer.extraction
    options: dict[str, Any] = settings.changes() | {
        "weighting": None,
        "norm": settings.row.uses_norm and settings.norm,
    }
    if settings.uses_ic and extraction.has_taxonomy:
        options["weighting"] = settings.weighting or extraction.weighing.default
    find = extraction.nodes.find_properties
    options["exclude_properties"] = tuple(sorted(set(find(settings.exclude_properties))))
    options["properties"] = (
        dict(sorted(zip(find(settings.properties), settings.property_weights, strict=True)))
        if settings.property_weights
        else tuple(sorted(set(find(settings.properties))))
    )
    given = [name for name in settings._fields if options.get(name) or isinstance(options.get(name), float)]
    return " ".join([settings.measure, *(f"{name}={spelt(options[name])}" for name in given)])


def _hash(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()
