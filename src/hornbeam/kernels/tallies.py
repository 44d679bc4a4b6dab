"""Searches few-valued features from sums per value, in place of sorted lists. Nothing is copied.

A node's larger child goes next. With unweighted classes it takes over the sums less its sibling's
rows, so that a split costs in proportion to its smaller side.
"""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.bins import Bins
from hornbeam.kernels.cells import count_below, expect_item
from hornbeam.kernels.compiler import helper, variant
from hornbeam.kernels.cuts import offer_side
from hornbeam.kernels.division import route_rows
from hornbeam.kernels.examination import search_feature, shortlist
from hornbeam.kernels.impurity import clear, combine, cost_of_terms, single_gain, term
from hornbeam.kernels.lists import Lists, blank_sides, held_by
from hornbeam.kernels.records import (
    GINI,
    NONE,
    ROWS,
    SLOTS,
    SQUARED_ERROR,
    WEIGHT,
    Record,
    record_type,
)
from hornbeam.kernels.routing import LevelTable, branch_of
from hornbeam.kernels.screening import figure, has_figure
from hornbeam.kernels.subsets import Groups, best_subset
from hornbeam.kernels.targets import BLANK, LEFT, TOTAL, Rows
from hornbeam.kernels.verdicts import MARGIN, fits

# The `node` whose rows are summed, and how many planes and bins they fill.
TALLY = record_type(i8="node n_planes n_present")


class Tallied(NamedTuple):
    """`Binary`, where a feature that has bins has no list."""

    splits: Array
    varying: Array
    spans: Array
    ceilings: Array
    contenders: Array
    bins: Bins
    tally: Record
    sums: Array
    """A plane of bins for the rows, the weight, and each class or the number, as far as needed."""
    planes: Array
    """The plane of each of the node's slots."""
    present: Array
    """The bins that hold its rows, rising. Some of a category's may have been emptied."""
    gains: Array
    """For each of those, the gain of the cut just below it."""
    seen: Array
    """Room to mark bins."""
    side: Array
    """Room for a sum per slot."""
    branches: Array
    """Room for a branch per code."""


_ZERO_OR_ONE = np.arange(2.0)
_route_by_list, _search_list = helper(route_rows), helper(search_feature)


@helper
def _is_numeric(measure: Any) -> bool:
    return measure.rules.criterion >= SQUARED_ERROR


@helper
def _add_rows(
    style: Any, measure: Any, rows: Rows, members: Array, labels: Array, sign: float
) -> None:
    bins, sums, numeric = style.bins, style.sums, _is_numeric(measure)
    weighted, sizes, weights = not measure.rules.unit_weights, sums[ROWS], sums[WEIGHT]
    for i in range(len(members)):
        if i + 16 < len(members):
            expect_item(bins.spans, members[np.uint64(i + 16)].row)
            ahead = bins.spans[members[np.uint64(i + 8)].row]
            expect_item(bins.listed, ahead[0])
            expect_item(bins.listed, ahead[1])
        row, weight = members[i].row, rows.weight[i]
        own = sums[SLOTS + np.uint32(0 if numeric else labels[row])]
        amount, listed = (
            rows.signal[i] if numeric else sign * weight,
            bins.listed[bins.spans[row, 0] : bins.spans[row, 1]],
        )
        if numeric or weighted:
            for at in range(len(listed)):
                b = listed[at]
                own[b], sizes[b] = own[b] + amount, sizes[b] + 1
            for at in range(len(listed) if numeric and weighted else 0):
                weights[listed[at]] += weight
        else:
            for at in range(len(listed)):
                b = listed[at]
                own[b], style.seen[b] = own[b] + amount, True


@helper
def _sum_node(style: Any, measure: Any, rows: Rows, lists: Lists, grown: Any, index: int) -> None:
    """Bring the sums to this node."""
    tally, nodes, numeric, sign = style.tally, grown.nodes, _is_numeric(measure), -1.0
    first = NONE if tally.node == NONE else nodes[tally.node].first_child
    is_child = first != NONE and 0 <= index - first < 2
    part = nodes[2 * first + 1 - index if is_child else index]
    if numeric or not measure.rules.unit_weights or part.n_rows >= nodes[index].n_rows:
        part, sign, present = nodes[index], 1.0, style.present[: tally.n_present]
        for k in range(
            SLOTS * (measure.rules.unit_weights and not numeric), SLOTS + tally.n_planes
        ):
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
def _size_of(measure: Any, sums: Array, b: int, in_slots: float) -> tuple[float, float]:
    """A bin's rows and weight, given the total of its slots."""
    unit, numeric = measure.rules.unit_weights, _is_numeric(measure)
    n_rows = in_slots if unit and not numeric else sums[ROWS, b]
    return n_rows, n_rows if unit else sums[WEIGHT, b] if numeric else in_slots


