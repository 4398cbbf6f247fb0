"""Our functions as expressions in rdflib's algebra."""

from collections.abc import Callable
from typing import Any

from rdflib import XSD, BNode, Literal, URIRef, Variable
from rdflib.plugins.sparql.parserutils import Expr
from rdflib.plugins.sparql.sparql import SPARQLError

from ..convert import from_rdflib, to_rdflib
from ..namespaces import SEMSIM
from .functions import ARITIES, Session, check_call, settings_of


class Call(Expr):
    """A call of one of our functions, within one evaluation of a query."""

    def __init__(self, iri: str, arguments: list[Any], session: Session) -> None:
        super().__init__("SemsimCall")
        check_call(iri, len(arguments))
        self.iri, self.arguments, self.session = iri, arguments, session
        self.arity = len(arguments) if iri == SEMSIM + "set" else ARITIES[iri]
        self._getters = list(map(_getter, arguments))
        # A misspelt option stops the query even if no row comes to the call.
        options = arguments[self.arity :]
        if options and all(isinstance(option, Literal | URIRef) for option in options):
            settings_of(iri, list(map(from_rdflib, options)))

    def eval(self, ctx: Any = None) -> Any:
        terms: list[Any] = [get(ctx) for get in self._getters]
        if None not in terms:
            value = self.session.call(self.iri, tuple(terms[self.arity :]))(*terms[: self.arity])
            if isinstance(value, float):
                return Literal(value, datatype=XSD.double)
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


def _getter(argument: Any) -> Callable[[Any], str | None]:
    if isinstance(argument, Expr):
        return lambda row: _spelt(argument.eval(row))
    if isinstance(argument, Variable):
        return lambda row: _spelt(row.get(argument))
    constant = from_rdflib(argument)
    return lambda row: constant


def _spelt(node: Any) -> str | None:
    if type(node) is URIRef:
        return str(node)
    return from_rdflib(node) if isinstance(node, Literal | BNode | URIRef) else None
