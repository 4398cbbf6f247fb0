"""A zip archive of one ontology with its imports, as WebProtégé exports it."""

from collections.abc import Callable, Collection
from pathlib import PurePosixPath
from urllib.parse import unquote

import numpy as np

from ...rdf.building import only_rows
from ...rdf.namespaces import OWL
from ...rdf.terms import local_name
from ...rdf.triples import Triples
from ..archives import unzipped
from ..documents import Document
from ..ontology_names import declared_in, imports_of, ontology_key


def read_zipped(
    document: Document, suffixes: Collection[str], parse: Callable[[Document], Triples]
) -> Triples:
    """The triples of all its files, without the imports that these fulfil."""

    def is_ontology(name: str) -> bool:
        path = PurePosixPath(name.lower())
        return path.suffix in suffixes and not path.name.startswith((".", "catalog-v"))

    files = {}
    for name, content in unzipped(document, is_ontology).items():
        # The limit on unpacking would multiply with each layer.
        if content.startswith((b"PK\x03\x04", b"\x1f\x8b")):
            raise document.error(f"{name} in the zip archive is packed again. Unpack it first")
        files[name] = parse(member := Document(f"{name} in {document.name}", content))
        document.draws_on_others |= member.draws_on_others
    if not files:
        raise document.error(
            "it is a zip archive with no ontology in it. Unpack it, and name the files to read"
        )
    by_iri = {key: name for name, triples in files.items() for key in declared_in(triples)}
    by_name = {PurePosixPath(name).name: name for name in files}

    def file_for(iri: str) -> str | None:
        return by_iri.get(ontology_key(iri)) or by_name.get(unquote(local_name(iri)))

    imports = {
        name: set(map(file_for, imports_of(triples))) & files.keys() for name, triples in files.items()
    }
    # Only in a circle of imports is every file imported.
    tops = sorted(files.keys() - set().union(*imports.values()))
    if len(tops) > 1:
        raise document.error(
            f"the zip archive holds several ontologies that no other imports: {', '.join(tops)}. "
            "Unpack it, and name those to read"
        )
    triples = Triples.merge(list(files.values()))
    fulfilled = triples.find(*filter(file_for, imports_of(triples)))
    is_import = np.isin(triples.predicates, triples.find(OWL + "imports"))
    return only_rows(triples, ~(is_import & np.isin(triples.objects, fulfilled)))