@helper
def _allowed(search: Record, gain: float, n_rows: float, weight: float) -> float:
    """The gain, or far below 0 unless the side `fits`; as a rule without a jump to mispredict."""
    under, over = (n_rows - search.fewest + 0.5) * 1e290, (search.most - n_rows + 0.5) * 1e290
    cap = under if under < over else over
    if search.lightest > 0 and not fits(search, n_rows, weight):
        return -np.inf
    return gain if gain < cap else cap


@helper
def _carry(style: Any, b: int, run: int, with_blanks: bool) -> tuple[float, int]:
    """1 if a bin goes on with this run, and else 0; and its own run."""
    about = style.bins.about[b]
    own = about.run_with_blanks if with_blanks else about.run_without
    return _ZERO_OR_ONE[np.uint32(own == run)], own


@helper
def _note(style: Any, at: int, kept: int, gain: float, with_blanks: bool) -> float:
    """Move a present bin down to place `kept`, with the better gain of the sweeps so far."""
    if not with_blanks:
        gain = gain if gain > style.gains[np.uint64(at)] else style.gains[np.uint64(at)]
    style.present[np.uint64(kept)], style.gains[np.uint64(kept)] = (
        style.present[np.uint64(at)],
        gain,
    )
    return gain


@helper
def _sweep_signal(style: Any, measure: Any, start: int, with_blanks: bool) -> float:
    """`_sweep` where the gain is in proportion to screening's `figure`."""
    search, sums, unit = measure.search, style.sums, measure.rules.unit_weights
    signals, others, mix = sums[style.planes[style.tally.n_planes - 1]], sums[style.planes[0]], 1.0
    if _is_numeric(measure):
        others, mix = sums[ROWS if unit else WEIGHT], 0.0
    kept, run, n_rows, weight, signal, highest = start, len(style.splits), 0.0, 0.0, 0.0, -np.inf
    scale = search.weight / search.spread
    for i in range(start, style.tally.n_present):
        b = style.present[np.uint64(i)]
        (carry, run), added = _carry(style, b, run, with_blanks), others[b] + mix * signals[b]
        weight, signal = weight * carry + added, signal * carry + signals[b]
        added = added if unit else sums[ROWS, b]
        n_rows = n_rows * carry + added
        gain = _allowed(search, scale * figure(search, weight, signal), n_rows, weight)
        gain = _note(style, i, kept, gain, with_blanks)
        kept, highest = kept + (added > 0), gain if gain > highest else highest
    style.tally.n_present = kept
    return highest


@helper
def _sweep(style: Any, measure: Any, total: Array, start: int, with_blanks: bool) -> float:
    """Note the gain of each cut with blanks on one side, and give the best. Drops emptied bins."""
    if has_figure(measure):
        return _sweep_signal(style, measure, start, with_blanks)
    search, planes, side = measure.search, style.planes[: style.tally.n_planes], style.side
    kept, run, n_rows, weight, highest = start, len(style.splits), 0.0, 0.0, -np.inf
    numeric, gini = _is_numeric(measure), measure.rules.criterion == GINI
    for i in range(start, style.tally.n_present):
        b = style.present[np.uint64(i)]
        carry, run = _carry(style, b, run, with_blanks)
        added = own = others = 0.0
        for k in range(len(planes)):
            amount = style.sums[planes[k], b]
            side[k] = so_far = side[k] * carry + amount
            rest, added = total[np.uint32(SLOTS + k)] - so_far, added + amount
            if gini:
                own, others = own + so_far * so_far, others + rest * rest
            else:
                own, others = own + term(measure, so_far), others + term(measure, rest)
        added, heavier = _size_of(measure, style.sums, b, added)
        n_rows, weight = n_rows * carry + added, weight * carry + heavier
        if numeric:
            gain = single_gain(measure, weight, side[0])
        else:
            gain = search.cost - cost_of_terms(measure, own, weight)
            gain -= cost_of_terms(measure, others, search.weight - weight)
        gain = _note(style, i, kept, _allowed(search, gain, n_rows, weight), with_blanks)
        kept, highest = kept + (added > 0), gain if gain > highest else highest
    style.tally.n_present = kept
    return highest


