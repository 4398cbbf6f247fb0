"""What all scorers do alike: score operands in pairs, as a matrix, or for the top k."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from ..core.corpus import Corpus, Instances
from ..core.sets import Sets
from ..errors import SemsimError
from ..kernels.compiling import Array
from ..kernels.threads import THREADS, in_threads
from .batches import ONE_PAIR, Comparison, ConceptScores, Grid, Pairs
from .rows import OnInformation, OnPaths
from .settings import Settings

_BLOCK_PAIRS = 4096
# Fewer scores than this are done before a thread would have started.
_WORTH_THREADS = 20_000


class Scorer(ABC):
    """One measure with its options, on one corpus.

    It compares operands, which are sorted arrays of numbers: concepts or instances, as the subclass says.
    """

    # How many scores are computed at a time.
    block_cells = 1_000_000
    # Whether a score costs more than copying it, so that a symmetric matrix is worth computing by half.
    is_costly = False

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        self.corpus, self.settings, self.taxonomy = corpus, settings, corpus.taxonomy

    @abstractmethod
    def compute(self, comparison: Comparison) -> Array:
        """The measure itself."""

    @property
    def ic(self) -> Array:
        assert self.corpus.ic is not None
        return self.corpus.ic

    @property
    def instances(self) -> Instances:
        assert self.corpus.instances is not None
        return self.corpus.instances

    @cached_property
    def concept_scores(self) -> ConceptScores:
        """The measure for two concepts that the scores rest on."""
        row, hierarchy = self.settings.inner, self.taxonomy.hierarchy
        if isinstance(row, OnPaths):
            return row.on(hierarchy, hierarchy.greatest_depth, **self.settings.parameters)
        assert isinstance(row, OnInformation)
        return row.on(hierarchy, self.ic)

    def common_ancestor(self, one: int, other: int) -> int:
        """The common ancestor that gives two concepts their score."""
        if one == other:
            return one
        return self.taxonomy.most_specific(self.concept_scores.best_ancestors(one, other))

    def score(self, one: Array, other: Array) -> float:
        return self.compute(Pairs(Sets.of((one,)), Sets.of((other,)), ONE_PAIR)).item()

    def pairs(self, left: Sets, right: Sets, indexes: Array) -> Array:
        """The scores of `left[indexes[0, n]]` and `right[indexes[1, n]]`."""
        indexes = indexes.astype(np.int64, copy=False)
        if len(left) * len(right) <= 3 * indexes.shape[1]:
            return self.matrix(left, right)[indexes[0], indexes[1]]
        parts = [indexes[:, at : at + _BLOCK_PAIRS].copy() for at in range(0, indexes.shape[1], _BLOCK_PAIRS)]
        return np.concatenate(
            [np.empty(0), *in_threads(lambda part: self.compute(Pairs(left, right, part)), parts)]
        )

    def blocks(self, rows: Sets, columns: Sets) -> Iterator[Array]:
        """The matrix, some rows at a time."""
        return in_threads(
            lambda span: self.compute(Grid(rows.between(*span), columns)), self._spans(rows, columns)
        )

    def matrix(self, rows: Sets, columns: Sets) -> Array:
        _refuse_beyond_memory(len(rows), len(columns))
        matrix = np.empty((len(rows), len(columns)))
        half = rows is columns and self.is_costly and self.settings.row.symmetric

        def fill(span: tuple[int, int]) -> None:
            first, last = span
            skipped = first if half else 0
            block = self.compute(Grid(rows.between(first, last), columns, first_column=skipped))
            matrix[first:last, skipped:] = block[:, skipped:]
            if half:
                matrix[last:, first:last] = block[:, last:].T

        list(in_threads(fill, self._spans(rows, columns)))
        return matrix

    def best(
        self, queries: Sets, own: Sequence[int], targets: Sets, k: int, floor: float = 0.0
    ) -> Iterator[tuple[Array, Array]]:
        """For each query, the positions and scores of its k best targets.

        `own` gives each query's own position among the targets, or -1. That target is left out, and so are
        scores of zero and those under `floor`. Ties go to the earlier target.
        """

        def search(span: tuple[int, int]) -> list[tuple[Array, Array]]:
            return self.best_in_block(queries.between(*span), own[slice(*span)], targets, k, floor)

        return chain.from_iterable(in_threads(search, self._search_spans(queries, targets)))

    def best_in_block(
        self, queries: Sets, own: Sequence[int], targets: Sets, k: int, floor: float
    ) -> list[tuple[Array, Array]]:
        found = []
        size = max(1, self.block_cells // max(1, len(targets)))
        for first in range(0, len(queries), size):
            block = self.compute(Grid(queries.between(first, first + size), targets, k + 1, floor))
            found += [_top(scores, own[first + row], k, floor) for row, scores in enumerate(block)]
        return found

    def _search_spans(self, queries: Sets, targets: Sets) -> list[tuple[int, int]]:
        return self._spans(queries, targets)

    def _spans(self, rows: Sets, columns: Sets) -> list[tuple[int, int]]:
        size = max(1, self.block_cells // max(1, len(columns)))
        if len(rows) * len(columns) > _WORTH_THREADS:
            size = min(size, -(-len(rows) // (8 * THREADS)))
        return [(first, min(first + size, len(rows))) for first in range(0, len(rows), size)]


def _top(scores: Array, own: int, k: int, floor: float) -> tuple[Array, Array]:
    if own >= 0:
        scores[own] = 0.0
    # The k-th best score of a sample cannot beat that of all. As a threshold it leaves few scores to sort.
    sample = scores[:: max(1, int((len(scores) / k) ** 0.5) // 2)]
    least = np.partition(sample, -k)[-k] if k < len(sample) else 0.0
    positions = np.flatnonzero(scores >= max(least, floor, 5e-324))
    if len(positions) > 4 * k:
        positions = positions[scores[positions] >= np.partition(scores[positions], -k)[-k]]
    positions = positions[np.argsort(-scores[positions], kind="stable")[:k]]
    return positions, scores[positions]


def _refuse_beyond_memory(rows: int, columns: int) -> None:
    if (size := 8 * rows * columns) > 100e6:
        import psutil

        if size > (free := psutil.virtual_memory().available):
            raise SemsimError(
                f"A matrix of {rows:,} by {columns:,} needs {size / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. "
                "Use neighbors() for the best of each row, or matrix_rows() for one row at a time."
            )
