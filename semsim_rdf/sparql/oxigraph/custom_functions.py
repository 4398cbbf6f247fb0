"""The functions for pyoxigraph."""

from collections import deque
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any

from pyoxigraph import Literal, NamedNode

from ...errors import SemsimError, warn
from ...extract.extraction import Extraction
from ...kernels.threads import in_callback, raise_if_stopped
from ...rdf.convert import from_oxigraph, to_oxigraph
from ...rdf.namespaces import SEMSIM_NODES
from ..functions import ARITIES, CallSite, Session, check_call
from .outline import VARIABLE, Outline

AS_TERM, IS_REF, _UNBOUND = (NamedNode(SEMSIM_NODES + name) for name in ("asTerm", "isRef", "unbound"))
# The functions that only our rewritten queries call. Virtuoso adds `isREF` to what it sends through SERVICE.
INNER_FUNCTIONS: dict[NamedNode, Callable[..., Any]] = {
    AS_TERM: lambda spelt: to_oxigraph(spelt.value),
    IS_REF: lambda term: Literal(not isinstance(term, Literal)),
}
# A table that the user holds may serve many queries, and cannot tell where one ends. So it warns of every new
# term, but of no more than this many in so many seconds.
_MOST_WARNINGS, _SECONDS = 10, 10


class OpenSession(Session):
    """For any number of queries."""

    def __init__(self, extraction: Extraction) -> None:
        super().__init__(lambda: extraction)
        self._times: deque[float] = deque(maxlen=_MOST_WARNINGS)

    def tell(self, kind: str, message: Callable[[], str]) -> None:
        if len(self._times) < _MOST_WARNINGS or monotonic() - self._times[0] > _SECONDS:
            warn(message())
            self._times.append(monotonic())


class Functions:
    """pyoxigraph swallows what a function raises. So the first error is kept, and an open session warns of each."""

    def __init__(self, session: Session) -> None:
        self.error: Exception | None = None
        self._session, self._warns = session, isinstance(session, OpenSession)
        self._told: set[str] = set()
        self.table: dict[NamedNode, Callable[..., Any]] = {
            NamedNode(iri): partial(self._call, iri, arity) for iri, arity in ARITIES.items()
        }

    def watching(self, outline: Outline) -> str:
        """The query, changed so that we see unbound arguments. pyoxigraph would not call a function that has one."""
        changes, tokens = {}, outline.tokens
        for iri, place, arguments in outline.calls():
            variables = {
                number: at
                for number, (at, *more) in enumerate(arguments)
                if not more and VARIABLE.fullmatch(tokens[at])
            }
            if variables:
                name = NamedNode(f"{SEMSIM_NODES}call/{place}")
                site = CallSite(iri, {number: tokens[at] for number, at in variables.items()})
                self._session.sites.append(site)
                self.table[name] = partial(self._watched_call, site, ARITIES[iri])
                changes[place] = f" {name}"
                changes |= {at: f"COALESCE({tokens[at]}, {_UNBOUND})" for at in variables.values()}
        return outline.replaced(changes)

    def _watched_call(self, site: CallSite, arity: int | None, *arguments: Any) -> Any:
        if site.never_bound:
            site.note([None if it == _UNBOUND else it for it in arguments])
        return None if _UNBOUND in arguments else self._call(site.iri, arity, *arguments)

    def _call(self, iri: str, arity: int | None, *arguments: Any) -> Any:
        try:
            with in_callback():
                raise_if_stopped()
                # This runs for every row, and most calls are on two IRIs.
                if len(arguments) == 2 == arity and type(arguments[0]) is type(arguments[1]) is NamedNode:
                    value = self._session.call(iri, ())(arguments[0].value, arguments[1].value)
                else:
                    terms = [it.value if type(it) is NamedNode else from_oxigraph(it) for it in arguments]
                    check_call(iri, len(terms))
                    count = len(terms) if arity is None else arity
                    value = self._session.call(iri, tuple(terms[count:]))(*terms[:count])
        except KeyboardInterrupt:
            warn("Ctrl-C left a value unbound, since pyoxigraph does not let a function stop a query.")
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, SemsimError) else repr(error)
            if self._warns and cause not in self._told:
                self._told.add(cause)
                warn(f"{cause} The value is unbound, since pyoxigraph does not let a function stop a query.")
            self.error = self.error or error
            return None
        if isinstance(value, float):
            return Literal(value)
        return None if value is None else to_oxigraph(value)
