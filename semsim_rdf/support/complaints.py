"""What a store says when it refuses a request, as one line without credentials."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote_plus

import httpx
import orjson

from .text import one_line

_LONGEST = 500
# A JSON answer gives its cause under one of these keys. QLever's is the first.
_CAUSES = ("exception", "message", "detailedMessage", "detail", "error")
_STACK_TRACE = re.compile(r"\n\tat (?s:.*)|java\.util\.concurrent\.ExecutionException: ")
# What Blazegraph and Virtuoso put before their copy of the query.
_QUOTING = re.compile(r"SPARQL-(QUERY|UPDATE): \w+=|SPARQL query:")
_LOGIN = re.compile(r"(?i)Digest username=.*|(authorization|cookie)['\"]? ?[:=].*")
_SECRET_NAME = re.compile(r"(?i)key|token|pass|pwd|secret|auth|sig|code|session|credential")
_SETTING_NAME = re.compile(r"(?i)timeout|format|output|graph|namespace|repository")
_SHORTEST_SECRET = 6


def secrets_in(url: httpx.URL) -> Iterator[str]:
    """The values of the parameters that may be credentials. To mask `1` or `true` too would garble a message."""
    for parameter in url.query.decode().split("&"):
        name, _, value = parameter.partition("=")
        if not value:
            name, value = "", name
        if _SECRET_NAME.search(name) or (len(value) >= _SHORTEST_SECRET and not _SETTING_NAME.search(name)):
            yield from (value, unquote_plus(value))


def masked(text: str, secrets: Iterable[str]) -> str:
    """The text without the credentials, which a server may have copied from our request."""
    spellings = {spelling for secret in secrets if secret for spelling in _spellings(secret)}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, "***")
    return _LOGIN.sub("***", text)


def cause_in(body: str, sent: Iterable[str], secrets: Iterable[str]) -> str:
    """The body of a refusal, without any stack trace or copy of what we sent."""
    with suppress(ValueError):
        fields = orjson.loads(body)
        causes = [fields[key] for key in _CAUSES if key in fields] if isinstance(fields, dict) else []
        cause = next(filter(None, causes), fields)
        body = cause if isinstance(cause, str) else orjson.dumps(cause).decode()
    for text in sent:
        body = body.replace(text, "")
    body = _QUOTING.sub("", _STACK_TRACE.sub("", masked(body, secrets)))
    return " ".join(one_line(body).split())[:_LONGEST].rstrip(". ")


def _spellings(secret: str) -> set[str]:
    text = secret.encode(errors="replace").decode()
    return {secret, quote(text, safe=""), quote_plus(text), orjson.dumps(text).decode()[1:-1]}
