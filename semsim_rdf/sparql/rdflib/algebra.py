"""Evaluate rdflib's algebra where it calls our functions.

A prepared query may be shared between graphs and threads, so each evaluation works on a copy of it. In the
copy, our calls know which model to use, and the parts around them have quicker evaluators. rdflib does the rest.
"""

import inspect
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle
from typing import Any

from rdflib.plugins.sparql import evaluate as rdflib_evaluate
from rdflib.plugins.sparql.evaluate import evalPart
from rdflib.plugins.sparql.parserutils import CompValue, Expr
from rdflib.plugins.sparql.sparql import NotBoundError, QueryContext

from ..functions import Session
from .evaluators import UNBOUND, extend, filter_rows, match, order, project
from .expressions import Call, OnError
from .graphs import extraction_for
from .marks import MARK, calls_us, children, is_our_call
from .planning import remade
from .tables import fill_tables, with_tables

_PASSING_ROWS = ("Group", "Filter", "Extend", "Join", "LeftJoin", "Minus")
_EVALUATORS = {"Extend": extend, "Filter": filter_rows, "OrderBy": order, "Project": project}


def evaluate_with_functions(context: QueryContext, part: CompValue) -> Any:
    dataset: Any = context._dataset
    queried: Any = context.graph if dataset is None else dataset
    narrowed: Any = None
    if dataset is not None and part.datasetClause:
        queried, narrowed = _queried_dataset(dataset), [context.graph, dataset]
    elif dataset is not None and context.graph is not None and context.graph.store is not dataset.store:
        narrowed = [context.graph]  # An update has chosen its graphs with USING.
    session = Session(lambda: extraction_for(queried, narrowed), partial(_namespace_of, context))
    copy = _bound(part, session)
    fill_tables(context, copy, session)
    result = evalPart(context, copy)
    if not isinstance(result, dict):  # These are the rows of an update.
        return _finishing(result, session)
    if "bindings" in result:
        return result | {"bindings": _finishing(result["bindings"], session)}
    session.finish()
    return result


def _namespace_of(context: QueryContext, prefix: str) -> str | None:
    found = context.prologue and context.prologue.namespace_manager.store.namespace(prefix)
    return str(found) if found else None


def _finishing(rows: Iterable[Any], session: Session) -> Iterator[Any]:
    yield from rows
    session.finish()


def _queried_dataset(copy: Any) -> Any:
    """Find the dataset that the user queried, since a model may be attached to it.

    For a query with FROM, rdflib's context holds only a copy. So we look for the original on the call stack.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code is not rdflib_evaluate.evalQuery.__code__:
        frame = frame.f_back
    return frame.f_locals["graph"] if frame else copy


def _bound(node: Any, session: Session, in_graph: bool = False) -> Any:
    # Our `match` gives all rows one context. We cannot use it under GRAPH, where rdflib changes each row's context.
    if isinstance(node, CompValue) and node.name == "BGP":
        evaluator = not in_graph and match
        return with_tables(node, evaluator, session) if calls_us(node) else remade(node, {}, evaluator)
    if not calls_us(node):
        below = "p1" if isinstance(node, CompValue) and "p1" in node else "p"
        if isinstance(node, CompValue) and node.name in _PASSING_ROWS:
            return remade(node, {below: _bound(node[below], session, in_graph)}, False)
        return node
    if isinstance(node, list):
        return [_bound(each, session, in_graph) for each in node]
    in_graph = in_graph or node.name == "Graph"
    parts = {key: _bound(child, session, in_graph) for key, child in zip(node, children(node), strict=True)}
    if is_our_call(node):
        return Call(str(parts["iri"]), parts.get("expr", []), session)
    if node.name == "OrderCondition" and isinstance(parts["expr"], Expr):
        parts["expr"] = OnError(parts["expr"], lambda: UNBOUND)
    elif node.name == "Group" and parts.get("expr"):
        parts["expr"] = [OnError(it, lambda: None) if isinstance(it, Expr) else it for it in parts["expr"]]
    elif node.name.startswith("Aggregate_") and isinstance(parts["vars"], Expr):
        # With DISTINCT, these aggregates evaluate each row twice, and rdflib lets only the second try skip it.
        twice = node.distinct and node.name in ("Aggregate_Sum", "Aggregate_Avg", "Aggregate_GroupConcat")
        parts["vars"] = OnError(parts["vars"], partial(_skip_row, cycle((False, True) if twice else (True,))))
    copy = remade(node, parts, _EVALUATORS.get(node.name, False))
    if node.name == "Slice" and node.length is not None:
        sorting = copy.p
        while sorting.name in ("Distinct", "Reduced", "Project"):
            sorting = sorting.p
        if vars(sorting).get(MARK) is order:
            sorting["wanted"] = node.start + node.length
    return copy


def _skip_row(turns: Iterator[bool]) -> None:
    if next(turns):
        raise NotBoundError
