"""Find terms by a part of any of their names, as one types."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..rdf.names import Names, fold
from ..rdf.triples import Mask

_ACCENTS = re.compile("[\u0300-\u036f]")
_GAPS = re.compile(r"[\W_]+")
_MOST_TYPED = 200


class Search:
    """Joins all names into one string, shortest first, so that a scan finds the best matches first."""

    def __init__(self, names: Names, among: Mask) -> None:
        self._names, self._among = names, among
        entries = {
            (plain(name), term): name
            for index in names.indexes()
            for name, term in zip(index.names, index.terms.tolist(), strict=True)
            if among[term]
        }
        keys = sorted(entries, key=lambda key: (len(key[0]), key))
        self._entries = [(entries[key], key[1]) for key in keys]
        self._lines = [f"\n {line}" for line, _ in keys]
        self._text = "".join(self._lines)
        self._ends = np.cumsum(list(map(len, self._lines)), dtype=np.int64)

    def find(self, typed: str, most: int) -> dict[str, str]:
        """Map each IRI that is found to the name that matched.

        Whole names come first, then matches at the start of a name, at the start of a word, and anywhere.
        """
        names = self._names
        found = dict.fromkeys(names.matches(typed, self._among)[:most], typed)
        whole = plain(typed[:_MOST_TYPED])
        words = whole.split()
        tiers = ([f"\n {whole}"], [f" {word}" for word in words], words) if words else ()
        for name, term in chain.from_iterable(map(self._containing, tiers)):
            if len(found) >= most:
                break
            found.setdefault(names.triples.terms[term], name)
        return found

    def _containing(self, parts: list[str]) -> Iterator[tuple[str, int]]:
        longest, start = max(parts, key=len), 0
        while (place := self._text.find(longest, start)) >= 0:
            line = int(self._ends.searchsorted(place, "right"))
            if all(part in self._lines[line] for part in parts):
                yield self._entries[line]
            start = self._ends[line]


def plain(name: str) -> str:
    """The name without its case, accents and punctuation."""
    return _GAPS.sub(" ", _ACCENTS.sub("", unicodedata.normalize("NFKD", fold(name)))).strip()
