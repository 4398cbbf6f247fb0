"""A store that is written through SPARQL Update or the Graph Store Protocol."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO

import httpx

from ..errors import OptionError, StoreError
from ..rdf.convert import from_oxigraph
from ..rdf.stored import Row, is_ours
from ..rdf.triples import Triples
from ..read.paging import TYPED_STRING, Pager
from ..support.client import Client, parse_url, shown
from .content import BATCH, DEFAULT_GRAPH_NAME, Content, as_lines
from .held import Change, HeldTriples, overtaken
from .held_in_store import HeldInStore
from .staging import change_graph, occupied, replace_graph

# Virtuoso fails near 1,000 triples in an update.
UPDATE_BATCH = 500
# To get the update URL from a Graph Store URL, we replace its ending. These are the endings of Oxigraph,
# Fuseki, Virtuoso (two) and RDF4J.
_UPDATE_BESIDE = {
    "/store": ["/update"],
    "/data": ["/update"],
    "/sparql-graph-crud": ["/sparql"],
    "/sparql-graph-crud-auth": ["/sparql-auth"],
    "/rdf-graphs/service": ["/statements"],
}
# We get the query URL from an update URL in the same way. Other stores take both at one URL.
_QUERY_BESIDE = {"/update": ["/query", "/sparql", ""], "/statements": [""]}
_NO_SUCH_SERVICE = (200, 204, 400, 404, 405, 406, 415, 501)
# N-Triples writes an invalid IRI with escapes. We cannot send it, since SPARQL undoes escapes before it parses.
_ESCAPED_IRI = re.compile(rb'^[^"\n]*?(<[^>\n]*\\[^>\n]*>)', re.MULTILINE)


class RemoteTarget:
    def __init__(self, url: str, graph: str | None, graph_store: bool, query_url: str | None) -> None:
        given = parse_url(url)
        if "graph" in given.params or "default" in given.params:
            raise OptionError(
                "Leave the graph out of the store's URL, and name it with graph= (--target-graph)."
            )
        self.name, self.graph = shown(given), graph or DEFAULT_GRAPH_NAME
        self.update_url, self.batch_size = given, UPDATE_BATCH
        self.upload_url: httpx.URL | None = None
        self.given_query_url = None if query_url is None else parse_url(query_url)
        if graph_store or "/sparql-graph-crud" in given.path:
            self._take_as_graph_store()

    def write(self, content: Content) -> None:
        with self._connected() as takes_queries:
            if takes_queries:
                replace_graph(self, self.graph, content)
                return
            old = self._get()
            content.refuse_to_lose_weights(
                lambda: Triples.from_rows(old), f"The graph <{self.graph}> of {self.name}"
            )
            self._put(old, content.rows())

    @contextmanager
    def held(self) -> Iterator[HeldInStore | HeldTriples]:
        with self._connected() as takes_queries:
            self._held = (
                HeldInStore(self, self.graph)
                if takes_queries
                else HeldTriples(Triples.from_rows(self._get()))
            )
            yield self._held

    def change(self, change: Change) -> None:
        if isinstance(self._held, HeldInStore):
            change_graph(self._held, change)
        elif any(change):
            if set(old := self._get()) != set(self._held.rows()):
                raise overtaken(self.name)
            self._put(old, self._held.after(change))

    @contextmanager
    def _connected(self) -> Iterator[bool]:
        """Find the store's services. This gives False for a Graph Store that has no others."""
        url, other = self.update_url, self.given_query_url
        with Client(url) as self.client, Client(other or url) as separate:
            shares_login = other is None or (other.scheme, other.netloc) == (url.scheme, url.netloc)
            self.reader = self.client if shares_login else separate
            found = other or self._find_query_url()
            # A URL that ends in /store or /data may also be a dataset of that name, so we tried that first.
            if found is None and self.upload_url is None and _beside(url, _UPDATE_BESIDE):
                self._take_as_graph_store()
                found = self._find_query_url()
            if found == url and url.path.endswith("/query"):
                raise OptionError(
                    f"{self.name} is a query service. Give the update service, which often ends in /update."
                )
            if found is not None:
                self.query_url = found
            elif self.upload_url is None:
                raise OptionError(
                    f"Found no query service at or beside {self.name}, and annotate needs one to check what "
                    "it writes. Give the URL of the update service, which often ends in /update, "
                    "or name the query service with query_url= (--query-url)."
                )
            yield found is not None

    def _take_as_graph_store(self) -> None:
        self.upload_url, self.batch_size = self.update_url, BATCH
        self.update_url = [*_beside(self.upload_url, _UPDATE_BESIDE), self.upload_url][0]

    @property
    def is_virtuoso(self) -> bool:
        return self.client.is_virtuoso

    @property
    def is_oxigraph(self) -> bool:
        return self.client.is_oxigraph

    def values(self, query: str) -> list[list[str]]:
        return [
            [str(it["value"]) for it in row.values()] for row in self.reader.select(self.query_url, query)
        ]

    def rows(self, variables: Sequence[str], pattern: str) -> list[tuple[str, ...]]:
        found = Pager(self.reader, self.query_url).rows(variables, pattern)
        return [tuple(term.removesuffix(TYPED_STRING) for term in row) for row in found]

    def lines(self, graph: str) -> list[bytes]:
        query = {"query": f"CONSTRUCT {{ ?s ?p ?o }} {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}"}
        answer = self.reader.send(
            "POST", self.query_url, data=query, headers={"Accept": "application/n-triples"}
        )
        return answer.content.splitlines(keepends=True)

    def update(self, text: str, patient: bool = True) -> None:
        # More stores take a form, but encoding a large one takes seconds.
        plain = {"content": text.encode(), "headers": {"Content-Type": "application/sparql-update"}}
        request = plain if self.is_oxigraph else {"data": {"update": text}}
        answer = self.client.send("POST", self.update_url, patient, **request)
        if "X-SQL-State" in answer.headers:
            raise StoreError(f"{self.name} ran out of time in an update.")

    def add(self, graph: str, lines: list[bytes]) -> None:
        """Send the lines in batches. If the store refuses a batch as too large, halve the size from then on."""
        while lines:
            batch = lines[: self.batch_size]
            try:
                self._add(graph, _checked(b"".join(batch)))
                lines = lines[len(batch) :]
            except StoreError as error:
                if len(batch) == 1 or error.status not in (400, 413):
                    raise
                self.batch_size = len(batch) // 2

    def _add(self, graph: str, text: bytes) -> None:
        if self.upload_url is None:
            self.update(f"INSERT DATA {{ GRAPH <{graph}> {{\n{text.decode()}}} }}")
        else:
            url = self.upload_url.copy_merge_params({"graph": graph})
            self.client.send("POST", url, content=text, headers={"Content-Type": "text/turtle"})

    def _find_query_url(self) -> httpx.URL | None:
        for candidate in [*_beside(self.update_url, _QUERY_BESIDE), self.update_url]:
            try:
                self.client.select(candidate, "SELECT (1 AS ?one) {}")
            except StoreError as error:
                if error.status not in _NO_SUCH_SERVICE:
                    raise StoreError(f"{error} Nothing was written.", error.status) from None
            else:
                return candidate
        return None

    @property
    def _graph_url(self) -> httpx.URL:
        assert self.upload_url
        return self.upload_url.copy_merge_params({"graph": self.graph})

    def _put(self, old: list[Row], rows: Iterable[Row]) -> None:
        """Replace the graph in one request, because the Graph Store Protocol cannot swap in a staging graph."""
        for triple in old:
            if not is_ours(*triple):
                raise occupied(self.graph, self.name, triple)
        with tempfile.TemporaryFile() as file:
            file.writelines(_checked(b"".join(lines)) for lines in as_lines(rows))
            headers = {"Content-Type": "text/turtle", "Content-Length": str(file.tell())}
            self.client.send("PUT", self._graph_url, content=_Rereadable(file), headers=headers)

    def _get(self) -> list[Row]:
        import pyoxigraph

        try:
            text = self.client.send("GET", self._graph_url, headers={"Accept": "text/turtle"}).content
            quads = pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE, lenient=True)
            return [(from_oxigraph(s), from_oxigraph(p), from_oxigraph(o)) for s, p, o, _ in quads]
        except SyntaxError:
            raise StoreError(
                f"{self.name} is not a Graph Store: it does not give a graph as Turtle."
            ) from None
        except StoreError as error:
            if error.status != 404:
                raise
            return []


class _Rereadable:
    """A request's body that can be sent again."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def __iter__(self) -> Iterator[bytes]:
        self.file.seek(0)
        return iter(lambda: self.file.read(1 << 16), b"")


def _checked(text: bytes) -> bytes:
    if b"\\" in text and (found := _ESCAPED_IRI.search(text)):
        raise StoreError(f"Cannot send {found[1].decode()} to a store: it is not a valid IRI.")
    return text


def _beside(url: httpx.URL, endings: Mapping[str, Sequence[str]]) -> list[httpx.URL]:
    path = url.path.rstrip("/")
    paths = [path.removesuffix(end) + it for end in endings if path.endswith(end) for it in endings[end]]
    return [url.copy_with(path=it or "/") for it in paths]
