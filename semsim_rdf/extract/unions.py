"""Restrictions whose filler is a union: "lives on land or in water".

Such a restriction is inherited as one feature, with the union as its value, since any of its members implies it.
Only then does it give way to the features of its members.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..rdf.namespaces import OWL
from ..rdf.triples import Ids
from .edges import Edges
from .nodes import Nodes
from .statements import Rows


class Unions(NamedTuple):
    # One for each such restriction. Equal unions have the same node as their value.
    rows: Rows
    # From the place of each of these to the places of its members' rows.
    members: Edges
    # From each member, and from each narrower union, to the union.
    edges: Edges


def find_unions(nodes: Nodes, stated: Rows, rows: Rows) -> Unions:
    """`stated` has each restriction with its filler, and `rows` has it with each named part of that."""
    is_union = nodes.data.mask(nodes.edges(OWL + "unionOf", OWL + "oneOf").sources) & nodes.data.blank
    owners, paths, fillers = stated.where(
        is_union[stated.values] & nodes.data.mask(rows.owners)[stated.owners]
    )
    place_of = np.full(len(is_union), -1, np.int32)
    place_of[owners] = np.arange(len(owners))
    places = np.flatnonzero(place_of[rows.owners] >= 0).astype(np.int32)
    members = Edges(place_of[rows.owners[places]], places)

    parts: list[set[tuple[int, int]]] = [set() for _ in owners]
    for union, place in zip(*members, strict=True):
        parts[union].add((rows.paths[place], rows.values[place]))
    node_of = dict(zip(map(frozenset, parts), fillers.tolist(), strict=True))
    unions_with = defaultdict(set)
    for union, node in node_of.items():
        for part in union:
            unions_with[part].add(node)
    pairs = [
        (node, wider)
        for union, node in node_of.items()
        if union
        for wider in set.intersection(*sorted(map(unions_with.__getitem__, union), key=len))
    ]
    values: Ids = np.array([node_of[frozenset(union)] for union in parts], np.int32)
    direct = members.where(rows.paths[members.targets] == paths[members.sources])
    edges = Edges.join(
        (rows.values[direct.targets], values[direct.sources]),
        Edges(*np.array(pairs, np.int32).reshape(-1, 2).T),
    )
    return Unions(Rows(owners, paths, values), members, edges)
