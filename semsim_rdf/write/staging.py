"""Replace or change our graph in a store, with one update, so that readers see the old result or the new.

Oxigraph gets the triples that differ in that update itself. Other stores limit the size of an update, so we
fill staging graphs, count them, and swap them in.

A plain COPY or MOVE is not safe, because it empties the target if the staging graph is gone. That happens
when a request is retried, or when another run has cleaned up. So each run takes a lease, which is a triple
that a later run removes. The swap does nothing unless the run still has its lease.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from itertools import chain, filterfalse, islice

import pyoxigraph
from pyoxigraph import RdfFormat

from ..errors import OptionError, StoreError
from ..rdf.convert import from_quads
from ..rdf.namespaces import RDF, RDFS, SEMSIM, STAGING, TYPE
from ..rdf.stored import IS_OURS, LINKS, Row, our_rows
from ..rdf.triples import Triples
from ..support.text import one_line
from .content import Content, as_lines
from .held import Change, HeldTriples, held_weights, overtaken
from .held_in_store import HeldInStore, Store, size_of

# Up to this many triples are compared in memory. Oxigraph takes an update of up to 128 MB.
MOST_COMPARED = 1_200_000
_LARGEST_UPDATE = 120_000_000
_OF_LINK = re.compile(f"<{re.escape(LINKS)}[^>]*> <({re.escape(TYPE)}> <)?{re.escape(SEMSIM)}".encode())


def occupied(graph: str, place: str, triple: Iterable[str]) -> OptionError:
    return OptionError(
        f"The graph <{graph}> of {place} holds triples that annotate did not write, such as "
        f"{one_line(' '.join(triple))[:300]}. Name another graph with graph= (--target-graph), or move them."
    )


def refuse_if_occupied(store: Store, graph: str) -> None:
    for triple in store.values(
        f"SELECT ?s ?p ?o {{ GRAPH <{graph}> {{ ?s ?p ?o }} FILTER(!{IS_OURS}) }} LIMIT 1"
    ):
        raise occupied(graph, store.name, triple)


def replace_graph(store: Store, graph: str, content: Content) -> None:
    with _running(store, graph) as run:
        held = HeldInStore(store, graph)
        old = store.lines(graph) if store.is_oxigraph and held.size <= MOST_COMPARED else []
        if has_all := store.is_oxigraph and len(old) == held.size:
            # Checking these lines takes a fraction of the time that the store would take.
            weights = _checked_weights(old, graph, store.name)
        else:
            refuse_if_occupied(store, graph)
        place = f"The graph <{graph}> of {store.name}"
        content.refuse_to_lose_weights(lambda: weights if has_all else held_weights(held), place)
        run.take_lease()
        lines = _lines(content.rows())
        if has_all:
            new = list(islice(lines, MOST_COMPARED + 1))
            lines = chain(new, lines)
            can_compare = len(new) <= MOST_COMPARED and not held.has_changed()
            if can_compare and run.send(_without(old, new), _without(new, old), len(new)):
                return
        count = run.stage(run.staging, lines)
        if held.has_changed():
            refuse_if_occupied(store, graph)
        run.swap(graph, count)


def _checked_weights(lines: list[bytes], graph: str, place: str) -> Triples:
    """The graph's triples without its links. Raises if any is not ours."""
    text = b"".join(filterfalse(_OF_LINK.match, lines))
    triples = from_quads(pyoxigraph.parse(text, RdfFormat.N_TRIPLES, lenient=True))
    for triple in HeldTriples(triples.where(~our_rows(triples))).rows():
        raise occupied(graph, place, triple)
    return triples


def change_graph(held: HeldInStore, change: Change) -> None:
    if not any(change):
        return
    store, (removed, added) = held.store, (list(_lines(rows)) for rows in change)
    expected = held.size - len(removed) + len(added)

    def refuse_if_changed() -> None:
        if held.has_changed():
            raise overtaken(store.name)

    with _running(store, held.graph) as run:
        run.take_lease()
        refuse_if_changed()
        if store.is_oxigraph and run.send(removed, added, expected):
            return
        run.stage(run.staging, iter(added))
        run.stage(run.removing, iter(removed))
        refuse_if_changed()
        run.swap(run.removing, expected)


@contextmanager
def _running(store: Store, graph: str) -> Iterator["_Run"]:
    """Tidy up after a run, and say what a failure has left in the graph."""
    run = _Run(store, graph)
    try:
        yield run
    except BaseException as error:
        # After a swap has been sent the staging graphs stay, as the store may still be copying from them.
        if run.leftovers is not None and not run.has_swapped:
            run.drop([run.staging], patient=False)
        if not isinstance(error, StoreError):
            raise
        state = "holds the previous result or a newer one. Run annotate again"
        raise StoreError(
            f"{error} The graph <{graph}> {state if run.has_swapped else 'is as it was'}.", error.status
        ) from None
    run.drop([run.staging, *(run.leftovers or ())])


