"""Tries every threshold along a sorted run of entries."""

import math
from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import generic, helper
from hornbeam.kernels.impurity import (
    can_stand_alone,
    combine,
    cost_of_terms,
    discounted,
    side_costs,
    single_gain,
    term,
    value_of,
)
from hornbeam.kernels.records import ENTROPY, GINI, LOW_HALF, POISSON, ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.sorting import value_at
from hornbeam.kernels.targets import LEFT, LEFT_TERMS, RIGHT, RIGHT_TERMS, TOTAL, TRIAL, Rows, tally
from hornbeam.kernels.verdicts import beats, offer


@helper
def side_gain(measure: Any, sums: Array, left: Array) -> float:
    """The gain of the split with these rows on its left."""
    own, others = side_costs(measure, sums[TOTAL], left, sums[RIGHT])
    return measure.search.cost - own - others


@helper
def offer_side(
    measure: Any, sums: Array, left: Array, best: Record, gap: tuple[float, float]
) -> tuple[bool, float]:
    """Offer the split with these rows on its left. Gives whether it was kept, and its gain."""
    search, right, gain = measure.search, sums[RIGHT], side_gain(measure, sums, left)
    if beats(search, best.gain, gain):
        return False, gain
    combine(right, sums[TOTAL], -1.0, left, search.width)
    if not (can_stand_alone(measure, left) and can_stand_alone(measure, right)):
        return False, gain
    values = (value_of(measure, left), value_of(measure, right)) if search.direction else (0.0, 0.0)
    return offer(search, best, gain, (left[ROWS], left[WEIGHT]), values, gap), gain


@helper
def can_cut_after(entries: Array, i: int, beyond: float) -> bool:
    if i + 1 < len(entries):
        return (entries[i] ^ entries[i + 1]) >> 32 != 0
    return not np.isnan(beyond)


@helper
def gap_after(entries: Array, values: Array, i: int, beyond: float) -> tuple[float, float]:
    """The values on either side of a cut after entry i."""
    above = value_at(values, entries[i + 1]) if i + 1 < len(entries) else beyond
    return value_at(values, entries[i]), above


@helper
def _scan_signal(
    measure: Any, rows: Rows, entries: Array, values: Array, beyond: float, best: Record
) -> None:
    """The scan for two classes or one numeric target, with its sums in registers."""
    search, before = measure.search, rows.sums[LEFT]
    weights, signals = rows.weight, rows.signal
    whole, least, mean = search.weight, search.least_weight, search.mean
    scale = search.spread / whole
    left, signal = before[WEIGHT], before[search.width - 1]
    bar = (best.gain - search.tolerance) * scale
    for i in range(len(entries)):
        row = entries[i] & LOW_HALF
        left += weights[row]
        signal += signals[row]
        excess, right = signal - left * mean, max(whole - left, least)
        # A ceiling on the gain, cross-multiplied: most cuts end here, without a division or a log.
        if excess * excess < bar * left * right or not can_cut_after(entries, i, beyond):
            continue
        if search.skew and discounted(search, excess, left, right) < bar:
            continue
        gain = single_gain(measure, left, signal)
        if gain + search.tolerance <= best.gain:
            continue
        rest, centre = search.signal - signal, search.centre
        size, sides = (before[ROWS] + i + 1, left), (centre + signal / left, centre + rest / right)
        offer(search, best, gain, size, sides, gap_after(entries, values, i, beyond))
        bar = (best.gain - search.tolerance) * scale


@helper
def _out_of_reach(search: Record, left: float, squares: tuple[float, float], bar: float) -> float:
    """How many rows of weight 1 can join a side before Gini's gain could reach `bar`.

    The gain is excess² · whole / (left · right), and a row moves the excess by at most √2.
    """
    whole, right = search.weight, search.weight - left
    size, scaled_bar = left * right / whole, bar / whole
    excess = (squares[0] * right + squares[1] * left) / whole + search.cost * size
    excess = math.sqrt(max(excess, 0.0) + search.tolerance * whole)
    a, b = 2.01 + scaled_bar, 1.42 * excess - scaled_bar * (right - left) / 2
    margin = bar * size - excess * excess
    return (math.sqrt(b * b + a * margin) - b) / a if margin > 0 else 0.0


