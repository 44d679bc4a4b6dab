"""Absolute error. Each row has a slot of its own, in order of target, that holds its weight.

So statistics still add up over sets of rows, and the other kernels need not know the difference.
"""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, variant
from hornbeam.kernels.cuts import can_cut_after, gap_after, scan
from hornbeam.kernels.impurity import combine, cost, value_of
from hornbeam.kernels.records import LOW_HALF, NONE, ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.sorting import sort_pairs
from hornbeam.kernels.subsets import rank_groups
from hornbeam.kernels.targets import (
    LEFT,
    LEFT_TERMS,
    RIGHT,
    RIGHT_TERMS,
    TOTAL,
    TRIAL,
    Rows,
    focus,
    summarise,
    tally,
)
from hornbeam.kernels.verdicts import offer


class Medians(NamedTuple):
    """`table[slot]` is that row's target, less the node's median."""

    rules: Record
    search: Record
    table: Array
    links: Array
    """(2, slots): the previous and next slot in use."""
    sides: Array
    """(2, rows): the median on each side of each cut."""


@helper
def _slots_of(measure: Any, output: int) -> tuple[int, int]:
    n_rows = (measure.search.width - SLOTS) // measure.rules.n_outputs
    return SLOTS + output * n_rows, SLOTS + (output + 1) * n_rows


@helper
def _median(measure: Any, stats: Array, output: int) -> float:
    """The weighted median; midway between two targets that halve the weight exactly."""
    start, stop = _slots_of(measure, output)
    short, lower = stats[WEIGHT] / 2, np.nan
    for k in range(start, stop):
        if stats[k] > 0:
            if not np.isnan(lower):
                return lower / 2 + measure.table[k] / 2
            short -= stats[k]
            if short < -1e-12 * stats[WEIGHT]:
                return measure.table[k]
            if short <= 1e-12 * stats[WEIGHT]:
                lower = measure.table[k]
    return 0.0 if np.isnan(lower) else lower


@variant(cost, Medians)
def _deviation(measure: Any, stats: Array) -> float:
    loss = 0.0
    for output in range(measure.rules.n_outputs):
        median = _median(measure, stats, output)
        for k in range(*_slots_of(measure, output)):
            loss += stats[k] * (abs(measure.table[k] - median) - abs(measure.table[k]))
    return loss


@variant(value_of, Medians)
def _first_median(measure: Any, stats: Array) -> float:
    return measure.search.centre + _median(measure, stats, 0)


@variant(rank_groups, Medians)
def _rank_by_median(measure: Any, sums: Array, stats: Array, keys: Array) -> None:
    for g in range(len(keys)):
        keys[g] = _median(measure, stats[g], 0)


@variant(summarise, Medians)
def _summarise(measure: Any, rows: Rows, members: Array, targets: Array, summary: Array) -> float:
    search, total, loss = measure.search, rows.sums[TOTAL], 0.0
    search.width, search.single = SLOTS + len(targets) * len(members), False
    search.plain_loss = 0.0
    for output in range(len(targets)):
        start, stop = _slots_of(measure, output)
        numbers, order, rising = measure.table[start:stop], measure.links[0, start:stop], True
        for i in range(len(members)):
            numbers[i], order[i] = targets[output, members[i].row], i
            rising &= i == 0 or numbers[i - 1] <= numbers[i]
        if not rising:
            sort_pairs(numbers, order)
        for k in range(len(members)):
            weight = rows.weight[order[k]]
            rows.slot[output, order[k]], rows.amount[output, order[k]] = start + k, weight
            total[start + k] = weight
        summary[output] = _median(measure, total, output)
        for k in range(len(members)):
            numbers[k] -= summary[output]
            loss += total[start + k] * abs(numbers[k])
            search.plain_loss += abs(numbers[k])
    search.centre = summary[0]
    return loss


@variant(focus, Medians)
def _already_focused(measure: Any, rows: Rows, members: Array, targets: Array) -> None:
    pass


@helper
def _peel(
    measure: Any, stats: Array, output: int, slots: Array, entries: Array, side: int, losses: Array
) -> None:
    """Take the entries out of a side one by one, adding its deviation at each cut to `losses`.

    The side's slots form a linked list, along which the median moves a step or so per row.
    """
    numbers, earlier, later = measure.table, measure.links[0], measure.links[1]
    at, weight, total = NONE, 0.0, 0.0
    start, stop = _slots_of(measure, output)
    for k in range(stop - 1, start - 1, -1):
        if stats[k] > 0:
            later[k], earlier[k], earlier[max(at, 0)], at = at, NONE, k, k
            weight, total = weight + stats[k], total + stats[k] * numbers[k]
    under = under_total = 0.0  # Of the slots before `at`.
    n = len(entries)
    for step in range(n):
        i = step if side else n - 1 - step
        if side or step:
            k = slots[entries[i if side else i + 1] & LOW_HALF]
            weight, total = weight - stats[k], total - stats[k] * numbers[k]
            if k == at and later[k] == NONE:
                if earlier[k] == NONE:
                    return
                at = earlier[k]
                under, under_total = under - stats[at], under_total - stats[at] * numbers[at]
            elif k == at:
                at = later[k]
            else:
                gone = stats[k] * (k < at)
                under, under_total = under - gone, under_total - gone * numbers[k]
            later[max(earlier[k], 0)], earlier[max(later[k], 0)] = later[k], earlier[k]
        half = weight / 2 - 1e-12 * weight
        while under >= half and earlier[at] != NONE:
            at = earlier[at]
            under, under_total = under - stats[at], under_total - stats[at] * numbers[at]
        while under + stats[at] < half and later[at] != NONE:
            under, under_total = under + stats[at], under_total + stats[at] * numbers[at]
            at = later[at]
        losses[i] += total - 2 * under_total + numbers[at] * (2 * under - weight)
        if measure.search.direction:
            halved = under + stats[at] <= weight - half and later[at] != NONE
            measure.sides[side, i] = numbers[at] / 2 + numbers[later[at] if halved else at] / 2


@variant(scan, Medians)
def _scan(
    measure: Any, rows: Rows, entries: Array, values: Array, beyond: float, best: Record
) -> None:
    search, sums = measure.search, rows.sums
    losses = sums[LEFT_TERMS]
    for i in range(len(entries)):
        losses[i] = 0.0
    tally(search, rows, entries, sums[RIGHT_TERMS])
    combine(sums[TRIAL], sums[LEFT], 1.0, sums[RIGHT_TERMS], search.width)
    combine(sums[RIGHT], sums[TOTAL], -1.0, sums[LEFT], search.width)
    for output in range(len(rows.slot)):
        for side in range(2):
            stats = sums[RIGHT if side else TRIAL]
            _peel(measure, stats, output, rows.slot[output], entries, side, losses)
    weight = sums[LEFT, WEIGHT]
    for i in range(len(entries)):
        weight += rows.weight[entries[i] & LOW_HALF]
        gain = search.loss - losses[i]
        if gain + search.tolerance >= best.gain and can_cut_after(entries, i, beyond):
            sides = (search.centre + measure.sides[0, i], search.centre + measure.sides[1, i])
            size, gap = (sums[LEFT, ROWS] + i + 1, weight), gap_after(entries, values, i, beyond)
            offer(search, best, gain, size, sides, gap)
