"""Score with the weights that a target holds, and tell how far the annotations have moved away from them."""

from dataclasses import replace

import numpy as np

from ..errors import OptionError, WeightsError
from ..extract.choices import with_recorded_choices
from ..extract.extraction import Extraction
from ..extract.stored_weights import WeightsReader
from ..measures.weightings import BLEND, COUNTED_WEIGHTINGS, af_share, blend
from ..rdf.building import extended
from ..rdf.names import Names
from ..rdf.namespaces import SEMSIM
from ..rdf.stored import our_rows
from ..rdf.terms import split_literal
from ..rdf.triples import Triples
from ..read import Sources
from .keeping import is_precious, warn_of_further_losses

# The ACM papers drift this far when their number doubles, and a full run then changes 2% of their neighbours.
MUCH_DRIFT = 0.05
FULL_RUN = "Run annotate without update=True (--update), to compute the weights and all links again."


def with_weights(extraction: Extraction, weights: Triples, place: str) -> Extraction:
    """The same sources with these weights in place of any that they hold, read as the weights record."""
    reading = extraction.reading
    # With that fingerprint, any new resource would give a warning. `drift` tells when one is due.
    unmarked = weights.without(weights.mask(weights.find(SEMSIM + "annotationFingerprint")))
    triples = extended(reading.triples.where(~our_rows(reading.triples)), unmarked)
    rows = reading.table_rows
    rows = None if rows is None else replace(rows, terms=triples.terms)
    reading = replace(reading, triples=triples, table_rows=rows)
    given = replace(extraction.options, stored_weights=True)
    options, rules = with_recorded_choices(Sources(reading, [{}] if rows else [], given, []))
    _refuse_other_reading(extraction, weights, place)
    changed = Extraction(reading, options, rules)
    recorded = _recorded(weights, "taxonomyFingerprint")
    if recorded and (not changed.has_taxonomy or recorded != {changed.corpus.taxonomy.fingerprint}):
        raise WeightsError(f"The taxonomy has changed since {place} got its weights. {FULL_RUN}")
    # Weights that do not fit are an error, whether the links use them or not.
    for weighting in changed.stored_weightings:
        changed.weighing.weights(weighting)
    warn_of_further_losses(extraction, changed)
    return changed


def _refuse_other_reading(extraction: Extraction, weights: Triples, place: str) -> None:
    """These options act while the sources are loaded, so it is too late to take them from the weights."""
    options, missing = extraction.options, []
    if _recorded(weights, "reasoning") and not options.reason:
        missing.append("--reason")
    if extraction.reading.table_rows and not (options.evidence or options.exclude_evidence):
        missing += [f"--evidence {code}" for code in _recorded(weights, "evidence")]
        missing += [f"--exclude-evidence {code}" for code in _recorded(weights, "excludedEvidence")]
    if missing:
        raise OptionError(
            f"The weights in {place} were computed with {' '.join(sorted(missing))}. Load the sources so too."
        )


def _recorded(weights: Triples, name: str) -> set[str]:
    return {split_literal(it).text for it in weights.texts(weights.pairs(SEMSIM + name)[1])}


def drift(extraction: Extraction, weights: Triples, weighting: str | None) -> float:
    """By what share counting again would change the IC of the annotations. It is 0 if a full run would not count."""
    weighing, used = extraction.weighing, extraction.corpus.annotations.items
    is_default = weighting in (None, BLEND, weighing.default)
    counted = "af" if is_default else weighting
    if counted not in COUNTED_WEIGHTINGS or counted not in weighing.stored or not len(used):
        return 0.0
    if is_precious(WeightsReader(Names(weights), extraction.corpus.taxonomy, counted), extraction):
        return 0.0
    fresh = weighing.computed(counted)
    if is_default:
        fresh = blend(fresh, weighing.weights("iic"), af_share(extraction.corpus))
    old, new = weighing.weights(weighting).ic[used], fresh.ic[used]
    total = np.maximum(old, new).sum()
    return float(abs(new - old).sum() / total) if total else 0.0
