"""The features that classes have by their restrictions, and hand down."""

from typing import NamedTuple

import numpy as np

from ..errors import SourceError
from ..kernels.compiling import Array
from .hierarchy import Hierarchy, reachable
from .sets import NO_ITEMS, Sets, distinct

MOST_INHERITED = 50_000_000


class Inheritance(NamedTuple):
    # All classes under their superclasses, whether or not they are concepts.
    classes: Hierarchy
    # The features that each class states.
    stated: Sets

    def have_features(self) -> Array:
        """For each class, whether it states or inherits any."""
        return self.classes.pass_down(self.stated.sizes(), True, 0.0) > 0

    def handed_down(self, classes: Array) -> Sets:
        """For each of the classes, the features that it states or inherits."""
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
            found[node] = parts[0] if len(parts) == 1 else distinct(np.concatenate(parts))
            refuse_too_many(total := total + len(found[node]))
        return Sets.of([found[it] for it in classes.tolist()])


def refuse_too_many(inherited: int) -> None:
    if inherited > MOST_INHERITED:
        raise SourceError(
            f"The classes hand down over {MOST_INHERITED:,} features. Choose fewer with properties= (--property)."
        )
