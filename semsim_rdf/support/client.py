"""Our HTTP client, and on top of it the credentials, redirects and retries that a triple store needs."""

import os
import re
import time
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, Self
from urllib.parse import urlsplit

import httpx
import orjson

from ..errors import OptionError, SemsimError, StoreError, not_one_of
from ..version import VERSION
from .complaints import cause_in, masked, secrets_in
from .text import one_line

# How many seconds to wait before each retry.
PAUSES = (0.25, 0.5, 1, 2, 4)
_LONGEST_PAUSE = 60
# We do not wait at all for a store that asks for more seconds than our retries could ever cover.
_HOPELESS_PAUSE = 300
# A refusal that comes within this many seconds is no time-out.
_PROMPT = 0.5
_TIMEOUT = httpx.Timeout(600, connect=20)
_MOST_REDIRECTS = 5
# These mean that the store is busy. But Fuseki and RDF4J also answer a time-out with 503, and QLever with 429.
_BUSY = (429, 503)
_TIMED_OUT = re.compile(r"(?i)(query|operation) timed out|took too long|time limit")
_FAILING = (408, 500, 502, 504)
_DENIED = (401, 403)
# A proxy replaces the Server header, so we also know Virtuoso by how it begins the answer to a query or update.
_VIRTUOSO = re.compile(rb'^\n\{ "head": \{ "link": \[\], "vars": \[|[">]callret-0["<]')
# Before 0.5, Oxigraph may refuse an update of more than a megabyte.
_OXIGRAPH = re.compile(r"Oxigraph/(?!0\.[0-4]\.)")
# Loading the certificates is slow, so all clients share them.
_tls = cache(httpx.create_ssl_context)

# One row of a query's answer, as the JSON results format has it.
Solution = dict[str, dict[str, Any]]


class UnfinishedError(StoreError):
    """The store did not finish the request. A retry or a smaller request may succeed."""

    # The seconds that the store asks us to wait.
    pause: float | None = None


class OutOfTimeError(UnfinishedError):
    """The store says that the request has passed its time limit."""


def http_client(timeout: httpx.Timeout | float) -> httpx.Client:
    """An httpx client with the proxies and certificates that the environment names."""
    try:
        return httpx.Client(timeout=timeout, verify=_tls(), headers={"User-Agent": f"semsim-rdf/{VERSION}"})
    except OSError as error:
        problem = f"Cannot load the TLS certificates: {error.strerror}. Check SSL_CERT_FILE."
    except ImportError:
        problem = 'The environment names a SOCKS proxy. To use it, run: pip install "httpx[socks]"'
    except (ValueError, httpx.InvalidURL):
        problem = (
            "A proxy setting is not valid. Check HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, "
            "and write a proxy as http://host:port."
        )
    # httpx's error may quote a proxy's password, so ours is raised where it is not chained to that one.
    raise SemsimError(problem)


def parse_url(text: str) -> httpx.URL:
    """A store's URL. The error never quotes the text, because it may hold a password."""
    try:
        parts, url = urlsplit(text.strip()), httpx.URL(text.strip())
        if (
            parts.scheme in ("http", "https")
            and url.host
            and "@" not in "".join(parts[2:])
            and parts.port != 0
        ):
            return url
    except (ValueError, httpx.InvalidURL):
        pass
    raise OptionError(
        "A store's URL is not valid. Write it as http://host:port/path, and percent-encode any of @ / ? # "
        "in a password, and any @ after the host."
    )


def shown(url: httpx.URL) -> str:
    """The URL without the parts that can hold credentials."""
    return str(url.copy_with(userinfo=b"", query=None, fragment=None))


