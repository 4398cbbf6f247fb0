"""Measures for two concepts. Those that count edges take instances too."""

from functools import cached_property

import numpy as np

from ..core.sets import Sets
from ..kernels.compiling import Array
from ..kernels.concept_scores import score_pair_by_ic
from .batches import SINGLE_CONCEPTS, Comparison, ConceptScores
from .rows import OnPaths
from .scorer import Scorer


class ConceptScorer(Scorer):
    """An operand is one concept's number, or the complement (~) of one instance's."""

    def score(self, one: Array, other: Array) -> float:
        hierarchy, formula, factors = self.concept_scores
        if factors is not None:
            return super().score(one, other)
        walk, (nodes, row_of) = hierarchy.scratch()
        return score_pair_by_ic(hierarchy.parents.arrays, formula, one, other, walk, nodes, row_of)

    def compute(self, comparison: Comparison) -> Array:
        if self.corpus.instances is None or not any(map(_has_instances, (comparison.left, comparison.right))):
            return comparison.combined(self.concept_scores, SINGLE_CONCEPTS)
        one, other = comparison.each(_are_instances)
        as_nodes = comparison.seen_as(self._as_nodes, self._as_nodes)
        scores = as_nodes.combined(self._instance_scores, SINGLE_CONCEPTS)
        if (one | other).all():
            return scores
        # Instances make the hierarchy deeper, which must not change the score of two concepts.
        return np.where(one | other, scores, self.compute(comparison.seen_as(_only_concepts, _only_concepts)))

    def iri(self, operand: int) -> str:
        return self.taxonomy.iris[operand] if operand >= 0 else self.instances.iris[~operand]

    def lcs(self, one: int, other: int) -> str:
        if one == other:
            return self.iri(one)
        if one >= 0 and other >= 0:
            return self.iri(self.common_ancestor(one, other))
        nodes = self._as_nodes(Sets.singletons(np.array([one, other]))).items.tolist()
        classes = self.instances.classes
        return classes.iris[classes.most_specific(self._instance_scores.best_ancestors(*nodes))]

    @cached_property
    def _instance_scores(self) -> ConceptScores:
        row, (_, classes, hierarchy) = self.settings.row, self.instances
        assert isinstance(row, OnPaths)
        return row.on(hierarchy, classes.hierarchy.greatest_depth + 1, **self.settings.parameters)

    def _as_nodes(self, operands: Sets) -> Sets:
        """The operands as nodes of the hierarchy that has the instances."""
        classes = self.instances.classes
        nodes = len(classes) + ~operands.items
        for place in np.flatnonzero(operands.items >= 0):
            nodes[place] = classes.index.get(self.taxonomy.iris[operands.items[place]], 0)
        return Sets.singletons(nodes)


def _are_instances(operands: Sets) -> Array:
    return operands.items < 0


def _has_instances(operands: Sets) -> bool:
    return bool(operands.derive(_are_instances).any())


def _only_concepts(operands: Sets) -> Sets:
    return Sets.singletons(np.maximum(operands.items, 0))
