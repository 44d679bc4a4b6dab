"""Finds a large node's exact best split from counts, opening only the buckets that matter."""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, kernel
from hornbeam.kernels.counting import CLOSED, ONE_VALUE, OPENED, Top
from hornbeam.kernels.cuts import offer_side, scan
from hornbeam.kernels.edges import best_edge, mark_live, passes, take_in
from hornbeam.kernels.impurity import combine
from hornbeam.kernels.large_nodes import Survey, open_node
from hornbeam.kernels.lists import blank_sides
from hornbeam.kernels.records import LOW_HALF, NONE, ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.routing import LevelTable
from hornbeam.kernels.sorting import value_at
from hornbeam.kernels.subsets import Groups, best_subset
from hornbeam.kernels.targets import LEFT, Rows, focus
from hornbeam.kernels.verdicts import MARGIN, reset


@helper
def _by_slot(measure: Any, summary: Array, counts: Array, room: Array) -> tuple[Array]:
    """Counts with only the classes that the node has, as `name_slots` numbers them."""
    if measure.search.width == SLOTS + len(summary):
        return (counts,)
    for b in range(len(counts)):
        room[b, ROWS], room[b, WEIGHT], slot = counts[b, ROWS], counts[b, WEIGHT], SLOTS
        for k in range(len(summary)):
            room[b, slot] = counts[b, SLOTS + k]
            slot += summary[k] > 0
    return (room[: len(counts)],)


@helper
def _buckets(feature: Record) -> slice:
    return slice(feature.bucket_start, feature.bucket_start + feature.n_buckets)


@kernel
def survey_levels(
    measure: Any, rows: Rows, groups: Groups, top: Top, survey: Survey, room: Array, part: Array
) -> None:
    """Find the best subset of each category. Its buckets are its levels, so none is opened."""
    for i in part:
        open_node(measure, rows, top, survey.nodes[i])
        floor, width, summary = -np.inf, measure.search.width, top.summaries[survey.nodes[i]]
        chosen = LevelTable(survey.chosen.code[i], survey.chosen.branch[i])
        own = Groups(groups.stats, groups.key, groups.order, groups.merged, groups.partial, chosen)
        for j in range(len(survey.features)):
            feature, best, n_levels = survey.features[j], survey.splits[i, j], 0
            if not feature.n_levels:
                continue
            (levels,) = _by_slot(measure, summary, survey.counts[i, _buckets(feature)], room)
            for code in range(feature.n_levels):
                if levels[code + 1, ROWS]:
                    combine(own.stats[n_levels], levels[code + 1], 0.0, levels[0], width)
                    chosen.code[feature.level_start + n_levels] = code
                    n_levels += 1
            combine(own.stats[n_levels], levels[0], 0.0, levels[0], width)
            reset(best, floor)
            best_subset(measure, rows.sums, own, feature, n_levels, best, 0)
            floor = best.gain if best.found else floor


@kernel
def survey_numbers(
    measure: Any, rows: Rows, top: Top, survey: Survey, room: Array, ceilings: Array, part: Array
) -> None:
    """Mark the live buckets of each numeric feature, after `survey_levels`."""
    for i in part:
        open_node(measure, rows, top, survey.nodes[i])
        floor, summary = -np.inf, top.summaries[survey.nodes[i]]
        for j in range(len(survey.features)):
            own = _buckets(survey.features[j])
            if not survey.features[j].n_levels:
                (counts,) = _by_slot(measure, summary, survey.counts[i, own], room)
                floor = best_edge(measure, rows.sums, counts, ceilings[own], floor)
            elif survey.splits[i, j].found:
                floor = max(floor, survey.splits[i, j].gain)
        floor -= MARGIN * measure.search.tolerance
        for j in range(len(survey.features)):
            own, survey.n_opened[i, j] = _buckets(survey.features[j]), NONE
            if not survey.features[j].n_levels:
                reset(survey.splits[i, j], floor)
                bounds, sizes, last = ceilings[own], survey.counts[i, own], own.stop - own.start - 1
                while last and not (bounds[np.uint32(last)] >= floor and sizes[last, ROWS]):
                    last -= 1
                if last:
                    own = slice(own.start, own.start + last + 1)
                    (counts,) = _by_slot(measure, summary, survey.counts[i, own], room)
                    only, live = survey.only[own], survey.live[i, own]
                    survey.n_opened[i, j] = mark_live(
                        measure, rows.sums, counts, only, bounds, floor, live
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
    for attempt in range(passes(search, sums, counts)):
        last, start, taken = blank_sides(search, sums, attempt), 0, 1
        for b in range(1, len(counts)):
            if live[np.uint64(b)] == CLOSED:
                continue
            beyond, stop = last, start + int(counts[b, ROWS]) * (live[b] == OPENED)
            for after in range(b + 1, len(counts)):
                if counts[after, ROWS]:  # If closed, it is one value or no cut wins here.
                    opened = live[after] == OPENED
                    beyond = value_at(values, entries[stop]) if opened else only[after]
                    break
            through = b + (live[b] == ONE_VALUE)
            take_in(sums[LEFT], counts, taken, through, search.width)
            if live[b] == OPENED:
                scan(measure, rows, entries[start:stop], values, beyond, best)
            elif only[b] < beyond:
                offer_side(measure, sums, sums[LEFT], best, (only[b], beyond))
            start, taken = stop, through


@kernel
def settle(
    measure: Any,
    rows: Rows,
    top: Top,
    survey: Survey,
    lists: Array,
    cells: tuple[Array, Array, Array, Array],
    room: tuple[Array, Array],
) -> None:
    """Try the cuts in and beside the live buckets of these lists: each a feature at its `owner`.

    `cells` is the lists' entries, values, targets and weights. `room` is for counts and members.
    """
    (entries, values, targets, weights), members, opened = cells, room[1], NONE
    for feature in lists:
        i, n_cells, own = feature.owner, feature.stop - feature.start, _buckets(feature)
        if i != opened:
            open_node(measure, rows, top, survey.nodes[i])
            opened = i
        listed, best = entries[feature.start : feature.stop], survey.splits[i, feature.column]
        for at in range(n_cells):  # Numbered in sorted order, so that the scan reads straight on.
            members[at].row = feature.start + (listed[at] & LOW_HALF)
            listed[at] = listed[at] & ~LOW_HALF | at
        for at in range(n_cells if len(weights) else 0):
            rows.weight[at] = weights[members[at].row]
        focus(measure, rows, members[:n_cells], targets)
        (counts,) = _by_slot(
            measure, top.summaries[survey.nodes[i]], survey.counts[i, own], room[0]
        )
        _settle_feature(
            measure, rows, counts, survey.only[own], survey.live[i, own], listed, values, best
        )
