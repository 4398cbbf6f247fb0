"""What nodes point at, directly or through blank nodes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import SourceError
from ..rdf.namespaces import RDF, TYPE
from ..rdf.triples import Ids, Mask, Triples
from .edges import Edges
from .nodes import Nodes

_MOST_PATHS_FROM_A_NODE = 100_000
_CONTAINER_STEPS = tuple(RDF + name for name in ("first", "rest", "value", "_"))


class Rows(NamedTuple):
    owners: Ids
    paths: Ids
    values: Ids

    @classmethod
    def of(cls, triples: Triples) -> "Rows":
        return cls(triples.subjects, triples.predicates, triples.objects)

    @classmethod
    def join(cls, *parts: "Rows") -> "Rows":
        filled = [part for part in parts if len(part.owners)]
        return filled[0] if len(filled) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, rows: Mask) -> "Rows":
        return self if rows.all() else Rows(self.owners[rows], self.paths[rows], self.values[rows])


class Statements:
    """Rows of an owner, a path of properties and a value that is no blank node.

    A path of one property has that property's id. Longer ones are numbered after the terms, in `longer`.
    Steps through lists and containers are no part of a path.
    """

    def __init__(self, nodes: Nodes, sought: Mask, owners: Mask, triples: Rows | None = None) -> None:
        """The statements of the owners, but for their types. Blank nodes are followed only towards what is sought.

        `triples` are by default those of the sources.
        """
        data = self._data = nodes.data
        subjects, predicates, objects = triples = triples or Rows.of(data)
        # For each longer path: the path before its last step, and that step.
        self.longer: dict[tuple[int, int], int] = {}
        # What a concept says in RDFS, OWL and SKOS, or as text, describes it as a concept.
        about_concept = nodes.reserved[predicates] | data.literal[objects]
        owned = owners[subjects] & (nodes.individuals[subjects] | ~about_concept)
        owned &= ~nodes.only(*nodes.rules.known.types)[predicates]
        rows, entries = triples.where(owned & ~data.blank[objects]), owned & data.blank[objects]
        if entries.any():
            # A blank node's type says what the node is, not what its owner is.
            inner = data.blank[subjects] & (predicates != data.ids.get(TYPE, -1))
            useful = Edges(objects[inner], subjects[inner]).spread(sought)[objects]
            steps = triples.where((inner | entries) & useful)
            rows = Rows.join(rows, self.follow(subjects[entries & useful], steps, data.blank))
        self.owners, self.paths, self.values = rows

    def edges(self, rows: Mask | Ids) -> Edges:
        return Edges(self.owners[rows], self.values[rows])

    def passing(self, properties: Mask) -> Mask:
        """For each path, whether any of its steps is one of the properties."""
        passes = np.concatenate((properties, np.zeros(len(self.longer), bool)))
        for (before, last), path in self.longer.items():
            passes[path] = passes[before] or passes[last]
        return passes

    def last_steps(self) -> Ids:
        lasts = np.array([last for _, last in self.longer], np.int32)
        return np.concatenate((np.arange(len(self._data.terms), dtype=np.int32), lasts))

    def follow(self, owners: Ids, steps: Rows, passable: Mask, silent: tuple[str, ...] = ()) -> Rows:
        """Where the steps lead from the owners, through passable nodes. Silent ones are no part of a path."""
        found = self._follow(owners, steps, passable.tolist(), _CONTAINER_STEPS + silent)
        return Rows(*np.array(list(found), np.int32).reshape(-1, 3).T)

    def _follow(
        self, owners: Ids, steps: Rows, blank: list[bool], silent_iris: tuple[str, ...]
    ) -> Iterator[tuple[int, int, int]]:
        data = self._data
        pointed_at: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
        for node, step, value in zip(*(column.tolist() for column in steps), strict=True):
            pointed_at[node].add((step, value))
        used = np.flatnonzero(data.used_as_predicate).tolist()
        silent = {step for step in used if data.terms[step].startswith(silent_iris)}
        for owner in set(owners.tolist()):
            # Only the shortest ways to a blank node are taken, so that cycles end.
            front = pointed_at[owner]
            seen: set[int] = set()
            while front:
                seen.update(node for _, node in front)
                reached = {
                    (path if step in silent else self._extended(path, step), value)
                    for path, node in front
                    for step, value in pointed_at.get(node, ())
                    if value not in seen
                }
                yield from ((owner, path, value) for path, value in reached if not blank[value])
                front = {(path, value) for path, value in reached if blank[value]}
                if len(front) > _MOST_PATHS_FROM_A_NODE:
                    raise SourceError(
                        f"{data.terms[owner]} leads through blank nodes in over {_MOST_PATHS_FROM_A_NODE:,} ways."
                    )

    def _extended(self, path: int, step: int) -> int:
        return self.longer.setdefault((path, step), len(self._data.terms) + len(self.longer))
