"""Where a node tries only a few of many features, lists just those, from the table itself."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import Cells, cell
from hornbeam.kernels.compiler import helper, variant
from hornbeam.kernels.division import route_rows
from hornbeam.kernels.examination import search_feature, shortlist
from hornbeam.kernels.impurity import combine
from hornbeam.kernels.lists import Lists, blank_sides, count_up_to, drawn, held_by, offer_drawn
from hornbeam.kernels.records import Record
from hornbeam.kernels.routing import LevelTable, branch_of
from hornbeam.kernels.sorting import pack, unpack
from hornbeam.kernels.subsets import Groups
from hornbeam.kernels.targets import BLANK, KNOWN, LEFT, Rows, focus, tally


class OnDemand(NamedTuple):
    """`Binary`, where no feature keeps a list."""

    splits: Array
    varying: Array
    spans: Array
    ceilings: Array
    contenders: Array
    cells: Cells
    table_rows: Array
    """For each of the workspace's rows, its place in `cells`."""
    listed: Array
    """One feature record, for the list in hand."""
    values: Array
    """(2, rows): room for that list's values, and a spare."""
    entries: Array
    stops: Array
    """Room for the parts that a sort has still to do."""


_search_list = helper(search_feature)


@helper
def _value(style: Any, feature: int, member: Record) -> float:
    return cell(style.cells, feature, style.table_rows[member.row])


@variant(shortlist, OnDemand)
def _find_varying(
    style: Any, measure: Any, rows: Rows, lists: Lists, grown: Any, index: int
) -> float:
    members, count = held_by(lists, grown.nodes[index])[0], 0
    focus(measure, rows, members, lists.targets)
    for j in range(len(lists.features)):
        first = _value(style, j, members[0])
        for i in range(1, len(members)):
            value = _value(style, j, members[i])
            if value != first and not (np.isnan(value) and np.isnan(first)):
                style.varying[count], count = j, count + 1
                break
    grown.state.n_varying = count
    return -np.inf


@helper
def _quicksort(keys: Array, stops: Array, seed: int) -> None:
    """Sort distinct integers, without a jump to mispredict but in the shortest parts."""
    start, depth, stops[0] = 0, 0, len(keys)
    while depth >= 0:
        part = keys[start : stops[depth]]
        if len(part) > 8 and depth + 1 < len(stops):
            seed = seed * 0x5851F42D4C957F2D + 1
            pivot, n_less = part[(seed >> 32 & 0x7FFFFFFF) * len(part) >> 31], 0
            for i in range(len(part)):
                key = part[i]
                part[i], part[np.uint64(n_less)] = part[np.uint64(n_less)], key
                n_less += key < pivot
            depth += 1
            stops[depth] = start + n_less
            continue
        for i in range(1, len(part)):
            key = part[i]
            for at in range(i, 0, -1):
                before = part[np.uint64(at - 1)]
                part[np.uint64(at)], key = max(before, key), min(before, key)
            part[0] = key
        start, depth = stops[depth], depth - 1


@helper
def _draw_cut(
    measure: Any, rows: Rows, values: Array, places: Array, best: Record, seed: int
) -> None:
    """`lists.draw_cut`, for values in any order."""
    search, sums, low, high, n_blank = measure.search, rows.sums, np.inf, -np.inf, 0
    for i in range(len(values)):
        value, places[np.uint64(n_blank)] = values[i], i
        low, high = value if value < low else low, value if value > high else high
        n_blank += np.isnan(value)
    tally(search, rows, places[:n_blank], sums[BLANK])
    (threshold, attempt), below, above, n_left = drawn(low, high, seed), low, high, 0
    for i in range(len(values)):
        value, places[np.uint64(n_left)] = values[i], i
        on_left = value if value <= threshold else low
        on_right = value if value > threshold else high
        below = on_left if on_left > below else below
        above = on_right if on_right < above else above
        n_left += value <= threshold
    last = blank_sides(search, sums, attempt)
    tally(search, rows, places[:n_left], sums[KNOWN])
    combine(sums[LEFT], sums[LEFT], 1.0, sums[KNOWN], search.width)
    offer_drawn(measure, sums, best, (below, above if low < high else last), threshold)


@variant(search_feature, OnDemand)
def _list_and_search(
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
    own, entries = style.values[0, : len(members)], style.entries[: len(members)]
    for i in range(len(members)):
        own[i] = _value(style, feature.column, members[i])
    if measure.rules.random_cuts and not feature.n_levels:
        measure.search.direction = feature.direction
        _draw_cut(measure, rows, own, entries, best, seed)
        return
    style.listed[0].stop, style.listed[0].complete = len(members), True
    lossy = pack(style.listed, own, entries, 0)
    _quicksort(entries, style.stops, seed)
    unpack(style.listed, own, entries, entries, style.values[1], lossy)
    n_known = count_up_to(entries, own, np.inf)
    tally(measure.search, rows, entries[n_known:], rows.sums[BLANK])
    _search_list(style, measure, rows, groups, feature, entries[:n_known], own, members, best, seed)


@variant(route_rows, OnDemand)
def _route_by_cells(
    style: Any, lists: Lists, node: Record, levels: LevelTable, missing: int, moves: Array
) -> int:
    members, total, blanks = held_by(lists, node)[0], 0, False
    for i in range(len(members)):
        value = _value(style, node.feature, members[i])
        moves[i] = branch = branch_of(value, node, levels, missing)
        total, blanks = total + branch, blanks | np.isnan(value)
    node.saw_missing = blanks
    return total
