"""Finds a large node's exact best split from bucket counts, opening only the buckets that matter."""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.ceilings import ceiling, own_loss
from hornbeam.kernels.compiler import generic, helper, kernel, variant
from hornbeam.kernels.counting import CLOSED, LOSS, ONE_VALUE, OPENED, PLAIN_LOSS
from hornbeam.kernels.cuts import offer_side, scan
from hornbeam.kernels.impurity import Numbers, can_stand_alone, combine, cost
from hornbeam.kernels.lists import blank_sides
from hornbeam.kernels.records import ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.sorting import value_at
from hornbeam.kernels.subsets import Groups, best_subset
from hornbeam.kernels.targets import BLANK, LEFT, RIGHT, TOTAL, Rows, centre_on, focus, name_slots
from hornbeam.kernels.verdicts import (
    adopt,
    choose,
    fits,
    open_search,
    reset,
    start_child,
    stop_reason,
)

# Splits this many tolerances short of the best edge still compete, so that ties fall as they do
# when every cut is tried.
_MARGIN = 64


@generic
def _summarise_totals(measure: Any, rows: Rows, totals: Array, summary: Array) -> float:
    for k in range(len(summary)):
        summary[k] = totals[SLOTS + k]
    return name_slots(measure, rows, summary)


@variant(_summarise_totals, Numbers)
def _summarise_moments(measure: Any, rows: Rows, totals: Array, summary: Array) -> float:
    rows.sums[TOTAL, SLOTS] = totals[SLOTS]
    centre_on(measure, summary)
    measure.search.plain_loss = totals[PLAIN_LOSS]
    return totals[LOSS]  # type: ignore[no-any-return]


@kernel
def describe(measure: Any, rows: Rows, node: Record, totals: Array, summary: Array) -> None:
    """Open the search at a node from its totals. For numbers, `summary` holds their centre."""
    total = rows.sums[TOTAL]
    total[ROWS], total[WEIGHT], node.n_rows = totals[ROWS], totals[WEIGHT], totals[ROWS]
    open_search(measure, node, total, _summarise_totals(measure, rows, totals, summary))
    if not node.forced:
        node.stop = stop_reason(measure.rules, measure.search, node)


@helper
def _passes(search: Record, sums: Array, counts: Array) -> int:
    """Note a feature's blanks. Gives the number of sides that they can take."""
    combine(sums[BLANK], counts[0], 0.0, counts[0], search.width)
    return 2 if counts[0, ROWS] else 1


@helper
def _best_edge(measure: Any, sums: Array, counts: Array, ceilings: Array) -> float:
    """The best allowed gain between two buckets. Also fills in a cheap ceiling for each bucket."""
    search, left, right, best = measure.search, sums[LEFT], sums[RIGHT], -np.inf
    for attempt in range(_passes(search, sums, counts)):
        blank_sides(search, sums, attempt)
        before = cost(measure, left)
        for b in range(1, len(counts)):
            if counts[b, ROWS]:
                combine(left, left, 1.0, counts[b], search.width)
                combine(right, sums[TOTAL], -1.0, left, search.width)
                after = cost(measure, right)
                # Adding rows never lowers a side's loss, so leaving the bucket out gives a ceiling.
                most = search.cost - before - after + own_loss(measure, counts[b])
                ceilings[b], before = max(ceilings[b], most), cost(measure, left)
                if search.cost - before - after > best and fits(search, left[ROWS], left[WEIGHT]):
                    defined = can_stand_alone(measure, left) and can_stand_alone(measure, right)
                    best = search.cost - before - after if defined else best
    return best


@helper
def _mark_live(
    measure: Any,
    sums: Array,
    counts: Array,
    only: Array,
    ceilings: Array,
    floor: float,
    live: Array,
) -> int:
    """Mark the buckets that could hold or border the best cut. Counts the cells to collect."""
    search, n_cells, last = measure.search, 0, 0
    for b in range(1, len(counts)):
        last = b if ceilings[b] >= floor else last
    for attempt in range(_passes(search, sums, counts)):
        blank_sides(search, sums, attempt)
        for b in range(1, last + 1):
            undecided = counts[b, ROWS] and live[b] == CLOSED and ceilings[b] >= floor
            if undecided and not np.isnan(only[b]):
                live[b] = ONE_VALUE
            elif undecided and not ceiling(measure, sums, counts[b]) < floor:
                live[b] = OPENED
                n_cells += int(counts[b, ROWS])
            combine(sums[LEFT], sums[LEFT], 1.0, counts[b], search.width)
    return n_cells


