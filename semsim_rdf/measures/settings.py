"""The scoring options, checked. They have the same names in Python, in SPARQL and on the command line."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..errors import OptionError, not_one_of
from ..rdf.terms import as_text
from .annotation_weights import as_mapping, checked_weight, with_weights
from .keywords import HIERARCHIES, NORMS
from .rows import Measure
from .table import CONCEPT_MEASURES, DEFAULT_CONCEPT_MEASURE, DEFAULT_LIST_MEASURE, DEFAULT_MEASURE, MEASURES
from .weightings import BLEND, WEIGHTINGS

_CHOICES: dict[str, Iterable[str]] = {
    "weighting": (*WEIGHTINGS, BLEND),
    "norm": NORMS,
    "concept_measure": CONCEPT_MEASURES,
    "hierarchy": HIERARCHIES,
}
_FLAGS = ("literals", "shared_only", "reverse")
_LISTS = ("properties", "exclude_properties")
_PARAMETERS = ("alpha", "beta", "gamma")
# Other tools' names for our measures. The nearest spelling would suggest a wrong one.
_OTHER_NAMES = {"lin": "consim", "jc": "jiang-conrath", "wup": "wu-palmer", "lch": "leacock-chodorow"}
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


class Settings(NamedTuple):
    measure: str = DEFAULT_MEASURE
    weighting: str | None = None
    norm: str = "gav"
    concept_measure: str | None = None
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    properties: tuple[str, ...] = ()
    exclude_properties: tuple[str, ...] = ()
    literals: bool = False
    shared_only: bool = False
    hierarchy: str | None = None
    reverse: bool = False
    # The weight of each of `properties`, unless all are 1. It is no option of its own.
    property_weights: tuple[float, ...] = ()

    @property
    def row(self) -> Measure:
        return MEASURES[self.measure]

    @property
    def inner(self) -> Measure | None:
        """The measure for two concepts that the scores rest on, if any."""
        name = self.measure if self.row.compares == "concepts" else self.concept_measure or self.row.inner
        return MEASURES[name] if name else None

    @property
    def uses_ic(self) -> bool:
        """Whether the weighting matters."""
        return self.row.by_ic or (self.inner is not None and self.inner.by_ic)

    @property
    def parameters(self) -> dict[str, float]:
        """The numbers that were given for the formula."""
        return {name: getattr(self, name) for name in _PARAMETERS if getattr(self, name) is not None}

    @property
    def annotating(self) -> tuple[str, ...]:
        """The properties that are chosen to annotate, if any. Those of a feature measure give features instead."""
        if self.row.compares == "instances":
            return ()
        weights = self.property_weights or (1.0,) * len(self.properties)
        return tuple(name for name, weight in zip(self.properties, weights, strict=True) if weight)

    def require_weights(self, of_what: str, remedy: str = "give no weights") -> None:
        if not self.row.takes_weights:
            able = ", ".join(name for name, row in MEASURES.items() if row.takes_weights)
            raise OptionError(
                f"{self.measure} cannot use the weights of {of_what}. Take one of {able}, or {remedy}."
            )

    def for_concepts(self) -> "Settings":
        """The settings of the inner measure alone."""
        return self._replace(
            measure=self.inner.name if self.inner else DEFAULT_CONCEPT_MEASURE, concept_measure=None
        )

    def changes(self) -> dict[str, Any]:
        """The options, beside the measure, that are not at their defaults."""
        defaults = Settings(self.measure)
        changed: dict[str, Any] = {
            name: value
            for name, value, default in zip(self._fields, self, defaults, strict=True)
            if value != default
        }
        if weights := changed.pop("property_weights", None):
            changed["properties"] = dict(zip(self.properties, weights, strict=True))
        return changed


def settings_from(options: Mapping[str, Any]) -> Settings:
    """Check options given by name. None stands for the default."""
    given = {
        name: value for name, value in options.items() if value is not None or name not in Settings._fields
    }
    measure = _choice("measure", given.pop("measure", DEFAULT_MEASURE), MEASURES)
    inner = Settings(measure).inner
    if "concept_measure" in given and "concept_measure" in MEASURES[measure].options:
        inner = MEASURES[_choice("concept_measure", given["concept_measure"], CONCEPT_MEASURES)]
    own = MEASURES[measure].options + (inner.options if inner else ())
    valid = dict.fromkeys(("measure", "weighting", "norm", "reverse", *own))
    for name in given:
        if name in Settings._fields and name not in valid:
            raise OptionError(f"The measure {measure} has no option {name!r}. Valid: {', '.join(valid)}.")
        if name not in valid:
            raise not_one_of("option", name, valid)
    are_named, weights = "properties" in given, _weighted_properties(given.pop("properties", ()))
    if are_named and not any(weights.values()) and MEASURES[measure].compares == "sets":
        raise OptionError(
            "The option properties leaves no annotations. Name a property, with a weight above 0."
        )
    settings = Settings(measure, **{name: _checked(name, value) for name, value in given.items()})
    if set(weights.values()) <= {1.0}:
        return settings._replace(properties=tuple(weights))
    settings.require_weights("properties")
    return settings._replace(properties=tuple(weights), property_weights=tuple(weights.values()))


def for_a_list(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """A search by a list of concepts has a default measure of its own, unless it has an option of semsim."""
    is_chosen = any(map(options.get, ("measure", "norm", "concept_measure")))
    return options if is_chosen else {**options, "measure": DEFAULT_LIST_MEASURE}


def settings_from_strings(measure: str, strings: Iterable[str]) -> Settings:
    """Check options as SPARQL gives them: each a bare value, or `name=value`."""
    options: dict[str, Any] = {}
    for string in strings:
        name, value = _name_and_value(string.strip())
        if name in _LISTS:
            options.setdefault(name, []).extend(listed_terms(value))
        elif name == "measure":
            raise OptionError("The function's name chooses the measure: there is no option 'measure' here.")
        elif options.setdefault(name, value) != value:
            raise OptionError(f"The option {name} is given twice: as {options[name]!r} and as {value!r}.")
    return settings_from({"measure": measure, **options})


def spelt(value: Any) -> str:
    """An option's value, as `settings_from_strings` reads it."""
    if isinstance(value, Mapping):
        return ",".join(f"{name}={weight!r}".removesuffix(".0") for name, weight in value.items())
    return ",".join(value) if isinstance(value, tuple) else "true" if value is True else str(value)


