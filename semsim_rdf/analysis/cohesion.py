"""The test of SemSim^p (section 4.3): are a group's members more alike than those of random groups?"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import stdtr

from ..core.sets import Sets
from ..errors import OptionError
from ..kernels.compiling import Array
from ..measures.keywords import NORMS
from ..measures.scorer import Scorer
from ..read.formats.frames import is_frame
from ..search.arguments import several
from ..search.comparer import Comparer
from ..support.term_columns import GROUP_COLUMNS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The paper's comparison: 16 configurations of SemSim^p, and six other measures.
PAPER_COMPARISON: list[dict[str, Any]] = [
    *(
        {"measure": "semsim", "weighting": weighting, "norm": norm}
        for norm in NORMS
        for weighting in ("af", "cf", "td", "iic")
    ),
    *({"measure": measure} for measure in ("dice", "jaccard", "sigmoid", "wnsim", "rezaei-franti", "haase")),
]

MOST_SAMPLES = 100_000_000
_LARGEST_MATRIX_SIDE = 12_000
_PAIRS_AT_ONCE = 1_000_000


@dataclass
class Cohesion:
    """How much more alike the members of a group are than those of random groups.

    Attributes:
        score: The mean score of the group's pairs.
        t: Its distance from the mean of the random groups, in their standard deviations.
        confidence: Student's CDF of `t`, with as many degrees of freedom as the group has members.
        p_value: (b + 1) / (n + 1), where b of the n random groups score as high.
        size: How many members the group has.
        random_scores: The mean score of each random group.

    >>> import semsim_rdf
    >>> found = semsim_rdf.load("ontologies/people.ttl").cohesion(["r2", "r4"])
    >>> round(found.score, 4), round(found.p_value, 1)
    (0.7071, 0.3)
    """

    score: float
    t: float
    confidence: float
    p_value: float
    size: int
    random_scores: Array = field(repr=False, compare=False)

    def plot(self) -> "Figure":
        """The histogram of the random groups, with this one marked. Needs the extra `plot`.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").cohesion(["r2", "r4"]).plot().savefig("cohesion.png")
        """
        from .pictures import cohesion_picture

        return cohesion_picture({"the group": self})


def cohesions(
    comparer: Comparer, groups: Iterable[Any], population: Any, samples: int, seed: int
) -> Iterator[Cohesion]:
    if not isinstance(samples, int | np.integer) or not 2 <= samples <= MOST_SAMPLES:
        raise OptionError(f"samples must be a whole number from 2 to {MOST_SAMPLES:,}, not {samples!r}.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise OptionError(f"seed must be a whole number from 0 upwards, not {seed!r}.")
    everyone = _Population(comparer.scorer, comparer.candidates(population).sets)
    random_scores: dict[int, Array] = {}
    for group in _groups_in(groups) if is_frame(groups) else groups:
        members = comparer.operands(group)
        size = len(members)
        if not 2 <= size <= len(everyone.sets):
            raise OptionError(
                f"A group needs from 2 members to as many as the population has ({len(everyone.sets):,}), not {size:,}."
            )
        if size not in random_scores:
            random_scores[size] = everyone.sample(size, samples, np.random.default_rng(seed))
        score = float(_Population(comparer.scorer, members).mean_scores(np.arange(size)[None, :])[0])
        yield _tested(score, size, random_scores[size])


def _groups_in(frame: Any) -> list[list[Any]]:
    """In the order in which the frame first names them. A member that is listed twice counts once."""
    groups: dict[str, dict[str, Any]] = {}
    for name, member in several(frame, GROUP_COLUMNS):
        groups.setdefault(str(name), {})[str(member)] = member
    return [list(members.values()) for members in groups.values()]


def _tested(score: float, size: int, others: Array) -> Cohesion:
    lead, spread = score - float(others.mean()), float(others.std(ddof=1))
    t = lead / spread if spread > 1e-12 else math.copysign(math.inf, lead) if abs(lead) > 1e-12 else 0.0
    # The group itself counts as one of the draws, so that a finite sample never claims p = 0.
    p_value = (int(np.count_nonzero(others >= score - 1e-12)) + 1) / (len(others) + 1)
    return Cohesion(score, t, float(stdtr(size, t)), p_value, size, others)


class _Population:
    def __init__(self, scorer: Scorer, sets: Sets) -> None:
        self.scorer, self.sets = scorer, sets
        self._matrix: Array | None = None

    def sample(self, size: int, samples: int, random: np.random.Generator) -> Array:
        count, pairs = len(self.sets), size * (size - 1) // 2
        # A score in a matrix costs a fraction of one alone.
        if self._matrix is None and count <= _LARGEST_MATRIX_SIDE and count * count <= 8 * samples * pairs:
            self._matrix = self.scorer.matrix(self.sets, self.sets)
        step = max(1, _PAIRS_AT_ONCE // pairs)
        draws = (_draw(count, size, min(step, samples - done), random) for done in range(0, samples, step))
        return np.concatenate([self.mean_scores(groups) for groups in draws])

    def mean_scores(self, groups: Array) -> Array:
        """For each row of members, the mean score of its pairs."""
        first, second = np.triu_indices(groups.shape[1], 1)
        if not self.scorer.settings.row.symmetric:
            first, second = np.concatenate((first, second)), np.concatenate((second, first))
        if self._matrix is not None:
            return self._matrix[groups[:, first], groups[:, second]].mean(axis=1)
        indexes = np.stack((groups[:, first].ravel(), groups[:, second].ravel()))
        return self.scorer.pairs(self.sets, self.sets, indexes).reshape(len(groups), -1).mean(axis=1)


def _draw(count: int, size: int, groups: int, random: np.random.Generator) -> Array:
    """Groups of distinct members, by Floyd's algorithm on all groups at once."""
    drawn = np.empty((groups, size), np.int64)
    for place, highest in enumerate(range(count - size, count)):
        picks = random.integers(highest + 1, size=groups)
        drawn[:, place] = np.where((drawn[:, :place] == picks[:, None]).any(axis=1), highest, picks)
    return drawn
