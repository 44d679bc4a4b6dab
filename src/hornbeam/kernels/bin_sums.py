"""Adds a node's rows into the bins of a `Tallied` style, and reads them back by feature.

A node's larger child goes next. With unweighted classes it takes over the sums less its sibling's
rows, so that a split costs in proportion to its smaller side.
"""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import count_below, expect_item
from hornbeam.kernels.compiler import generic, helper, variant
from hornbeam.kernels.impurity import Numbers, clear, combine
from hornbeam.kernels.lanes import add_to
from hornbeam.kernels.lists import Lists, held_by
from hornbeam.kernels.records import (
    NONE,
    ROWS,
    SLOTS,
    SQUARED_ERROR,
    WEIGHT,
    Record,
)
from hornbeam.kernels.targets import BLANK, TOTAL, Rows


@helper
def is_numeric(measure: Any) -> bool:
    return measure.rules.criterion >= SQUARED_ERROR


@helper
def _counts_only(measure: Any) -> bool:
    """Whether the slots are counts of rows, which subtract exactly and need no other plane."""
    return measure.rules.unit_weights and not is_numeric(measure)


@generic
def _add_row(
    measure: Any, style: Any, rows: Rows, i: int, label: Any, listed: Array, sign: float
) -> None:
    own, amount = style.sums[SLOTS + np.uint32(label)], sign * rows.weight[i]
    if measure.rules.unit_weights:
        for at in range(len(listed)):
            b = listed[at]
            own[b], style.seen[b] = own[b] + amount, True
        return
    sizes = style.sums[ROWS]
    for at in range(len(listed)):
        b = listed[at]
        own[b], sizes[b] = own[b] + amount, sizes[b] + 1


@variant(_add_row, Numbers)
def _add_number(
    measure: Any, style: Any, rows: Rows, i: int, label: Any, listed: Array, sign: float
) -> None:
    amounts, whole = (1.0, rows.weight[i], rows.signal[i], 0.0), len(listed) & -4
    for at in range(0, whole, 4):
        add_to(style.sums, 4 * listed[np.uint64(at)], amounts)
        add_to(style.sums, 4 * listed[np.uint64(at + 1)], amounts)
        add_to(style.sums, 4 * listed[np.uint64(at + 2)], amounts)
        add_to(style.sums, 4 * listed[np.uint64(at + 3)], amounts)
    for at in range(whole, len(listed)):
        add_to(style.sums, 4 * listed[np.uint64(at)], amounts)


@helper
def _add_rows(
    style: Any, measure: Any, rows: Rows, members: Array, labels: Array, sign: float
) -> None:
    bins = style.bins
    for i in range(len(members)):
        if i + 16 < len(members):
            expect_item(bins.spans, members[np.uint64(i + 16)].row)
            ahead = bins.spans[members[np.uint64(i + 8)].row]
            expect_item(bins.listed, ahead[0])
            expect_item(bins.listed, ahead[1])
        row = members[i].row
        listed = bins.listed[bins.spans[row, 0] : bins.spans[row, 1]]
        _add_row(measure, style, rows, i, labels[row], listed, sign)


@helper
def sum_node(style: Any, measure: Any, rows: Rows, lists: Lists, grown: Any, index: int) -> None:
    """Bring the sums to this node."""
    tally, nodes, numeric, sign = style.tally, grown.nodes, is_numeric(measure), -1.0
    first = NONE if tally.node == NONE else nodes[tally.node].first_child
    is_child = first != NONE and 0 <= index - first < 2
    part, exact = nodes[2 * first + 1 - index if is_child else index], _counts_only(measure)
    if not (exact and part.n_rows < nodes[index].n_rows):  # Begin afresh.
        part, sign, present = nodes[index], 1.0, style.present[: tally.n_present]
        for k in range(SLOTS * exact, SLOTS + tally.n_planes):
            plane = style.sums[k if k < SLOTS else style.planes[k - SLOTS]]
            for i in range(len(present)):
                plane[present[i]] = 0.0
    for b in range(0 if is_child else len(style.seen)):
        style.seen[b] = False
    _add_rows(style, measure, rows, held_by(lists, part)[0], lists.targets[0], sign)
    n_present = tally.n_present if is_child else 0
    for b in range(0 if is_child else len(style.seen)):
        style.present[np.uint64(n_present)] = b
        n_present += style.seen[b] | (style.sums[ROWS, b] > 0)
    summary, n_planes = grown.summaries[index], 0
    for k in range(len(summary)):
        style.planes[np.uint64(n_planes)] = SLOTS + k
        n_planes += numeric or summary[k] > 0
    tally.node, tally.n_planes, tally.n_present = index, n_planes, n_present


@helper
def size_of(measure: Any, sums: Array, b: int, in_slots: float) -> tuple[float, float]:
    """A bin's rows and weight, given the total of its slots."""
    unit, numeric = measure.rules.unit_weights, is_numeric(measure)
    n_rows = in_slots if unit and not numeric else sums[ROWS, b]
    return n_rows, n_rows if unit else sums[WEIGHT, b] if numeric else in_slots


@helper
def group_values(
    style: Any, measure: Any, sums: Array, feature: Record, stats: Array, values: Array
) -> int:
    """Fill `stats` and `values` for a feature's values at the node, rising, then its blanks.

    The first is its `implicit` value, which may have no rows.
    """
    present, width = style.present[: style.tally.n_present], measure.search.width
    first = count_below(present, feature.bucket_start)
    own = present[first : count_below(present, feature.bucket_start + feature.n_buckets)]
    rest, n_values, values[0] = stats[0], 1, feature.implicit
    combine(rest, sums[TOTAL], 0.0, sums[TOTAL], width)
    clear(sums[BLANK], width)
    for i in range(len(own) - 1, -1, -1):
        values[n_values] = value = style.bins.about[own[i]].value
        group, in_slots = sums[BLANK] if np.isnan(value) else stats[n_values], 0.0
        for k in range(width - SLOTS):
            group[SLOTS + k] = amount = style.sums[style.planes[k], own[i]]
            in_slots += amount
        group[ROWS], group[WEIGHT] = size_of(measure, style.sums, own[i], in_slots)
        combine(rest, rest, -1.0, group, width)
        n_values += group[ROWS] > 0 and not np.isnan(value)
    combine(stats[n_values], sums[BLANK], 0.0, sums[BLANK], width)
    return n_values
