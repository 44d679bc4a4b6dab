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
    held_by,
)
from hornbeam.kernels.records import ROWS, Record
from hornbeam.kernels.screening import has_figure, screen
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
    varying: Array
    """The features that vary at the node in hand."""
    spans: Array
    """Where each one's entries start and stop."""
    ceilings: Array
    """The most that each could gain, where the node was screened."""
    contenders: Array
    """The features for which the search found a split."""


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
def least_gain(style: Any, measure: Any, features: Array, contenders: Array) -> float:
    """The gain that a feature needs in order to compete."""
    return -np.inf


@generic
def shortlist(style: Any, measure: Any, rows: Rows, lists: Lists, grown: Any, index: int) -> float:
    """Add to the varying features those without lists that could win. Gives a floor on the gain."""
    return -np.inf


@helper
def enlist(features: Array, count: int, feature: int) -> int:
    """Put a feature in its place among `count` rising ones. Gives their new number."""
    at = count
    while at and features[at - 1] > feature:
        features[at], at = features[at - 1], at - 1
    features[at] = feature
    return count + 1


@generic
def find_split(
    style: Any, measure: Any, rows: Rows, groups: Groups, lists: Lists, grown: Any, index: int
) -> int:
    """Search a node's varying features, in order of column. Gives the winner, or NONE."""
    search, rules, values, node = measure.search, measure.rules, lists.values, grown.nodes[index]
    floor, count = shortlist(style, measure, rows, lists, grown, index), grown.state.n_varying
    members, entries = held_by(lists, node)
    seed, wanted = scramble(node.path, rules.seed), min(rules.max_features, count)
    only_the_best, n_found = not (rules.every_feature or rules.by_ratio), 0
    all_cuts = wanted == count and not rules.random_cuts
    screened = only_the_best and all_cuts and search.n_rows > 2 and has_figure(measure)
    if screened:
        floor = max(floor, screen(style, measure, rows, lists, entries, count))
    # If the features drawn have no split, or none has one above the floor, all are tried afresh.
    for _ in range(2 if screened or wanted < count else 1):
        for i in range(count):
            j = style.varying[i]
            if wanted < count - i and uniform(~seed, j) * (count - i) >= wanted:
                continue
            wanted -= 1
            if screened and not beats(search, style.ceilings[i], floor):
                continue
            feature, best = lists.features[j], style.splits[j]
            listed = entries[style.spans[j, 0] : style.spans[j, 1]]
            n_known = count_up_to(listed, values, np.inf) if feature.has_blanks else len(listed)
            tally(search, rows, listed[n_known:], rows.sums[BLANK])
            reset(best, floor)
            search_feature(
                style,
                measure,
                rows,
                groups,
                feature,
                listed[:n_known],
                values,
                members,
                best,
                seed ^ j,
            )
            style.contenders[n_found] = j
            n_found += best.found
            if best.found and only_the_best:
                floor = best.gain
                if not beats(search, search.loss, floor):  # A perfect split cannot be beaten.
                    break
        if n_found:
            break
        wanted, floor = count, -np.inf
    contenders = style.contenders[:n_found]
    search.least_gain = least_gain(style, measure, lists.features, contenders)
    return choose(rules, search, style.splits, contenders, search.least_gain)
