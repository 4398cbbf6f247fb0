"""The bytes of a file, gzipped or not, which readers may open as often as they need."""

import gzip
import hashlib
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from ..errors import SourceError
from ..support.drafts import refuse_if_output

CHUNK = 1 << 20
MOST_EXPANSION = 200
_FREE_EXPANSION = 16 << 20
_HEAD = 1 << 16
_LONGEST_MATCH = 1 << 12
_ZIP = b"PK\x03\x04"
_OTHER_FORMATS = {
    _ZIP: "a zip archive or a workbook, which cannot be read in this place. Unpack it",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office document. Save it as .xlsx or CSV, with no password",
    b"BZh9": "packed with bzip2. Unpack it, or pack it with gzip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or pack it with gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or pack it with gzip",
    b"%PDF": "a PDF document, not data",
}


@dataclass
class Document:
    name: str
    # A pipe or a download cannot be read twice, so we hold its bytes and not its path.
    content: Path | bytes
    # The sheet of a workbook, as in book.xlsx#Sheet.
    part: str | None = None

    def __post_init__(self) -> None:
        # A reader sets this if it also needed other documents. Those may change, so the result is not cached.
        self.draws_on_others = False
        self._stamp = self._stamp_now()
        self.size = self._stamp[0]

    def _stamp_now(self) -> tuple[int, ...]:
        if isinstance(self.content, bytes):
            return (len(self.content),)
        try:
            status = self.content.stat()
        except OSError:
            return (0,)
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino

    def has_changed(self) -> bool:
        return self._stamp_now() != self._stamp

    @cached_property
    def digest(self) -> str:
        with self.stored() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Document":
        name, (file, part) = os.fspath(path), split_path(path)
        refuse_if_output(file)
        try:
            if file.is_dir():
                raise SourceError(
                    f"{name or repr(name)} is a folder. Name the files in it that you want read."
                )
            if not file.exists():
                raise SourceError(f"There is no file {name}.{_nearest(file)}")
            return cls(name, file if file.is_file() else file.read_bytes() if file.is_fifo() else b"", part)
        except OSError as error:
            raise SourceError(f"Cannot read {name[:200]}: {error.strerror}.") from error

    def error(self, cause: str, line: int | None = None) -> SourceError:
        return SourceError(f"Cannot read {self.name}{f', line {line}' if line else ''}: {cause.rstrip('.')}.")

    def refuse_bomb(self, unpacked: int, packed: int, method: str) -> None:
        if unpacked > _FREE_EXPANSION + MOST_EXPANSION * packed:
            raise self.error(
                f"it unpacks to more than {MOST_EXPANSION} times its size, as a {method} bomb does. "
                "If you trust it, unpack it first"
            )

    @cached_property
    def is_zip(self) -> bool:
        with self.stored() as file:
            return file.read(len(_ZIP)) == _ZIP

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def stored(self) -> Iterator[IO[bytes]]:
        """Open the bytes as they are stored, without unpacking them."""
        try:
            with (
                io.BytesIO(self.content)
                if isinstance(self.content, bytes)
                else self.content.open("rb") as file
            ):
                yield file
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error(f"the gzip data is truncated or damaged ({error})") from error
        except OSError as error:
            raise self.error(error.strerror or str(error)) from error

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.stored() as file:
            packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield io.BufferedReader(_Unpacked(self, file), _HEAD) if packed else file

    @contextmanager
    def open_text(self, encoding: str | None = None, newline: str | None = None) -> Iterator[IO[str]]:
        """Open the text. By default it is read as UTF-8, unless a byte-order mark says otherwise."""
        try:
            with self.open() as file:
                yield io.TextIOWrapper(file, encoding or self.encoding, newline=newline)
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 20].decode(errors="replace")
            raise self.error(
                f"it is not {error.encoding.upper()} text, near {near!r}. "
                "Save it as UTF-8 (in a spreadsheet: 'CSV UTF-8')"
            ) from error

    @cached_property
    def _start(self) -> bytes:
        with self.open() as file:
            start = file.read(_HEAD)
        for signature, what in _OTHER_FORMATS.items():
            if start.startswith(signature):
                raise self.error(f"it is {what}")
        return start

    @property
    def encoding(self) -> str:
        return json.detect_encoding(self._start)

    @cached_property
    def head(self) -> str:
        """The start of the text, from which we recognize the syntax."""
        return io.TextIOWrapper(io.BytesIO(self._start), self.encoding, "replace").read()

    def holds(self, pattern: str) -> bool:
        """Whether a short pattern matches anywhere in the text. This is far quicker than parsing it."""
        with self.open() as file:
            text, window = io.TextIOWrapper(file, self.encoding, "replace"), ""
            while chunk := text.read(CHUNK):
                if re.search(pattern, window := window[-_LONGEST_MATCH:] + chunk):
                    return True
        return False


class _Unpacked(io.RawIOBase):
    def __init__(self, document: Document, packed: IO[bytes]) -> None:
        self.document, self.packed, self.unpacked = document, packed, gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.document.refuse_bomb(self.unpacked.tell(), self.packed.tell(), "gzip")
        return self.unpacked.readinto(memoryview(buffer)[:CHUNK])


def split_path(path: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """The file, and the sheet if the path is like book.xlsx#Sheet and no file has that whole name."""
    whole = os.path.expanduser(path)  # noqa: PTH111 (Path's raises)
    match = re.fullmatch(r"(?is)(.*\.(?:xls[xm]|ods))#(.+)", whole)
    return (Path(match[1]), match[2]) if match and not os.path.lexists(whole) else (Path(whole), None)


def _nearest(missing: Path) -> str:
    from difflib import get_close_matches

    names = [file.name for file in missing.parent.glob("*")]
    return "".join(
        f" Did you mean {missing.with_name(name)}?" for name in get_close_matches(missing.name, names, 1, 0.8)
    )
