"""Recognize a top-k search or a threshold search in ordinary SPARQL.

FILTER, BIND, OPTIONAL, MINUS and joins handle the rows of their left side one by one, and keep their order.
So we replace only the leftmost pattern, by one that gives its rows best first and stops at the threshold.
The rest of the query stays as it is.
"""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import partial
from types import MethodType
from typing import Any, NamedTuple

from rdflib import Literal, URIRef, Variable
from rdflib.plugins.sparql.parserutils import CompValue, Expr
from rdflib.plugins.sparql.sparql import FrozenDict, QueryContext

from ...rdf.convert import from_rdflib
from ...rdf.namespaces import SEMSIM
from ...read.formats.delimited import parse_number
from ..functions import MEASURE_OF, Measuring
from .expressions import Call, OnError, inside
from .marks import MARK
from .ranking import Search, holders_of, ranked_rows

_MIRRORED = ("<", "<=")


class _Step(NamedTuple):
    """One part on the path down to the leftmost pattern, with the key of its child on that path."""

    part: CompValue
    key: str


def remade(node: Any, changes: Mapping[str, Any], evaluator: Any) -> Any:
    """Copy a part or an expression, with changes. If the evaluator is False, rdflib evaluates the copy."""
    copy = Expr(node.name) if isinstance(node, Expr) else CompValue(node.name)
    copy.update(dict(dict.items(node)) | dict(changes))
    vars(copy).update({key: changes.get(key, kept) for key, kept in vars(node).items() if key != "ctx"})
    if isinstance(node, Expr) and node._evalfn:
        copy._evalfn = MethodType(node._evalfn.__func__, copy)
    vars(copy)[MARK] = evaluator
    return copy


def has_outer_bindings(context: QueryContext) -> bool:
    """Whether a join around this part has bound something."""
    return not set(context.bindings) <= set(context.initBindings or ())


def plan_order(context: QueryContext, part: CompValue) -> CompValue | None:
    """Rewrite the input of this ORDER BY, so that it comes sorted by the first condition. Give None if we cannot."""
    first = part.expr[0]
    way = _way_down(context, part) if first.order == "DESC" else []
    search = way and _search(
        context, first.expr.inner if isinstance(first.expr, OnError) else first.expr, way
    )
    if not search:
        return None
    floors = [
        floor for at in range(len(way)) for other, floor in _thresholds(context, way[at:]) if other == search
    ]
    return _with_ranked_pattern(way[1:], way[-1], search, part.wanted, max(floors, default=None))


def plan_threshold(context: QueryContext, part: CompValue) -> CompValue | None:
    """Rewrite this FILTER, so that its pattern skips the rows that score too low. Give None if we cannot."""
    way = _way_down(context, part)
    for search, floor in _thresholds(context, way) if way else ():
        return _with_ranked_pattern(way, way[-1], search, None, floor)
    return None


def _with_ranked_pattern(
    way: list[_Step], last: _Step, search: Search, wanted: int | None, floor: float | None
) -> Any:
    node = CompValue("SemsimRanked", p=last.part[last.key])
    vars(node)[MARK] = partial(ranked_rows, search, wanted, floor)
    for part, key in reversed(way):
        node = remade(part, {key: node}, vars(part).get(MARK, False))
    return node


def _way_down(context: QueryContext, part: CompValue) -> list[_Step]:
    """Find the path to the leftmost pattern.

    It is empty if a part on it would reorder the rows, or if an enclosing join has bound a variable.
    """
    if has_outer_bindings(context):
        return []
    way = [_Step(part, "p")]
    while (part := way[-1].part[way[-1].key]).name != "BGP":
        if part.name in ("Filter", "Extend") or (part.name == "Graph" and isinstance(part.term, URIRef)):
            way.append(_Step(part, "p"))
        elif part.name == "Join" and part.lazy and _is_one_row(part.p1):
            way.append(_Step(part, "p2"))
        elif part.name in ("Join", "LeftJoin", "Minus"):
            way.append(_Step(part, "p1"))
        else:
            return []
    return way


