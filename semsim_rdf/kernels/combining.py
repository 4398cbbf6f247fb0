"""Combine the scores of concepts into the scores of sets.

Each query set gets one table from `concept_scores.fill`, with a column for each of its concepts. All
targets are scored from that table.

A search wants only the k best targets. It keeps the k best scores so far in a min-heap, `top_k`.
So `top_k[0]` is the threshold, and a target that cannot reach it need not be scored.
"""

from math import cbrt, sqrt

import numpy as np

from .best_matches import best_of_query, best_of_rows, best_of_target
from .compiling import Array, SetArrays, WeightedItems, WeightedSetArrays, inlined_step, kernel, step
from .concept_scores import ConceptFormula, PathFactors, fill
from .matching import Scratch, compared, new_scratch, pair_off
from .sums import add, add_row, information_of, set_at, size_of
from .threads import StopFlag, stopped
from .vectors import padded
from .walks import list_in_order

MATCHING, GREEDY, AVERAGE = range(3)
# The others rest on best matches alone. In a reversed one, the target takes the part of the query.
MAXIMUM, BEST_MATCH, WEIGHTED_BEST_MATCH, WORST_BEST_MATCH = range(3, 7)
COVERAGE, REVERSED_COVERAGE, RELEVANCE, REVERSED_RELEVANCE = range(7, 11)
BY_MAX, BY_MIN, BY_AVE, BY_GAV, UNDIVIDED = range(5)

# One of the ways to combine; what to divide a matching's weight by; and each concept's IC, if that is needed.
Combination = tuple[int, int, Array]

# A bound is compared with a slightly lower threshold, so that rounding cannot drop a target that ties.
_ROUNDING = 1e-12


@step
def divisor(norm: int, one: float, other: float) -> float:
    if norm == BY_GAV:
        return sqrt(one * other)
    if norm == BY_AVE:
        return (one + other) / 2
    if norm == BY_MAX:
        return max(one, other)
    return min(one, other) if norm == BY_MIN else 1.0


@inlined_step
def _any_reaches(values: Array, count: int, least: float) -> bool:
    """Unlike a maximum, these tests do not wait for each other."""
    reaches = False
    for position in range(count):
        reaches |= values[position] >= least
    return reaches


@step
def _greatest(values: Array, count: int) -> float:
    greatest = 0.0
    for position in range(count):
        greatest = max(greatest, values[position])
    return greatest


@step
def _are_same(one: Array, other: Array) -> bool:
    return compared(one, other) == 0


@step
def _weighted_mean(values: Array, concepts: Array, weights: Array, otherwise: float) -> float:
    total, weight = (0.0, 0.0), (0.0, 0.0)
    for position in range(len(concepts)):
        total = add(total, values[position] * weights[concepts[position]])
        weight = add(weight, weights[concepts[position]])
    return (total[0] + total[1]) / (weight[0] + weight[1]) if weight[0] + weight[1] > 0 else otherwise


@inlined_step
def _from_best_matches(
    how: Combination, query: Array, target: Array, query_best: Array, target_best: Array
) -> float:
    """The score for WEIGHTED_BEST_MATCH, MAXIMUM or WORST_BEST_MATCH."""
    kind, _, weights = how
    if kind == WEIGHTED_BEST_MATCH:
        # Where the weights add up to 0, equal sets score 1 and all others 0.
        same = 1.0 if _are_same(query, target) else 0.0
        return (
            _weighted_mean(query_best, query, weights, same)
            + _weighted_mean(target_best, target, weights, same)
        ) / 2
    if kind == MAXIMUM:
        return _greatest(target_best, len(target))
    worst = np.inf
    for position in range(len(query)):
        worst = min(worst, query_best[position])
    for position in range(len(target)):
        worst = min(worst, target_best[position])
    return worst


@step
def _from_pairing(
    how: Combination,
    table: Array,
    row_of: Array,
    query: WeightedItems,
    target: WeightedItems,
    needed: float,
    scratch: Scratch,
    stop: StopFlag,
) -> float:
    """The score for MATCHING or GREEDY. It may be 0 where the matching weighs less than is needed."""
    (kind, norm, _), (scores, integers, _) = how, scratch
    if not pair_off(table, row_of, query, target, kind == GREEDY, needed, scratch, stop):
        return 0.0
    rows, columns = min(len(query[0]), len(target[0])), max(len(query[0]), len(target[0]))
    width, total = padded(columns), (0.0, 0.0)
    for row in range(rows):
        total = add(total, scores[row * width + integers[0, row]])
    # Under GREEDY, each concept that is left over adds its best match.
    for column in range(columns if kind == GREEDY else 0):
        if integers[1, column] < 0:
            best = 0.0
            for row in range(rows):
                best = max(best, scores[row * width + column])
            total = add(total, best)
    return (total[0] + total[1]) / divisor(norm, size_of(query), size_of(target))


