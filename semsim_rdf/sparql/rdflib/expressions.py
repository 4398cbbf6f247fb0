"""Our functions as expressions in rdflib's algebra."""

from collections.abc import Callable, Container, Iterator
from typing import Any

from rdflib import XSD, Literal, URIRef, Variable
from rdflib.plugins.sparql.parserutils import CompValue, Expr
from rdflib.plugins.sparql.sparql import SPARQLError

from ...rdf.convert import from_rdflib, to_rdflib
from ...rdf.namespaces import SEMSIM
from ..functions import ARITIES, CallSite, Session, check_call, options_of
from .marks import children

_DOUBLE = XSD.double


class Call(Expr):
    """A call of one of our functions, within one evaluation of a query."""

    def __init__(self, iri: str, arguments: list[Any], session: Session) -> None:
        super().__init__("SemsimCall")
        check_call(iri, len(arguments))
        self.iri, self.arguments, self.session = iri, arguments, session
        self.arity = len(arguments) if iri == SEMSIM + "set" else ARITIES[iri]
        self._getters = list(map(_getter, arguments))
        self._site = CallSite(
            iri, {at: it.n3() for at, it in enumerate(arguments) if isinstance(it, Variable)}
        )
        session.sites.append(self._site)
        # A misspelt option stops the query even if no row comes to the call.
        options = arguments[self.arity :]
        if options and all(isinstance(option, Literal | URIRef) for option in options):
            options_of(iri, list(map(from_rdflib, options)))

    def eval(self, ctx: Any = None) -> Any:
        terms: list[Any] = [get(ctx) for get in self._getters]
        if self._site.never_bound:
            self._site.note(terms)
        if None not in terms:
            value = self.session.call(self.iri, tuple(terms[self.arity :]))(*terms[: self.arity])
            if isinstance(value, float):
                return double(value)
            if value is not None:
                return to_rdflib(value)
        return SPARQLError("An argument is unbound or unknown.")


class OnError(Expr):
    """An expression whose error turns into something else, where rdflib would crash on it."""

    def __init__(self, inner: Expr, instead: Callable[[], Any]) -> None:
        super().__init__("SemsimOnError")
        self.inner, self.instead = inner, instead

    def eval(self, ctx: Any = None) -> Any:
        value = self.inner.eval(ctx)
        return self.instead() if isinstance(value, SPARQLError) else value


def inside(node: Any, but: Container[str] = ()) -> Iterator[Any]:
    """The parts, expressions and terms in the node, but not what is in those of the given names."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Call | OnError):
            waiting.append(node.arguments if isinstance(node, Call) else node.inner)
        elif isinstance(node, CompValue):
            waiting += () if node.name in but else children(node)
        elif isinstance(node, list | tuple | dict):
            waiting += node


def double(value: float) -> Literal:
    """As `Literal(value)`, which takes as long as all else that we do for a row."""
    node = str.__new__(Literal, repr(value))
    node._language, node._datatype, node._value, node._ill_typed = None, _DOUBLE, value, None
    return node


def _getter(argument: Any) -> Callable[[Any], str | None]:
    if isinstance(argument, Expr):
        return lambda row: _spelt(argument.eval(row))
    if isinstance(argument, Variable):
        # A row's own lookup is slow, and needed only for the initial bindings.
        return lambda row: _spelt(row._d[argument] if argument in row._d else row.get(argument))
    constant = from_rdflib(argument)
    return lambda row: constant


def _spelt(node: Any) -> str | None:
    """None for an unbound variable or an error."""
    return from_rdflib(node) if isinstance(node, str) else None
