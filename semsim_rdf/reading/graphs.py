"""Sources that are in memory already: rdflib graphs and datasets, and pyoxigraph stores."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..convert import from_quads, from_rdflib
from ..namespaces import STAGING
from ..triples import DEFAULT_GRAPH, Triples, numbering

# Virtuoso keeps classes of its own in these.
_SYSTEM_GRAPHS = frozenset(
    {
        "http://www.openlinksw.com/schemas/virtrdf#",
        "http://www.w3.org/ns/ldp#",
        "http://www.w3.org/2002/07/owl#",
        "http://localhost:8890/sparql",
        "http://localhost:8890/DAV/",
        "urn:activitystreams-owl:map",
        "urn:core:services:sparql",
    }
)
_RDFLIB_DEFAULT_GRAPH = "urn:x-rdflib:default"


def is_readable_graph(name: str) -> bool:
    """False for an unfinished write of ours, and for a store's own system graphs."""
    return not name.startswith(STAGING) and name not in _SYSTEM_GRAPHS


def read_graph(graph: Any, graphs: Sequence[str] = ()) -> Triples:
    """An rdflib graph; or of a dataset all readable graphs, or else those named."""
    import rdflib

    if isinstance(graph, rdflib.ConjunctiveGraph):
        default = {_RDFLIB_DEFAULT_GRAPH, from_rdflib(graph.default_context.identifier)}
        members = {from_rdflib(member.identifier): member for member in graph.store.contexts()}
        wanted = set(map(str, graphs))
        parts = [
            (None if name in default else name, member)
            for name, member in members.items()
            if (name in wanted and not name.startswith(STAGING) if wanted else is_readable_graph(name))
        ]
    else:
        parts = [(None, graph)]
    # Equal nodes are mostly one object, whose identity hashes in C, where an rdflib term hashes in Python.
    member_nodes = [list(chain.from_iterable(member.triples((None, None, None)))) for _, member in parts]
    nodes = list(chain.from_iterable(member_nodes))
    _, first, places = np.unique(np.fromiter(map(id, nodes), np.intp, len(nodes)), True, True)
    ids = numbering()
    # Terms are numbered in order of appearance, whatever their addresses.
    order = np.argsort(first)
    distinct = np.empty(len(first), np.int32)
    distinct[order] = [ids[from_rdflib(nodes[place])] for place in first[order].tolist()]
    names = np.array([DEFAULT_GRAPH if name is None else ids[name] for name, _ in parts], np.int32)
    column = np.repeat(names, [len(part) // 3 for part in member_nodes]) if (names >= 0).any() else None
    subjects, predicates, objects = (distinct[places[start::3]] for start in range(3))
    prefixes = [(prefix, str(start)) for prefix, start in graph.namespaces()]
    return Triples(list(ids), subjects, predicates, objects, column, prefixes)


def read_store(store: Any) -> Triples:
    """All the graphs of a pyoxigraph store or dataset."""
    return from_quads(store)
