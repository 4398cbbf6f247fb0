"""The entry point that rdflib calls for each part of everyone's SPARQL.

rdflib loads it while its own SPARQL package is half initialized, and a query without our functions
must cost nothing. So this module imports nothing heavy, and nothing of rdflib.
"""

from typing import Any

# On a part of the algebra: whether it calls our functions, or the function of ours that evaluates it.
MARK = "_semsim_rdf"


def evaluate(context: Any, part: Any) -> Any:
    mark = vars(part).get(MARK)
    if mark is None:
        mark = calls_us(part)
    if mark is False:
        raise NotImplementedError
    if mark is True:
        from .sparql.algebra import evaluate_with_functions

        return evaluate_with_functions(context, part)
    return mark(context, part)


def is_our_call(node: Any) -> bool:
    # A slip in the namespace counts too, so that it gets an error and not an unbound value.
    return node.name == "Function" and "w3id.org/semsim-rdf" in str(dict.get(node, "iri"))


def children(node: Any) -> list[Any]:
    # rdflib keeps the translated pattern of an EXISTS in an attribute, and the parsed one as an item.
    return [vars(node).get(key, child) for key, child in dict.items(node)]


def calls_us(node: Any) -> bool:
    if isinstance(node, list):
        return any(list(map(calls_us, node)))
    if not isinstance(node, dict) or not hasattr(node, "name"):
        return False
    if MARK not in vars(node):
        # What stands inside SERVICE is the other endpoint's to evaluate.
        inner = node.name not in ("ServiceGraphPattern", "values") and calls_us(children(node))
        vars(node)[MARK] = inner or is_our_call(node)
    return vars(node)[MARK] is True
