"""Fill a table with concept scores: a column for each query concept, and a row for each target concept.

We never search for a common ancestor. Each query concept marks its own ancestors. One pass down the
rows then gives every concept the best mark that its parents have. For this the rows must include the
ancestors of the targets, parents first: `walks.list_in_order` lists them so.

Row `r` is for concept `nodes[r]`, and `row_of` maps back. Row 0 is working space. Each row is padded
with zeros to a whole number of vectors.
"""

from typing import Any

import numpy as np

from .compiling import Array, SetArrays, kernel, step
from .threads import StopFlag, stopped
from .vectors import (
    WIDTH,
    divided,
    higher,
    highest,
    load,
    lower,
    minus,
    padded,
    plus,
    spread,
    store,
    times,
    where_less,
)
from .walks import climb, list_in_order

LIN, RESNIK, JIANG_CONRATH, FAITH, WU_PALMER, LENGTH_TIMES_DEPTH = range(6)
# These also ask whether one concept lies under the other. The first two are LIN, but 1 for a descendant or for an
# ancestor of the query concept. The third is IC(lcs) times one of the shares below, or whole for the same concept.
LIN_OR_DESCENDANT, LIN_OR_ANCESTOR, EVIDENCE = range(6, 9)
# The share where one concept lies under the other, and where neither does. scripts/fit_relevance.py chose them.
SHARE_IF_UNDER, SHARE_IF_BESIDE = 0.6, 0.2

# One of the formulas above; the score of a concept with itself, or NaN if the formula decides that;
# and each concept's IC, or its depth for a path measure.
ConceptFormula = tuple[int, float, Array]
# A path measure multiplies a factor for the path's length by one for the common ancestor's depth.
# The measures on IC pass None instead, and Numba then compiles none of the code for paths.
PathFactors = tuple[Array, Array]

_TINY = 1e-300
_FAR = 1 << 30


@step
def _ic_formula(formula: int, shared: Any, row_ic: Any, query_ic: Any) -> Any:
    """`shared` is a vector of IC(lcs), or infinite where a descendant is marked. A ratio of 0 to 0 gives 0."""
    both = plus(row_ic, query_ic)
    if formula in (LIN, LIN_OR_DESCENDANT, LIN_OR_ANCESTOR):
        lin = divided(plus(shared, shared), higher(both, spread(_TINY)))
        return lower(lin, spread(1.0)) if formula == LIN_OR_DESCENDANT else lin
    if formula == EVIDENCE:
        under, beside = times(query_ic, spread(SHARE_IF_UNDER)), times(shared, spread(SHARE_IF_BESIDE))
        return where_less(query_ic, shared, under, beside)
    if formula == FAITH:
        return divided(shared, higher(minus(both, shared), spread(_TINY)))
    if formula == JIANG_CONRATH:
        return divided(spread(1.0), plus(spread(1.0), minus(both, plus(shared, shared))))
    return shared


@kernel
def fill(
    parents: SetArrays,
    measure: ConceptFormula,
    factors: PathFactors | None,
    nodes: Array,
    row_of: Array,
    query: Array,
    walk: Array,
    stop: StopFlag,
) -> Array:
    """Make the table. If the stop flag gets set, its cells may hold anything."""
    table = np.empty((len(nodes), padded(len(query))))
    if factors is None:
        _fill_by_ic(
            parents, measure, nodes, row_of, query, walk, np.empty(len(nodes), np.uint32), table, stop
        )
    else:
        _fill_by_path(parents, measure, factors, nodes, row_of, query, walk, table, stop)
    self_score = measure[1]
    if self_score == self_score and not stopped(stop):  # NaN is not equal to itself.
        for column in range(len(query)):
            table[row_of[query[column]], column] = self_score
    return table