@helper
def _scan_squares(
    measure: Any, rows: Rows, entries: Array, values: Array, beyond: float, best: Record
) -> None:
    """The scan for Gini with many classes: each side's sum of squares changes by one product."""
    search, sums, slots, weights = measure.search, rows.sums, rows.slot[0], rows.weight
    total, left, whole = sums[TOTAL], sums[TRIAL], search.weight
    combine(left, sums[LEFT], 0.0, sums[LEFT], search.width)
    # Squares of whole numbers add up exactly only below 2**53.
    weight, exact = sums[LEFT, WEIGHT], measure.rules.exact_sums and whole < 9e7
    # With inexact weights the running sums drift, so they only pick the cuts to work out afresh.
    slack = 0.0 if exact else 16 * search.tolerance * whole * whole
    start, worth_a_leap = 0, 16 + 2 * search.width
    while start < len(entries):
        left_squares = right_squares = 0.0
        for k in range(SLOTS, search.width):
            left_squares += left[k] * left[k]
            right_squares += (total[k] - left[k]) * (total[k] - left[k])
        stop, bar = len(entries), best.gain - search.tolerance
        if exact and search.counts_rows and stop - start > worth_a_leap:
            leap = _out_of_reach(search, weight, (left_squares, right_squares), bar)
            if leap >= stop - start or whole - weight < bar / 2:  # A row gains at most 2.
                return
            if leap > worth_a_leap:  # Only counting the rows takes a fraction of the time.
                stop = start + int(leap)
                tally(search, rows, entries[start:stop], sums[RIGHT_TERMS])
                combine(left, left, 1.0, sums[RIGHT_TERMS], search.width)
                start, weight = stop, weight + (stop - start)
                continue
            stop = min(stop, start + 4 * worth_a_leap)
        bar -= search.cost
        for i in range(start, stop):
            row = entries[np.uint64(i)] & LOW_HALF
            k, amount = slots[row], weights[row]
            midway, twice = left[k] + amount / 2, 2 * amount
            left[k] += amount
            left_squares += twice * midway
            right_squares -= twice * (total[k] - midway)
            weight += amount
            rest = whole - weight
            if left_squares * rest + right_squares * weight + slack < bar * weight * rest:
                continue
            if can_cut_after(entries, i, beyond):
                left[ROWS], left[WEIGHT] = sums[LEFT, ROWS] + i + 1, weight
                gap = gap_after(entries, values, i, beyond)
                if exact and rest:
                    gain = search.cost + left_squares / weight + right_squares / rest
                    offer(search, best, gain, (left[ROWS], weight), (0.0, 0.0), gap)
                else:
                    offer_side(measure, sums, left, best, gap)
                bar = best.gain - search.tolerance - search.cost
        start = stop


@helper
def _scan_slopes(
    measure: Any, rows: Rows, entries: Array, values: Array, beyond: float, best: Record
) -> None:
    """The scan for entropy with many classes, which keeps a ceiling on the gain without logarithms.

    Gain is convex, so a row adds at most its weight times ln x, where x is its class's share on the
    left over that on the right, once it has moved. And ln x <= (x - 1)(x + 5) / (4x + 2).
    """
    search, sums, slots, weights = measure.search, rows.sums, rows.slot[0], rows.weight
    total, left, whole, rounding = sums[TOTAL], sums[TRIAL], search.weight, search.least_weight
    combine(left, sums[LEFT], 0.0, sums[LEFT], search.width)
    weight, scale, slack = left[WEIGHT], 1 / (whole * whole), 16 * search.tolerance
    most, bar = np.inf if left[ROWS] else 0.0, (best.gain - slack) * math.log(2)
    for i in range(len(entries)):
        row = entries[i] & LOW_HALF
        k, amount = slots[row], weights[row]
        left[k] = own = left[k] + amount
        weight += amount
        # Sums are out by up to `rounding`, and each is taken at the end that raises x.
        others, lighter = total[k] - own - rounding, weight - rounding
        over = (own + rounding) * (whole + rounding - weight) * scale
        under = (others if others > 0 else 0.0) * (lighter if lighter > 0 else 0.0) * scale
        most += amount * (over - under) * (over + 5 * under) / (under * (4 * over + 2 * under))
        if most < bar or not can_cut_after(entries, i, beyond):
            continue
        left[ROWS], left[WEIGHT] = sums[LEFT, ROWS] + i + 1, weight
        gain = offer_side(measure, sums, left, best, gap_after(entries, values, i, beyond))[1]
        most, bar = gain * math.log(2), (best.gain - slack) * math.log(2)


