"""Read the patterns of a query that Oxigraph's parser has accepted.

A pattern's source is a list of pieces of text, and of numbers that stand for its parts. Blank nodes become variables,
because a table cannot bind a blank node.
"""

import secrets
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

from pyoxigraph import RdfFormat, parse

from ...errors import OptionError
from ...rdf.namespaces import RDF, TYPE, XSD
from ...rdf.terms import literal
from ..binders import Kind, Pattern
from ..functions import Session, check_call
from ..rdflib.marks import means_similar_to
from ..similar_to import calls_in
from .outline import CLOSING, NUMBER, OPENING, VARIABLE, Outline

_KEYWORDS = {"OPTIONAL", "MINUS", "LATERAL", "GRAPH", "SERVICE", "FILTER", "BIND", "VALUES"}
_RANDOM = {"RAND", "UUID", "STRUUID", "BNODE"}
_GROUPING = {"GROUP", "HAVING", "COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT"}


class _Term(NamedTuple):
    """As the query writes it, and as `similar_to.py` spells it."""

    text: str
    spelt: str


_Triples = list[tuple[_Term, _Term, _Term]]
_FIRST, _REST, _NIL = (_Term(f"<{RDF}{name}>", RDF + name) for name in ("first", "rest", "nil"))


class PatternReader:
    def __init__(self, outline: Outline, session: Session) -> None:
        self._outline, self._tokens, self._session = outline, outline.tokens, session
        self._words = [*map(str.upper, self._tokens), ""]
        self._hidden, self._numbers = f"?b{secrets.token_hex(4)}_", count()
        self._at = next(
            at for at, word in enumerate(self._words) if word in ("SELECT", "CONSTRUCT", "ASK", "DESCRIBE")
        )
        self.prologue = outline.between(0, self._at)

    def query(self) -> Pattern:
        """A whole query or a subquery."""
        start, form = self._at, self._words[self._at]
        pieces: list[Any] = []
        exists: list[Pattern] = []
        has_template = form == "CONSTRUCT" and self._words[start + 1] == "{"
        if has_template:
            self._at += 1
            self._skip()
            pieces.append(self._since(start))
        head = self._expression(pieces, exists, until={"{", ""})
        if not self._words[self._at]:
            return Pattern("table", (), pieces)
        opening, body = self._at, self._group()
        if form == "CONSTRUCT" and not has_template:
            pieces = ["CONSTRUCT", self._since(opening), self._outline.between(start + 1, opening)]
        pieces.append(0)
        tail = self._expression(pieces, exists, until={"}", "VALUES", ""})
        words = [self._words[at] for at in head + tail]
        rows = self._on_rows("bind", [body, *exists], pieces, head + tail)
        selected = self._variables(
            at for at in head if self._words[at - 1] == "AS" or self._is_top(start, at)
        )
        if not _GROUPING.isdisjoint(words):
            rows = Pattern("select", [rows], [0], selected - rows.assigned)
        whole = Pattern("join", [rows, self._table()], [0, 1]) if self._words[self._at] == "VALUES" else rows
        if stars := [at for at in head if self._words[at] == "*" and self._is_top(start, at)]:
            in_scope = _in_scope(whole)
            selected = frozenset(it for it in in_scope if not it.startswith(self._hidden))
            if selected != in_scope:
                names = " ".join(sorted(selected)) or "?nothing"
                pieces[0] = " ".join(names if at == stars[0] else self._tokens[at] for at in head)
        select = Pattern("select", [whole], [0], selected)
        return select if {"LIMIT", "OFFSET"}.isdisjoint(words) else Pattern("slice", [select], [0])

    def _group(self) -> Pattern:
        """What stands between braces. The result's source has the braces."""
        return Pattern("join", [self._content()], ["{", 0, "}"])

    def _content(self) -> Pattern:
        self._at += 1
        pattern = self.query() if self._words[self._at] == "SELECT" else self._elements()
        self._at += 1
        return pattern

    def _elements(self) -> Pattern:
        joined: list[Pattern] = []
        triples: _Triples = []
        conditions = []
        while (word := self._words[self._at]) != "}":
            if word == ".":
                self._at += 1
            elif word == "FILTER":
                conditions.append(self._clause())
            elif word != "{" and word not in _KEYWORDS:
                self._statement(triples, joined)
            else:
                joined += _basic_pattern(triples, self._session)
                triples = []
                if word == "BIND":
                    pieces, exists, places = self._clause()
                    joined = [self._on_rows("bind", [_in_order(joined), *exists], pieces, places)]
                elif word in ("OPTIONAL", "MINUS", "LATERAL"):
                    joined = [self._after(_in_order(joined), word)]
                else:
                    joined.append(self._operand(word))
        pattern = _in_order(joined + _basic_pattern(triples, self._session))
        for pieces, exists, places in conditions:
            pattern = self._on_rows("filter", [pattern, *exists], pieces, places)
        return pattern

    def _after(self, left: Pattern, word: str) -> Pattern:
        self._at += 1
        kind: Any = word.lower()
        right = self._content()
        if kind == "lateral" and any(it.own & _in_scope(left) & _in_scope(right) for it in right.waiting()):
            raise OptionError(
                "semsim:similarTo cannot take a variable through LATERAL, and needs none: "
                "(?hit ?score) semsim:similarTo (?x 3) gives the best three for each ?x."
            )
        return Pattern(kind, [left, right], [0, word, "{", 1, "}"])

    def _operand(self, word: str) -> Pattern:
        if word == "GRAPH":
            self._at += 2
            name, own = self._tokens[self._at - 1], self._variables([self._at - 1])
            inner = self._content()
            # Oxigraph takes the graph's name only from triples, and a table is none.
            named = f"GRAPH {name} {{}}" if inner.waiting() else ""
            return Pattern("graph", [inner], [f"GRAPH {name} {{", 0, "}", named], own)
        if word != "{":
            return self._table()
        branches = [self._group()]
        pieces: list[Any] = [0]
        while self._words[self._at] == "UNION":
            self._at += 1
            pieces += ["UNION", len(branches)]
            branches.append(self._group())
        return Pattern("union", branches, pieces) if branches[1:] else branches[0]

    def _table(self) -> Pattern:
        start, self._at = self._at, self._words.index("{", self._at)
        self._skip()
        is_random = not _RANDOM.isdisjoint(self._words[start : self._at])
        return Pattern(
            "table", (), [self._since(start)], self._variables(range(start, self._at)), is_random=is_random
        )

    # Expressions

    def _clause(self) -> tuple[list[Any], list[Pattern], list[int]]:
        """A FILTER or a BIND, which ends where its first bracket is closed."""
        start, pieces, exists = self._at, list[Any]([0]), list[Pattern]()
        while self._words[self._at] not in ("(", "{"):
            self._at += 1
        self._skip()
        end, self._at = self._at, start
        return pieces, exists, self._expression(pieces, exists, end=end)

    def _expression(
        self, pieces: list[Any], exists: list[Pattern], until: Iterable[str] = (), end: int | None = None
    ) -> list[int]:
        """Add the text to the pieces, and the patterns of EXISTS to their list. Give the places of the other tokens."""
        start, places = self._at, []
        while self._at != end and self._words[self._at] not in until:
            if self._words[self._at + 1] == "(" and means_similar_to(
                iri := self._outline.iri(self._tokens[self._at])
            ):
                check_call(iri, 0)
            places.append(self._at)
            self._at += 1
            if self._words[self._at - 1] == "EXISTS":
                pieces += [self._since(start), len(exists) + 1]
                exists.append(self._group())
                start = self._at
        pieces.append(self._since(start))
        return places

    def _on_rows(self, kind: Kind, parts: list[Pattern], pieces: list[Any], places: list[int]) -> Pattern:
        assigned = self._variables(at for at in places if self._words[at - 1] == "AS")
        is_random = any(self._words[at] in _RANDOM for at in places)
        return Pattern(kind, parts, pieces, self._variables(places), assigned, is_random)

    def _variables(self, places: Iterable[int]) -> frozenset[str]:
        return frozenset("?" + self._tokens[at][1:] for at in places if VARIABLE.fullmatch(self._tokens[at]))

    def _is_top(self, start: int, at: int) -> bool:
        return self._outline.depths[at] == self._outline.depths[start]

    # Triples

    def _statement(self, triples: _Triples, joined: list[Pattern]) -> None:
        """Read a subject with its properties."""
        start = self._at
        while not self._is_end():
            self._skip()
        if {"<<", "<<(", "{|", "~"}.isdisjoint(self._words[start : self._at]):
            self._at = start
            self._properties(self._term(triples), triples)
            return
        # What uses the syntax of RDF 1.2 is passed on whole. `calls_in` refuses a call in it, as in a path.
        tokens = [
            self._labelled(it).text if it.startswith("_:") else it for it in self._tokens[start : self._at]
        ]
        calls_in([("", " ".join(map(self._outline.iri, tokens)), "")], self._session)
        own = frozenset("?" + it[1:] for it in tokens if VARIABLE.fullmatch(it))
        joined.append(Pattern("triple", (), [*tokens, "."], own))

    def _is_end(self) -> bool:
        word = self._words[self._at]
        return word in (".", "{", "}", "]") or word in _KEYWORDS

    def _properties(self, subject: _Term, triples: _Triples) -> None:
        while not self._is_end():
            if self._takes(";"):
                continue
            verb = self._verb()
            triples.append((subject, verb, self._term(triples)))
            while self._takes(","):
                triples.append((subject, verb, self._term(triples)))

    def _verb(self) -> _Term:
        start = self._at
        while self._at == start or self._takes("/", "|"):
            while self._takes("!", "^"):
                pass
            self._skip()
            self._takes("?", "*", "+")
        steps = [self._spelt(it) for it in self._tokens[start : self._at] if it not in "()"]
        return _Term(self._since(start), steps[0] if len(steps) == 1 else " ".join(["path", *steps]))

    def _term(self, triples: _Triples) -> _Term:
        if self._takes("["):
            self._properties(node := self._new_node(), triples)
            self._at += 1
            return node
        if self._takes("("):
            members, node = [], _NIL
            while not self._takes(")"):
                members.append(self._term(triples))
            for member in reversed(members):
                node, rest = self._new_node(), node
                triples += [(node, _FIRST, member), (node, _REST, rest)]
            return node
        start, token = self._at, self._tokens[self._at]
        self._at += 1
        if token.startswith("_:"):
            return self._labelled(token)
        if token[0] not in "\"'":
            return _Term(token, self._spelt(token))
        quad: Any = next(parse(f"_:s a {token} .", RdfFormat.TURTLE))
        language = datatype = None
        if self._words[self._at].startswith("@"):
            language, self._at = self._tokens[self._at][1:].lower(), self._at + 1
        elif self._takes("^^"):
            datatype, self._at = self._outline.iri(self._tokens[self._at]), self._at + 1
        return _Term(self._since(start), literal(quad.object.value, language, datatype))

    def _spelt(self, token: str) -> str:
        if VARIABLE.fullmatch(token):
            return "?" + token[1:]
        if NUMBER.fullmatch(token):
            kind = "double" if "e" in token.lower() else "decimal" if "." in token else "integer"
            return literal(token, datatype=XSD + kind)
        if token in ("true", "false"):
            return literal(token, datatype=XSD + "boolean")
        return TYPE if token == "a" else self._outline.iri(token)

    def _new_node(self) -> _Term:
        return _Term(*[f"{self._hidden}{next(self._numbers)}"] * 2)

    def _labelled(self, label: str) -> _Term:
        return _Term(*[f"{self._hidden}_{label.encode().hex()}"] * 2)

    # Tokens

    def _takes(self, *words: str) -> bool:
        is_there = self._words[self._at] in words
        self._at += is_there
        return is_there

    def _skip(self) -> None:
        """Pass one token, or a bracket with all that is in it."""
        depth = 0
        while True:
            depth += (self._tokens[self._at] in OPENING) - (self._tokens[self._at] in CLOSING)
            self._at += 1
            if depth <= 0:
                return

    def _since(self, start: int) -> str:
        return self._outline.between(start, self._at)


def _basic_pattern(triples: _Triples, session: Session) -> list[Pattern]:
    calls, others = calls_in([(s.spelt, p.spelt, o.spelt) for s, p, o in triples], session)
    patterns = list(map(Pattern.of_call, calls))
    for triple in map(triples.__getitem__, others):
        own = frozenset(it.spelt for it in triple if VARIABLE.fullmatch(it.text))
        patterns.append(Pattern("triple", (), [*(it.text for it in triple), "."], own))
    return patterns


def _in_order(patterns: Sequence[Pattern]) -> Pattern:
    return Pattern("join", patterns, list(range(len(patterns))))


def _in_scope(pattern: Pattern) -> frozenset[str]:
    """The variables that `*` stands for."""
    if pattern.kind in ("minus", "filter", "bind"):
        return _in_scope(pattern.parts[0]) | pattern.assigned
    return pattern.own if pattern.kind == "select" else pattern.own.union(*map(_in_scope, pattern.parts))
