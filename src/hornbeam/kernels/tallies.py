"""Searches few-valued features from their class counts per value, in place of sorted lists.

A node's larger child goes next, and takes over the counts less its sibling's rows. So a split costs
in proportion to its smaller side, and nothing is copied.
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
from hornbeam.kernels.impurity import clear, combine, cost_of_terms, term
from hornbeam.kernels.lists import Lists, blank_sides, held_by
from hornbeam.kernels.records import GINI, NONE, ROWS, SLOTS, WEIGHT, Record, record_type
from hornbeam.kernels.routing import LevelTable, branch_of
from hornbeam.kernels.subsets import Groups, best_subset
from hornbeam.kernels.targets import BLANK, LEFT, TOTAL, Rows
from hornbeam.kernels.verdicts import MARGIN

# The `node` whose rows are counted, and how many classes and bins it holds.
TALLY = record_type(i8="node n_classes n_present")


class Tallied(NamedTuple):
    """`Binary`, where a feature that has bins has no list."""

    splits: Array
    varying: Array
    spans: Array
    ceilings: Array
    contenders: Array
    bins: Bins
    tally: Record
    counts: Array
    """(classes, bins)"""
    classes: Array
    """Those at the node, in the order of their slots."""
    present: Array
    """The bins that hold its rows, rising. Some of a category's may have been emptied."""
    gains: Array
    """For each of those, the gain of the cut just below it."""
    seen: Array
    """Zeros: room to mark bins."""
    side: Array
    """Room for a count per class, or a branch per code."""


_route_by_list, _search_list = helper(route_rows), helper(search_feature)


@helper
def _count(style: Tallied, members: Array, labels: Array, step: int) -> None:
    bins, seen, mark = style.bins, style.seen, step > 0
    for i in range(len(members)):
        row = members[i].row
        if i + 16 < len(members):
            expect_item(bins.spans, members[np.uint64(i + 16)].row)
            expect_item(labels, members[np.uint64(i + 16)].row)
            ahead = bins.spans[members[np.uint64(i + 8)].row]
            expect_item(bins.listed, ahead[0])
            expect_item(bins.listed, ahead[1])
        counts = style.counts[np.uint32(labels[row])]
        for at in range(bins.spans[row, 0], bins.spans[row, 1]):
            found = bins.listed[np.uint64(at)]
            counts[found] += step
            seen[found] = mark


@helper
def _count_afresh(style: Tallied, members: Array, labels: Array) -> None:
    for k in style.classes[: style.tally.n_classes]:
        counts = style.counts[k]
        for b in range(len(counts)):
            counts[b] = 0
    _count(style, members, labels, 1)
    n_present = 0
    for b in range(len(style.seen)):
        style.present[np.uint64(n_present)] = b
        n_present, style.seen[b] = n_present + style.seen[b], False
    style.tally.n_present = n_present


@helper
def _count_node(style: Tallied, lists: Lists, grown: Any, index: int) -> None:
    """Bring the counts to this node."""
    tally, nodes, labels = style.tally, grown.nodes, lists.targets[0]
    first = NONE if tally.node == NONE else nodes[tally.node].first_child
    sibling = nodes[2 * first + 1 - index] if first != NONE and 0 <= index - first < 2 else nodes[0]
    if sibling.n_rows < nodes[index].n_rows:
        _count(style, held_by(lists, sibling)[0], labels, -1)
    else:
        _count_afresh(style, held_by(lists, nodes[index])[0], labels)
    summary, n_classes = grown.summaries[index], 0
    for k in range(len(summary)):
        style.classes[np.uint64(n_classes)] = k
        n_classes += summary[k] > 0
    tally.node, tally.n_classes = index, n_classes


@helper
def _allowed(gain: float, size: float, fewest: float, most: float) -> float:
    """The gain, or far below 0 for a side of the wrong size; without a jump to mispredict."""
    under, over = (size - fewest + 0.5) * 1e290, (most - size + 0.5) * 1e290
    cap = under if under < over else over
    return gain if gain < cap else cap


