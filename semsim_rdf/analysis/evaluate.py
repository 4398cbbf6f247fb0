"""Rank measures and their configurations by how well they agree with people's ratings."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from ..errors import OptionError, SourceError, TermError, not_one_of
from ..extract.extraction import Extraction
from ..kernels.compiling import Array
from ..measures.keywords import HIERARCHIES, NORMS
from ..measures.rows import Measure
from ..measures.settings import Settings, settings_from
from ..measures.table import DEFAULT_MEASURE, MEASURES
from ..search.arguments import several
from ..search.choosing import comparer_for, is_bare_concept
from ..support.term_columns import RATING_COLUMNS

_Z_95 = 1.959963984540054


class Agreement(NamedTuple):
    """How well one configuration of a measure agrees with ratings. All is NaN if its scores do not vary.

    Attributes:
        measure: The measure's name.
        options: What to pass beside the measure to get this configuration.
        pearson: Pearson's correlation. `pearson_low` and `pearson_high` bound its 95% confidence interval.
        spearman: Spearman's correlation, with its bounds likewise.

    >>> import semsim_rdf
    >>> ratings = [("r1", "r3", 4), ("r1", "r2", 3), ("r2", "r3", 0), ("r4", "r4", 5)]
    >>> best = semsim_rdf.load("ontologies/people.ttl").evaluate(ratings, measure="semsim")[0]
    >>> round(best.spearman, 4)
    1.0
    """

    measure: str
    options: dict[str, Any]
    pearson: float
    pearson_low: float
    pearson_high: float
    spearman: float
    spearman_low: float
    spearman_high: float


def evaluate(
    extraction: Extraction, ratings: Iterable[Sequence[Any]], by: str, options: Mapping[str, Any]
) -> list[Agreement]:
    """Try all that can compare the rated pairs; the options that are given stay fixed."""
    if by not in ("spearman", "pearson"):
        raise not_one_of("correlation", by, ("spearman", "pearson"))
    ratings = several(ratings, RATING_COLUMNS)
    try:
        rows = [((a, b), float(rating)) for a, b, rating in ratings]
    except (TypeError, ValueError) as error:
        raise OptionError(f"Each rating must be two terms and a number: {error}.") from None
    pairs, values = [pair for pair, _ in rows], np.array([rating for _, rating in rows])
    if len(pairs) < 4 or not np.isfinite(values).all() or values.min() == values.max():
        raise OptionError("Correlations need at least 4 pairs, whose ratings are numbers and not all equal.")
    given = {name: value for name, value in options.items() if value is not None}
    measures = [settings_from(given).row] if "measure" in given else list(MEASURES.values())
    results, failures = [], {}
    on_concepts = False
    for measure in measures:
        # For concepts with no annotations, the measures for sets would only repeat those for concepts.
        if on_concepts and measure.compares == "sets":
            continue
        try:
            for settings in _configurations(extraction, measure, given):
                comparer = comparer_for(extraction, settings)
                scores = comparer.scores(pairs)
                if on_concepts and measure.compares == "instances" and not scores.any():
                    break  # These classes share no restrictions.
                results.append(
                    Agreement(measure.name, _named(settings, measure), *_correlations(scores, values))
                )
                if measure.compares == "concepts" and not measure.on_paths and not on_concepts:
                    on_concepts = all(is_bare_concept(comparer, term) for pair in pairs for term in pair)
        except (TermError, SourceError, OptionError) as error:
            failures[measure.name] = error
    if not results:
        raise failures.get(DEFAULT_MEASURE) or next(iter(failures.values()))
    return sorted(
        results, key=lambda result: (math.isnan(getattr(result, by)), -np.nan_to_num(getattr(result, by)))
    )


def _configurations(extraction: Extraction, measure: Measure, given: Mapping[str, Any]) -> Iterator[Settings]:
    fixed = settings_from({**given, "measure": measure.name})
    axes: dict[str, Sequence[Any]] = {
        "weighting": extraction.weighing.available if fixed.uses_ic else [None],
        "norm": NORMS if measure.uses_norm else ["gav"],
        "hierarchy": (None, *HIERARCHIES) if measure.compares == "instances" else [None],
    }
    free = {name: values for name, values in axes.items() if name not in given}
    return (fixed._replace(**dict(zip(free, values, strict=True))) for values in product(*free.values()))


def _named(settings: Settings, measure: Measure) -> dict[str, Any]:
    return settings.changes() | ({"norm": settings.norm} if measure.uses_norm else {})


def _correlations(scores: Array, ratings: Array) -> list[float]:
    if np.ptp(scores) < 1e-12:
        return [math.nan] * 6
    pearson, spearman = (
        float(stats.pearsonr(scores, ratings).statistic),
        float(stats.spearmanr(scores, ratings).statistic),
    )
    # Fisher's z; for Spearman with the wider variance of Bonett and Wright.
    return [
        *_with_interval(pearson, 1 / (len(scores) - 3)),
        *_with_interval(spearman, (1 + spearman**2 / 2) / (len(scores) - 3)),
    ]


def _with_interval(correlation: float, variance: float) -> tuple[float, float, float]:
    if abs(correlation) >= 1:
        return correlation, correlation, correlation
    centre, margin = math.atanh(correlation), _Z_95 * math.sqrt(variance)
    return correlation, math.tanh(centre - margin), math.tanh(centre + margin)
