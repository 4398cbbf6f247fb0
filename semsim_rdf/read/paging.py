"""Get all the solutions of a pattern from an endpoint that may cut its answers, or fail."""

from collections.abc import Iterator, Sequence
from itertools import chain

import httpx

from ..errors import SourceError
from ..rdf.namespaces import XSD
from ..rdf.terms import is_blank, literal
from ..support.client import Client, Solution, UnfinishedError, shown

LARGEST_PAGE = 100_000
_SMALLEST_PAGE = 100
_FLOATS = (XSD + "double", XSD + "float")
# Virtuoso counts "x" and "x"^^xsd:string as two terms. We keep them apart here, so that our counts agree.
TYPED_STRING = f"^^{XSD}string"

# A row holds the terms of a solution, with "" for an unbound variable.
Row = tuple[str, ...]


class Pager:
    def __init__(self, client: Client, url: httpx.URL) -> None:
        self.client, self.url, self.name = client, url, shown(url)
        self.size = LARGEST_PAGE
        # A failure may pass, so pages grow again after this many full ones. Each failure doubles the number.
        self._pages_to_grow, self._full_pages = 2, 0

    def exists(self, pattern: str) -> bool:
        return bool(self.client.select(self.url, f"SELECT * WHERE {{ {pattern} }} LIMIT 1"))

    def count(self, pattern: str, what: str = "*") -> int:
        found = self.client.select(self.url, f"SELECT (COUNT({what}) AS ?n) WHERE {{ {pattern} }}")
        return int(found[0]["n"]["value"]) if found else 0

    def values(self, variable: str, pattern: str) -> list[str]:
        return [row[0] for row in self.rows([variable], f"{{ SELECT DISTINCT ?{variable} {{ {pattern} }} }}")]

    def rows(self, variables: Sequence[str], pattern: str, with_blanks: bool = False) -> list[Row]:
        """Fetch all solutions, and check their number against the store's count.

        We try unsorted pages first, since they are far cheaper. A store need not keep their order, so we sort
        if rows are missing. We ask for blank nodes in one answer, since their labels may change between answers.
        """
        # Virtuoso refuses an OFFSET past its limit on a sorted query, but not on a sorted subquery.
        columns = " ".join(f"?{name}" for name in variables)
        projection = self._projection(variables, pattern)
        for source in pattern, f"{{ SELECT {columns} {{ {pattern} }} ORDER BY {columns} }}":
            expected, query = self.count(pattern), f"SELECT {projection} WHERE {{ {source} }}"
            self.size = max(self.size, expected * with_blanks)
            pages = list(self._pages(query, variables, expected))
            self.size = min(self.size, LARGEST_PAGE)
            rows = pages[0] if len(pages) == 1 else list(dict.fromkeys(chain.from_iterable(pages)))
            if len(rows) != expected:
                problem = (
                    f"it counts {expected:,} rows for a query, and gives {len(rows):,}. "
                    "It cuts its answers, or its data is changing. Try again"
                )
            elif with_blanks and len(pages) > 1 and not self._blanks_hold(pattern, query, variables, rows):
                problem = (
                    "its blank nodes do not fit in one answer, and it names them anew in each. "
                    "Raise its limits on results and time"
                )
            else:
                return rows
        raise SourceError(f"Cannot read all of {self.name}: {problem}, or read a dump of it.")

    def _projection(self, variables: Sequence[str], pattern: str) -> str:
        """Ask for the STR of numbers too, because Virtuoso otherwise rounds a double to 6 digits."""
        has_numbers = "o" in variables and self.exists(f"{pattern} FILTER(isNumeric(?o))")
        digits = ['(IF(isNumeric(?o), STR(?o), "") AS ?digits)'] * has_numbers
        return " ".join([f"?{name}" for name in variables] + digits)

    def _blanks_hold(self, pattern: str, query: str, variables: Sequence[str], rows: list[Row]) -> bool:
        """Whether the labels of blank nodes are the same on all pages.

        We trust them if there are as many as the store counts, and if a page at another offset has the same.
        """
        ends = " UNION ".join(f"{{ SELECT (?{end} AS ?node) {{ {pattern} }} }}" for end in "so")
        expected = self.count(f"{ends} FILTER(isBlank(?node))", "DISTINCT ?node")
        labels = {
            term
            for row in rows
            for name, term in zip(variables, row, strict=True)
            if name in "so" and is_blank(term)
        }
        shifted = self.client.select(self.url, f"{query} LIMIT {_SMALLEST_PAGE} OFFSET 7")
        return len(labels) == expected and set(_rows(shifted, variables)) <= set(rows)

    def _pages(self, query: str, variables: Sequence[str], expected: int) -> Iterator[list[Row]]:
        offset = 0
        while offset < expected:
            # We ask for one row more, to notice if the store has grown since we counted.
            limit = min(self.size, expected - offset) + 1
            try:
                page = self.client.select(
                    self.url, f"{query} LIMIT {limit} OFFSET {offset}", patient=limit <= _SMALLEST_PAGE
                )
            except UnfinishedError as error:
                # A store that has asked us to wait is busy, and more requests would not help it.
                if limit <= _SMALLEST_PAGE or error.pause is not None:
                    raise
                self.size = max(limit // 4, _SMALLEST_PAGE - 1)
                self._pages_to_grow, self._full_pages = 2 * self._pages_to_grow, 0
                continue
            if not page:
                return
            offset += len(page)
            if len(page) < limit and offset < expected:
                self.size = len(page)
            elif len(page) > self.size:
                self._full_pages += 1
                if self._full_pages == self._pages_to_grow:
                    self.size, self._full_pages = min(4 * self.size, LARGEST_PAGE), 0
            yield _rows(page, variables)


def _rows(solutions: list[Solution], variables: Sequence[str]) -> list[Row]:
    return [tuple([_term(solution, name) for name in variables]) for solution in solutions]


def _term(solution: Solution, name: str) -> str:
    node = solution.get(name)
    if node is None:
        return ""
    kind, text = node["type"], node["value"]
    if kind == "uri":
        # An invalid IRI must not pass for a literal or for no term. Its repair removes the space again.
        return " " + text if text[:1] in '"' and name != "p" else text
    if kind == "bnode":
        return "_:" + text
    if kind == "triple":
        return literal(" ".join(_term(text, part) for part in text))
    datatype = node.get("datatype")
    if datatype in _FLOATS:
        text = solution.get("digits", {}).get("value") or text
    return literal(text, node.get("xml:lang"), datatype) + TYPED_STRING * (datatype == XSD + "string")
