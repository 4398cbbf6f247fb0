"""JSON-LD, and how other JSON is told from it."""

import json
import re
from collections.abc import Callable
from typing import Any

from pyoxigraph import RdfFormat

from ...rdf.iris import resolve
from ...rdf.triples import Triples
from ..documents import Document
from .nesting import QUOTED, Nesting
from .obo_graphs import read_obo_graphs
from .oxigraph_parser import cause_of, parse

_MOST_CONTEXTS = 50
_IRI_OR_KEYWORD = re.compile(r'"(?:@id|@graph|(?:https?://|urn:)[^"]*+)"\s*:')
_JSON_MARKS = re.compile(rf"([\[{{])|([\]}}])|{QUOTED}")


def read_json(document: Document, base: str, context_at: Callable[[str], Document]) -> Triples:
    """`context_at` finds a context that the document names by its IRI."""
    text = _json_text(document)
    if '"graphs"' in text:
        content = _loaded(document, text)
        graphs = content.get("graphs") if isinstance(content, dict) else None
        if isinstance(graphs, list) and any(
            isinstance(it, dict) and it.keys() & {"nodes", "edges"} for it in graphs
        ):
            return read_obo_graphs(document, graphs, base)
    triples = _read_json_ld(document, text, base, context_at)
    # JSON-LD needs a context, or else IRIs as its keys.
    if not len(triples) or not ('"@context"' in text or _IRI_OR_KEYWORD.search(text)):
        is_phenopacket = re.search(r'(?i)"(phenotypic_?features|phenopacket_?schema_?version)"', text)
        raise document.error(
            "it is a phenopacket, which we do not read. Give its terms in a table or a mapping"
            if is_phenopacket
            else "it is JSON, but holds no JSON-LD statements and no OBO graphs"
        )
    return triples


def _loaded(document: Document, text: str, hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(text, object_hook=hook)
    except json.JSONDecodeError as error:
        raise document.error(f"it is not JSON ({error.msg})", error.lineno) from error


def _read_json_ld(document: Document, text: str, base: str, context_at: Callable[[str], Document]) -> Triples:
    try:
        try:
            return parse([text], RdfFormat.JSON_LD, base)
        except SyntaxError as error:
            if "remote context" not in error.msg:
                raise
        return parse([_with_contexts(document, text, base, context_at)], RdfFormat.JSON_LD, base)
    except SyntaxError as error:
        raise document.error(cause_of(error), error.lineno) from error


def _json_text(document: Document) -> str:
    with document.open_text() as file:
        text = file.read()
    Nesting(document, _JSON_MARKS).check(text)
    return text


def _with_contexts(document: Document, text: str, base: str, context_at: Callable[[str], Document]) -> str:
    """The text with each context's IRI replaced by that context, because pyoxigraph does not load any."""
    found: dict[str, list[Any]] = {}

    def load(source: Document, text: str, base: str) -> Any:
        def written_out(node: dict[str, Any]) -> dict[str, Any]:
            if "@context" in node:
                given = node["@context"] if isinstance(node["@context"], list) else [node["@context"]]
                parts = [named(resolve(part, base)) if isinstance(part, str) else [part] for part in given]
                node["@context"] = [context for part in parts for context in part]
            return node

        return _loaded(source, text, written_out)

    def named(iri: str) -> list[Any]:
        if iri not in found:
            # The empty entry ends the recursion if a context names itself.
            found[iri] = []
            source = context_at(iri)
            content = load(source, _json_text(source), iri)
            if not isinstance(content, dict) or "@context" not in content:
                raise source.error("it is not a JSON-LD context")
            found[iri] = content["@context"]
        if max(len(found), len(found[iri])) > _MOST_CONTEXTS:
            raise document.error(f"it names more than {_MOST_CONTEXTS} contexts")
        return found[iri]

    return json.dumps(load(document, text, base))
