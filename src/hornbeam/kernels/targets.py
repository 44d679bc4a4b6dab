"""Reads a node's targets: first its summary, then the numbers that the scans add up."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import four_named
from hornbeam.kernels.compiler import generic, helper, variant
from hornbeam.kernels.impurity import Numbers, clear, deviance
from hornbeam.kernels.records import GINI, LOW_HALF, POISSON, ROWS, SLOTS, WEIGHT, Record

# The rows of `Rows.sums`.
TOTAL, BLANK, LEFT, RIGHT, TRIAL, LEFT_TERMS, RIGHT_TERMS, KNOWN = range(8)
N_SUMS = 8
_MOST_PACKED = 12


class Rows(NamedTuple):
    """The rows of the node in hand. For each output, a row adds its amount to its slot."""

    weight: Array
    """All 1 until `weigh` has others to write."""
    slot: Array
    amount: Array
    signal: Array
    """In their place, where the search has a single signal: what the row adds to the last slot."""
    sums: Array
    tallies: Array
    """Zeros: room to count the rows of each slot."""


@helper
def weigh(rules: Record, rows: Rows, members: Array, weights: Array) -> None:
    n_rows = weight = 1.0 * len(members) * rules.unit_weights
    for i in range(0 if rules.unit_weights else len(members)):
        rows.weight[i] = weights[members[i].row] * members[i].share
        n_rows += members[i].share
        weight += rows.weight[i]
    rows.sums[TOTAL, ROWS], rows.sums[TOTAL, WEIGHT] = n_rows, weight


@helper
def name_slots(measure: Any, rows: Rows, counts: Array) -> float:
    """Give a slot to each class that is present, so that deep nodes have short vectors."""
    search, rules, total = measure.search, measure.rules, rows.sums[TOTAL]
    width = SLOTS
    for k in range(len(counts)):
        rows.sums[KNOWN, k] = width
        if counts[k] > 0:
            total[width] = counts[k]
            width += 1
    search.width, search.centre, search.counts_rows = width, 0.0, rules.unit_weights
    search.single = rules.n_outputs == 1 and width == SLOTS + 2
    return total[WEIGHT] * rules.n_outputs if rules.criterion == GINI else 0.0


@generic
def summarise(measure: Any, rows: Rows, members: Array, targets: Array, summary: Array) -> float:
    """Fill the node's totals and its summary: class weights, or the value for each output.

    Returns what turns the cost of the totals into weight times impurity.
    """
    for k in range(len(summary)):
        summary[k] = 0.0
    for output in range(len(targets)):
        counts, labels = summary[output * measure.rules.max_classes :], targets[output]
        if measure.rules.max_classes == 2 and measure.rules.unit_weights:
            n_second = 0
            for i in range(len(members)):
                rows.signal[i] = label = labels[members[i].row]
                n_second += label
            counts[0], counts[1] = len(members) - n_second, n_second
        elif measure.rules.max_classes == 2:  # In registers, where no sum waits for a store.
            first = second = 0.0
            for i in range(len(members)):
                amount = rows.weight[i] * labels[members[i].row]
                first, second = first + (rows.weight[i] - amount), second + amount
                rows.signal[i] = amount
            counts[0], counts[1] = first, second
        elif measure.rules.unit_weights:
            for i in range(len(members)):
                rows.tallies[np.uint32(labels[members[i].row])] += 1
            for k in range(measure.rules.max_classes):
                counts[k], rows.tallies[k] = rows.tallies[k], 0
        else:
            for i in range(len(members)):
                counts[np.uint32(labels[members[i].row])] += rows.weight[i]
    offset = name_slots(measure, rows, summary)
    measure.search.focused = measure.search.single and measure.rules.max_classes == 2
    return offset


@generic
def focus(measure: Any, rows: Rows, members: Array, targets: Array) -> None:
    """Fill each row's signal, or its slots and amounts, after `summarise`."""
    single = measure.search.single
    for output in range(len(targets)):
        slot_of, labels = rows.sums[KNOWN, output * measure.rules.max_classes :], targets[output]
        for i in range(len(members)):
            slot, weight = slot_of[np.uint32(labels[members[i].row])], rows.weight[i]
            if single:
                rows.signal[i] = weight * (slot - SLOTS)
            else:
                rows.slot[output, i], rows.amount[output, i] = slot, weight