def _is_one_row(part: CompValue) -> bool:
    if part.name == "Extend":
        return _is_one_row(part.p)
    if part.name == "ToMultiSet":
        return part.p.name == "values" and len(part.p.res) == 1
    return part.name == "BGP" and not part.triples


def _constants(context: QueryContext, part: CompValue) -> dict[Any, Any]:
    """The variables that have one known value in all of the part's rows."""
    known: dict[Any, Any] = dict(context.initBindings or {})
    if part.name == "ToMultiSet" and _is_one_row(part):
        return {
            name: term for name, term in part.p.res[0].items() if isinstance(term, URIRef | Literal)
        } | known
    if part.name == "Join":
        return _constants(context, part.p1) | _constants(context, part.p2)
    if part.name in ("LeftJoin", "Minus"):
        return _constants(context, part.p1)
    if part.name in ("Filter", "Extend", "Graph"):
        known = _constants(context, part.p)
        if part.name == "Extend":
            known[part.var] = _constant(part.expr, known)
    return known


def _constant(expression: Any, known: dict[Any, Any]) -> Any:
    if isinstance(expression, Call) and expression.iri == SEMSIM + "set":
        return (
            expression.eval(FrozenDict(known))
            if all(_constant(it, known) is not None for it in expression.arguments)
            else None
        )
    if isinstance(expression, Variable):
        return known.get(expression)
    return expression if isinstance(expression, URIRef | Literal) else None


def _search(context: QueryContext, expression: Any, way: list[_Step]) -> Search | None:
    """Give a search if the expression scores a variable of the leftmost pattern against a constant, or else None."""
    if isinstance(expression, Variable) and context[expression] is None:
        for at, (part, key) in enumerate(way[1:], 1):
            if part.name == "Extend" and part.var == expression:
                return _search(context, part.expr, way[at:])
            if key != "p" and expression in inside(part["p1" if key == "p2" else "p2"]):
                return None
    if not isinstance(expression, Call) or expression.iri not in MEASURE_OF:
        return None
    known = _constants(context, way[0].part.p)
    one, other, *options = [_constant(argument, known) for argument in expression.arguments]
    if (one is None) == (other is None) or any(option is None for option in options):
        return None
    anchor, variable = (one, expression.arguments[1]) if other is None else (other, expression.arguments[0])
    if not isinstance(variable, Variable) or not holders_of(variable, way[-1].part[way[-1].key]):
        return None
    if any(part.name == "Extend" and part.var == variable for part, _ in way):
        return None
    measuring = expression.session.call(expression.iri, tuple(map(from_rdflib, options)))
    assert isinstance(measuring, Measuring)
    if measuring.operand(from_rdflib(anchor)) is None or (
        one is None and not measuring.comparer.settings.row.symmetric
    ):
        return None
    return Search(measuring, from_rdflib(anchor), variable)


def _thresholds(context: QueryContext, way: list[_Step]) -> Iterator[tuple[Search, float]]:
    """If the path starts with a FILTER, yield each search that it limits to positive scores, with the lower bound."""
    conditions = [way[0].part.expr] if way[0].part.name == "Filter" else []
    for condition in conditions:
        kind = condition.name if isinstance(condition, Expr) else None
        if kind == "ConditionalAndExpression":
            conditions += [condition.expr, *(condition.other or ())]
        elif kind == "RelationalExpression" and condition.op in (">", ">=", "<", "<="):
            score, bound = (
                (condition.other, condition.expr)
                if condition.op in _MIRRORED
                else (condition.expr, condition.other)
            )
            numeric = isinstance(bound, Literal) and isinstance(bound.value, int | float | Decimal)
            floor = parse_number(str(bound)) if numeric else None
            if floor is None or floor < 0 or (floor == 0 and "=" in condition.op):
                continue
            if search := _search(context, score, way):
                # We lower the bound a little against rounding. The FILTER still makes the exact comparison.
                yield search, floor * (1 - 1e-9)