@step
def _replace_lowest(heap: Array, score: float) -> None:
    """Put the score in the place of the lowest one in a min-heap."""
    place = 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= score:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = score


@inlined_step
def _relevance(found: float, wanted: float, mentioned: float, described: float, threshold: float) -> float:
    """The evidence that the wanted concepts have found, and their information; then the same for the other set.

    A score under the threshold may be 0.
    """
    recall, precision = found / wanted, mentioned / described
    # The cube root takes longer than all else.
    return (
        recall * cbrt(precision)
        if recall * recall * recall * precision >= threshold * threshold * threshold
        else 0.0
    )


@inlined_step
def _threshold(top_k: Array) -> float:
    return top_k[0] * (1 - _ROUNDING) if len(top_k) else 0.0


@inlined_step
def _record(score: float, index: int, top_k: Array, out: Array) -> None:
    out[index] = score
    if len(top_k) and score > top_k[0]:
        _replace_lowest(top_k, score)


@step
def _score_without_pairing(
    how: Combination,
    table: Array,
    row_of: Array,
    query: WeightedItems,
    targets: WeightedSetArrays,
    top_k: Array,
    row_best: Array,
    scratch: Scratch,
    out: Array,
    stop: StopFlag,
) -> None:
    """Score one query against each target, by AVERAGE or from best matches."""
    (kind, _, ic), query_best, target_best, width = how, scratch[2][0], scratch[2][1], table.shape[1]
    query_size = information_of(query, ic) if kind >= RELEVANCE else size_of(query)
    starts_at_target = kind != AVERAGE and kind != COVERAGE and kind != RELEVANCE
    if starts_at_target or kind == RELEVANCE:
        best_of_rows(table, row_best, stop)
    for index in range(len(out)):
        if stopped(stop):
            return
        target = set_at(targets, index)
        concepts, threshold = target[0], _threshold(top_k)
        if len(concepts) == 0:
            continue
        of_target = best_of_target(row_of, row_best, target, target_best) if starts_at_target else 0.0
        if kind == AVERAGE:
            total = (0.0, 0.0)
            for position in range(len(concepts)):
                total = add_row(total, table, row_of[np.uint32(concepts[position])] * width, width)
            score = (total[0] + total[1]) / (query_size * len(concepts))
        elif kind == REVERSED_COVERAGE:
            score = of_target / size_of(target)
        else:
            target_mean = of_target / size_of(target) if kind == BEST_MATCH else 0.0
            # The query's mean cannot exceed the score of the best pair, which gives an upper bound.
            can_prune = threshold > 0 and kind == BEST_MATCH
            if can_prune and not _any_reaches(target_best, len(concepts), 2 * threshold - target_mean):
                continue
            of_query = best_of_query(table, row_of, concepts, query[1], query_best)
            if kind == BEST_MATCH:
                score = (of_query / query_size + target_mean) / 2
            elif kind == COVERAGE:
                score = of_query / query_size
            elif kind == RELEVANCE and of_query < threshold * query_size:  # Its other factor is at most 1.
                continue
            elif kind >= RELEVANCE:
                if kind == RELEVANCE:
                    of_target = best_of_target(row_of, row_best, target, target_best)
                target_size = information_of(target, ic)
                if of_query == 0:
                    score = 1.0 if _are_same(query[0], concepts) else 0.0
                elif kind == RELEVANCE:
                    score = _relevance(of_query, query_size, of_target, target_size, threshold)
                else:
                    score = _relevance(of_target, target_size, of_query, query_size, threshold)
            else:
                score = _from_best_matches(how, query[0], concepts, query_best, target_best)
        _record(score, index, top_k, out)


@step
def _score_by_pairing(
    how: Combination,
    table: Array,
    row_of: Array,
    query: WeightedItems,
    targets: WeightedSetArrays,
    top_k: Array,
    row_best: Array,
    scratch: Scratch,
    out: Array,
    stop: StopFlag,
) -> None:
    """Score one query against each target, by MATCHING or GREEDY.

    A search by MATCHING gets only an upper bound on each matching's weight: the sum of the target's best
    matches. The bound is written as a negative number, which marks the target as not yet solved.
    """
    query_best, target_best, query_size = scratch[2][0], scratch[2][1], size_of(query)
    if len(top_k):
        best_of_rows(table, row_best, stop)
    for index in range(len(out)):
        if stopped(stop):
            return
        target = set_at(targets, index)
        size = len(target[0])
        if size == 0:
            continue
        if len(top_k):
            bound = best_of_target(row_of, row_best, target, target_best)
            if how[0] == MATCHING:
                out[index] = -bound
                continue
            # Under GREEDY, each concept of the larger set adds no more than its best match.
            if size < query_size:
                bound = best_of_query(table, row_of, target[0], query[1], query_best)
            if bound < _threshold(top_k) * max(size, query_size):
                continue
        _record(_from_pairing(how, table, row_of, query, target, 0.0, scratch, stop), index, top_k, out)


