"""Learn from labelled pairs, and cross-validate each combination of feature sets as the paper's Table I does."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph

from ..errors import OptionError, SourceError, not_one_of
from ..rdf.triples import numbering
from ..read.formats.delimited import parse_number
from ..read.formats.frames import is_frame
from ..read.records import Records, Row
from ..support.progress import Progress, quietly
from .classifier import Classifier, File, Probabilities, Trees, as_definition
from .encoder import chosen_encoder
from .pair_features import FEATURE_SETS, FEATURES, features
from .words import plain

_COLUMNS = {
    "definition_a": ("a", "definition1", "def1", "def_a", "text_a", "text1", "sentence1", "first", "d1"),
    "definition_b": ("b", "definition2", "def2", "def_b", "text_b", "text2", "sentence2", "second", "d2"),
    "same": ("label", "is_same", "duplicate", "is_duplicate", "match", "equivalent", "similar"),
    "term": ("group", "word", "lemma", "headword"),
}
_YES, _NO = ("true", "yes", "y", "same"), ("false", "no", "n", "different")
_FEWEST = 5


class LabelledPair(NamedTuple):
    a: str
    b: str
    same: bool
    # Pairs that have the same term stay in the same fold.
    term: str = ""


class Result(NamedTuple):
    """How well a classifier did on labelled pairs. In cross-validation, these are the held-out pairs of all folds.

    Attributes:
        features: The feature sets that it had, such as "DF-TF".
        precision, recall, f_measure: These are for the label "same".
        accuracy: The share of all pairs that it got right.

    >>> from semsim_rdf.definitions import train
    >>> things = ["pear", "violin", "glacier", "tiger", "hammer", "comet"]
    >>> pairs = [(f"a kind of {a}", f"some sort of {b}", a == b) for a in things for b in things]
    >>> result = train(pairs, folds=2).result("EF")
    >>> result.features, result.accuracy
    ('EF', 1.0)
    """

    features: str
    precision: float
    recall: float
    f_measure: float
    accuracy: float

    @classmethod
    def of(cls, features: str, scores: Probabilities, same: NDArray[np.bool_]) -> "Result":
        """Compare probabilities with the true labels. A probability of 0.5 or more counts as "same".

        Args:
            features: A name for the classifier.
            scores: Its probability for each pair.
            same: Whether each pair really means the same.

        >>> import numpy as np
        >>> from semsim_rdf.definitions import Result
        >>> Result.of("ours", np.array([0.9, 0.6, 0.4, 0.1]), np.array([True, False, True, False]))
        Result(features='ours', precision=0.5, recall=0.5, f_measure=0.5, accuracy=0.5)
        """
        said = scores >= 0.5
        right, claimed, true = int((said & same).sum()), int(said.sum()), int(same.sum())
        accuracy = float((said == same).mean())
        return cls(features, right / max(claimed, 1), right / true, 2 * right / (claimed + true), accuracy)


def read_pairs(file: Any) -> list[LabelledPair]:
    def labelled(row: Row) -> LabelledPair:
        if (same := _truth(row["same"])) is None:
            raise row.error(f"the label {row['same']!r} is neither 1 (same concept) nor 0 (different).")
        return LabelledPair(row["definition_a"], row["definition_b"], same, row["term"])

    def is_data(row: Row) -> bool:
        return _truth(row["same"]) is not None and row["same"].lower() != "same"

    return list(map(labelled, Records(file, _COLUMNS, ["term"], is_data).rows()))


def _truth(label: object) -> bool | None:
    text = str(label).strip().lower()
    if text in _YES or parse_number(text) == 1:
        return True
    return False if text in _NO or parse_number(text) == 0 else None


def _checked(pair: Sequence[Any]) -> LabelledPair:
    if len(pair) not in (3, 4) or (same := _truth(pair[2])) is None:
        raise OptionError(f"A labelled pair is two definitions, 1 or 0, and perhaps a term; not {pair!r}.")
    a, b = sorted(map(as_definition, pair[:2]))
    return LabelledPair(a, b, same, plain(str(pair[3])) if len(pair) == 4 and pair[3] else "")


def train(
    pairs: File | Iterable[Sequence[Any]],
    *,
    encoder: File | None = None,
    folds: int = 10,
    seed: int = 0,
    cache: bool = True,
    progress: Progress = quietly,
) -> "Training":
    """Learn from labelled pairs of definitions. It takes 5 pairs of each kind, and gains from hundreds.

    Args:
        pairs: Tuples (a, b, same) or (a, b, same, term), or a frame or the path of a table with the columns
            definition_a, definition_b, same and perhaps term. Pairs with the same term stay in one fold.
        encoder: The sentence encoder, as a folder or a name on Hugging Face. The default is
            SEMSIM_RDF_ENCODER, or else Xenova/all-MiniLM-L6-v2.
        folds: The number of folds for cross-validation.
        seed: Decides which pairs share a fold.
        cache: Keep the embeddings on disk, for the next run.
        progress: Is called with the steps of long work, their number and a description, and returns the steps.

    >>> from semsim_rdf.definitions import train
    >>> things = ["pear", "violin", "glacier", "tiger", "hammer", "comet"]
    >>> pairs = [(f"a kind of {a}", f"some sort of {b}", a == b) for a in things for b in things]
    >>> train(pairs).classifier.save("ours.json")
    """
    given = read_pairs(pairs) if isinstance(pairs, str | os.PathLike) or is_frame(pairs) else pairs
    return Training(sorted(map(_checked, given)), encoder, folds, seed, cache, progress)


class Training:
    """What `train` returns. It fits the classifier, or cross-validates, when you first ask for either.

    Attributes:
        pairs: The labelled pairs, in sorted order.
        same: Their labels, as an array.
        folds: The number of folds. It is lower than you asked for if the pairs have too few terms.

    >>> from semsim_rdf.definitions import train
    >>> things = ["pear", "violin", "glacier", "tiger", "hammer", "comet"]
    >>> training = train([(f"a kind of {a}", f"some sort of {b}", a == b) for a in things for b in things])
    >>> len(training.pairs), training.folds
    (36, 10)
    """

    def __init__(
        self,
        pairs: list[LabelledPair],
        encoder: File | None,
        folds: int,
        seed: int,
        cache: bool,
        progress: Progress,
    ) -> None:
        self.pairs, self._progress = pairs, progress
        self.same = np.array([pair.same for pair in pairs], bool)
        if min(alike := int(self.same.sum()), len(pairs) - alike) < _FEWEST:
            raise SourceError(
                f"Training needs {_FEWEST} pairs or more of each kind, and better hundreds. "
                f"There are {alike} that mean the same and {len(pairs) - alike} that do not."
            )
        if folds < 2:
            raise OptionError(f"Cross-validation needs 2 folds or more, not {folds}.")
        self.fold_of = _deal(_groups(pairs), self.same, folds, seed)
        self.folds = int(self.fold_of.max()) + 1
        if self.folds < 2:
            raise SourceError("All pairs have one term, so none can be held out. Remove the column `term`.")
        self.encoder = chosen_encoder(encoder)
        self.table = features(self.encoder, [(pair.a, pair.b) for pair in pairs], cache, progress)

    @cached_property
    def classifier(self) -> Classifier:
        """The classifier that is trained on all the pairs, with all four feature sets.

        >>> from semsim_rdf.definitions import train
        >>> things = ["pear", "violin", "glacier", "tiger", "hammer", "comet"]
        >>> pairs = [(f"a kind of {a}", f"some sort of {b}", a == b) for a in things for b in things]
        >>> train(pairs).classifier.score("a kind of oboe", "some sort of oboe") > 0.5
        True
        """
        return Classifier(Trees.fit(self.table, self.same, FEATURES), self.encoder)

    @cached_property
    def results(self) -> list[Result]:
        """A cross-validated `Result` for each combination of feature sets. The last has all four, as `classifier` does.

        >>> from semsim_rdf.definitions import train
        >>> things = ["pear", "violin", "glacier", "tiger", "hammer", "comet"]
        >>> pairs = [(f"a kind of {a}", f"some sort of {b}", a == b) for a in things for b in things]
        >>> results = train(pairs, folds=2).results
        >>> len(results), results[-1].features
        (15, 'DF-TF-EF-AF')
        """
        chosen = [sets for size in range(len(FEATURE_SETS)) for sets in combinations(FEATURE_SETS, size + 1)]
        return [self.result(*sets) for sets in self._progress(chosen, len(chosen), "Cross-validating")]

    def result(self, *sets: str) -> Result:
        """Cross-validate one combination of feature sets.

        Args:
            sets: One or more of "DF" (descriptive), "TF" (tokenized), "EF" (embedding) and "AF" (alignment).

        >>> from semsim_rdf.definitions import train
        >>> things = ["pear", "violin", "glacier", "tiger", "hammer", "comet"]
        >>> pairs = [(f"a kind of {a}", f"some sort of {b}", a == b) for a in things for b in things]
        >>> train(pairs, folds=2).result("TF", "EF").accuracy
        1.0
        """
        for name in sets or [""]:
            if name not in FEATURE_SETS:
                raise not_one_of("feature set", name, FEATURE_SETS)
        names, scores = [name for it in sets for name in FEATURE_SETS[it]], np.empty(len(self.same))
        for held in (self.fold_of == fold for fold in range(self.folds)):
            scores[held] = Trees.fit(self.table[~held], self.same[~held], names).predict(self.table[held])
        return Result.of("-".join(sets), scores, self.same)


def _groups(pairs: list[LabelledPair]) -> NDArray[np.int32]:
    """Group the pairs that have the same term or the same two texts, so that none is both trained and tested on."""
    nodes = numbering()
    texts = [nodes["\n".join(sorted((plain(pair.a), plain(pair.b))))] for pair in pairs]
    terms = [nodes[pair.term] if pair.term else node for pair, node in zip(pairs, texts, strict=True)]
    links = coo_array((np.ones(len(pairs), bool), (texts, terms)), shape=(len(nodes), len(nodes)))
    return csgraph.connected_components(links, directed=False)[1][texts]


def _deal(groups: NDArray[np.int32], same: NDArray[np.bool_], folds: int, seed: int) -> NDArray[np.int64]:
    """Give each pair a fold. To balance the labels, each group goes to the fold that has the fewest of its labels."""
    shares = np.column_stack([np.bincount(groups, kind) / kind.sum() for kind in (same, ~same)])
    shuffled = np.random.default_rng(abs(seed)).permutation(len(shares))
    filled, fold_of = np.zeros((min(folds, len(shares)), 2)), np.empty(len(shares), np.int64)
    for group in shuffled[np.argsort(-shares[shuffled].sum(1), kind="stable")]:
        fold_of[group] = np.argmin(filled @ shares[group] + 1e-12 * filled.sum(1))
        filled[fold_of[group]] += shares[group]
    return fold_of[groups]
