"""Searches few-valued features from sums per value, in place of sorted lists."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.bin_shares import make_exact
from hornbeam.kernels.bin_sums import group_values, sum_node
from hornbeam.kernels.bin_sweeps import sweep
from hornbeam.kernels.bins import N_CODES, Bins
from hornbeam.kernels.cells import count_below, expect_item
from hornbeam.kernels.compiler import helper, variant
from hornbeam.kernels.cuts import offer_side
from hornbeam.kernels.division import route_rows
from hornbeam.kernels.examination import enlist, search_feature, shortlist
from hornbeam.kernels.impurity import combine
from hornbeam.kernels.lists import Lists, blank_sides, held_by
from hornbeam.kernels.records import (
    NONE,
    ROWS,
    Record,
    record_type,
)
from hornbeam.kernels.routing import LevelTable, branch_of
from hornbeam.kernels.subsets import Groups, best_subset
from hornbeam.kernels.targets import BLANK, LEFT, TOTAL, Rows
from hornbeam.kernels.verdicts import MARGIN

# The `node` whose rows are summed, and how many planes and bins they fill. Numbers are summed about
# a `centre`, and a side's sum is out by at most `doubt`. A node of `least_shared` rows or more
# inherits them, at once or from among the `n_shelved`.
TALLY = record_type(f8="centre doubt", i8="node n_planes n_present n_shelved least_shared")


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
    """Room for a branch per code, or per level."""
    shelf: Array
    """A stack of `sums`, each transposed, for nodes that wait."""
    shelved: Array
    """A tally record for each of those."""


_route_by_list, _search_list = helper(route_rows), helper(search_feature)


@variant(shortlist, Tallied)
def _shortlist(style: Any, measure: Any, rows: Rows, lists: Lists, grown: Any, index: int) -> float:
    error = sum_node(measure, style, rows, lists, grown, index)
    bins, present, state, highest = style.bins, style.present, grown.state, -np.inf
    start = count_below(present[: style.tally.n_present], bins.first_number)
    for attempt in range(1 + bins.blanks):
        highest = sweep(style, measure, rows.sums[TOTAL], start, attempt == 0)
    floor = max(highest, 0.0) - MARGIN * measure.search.tolerance - 2 * error
    bar, last, members = floor, NONE, held_by(lists, grown.nodes[index])[0]
    for i in range(style.tally.n_present):
        if i < start or style.gains[i] > bar:  # No cut can win that an earlier one surely equals.
            feature = bins.about[present[i]].feature
            bar = bar if i < start or error else style.gains[i]
            if feature != last:
                state.n_varying, last = enlist(style.varying, state.n_varying, feature), feature
                if error:
                    make_exact(measure, style, rows, members, lists.features[feature])
    return floor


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
    n_values = group_values(style, measure, sums, feature, groups.stats, groups.key)
    first = int(groups.stats[0, ROWS] == 0)
    stats, held, n_values = groups.stats[first:], groups.key[first:], n_values - first
    if feature.n_levels:
        for g in range(n_values):
            groups.chosen.code[feature.level_start + g] = held[g]
        own = Groups(stats, groups.key, groups.order, groups.merged, groups.partial, groups.chosen)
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
    values, codes = values[feature.code_row], of_row[feature.code_row]
    total, blanks = 0, False
    by_code = len(members) > n_values[feature.code_row] * (1 + 8 * (feature.n_levels > 0))
    by_level = 0 < feature.n_levels <= N_CODES and not (by_code or node.forced)
    for code in range(1, n_values[feature.code_row] + 1 if by_code else 0):
        style.branches[code] = branch_of(values[code], node, levels, missing)
    for at in range(node.level_start, node.level_start + node.n_listed * by_level):
        style.branches[levels.code[at]] = levels.branch[at]
    for i in range(len(members)):
        expect_item(codes, members[np.uint64(min(i + 32, len(members) - 1))].row)
        code = codes[members[i].row]
        value = values[code]
        if by_code:
            branch = style.branches[code]
        elif by_level and not np.isnan(value):  # The split lists every level that is present.
            branch = style.branches[np.uint32(value)]
        else:
            branch = branch_of(value, node, levels, missing)
        moves[i], total, blanks = branch, total + branch, blanks | np.isnan(value)
    node.saw_missing = blanks
    return total
