"""Decide what each `semsim:similarTo` has to search for, and compute its rows before the query runs.

The rows then join like any table. To keep the table small, we first ask which values the patterns around the call,
its binders, give to its `?x`. Only rows with those values can reach the result. We may leave out any binder, since
that only adds values. Where `?x` stays unbound, the table covers everything.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from ..errors import warn
from .functions import Session
from .similar_to import SimilarTo, is_variable

# A "table" is VALUES or SERVICE. A "select" hides all variables but its own. A "slice" is LIMIT or OFFSET.
Kind = Literal[
    "triple", "call", "table", "join", "union", "graph", "select", "slice",
    "optional", "minus", "lateral", "bind", "filter",
]  # fmt: skip
# These work on the rows of their first part. The further parts of "bind" and "filter" are patterns of EXISTS.
_ON_ROWS = ("optional", "minus", "lateral", "bind", "filter")
# These use no value that comes from outside them, and so can be evaluated alone.
_SELF_CONTAINED = ("triple", "call", "table", "join", "union", "graph", "select")


@dataclass(eq=False)
class Pattern:
    """A part of a query, with as much as we need to know of it."""

    kind: Kind
    parts: Sequence["Pattern"] = ()
    # What the engine makes the pattern from. It is None in those that are made here, and a call's `SimilarTo`.
    source: Any = None
    # The variables that are written in the pattern itself, and those of them that it assigns with AS.
    own: frozenset[str] = frozenset()
    assigned: frozenset[str] = frozenset()
    # Whether a second evaluation may give other rows.
    is_random: bool = False

    @classmethod
    def of_call(cls, call: SimilarTo) -> "Pattern":
        return cls("call", (), call, frozenset(call.variables), frozenset(call.outputs))

    @cached_property
    def variables(self) -> frozenset[str]:
        return self.own if self.kind == "select" else self.own.union(*(it.variables for it in self.parts))

    @cached_property
    def always_bound(self) -> frozenset[str]:
        if self.kind in ("triple", "call"):
            return self.own
        sure = self.parts if self.kind in ("join", "graph") else self.parts[: self.kind in _ON_ROWS]
        return frozenset().union(*(it.always_bound for it in sure))

    def __iter__(self) -> Iterator["Pattern"]:
        """The pattern and all that is inside it."""
        yield self
        for part in self.parts:
            yield from part

    def waiting(self) -> list["Pattern"]:
        """The calls inside that have no rows yet."""
        return [it for it in self if it.kind == "call" and it.source.rows is None]

    def is_ready(self) -> bool:
        return not self.waiting() and not any(it.is_random for it in self)


def compute_calls(
    query: Pattern,
    session: Session,
    values: Callable[[Pattern], Iterable[str | None]],
    initial_bindings: Mapping[str, str],
) -> None:
    """Give each call its rows. `values` evaluates a "select" of one variable, and gives None where it is unbound."""
    parents = {part: parent for parent in query for part in parent.parts}
    assigning = [it for it in query if it.assigned]

    def can_start(call: Pattern) -> bool:
        earlier = (it.waiting() for it in assigning if call.source.x in it.assigned)
        return all(not waiting or call in waiting for waiting in earlier)

    def values_for(call: Pattern) -> Iterable[str | None]:
        if not is_variable(x := call.source.x) or x in initial_bindings:
            return [initial_bindings.get(x, x)]
        if binders := _binders(call, parents, []):
            found = list(values(binders[0]))
            if found == [None] and any(it.kind == "bind" and x in it.assigned for it in assigning):
                warn(
                    f"The expression for {x} gave no value, so semsim:similarTo searches for all resources. "
                    "GROUP_CONCAT, for one, needs STR() around an IRI."
                )
            return found
        # Nothing binds ?x, but a FILTER may still choose among all that it could be.
        binders = _binders(call, parents, [Pattern.of_call(call.source.domain(session))])
        return values(binders[0]) if any(it.kind == "filter" for it in _joined(binders)) else [None]

    waiting = sorted(query.waiting(), key=lambda call: is_variable(call.source.x))
    for call in waiting:
        call.source.check(session)
    while waiting:
        waiting.remove(call := next(filter(can_start, waiting), waiting[0]))
        call.source.compute(session, values_for(call))


def _binders(child: Pattern, parents: dict[Pattern, Pattern], found: list[Pattern]) -> list[Pattern]:
    """Add the binders on the way from a call up to the whole query. Give them as one "select" of ?x, if any."""
    call: SimilarTo = child.source
    # `narrows`: a row of the call that does not fit what is beside us here cannot change the result.
    # `is_visible`: ?x here is still the call's ?x.
    narrows, is_visible, is_projected = True, True, False
    while parent := parents.get(child):
        if parent.kind in _ON_ROWS and child is not parent.parts[0]:
            left = _joined(_usable(parent.parts[0]) + _left_of_condition(parent, parents))
            # EXISTS and LATERAL evaluate their pattern with the values of each row.
            sees_left = parent.kind not in ("optional", "minus")
            outer = parent.parts[0].variables | left.variables if sees_left else frozenset()
            dependent = [it for it in _related(found, call) if _may_use(it, outer)]
            found = [it for it in found if not _may_use(it, outer)]
            if (
                dependent
                and parent.parts[0].is_ready()
                and not is_projected
                and not _overrides(dependent, outer)
            ):
                found.append(Pattern("lateral", [left, _joined(dependent)]))
            elif narrows or (sees_left and is_visible):
                found += left.parts
            # If the left side may leave ?x unbound, a row that is missing on the right changes which rows it keeps.
            narrows = (narrows or sees_left) and is_visible and call.x in left.always_bound
            found, is_projected = _only_x(found, call), True
        elif parent.kind == "join" and narrows:
            found += [it for part in parent.parts if part is not child for it in _usable(part)]
        elif parent.kind == "filter" and narrows:
            related = _related(found, call)
            found = _filtered(related, parent) + [it for it in found if it not in related]
        elif parent.kind == "graph":
            found = [replace(parent, parts=[it]) for it in found]
        elif parent.kind == "select":
            found, is_projected = _only_x(found, call), True
            is_visible &= call.x in parent.own
            narrows &= is_visible
        elif parent.kind == "slice":
            narrows = False
        child = parent
    return _only_x(found, call)


def _may_use(pattern: Pattern, variables: frozenset[str]) -> bool:
    """Whether values for the variables could do more to the pattern's rows than to choose among them."""
    inside = list(pattern)
    return any(it.kind not in _SELF_CONTAINED for it in inside) and any(it.own & variables for it in inside)


