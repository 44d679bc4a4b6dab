"""Searches a regression tree's smallest nodes from a copy of their rows, without lists or tallies.

A full tree has a node for nearly every row, and most hold only a few.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from hornbeam.arrays import Array
from hornbeam.kernels.cells import Cells, count_below, expect_cell
from hornbeam.kernels.compiler import helper, variant
from hornbeam.kernels.division import copy_entries, copy_to_two, route_rows
from hornbeam.kernels.examination import enlist, find_split
from hornbeam.kernels.lanes import N_LANES, bits, copy_row, greatest, load, spread, store, where
from hornbeam.kernels.lists import Lists, held_by
from hornbeam.kernels.records import NONE, ROWS, SLOTS, WEIGHT, Record, record_type
from hornbeam.kernels.routing import LevelTable, branch_of
from hornbeam.kernels.subsets import Groups, best_subset
from hornbeam.kernels.targets import Rows
from hornbeam.kernels.twig_gains import best_cuts, greater
from hornbeam.kernels.verdicts import MARGIN, beats, choose, offer, reset

# A twig is a node of at most `most_rows`, with its subtree. The one whose rows are copied has
# members `start` to `stop`. A copied row is `stride` lanes long. Numeric features fill the first
# `n_numbers`, and categories the others up to `n_lanes`. `n_adjacent` is as for `copy_row`.
TWIG = record_type(i8="most_rows stride n_adjacent n_numbers n_lanes start stop", b1="blanks")
_LANE_NUMBERS = np.arange(float(N_LANES))


class Twigged(NamedTuple):
    """`Binary`, where only nodes above the twigs are searched in the style `above`."""

    splits: Array
    varying: Array
    spans: Array
    ceilings: Array
    contenders: Array
    above: Any
    twig: Record
    cells: Cells
    """The table, with a column for each lane."""
    table_rows: Array
    """For each of the workspace's rows, its place in `cells`."""
    features: Array
    """The feature in each lane."""
    lanes: Array
    """The lane of each feature."""
    values: Array
    """The twig's cells, row after row."""
    place_of: Array
    """Where each of the workspace's rows starts in `values`."""
    places: Array
    """The same, for the members of the node in hand."""
    cuts: Array
    """For each attempt and lane, what `best_cuts` found: (2, 3, lanes)."""


@helper
def _copy_twig(style: Any, node: Record, members: Array) -> None:
    twig, cells, blanks = style.twig, style.cells, 0
    for i in range(len(members)):
        style.places[i] = style.table_rows[members[i].row]
    for lane in range(0, twig.n_lanes, N_LANES if twig.n_adjacent > 1 else 1):
        for i in range(len(members)):
            expect_cell(cells, lane, style.places[i])
    for i in range(len(members)):
        style.place_of[members[i].row] = start = twig.stride * i
        copy_row(cells, style.places[i], twig.n_adjacent, style.values[start:])
    for at in range(0, twig.stride * len(members), N_LANES):
        blanks |= bits(load(style.values, at) < np.inf) ^ (1 << N_LANES) - 1
    twig.start, twig.stop, twig.blanks = node.row_start, node.row_start + len(members), blanks != 0


@helper
def _take_up(style: Any, lists: Lists, node: Record) -> tuple[Array]:
    """The places of a node's members among the copied values."""
    members = held_by(lists, node)[0]
    if node.row_start < style.twig.start or node.row_start + len(members) > style.twig.stop:
        _copy_twig(style, node, members)
    for i in range(len(members)):
        style.places[i] = style.place_of[members[i].row]
    return (style.places[: len(members)],)


@helper
def _has_blanks(values: Array, places: Array) -> bool:
    found = False
    for i in range(len(places)):
        found |= np.isnan(values[places[i]])
    return found


@helper
def _offer_lane(style: Any, search: Record, places: Array, lane: int, best: Record) -> None:
    blanks = style.twig.blanks and _has_blanks(style.values[lane:], places)
    for attempt in range(1 + blanks):
        search.missing_branch = 1 - attempt if blanks else NONE
        found, size = style.cuts[attempt], (search.fewest, search.lightest)  # It is known to fit.
        offer(search, best, found[0, lane], size, (0.0, 0.0), (found[1, lane], found[2, lane]))


