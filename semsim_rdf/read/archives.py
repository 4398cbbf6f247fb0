"""The files in a zip archive, under the limit that gzip has."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .documents import Document


@contextmanager
def _opened(document: Document) -> Iterator[zipfile.ZipFile]:
    try:
        with document.stored() as file, zipfile.ZipFile(file) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, ValueError) as error:
        raise document.error(f"the zip archive is truncated or damaged ({error})") from error


def is_workbook(document: Document) -> bool:
    with _opened(document) as archive:
        return not {"xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist())


def unzipped(document: Document, is_wanted: Callable[[str], bool]) -> dict[str, bytes]:
    with _opened(document) as archive:
        members = [it for it in archive.infolist() if is_wanted(it.filename)]
        document.refuse_bomb(sum(it.file_size for it in members), document.size, "zip")
        # With other methods, zipfile does not stop at the size that the archive states.
        if any(it.flag_bits & 1 or it.compress_type > zipfile.ZIP_DEFLATED for it in members):
            raise document.error("the zip archive is encrypted, or packed by a rare method. Unpack it first")
        return {it.filename: archive.open(it).read(it.file_size) for it in members}
