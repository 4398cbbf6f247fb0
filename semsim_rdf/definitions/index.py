"""Find the terms of a vocabulary that are near to each other or to a proposal, and the evidence on each pair."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..rdf.triples import Mask
from ..support.progress import Progress, quietly
from .contrasts import Claims, contradict, sense
from .encoder import Encoder, unit
from .pair_features import Table
from .weights import Evidence, Values, cosine_scale
from .words import content_words, plain, tokens

_OF_A_PAIR = (
    *("meaning", "wording", "same_name", "reworded_name", "named", "undefined"),
    *("variant", "opposite", "opposite_names", "identical"),
)
EVIDENCE = (*_OF_A_PAIR, "crowd", "size")
# The encoder's time grows with the length of a text. Articles and the end of a long definition say least.
_MOST_EMBEDDED = 300
_ARTICLE = re.compile(r"\b(?:[Tt]he|an?|^An?) ")
_CODE = re.compile(r"(\w+ )?(\S*\d\S*|[A-Za-z])")
# As in "type I" and "vitamin B".
_SERIAL = re.compile(r"[a-z]|[ivx]+")
# Many definitions begin by naming their term, as in "Pulsars are".
_SUBJECT = re.compile(r"(?:an? |the )?(.{1,80}?) (?:is|are) ")
# A likeness below this says only that two terms are unrelated.
_UNRELATED = 0.3
# From this wording upwards, two terms are described in much the same words.
_TEMPLATED = 0.5
_RIVALS = 4
_BLOCK_CELLS = 1 << 22

Rows = NDArray[np.intp]


class Description(NamedTuple):
    """What is known of a term. Either its label or its definition may be empty."""

    label: str
    definition: str
    synonyms: Sequence[str] = ()
    parent_labels: Sequence[str] = ()
    # The descriptions of one concept have the same value here.
    concept: str = ""


class _Profile:
    """What the evidence needs of one term. It is computed once, however many pairs the term is in."""

    def __init__(self, term: Description, coded: bool) -> None:
        self.definition, self.plain = term.definition, plain(term.definition)
        self.label = "" if coded and term.definition and _CODE.fullmatch(term.label) else term.label.strip()
        self.key, self.keys = _key(self.label), set(map(_key, (term.label, *term.synonyms))) - {""}
        self.naming, self.defining = _senses(self.label), _senses(term.definition)
        self.serials = set(filter(_SERIAL.fullmatch, tokens(self.label)))
        self.label_words = {*map(sense, content_words(self.label)), *self.serials}
        self.words = self.defining.union(self.naming, *map(_senses, (*term.synonyms, *term.parent_labels)))
        start = _ARTICLE.sub("", term.definition[:_MOST_EMBEDDED])
        self.text = ": ".join(filter(None, (self.label, start)))

    @cached_property
    def claims(self) -> Claims:
        return Claims(self.definition)

    @cached_property
    def label_claims(self) -> Claims:
        return Claims(self.label)


def _key(name: str) -> str:
    """Names are the same if they differ only in case, punctuation or plurals."""
    return " ".join(re.sub(r"(?<=\w{3})s$", "", word) for word in tokens(name))


def _senses(text: str) -> frozenset[str]:
    """Six letters are enough, so that "ureter" matches "ureteral"."""
    return frozenset(sense(word)[:6] for word in content_words(text) if word)


class _Rarity(dict[str, float]):
    """The square of each word's inverse document frequency. In a small vocabulary, all words weigh much the same."""

    def __init__(self, profiles: Sequence[_Profile]) -> None:
        self._most = math.log(len(profiles) + 100)
        counts = Counter(word for it in profiles for word in it.words)
        super().__init__({word: (self._most - math.log(count)) ** 2 for word, count in counts.items()})

    def __missing__(self, word: str) -> float:
        return self._most**2

    def of(self, words: Iterable[str]) -> float:
        return math.fsum(map(self.__getitem__, words))


