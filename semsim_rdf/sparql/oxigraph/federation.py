"""Refuse SERVICE, the one way for a query to make Oxigraph fetch something.

pyoxigraph has no switch for it, and a tokenizer of ours might read a query differently from Oxigraph's. So we let
Oxigraph decide. We put random letters into the word "service" wherever it stands, and parse the altered query.
The letters do no harm inside a string, IRI, name or comment, but they break a keyword. So the altered query
parses only if the word was nowhere a keyword.
"""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from pyoxigraph import Literal, Store, Variable

from ...errors import SemsimError

# SPARQL allows any letter to be written as an escape.
_WORD = re.compile(
    "".join(rf"(?:{it}|\\u0*(?:{ord(it):x}|{ord(it.upper()):x}))" for it in "servi"), re.IGNORECASE
)
_LINE = re.compile(r"error at (\d+):")


def refuse_service(query: str, prefixes: Mapping[str, str]) -> None:
    if not _WORD.search(query):
        return
    # If the letters could be guessed, a query could declare a prefix that gives the altered keyword a meaning.
    alter = partial(_WORD.sub, r"\g<0>" + secrets.token_hex(8))
    altered, altered_prefixes = alter(query), {alter(name): start for name, start in prefixes.items()}
    if _syntax_error(altered, altered_prefixes) is None:
        return
    # The cause is SERVICE, or an ordinary syntax error. It is SERVICE if the altered query fails on an earlier line.
    # We add an invalid last line, so that Oxigraph parses the original query but cannot run it.
    errors = [_syntax_error(f"{query}\n!", prefixes), _syntax_error(f"{altered}\n!", altered_prefixes)]
    line, altered_line = (int(found[1]) if (found := _LINE.match(str(it))) else 0 for it in errors)
    if altered_line < line:
        raise SemsimError("This endpoint does not run SERVICE: a query cannot make it fetch anything.")
    raise SyntaxError(str(errors[0]))


def check_syntax(query: str, prefixes: Mapping[str, str]) -> None:
    """Parse a query, and do not run it. pyoxigraph stops in between, at a value for a variable that the query lacks."""
    with suppress(RuntimeError):
        absent = Variable("v" + secrets.token_hex(8))
        Store().query(query, prefixes=dict(prefixes), substitutions={absent: Literal("")})


def _syntax_error(query: str, prefixes: Mapping[str, str]) -> SyntaxError | None:
    try:
        # An unknown function raises RuntimeError, but only once the query has parsed.
        with suppress(RuntimeError):
            Store().query(query, prefixes=dict(prefixes))
    except SyntaxError as error:
        return error
    return None
