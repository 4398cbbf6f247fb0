"""Cache what is worked out from large files, under a hash of everything that it depends on.

An entry is one file: the arrays of a flattened value, its JSON, the JSON's length, and a checksum. It is never changed
once it has its name. So a large one can be mapped into memory, where all processes share it.
"""

import hashlib
import json
import mmap
import os
import sys
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..support.shipped import shipped
from .documents import CHUNK, Document
from .flattening import ALIGNMENT, Flattened, restored
from .options import ReadingOptions

Value = TypeVar("Value")
SMALLEST = 1 << 19
CAPACITY = 2 << 30
# A smaller entry is read into memory, where nothing that happens to its file can reach it.
SMALLEST_MAPPED = 64 << 20
# A larger source takes so long to hash that we keep its hash.
LARGEST_REHASHED = 64 << 20
# The coarsest file systems count time in steps of so many seconds.
_CLOCK_STEP = 2
_SUFFIX = ".triples"
_PAGE = 4096
_UNUSABLE = OSError, ValueError, LookupError, TypeError


class Mapped(mmap.mmap):
    """An entry in memory. Another process finds the same bytes by its path and its checksum."""

    origin: tuple[Path, int]


def cached(
    read: Callable[[], Value],
    documents: Sequence[Document],
    settings: object,
    options: ReadingOptions,
    smallest: int | None = None,
    *,
    constants: Sequence[object] = (),
    share: float = 1.0,
) -> Value:
    """The result of `read`, from the cache if it is there. A damaged entry is rebuilt.

    That result must depend only on the content of the documents and on `settings`. It is not kept if it would take
    more than this `share` of the cache. `Flattened` explains `constants`.
    """
    if not is_worth_caching(documents, options, smallest):
        return read()
    entry = _entry(settings, list(map(_digest, documents)))
    with suppress(*_UNUSABLE):
        return _load(entry, constants)
    value = read()
    if not any(document.has_changed() or document.draws_on_others for document in documents):
        with suppress(*_UNUSABLE):
            flat = Flattened(value, constants)
            if flat.size + len(flat.json) <= share * CAPACITY and _save(entry, flat):
                # From now on this process too shares the memory.
                return _load(entry, constants)
    return value


def is_worth_caching(
    documents: Sequence[Document], options: ReadingOptions, smallest: int | None = None
) -> bool:
    is_large = sum(document.size for document in documents) >= (SMALLEST if smallest is None else smallest)
    return options.cache and is_large and not any(document.draws_on_others for document in documents)


def folder() -> Path:
    if chosen := os.environ.get("SEMSIM_RDF_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("semsim-rdf", appauthor=False)


def _entry(*key: object) -> Path:
    return folder() / (hashlib.sha256(json.dumps([_code(), *key]).encode()).hexdigest() + _SUFFIX)


@cache
def _code() -> str:
    """A hash that changes when our code or the installed libraries do. It avoids importing the parsers."""
    digest = hashlib.sha256(sys.version.encode())
    for module in sorted(Path(__file__).parent.parent.rglob("*.py"), key=str):
        digest.update(module.read_bytes())
    digest.update((shipped("ontologies") / "vocabularies.toml").read_bytes())
    for library in map(find_spec, ("numpy", "pyoxigraph", "pyhornedowl", "owlready2", "python_calamine")):
        if library and library.origin:
            digest.update(str(Path(library.origin).stat().st_mtime_ns).encode())
    return digest.hexdigest()


def _digest(document: Document) -> str:
    """The hash of the content. That of a very large file is kept under its ctime, which any write moves on."""
    # On Windows, the ctime is the time of creation.
    if document.size > LARGEST_REHASHED and isinstance(document.content, Path) and os.name == "posix":
        with suppress(OSError):
            now, it = time.time(), document.content.stat()
            # A write within the same step of the clock would leave the ctime as it is.
            if (
                "digest" not in vars(document)
                and now - it.st_ctime > _CLOCK_STEP
                and not document.has_changed()
            ):
                entry = _entry(it.st_dev, it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns)
                try:
                    document.digest = _load(entry)
                except _UNUSABLE:
                    if document.digest and not document.has_changed():
                        _save(entry, Flattened(document.digest, ()))
    return document.digest


def _save(entry: Path, flat: Flattened) -> bool:
    """Write the entry, and tell whether it is large enough to be mapped."""
    entry.parent.mkdir(0o700, parents=True, exist_ok=True)
    draft = entry.with_stem(os.urandom(32).hex())
    try:
        # The source may be private, so only its reader may open the entry.
        draft.touch(0o600)
        with draft.open("rb+") as file:
            for offset, array in flat.arrays:
                file.writelines([bytes(offset - file.tell()), np.ascontiguousarray(array).data])
            padding = b" " * (-len(flat.json) % ALIGNMENT)
            file.writelines([bytes(flat.size - file.tell()), flat.json, padding, flat.size.to_bytes(8)])
            file.write(_checksum(file, file.tell(), entry).to_bytes(8))
            is_large = file.tell() >= SMALLEST_MAPPED
        if is_large and os.name == "posix":
            # To write into it would reach the processes that have mapped it.
            draft.chmod(0o400)
        draft.replace(entry)
    finally:
        draft.unlink(missing_ok=True)
    _trim(entry)
    return is_large


def _checksum(file: IO[bytes], size: int, entry: Path) -> int:
    """Of the entry's name and its first bytes. A CRC of each page's sum is several times quicker than one of all."""
    checksum = zlib.crc32(entry.name.encode())
    file.seek(0)
    for start in range(0, size, CHUNK):
        words = np.frombuffer(file.read(min(CHUNK, size - start)), "<u8")
        checksum = zlib.crc32(np.add.reduceat(words, np.arange(0, len(words), _PAGE // 8)).data, checksum)
    return checksum


def contents(entry: Path) -> NDArray[np.uint8]:
    """The bytes of an entry that is whole."""
    with entry.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        checksum = _checksum(file, size - 8, entry)
        if file.read() != checksum.to_bytes(8):
            raise ValueError("the entry is damaged")
        if size < SMALLEST_MAPPED:
            file.seek(0)
            return np.fromfile(file, np.uint8)
        # Nothing writes to these arrays. But for read-only ones, Numba would compile each kernel a second time.
        memory = Mapped(file.fileno(), 0, access=mmap.ACCESS_COPY)
        memory.origin = entry.absolute(), checksum
        return np.frombuffer(memory, np.uint8)


def _load(entry: Path, constants: Sequence[object] = ()) -> Any:
    data = contents(entry)
    # `_trim` takes the time of the last change for the time of the last use.
    with suppress(OSError):
        os.utime(entry)
    return restored(data[int.from_bytes(data[-16:-8].tobytes()) : -16].tobytes(), data, constants)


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
