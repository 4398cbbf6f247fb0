"""Find the parts of rdflib's algebra that call our functions, and mark them so that each is searched once.

This runs for every query of every program, so it imports nothing heavy.
"""

import re
from typing import Any

# The attribute that holds a part's mark: whether the part calls us, or the function of ours that evaluates it.
MARK = "_semsim_rdf"
_SIMILAR_TO = re.compile(r"w3id\.org/semsim-rdf[#/]?similar(?!ity)", re.IGNORECASE)


def is_our_call(node: Any) -> bool:
    # A slip in the namespace counts too, so that it gets an error and not an unbound value.
    return node.name == "Function" and "w3id.org/semsim-rdf" in str(dict.get(node, "iri"))


def means_similar_to(predicate: str) -> bool:
    """Whether a predicate or a path has `semsim:similarTo`, or a slip that must get an error and not zero rows."""
    return _SIMILAR_TO.search(predicate) is not None


def children(node: Any) -> list[Any]:
    # rdflib keeps the translated pattern of an EXISTS in an attribute, and the parsed one as an item.
    return [vars(node).get(key, child) for key, child in dict.items(node)]


def calls_us(node: Any) -> bool:
    if isinstance(node, list):
        return any(list(map(calls_us, node)))
    if not isinstance(node, dict) or not hasattr(node, "name"):
        return False
    if MARK not in vars(node):
        if node.name == "BGP":
            inner = any(means_similar_to(str(triple[1])) for triple in node["triples"])
        else:
            # What stands inside SERVICE is the other endpoint's to evaluate.
            inner = node.name not in ("ServiceGraphPattern", "values") and calls_us(children(node))
        vars(node)[MARK] = inner or is_our_call(node)
    return vars(node)[MARK] is True