@helper
def _buckets(feature: Record) -> slice:
    return slice(feature.bucket_start, feature.bucket_start + feature.n_buckets)


@kernel
def survey_levels(
    measure: Any, sums: Array, groups: Groups, features: Array, counts: Array, splits: Array
) -> None:
    """Find the best subset of each category. Its buckets are its levels, so none is opened."""
    floor, width = -np.inf, measure.search.width
    for j in range(len(features)):
        feature, n_levels = features[j], 0
        if feature.n_levels:
            levels = counts[_buckets(feature)]
            for code in range(feature.n_levels):
                if levels[code + 1, ROWS]:
                    combine(groups.stats[n_levels], levels[code + 1], 0.0, levels[0], width)
                    groups.chosen.code[feature.level_start + n_levels] = code
                    n_levels += 1
            combine(groups.stats[n_levels], levels[0], 0.0, levels[0], width)
            reset(splits[j], floor)
            best_subset(measure, sums, groups, feature, n_levels, splits[j], 0)
            floor = splits[j].gain if splits[j].found else floor


@kernel
def survey_numbers(
    measure: Any,
    sums: Array,
    features: Array,
    counts: Array,
    only: Array,
    splits: Array,
    ceilings: Array,
    live: Array,
) -> None:
    """Mark the live buckets, and set each numeric feature's `stop` to its number of opened cells.

    `only` holds the one value that a bucket can hold, or NaN. `ceilings` comes as minus infinity.
    """
    floor = -np.inf
    for j in range(len(features)):
        feature = features[j]
        if not feature.n_levels:
            own = _buckets(feature)
            floor = max(floor, _best_edge(measure, sums, counts[own], ceilings[own]))
        elif splits[j].found:
            floor = max(floor, splits[j].gain)
    floor -= _MARGIN * measure.search.tolerance
    for j in range(len(features)):
        feature = features[j]
        if not feature.n_levels:
            reset(splits[j], floor)
            own = _buckets(feature)
            feature.stop = _mark_live(
                measure, sums, counts[own], only[own], ceilings[own], floor, live[own]
            )


@helper
def _settle_feature(
    measure: Any,
    rows: Rows,
    counts: Array,
    only: Array,
    live: Array,
    entries: Array,
    values: Array,
    best: Record,
) -> None:
    search, sums = measure.search, rows.sums
    for attempt in range(_passes(search, sums, counts)):
        last, start = blank_sides(search, sums, attempt), 0
        for b in range(1, len(counts)):
            beyond, stop = last, start + int(counts[b, ROWS]) * (live[b] == OPENED)
            if live[b] != CLOSED:
                for after in range(b + 1, len(counts)):
                    if counts[after, ROWS]:  # If it is closed, no cut beside it can win.
                        opened = live[after] == OPENED
                        beyond = value_at(values, entries[stop]) if opened else only[after]
                        break
            if live[b] == OPENED:
                scan(measure, rows, entries[start:stop], values, beyond, best)
            combine(sums[LEFT], sums[LEFT], 1.0, counts[b], search.width)
            if live[b] == ONE_VALUE and only[b] < beyond:
                offer_side(measure, sums, sums[LEFT], best, (only[b], beyond))
            start = stop


@kernel
def settle(
    measure: Any,
    rows: Rows,
    features: Array,
    buckets: tuple[Array, Array, Array],
    cells: tuple[Array, Array, Array, Array],
    members: Array,
    splits: Array,
) -> None:
    """Try the cuts in and beside these features' live buckets.

    `buckets` is counts, only values and states; `cells` is entries, values, targets and weights.
    """
    (counts, only, live), (entries, values, targets, weights) = buckets, cells
    for j in range(len(features)):
        feature = features[j]
        n_cells = feature.stop - feature.start
        for i in range(n_cells):
            members[i].row, rows.weight[i] = feature.start + i, weights[feature.start + i]
        focus(measure, rows, members[:n_cells], targets)
        own = _buckets(feature)
        listed, best = entries[feature.start : feature.stop], splits[feature.column]
        _settle_feature(measure, rows, counts[own], only[own], live[own], listed, values, best)


@kernel
def decide(measure: Any, node: Record, splits: Array, listed: Array) -> None:
    winner = choose(measure.rules, measure.search, splits, listed, -np.inf)
    adopt(measure.rules, measure.search, node, winner, splits)


@kernel
def start_children(parent: Record, children: Array) -> None:
    for branch in range(len(children)):
        start_child(children[branch], parent, branch, 0)
