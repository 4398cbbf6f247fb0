"""`semsim:similarTo` in rdflib's algebra: a table of rows, which is filled before the query runs."""

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from functools import cache, cached_property, reduce
from typing import Any

from rdflib import BNode, Literal, Variable
from rdflib.plugins.sparql.algebra import reorderTriples
from rdflib.plugins.sparql.evaluate import evalAggregateJoin, evalLazyJoin, evalPart
from rdflib.plugins.sparql.parserutils import CompValue, Expr
from rdflib.plugins.sparql.sparql import FrozenBindings, QueryContext

from ...rdf.convert import from_rdflib, to_rdflib
from ..binders import Kind, Pattern, compute_calls
from ..functions import Session
from ..similar_to import SimilarTo, calls_in
from .expressions import double, inside
from .marks import MARK
from .planning import remade

_RANDOM = {f"Builtin_{name}" for name in ("RAND", "UUID", "STRUUID", "BNODE")}


class _Table(CompValue):
    def __init__(self, call: SimilarTo) -> None:
        super().__init__("SemsimTable", variables=list(map(_variable, call.variables)))
        self.call = call
        vars(self)[MARK] = _Table.matches

    @cached_property
    def rows(self) -> list[dict[Any, Any]]:
        variables, term, rank = self.variables, cache(to_rdflib), cache(Literal)
        makers: dict[type, Any] = {str: term, float: double, int: rank}
        return [
            {variable: makers[type(it)](it) for variable, it in zip(variables, row, strict=True)}
            for row in self.call.rows or ()
        ]

    @cached_property
    def index(self) -> "_Index":
        return _Index(self.rows)

    @staticmethod
    def matches(context: QueryContext, table: "_Table") -> Iterator[Any]:
        bound = dict(context.bindings.items())
        # Under GRAPH, rdflib changes each row's context, so rows cannot share one.
        return (FrozenBindings(copy(context), bound | row) for row in table.index.fitting(bound))


