"""What this package raises and warns with."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from inspect import currentframe
from traceback import walk_stack

# A file, a line and a module.
_Place = tuple[str, int, str]
_waiting_caller: ContextVar[_Place | None] = ContextVar("waiting_caller", default=None)
_noted: ContextVar[list[str] | None] = ContextVar("noted", default=None)


class SemsimError(Exception):
    """A cause that the user can fix; the message names it."""


class SourceError(SemsimError):
    """A source cannot be read, or lacks what the call needs."""


class TermError(SemsimError, LookupError):
    """A term is unknown, ambiguous or of the wrong kind."""


class OptionError(SemsimError, ValueError):
    """An option has a wrong name or value."""


class WeightsError(SemsimError):
    """Stored weights do not fit the taxonomy."""


class StoreError(SemsimError):
    """A store refuses or fails. `status` is its HTTP status, if it gave one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class SemsimWarning(UserWarning):
    """Something in the data that the user should know of."""


def warn(message: str) -> None:
    """Warn in the name of the first caller outside this package and rdflib.

    Python shows a warning once for each line of code. But the same line may read other data the next time.
    """
    if (noted := _noted.get()) is not None:
        noted.append(message)
    warnings.warn_explicit(message, SemsimWarning, *(_waiting_caller.get() or _caller()), registry=None)


@contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """Collect the warnings that are given within this block, so that a cached result can give them again."""
    noted: list[str] = []
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)


def callers_context() -> Context:
    """A context for a worker thread, in which warnings name the line that waits for it."""
    context = copy_context()
    context.run(_waiting_caller.set, _caller())
    return context


def _caller() -> _Place:
    frames = [frame for frame, _ in walk_stack(currentframe())]
    outside = (
        it
        for it in frames
        if not (it.f_globals.get("__package__") or "").startswith(("semsim_rdf", "rdflib"))
    )
    caller = next(outside, frames[-1])
    return caller.f_code.co_filename, caller.f_lineno, caller.f_globals.get("__name__", "")


def not_one_of(what: str, given: object, valid: Iterable[str], meant: str | None = None) -> OptionError:
    """The error for a misspelt name: the nearest valid one, then all of them."""
    from difflib import get_close_matches

    choices = list(valid)
    nearest = [meant] if meant in choices else get_close_matches(str(given), choices, n=1)
    guess = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return OptionError(f"Unknown {what} {given!r}.{guess} Valid: {', '.join(choices) or 'none'}.")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a missing package names its extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SemsimError(
            f"This needs the package {error.name}, which comes with the extra '{extra}'. "
            f'Add it to this installation with: pip install "semsim-rdf[{extra}]"'
        ) from error
