"""Evaluate rdflib's algebra where it calls our functions.

A prepared query may be shared between graphs and threads, so each evaluation works on a copy, in which
the calls know their session and the parts around them have quicker evaluators. rdflib does the rest.
"""

import inspect
import math
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any

from rdflib import Literal, Variable
from rdflib.plugins.sparql import evaluate as rdflib_evaluate
from rdflib.plugins.sparql.evaluate import evalPart
from rdflib.plugins.sparql.evalutils import _val
from rdflib.plugins.sparql.operators import EBV
from rdflib.plugins.sparql.parserutils import CompValue, Expr, value
from rdflib.plugins.sparql.sparql import FrozenBindings, NotBoundError, QueryContext, SPARQLError

from ..plugin import MARK, calls_us, children, is_our_call
from .expressions import Call, OnError
from .functions import Session
from .graphs import scorers_for
from .planning import plan_order, plan_threshold, remade

_UNBOUND = Variable("unbound")


def evaluate_with_functions(context: QueryContext, part: CompValue) -> Any:
    dataset: Any = context._dataset
    queried: Any = context.graph if dataset is None else dataset
    narrowed: Any = None
    if dataset is not None and part.datasetClause:
        queried, narrowed = _queried_dataset(dataset), [context.graph, dataset]
    elif dataset is not None and context.graph is not None and context.graph.store is not dataset.store:
        narrowed = [context.graph]  # USING, in an update.
    return evalPart(context, _bound(part, Session(lambda: scorers_for(queried, narrowed))))


def _queried_dataset(copy: Any) -> Any:
    """Under FROM, rdflib's context holds only copies, and a model may be attached to the original."""
    frame = inspect.currentframe()
    while frame and frame.f_code is not rdflib_evaluate.evalQuery.__code__:
        frame = frame.f_back
    return frame.f_locals["graph"] if frame else copy


def _bound(node: Any, session: Session) -> Any:
    if not calls_us(node):
        return node
    if isinstance(node, list):
        return [_bound(each, session) for each in node]
    parts = {key: _bound(child, session) for key, child in zip(node, children(node), strict=True)}
    if is_our_call(node):
        return Call(str(parts["iri"]), parts.get("expr", []), session)
    if node.name == "OrderCondition" and isinstance(parts["expr"], Expr):
        parts["expr"] = OnError(parts["expr"], lambda: _UNBOUND)
    elif node.name == "Group" and parts.get("expr"):
        parts["expr"] = [OnError(it, lambda: None) if isinstance(it, Expr) else it for it in parts["expr"]]
    elif node.name.startswith("Aggregate_") and isinstance(parts["vars"], Expr):
        parts["vars"] = OnError(parts["vars"], _skip_row)
    copy = remade(node, parts)
    vars(copy)[MARK] = _EVALUATORS.get(node.name, False)
    if node.name == "Slice" and node.length is not None:
        sorting = copy.p
        while sorting.name in ("Distinct", "Reduced", "Project"):
            sorting = sorting.p
        if vars(sorting).get(MARK) is _order:
            sorting["wanted"] = node.start + node.length
    return copy


def _skip_row() -> None:
    raise NotBoundError


def _in_scope(context: QueryContext, part: CompValue, rows: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Each row, and what the part's expression may see of it: all, unless an outer join has bound something."""
    if part.no_isolated_scope or set(context.bindings) <= set(context.initBindings or ()):
        return ((row, row) for row in rows)
    return ((row, row.forget(context, _except=part._vars)) for row in rows)


def _extend(context: QueryContext, part: CompValue) -> Iterator[Any]:
    expression, variable = part.expr, part.var
    if not isinstance(expression, Expr):
        yield from rdflib_evaluate.evalExtend(context, part)
        return
    for row, visible in _in_scope(context, part, evalPart(context, part.p)):
        result = expression.eval(visible)
        yield (
            row if isinstance(result, SPARQLError) else FrozenBindings(row.ctx, {**row._d, variable: result})
        )


def _filter(context: QueryContext, part: CompValue) -> Iterator[Any]:
    part = plan_threshold(context, part) or part
    expression = part.expr
    if not isinstance(expression, Expr):
        yield from rdflib_evaluate.evalFilter(context, part)
        return
    for row, visible in _in_scope(context, part, evalPart(context, part.p)):
        try:
            passes = EBV(expression.eval(visible))
        except SPARQLError:
            continue
        if passes:
            yield row


def _order(context: QueryContext, part: CompValue) -> Iterator[Any]:
    first, *others = conditions = part.expr
    ranked = plan_order(context, part) if part.wanted else None
    if ranked is None:
        yield from _sorted(evalPart(context, part.p), conditions)
    elif not others:
        yield from evalPart(context, ranked)
    else:
        ties = groupby(evalPart(context, ranked), lambda row: value(row, first.expr, variables=True))
        yield from chain.from_iterable(_sorted(rows, others) for _, rows in ties)


def _sorted(given: Iterable[Any], conditions: list[CompValue]) -> list[Any]:
    """As rdflib sorts, but scores are compared as floats: comparing literals takes longer than scoring."""
    rows = list(given)
    for condition in reversed(conditions if len(rows) > 1 else []):
        expression = condition.expr
        values = [value(row, expression, variables=True) for row in rows]
        keys: list[Any] = list(map(_as_float, values))
        if None in keys:
            keys = [_val(_UNBOUND if isinstance(it, SPARQLError) else it) for it in values]
        rows = [
            rows[at]
            for at in sorted(range(len(rows)), key=keys.__getitem__, reverse=condition.order == "DESC")
        ]
    return rows


def _as_float(node: Any) -> float | None:
    if isinstance(node, Literal):
        number = node.value
        return number if type(number) is float and math.isfinite(number) else None
    return -math.inf if isinstance(node, Variable) else None


_EVALUATORS = {"Extend": _extend, "Filter": _filter, "OrderBy": _order}
