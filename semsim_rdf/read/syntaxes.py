"""Tell the syntax of a file by its content, and read it."""

import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

from ..rdf.iris import DEFAULT_BASE, repair
from ..rdf.namespaces import RDF
from ..rdf.triples import Triples
from ..rdf.vocabularies import SCHEMA_ORG_CONTEXT
from .cache import cached
from .documents import Document
from .options import ReadingOptions
from .reading import Reading

TABLE = "table"
RDF_SUFFIXES = {
    ".owl",
    ".rdf",
    ".rdfs",
    ".xml",
    ".owx",
    ".ttl",
    ".n3",
    ".nt",
    ".nq",
    ".trig",
    ".ofn",
    ".omn",
    ".obo",
    ".json",
    ".jsonld",
}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".gaf", ".hpoa"}
_COMMENTS = re.compile(r"(?:\s++|#.*+)*+")
# Only the document type or the root element marks HTML. OWL and RDF files may have a <Head> or <Body> too.
_HTML = re.compile(r"(?is)\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html[\s>])")
# How a file of each syntax starts, after any comments. The first pattern that matches wins.
_STARTS = {
    "XML": r"<[?!]|<[\w:.-]+\s+[\w:.-]+\s*=|<[\w:]+>\s*<[\w:]+>[^<\s]",
    "JSON-LD": r'\{\s*["}]|\[\s*(?:\{|\]\s*\Z)',
    "Functional": r"(?:Prefix|Ontology)\s*\(",
    "Manchester": r"(?:Prefix|Ontology|Class):(?:\s|[\w.-]*:\s*<|<)",
    "OBO": r"(?:!.*+\s*+)*+(?:(?:(?:format|data)-version|ontology): |\[(?:Term|Typedef|Instance)\])",
    "Turtle": r"(?i:@?(?:prefix\s+[\w.-]*:\s*<|base\s+<))|(?:<[^>]*>|_:\S+)\s*(?:\{|(?:<[^>]*>|a\s)\s*[<\"_\[])",
}
_BY_SUFFIX = {
    ".obo": "OBO",
    ".omn": "Manchester",
    ".ofn": "Functional",
    ".json": "JSON-LD",
    ".jsonld": "JSON-LD",
}


def syntax_of(document: Document) -> str:
    """The name of the syntax, or TABLE. The suffix decides for tables, and where the content is unclear."""
    if document.is_zip:
        from .archives import is_workbook

        return TABLE if is_workbook(document) else "zip"
    head = document.head
    if not head:
        raise document.error("it is empty")
    if _HTML.match(head):
        raise document.error(
            "it is an HTML page, not data. Download the raw file, not the page that shows it"
        )
    if document.suffix in _TABLE_SUFFIXES:
        return TABLE
    start = _COMMENTS.sub("", head, count=1)
    for syntax, pattern in _STARTS.items():
        if re.match(pattern, start):
            return syntax
    return _BY_SUFFIX.get(document.suffix, "Turtle") if document.suffix in RDF_SUFFIXES else TABLE


def read_document(document: Document, options: ReadingOptions, base: str | None = None) -> Reading:
    """The triples of one file, without those of its imports."""
    syntax, base = syntax_of(document), base or options.base or DEFAULT_BASE

    def parse() -> Reading:
        triples, notes = repair(_parse(document, syntax, base, options), base)
        return Reading(triples, notes=notes)

    reading = cached(parse, [document], [syntax, base], options)
    return Reading(reading.triples, [document.name], [f"{document.name}: {note}" for note in reading.notes])


def _parse(document: Document, syntax: str, base: str, options: ReadingOptions) -> Triples:
    # Each reader is imported only when a file needs it, which keeps the start of a command fast.
    if syntax == "zip":
        from .formats.zipped import read_zipped

        return read_zipped(document, RDF_SUFFIXES, lambda it: _parse(it, syntax_of(it), base, options))
    if syntax == "OBO":
        from .formats.obo import read_obo

        return read_obo(document, base)
    if syntax == "Functional":
        from .formats.functional import read_functional

        return read_functional(document, base)
    if syntax == "Manchester":
        from .formats.manchester import read_manchester

        return read_manchester(document, base)
    if syntax == "XML":
        return _parse_xml(document, base)
    if syntax == "Turtle":
        from .formats.turtle import read_turtle

        return read_turtle(document, base)
    from .formats.json_ld import read_json

    return read_json(document, base, lambda iri: _context(iri, document, base, options))


def _parse_xml(document: Document, base: str) -> Triples:
    from .formats.xml_text import Xml

    xml = Xml(document)
    attributes = xml.root_attributes
    # The root of RDF/XML can be an <Ontology> too, but then it has an rdf:about.
    has_about = any(name.rpartition(":")[2] == "about" for name in attributes)
    if xml.root.rpartition(":")[2] == "Ontology" and not has_about:
        from .formats.owl_xml import read_owl_xml

        return read_owl_xml(xml, base)
    if RDF not in attributes.values():
        raise document.error(f"it is XML, but its root <{xml.root}> is neither RDF/XML nor OWL/XML")
    from .formats.rdf_xml import read_rdf_xml

    return read_rdf_xml(xml, base)


def beside(document: Document, iri: str, base: str) -> Path | None:
    """The file that a relative IRI in a local document points at, if it exists. `iri` is already resolved."""
    folder = base[: base.rfind("/") + 1]
    if isinstance(document.content, Path) and iri.startswith(folder):
        path = document.content.parent / unquote(iri.removeprefix(folder))
        return path if os.path.isfile(path) else None  # noqa: PTH113 (Path's raises for an impossible name)
    return None


def _context(iri: str, document: Document, base: str, options: ReadingOptions) -> Document:
    if re.fullmatch(r"https?://schema\.org(/(docs/jsonldcontext\.json(ld)?)?)?", iri):
        return Document(iri, json.dumps({"@context": SCHEMA_ORG_CONTEXT}).encode())
    document.draws_on_others = True
    if path := beside(document, iri, base):
        return Document.at(path)
    if not options.allow_network:
        raise document.error(
            f"its JSON-LD context <{iri}> is not in the file. Put it there, "
            "or let it be fetched with allow_network=True (--allow-network)"
        )
    from .network import fetch

    return fetch(iri, "application/ld+json, application/json")
