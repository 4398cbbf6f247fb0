"""The features that classes have by their restrictions, and hand down."""

from typing import NamedTuple

import numpy as np

from ..errors import SourceError
from ..kernels.compiling import Array
from ..kernels.fillers import mark_implied
from ..kernels.threads import SLOW_STEP, interruptibly
from .hierarchy import Hierarchy, reachable
from .sets import NO_ITEMS, Sets, distinct

MOST_INHERITED = 50_000_000


class Fillers(NamedTuple):
    """What tells whether one feature implies another."""

    # For each feature: its path; the class that its value is, if a restriction has that as its filler, or else -1;
    # and the classes directly above its value.
    path_of: Array
    class_of: Array
    above: Sets
    # For a feature whose value is a union, those of the members; and for any other, itself.
    members: Sets


class Inheritance(NamedTuple):
    # All classes under their superclasses, whether or not they are concepts.
    classes: Hierarchy
    # The features that each class states.
    stated: Sets
    fillers: Fillers | None = None

    def have_features(self) -> Array:
        """For each class, whether it states or inherits any."""
        return self.classes.pass_down(self.stated.sizes(), True, 0.0) > 0

    def handed_down(self, classes: Array) -> Sets:
        """For each of the classes, the features that it states or inherits, without the implied ones."""
        count, is_featured = len(self.classes), self.have_features()
        parents = self.classes.parents.keep(is_featured[self.classes.parents.items])
        needed = np.sort(reachable(parents, classes[is_featured[classes]])[0])
        upward = parents.take(needed)
        children = needed[upward.owners()]
        # A class that only leads on to one other leaves its features to that heir. So a chain is walked once.
        is_kept = np.bincount(upward.items, minlength=count) != 1
        is_kept[classes] = True
        heir, passing = np.arange(count), ~is_kept[upward.items]
        heir[upward.items[passing]] = children[passing]
        while ((further := heir[heir]) != heir).any():
            heir = further
        own = Sets.from_pairs(heir[self.stated.owners()], self.stated.items, count)
        sources = Sets.from_pairs(heir[children[~passing]], upward.items[~passing], count)

        found, total = [NO_ITEMS] * count, 0
        for node in needed[is_kept[needed]].tolist():
            parts = [part for part in (own[node], *(found[it] for it in sources[node].tolist())) if len(part)]
            found[node] = parts[0]
            if len(parts) > 1 or len(own[node]) > 1:
                found[node] = self._most_specific(Sets.of((distinct(np.concatenate(parts)),))).items
            refuse_too_many(total := total + len(found[node]))
        return Sets.of([found[it] for it in classes.tolist()])

    def resolved(self, sets: Sets) -> Sets:
        """The sets without the implied features, and with the members of each union in its place."""
        if self.fillers is None:
            return sets
        sets = self._most_specific(sets)
        members = self.fillers.members.take(sets.items)
        if np.array_equal(members.items, sets.items):
            return sets
        return self._most_specific(Sets.from_pairs(sets.owners()[members.owners()], members.items, len(sets)))

    def _most_specific(self, sets: Sets) -> Sets:
        """The sets of features, without the fillers that lie above another value of the same path."""
        if self.fillers is None:
            return sets
        (path_of, class_of, above, _), classes = self.fillers, self.classes
        paths, is_start = path_of[sets.items], np.zeros(len(sets.items) + 1, bool)
        is_start[1:-1] = paths[1:] != paths[:-1]
        is_start[sets.starts] = True
        groups, implied = (np.flatnonzero(is_start), sets.items), np.zeros(len(paths), bool)
        given = classes.parents.arrays, above.arrays, class_of, groups
        interruptibly(
            SLOW_STEP * len(sets) * len(classes.parents.items),
            lambda stop: mark_implied(*given, classes.scratch()[0], implied, stop),
        )
        return sets.keep(~implied) if implied.any() else sets


def refuse_too_many(inherited: int) -> None:
    if inherited > MOST_INHERITED:
        raise SourceError(
            f"The classes hand down over {MOST_INHERITED:,} features. Choose fewer with properties= (--property)."
        )
