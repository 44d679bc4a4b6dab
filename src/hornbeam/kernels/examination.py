"""Examines one node of a workspace: summarises it, and finds its best split if it may have one."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import generic, helper
from hornbeam.kernels.lists import (
    Lists,
    best_cut,
    count_up_to,
    draw_cut,
    group_levels,
    is_constant,
    next_list,
)
from hornbeam.kernels.records import ROWS, Record
from hornbeam.kernels.subsets import Groups, best_subset
from hornbeam.kernels.targets import BLANK, Rows, tally
from hornbeam.kernels.verdicts import (
    beats,
    binary_information,
    choose,
    reset,
    scramble,
    uniform,
)


class Binary(NamedTuple):
    """CART: two branches, and blanks take one of them. The arrays have an item per feature."""

    splits: Array
    listed: Array
    """The features that vary at the node; then the ones that were searched."""
    spans: Array
    """Where each listed feature's entries start and stop."""


@helper
def _list_features(style: Any, features: Array, entries: Array, n_rows: int) -> int:
    count = start = feature = 0
    while start < len(entries):
        feature, stop = next_list(features, entries, start, feature, n_rows)
        if not is_constant(entries[start:stop], n_rows):
            style.listed[count] = feature
            style.spans[feature, 0], style.spans[feature, 1] = start, stop
            count += 1
        start = stop
    return count


@generic
def search_feature(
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
    """Fill `best` from a feature's entries that are not blank. `sums[BLANK]` holds the others."""
    search = measure.search
    implicit = feature.implicit if len(known) + rows.sums[BLANK, ROWS] < len(members) else np.nan
    search.direction = feature.direction
    if feature.n_levels:
        n_levels = group_levels(search, rows, known, values, groups, feature)
        best_subset(measure, rows.sums, groups, feature, n_levels, best, seed)
    elif measure.rules.random_cuts:
        draw_cut(measure, rows, known, values, implicit, best, seed)
    else:
        best_cut(measure, rows, known, values, implicit, best)
    if best.found and measure.rules.by_ratio:
        binary_information(search, best, search.weight)


@generic
def least_gain(style: Any, measure: Any, features: Array, listed: Array) -> float:
    """The gain that a feature needs in order to compete."""
    return -np.inf


@helper
def find_split(
    style: Any, measure: Any, rows: Rows, groups: Groups, lists: Lists, node: Record, members: Array
) -> int:
    """Search the features, in order of column. Gives the winner, or NONE."""
    search, rules, values = measure.search, measure.rules, lists.values
    entries = lists.entries[node.side, node.entry_start : node.entry_start + node.n_entries]
    count = _list_features(style, lists.features, entries, node.n_rows)
    seed, wanted = scramble(node.path, rules.seed), min(rules.max_features, count)
    floor, found, n_searched = -np.inf, False, count
    # If none of the features drawn can split the node, all are tried.
    for _ in range(1 if wanted == count else 2):
        for i in range(count):
            j = style.listed[i]
            best = style.splits[j]
            reset(best, floor)
            if wanted < count - i and uniform(~seed, j) * (count - i) >= wanted:
                continue
            wanted -= 1
            listed = entries[style.spans[j, 0] : style.spans[j, 1]]
            n_known = (
                count_up_to(listed, values, np.inf) if lists.features[j].has_blanks else len(listed)
            )
            tally(search, rows, listed[n_known:], rows.sums[BLANK])
            feature, known = lists.features[j], listed[:n_known]
            search_feature(
                style, measure, rows, groups, feature, known, values, members, best, seed ^ j
            )
            found |= best.found
            if best.found and not (rules.every_feature or rules.by_ratio):
                floor = best.gain
                if not beats(search, search.loss, floor):  # A perfect split cannot be beaten.
                    n_searched = i + 1
                    break
        if found:
            break
        wanted = count
    searched = style.listed[:n_searched]
    search.least_gain = least_gain(style, measure, lists.features, searched)
    return choose(rules, search, style.splits, searched, search.least_gain)
