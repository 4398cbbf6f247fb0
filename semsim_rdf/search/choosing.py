"""From options to a comparer."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..errors import warn
from ..extract.extraction import Extraction
from ..measures.settings import Settings, for_a_list, settings_from
from ..measures.table import DEFAULT_CONCEPT_MEASURE, DEFAULT_MEASURE
from ..rdf.terms import as_text
from ..support.text import counted
from .comparer import Comparer, Found, Hit, in_groups
from .kinds import OfConcepts, OfSets
from .losses import warn_of_losses
from .of_instances import OfInstances

_KINDS: dict[str, type[Comparer]] = {"concepts": OfConcepts, "sets": OfSets, "instances": OfInstances}
_MOST_KEPT = 64


def comparer_for(extraction: Extraction, settings: Settings) -> Comparer:
    """Comparers are kept for reuse, as each holds the tables that it has worked out."""
    comparer = extraction.kept.get(settings)
    if comparer is None:
        if len(extraction.kept) >= _MOST_KEPT:
            extraction.kept = {}
        comparer = _KINDS[settings.row.compares](annotated_by(extraction, settings), settings)
        extraction.kept[settings] = comparer
    return comparer


def annotated_by(extraction: Extraction, settings: Settings) -> Extraction:
    """`properties` does for one call what `annotation_property` does for a model."""
    if settings.annotating in ((), extraction.options.annotation_property):
        return extraction
    chosen = extraction.with_options(annotation_property=settings.annotating)
    warn_of_losses(chosen)
    return chosen


def chosen(extraction: Extraction, options: Mapping[str, Any]) -> Comparer:
    try:
        settings = _known_settings(tuple(options.items()))
    except TypeError:  # An option is a list, and so cannot be a key.
        settings = settings_from(options)
    return comparer_for(extraction, settings)


def chosen_for_search(extraction: Extraction, options: Mapping[str, Any], query: Any = None) -> Comparer:
    """With no measure, a search for one concept ranks concepts, unless there are resources that they annotate."""
    if query is not None and as_text(query) is None:
        return chosen(extraction, for_a_list(options))
    comparer = chosen(extraction, options)
    if options.get("measure") is not None:
        return comparer
    extraction = comparer.extraction
    if query is None:
        on_concepts = not extraction.corpus.resources and not extraction.annotations_failed
    else:
        on_concepts = not extraction.has_collection and is_bare_concept(comparer, query)
    return comparer_for(extraction, comparer.settings.for_concepts()) if on_concepts else comparer


def is_bare_concept(comparer: Comparer, query: Any) -> bool:
    """Whether the query is one concept that has no annotations of its own."""
    iri, extraction = as_text(query) and comparer.resolve(query), comparer.extraction
    return iri in extraction.corpus.taxonomy.index and iri not in extraction.resource_index


def similar(extraction: Extraction, options: Mapping[str, Any], x: Any, *search: Any) -> list[Hit]:
    if options.get("measure") is None and as_text(x) is not None:
        # The measure depends on what x is, so x is looked up first, and only once.
        comparer = chosen(extraction, options)
        extraction = comparer.extraction
        x, count = comparer.resolve(x), len(extraction.corpus.resources)
        is_close = (count == 1 or extraction.has_few_annotations) and not extraction.stated.are_types
        if is_close and is_bare_concept(comparer, x):
            ranked, other, measure = "resources", "concepts", DEFAULT_CONCEPT_MEASURE
            if not extraction.has_collection:
                ranked, other, measure = other, ranked, DEFAULT_MEASURE
            warn(
                f"The sources have only {counted(count, 'annotated resource')}. This ranks {ranked}; "
                f'to rank {other}, give measure="{measure}".'
            )
    return chosen_for_search(extraction, options, x).similar(x, *search)


def neighbors(
    extraction: Extraction, options: Mapping[str, Any], of: Any, search: tuple[Any, Any, float, Any]
) -> tuple[Found, int]:
    """The hits of each term, by the measure that `similar` takes for it; and the number of terms."""
    if of is None:
        comparer = chosen_for_search(extraction, options)
        return comparer.neighbors(*search), len(comparer.everything.iris)
    iris = chosen(extraction, options).listed(of).iris
    comparers = [chosen_for_search(extraction, options, iri) for iri in iris]

    def search_with(comparer: Comparer, places: list[int]) -> Found:
        return comparer.neighbors(*search, of=comparer.listed([iris[it] for it in places]))

    return in_groups(comparers, search_with), len(iris)


@lru_cache(256)
def _known_settings(options: tuple[tuple[str, Any], ...]) -> Settings:
    return settings_from(dict(options))