def _overrides(patterns: list[Pattern], variables: frozenset[str]) -> bool:
    """Whether they give one of the variables a value by BIND or VALUES, which LATERAL forbids."""
    inside = _joined(patterns)
    return any(variables & (it.own if it.kind in ("call", "table") else it.assigned) for it in inside)


def _left_of_condition(pattern: Pattern, parents: dict[Pattern, Pattern]) -> list[Pattern]:
    """A FILTER directly in an OPTIONAL sees the patterns before that OPTIONAL too."""
    while pattern.kind == "filter" and (parent := parents.get(pattern)):
        if parent.kind == "optional" and pattern is parent.parts[1]:
            return _usable(parent.parts[0])
        pattern = parent
    return []


def _usable(pattern: Pattern) -> list[Pattern]:
    """Patterns that can be evaluated now, and that each row of this one fits."""
    if pattern.kind == "join":
        return [it for part in pattern.parts for it in _usable(part)]
    if pattern.kind == "filter":
        return _filtered(_usable(pattern.parts[0]), pattern)
    if pattern.is_ready():
        return [pattern]
    if pattern.kind == "graph":
        return [replace(pattern, parts=[it]) for it in _usable(pattern.parts[0])]
    return _usable(pattern.parts[0]) if pattern.kind in _ON_ROWS else []


def _filtered(patterns: list[Pattern], condition: Pattern) -> list[Pattern]:
    """Apply a FILTER if the patterns bind all that it needs."""
    joined = _joined(patterns)
    if not patterns or condition.is_random or condition.parts[1:] or not condition.own <= joined.always_bound:
        return patterns
    return [replace(condition, parts=[joined])]


def _related(patterns: list[Pattern], call: SimilarTo) -> list[Pattern]:
    """Those that variables connect with ?x, but not by way of the hits, which would pair all with all."""
    rest = [it for it in patterns if call.x in it.variables or it.variables.isdisjoint(call.outputs)]
    related, reached = [], {call.x}
    while near := [it for it in rest if not it.variables.isdisjoint(reached)]:
        related += near
        reached.update(*(it.variables for it in near))
        rest = [it for it in rest if it not in near]
    return related


def _only_x(patterns: list[Pattern], call: SimilarTo) -> list[Pattern]:
    related = _related(patterns, call)
    return [Pattern("select", [_joined(related)], own=frozenset([call.x]))] if related else []


def _joined(patterns: list[Pattern]) -> Pattern:
    return Pattern("join", patterns)