class Index:
    def __init__(
        self, terms: Sequence[Description], encoder: Encoder, keep: bool = False, progress: Progress = quietly
    ) -> None:
        self._encoder, self._progress = encoder, progress
        self._offset, self._slope = cosine_scale(encoder)
        # Where most labels are such as "HP_0001", "term 1" or "B", those are no names.
        coded = 2 * sum(bool(_CODE.fullmatch(it.label)) for it in terms) > len(terms)
        self._profiles = [_Profile(it, coded) for it in terms]
        self._vectors = self._embed(self._profiles, keep)
        self._rarity = _Rarity(self._profiles)
        self._lengths = {it: self._rarity.of(it.words) ** 0.5 for it in self._profiles}
        self._usual_length = math.fsum(self._lengths.values()) / len(terms)
        self._concepts = np.unique([it.concept for it in terms], return_inverse=True)[1]
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_definition: dict[str, list[int]] = defaultdict(list)
        for row, it in enumerate(self._profiles):
            for key in it.keys:
                self._by_name[key].append(row)
            if it.plain:
                self._by_definition[it.plain].append(row)

    def pairs(self, shortlist: int) -> tuple[list[tuple[int, int]], Evidence]:
        """Pair each term with its nearest, and with those that have its name or its very definition."""
        found = {(min(it), max(it)) for it in self._near_pairs(shortlist)}
        pairs = sorted(it for it in found if self._concepts[it[0]] != self._concepts[it[1]])
        evidence = _columns(
            self._compare(self._profiles[a], self._vectors[a], b)
            for a, b in self._progress(pairs, len(pairs), "Comparing")
        )
        first, second = self._concepts[np.array(pairs, int).reshape(-1, 2).T]
        rivals = _rivals(np.r_[first, second], np.r_[second, first], np.tile(_likeness(evidence), 2))
        return pairs, evidence | self._context(evidence, np.minimum(*np.split(rivals, 2)))

    def candidates(self, proposals: Sequence[Description], shortlist: int) -> Iterator[tuple[Rows, Evidence]]:
        """For each proposal, the rows of its nearest terms and of those that have its name or its very definition."""
        profiles = [_Profile(it, coded=False) for it in proposals]
        for profile, vector in zip(profiles, self._embed(profiles, keep=False), strict=True):
            if not profile.key and (subject := _SUBJECT.match(profile.plain)):
                profile.key = _key(subject[1])
            nearest = np.argsort(-(self._vectors @ vector), kind="stable")[:shortlist]
            rows = np.unique([*nearest, *self._namesakes(profile, shortlist)])
            evidence = _columns(self._compare(profile, vector, row) for row in rows)
            rivals = _rivals(rows * 0, self._concepts[rows], _likeness(evidence))
            yield rows, evidence | self._context(evidence, rivals)

    def _embed(self, profiles: Sequence[_Profile], keep: bool) -> Table:
        states = self._encoder.embed([it.text for it in profiles], keep, self._progress)
        return unit(np.array([it[0] for it in states]))

    def _namesakes(self, profile: _Profile, most: int) -> list[int]:
        return self._by_name.get(profile.key, [])[:most] + self._by_definition.get(profile.plain, [])[:most]

    def _context(self, evidence: Evidence, rivals: Values) -> Evidence:
        """A duplicate stands out, and a sibling is one of a crowd. The best rival may be another duplicate."""
        crowd = rivals[:, 1:].mean(axis=1) * (1 - evidence["same_name"] - evidence["reworded_name"])
        return {"crowd": crowd, "size": np.full(len(crowd), math.log(len(self._profiles)))}

    def _near_pairs(self, shortlist: int) -> Iterator[tuple[int, int]]:
        """Names alone are too little to go on, so a term with no definition is paired only with its namesakes."""
        defined = np.flatnonzero([bool(it.plain) for it in self._profiles])
        vectors, size = self._vectors[defined], max(1, _BLOCK_CELLS // len(self._vectors))
        for start in range(0, len(vectors), size):
            cosines = vectors[start : start + size] @ vectors.T
            rows = np.arange(len(cosines))
            nearest = rows + start
            for _ in range(min(shortlist, len(vectors) - 1)):
                cosines[rows, nearest] = -np.inf
                nearest = cosines.argmax(axis=1)
                yield from zip(defined[rows + start].tolist(), defined[nearest].tolist(), strict=True)
        for row, profile in enumerate(self._profiles):
            yield from ((row, other) for other in self._namesakes(profile, shortlist + 1))

    def _compare(self, a: _Profile, vector: Table, row: int) -> tuple[float, ...]:
        """The evidence that does not depend on other pairs, in the order of `_OF_A_PAIR`."""
        b, weigh = self._profiles[row], self._rarity.of
        # Lengths are drawn towards the usual one, because a plain cosine favours short definitions.
        lengths = [(self._lengths.get(it) or weigh(it.words) ** 0.5) + self._usual_length for it in (a, b)]
        wording = min(4 * weigh(a.words & b.words) / math.prod(lengths), 1)
        same_name, named = a.key in b.keys or b.key in a.keys, bool(a.label and b.label)
        differently_named = named and not same_name
        opposite_names = differently_named and _opposite_names(a, b)
        return (
            self._offset + self._slope * float(vector @ self._vectors[row]),
            wording,
            same_name,
            differently_named and not opposite_names and a.label_words == b.label_words,
            named,
            not (a.plain and b.plain),
            wording * (differently_named and (_narrower(a, b) or _narrower(b, a))),
            wording * contradict(a.claims, b.claims),
            opposite_names,
            bool(a.plain) and a.plain == b.plain,
        )


def contrasting(evidence: Evidence) -> Mask:
    """Which pairs have opposite names, or are opposites or variants that are defined in much the same words."""
    templated = (evidence["wording"] >= _TEMPLATED) & (evidence["variant"] + evidence["opposite"] > 0)
    exempt = evidence["same_name"] + evidence["identical"] > 0
    return (templated | (evidence["opposite_names"] > 0)) & ~exempt


def _narrower(a: _Profile, b: _Profile) -> bool:
    """Whether a word of both a's label and its definition sets it apart, as "ulna" does from "Radius fracture"."""
    comparable = a.naming & b.naming or b.defining <= a.defining
    return bool(comparable and a.naming & a.defining - b.words)


def _opposite_names(a: _Profile, b: _Profile) -> bool:
    comparable = a.naming & b.naming or len(a.naming) == len(b.naming) == 1
    lettered = a.serials - b.serials and b.serials - a.serials
    return bool(comparable and (lettered or contradict(a.label_claims, b.label_claims)))


def _columns(rows: Iterable[tuple[float, ...]]) -> Evidence:
    return dict(zip(_OF_A_PAIR, np.fromiter(rows, (float, len(_OF_A_PAIR))).T, strict=True))


def _likeness(evidence: Evidence) -> Values:
    """A rough score, to find rivals by. A copy is no rival: what is like it is as much like its original."""
    likeness = evidence["meaning"] + 0.5 * evidence["wording"] + 0.3 * evidence["same_name"]
    return np.where(evidence["identical"], 0, likeness)


def _rivals(owners: Rows, others: Rows, likeness: Values) -> Values:
    """For each pair of an owner and another concept, the owner's best few likenesses to third concepts."""
    best: dict[int, dict[int, float]] = defaultdict(dict)
    pairs = list(zip(owners.tolist(), others.tolist(), strict=True))
    for row in np.argsort(-likeness):
        owner, other = pairs[row]
        if len(best[owner]) <= _RIVALS:
            best[owner].setdefault(other, max(likeness[row] - _UNRELATED, 0))
    found = np.zeros((len(pairs), _RIVALS))
    for row, (owner, other) in enumerate(pairs):
        thirds = [it for third, it in best[owner].items() if third != other][:_RIVALS]
        found[row, : len(thirds)] = thirds
    return found
