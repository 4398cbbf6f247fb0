"""Scan a query for its tokens, its graphs and its calls of our functions. pyoxigraph does not expose these."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...rdf.iris import resolve
from ...rdf.namespaces import SEMSIM
from ..rdflib.marks import means_similar_to

OPENING, CLOSING = ("(", "{", "[", "<<", "<<(", "{|"), (")", "}", "]", ">>", ")>>", "|}")
_LETTER = r"\w\u00b7\u00c0-\U000effff"
VARIABLE = re.compile(rf"[?$][{_LETTER}]+")
NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*[eE][+-]?\d+|\d*\.?\d+(?:[eE][+-]?\d+)?)")
_IN_NAME = rf"(?:[{_LETTER}:%-]|\\.)"
# What follows the `<` in `?a<1&&?b>2` or `IF(?a<1,?b>2,0)` is no IRI, though `<A_(b)>` is one.
_COMPARISONS = r"(?![^<>\s]*://)(?:[^<>\s]*&&|(?=[^<>\s]*[?$])[^<>\s]*[,)])"
# This knows just enough of SPARQL's tokens to tell a keyword from a word in a string, an IRI or a comment.
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\''''
    r"|<<\(|\)>>|<<(?=[\s?$<])|<<(?![^<>\s]*>)|>>|\{\||\|\}|\^\^|#[^\n\r]*|@[\w-]+"
    rf"|<(?!{_COMPARISONS})[^<>\"{{}}|^`\s]*>"
    rf"|{VARIABLE.pattern}|{NUMBER.pattern}|(?!-){_IN_NAME}++(?:\.++{_IN_NAME}++)*+|\S"
)
_PREFIXED = re.compile(r"([^\W\d_][\w.-]*|):")
_PLAIN_STRING = re.compile(r"""(["'])([^"'\\]*)\1""")


class WrittenCall(NamedTuple):
    iri: str
    # The place of the token that names the function, and those of each argument's tokens.
    place: int
    arguments: list[list[int]]


class Outline:
    def __init__(self, query: str, prefixes: Mapping[str, str]) -> None:
        self.text = query
        self._found = [found for found in _TOKEN.finditer(query) if query[found.start()] != "#"]
        self.tokens = [found[0] for found in self._found]
        self.prefixes, self._base = dict(prefixes), ""
        # These are the graphs that FROM names, and the graphs that FROM NAMED names.
        self.default_graphs: list[str] = []
        self.named_graphs: list[str] = []
        # How many brackets are open after each token.
        self.depths: list[int] = []
        self.may_have_similar_to = False
        # These tokens are names of our functions. Calls inside SERVICE are left out, since we do not run them.
        self._calls: list[int] = []
        before, keyword, depth, service_depth = "", "", 0, None
        for place, token in enumerate(self.tokens):
            depth += (token in OPENING) - (token in CLOSING)
            self.depths.append(depth)
            if keyword.upper() == "BASE":
                self._base = self.iri(token)
            elif before.upper() == "PREFIX":
                self.prefixes[keyword[:-1]] = self.iri(token)
            elif keyword.upper() in ("FROM", "NAMED") and token.upper() != "NAMED":
                (self.default_graphs if keyword.upper() == "FROM" else self.named_graphs).append(
                    self.iri(token)
                )
            elif token.upper() == "SERVICE" and service_depth is None:
                service_depth = depth
            elif token == "}" and depth == service_depth:
                service_depth = None
            elif service_depth is None and (iri := self.iri(keyword)):
                if means_similar_to(iri):
                    self.may_have_similar_to = True
                elif token == "(" and iri.startswith(SEMSIM):
                    self._calls.append(place - 1)
            before, keyword = keyword, token

    @property
    def undeclared(self) -> str | None:
        """The first prefix that is used and not declared. Oxigraph's message does not name it."""
        used = (found[1] for found in map(_PREFIXED.match, self.tokens) if found)
        return next((prefix for prefix in used if prefix not in self.prefixes), None)

    def calls(self) -> Iterator[WrittenCall]:
        for place in self._calls:
            arguments: list[list[int]] = [[]]
            depth = self.depths[place + 1]
            for at in range(place + 2, len(self.tokens)):
                if self.depths[at] < depth:
                    break
                if self.tokens[at] == "," and self.depths[at] == depth:
                    arguments.append([])
                else:
                    arguments[-1].append(at)
            yield WrittenCall(self.iri(self.tokens[place]), place, list(filter(None, arguments)))

    def string(self, argument: list[int]) -> str | None:
        """The text of an argument that is a plain string."""
        found = _PLAIN_STRING.fullmatch(self.tokens[argument[0]]) if len(argument) == 1 else None
        return found[2] if found else None

    def between(self, first: int, end: int) -> str:
        """The query's text from one token up to another, without a comment at either end."""
        return self.text[self._found[first].start() : self._found[end - 1].end()] if first < end else ""

    def replaced(self, tokens: Mapping[int, str]) -> str:
        """The query's text, with other tokens in some places."""
        pieces, done = [], 0
        for place in sorted(tokens):
            pieces += [self.text[done : self._found[place].start()], tokens[place]]
            done = self._found[place].end()
        return "".join(pieces) + self.text[done:]

    def iri(self, token: str) -> str:
        if token.startswith("<"):
            return resolve(token[1:-1], self._base)
        prefix, colon, local = token.partition(":")
        return self.prefixes.get(prefix, "") + local.replace("\\", "") if colon else ""