@step
def _fill_by_ic(
    parents: SetArrays,
    measure: ConceptFormula,
    nodes: Array,
    row_of: Array,
    query: Array,
    walk: Array,
    source_row: Array,
    table: Array,
    stop: StopFlag,
) -> None:
    """Find IC(lcs) for each cell, and then apply the formula.

    Most concepts have the same IC(lcs) as their only parent. To save copying it, `source_row` says
    which row holds the values of each row.
    """
    starts, items = parents
    formula, _, ic = measure
    width = table.shape[1]
    for row in range(len(nodes)):
        source_row[row] = 0
    # Each query concept writes the IC of its ancestors into their rows.
    for column in range(width):
        if stopped(stop):
            return
        # Row 0 holds the IC of the query concepts. An infinite IC makes the padding score 0.
        table[0, column] = ic[query[column]] if column < len(query) else np.inf
        for position in range(climb(parents, query[column : column + 1], walk)):
            marked = row_of[walk[0, position]]
            if marked == 0:
                continue
            if source_row[marked] == 0:
                source_row[marked] = marked
                for cell in range(marked * width, (marked + 1) * width, WIDTH):
                    store(table, cell, spread(0.0))
            table[marked, column] = ic[walk[0, position]]
        if column < len(query) and formula in (LIN_OR_DESCENDANT, EVIDENCE) and row_of[query[column]] != 0:
            table[row_of[query[column]], column] = np.inf
    # Each row takes the greatest of its own values and those of its parents.
    for row in range(1, len(nodes)):
        own = source_row[row]
        for edge in range(starts[nodes[row]], starts[nodes[row] + 1]):
            above = source_row[row_of[items[edge]]]
            if own != 0 and own != above:
                if stopped(stop):
                    return
                for column in range(0, width, WIDTH):
                    best = higher(load(table, own * width + column), load(table, above * width + column))
                    store(table, row * width + column, best)
                above = np.uint32(row)
            own = above
        source_row[row] = own
    # Scores replace the values from the last row up, so that a source row outlasts the rows that read it.
    for row in range(len(nodes) - 1, 0, -1):
        if stopped(stop):
            return
        source, row_ic = source_row[row] * width, spread(ic[nodes[row]])
        for column in range(0, width, WIDTH):
            scores = _ic_formula(formula, load(table, source + column), row_ic, load(table, column))
            store(table, row * width + column, scores)
    # The query concept itself comes first among its ancestors.
    for column in range(len(query) if formula in (LIN_OR_ANCESTOR, EVIDENCE) else 0):
        if stopped(stop):
            return
        for position in range(climb(parents, query[column : column + 1], walk)):
            ancestor, share = walk[0, position], SHARE_IF_UNDER if position else 1.0
            table[row_of[ancestor], column] = ic[ancestor] * share if formula == EVIDENCE else 1.0


@kernel
def score_pair_by_ic(
    parents: SetArrays,
    measure: ConceptFormula,
    one: Array,
    other: Array,
    walk: Array,
    nodes: Array,
    row_of: Array,
) -> float:
    """One cell of the table, without the table. The formula must not ask which concept lies under the other.

    `one` and `other` each hold a concept. `row_of` must be zero, and is zero again afterwards.
    """
    (formula, self_score, ic), shared = measure, 0.0
    if one[0] == other[0] and self_score == self_score:
        return self_score
    count = list_in_order(parents, other, walk, nodes, row_of)
    for position in range(climb(parents, one, walk)):
        if row_of[walk[0, position]]:
            shared = max(shared, ic[walk[0, position]])
    for row in range(1, count):
        row_of[nodes[row]] = 0
    return highest(_ic_formula(formula, spread(shared), spread(ic[other[0]]), spread(ic[one[0]])))


@step
def path_score(measure: ConceptFormula, factors: PathFactors, length: int, depth: int) -> float:
    formula, (by_length, by_depth) = measure[0], factors
    return 2 * depth / (2 * depth + length) if formula == WU_PALMER else by_length[length] * by_depth[depth]


