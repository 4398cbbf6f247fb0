"""Find the restrictions that another feature implies: "some cheese" says nothing new of what has mozzarella."""

from .compiling import Array, SetArrays, kernel, step
from .threads import StopFlag, stopped


@step
def _visit(classes: Array, highest: int, walk: Array, count: int) -> int:
    """List the classes that are new, and could lie under the highest filler."""
    for node in classes:
        if node >= highest and not walk[2, node]:
            walk[2, node], walk[0, count] = 1, node
            count += 1
    return count


@kernel
def mark_implied(
    parents: SetArrays,
    above: SetArrays,
    fillers: Array,
    groups: SetArrays,
    walk: Array,
    implied: Array,
    stop: StopFlag,
) -> None:
    """In each group of features, mark those whose filler lies above the value of another.

    For each feature, `above` has the classes directly above its value, and `fillers` the class that it is, or -1.
    Classes must be in topological order. `walk` is as in `walks`.
    """
    starts, items = groups
    for group in range(len(starts) - 1):
        if stopped(stop):
            return
        highest, count, done = len(parents[0]), 0, 0
        features = items[starts[group] : starts[group + 1]]
        for feature in features:
            if fillers[feature] >= 0:
                highest = min(highest, fillers[feature])
        for feature in features:
            count = _visit(above[1][above[0][feature] : above[0][feature + 1]], highest, walk, count)
        while done < count:
            node = walk[0, done]
            count = _visit(parents[1][parents[0][node] : parents[0][node + 1]], highest, walk, count)
            done += 1
        for place in range(len(features)):
            filler = fillers[features[place]]
            implied[starts[group] + place] = filler >= 0 and walk[2, filler] != 0
        for place in range(count):
            walk[2, walk[0, place]] = 0