@helper
def _enlist(varying: Array, count: int, feature: int) -> int:
    """Put a feature in its place among the `count` that vary. Gives their new number."""
    at = count
    while at and varying[at - 1] > feature:
        varying[at], at = varying[at - 1], at - 1
    varying[at] = feature
    return count + 1


@variant(shortlist, Tallied)
def _shortlist(style: Any, measure: Any, rows: Rows, lists: Lists, grown: Any, index: int) -> float:
    _sum_node(style, measure, rows, lists, grown, index)
    bins, present, state, highest = style.bins, style.present, grown.state, -np.inf
    start = count_below(present[: style.tally.n_present], bins.first_number)
    for attempt in range(1 + bins.blanks):
        highest = _sweep(style, measure, rows.sums[TOTAL], start, attempt == 0)
    floor = max(highest, 0.0) - MARGIN * measure.search.tolerance
    bar, last = floor, NONE
    for i in range(style.tally.n_present):
        if i < start or style.gains[i] > bar:  # No cut can win that an earlier one equals.
            feature, bar = bins.about[present[i]].feature, bar if i < start else style.gains[i]
            if feature != last:
                state.n_varying, last = _enlist(style.varying, state.n_varying, feature), feature
    return floor


@helper
def _group_values(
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
        group[ROWS], group[WEIGHT] = _size_of(measure, style.sums, own[i], in_slots)
        combine(rest, rest, -1.0, group, width)
        n_values += group[ROWS] > 0 and not np.isnan(value)
    combine(stats[n_values], sums[BLANK], 0.0, sums[BLANK], width)
    return n_values


@variant(search_feature, Tallied)
def _search_bins(
    style: Any,
    measure: Any,
    rows: Rows,
    groups: Groups,
    feature: Record,
    known: Array,
    values: Array,
    members: Array,
    best: Record,
    seed: int,
) -> None:
    if not feature.n_buckets:
        _search_list(style, measure, rows, groups, feature, known, values, members, best, seed)
        return
    search, sums = measure.search, rows.sums
    n_values = _group_values(style, measure, sums, feature, groups.stats, groups.key)
    first = int(groups.stats[0, ROWS] == 0)
    stats, held, n_values = groups.stats[first:], groups.key[first:], n_values - first
    if feature.n_levels:
        for g in range(n_values):
            groups.chosen.code[feature.level_start + g] = held[g]
        own = Groups(stats, groups.key, groups.order, groups.partial, groups.chosen)
        best_subset(measure, sums, own, feature, n_values, best, seed)
        return
    for attempt in range(2 if sums[BLANK, ROWS] else 1):
        held[n_values] = blank_sides(search, sums, attempt)
        for g in range(n_values - np.isnan(held[n_values])):
            combine(sums[LEFT], sums[LEFT], 1.0, stats[g], search.width)
            offer_side(measure, sums, sums[LEFT], best, (held[g], held[g + 1]))


@variant(route_rows, Tallied)
def _route_by_codes(
    style: Any, lists: Lists, node: Record, levels: LevelTable, missing: int, moves: Array
) -> int:
    feature, members = lists.features[node.feature], held_by(lists, node)[0]
    if not feature.n_buckets:
        return _route_by_list(style, lists, node, levels, missing, moves)
    values, n_values, of_row = style.bins.codes
    values, codes = values[feature.column], of_row[feature.column]
    by_table, total, blanks = len(members) > n_values[feature.column], 0, False
    for code in range(1, n_values[feature.column] + 1 if by_table else 0):
        style.branches[code] = branch_of(values[code], node, levels, missing)
    for i in range(len(members)):
        code = codes[members[i].row]
        branch = (
            style.branches[code] if by_table else branch_of(values[code], node, levels, missing)
        )
        moves[i], total, blanks = branch, total + branch, blanks | np.isnan(values[code])
    node.saw_missing = blanks
    return total
