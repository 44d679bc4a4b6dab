"""Impurity, as a function of a statistics vector.

A set's cost is its weight times its impurity, less a term that adds up over rows and so cancels
from every gain: the weight for Gini, the loss about a fixed centre for numeric targets.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import generic, helper, variant
from hornbeam.kernels.records import ENTROPY, GINI, POISSON, ROWS, SLOTS, WEIGHT, Record


class Classes(NamedTuple):
    """Gini and entropy. `table[n]` is n·log2(n)."""

    rules: Record
    search: Record
    table: Array


class Numbers(NamedTuple):
    """Squared error and Poisson deviance. `table[slot]` is that output's centre."""

    rules: Record
    search: Record
    table: Array


@helper
def _log2(table: Array, amount: float) -> float:
    """As exact as the library's, without a call that would spill the scan's registers."""
    bits = np.float64(amount).view(np.int64)
    near = bits >> 44 & 255 | 256  # The leading nine bits, whose logarithm the table has.
    inverse = 1 / near
    x = (bits & (1 << 44) - 1) * (inverse / 2.0**44)
    series = x * (1 - x * (1 / 2 - x * (1 / 3 - x * (1 / 4 - x * (1 / 5 - x * (1 / 6))))))
    return (bits >> 52) - 1031 + table[near] * inverse + series * (1 / math.log(2))


@helper
def term(measure: Any, amount: float) -> float:
    """One slot's part in the cost."""
    if measure.rules.criterion != ENTROPY:
        return amount * amount
    if amount <= 0:
        return 0.0
    if amount < len(measure.table) and int(amount) == amount:
        return measure.table[int(amount)]
    return amount * _log2(measure.table, amount)


@helper
def cost_of_terms(measure: Any, terms: float, weight: float) -> float:
    if weight <= measure.search.least_weight:
        return 0.0
    if measure.rules.criterion == ENTROPY:
        return measure.rules.n_outputs * term(measure, weight) - terms
    return -terms / weight


@helper
def sum_of_terms(measure: Any, stats: Array) -> float:
    terms = 0.0
    for k in range(measure.search.width - SLOTS):
        terms += term(measure, stats[np.uint32(SLOTS + k)])
    return terms


@generic
def cost(measure: Any, stats: Array) -> float:
    return cost_of_terms(measure, sum_of_terms(measure, stats), stats[WEIGHT])


@generic
def side_costs(measure: Any, total: Array, left: Array, room: Array) -> tuple[float, float]:
    """The cost of one side of a split, and of the other."""
    combine(room, total, -1.0, left, measure.search.width)
    return cost(measure, left), cost(measure, room)


@variant(side_costs, Classes)
def _class_costs(measure: Any, total: Array, left: Array, room: Array) -> tuple[float, float]:
    search, weight, own, others = measure.search, left[WEIGHT], 0.0, 0.0
    n_slots, gini = search.width - SLOTS, measure.rules.criterion == GINI
    for k in range(n_slots * gini):
        amount = left[np.uint32(SLOTS + k)]
        rest = total[np.uint32(SLOTS + k)] - amount
        own, others = own + amount * amount, others + rest * rest
    for k in range(0 if gini else n_slots):
        own += term(measure, left[np.uint32(SLOTS + k)])
        others += term(measure, total[np.uint32(SLOTS + k)] - left[np.uint32(SLOTS + k)])
    others = cost_of_terms(measure, others, total[WEIGHT] - weight)
    return cost_of_terms(measure, own, weight), others


@helper
def slight_deviance(excess: float, ratio: float) -> float:
    """`deviance` for a ratio under a hundredth, where the closed form would cancel."""
    late = 1 / 20 - ratio * (1 / 30 - ratio * (1 / 42 - ratio * (1 / 56)))
    return excess * ratio * (1 / 2 - ratio * (1 / 6 - ratio * (1 / 12 - ratio * late)))


@helper
def deviance(excess: float, centre: float) -> float:
    """Half the Poisson deviance of `centre + excess` from `centre`."""
    ratio = excess / centre
    if abs(ratio) < 1e-2:
        return slight_deviance(excess, ratio)
    whole = 1 + ratio
    return centre * (whole * math.log(whole) - (whole - 1)) if whole > 0 else centre


@variant(cost, Numbers)
def _numeric_cost(measure: Any, stats: Array) -> float:
    weight = stats[WEIGHT]
    if measure.rules.criterion != POISSON or weight <= measure.search.least_weight:
        return cost_of_terms(measure, sum_of_terms(measure, stats), weight)
    saved = 0.0
    for k in range(SLOTS, measure.search.width):
        if measure.table[k] > 0:
            saved += weight * deviance(stats[k] / weight, measure.table[k])
    return -saved


@generic
def single_cost(measure: Any, weight: float, signal: float) -> float:
    """`cost`, where the search has a single signal."""
    return cost_of_terms(measure, term(measure, signal) + term(measure, weight - signal), weight)