@helper
def _search_numbers(style: Any, measure: Any, rows: Rows, places: Array) -> tuple[int, float]:
    """List in `contenders` the numeric features that lead in turn. Gives their number and floor."""
    twig, search, cuts = style.twig, measure.search, style.cuts
    peak, n_lanes, n_found = spread(-np.inf), 0, 0
    perfect = search.loss - search.tolerance / 2  # What no later feature can beat.
    while n_lanes < twig.n_numbers and not bits(peak > perfect):
        for attempt in range(1 + twig.blanks):
            gains, below, above = best_cuts(measure, rows, style.values[n_lanes:], places, attempt)
            gains = where(load(_LANE_NUMBERS, 0) < twig.n_numbers - n_lanes, gains, -np.inf)
            store(cuts[attempt, 0], n_lanes, gains)
            store(cuts[attempt, 1], n_lanes, below)
            store(cuts[attempt, 2], n_lanes, above)
            peak = greater(gains, peak)
        n_lanes += N_LANES
    floor = lowest = greatest(peak) - MARGIN * search.tolerance
    for first in range(0, n_lanes, N_LANES):
        peaks = greater(load(cuts[0, 0], first), load(cuts[int(twig.blanks), 0], first))
        untried = bits(peaks > floor + search.tolerance)
        while untried:
            lane = first + trailing_zeros(untried)
            style.contenders[n_found] = j = style.features[lane]
            best = style.splits[j]
            reset(best, floor)
            _offer_lane(style, search, places, lane, best)
            n_found, floor = n_found + best.found, best.gain
            untried &= untried - 1 & bits(peaks > floor + search.tolerance)
    return n_found, lowest


@helper
def _group_levels(rows: Rows, values: Array, places: Array, stats: Array, codes: Array) -> int:
    """`lists.group_levels`, for values in any order."""
    n_levels, code = 0, np.inf
    for i in range(len(places)):
        code = values[places[i]] if values[places[i]] < code else code
    while True:  # With no code left, a last turn takes the blanks.
        n_rows, weight, signal, following, last = 0, 0.0, 0.0, np.inf, code == np.inf
        for i in range(len(places)):
            value = values[places[i]]
            own = (value == code) | (np.isnan(value) & last)
            n_rows, weight = n_rows + own, weight + rows.weight[i] * own
            signal += rows.signal[i] * own
            following = value if (value > code) & (value < following) else following
        group = stats[n_levels]
        group[ROWS], group[WEIGHT], group[SLOTS] = n_rows, weight, signal
        if last:
            return n_levels
        codes[n_levels], n_levels, code = code, n_levels + 1, following


@variant(find_split, Twigged)
def _find_split(
    style: Any, measure: Any, rows: Rows, groups: Groups, lists: Lists, grown: Any, index: int
) -> int:
    if grown.nodes[index].n_rows > style.twig.most_rows:
        return find_split(style.above, measure, rows, groups, lists, grown, index)
    (places,), search = _take_up(style, lists, grown.nodes[index]), measure.search
    n_found, floor = _search_numbers(style, measure, rows, places)
    for lane in range(style.twig.n_numbers, style.twig.n_lanes):
        values, j = style.values[lane:], style.features[lane]
        feature, best = lists.features[j], style.splits[j]
        codes = groups.chosen.code[feature.level_start :]
        for earlier in style.contenders[: count_below(style.contenders[:n_found], j)]:
            gain = style.splits[earlier].gain
            floor = gain if beats(search, gain, floor) else floor
        if not beats(search, search.loss, floor):  # A perfect split cannot be beaten.
            break
        reset(best, floor)
        n_levels = _group_levels(rows, values, places, groups.stats, codes)
        best_subset(measure, rows.sums, groups, feature, n_levels, best, 0)
        if best.found:
            n_found = enlist(style.contenders, n_found, j)
    return choose(measure.rules, search, style.splits, style.contenders[:n_found], -np.inf)


@variant(route_rows, Twigged)
def _route_rows(
    style: Any, lists: Lists, node: Record, levels: LevelTable, missing: int, moves: Array
) -> int:
    if node.n_rows > style.twig.most_rows:
        return route_rows(style.above, lists, node, levels, missing, moves)
    (places,), total, blanks = _take_up(style, lists, node), 0, False
    values = style.values[style.lanes[node.feature] :]
    for i in range(len(places)):
        moves[i] = branch = branch_of(values[places[i]], node, levels, missing)
        total, blanks = total + branch, blanks | np.isnan(values[places[i]])
    node.saw_missing = blanks
    return total


@variant(copy_entries, Twigged)
def _copy_entries(
    style: Any, entries: Array, moves: Array, children: Array, n_spread: int, out: Array
) -> None:
    if max(children[0].n_rows, children[1].n_rows) > style.twig.most_rows:
        copy_to_two(entries, moves, children, out)