class _Run:
    def __init__(self, store: Store, graph: str) -> None:
        self.store, self.graph = store, graph
        # The staging graphs of all runs for this graph start with this IRI.
        self.family = STAGING + blake2b(graph.encode(), digest_size=8).hexdigest()
        self.staging = f"{self.family}/{os.urandom(8).hex()}"
        # An update stages the triples that it removes too.
        self.removing = f"{self.staging}/removed"
        # The staging graphs of earlier runs, once we have the lease.
        self.leftovers: list[str] | None = None
        self.has_swapped = False
        self.listed = f"<{self.family}> <{RDFS}member>"
        self.holder = f"<{self.family}> <{RDF}value>"
        self.leased = f"GRAPH <{self.staging}/lease> {{ {self.holder} ?run }}"

    def take_lease(self) -> None:
        """Take the lease from any earlier runs, so that they cannot swap."""
        found = self.store.values(f"SELECT ?run {{ GRAPH ?g {{ {self.listed} ?run }} }}")
        held = f"GRAPH ?g {{ {self.holder} ?run }}"
        self.store.update(
            f"DELETE {{ {held} }} WHERE {{ {held} }} ; INSERT DATA {{ GRAPH <{self.staging}/lease> "
            f"{{ {self.listed} <{self.staging}> . {self.holder} <{self.staging}> }} }}"
        )
        self.leftovers = [name for (name,) in found if name.removeprefix(self.family + "/").isalnum()]

    def send(self, removed: list[bytes], added: list[bytes], expected: int) -> bool:
        """Change the graph without staging. False if the triples do not fit in an update."""
        try:
            old, new = (f"GRAPH <{self.graph}> {{ {_abridged(lines)} }}" for lines in (removed, added))
        except SyntaxError:
            return False
        if len(old) + len(new) > _LARGEST_UPDATE:
            return False
        update = f"PREFIX s: <{SEMSIM}> DELETE {{ {old} }} INSERT {{ {new} }} WHERE {{ {self.leased} }}"
        try:
            self._commit(update, expected)
        except StoreError as error:
            if error.status not in (400, 413):
                raise
            self.has_swapped = False
        return self.has_swapped

    def stage(self, graph: str, lines: Iterator[bytes]) -> int:
        sent = 0
        while batch := list(islice(lines, self.store.batch_size)):
            self.store.add(graph, batch)
            sent += len(batch)
        if (count := size_of(self.store, graph)) != sent:
            self._refuse_if_overtaken()
            raise StoreError(
                f"{self.store.name} accepted {sent:,} triples, but a query finds {count:,} of them."
            )
        return sent

    def swap(self, removing: str, expected: int) -> None:
        """Remove the triples of the graph `removing`, which may be the target itself, and add the staged ones."""
        self._commit(
            self._copying(removing) if self.store.is_virtuoso else self._exchanging(removing), expected
        )

    def drop(self, stagings: list[str], patient: bool = True) -> None:
        """Drop staging graphs. A failure is harmless, because the next run finds them through their leases."""
        with suppress(StoreError):
            for name in stagings:
                for ending in ("", "/removed", "/lease"):
                    self.store.update(f"DROP SILENT GRAPH <{name}{ending}>", patient)

    def _commit(self, update: str, expected: int) -> None:
        self.has_swapped = True
        try:
            self.store.update(update)
        except StoreError as error:
            if error.status == 500:
                self._refuse_if_overtaken()
            raise
        self._refuse_if_overtaken()
        if (count := size_of(self.store, self.graph)) != expected:
            raise StoreError(
                f"{self.store.name} has {count:,} triples in the graph, not the {expected:,} expected."
            )

    def _to_remove(self, removing: str) -> str:
        """A pattern for the target's triples ?a ?b ?c. Virtuoso gives decimals rounded, so any literal matches."""
        old = f"GRAPH <{self.graph}> {{ ?a ?b ?c }}"
        if removing == self.graph:
            return old
        return f"GRAPH <{removing}> {{ ?a ?b ?named }} {old} FILTER(isLiteral(?c) || STR(?c) = STR(?named))"

    def _exchanging(self, removing: str) -> str:
        old, new = self._to_remove(removing), f"GRAPH <{self.staging}> {{ ?s ?p ?o }}"
        return (
            f"DELETE {{ GRAPH <{self.graph}> {{ ?a ?b ?c }} }} INSERT {{ GRAPH <{self.graph}> {{ ?s ?p ?o }} }} "
            f"WHERE {{ {self.leased} {{ {old} }} UNION {{ {new} }} }}"
        )

    def _copying(self, removing: str) -> str:
        """The swap for Virtuoso, where DELETE with INSERT takes minutes and COPY takes seconds.

        COPY cannot have a condition. So the first update divides by the number of leases, and if ours is
        gone, the division by zero ends the request before the COPY.
        """
        order, swap = "", f"COPY <{self.staging}> TO <{self.graph}>"
        if removing != self.graph:
            # Left to itself, Virtuoso would go through the whole target.
            order = 'DEFINE sql:select-option "order" '
            swap = (
                f"DELETE {{ GRAPH <{self.graph}> {{ ?a ?b ?c }} }} WHERE {{ {self._to_remove(removing)} }} ; "
                f"ADD <{self.staging}> TO <{self.graph}>"
            )
        return (
            f"{order}DELETE {{ GRAPH <{self.staging}/lease> {{ {self.holder} ?share }} }} "
            f"WHERE {{ {{ SELECT (COUNT(*) AS ?n) {{ {self.leased} }} }} BIND(1 / ?n AS ?share) }} ; {swap}"
        )

    def _refuse_if_overtaken(self) -> None:
        if not self.store.values(f"SELECT ?run {{ {self.leased} }}"):
            raise StoreError("A later run of annotate has taken over this graph.")


def _lines(rows: Iterable[Row]) -> Iterator[bytes]:
    return chain.from_iterable(as_lines(rows))


def _without(lines: list[bytes], others: list[bytes]) -> list[bytes]:
    return list(filterfalse(set(others).__contains__, lines))


def _abridged(lines: list[bytes]) -> str:
    """The triples as Turtle with the prefix `s:`, which takes a third of the space. An invalid IRI is a SyntaxError."""
    triples = pyoxigraph.parse(b"".join(lines), RdfFormat.N_TRIPLES)
    text = pyoxigraph.serialize(triples, format=RdfFormat.TURTLE, prefixes={"s": SEMSIM}) or b""
    return text.decode().removeprefix(f"@prefix s: <{SEMSIM}> .")