@variant(single_cost, Numbers)
def _single_numeric_cost(measure: Any, weight: float, signal: float) -> float:
    if weight <= measure.search.least_weight:
        return 0.0
    if measure.rules.criterion == POISSON:
        return -weight * deviance(signal / weight, measure.search.centre)
    return -signal * signal / weight


@helper
def has_rate(search: Record, weight: float, excess: float, centre: float) -> bool:
    """Whether rows with this sum about a positive centre have any count at all."""
    rounding = 1e-10 * weight + 4e-14 * search.weight  # Its own sums, or the node's less others.
    return weight * centre + excess > rounding * centre


@generic
def travel(measure: Any, weight: float, signal: float, sizes: float) -> float:
    """How far, there and back, some rows can carry a side's excess of a single signal.

    `sizes` is at least the sum of their signals' absolute values.
    """
    return signal + measure.search.mean * (weight - 2 * signal)


@variant(travel, Numbers)
def _travel_of_numbers(measure: Any, weight: float, signal: float, sizes: float) -> float:
    return sizes + abs(measure.search.mean) * weight


@helper
def discounted(search: Record, excess: float, left: float, right: float) -> float:
    """excess² / (left · right), less a part of chi-squared that entropy or Poisson cannot gain.

    A sum that is a fraction x above its expectation costs at most x²/2 of it; below, (x² + x³)/2.
    """
    inverse = 1 / (left * right)
    on_left, on_right = excess * inverse * left * left, -excess * inverse * right * right
    above = on_left if on_left > on_right else on_right
    below = on_left if on_left < on_right else on_right
    return excess * excess * inverse * (0.5001 + search.skew * above - search.counter_skew * below)


@helper
def single_gain(measure: Any, left: float, signal: float) -> float:
    """The gain of a left side of this weight and signal; -inf where the criterion has none."""
    search, criterion = measure.search, measure.rules.criterion
    right, rest = max(search.weight - left, search.least_weight), search.signal - signal
    if criterion not in (POISSON, ENTROPY):
        excess = signal - left * search.mean
        return excess * excess * search.weight / (left * right * search.spread)
    if criterion == POISSON and not (
        has_rate(search, left, signal, search.centre)
        and has_rate(search, right, rest, search.centre)
    ):
        return -np.inf
    return search.cost - single_cost(measure, left, signal) - single_cost(measure, right, rest)


@generic
def can_stand_alone(measure: Any, stats: Array) -> bool:
    """Whether the criterion is defined for a leaf of these rows."""
    return True


@variant(can_stand_alone, Numbers)
def _has_positive_rate(measure: Any, stats: Array) -> bool:
    if measure.rules.criterion == POISSON:
        for k in range(SLOTS, measure.search.width):
            centre = measure.table[k]
            if centre > 0 and not has_rate(measure.search, stats[WEIGHT], stats[k], centre):
                return False
    return True


@generic
def value_of(measure: Any, stats: Array) -> float:
    """What a monotone constraint binds: the number predicted, or the second class's share."""
    search = measure.search
    return search.centre + stats[search.width - 1] / stats[WEIGHT]


@helper
def combine(out: Array, first: Array, sign: float, second: Array, width: int) -> None:
    """out = first + sign · second."""
    for k in range(width):
        out[k] = first[k] + sign * second[k]


@helper
def clear(stats: Array, width: int) -> None:
    for k in range(width):
        stats[k] = 0.0


@helper
def information(weight: float, whole: float) -> float:
    """One branch's part in a split's intrinsic value, times the node's weight."""
    return -weight * math.log2(weight / whole) if weight > 0 else 0.0


@helper
def aim(measure: Any, total: Array) -> None:
    """Set the search to part the rows that `total` describes."""
    search, rules = measure.search, measure.rules
    search.n_rows, search.weight = total[ROWS], total[WEIGHT]
    search.signal, search.cost = total[search.width - 1], cost(measure, total)
    search.fewest, search.most = rules.min_rows_leaf, search.n_rows - rules.min_rows_leaf
    search.lightest = rules.min_weight_leaf - search.least_weight
    search.heaviest = search.weight - search.lightest
    search.mean = mean = search.signal / search.weight
    if rules.criterion == ENTROPY:  # A divergence in nats is at most the chi-squared statistic.
        search.spread = mean * (1 - mean) * math.log(2)
        search.skew = (1 - mean) / (2 * mean * search.weight)
        search.counter_skew = mean / (2 * (1 - mean) * search.weight)
    elif rules.criterion == POISSON:
        search.spread = search.centre + mean
        search.skew, search.counter_skew = 1 / (2 * search.spread * search.weight), 0.0
    else:
        search.spread, search.skew = 1 / (search.width - SLOTS), 0.0
