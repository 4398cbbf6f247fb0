"""Cache the triples of large files, under a hash of everything that they depend on.

An entry is one file with these pieces: a JSON header, the columns of ids, any weights, and the terms in blocks of text.
It ends with a checksum. We do not use NumPy's .npz format, because it loads more slowly and takes more memory.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np

from ..rdf.triples import Triples
from ..support.shipped import shipped
from ..version import VERSION
from .documents import Document
from .options import ReadingOptions
from .reading import Reading

SMALLEST = 1 << 19
CAPACITY = 2 << 30
_BLOCK_TERMS = 2048
_SUFFIX = ".triples"
# Each piece starts with its length in 8 bytes. The entry's last 8 bytes hold the checksum, with this bit set.
_END = 1 << 63


def cached(
    read: Callable[[], Reading],
    documents: Sequence[Document],
    settings: object,
    options: ReadingOptions,
    smallest: int = SMALLEST,
) -> Reading:
    """The result of `read`, from the cache if it is there.

    That result must depend only on the content of the documents and on `settings`. Documents of fewer than
    `smallest` bytes in all are not worth caching. A damaged entry is rebuilt.
    """
    is_small = sum(document.size for document in documents) < smallest
    if not options.cache or is_small or any(document.draws_on_others for document in documents):
        return read()
    key = json.dumps([_code(), settings, [document.digest for document in documents]])
    entry = folder() / (hashlib.sha256(key.encode()).hexdigest() + _SUFFIX)
    with suppress(OSError, ValueError, LookupError, TypeError):
        return _load(entry)
    reading = read()
    if not any(document.has_changed() or document.draws_on_others for document in documents):
        with suppress(OSError, ValueError):
            _save(entry, reading)
    return reading


def folder() -> Path:
    if chosen := os.environ.get("SEMSIM_RDF_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("semsim-rdf", appauthor=False)


@cache
def _code() -> str:
    """A hash that changes when our readers or the installed parsers do. It avoids importing the parsers."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(VERSION.encode())
    for part in "rdf", "read", "extract":
        for module in sorted((package / part).rglob("*.py")):
            digest.update(module.read_bytes())
    digest.update((shipped("ontologies") / "vocabularies.toml").read_bytes())
    for library in map(find_spec, ("pyoxigraph", "pyhornedowl", "owlready2")):
        if library and library.origin:
            digest.update(str(Path(library.origin).stat().st_mtime_ns).encode())
    return digest.hexdigest()


def _pieces(reading: Reading) -> Iterator[bytes]:
    triples = reading.triples
    columns = [
        triples.subjects,
        triples.predicates,
        triples.objects,
        *([] if triples.graphs is None else [triples.graphs]),
    ]
    weights = reading.row_weights
    yield json.dumps(
        [len(columns), weights is not None, triples.prefixes, reading.notes, reading.warnings]
    ).encode()
    for column in columns:
        yield column.astype("<i4").tobytes()
    if weights is not None:
        yield weights.astype("<f8").tobytes()
    for start in range(0, len(triples.terms), _BLOCK_TERMS):
        terms = triples.terms[start : start + _BLOCK_TERMS]
        block = "\0".join(terms).encode()
        if block.count(0) >= len(terms):
            raise ValueError("a term holds the separator")
        yield block


def _save(entry: Path, reading: Reading) -> None:
    entry.parent.mkdir(0o700, parents=True, exist_ok=True)
    draft = entry.with_stem(os.urandom(32).hex())
    try:
        # The source may be private, so only its reader may open the entry.
        draft.touch(0o600)
        with draft.open("wb") as file:
            checksum = zlib.crc32(entry.name.encode())
            for piece in _pieces(reading):
                file.writelines([len(piece).to_bytes(8), piece])
                checksum = zlib.crc32(piece, checksum)
            file.write((_END | checksum).to_bytes(8))
        draft.replace(entry)
    finally:
        draft.unlink(missing_ok=True)
    _trim(entry)


def _stored_pieces(entry: Path) -> Iterator[bytes]:
    checksum, size = zlib.crc32(entry.name.encode()), entry.stat().st_size
    with entry.open("rb") as file:
        while len(mark := file.read(8)) == 8 and int.from_bytes(mark) < size:
            piece = file.read(int.from_bytes(mark))
            checksum = zlib.crc32(piece, checksum)
            yield piece
    if int.from_bytes(mark) != _END | checksum:
        raise ValueError("the entry is damaged")


def _load(entry: Path) -> Reading:
    pieces = _stored_pieces(entry)
    width, has_weights, prefixes, notes, warnings = json.loads(next(pieces, b""))
    columns = [np.frombuffer(piece, "<i4").astype(np.int32) for piece in islice(pieces, width)]
    weights = np.frombuffer(next(pieces, b""), "<f8").astype(np.float64) if has_weights else None
    terms: list[str] = []
    for block in pieces:
        terms += block.decode().split("\0")
    # `_trim` takes the time of the last change for the time of the last use.
    with suppress(OSError):
        os.utime(entry)
    graphs = columns[3] if width == 4 else None
    triples = Triples(
        terms, columns[0], columns[1], columns[2], graphs, [(prefix, start) for prefix, start in prefixes]
    )
    return Reading(triples, notes=notes, warnings=warnings, row_weights=weights)


def _trim(newest: Path) -> None:
    """Remove the entries that were used longest ago, and any that is too large by itself."""
    entries = []
    for path in newest.parent.glob("[0-9a-f]" * 64 + _SUFFIX):
        with suppress(OSError):
            entries.append((path.stat(), path))
    room = CAPACITY
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        if status.st_size > room:
            path.unlink(missing_ok=True)
        else:
            room -= status.st_size
