"""The most that a cut inside a bucket could gain, from the bucket's counts alone.

Cost is concave in a side's statistics. So over any polytope that holds every possible left side,
the gain is greatest at a corner.
"""

import math
from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import generic, helper, variant
from hornbeam.kernels.counting import LOSS
from hornbeam.kernels.impurity import (
    Numbers,
    cost_of_terms,
    single_cost,
    sum_of_terms,
    term,
    travel,
)
from hornbeam.kernels.records import POISSON, ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.targets import LEFT, RIGHT, TOTAL


@helper
def travel_in(measure: Any, bucket: Array) -> float:
    signal = bucket[np.uint32(measure.search.width - 1)]
    return travel(measure, bucket[WEIGHT], signal, math.sqrt(bucket[WEIGHT] * bucket[LOSS]))


@helper
def by_distance(search: Record, before: float, after: float, distance: float) -> float:
    """The most between-sides sum of squares while the left side's weight goes `before` to `after`.

    A side's excess is its sums less their share of the node's. `distance` is its length at both
    ends plus its path between them, and so at least twice its length anywhere on the way.
    """
    whole = search.weight
    size = min(before * (whole - before), after * (whole - after))
    most = 0.2501 * distance * distance * (whole / size)
    return most if size > 1e-6 * whole * whole else np.inf  # Else it may be mostly rounding.


@helper
def _gain_moving(measure: Any, sums: Array, weight: float, signal: float) -> float:
    """The gain when rows of this weight and signal join `sums[LEFT]`."""
    search = measure.search
    weight, signal = weight + sums[LEFT, WEIGHT], signal + sums[LEFT, search.width - 1]
    others = single_cost(measure, search.weight - weight, search.signal - signal)
    return search.cost - single_cost(measure, weight, signal) - others


@helper
def _by_chords(measure: Any, sums: Array, bucket: Array) -> float:
    """Charge each row the cheaper side's chord slope, in place of visiting 2**classes corners."""
    before, after, size = sums[LEFT], sums[RIGHT], bucket[WEIGHT]
    for k in range(measure.search.width):
        after[k] = sums[TOTAL, k] - before[k] - bucket[k]
    before_terms, after_terms = sum_of_terms(measure, before), sum_of_terms(measure, after)
    before_cost = cost_of_terms(measure, before_terms, before[WEIGHT])
    after_cost = cost_of_terms(measure, after_terms, after[WEIGHT])
    least = before_cost + after_cost
    for k in range(SLOTS, measure.search.width):
        if bucket[k] > 0:
            terms = before_terms + term(measure, before[k] + size) - term(measure, before[k])
            on_left = cost_of_terms(measure, terms, before[WEIGHT] + size) - before_cost
            terms = after_terms + term(measure, after[k] + size) - term(measure, after[k])
            on_right = cost_of_terms(measure, terms, after[WEIGHT] + size) - after_cost
            least += min(on_left, on_right) * bucket[k] / size
    return measure.search.cost - least


@generic
def ceiling(measure: Any, sums: Array, bucket: Array) -> float:
    """A bound on the gain of any cut in or beside a bucket that follows `sums[LEFT]`."""
    if not measure.search.single:
        return _by_chords(measure, sums, bucket)
    most = -np.inf
    for corner in range(4):
        first, second = bucket[SLOTS] * (corner & 1), bucket[SLOTS + 1] * (corner >> 1)
        most = max(most, _gain_moving(measure, sums, first + second, second))
    return most


@variant(ceiling, Numbers)
def _by_parallelogram(measure: Any, sums: Array, bucket: Array) -> float:
    search, size, amount = measure.search, bucket[WEIGHT], bucket[SLOTS]
    # By Cauchy-Schwarz, no part of the bucket strays further from its share of the bucket's sum.
    stray = math.sqrt(max(bucket[LOSS] * size * (1 + 1e-9) - amount * amount, 0.0)) / 2
    before, before_sum = sums[LEFT, WEIGHT], sums[LEFT, SLOTS]
    after, after_sum = search.weight - before - size, search.signal - before_sum - amount
    at_an_end = sums[LEFT, ROWS] in (0.0, search.n_rows - bucket[ROWS])
    if at_an_end and 2 * size < search.weight:  # One side lies within the bucket.
        between = 1.001 * travel_in(measure, bucket) ** 2 / size
        return between * search.weight / (search.weight - size) / search.spread
    if min(before, after) <= 2 * search.least_weight:
        return np.inf
    if measure.rules.criterion == POISSON:
        lowest = min(before * search.centre + before_sum, after * search.centre + after_sum)
        if lowest <= stray:  # A corner would have a negative rate.
            return np.inf
    most = -np.inf
    for corner in range(4):
        moved, sign = corner & 1, (corner & 2) - 1
        most = max(most, _gain_moving(measure, sums, moved * size, moved * amount + sign * stray))
    return most
