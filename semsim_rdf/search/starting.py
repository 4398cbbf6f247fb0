"""From sources to an extraction that is ready for a search. That of large files comes from the cache."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import noting_warnings, warn
from ..extract.extraction import Extraction
from ..extract.format_1 import FORMAT_1
from ..extract.loading import gathered, usable_extraction
from ..extract.rules import TODAY
from ..read.cache import cached, is_worth_caching
from .losses import losses, warn_of_losses

# What is worked out on first use, and takes long enough to be worth caching.
_PREPARED = "resource_index", "has_collection", "has_few_annotations", "annotations_failed"


def started(sources: Sequence[Any], options: Mapping[str, Any]) -> Extraction:
    """It gives the same warnings, whether it comes from the cache or not."""
    found = gathered(sources, options)
    key, reading_options = found.key(), found.rest.options
    if key and is_worth_caching(key[0], reading_options):
        with noting_warnings() as given:
            extraction, warnings = cached(
                lambda: (_prepared(usable_extraction(found.merged())), given),
                *key,
                reading_options,
                constants=(TODAY, FORMAT_1),
                # The entries of its files are needed too, and are smaller. It must not push them out.
                share=0.5,
            )
        for message in () if given else warnings:
            warn(message)
    else:
        extraction = usable_extraction(found.merged())
    warn_of_losses(extraction, again=True)
    return extraction


def _prepared(extraction: Extraction) -> Extraction:
    losses(extraction)
    if extraction.has_taxonomy:
        for name in _PREPARED:
            getattr(extraction, name)
        extraction.weighing.prepare()
    extraction.names.prepare()
    return extraction
