"""The scoring options as keyword arguments. The command line's `--help` reads this, so it imports no NumPy."""

# This keeps `Terms` from being spelt out in what `help()` shows.
from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter, signature
from typing import Any, Literal, TypedDict, TypeVar, cast, get_args

from ..errors import not_one_of
from ..rdf.terms import Terms

Function = TypeVar("Function", bound=Callable[..., Any])
Norm = Literal["max", "min", "ave", "gav"]
HierarchyForm = Literal["with-type", "without-type"]

NORMS: tuple[str, ...] = get_args(Norm)
HIERARCHIES: tuple[str, ...] = get_args(HierarchyForm)


class ScoringOptions(TypedDict, total=False):
    """The options of every call that scores. None stands for the default.

    Attributes:
        measure: Its name, such as "bma". `semsim-rdf measures` lists them.
        weighting: Where information content comes from: "af", "cf", "td", "iic" or (by default) "blend".
        norm: What `semsim` divides by: the "max", "min", "ave" or (by default) "gav" of the two sizes.
        concept_measure: The measure to use in place of `consim` inside `semsim`, `bma` and the like.
        alpha: For `li` and `haase`.
        beta: For `li`, `haase` and `feature-tversky`.
        gamma: For `feature-tversky`.
        properties: Take annotations, or features, from these properties only. A mapping gives annotations weights.
        exclude_properties: For feature measures: take no features from these.
        literals: For feature measures: count literal values too.
        shared_only: For feature measures: count only the properties that both instances have.
        hierarchy: For feature measures: add the instances' distance, "with-type" or "without-type".
        reverse: Exchange the two sides. With `coverage`, a search then asks how much of each hit x covers.

    >>> import semsim_rdf
    >>> options: semsim_rdf.ScoringOptions = {"weighting": "td", "norm": "max"}
    >>> round(semsim_rdf.load("ontologies/people.ttl").semsim("r1", "r2", **options), 4)
    0.3333
    """

    measure: str | None
    weighting: str | None
    norm: Norm | None
    concept_measure: str | None
    alpha: float | None
    beta: float | None
    gamma: float | None
    properties: Terms | Mapping[Any, float] | None
    exclude_properties: Terms | None
    literals: bool | None
    shared_only: bool | None
    hierarchy: HierarchyForm | None
    reverse: bool | None


def scoring(function: Function) -> Function:
    """Spell out `**options: Unpack[ScoringOptions]` in the signature, so that `help()` shows what editors do."""
    written = signature(function)
    own = [it for it in written.parameters.values() if it.kind is not Parameter.VAR_KEYWORD]
    options = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation.__forward_arg__)
        for name, annotation in ScoringOptions.__annotations__.items()
    ]
    function.__signature__ = written.replace(parameters=own + options)  # type: ignore[attr-defined]
    return function


def suggesting_options(function: Function) -> Function:
    """Answer a misspelt keyword with the nearest valid one, as the calls that score do."""
    valid = [name for name, it in signature(function).parameters.items() if it.kind is Parameter.KEYWORD_ONLY]

    @wraps(function)
    def checked(*arguments: Any, **options: Any) -> Any:
        for name in options.keys() - valid:
            raise not_one_of("option", name, valid)
        return function(*arguments, **options)

    return cast(Function, checked)
