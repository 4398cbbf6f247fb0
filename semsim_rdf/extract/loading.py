"""From what the user gives to `load`, to an extraction."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from ..errors import OptionError, SemsimError, SourceError, not_one_of
from ..measures.settings import as_strings
from ..rdf.terms import as_text
from ..read import ReadingOptions, Sources, with_inferences
from ..read.sources import Gathered, gather
from .annotations import annotates_nothing
from .choices import with_recorded_choices
from .extraction import Extraction
from .rules import Rules
from .strays import is_outvoted
from .tables.joining import with_tables
from .tables.roles import checked_columns


def extract(sources: Sequence[Any], options: Mapping[str, Any]) -> Extraction:
    return usable_extraction(gathered(sources, options).merged())


def gathered(sources: Sequence[Any], options: Mapping[str, Any]) -> Gathered:
    if not sources:
        raise SourceError("Give at least one source.")
    return gather(sources, reading_options(options))


def usable_extraction(sources: Sources) -> Extraction:
    extraction = extraction_of(sources)
    if not extraction.nodes.individuals.any():
        extraction.require_taxonomy()
    return extraction


def extraction_of(sources: Sources) -> Extraction:
    options, rules = with_recorded_choices(sources)
    extraction = _read_with(sources, options, rules)
    if not options.annotation_property or not extraction.stored_weightings:
        return extraction
    if sources.options.annotation_property and extraction.stated.by_property:
        return extraction
    found, weighting = len(extraction.corpus.resources), extraction.stored_weightings[0]
    if not is_outvoted(found, extraction.weighing.reader(weighting).count("resourceCount") or 1):
        return extraction
    # Weights may come without their corpus, and so may serve other annotations, with another property.
    by_default = _read_with(sources, replace(options, annotation_property=()), rules)
    if not sources.options.annotation_property:
        return by_default if is_outvoted(found, len(by_default.corpus.resources)) else extraction
    if by_default.has_collection:
        raise annotates_nothing(
            extraction.nodes, extraction.nodes.find_properties(options.annotation_property)[0]
        )
    return extraction


def _read_with(sources: Sources, options: ReadingOptions, rules: Rules) -> Extraction:
    try:
        reading = with_tables(with_inferences(sources._replace(options=options)), rules)
        extraction = Extraction(reading, options, rules)
    except SemsimError as error:
        if options == sources.options:
            raise
        raise type(error)(
            f"{error} The sources are read with the options that their stored weights record. "
            "stored_weights=False (--no-stored-weights) sets those aside."
        ) from None
    extraction.has_recorded_options = options != sources.options
    return extraction


def reading_options(options: Mapping[str, Any]) -> ReadingOptions:
    """Check options given by name. None stands for the default."""
    defaults = {field.name: field.default for field in fields(ReadingOptions)}
    checked = {}
    for name, value in options.items():
        if name not in defaults:
            raise not_one_of("option", name, defaults)
        if value is None:
            continue
        if name == "prefixes":
            if isinstance(value, str) or not isinstance(value, Iterable):
                raise OptionError(f"prefixes takes a mapping from prefixes to IRIs, not {value!r}.")
            value = {str(prefix): str(start) for prefix, start in dict(value).items()}
        elif name == "columns":
            value = checked_columns(value)
        elif isinstance(defaults[name], tuple) or name == "hierarchy_property":
            value = as_strings(value)
        elif isinstance(defaults[name], bool):
            if not isinstance(value, bool):
                raise not_one_of(f"value of {name}", value, ("True", "False"))
        elif (value := as_text(value)) is None:
            raise OptionError(f"The option {name} takes one term or string, not {options[name]!r}.")
        checked[name] = value
    return ReadingOptions(**checked)
