"""IRIs for the names in a table. Users store links to them, so they must never change."""

import re
from unicodedata import normalize
from urllib.parse import quote

IS_PLAIN = re.compile(r"[A-Za-z0-9_.~-]+").fullmatch


def minted(base: str, *path: str) -> str:
    start = base if base.endswith(("/", "#", ":")) else base + "/"
    return start + "/".join(quote(normalize("NFC", name), safe="", errors="replace") for name in path)
