"""Stored AF and CF weights cannot always be counted again. Keep those, and never write over them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from ..errors import OptionError, WeightsError, warn
from ..extract.extraction import Extraction
from ..extract.rules import TODAY
from ..extract.stored_weights import WeightsReader, has_weights
from ..extract.strays import is_stray
from ..measures.weightings import COUNTED_WEIGHTINGS
from ..rdf.names import Names
from ..rdf.namespaces import SEMSIM
from ..rdf.stored import Row, number_of, weight_properties, weighting_node
from ..rdf.terms import literal
from ..rdf.triples import Triples
from ..search.losses import losses

# Virtuoso and rdflib round a weight to 6 or 7 digits.
_ROUNDING = 1e-5
# What the counted values follow from.
_INPUTS = "formatVersion", "taxonomyFingerprint", "annotationFingerprint"


def for_writing(extraction: Extraction) -> Extraction:
    """The same sources, with those stored weights set aside that are to be counted again."""
    kept = [
        it for it in extraction.stored_weightings if is_precious(extraction.weighing.reader(it), extraction)
    ]
    return _with_only(extraction, kept)


def _with_only(extraction: Extraction, kept: list[str]) -> Extraction:
    """The same sources with only these stored weights. With none, they are read by today's rules."""
    rules = extraction.rules if kept else TODAY
    if (kept, rules) == (extraction.stored_weightings, extraction.rules):
        return extraction
    changed = Extraction(extraction.reading, extraction.options, rules, kept)
    warn_of_further_losses(extraction, changed)
    return changed


def warn_of_further_losses(loaded: Extraction, changed: Extraction) -> None:
    for message in losses(changed):
        if message not in losses(loaded):
            warn(message)


def is_precious(reader: WeightsReader, extraction: Extraction) -> bool:
    """Whether a full run on these sources keeps the weights."""
    return bool(_why_precious(reader, extraction, len(extraction.corpus.resources)))


def refuse_to_lose(old: Triples, extraction: Extraction, written: list[str], place: str) -> None:
    """Raise if a target's triples, `old`, have weights that are neither written again nor safe to replace."""
    names = Names(old)
    for weighting in filter(lambda it: has_weights(names, it), COUNTED_WEIGHTINGS):
        cause: str | None = "that these sources cannot give again"
        if weighting in written:
            reader = WeightsReader(names, extraction.corpus.taxonomy, weighting)
            resources = len(extraction.corpus.resources)
            if weighting in extraction.stored_weightings:
                kept = extraction.weighing.reader(weighting)
                if _is_within(reader, kept):
                    continue
                resources = kept.count("resourceCount") or resources
            cause = _why_precious(reader, extraction, resources)
        if cause:
            raise OptionError(
                f"{place} holds {weighting.upper()} weights {cause}, and they would be lost. "
                "Read them as a source to keep them, or replace them with force=True (--force)."
            )


def with_fingerprint(rows: Iterable[Row], weighting: str) -> list[Row]:
    """Freshly counted weights, with a fingerprint by which a later run can tell that they were edited."""
    rows, ic_property = list(rows), weight_properties(weighting)[1]
    fingerprint = _fingerprint(number_of(value) for _, predicate, value in rows if predicate == ic_property)
    return [(weighting_node(weighting), SEMSIM + "icFingerprint", literal(fingerprint)), *rows]


def _why_precious(reader: WeightsReader, extraction: Extraction, resources: int) -> str | None:
    """Why weights that are counted on so many resources may not replace these, if they may not."""
    if not reader.recorded("annotationFingerprint"):
        return "that annotate did not count"
    if is_stray(resources, counted_on := reader.count("resourceCount") or 1):
        return f"that were counted on far more resources ({counted_on:,}) than these sources give ({resources:,})"
    if _shows_edit(reader) or _differs_from_recount(reader, extraction):
        return "that were changed after annotate wrote them"
    return None


def _shows_edit(reader: WeightsReader) -> bool:
    """Whether the weights show an edit by themselves, whatever has become of their corpus and taxonomy."""
    # The output of several runs, as in two graphs of a store, disagrees without any edit.
    if any(len(reader.recorded(it)) > 1 for it in _INPUTS):
        return False
    weights, ics = (_values(reader, it) for it in weight_properties(reader.weighting))
    if weights.keys() != ics.keys() or not all(
        math.isclose(weight, math.exp(-abs(ic)), rel_tol=_ROUNDING)
        for concept in ics
        for ic in ics[concept]
        for weight in weights[concept]
    ):
        return True
    # Deleting a concept takes its weights along, which is no edit of the others.
    if len(ics) < (reader.count("conceptCount") or 0):
        return False
    return bool(reader.recorded("icFingerprint") - {_fingerprint(map(min, ics.values()))})


def _differs_from_recount(reader: WeightsReader, extraction: Extraction) -> bool:
    """Whether the weights were counted on just this corpus, and yet are not what counting gives."""
    weighing = extraction.weighing
    recorded = list(map(reader.recorded, _INPUTS))
    if recorded != [
        {str(extraction.rules.format_version)},
        {reader.taxonomy.fingerprint},
        {weighing.fingerprint},
    ]:
        return False
    try:
        return not np.allclose(reader.read().weights.ic, weighing.computed(reader.weighting).ic, atol=1e-6)
    except WeightsError:
        return True


def _is_within(some: WeightsReader, others: WeightsReader) -> bool:
    """Whether `others` has each value of `some`. A store may spell a number in its own way."""
    for predicate in weight_properties(some.weighting):
        known = _values(others, predicate)
        for concept, values in _values(some, predicate).items():
            for value in values:
                if not any(math.isclose(value, it, rel_tol=_ROUNDING) for it in known[concept]):
                    return False
    return True


def _values(reader: WeightsReader, predicate: str) -> defaultdict[str, list[float]]:
    values = defaultdict(list)
    for concept, term in zip(*map(reader.triples.texts, reader.triples.pairs(predicate)), strict=True):
        values[concept].append(number_of(term))
    return values


def _fingerprint(ics: Iterable[float]) -> str:
    """Files hold this, so it must never change. It outlasts a store's rounding and the renaming of a concept."""
    return blake2b(" ".join(sorted(f"{abs(ic):.6f}" for ic in ics)).encode(), digest_size=16).hexdigest()