class _Index:
    """Finds the rows that agree with some bindings."""

    def __init__(self, rows: list[dict[Any, Any]]) -> None:
        self._rows = rows
        self._always_bound = list(set(rows[0]).intersection(*rows)) if rows else []
        self._by_variables: dict[tuple[Any, ...], dict[tuple[Any, ...], list[dict[Any, Any]]]] = {}

    def fitting(self, bound: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
        shared = tuple(it for it in self._always_bound if it in bound)
        if shared not in self._by_variables:
            groups = self._by_variables[shared] = defaultdict(list)
            for row in self._rows:
                groups[tuple(map(row.get, shared))].append(row)
        for row in self._by_variables[shared].get(tuple(map(bound.get, shared)), ()):
            if len(row) == len(self._always_bound) or all(bound.get(it, row[it]) == row[it] for it in row):
                yield row


def with_tables(pattern: CompValue, evaluator: Any, session: Session) -> CompValue:
    """A basic graph pattern as the join of its calls and its other triples, which `evaluator` matches."""
    calls, others = calls_in([(_spelt(s), _spelt(p), _spelt(o)) for s, p, o in pattern.triples], session)
    rest = remade(pattern, {"triples": [pattern.triples[it] for it in others]}, evaluator)
    joined = _joined([*map(_Table, calls), rest])
    joined["triples"] = pattern.triples  # CONSTRUCT WHERE takes its template from here.
    return joined


def fill_tables(context: QueryContext, query: CompValue, session: Session) -> None:
    tables = {it.call: it for it in inside(query) if isinstance(it, _Table)}

    def values(select: Pattern) -> Iterator[str | None]:
        (variable,) = map(_variable, select.own)
        found = (row.get(variable) for row in evalPart(context, algebra(select)))
        return (None if it is None else from_rdflib(it) for it in found)

    def algebra(pattern: Pattern) -> Any:
        if pattern.kind == "call":
            return tables.get(pattern.source) or _Table(pattern.source)
        if pattern.kind == "join":
            triples = reorderTriples(it.source for it in pattern.parts if it.kind == "triple")
            others = [algebra(it) for it in pattern.parts if it.kind != "triple"]
            return _joined([*others, CompValue("BGP", triples=triples)])
        if pattern.kind == "triple":
            return CompValue("BGP", triples=[pattern.source])
        if pattern.kind == "lateral":
            return _part("Join", p1=algebra(pattern.parts[0]), p2=algebra(pattern.parts[1]), lazy=True)
        if pattern.kind == "graph":
            return _part("Graph", term=pattern.source, p=algebra(pattern.parts[0]))
        if pattern.kind == "filter":
            return _part("Filter", expr=pattern.source, p=algebra(pattern.parts[0]), no_isolated_scope=True)
        if pattern.source is None:
            kept = list(map(_variable, pattern.own))
            return _part("Distinct", p=_part("Project", PV=kept, p=algebra(pattern.parts[0])))
        return pattern.source

    if tables:
        for part in inside(query):
            if isinstance(part, CompValue) and part.name in _EVALUATORS and _has_table(part):
                vars(part)[MARK] = _EVALUATORS[part.name]
        given = {_spelt(name): from_rdflib(it) for name, it in (context.initBindings or {}).items()}
        compute_calls(_pattern(query), session, values, given)


def _join(context: QueryContext, part: CompValue) -> Iterator[Any]:
    """rdflib would often compare each row with each, which takes minutes for tables as large as ours."""
    right = part.p2
    if right.name == "BGP" and not right.triples:
        return evalPart(context, part.p1)
    if right.name == "BGP" or (part.lazy and right.name != "ToMultiSet"):
        return evalLazyJoin(context, part)
    index = _Index([row._d for row in evalPart(context, right)])
    rows = evalPart(context, part.p1)
    return (FrozenBindings(copy(row.ctx), row._d | other) for row in rows for other in index.fitting(row._d))


def _groups(context: QueryContext, part: CompValue) -> Iterator[Any]:
    """rdflib gives an empty row for no groups. That would join with the values that we left out of a table."""
    return (row for row in evalAggregateJoin(context, part) if row or not part.p.expr)


_EVALUATORS = {"Join": _join, "AggregateJoin": _groups}


def _joined(parts: list[Any]) -> Any:
    return reduce(lambda left, right: _part("Join", _join, p1=left, p2=right), parts)


def _part(name: str, evaluator: Any = False, **items: Any) -> CompValue:
    part = CompValue(name, **items)
    vars(part)[MARK] = evaluator
    return part


def _has_table(part: Any) -> bool:
    return any(isinstance(it, _Table) for it in inside(part))


def _pattern(part: Any) -> Pattern:
    if isinstance(part, _Table):
        return Pattern.of_call(part.call)
    match part.name:
        case "BGP":
            return Pattern("join", [Pattern("triple", (), it, _variables(it)) for it in part.triples])
        case "Join":
            return Pattern("join", [_pattern(part.p1), _pattern(part.p2)])
        case "Union" | "Minus":
            return Pattern(part.name.lower(), [_pattern(part.p1), _pattern(part.p2)], part)
        case "LeftJoin":
            return Pattern("optional", [_pattern(part.p1), _filtered(_pattern(part.p2), part.expr)], part)
        case "Filter":
            return _filtered(_pattern(part.p), part.expr)
        case "Graph":
            return Pattern("graph", [_pattern(part.p)], part.term, _variables(part.term))
        case "Slice":
            return Pattern("slice", [_pattern(part.p)], part)
        case "Project":
            return Pattern("select", [_pattern(part.p)], part, _variables(part.PV))
        case "AggregateJoin":
            keys = [it for it in part.p.expr or () if isinstance(it, Variable)]
            return Pattern(
                "select", [_on_rows("bind", _pattern(part.p), part.A, part)], part, _variables(keys)
            )
        case _ if part.name == "ServiceGraphPattern" or not part.p or part.p.name == "values":
            return Pattern("table", (), part, _variables(part))
    # The others pass on each row, and may evaluate expressions on it.
    pattern = _on_rows("bind", _pattern(part.p), [part.expr, part.var], part)
    pattern.assigned = _variables(part.var)
    return pattern


def _filtered(pattern: Pattern, condition: Any) -> Pattern:
    if isinstance(condition, Expr) and condition.name == "ConditionalAndExpression":
        return reduce(_filtered, [condition.expr, *(condition.other or ())], pattern)
    return _on_rows("filter", pattern, condition, condition)


def _on_rows(kind: Kind, pattern: Pattern, expression: Any, source: Any) -> Pattern:
    exists = ("Builtin_EXISTS", "Builtin_NOTEXISTS")
    nodes = [it for it in inside(expression, exists) if isinstance(it, CompValue)]
    parts = [pattern, *(_pattern(it.graph) for it in nodes if it.name in exists)]
    return Pattern(
        kind, parts, source, _variables(expression), is_random=any(it.name in _RANDOM for it in nodes)
    )


def _variables(node: Any) -> frozenset[str]:
    return frozenset(_spelt(it) for it in inside(node) if isinstance(it, Variable | BNode))


def _spelt(node: Any) -> str:
    return f"?{node}" if isinstance(node, Variable) else from_rdflib(node)


def _variable(name: str) -> Any:
    return Variable(name) if name.startswith("?") else to_rdflib(name)