def listed_terms(text: str) -> list[str]:
    """Terms with commas between them, or spaces if they are IRIs or CURIEs."""
    return [part for part in re.split(r"\s*,\s*|\s+(?=\S+:)", text) if part]


def as_strings(value: Any) -> tuple[str, ...]:
    """One term or several, as a tuple of text."""
    several = isinstance(value, Iterable) and as_text(value) is None
    texts = [as_text(each) for each in (value if several else [value])]
    if None in texts:
        raise OptionError(f"Expected a term or a list of terms, not {value!r}.")
    return tuple(map(str, texts))


def _weighted_properties(value: Any) -> dict[str, float]:
    if (weights := as_mapping(value)) is None:
        # The sources are not at hand, so a text with no "=" and no query string is taken for a property.
        return with_weights(as_strings(value), is_term=lambda text: "=" not in text and "?" not in text)
    names = as_strings(weights)
    return dict(zip(names, map(checked_weight, weights.values(), names), strict=True))


def _name_and_value(string: str) -> tuple[str, str]:
    name, equals, value = string.partition("=")
    if equals:
        return name.strip().replace("-", "_"), value.strip()
    bare = {value: name for name, values in _CHOICES.items() for value in values}
    if string.replace("-", "_") in _FLAGS:
        return string.replace("-", "_"), "true"
    if string.lower() not in bare:
        raise not_one_of("option", string, [*bare, *_FLAGS, "name=value"], _OTHER_NAMES.get(string.lower()))
    return bare[string.lower()], string


def _choice(name: str, value: Any, valid: Iterable[str]) -> str:
    if str(value).lower() not in valid:
        raise not_one_of(name, value, valid, _OTHER_NAMES.get(str(value).lower()))
    return str(value).lower()


def _checked(name: str, value: Any) -> Any:
    if name in _CHOICES:
        return _choice(name, value, _CHOICES[name])
    if name in _FLAGS:
        return _TRUTH[_choice(f"value of {name}", value, _TRUTH)]
    if name in _LISTS:
        return as_strings(value)
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number < math.inf:
        raise OptionError(f"The option {name} takes a number from 0 upwards, not {value!r}.")
    return number