class Client:
    """Talks to one host. Credentials go to that host alone, and only once it asks for them."""

    def __init__(self, url: httpx.URL) -> None:
        self._home = url
        self._user, self._password, self._token = _credentials(url)
        self._basic = b64encode(f"{self._user}:{self._password}".encode(errors="replace")).decode()
        self._http = http_client(_TIMEOUT)
        self._logged_in = False
        self._has_answered = self.is_virtuoso = self.is_oxigraph = False
        if scheme := os.environ.get("SEMSIM_RDF_AUTH", "").lower():
            if scheme not in ("basic", "digest", "bearer"):
                raise not_one_of("SEMSIM_RDF_AUTH", scheme, ("basic", "digest", "bearer"))
            self._log_in(scheme)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def select(self, url: httpx.URL, query: str, patient: bool = True) -> list[Solution]:
        accept = {"Accept": "application/sparql-results+json"}
        return self._retried(self._solutions, url, patient, data={"query": query}, headers=accept)

    def send(self, method: str, url: httpx.URL, patient: bool = True, **request: Any) -> httpx.Response:
        """Send a request, which must be safe to repeat.

        It is retried if the store is busy. If `patient`, it is also retried if the store or the connection fails.
        """
        return self._retried(self._answer, url, patient, method=method, **request)

    def _retried(self, attempt: Any, url: httpx.URL, patient: bool, **request: Any) -> Any:
        started = time.monotonic()
        for retries, pause in enumerate(PAUSES):
            try:
                return attempt(url, **request)
            except UnfinishedError as error:
                if isinstance(error, OutOfTimeError):
                    # A second try finds warmer caches, but a third would gain nothing.
                    is_worth_it = patient and not retries
                else:
                    is_prompt = time.monotonic() - started < _PROMPT
                    is_worth_it = patient or error.pause is not None or (error.status in _BUSY and is_prompt)
                if not is_worth_it:
                    raise
                time.sleep(min(max(pause, error.pause or 0), _LONGEST_PAUSE))
        return attempt(url, **request)

    def _solutions(self, url: httpx.URL, **request: Any) -> list[Solution]:
        answer = self._answer(url, "POST", **request)
        if not answer.content.lstrip().startswith(b"{"):
            kind = self._scrubbed(url, answer.headers.get("Content-Type", "no content"))
            raise StoreError(
                f"{shown(url)} is not a SPARQL endpoint: it answers a query with {kind}. "
                "If it is a file, download it.",
                answer.status_code,
            )
        # When Virtuoso runs out of time, it answers with what it has found so far and sets this header.
        if "X-SQL-State" not in answer.headers:
            try:
                return list(orjson.loads(answer.content)["results"]["bindings"])
            except (ValueError, LookupError, TypeError):
                pass
        raise UnfinishedError(f"{shown(url)} gives an incomplete answer, as stores do on a time-out.")

    def _answer(self, url: httpx.URL, method: str, **request: Any) -> httpx.Response:
        for _ in range(_MOST_REDIRECTS):
            answer = self._exchange(url, method, **request)
            if answer.status_code in _DENIED and self._log_in(answer.headers.get("WWW-Authenticate", "")):
                answer = self._exchange(url, method, **request)
            if answer.is_success:
                return answer
            if answer.next_request is None:
                break
            moved = answer.next_request.url
            if not self._is_home(moved):
                raise StoreError(
                    f"{shown(url)} redirects to {self._scrubbed(url, shown(moved))}, which is another server. "
                    "If you trust it, give that URL."
                )
            url = moved if moved.query else moved.copy_with(query=url.query or None)
        raise self._refusal(url, answer, request.get("data", {}).values())

    def _exchange(self, url: httpx.URL, method: str, **request: Any) -> httpx.Response:
        try:
            answer = self._http.request(method, url.copy_with(userinfo=b""), **request)
        except (httpx.HTTPError, httpx.InvalidURL, NotImplementedError, UnicodeError) as error:
            cause = self._scrubbed(url, str(error) or type(error).__name__)
            # A UnicodeError comes from a malformed host name, be it the store's or a proxy's.
            cannot_connect = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | UnicodeError)
            unreachable = cannot_connect and not self._has_answered
        else:
            self._has_answered = True
            if "Virtuoso" in answer.headers.get("Server", "") or _VIRTUOSO.search(answer.content[:500]):
                self.is_virtuoso = True
            self.is_oxigraph = bool(_OXIGRAPH.match(answer.headers.get("Server", "")))
            return answer
        # We raise outside the handler so that httpx's error, which holds the credentials, is not chained.
        if unreachable:
            raise StoreError(f"Cannot reach {shown(url)}: {cause}.")
        raise UnfinishedError(f"The connection to {shown(url)} broke: {cause}.")

    def _is_home(self, url: httpx.URL) -> bool:
        home = self._home
        upgraded = url.scheme == "https" and home.port is None
        return (url.host, url.port) == (home.host, home.port) and (url.scheme == home.scheme or upgraded)

    def _log_in(self, challenge: str) -> bool:
        """Send the credentials from now on, as the challenge asks. False if we have none, or already do."""
        offered = re.findall(r"(?:^|,)\s*(basic|digest|bearer)\b", challenge.lower())
        if self._logged_in or not (self._token or self._user):
            return False
        if self._token and ("bearer" in offered or not offered or not self._user):
            self._http.headers["Authorization"] = f"Bearer {self._token}"
        elif "digest" in offered:
            self._http.auth = httpx.DigestAuth(self._user, self._password)
        else:
            self._http.headers["Authorization"] = f"Basic {self._basic}"
        self._logged_in = True
        return True

    def _refusal(self, url: httpx.URL, answer: httpx.Response, sent: Iterable[str]) -> StoreError:
        status, pause = answer.status_code, _asked_pause(answer)
        message = f"{shown(url)} answers {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status in _DENIED:
            message += (
                ": it does not accept the credentials for this"
                if self._logged_in
                else ". Set SEMSIM_RDF_USER and SEMSIM_RDF_PASSWORD, or SEMSIM_RDF_TOKEN"
            )
        elif "html" not in answer.headers.get("Content-Type", ""):
            message = ": ".join(filter(None, [message, cause_in(answer.text, sent, self._secrets(url))]))
        if status not in _BUSY + _FAILING:
            return StoreError(f"{message}.", status)
        if status in _BUSY and _TIMED_OUT.search(answer.text):
            return OutOfTimeError(f"{message}. The request has passed the store's time limit.", status)
        if pause and pause > _HOPELESS_PAUSE:
            return StoreError(f"{message}. It asks to be tried again in {pause / 60:,.0f} minutes.", status)
        error = UnfinishedError(f"{message}.", status)
        error.pause = pause
        return error

    def _secrets(self, url: httpx.URL) -> list[str]:
        login = [self._password or self._user, self._token, self._basic * self._logged_in]
        return [*login, *secrets_in(self._home), *secrets_in(url)]

    def _scrubbed(self, url: httpx.URL, text: str) -> str:
        return one_line(masked(text, self._secrets(url))).rstrip(". ")


def _asked_pause(answer: httpx.Response) -> float | None:
    """Retry-After holds seconds or a date."""
    asked = answer.headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        return int(asked[:9]) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
    return None


def _credentials(url: httpx.URL) -> tuple[str, str, str]:
    user, password, token, host = (
        os.environ.get(f"SEMSIM_RDF_{name}", "") for name in ("USER", "PASSWORD", "TOKEN", "HOST")
    )
    if host and host.lower() not in (url.host, url.netloc.decode()):
        user = password = token = ""
    if url.username:
        return url.username, url.password or password, ""
    if not re.fullmatch(r"[!-~]*", token.strip()):
        raise OptionError("SEMSIM_RDF_TOKEN has a space or another character that a token cannot hold.")
    return user, password, token.strip()