@helper
def _sweep(style: Tallied, measure: Any, total: Array, start: int, with_blanks: bool) -> float:
    """Raise `gains` to those of the cuts with blanks on one side. Drops the emptied bins."""
    search, about, present, gains = measure.search, style.bins.about, style.present, style.gains
    classes, side, counts = style.classes[: style.tally.n_classes], style.side, style.counts
    fewest, whole = max(search.fewest, np.ceil(search.lightest)), search.weight
    plain, scale = len(classes) == 2 and measure.rules.criterion == GINI, whole / search.spread
    firsts, seconds, mean = counts[classes[0]], counts[classes[1]], search.mean
    kept, run, size, signal, highest = start, len(about) + len(style.splits), 0, 0, -np.inf
    for i in range(start, style.tally.n_present):
        b = present[np.uint64(i)]
        now = about[b].run_with_blanks if with_blanks else about[b].run_without
        carry, run, added = -int(now == run), now, 0
        if plain:
            added = firsts[b] + seconds[b]
            size, signal = (size & carry) + added, (signal & carry) + seconds[b]
            excess = signal - size * mean
            gain = scale * excess * excess / (size * (whole - size))
        else:
            own = others = 0.0
            for k in range(len(classes)):
                count = counts[classes[k], b]
                side[k], added = (side[k] & carry) + count, added + count
                own += term(measure, 1.0 * side[k])
                others += term(measure, total[np.uint32(SLOTS + k)] - side[k])
            size = (size & carry) + added
            gain = search.cost - cost_of_terms(measure, own, 1.0 * size)
            gain -= cost_of_terms(measure, others, whole - size)
        gain = _allowed(gain, 1.0 * size, fewest, whole - fewest)
        if not with_blanks:
            gain = gain if gain > gains[np.uint64(i)] else gains[np.uint64(i)]
        present[np.uint64(kept)], gains[np.uint64(kept)] = b, gain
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
    _count_node(style, lists, grown, index)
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
    style: Tallied, search: Record, sums: Array, feature: Record, stats: Array, values: Array
) -> int:
    """Fill `stats` and `values` for a feature's values at the node, rising, then its blanks."""
    present = style.present[: style.tally.n_present]
    first = count_below(present, feature.bucket_start)
    own = present[first : count_below(present, feature.bucket_start + feature.n_buckets)]
    classes, rest, width = style.classes[: style.tally.n_classes], sums[LEFT], search.width
    combine(rest, sums[TOTAL], 0.0, sums[TOTAL], width)
    for b in own:
        for k in range(len(classes)):
            rest[SLOTS + k] -= style.counts[classes[k], b]
    clear(sums[BLANK], width)
    n_values = 0
    for i in range(len(own), -1, -1):
        value = feature.implicit if i == len(own) else style.bins.about[own[i]].value
        group, size = sums[BLANK] if np.isnan(value) else stats[n_values], 0.0
        for k in range(len(classes)):
            count = rest[SLOTS + k] if i == len(own) else style.counts[classes[k], own[i]]
            group[SLOTS + k], size = count, size + count
        group[ROWS], group[WEIGHT], values[n_values] = size, size, value
        n_values += size > 0 and not np.isnan(value)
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
    search, sums, held = measure.search, rows.sums, groups.key
    n_values = _group_values(style, search, sums, feature, groups.stats, held)
    if feature.n_levels:
        for g in range(n_values):
            groups.chosen.code[feature.level_start + g] = held[g]
        best_subset(measure, sums, groups, feature, n_values, best, seed)
        return
    for attempt in range(2 if sums[BLANK, ROWS] else 1):
        held[n_values] = blank_sides(search, sums, attempt)
        for g in range(n_values - np.isnan(held[n_values])):
            combine(sums[LEFT], sums[LEFT], 1.0, groups.stats[g], search.width)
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
        style.side[code] = branch_of(values[code], node, levels, missing)
    for i in range(len(members)):
        code = codes[members[i].row]
        branch = style.side[code] if by_table else branch_of(values[code], node, levels, missing)
        moves[i], total, blanks = branch, total + branch, blanks | np.isnan(values[code])
    node.saw_missing = blanks
    return total
