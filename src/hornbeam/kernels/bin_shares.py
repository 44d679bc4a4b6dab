"""Shares a regression node's bin sums between its children, so that a split costs its smaller side.

Sums of numbers do not subtract exactly. So inherited sums carry a bound on their error, and only
rule features out: those that could still win are summed afresh.
"""

import math
from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.bin_sums import add_rows, list_present, sibling_of, sum_afresh, sum_node
from hornbeam.kernels.cells import expect_item
from hornbeam.kernels.compiler import generic, helper, variant
from hornbeam.kernels.impurity import Numbers
from hornbeam.kernels.lists import Lists, held_by
from hornbeam.kernels.records import NONE, ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.targets import Rows


@helper
def _centre_on(style: Any, centre: float) -> None:
    sums, shift = style.sums, centre - style.tally.centre
    for b in style.present[: style.tally.n_present]:
        sums[SLOTS, b] = (sums[SLOTS, b] - sums[ROWS, b] * shift) * (sums[ROWS, b] > 0)


@helper
def _set_aside(
    style: Any, measure: Any, rows: Rows, lists: Lists, node: Record, index: int
) -> None:
    """Move this node's rows out of its parent's sums, and onto the shelf if there are many.

    All rows must weigh 1, because `rows` holds its sibling's weights.
    """
    tally, sums, own = style.tally, style.sums, style.shelf[style.tally.n_shelved].T
    for b in range(own.shape[1]):
        own[ROWS, b] = own[WEIGHT, b] = own[SLOTS, b] = 0.0
    add_rows(style, measure, rows, own, held_by(lists, node)[0], lists.targets[0], 1.0, False)
    for b in style.present[: tally.n_present]:
        sums[ROWS, b] = sums[WEIGHT, b] = sums[ROWS, b] - own[ROWS, b]
        sums[SLOTS, b] -= own[SLOTS, b]
    label = style.shelved[tally.n_shelved]
    label.node, label.centre, label.doubt = index, tally.centre, tally.doubt
    tally.n_shelved += node.n_rows >= tally.least_shared and tally.n_shelved + 1 < len(style.shelf)


@helper
def _take_back(style: Any) -> None:
    tally = style.tally
    tally.n_shelved -= 1
    own, label = style.shelf[tally.n_shelved].T, style.shelved[tally.n_shelved]
    for b in range(own.shape[1]):
        for k in (ROWS, WEIGHT, SLOTS):
            style.sums[k, b] = own[k, b]
    tally.centre, tally.doubt = label.centre, label.doubt
    list_present(style)


@variant(sum_node, Numbers)
def _sum_numbers(
    measure: Any, style: Any, rows: Rows, lists: Lists, grown: Any, index: int
) -> float:
    tally, search, node = style.tally, measure.search, grown.nodes[index]
    sibling = sibling_of(tally, grown.nodes, index)
    is_child = sibling != NONE
    while tally.n_shelved and style.shelved[tally.n_shelved - 1].node > index:
        tally.n_shelved -= 1  # It was a leaf, or went to another thread.
    inherits = node.n_rows >= tally.least_shared
    if tally.n_shelved and style.shelved[tally.n_shelved - 1].node == index:
        _take_back(style)
    elif inherits and is_child and node.n_rows >= grown.nodes[sibling].n_rows:
        _set_aside(style, measure, rows, lists, grown.nodes[sibling], sibling)
    else:
        inherits = False
    # No side is empty, so a sum that is out by d moves a gain by at most 2d·√(2·loss) + 2d².
    error = 3 * tally.doubt * (math.sqrt(search.loss) + tally.doubt)
    if inherits and error < 1e-5 * search.loss:  # Or else it would rule too little out.
        _centre_on(style, search.centre)
        tally.centre = search.centre
    else:
        tally.centre, tally.doubt, error = search.centre, 0.0, 0.0
        sum_afresh(style, measure, rows, held_by(lists, node)[0], lists.targets[0], is_child)
    # Each of a few additions per row rounds at most the sum of all sizes, √(rows · loss).
    tally.doubt += 1e-15 * node.n_rows * math.sqrt(node.n_rows * search.loss)
    tally.node, tally.n_planes, style.planes[0] = index, 1, SLOTS
    return error


@generic
def make_exact(measure: Any, style: Any, rows: Rows, members: Array, feature: Record) -> None:
    """Replace a feature's inherited sums by those that its rows give."""


@variant(make_exact, Numbers)
def _sum_feature(measure: Any, style: Any, rows: Rows, members: Array, feature: Record) -> None:
    signals, bins = style.sums[SLOTS], style.bins
    codes, bin_of = bins.codes.of_row[feature.code_row], bins.bin_of[feature.code_row]
    for b in range(feature.bucket_start, feature.bucket_start + feature.n_buckets):
        signals[b] = 0.0
    for i in range(len(members)):
        expect_item(codes, members[np.uint64(min(i + 32, len(members) - 1))].row)
        signals[bin_of[codes[members[i].row]]] += rows.signal[i]