@helper
def loss_about(rules: Record, excess: float, centre: float) -> float:
    if rules.criterion == POISSON:
        return deviance(excess, centre) if centre > 0 else 0.0
    return excess * excess


@helper
def centre_on(measure: Any, centres: Array) -> None:
    """Take sums about the node's own means, so that 1e9 plus small steps loses nothing."""
    search = measure.search
    search.width, search.centre, search.single = SLOTS + len(centres), centres[0], len(centres) == 1
    for output in range(len(centres)):
        measure.table[SLOTS + output] = centres[output]


@variant(summarise, Numbers)
def _summarise_numbers(
    measure: Any, rows: Rows, members: Array, targets: Array, summary: Array
) -> float:
    total, loss, plain_loss = rows.sums[TOTAL], 0.0, 0.0
    for output in range(len(targets)):
        numbers = targets[output]
        first, excess = numbers[members[0].row], 0.0
        for i in range(len(members)):
            excess += rows.weight[i] * (numbers[members[i].row] - first)
        mean, residue = first + excess / total[WEIGHT], 0.0
        for i in range(len(members)):
            excess = numbers[members[i].row] - mean
            rows.signal[i] = rows.weight[i] * excess
            residue += rows.signal[i]
            own = loss_about(measure.rules, excess, mean)
            loss, plain_loss = loss + rows.weight[i] * own, plain_loss + own
        summary[output], total[SLOTS + output] = mean, residue
    centre_on(measure, summary)
    measure.search.plain_loss, measure.search.focused = plain_loss, measure.search.single
    return loss


@variant(focus, Numbers)
def _focus_numbers(measure: Any, rows: Rows, members: Array, targets: Array) -> None:
    for output in range(len(targets)):
        numbers, centre = targets[output], measure.table[SLOTS + output]
        for i in range(len(members)):
            amount = rows.weight[i] * (numbers[members[i].row] - centre)
            if len(targets) == 1:
                rows.signal[i] = amount
            else:
                rows.slot[output, i], rows.amount[output, i] = SLOTS + output, amount


@helper
def _count_packed(slots: Array, entries: Array, stats: Array, width: int) -> None:
    """Count each slot's rows in a few bits of one register, and empty it before any overflows."""
    size = 8 if width <= SLOTS + 8 else 5
    full, first, start = (1 << size) - 1, size * SLOTS, 0
    clear(stats, width)
    while start < len(entries):
        stop, packed = min(start + (full & -4), len(entries)), 0
        for i in range(start, stop - 3, 4):
            a, b, c, d = four_named(slots, entries, i)
            packed += (1 << a * size - first) + (1 << b * size - first)
            packed += (1 << c * size - first) + (1 << d * size - first)
        for i in range(stop & -4, stop):
            packed += 1 << slots[entries[i] & LOW_HALF] * size - first
        for k in range(width - SLOTS):
            stats[np.uint32(SLOTS + k)] += packed >> size * k & full
        start = stop


@helper
def tally(search: Record, rows: Rows, entries: Array, stats: Array) -> None:
    """The statistics of the rows that these entries name."""
    weight = signal = 0.0
    if search.single:
        for i in range(len(entries)):
            weight += rows.weight[entries[i] & LOW_HALF]
            signal += rows.signal[entries[i] & LOW_HALF]
        stats[SLOTS] = weight - signal
        stats[search.width - 1] = signal
    elif search.counts_rows and len(rows.slot) == 1 and search.width <= SLOTS + _MOST_PACKED:
        _count_packed(rows.slot[0], entries, stats, search.width)
        weight = len(entries)
    elif search.counts_rows:  # In integers, where a run of one class need not wait for each sum.
        for output in range(len(rows.slot)):
            slots = rows.slot[output]
            for i in range(len(entries)):
                rows.tallies[slots[entries[i] & LOW_HALF]] += 1
        for k in range(search.width):
            stats[k], rows.tallies[k] = rows.tallies[k], 0
        weight = len(entries)
    else:
        for k in range(search.width):
            stats[k] = 0.0
        for i in range(len(entries)):
            row = entries[i] & LOW_HALF
            weight += rows.weight[row]
            for output in range(len(rows.slot)):
                stats[rows.slot[output, row]] += rows.amount[output, row]
    stats[ROWS], stats[WEIGHT] = len(entries), weight