@helper
def _scan_slots(
    measure: Any, rows: Rows, entries: Array, values: Array, beyond: float, best: Record
) -> None:
    """The scan for everything else. A row changes one term of each side, per output."""
    search, sums = measure.search, rows.sums
    total, left = sums[TOTAL], sums[TRIAL]
    left_term, right_term = sums[LEFT_TERMS], sums[RIGHT_TERMS]
    left_terms = right_terms = 0.0
    for k in range(SLOTS, search.width):
        left[k] = sums[LEFT, k]
        left_term[k], right_term[k] = term(measure, left[k]), term(measure, total[k] - left[k])
        left_terms += left_term[k]
        right_terms += right_term[k]
    weight, whole = sums[LEFT, WEIGHT], search.weight
    # The running sums drift, so they only pick the cuts to work out afresh.
    slack = np.inf if measure.rules.criterion == POISSON else 16 * search.tolerance * whole
    for i in range(len(entries)):
        row = entries[i] & LOW_HALF
        weight += rows.weight[row]
        for output in range(len(rows.slot)):
            k = rows.slot[output, row]
            amount = left[k] + rows.amount[output, row]
            now_left, now_right = term(measure, amount), term(measure, total[k] - amount)
            left_terms += now_left - left_term[k]
            right_terms += now_right - right_term[k]
            left[k], left_term[k], right_term[k] = amount, now_left, now_right
        if not can_cut_after(entries, i, beyond):
            continue
        gain = search.cost - cost_of_terms(measure, left_terms, weight)
        gain -= cost_of_terms(measure, right_terms, whole - weight)
        if not (best.gain - gain) * (whole - weight) > slack:
            left[ROWS], left[WEIGHT] = sums[LEFT, ROWS] + i + 1, weight
            offer_side(measure, sums, left, best, gap_after(entries, values, i, beyond))


@helper
def _has_long_runs(search: Record, entries: Array) -> bool:
    """Whether there are so few cuts that each is best worked out afresh."""
    gap, n_alike = search.width + 8, 0
    step = (len(entries) - gap) >> 3
    for i in range(8 if step > 0 else 0):  # A few probes spare most lists the count.
        at = np.uint64(i * step + (step >> 1))
        n_alike += (entries[at] ^ entries[at + np.uint64(gap)]) >> 32 == 0
    allowed = len(entries) // gap if n_alike > 4 else 0
    for i in range(len(entries) - 1 if allowed else 0):
        allowed -= (entries[i] ^ entries[np.uint64(i + 1)]) >> 32 != 0
        if not allowed:
            break
    return allowed > 0


@helper
def _scan_runs(
    measure: Any, rows: Rows, entries: Array, values: Array, beyond: float, best: Record
) -> None:
    """The scan that takes in all the entries of one value at a time."""
    search, sums, start = measure.search, rows.sums, 0
    left, run = sums[TRIAL], sums[LEFT_TERMS]
    combine(left, sums[LEFT], 0.0, sums[LEFT], search.width)
    while start < len(entries):
        first, stop = entries[start], start + 1
        for leap in (16, 1):
            while stop + leap <= len(entries) and (
                (first ^ entries[np.uint64(stop + leap - 1)]) >> 32 == 0
            ):
                stop += leap
        if can_cut_after(entries, stop - 1, beyond):
            tally(search, rows, entries[start:stop], run)
            combine(left, left, 1.0, run, search.width)
            offer_side(measure, sums, left, best, gap_after(entries, values, stop - 1, beyond))
        start = stop


@generic
def scan(
    measure: Any, rows: Rows, entries: Array, values: Array, beyond: float, best: Record
) -> None:
    """Offer the cut after each entry, with the rows of `sums[LEFT]` also on its left.

    `beyond` is the next value after the run: infinity if only blanks follow, NaN for no cut there.
    """
    search, rules = measure.search, measure.rules
    plain = rules.n_outputs == 1 and not search.direction
    populous = search.n_rows > 16 * (search.width - 8)  # Many thin classes loosen a slope's bound.
    if search.single:
        _scan_signal(measure, rows, entries, values, beyond, best)
    elif _has_long_runs(search, entries):
        _scan_runs(measure, rows, entries, values, beyond, best)
    elif plain and rules.criterion == GINI:
        _scan_squares(measure, rows, entries, values, beyond, best)
    elif plain and rules.criterion == ENTROPY and populous:
        _scan_slopes(measure, rows, entries, values, beyond, best)
    else:
        _scan_slots(measure, rows, entries, values, beyond, best)
