"""Adds a node's rows into the bins of a `Tallied` style, and reads them back by feature.

A node's larger child goes next. With unweighted classes it takes over the sums less its sibling's
rows, so that a split costs in proportion to its smaller side. `bin_shares` does so for numbers.
"""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import count_below, expect_item, four_from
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

BIN_WIDTH = 4
"""With a numeric target, a bin's rows, weight and signal lie side by side, padded to a vector."""


@helper
def is_numeric(measure: Any) -> bool:
    return measure.rules.criterion >= SQUARED_ERROR


@generic
def _add_row(
    measure: Any, style: Any, sums: Array, listed: Array, target: Any, weight: float, marking: bool
) -> None:
    own, sizes, whole = sums[SLOTS + np.uint32(target)], sums[ROWS], len(listed) & -4
    unit = measure.rules.unit_weights  # The slots are then counts of rows, and need no other plane.
    for at in range(0, whole, 4):
        a, b, c, d = four_from(listed, at)
        own[a], own[b], own[c], own[d] = (
            own[a] + weight,
            own[b] + weight,
            own[c] + weight,
            own[d] + weight,
        )
        if not unit:
            sizes[a], sizes[b], sizes[c], sizes[d] = (
                sizes[a] + 1,
                sizes[b] + 1,
                sizes[c] + 1,
                sizes[d] + 1,
            )
    for at in range(whole, len(listed)):
        b = listed[at]
        own[b] += weight
        if not unit:
            sizes[b] += 1
    for at in range(len(listed) if unit and marking else 0):
        style.seen[listed[at]] = True


@variant(_add_row, Numbers)
def _add_number(
    measure: Any, style: Any, sums: Array, listed: Array, target: Any, weight: float, marking: bool
) -> None:
    amounts, whole = (1.0, weight, weight * (target - style.tally.centre), 0.0), len(listed) & -4
    for at in range(0, whole, 4):
        add_to(sums, BIN_WIDTH * listed[np.uint64(at)], amounts)
        add_to(sums, BIN_WIDTH * listed[np.uint64(at + 1)], amounts)
        add_to(sums, BIN_WIDTH * listed[np.uint64(at + 2)], amounts)
        add_to(sums, BIN_WIDTH * listed[np.uint64(at + 3)], amounts)
    for at in range(whole, len(listed)):
        add_to(sums, BIN_WIDTH * listed[np.uint64(at)], amounts)


@helper
def add_rows(
    style: Any,
    measure: Any,
    rows: Rows,
    sums: Array,
    members: Array,
    targets: Array,
    sign: float,
    marking: bool,
) -> None:
    """Add rows to the sums, or take them off. Only the node in hand's can have weights."""
    bins = style.bins
    for i in range(len(members)):
        if i + 16 < len(members):
            expect_item(bins.spans, members[np.uint64(i + 16)].row)
            ahead = bins.spans[members[np.uint64(i + 8)].row]
            expect_item(bins.listed, ahead[0])
            expect_item(bins.listed, ahead[1])
        row = members[i].row
        listed = bins.listed[bins.spans[row, 0] : bins.spans[row, 1]]
        _add_row(measure, style, sums, listed, targets[row], sign * rows.weight[i], marking)


@helper
def list_present(style: Any) -> None:
    n_present = 0
    for b in range(1, len(style.seen)):
        style.present[np.uint64(n_present)] = b
        n_present += style.seen[b] | (style.sums[ROWS, b] > 0)
    style.tally.n_present = n_present


@helper
def sum_afresh(
    style: Any, measure: Any, rows: Rows, members: Array, targets: Array, is_child: bool
) -> None:
    """Replace the sums. A child of the node that had them fills no bin that its parent did not."""
    tally, counts_only = style.tally, measure.rules.unit_weights and not is_numeric(measure)
    for k in range(SLOTS * counts_only, SLOTS + tally.n_planes):
        plane = style.sums[k if k < SLOTS else style.planes[k - SLOTS]]
        for b in style.present[: tally.n_present]:
            plane[b] = 0.0
    for b in range(len(style.seen) if counts_only and not is_child else 0):
        style.seen[b] = False
    add_rows(style, measure, rows, style.sums, members, targets, 1.0, not is_child)
    if not is_child:
        list_present(style)


@helper
def sibling_of(tally: Record, nodes: Array, index: int) -> int:
    """A node's sibling if the sums are their parent's, and else NONE."""
    first = NONE if tally.node == NONE else nodes[tally.node].first_child
    return 2 * first + 1 - index if first != NONE and 0 <= index - first < 2 else NONE


@generic
def sum_node(measure: Any, style: Any, rows: Rows, lists: Lists, grown: Any, index: int) -> float:
    """Bring the sums to this node. Gives how far out, beyond rounding, a gain from them can be."""
    tally, node, labels = style.tally, grown.nodes[index], lists.targets[0]
    sibling = sibling_of(tally, grown.nodes, index)
    if measure.rules.unit_weights and sibling != NONE and grown.nodes[sibling].n_rows < node.n_rows:
        members = held_by(lists, grown.nodes[sibling])[0]
        add_rows(style, measure, rows, style.sums, members, labels, -1.0, False)
    else:
        sum_afresh(style, measure, rows, held_by(lists, node)[0], labels, sibling != NONE)
    summary, n_planes = grown.summaries[index], 0
    for k in range(len(summary)):
        style.planes[np.uint64(n_planes)] = SLOTS + k
        n_planes += summary[k] > 0
    tally.node, tally.n_planes = index, n_planes
    return 0.0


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
    has_rest = feature.bucket_start >= style.bins.first_number
    combine(rest, sums[TOTAL], has_rest - 1.0, sums[TOTAL], width)
    clear(sums[BLANK], width)
    for i in range(len(own) - 1, -1, -1):
        values[n_values] = value = style.bins.about[own[i]].value
        group, in_slots = sums[BLANK] if np.isnan(value) else stats[n_values], 0.0
        for k in range(width - SLOTS):
            group[SLOTS + k] = amount = style.sums[style.planes[k], own[i]]
            in_slots += amount
        group[ROWS], group[WEIGHT] = size_of(measure, style.sums, own[i], in_slots)
        combine(rest, rest, -1.0, group, width * has_rest)
        n_values += group[ROWS] > 0 and not np.isnan(value)
    combine(stats[n_values], sums[BLANK], 0.0, sums[BLANK], width)
    return n_values
