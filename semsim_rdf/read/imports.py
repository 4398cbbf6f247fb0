"""Find and read the ontologies that files import."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ..errors import SourceError, warn
from ..rdf.iris import DEFAULT_BASE
from ..rdf.namespaces import DC, DCT, FOAF, OURS, PROV, STANDARD
from ..rdf.stored import is_untouched_copy, may_be_copy, missing_statement, our_rows
from ..rdf.terms import local_name
from ..rdf.triples import Triples
from ..support.drafts import refuse_if_output
from ..support.text import counted
from .catalogs import CATALOG, file_at, read_catalog
from .documents import Document
from .ontology_names import declared_in, imports_of, ontology_key
from .options import ReadingOptions
from .reading import Reading
from .syntaxes import RDF_SUFFIXES, beside, read_document

MOST_DOWNLOADS = 500
_ACCEPT = "application/rdf+xml, text/turtle;q=0.9, application/owl+xml;q=0.8, */*;q=0.1"
# Where the standard vocabularies, which need no file, are known to lie besides their namespaces.
_COPIES = re.compile(
    r"www\.w3\.org/(2004/02/skos/|2009/08/skos-reference/|TR/skos-reference/|2008/05/skos-xl|ns/prov\b)"
    r"|purl\.org/dc/|(www\.)?dublincore\.org/|xmlns\.com/foaf/|protege\.stanford\.edu/plugins/owl/dc/"
)


class File(NamedTuple):
    document: Document
    reading: Reading
    base: str
    # The folders of this file and of those that led to it.
    folders: tuple[Path, ...]


_STANDARD = {ontology_key(namespace) for namespace in (*STANDARD, *OURS, DC, DCT, FOAF, PROV)}


def _is_standard(iri: str) -> bool:
    return ontology_key(iri) in _STANDARD or _COPIES.match(ontology_key(iri)) is not None


def _short_name(iri: str) -> str:
    return unquote(local_name(iri)).split(".")[0]


def _is_namesake(path: Path, iri: str) -> bool:
    return path.name.split(".")[0] == _short_name(iri)


def _as_term(name: str) -> str:
    """A pattern for the name where it ends an IRI or a CURIE. It starts with plain text, which is found quickly."""
    return rf"""{re.escape(name)}(?<=[:<"';#/]{re.escape(name)})[#/]?[>"'<\s;,]"""


def _holds(path: Path, pattern: str) -> bool:
    return Document(str(path), path).holds(pattern)


def _difference(one: Triples, other: Triples) -> str | None:
    return missing_statement(one, other) or missing_statement(other, one)


class _Importer:
    def __init__(self, files: Sequence[File], others: Sequence[Reading], options: ReadingOptions) -> None:
        self.options = options
        self.given = set().union(
            *(declared_in(it.triples) for it in [*others, *(file.reading for file in files)])
        )
        self.found: set[str] = set()
        self.digests = {file.document.digest for file in files}
        self.catalog, self.open, self.downloads = cache(read_catalog), cache(self._open), 0
        self.holds, self.warn = cache(_holds), cache(warn)
        self.problems: dict[str, str] = {}

    def _open(self, path: Path) -> tuple[Document, Reading]:
        document = Document(str(path), path)
        return document, read_document(document, self.options)

    def _catalogued(self, iri: str, file: File) -> Iterator[str]:
        for folder in file.folders:
            for name, target, is_start in self.catalog(folder):
                if iri.startswith(name) if is_start else ontology_key(name) == ontology_key(iri):
                    yield target + iri[len(name) :] if is_start else target

    def _only_neighbour(self, iri: str, file: File) -> Path | None:
        """The file beside this one that declares the ontology. Several are an error, unless they say the same."""
        found = {path: self.open(path)[1].triples for path in self._neighbours(iri, file)}
        if len(found) < 2:
            return next(iter(found), None)
        # What `annotate --merge` wrote is only a copy of its sources.
        edited = [path for path in found if not is_untouched_copy(found[path])] or list(found)
        originals = [path for path in edited if not may_be_copy(found[path])] or edited
        # But a copy that alone has the ontology's name may have become its own file.
        if not any(_is_namesake(path, iri) for path in originals):
            originals = [path for path in edited if path in originals or _is_namesake(path, iri)]
        first, *others = sorted(
            originals, key=lambda it: (not _is_namesake(it, iri), our_rows(found[it]).any())
        )
        for other in others:
            if difference := _difference(found[first], found[other]):
                raise SourceError(
                    f"{file.document.name} imports <{iri}>, which several files declare: "
                    f"{', '.join(map(str, originals))}. They differ, for example in {difference}. "
                    f"Give the right one as another source, map it in {CATALOG}, or move the others away."
                )
        for copy in edited:
            if copy not in originals and (difference := _difference(found[copy], found[first])):
                self.warn(
                    f"Read <{iri}> from {first}, and passed over {copy}, which annotate --merge wrote. "
                    f"They differ, for example in {difference}. To use that file, give it as another source."
                )
        return first

    def _neighbours(self, iri: str, file: File) -> list[Path]:
        """The files in the folders that declare the ontology."""
        found, damaged = [], []
        for path in sorted(path for folder in file.folders for path in folder.glob("[!.]*")):
            document = Document(str(path), path)
            if document.suffix not in RDF_SUFFIXES or path.name == CATALOG or not path.is_file():
                continue
            try:
                if self._may_declare(path, iri) and ontology_key(iri) in declared_in(
                    self.open(path)[1].triples
                ):
                    found.append(path)
            except SourceError as error:
                if _is_namesake(path, iri):
                    self.problems[iri] = str(error)
                # A file that cannot even be unpacked tells nothing.
                with suppress(SourceError):
                    if (_is_namesake(path, iri) and ontology_key(iri) in document.head) or self._names(
                        path, iri
                    ):
                        damaged.append(str(error))
        # An old version must not stand in for the ontology's own file because that has a mistake.
        if damaged and not any(_is_namesake(path, iri) for path in found):
            self.problems[iri] = " ".join(damaged)
            return []
        for problem in damaged:
            self.warn(f"Passed over a file that may declare <{iri}>. {problem}")
        return found

    def _may_declare(self, path: Path, iri: str) -> bool:
        """Whether the file is worth parsing. It may declare its IRI anywhere, and in a short form."""
        if _is_namesake(path, iri) or _short_name(iri) in Document(str(path), path).head:
            return True
        return self.holds(path, "Ontology") and self.holds(path, _as_term(local_name(ontology_key(iri))))

    def _names(self, path: Path, iri: str) -> bool:
        """Whether the file seems to be an ontology, and has the IRI in full."""
        return self.holds(path, "Ontology") and self.holds(path, _as_term(ontology_key(iri)))

    def find(self, iri: str, file: File) -> File | bool:
        """The file for an import; True if it needs none; False if there is none."""
        if ontology_key(iri) in self.given:
            return True
        urls = [*self._catalogued(iri, file), iri]
        # A file from the network is never allowed to name one on this machine.
        path = next(filter(None, map(file_at, urls)), None) if file.folders else None
        path = path or beside(file.document, iri, file.base)
        if not path and (ontology_key(iri) in self.found or _is_standard(iri)):
            return True
        if path := path or self._only_neighbour(iri, file):
            refuse_if_output(path)
            folders = tuple(dict.fromkeys([*file.folders, path.resolve().parent]))
            return File(*self.open(path), self.options.base or DEFAULT_BASE, folders)
        url = next((url for url in urls if url.startswith(("http://", "https://"))), None)
        if url and self.options.allow_network and self.downloads < MOST_DOWNLOADS:
            from .network import fetch

            self.downloads += 1
            try:
                document = fetch(url, _ACCEPT)
                return File(document, read_document(document, self.options, document.name), document.name, ())
            except SourceError as error:
                self.problems[iri] = str(error)
        return False


def as_file(document: Document, options: ReadingOptions) -> File:
    folders = (document.content.absolute().parent,) if isinstance(document.content, Path) else ()
    return File(document, read_document(document, options), options.base or DEFAULT_BASE, folders)


def follow_imports(
    files: Sequence[File], others: Sequence[Reading], options: ReadingOptions
) -> tuple[list[File], list[str]]:
    """The further files that the files import, and a note of any that was passed over."""
    waiting = deque((iri, file) for file in files for iri in imports_of(file.reading.triples))
    if not waiting:
        return [], []
    importer, imported, missing = _Importer(files, others, options), [], {}
    while waiting:
        iri, file = waiting.popleft()
        found = importer.find(iri, file)
        if isinstance(found, File):
            importer.found |= {ontology_key(iri), *declared_in(found.reading.triples)}
            if found.document.digest not in importer.digests:
                importer.digests.add(found.document.digest)
                imported.append(found)
                waiting += [(further, found) for further in imports_of(found.reading.triples)]
        elif not found:
            missing[iri] = f"<{iri}> (imported by {file.document.name})"
    missing = {iri: named for iri, named in missing.items() if ontology_key(iri) not in importer.found}
    if not missing:
        return imported, []
    listed = f"{counted(len(missing), 'import')}: {', '.join(missing.values())}."
    if options.ignore_missing_imports:
        return imported, [f"Went on without {listed}"]
    problems = "".join(f" {importer.problems[iri]}" for iri in missing if iri in importer.problems)
    network = "" if options.allow_network else "fetch it with allow_network=True (--allow-network), "
    raise SourceError(
        f"Cannot find {listed}{problems} Scores would differ without an import. "
        "Give its file as another source, "
        f"put it in the same folder, map it in {CATALOG}, {network}"
        "or go on without it with ignore_missing_imports=True (--ignore-missing-imports)."
    )


def absent_imports(graphs: Sequence[Triples], everything: Sequence[Triples]) -> list[str]:
    """A warning of what graphs and stores import and no source holds. Their imports are not followed."""
    wanted = {iri for triples in graphs for iri in imports_of(triples) if not _is_standard(iri)}
    # In one graph with its importer, an ontology that is there looks like one that is only mentioned.
    present = {key for triples in everything if wanted for key in declared_in(triples, with_mentioned=True)}
    if not (absent := sorted(iri for iri in wanted if ontology_key(iri) not in present)):
        return []
    return [
        f"The sources lack {counted(len(absent), 'import')}: {', '.join(f'<{iri}>' for iri in absent)}. "
        "Scores may differ without an import. Add it to the graph, or give it as another source."
    ]
