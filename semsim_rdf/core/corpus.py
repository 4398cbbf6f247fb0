"""The corpus: everything that a scorer sees."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels.compiling import Array
from ..rdf.namespaces import TYPE
from .hierarchy import Hierarchy
from .inheritance import Inheritance
from .sets import Sets
from .taxonomy import Taxonomy


class Instances(NamedTuple):
    """Individuals as leaves under their classes. They are numbered in the order of their IRIs."""

    iris: list[str]
    # Usually the corpus's taxonomy. It differs where the individuals' classes are no part of that.
    classes: Taxonomy
    # The classes, and then the instances: instance n is the node `len(classes) + n`.
    hierarchy: Hierarchy


class Quantities(NamedTuple):
    """Numbers and dates, numbered by scale and then by amount. A scale has the numbers of one path, or its dates."""

    # For each feature, its quantity or -1.
    of_feature: Array
    # For each quantity: its scale, and how far it lies above the least of that scale.
    scale_of: Array
    amounts: Array
    ranges: Array


@dataclass(frozen=True, eq=False)
class Features:
    """A feature is a path of properties with a value. They are numbered by path, and then by value.

    Their owners are numbered too: the instances, then the classes of `inheritance`, and last one with no features.
    """

    # The features of each instance.
    sets: Sets
    inheritance: Inheritance
    # For each term of the sources, the owner that it is.
    owner_of: Array
    # For each owner, its node in the hierarchy of `Instances`.
    node_of: Array
    # For each feature: the number of its path, its value, and the concept that the value is, or -1.
    path_of: Array
    values: list[str]
    concept_of: Array
    # For each path, its properties.
    paths: list[tuple[str, ...]]
    quantities: Quantities | None

    def of(self, owners: Array) -> Sets:
        if len(owners) == 1:
            return Sets.of(((self.sets if owners[0] < len(self.sets) else self._with_classes)[owners[0]],))
        return (self.sets if (owners < len(self.sets)).all() else self._with_classes).take(owners)

    def are_featured(self) -> Array:
        """For each owner, whether it has any."""
        return np.concatenate((self.sets.sizes() > 0, self.inheritance.have_features(), [False]))

    def are_only_types(self) -> bool:
        """Whether the instances have no other features."""
        is_type = np.array([path == (TYPE,) for path in self.paths], bool)
        return bool(is_type[self.path_of[self.sets.items]].all())

    @cached_property
    def _with_classes(self) -> Sets:
        """Classes can have far more features than instances, so theirs are worked out only for a call that asks."""
        classes = self.inheritance.handed_down(np.arange(len(self.inheritance.classes)))
        sizes = np.concatenate((self.sets.sizes(), classes.sizes(), [0]))
        return Sets.from_sizes(sizes, np.concatenate((self.sets.items, classes.items)))


@dataclass(frozen=True, eq=False)
class Corpus:
    """A taxonomy and the resources that are annotated with its concepts, as arrays and lists of IRIs.

    The last three fields depend on the scoring options, and are filled only for a measure that needs them.
    """

    taxonomy: Taxonomy
    # The resources that have an annotation, in the order of their IRIs.
    resources: list[str]
    # Each resource's concepts: all of them, and those that each property gives it.
    annotations: Sets
    by_property: Mapping[str, Sets]
    # The concepts whose branches are each weighted on their own: the aspects of the Gene Ontology.
    aspects: tuple[int, ...] = ()
    # Each concept's information content.
    ic: Array | None = None
    instances: Instances | None = None
    features: Features | None = None