@kernel
def path_scores(
    measure: ConceptFormula, factors: PathFactors, lengths: Array, depths: Array, scores: Array
) -> None:
    for index in range(len(scores)):
        scores[index] = path_score(measure, factors, lengths[index], depths[index])


@kernel
def _fill_by_path(
    parents: SetArrays,
    measure: ConceptFormula,
    factors: PathFactors,
    nodes: Array,
    row_of: Array,
    query: Array,
    walk: Array,
    table: Array,
    stop: StopFlag,
) -> None:
    """Fill the table for a path measure, one column at a time.

    Where concepts have several parents, a deeper common ancestor can lie on a longer path, and either
    may give the best score. So each row keeps a Pareto front: the (length, depth) of each common
    ancestor that no other beats on both. The fronts of all rows are stored in `entries`.
    """
    by_depth = factors[1]
    for cell in range(0, table.size, WIDTH):
        if stopped(stop):
            return
        store(table, cell, spread(0.0))
    # Four numbers for each row: where its front starts in `entries`, where it ends, what to add to its
    # lengths, and the number of edges from the query concept up to the row's concept.
    fronts = np.empty((len(nodes), 4), np.int32)
    shortest = np.empty(len(by_depth), np.int32)
    for depth in range(len(shortest)):
        shortest[depth] = _FAR
    entries = np.empty((2 * len(nodes) + len(shortest), 2), np.int32)
    for column in range(len(query)):
        if stopped(stop):
            return
        for row in range(len(nodes)):
            fronts[row, 3] = _FAR
        for position in range(climb(parents, query[column : column + 1], walk)):
            fronts[row_of[walk[0, position]], 3] = walk[1, position]
        while not _pass_fronts(
            parents, measure, factors, nodes, row_of, fronts, entries, shortest, table, column
        ):
            entries = np.empty((2 * len(entries), 2), np.int32)


@step
def _pass_fronts(
    parents: SetArrays,
    measure: ConceptFormula,
    factors: PathFactors,
    nodes: Array,
    row_of: Array,
    fronts: Array,
    entries: Array,
    shortest: Array,
    table: Array,
    column: int,
) -> bool:
    """Pass the fronts down the rows, and fill one column. Return False if `entries` is too small."""
    starts, items = parents
    depths = measure[2]
    used = 0
    for row in range(1, len(nodes)):
        node = nodes[row]
        if fronts[row, 3] == _FAR and starts[node + 1] - starts[node] == 1:
            # The row shares the front of its only parent, with every path one edge longer.
            above = row_of[items[starts[node]]]
            first, last, extra = fronts[above, 0], fronts[above, 1], fronts[above, 2] + 1
        else:
            if used + len(shortest) > len(entries):
                return False
            # Find the shortest path for each depth, over the concept itself and its parents' fronts.
            low, high = _FAR, 0
            if fronts[row, 3] != _FAR:
                low = high = int(depths[node])
                shortest[low] = fronts[row, 3]
            for edge in range(starts[node], starts[node + 1]):
                above = row_of[items[edge]]
                for entry in range(fronts[above, 0], fronts[above, 1]):
                    depth = entries[entry, 1]
                    shortest[depth] = min(shortest[depth], entries[entry, 0] + fronts[above, 2] + 1)
                    low, high = min(low, depth), max(high, depth)
            # From the deepest up, keep each path that is shorter than all deeper ones.
            first, extra, to_beat = used, 0, _FAR
            for depth in range(high, low - 1, -1):
                if shortest[depth] < to_beat:
                    to_beat = shortest[depth]
                    entries[used, 0], entries[used, 1] = to_beat, depth
                    used += 1
                shortest[depth] = _FAR
            last = used
        fronts[row, 0], fronts[row, 1], fronts[row, 2] = first, last, extra
        best = 0.0
        for entry in range(first, last):
            best = max(best, path_score(measure, factors, entries[entry, 0] + extra, entries[entry, 1]))
        table[row, column] = best
    return True