@step
def _estimate(norm: int, bound: float, query_size: float, target_size: float) -> float:
    """Guess a score from its bound, which counts every target concept though some may find no partner."""
    return bound / divisor(norm, query_size, target_size) * min(1.0, query_size / target_size)


@step
def _kth_best_estimate(
    norm: int, query_size: float, targets: WeightedSetArrays, top_k: Array, heap: Array, out: Array
) -> float:
    """The estimate that the k most promising targets reach. `heap` is working space for a copy of `top_k`."""
    for place in range(len(heap)):
        heap[place] = top_k[place]
    for index in range(len(out)):
        if out[index] < 0:
            estimate = _estimate(norm, -out[index], query_size, size_of(set_at(targets, index)))
            if estimate > heap[0]:
                _replace_lowest(heap, estimate)
    return heap[0]


@step
def _solve_matchings(
    how: Combination,
    table: Array,
    row_of: Array,
    query: WeightedItems,
    targets: WeightedSetArrays,
    least_estimate: float,
    top_k: Array,
    scratch: Scratch,
    out: Array,
    stop: StopFlag,
) -> None:
    """Replace the bound by the score, for each unsolved target whose estimate reaches `least_estimate`.

    A matching weighs no more than the best matches of either set. If either sum is under the
    threshold, the target gets 0 and its matching is never computed.
    """
    norm, query_size, query_best = how[1], size_of(query), scratch[2][0]
    for index in range(len(out)):
        bound, target = -out[index], set_at(targets, index)
        size = size_of(target)
        if bound <= 0 or _estimate(norm, bound, query_size, size) < least_estimate:
            continue
        if stopped(stop):
            return
        needed, score = top_k[0] * divisor(norm, query_size, size) * (1 - _ROUNDING), 0.0
        if bound >= needed and best_of_query(table, row_of, target[0], query[1], query_best) >= needed:
            score = _from_pairing(how, table, row_of, query, target, needed, scratch, stop)
        _record(score, index, top_k, out)


def halves_for(how: Combination) -> tuple[bool | None, bool | None]:
    return (True, None) if how[0] in (MATCHING, GREEDY) else (None, True)


@kernel
def combine(
    parents: SetArrays,
    measure: ConceptFormula,
    factors: PathFactors | None,
    how: Combination,
    with_pairing: bool | None,
    without_pairing: bool | None,
    queries: WeightedSetArrays,
    targets: WeightedSetArrays,
    jobs: Array,
    largest: tuple[int, int],
    plan: tuple[Array, Array],
    walk: Array,
    heaps: Array,
    out: Array,
    stop: StopFlag,
) -> None:
    """Score queries against runs of targets, into `out`, which must be zero.

    Of `with_pairing` and `without_pairing` one is None, as `halves_for` says. Numba does not compile that half.

    A row of `jobs` has a query, the first target, the number of targets, and the first cell of `out`. `largest`
    has the size of the largest set of each side.

    `plan` gives the rows of the table. If it is all zero, each job gets a plan for its own targets, and it is
    zero again afterwards.

    For a search, each job has a row of `heaps`: its top-k heap, which starts filled with the least score of
    interest. A target that cannot reach the top k may be left at 0. To get every score, pass rows of length 0.
    """
    (starts, items, weights), (nodes, row_of) = queries, plan
    scratch, is_planned = new_scratch(largest[0], largest[1]), row_of[0] != 0
    for job in range(len(jobs)):
        first, last = starts[jobs[job, 0]], starts[jobs[job, 0] + 1]
        query, top_k = (items[first:last], weights[first:last]), heaps[min(job, len(heaps) - 1)]
        run = targets[0][jobs[job, 1] : jobs[job, 1] + jobs[job, 2] + 1], targets[1], targets[2]
        if first == last or jobs[job, 2] == 0 or stopped(stop):
            continue
        count = len(nodes)
        if not is_planned:
            count = list_in_order(parents, run[1][run[0][0] : run[0][-1]], walk, nodes, row_of)
        table = fill(parents, measure, factors, nodes[:count], row_of, query[0], walk, stop)
        line, row_best = out[jobs[job, 3] : jobs[job, 3] + jobs[job, 2]], np.empty(count)
        if without_pairing is not None:
            _score_without_pairing(how, table, row_of, query, run, top_k, row_best, scratch, line, stop)
        if with_pairing is not None:
            _score_by_pairing(how, table, row_of, query, run, top_k, row_best, scratch, line, stop)
            if how[0] == MATCHING and len(top_k) > 0:
                # The most promising targets go first. They raise the threshold, which rules out most of the rest.
                kth_best = _kth_best_estimate(how[1], size_of(query), run, top_k, np.empty(len(top_k)), line)
                for least in (kth_best, 0.0):
                    _solve_matchings(how, table, row_of, query, run, least, top_k, scratch, line, stop)
        for row in range(1, 0 if is_planned else count):
            row_of[nodes[row]] = 0
