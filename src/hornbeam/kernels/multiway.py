"""ID3 and C4.5: a branch per category, and splits judged on the rows whose value is known."""

import math
from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, variant
from hornbeam.kernels.cuts import scan
from hornbeam.kernels.examination import least_gain, search_feature
from hornbeam.kernels.impurity import aim, clear, combine, cost, information
from hornbeam.kernels.lists import group_levels
from hornbeam.kernels.records import LOW_HALF, NONE, ROWS, WEIGHT, Record
from hornbeam.kernels.screening import screen
from hornbeam.kernels.subsets import Groups
from hornbeam.kernels.targets import BLANK, KNOWN, LEFT, TOTAL, Rows
from hornbeam.kernels.verdicts import C45_ROUNDING, beats, binary_information

MOST_COPIES = 1000
"""A split may make this many copies of rows with blanks, for each whole row at the node. Without a
bound, the work on columns with many categories would multiply by their number at every level."""


class Multiway(NamedTuple):
    """The arrays of `Binary`."""

    splits: Array
    varying: Array
    spans: Array
    ceilings: Array
    contenders: Array


@helper
def _sum_of_shares(members: Array, entries: Array) -> float:
    n_rows = 0.0
    for i in range(len(entries)):
        n_rows += members[entries[i] & LOW_HALF].share
    return n_rows


@helper
def _limit_cuts(measure: Any, weights: Array, members: Array, known: Array) -> int:
    """Confine the search to cuts with enough on both sides, in fractional rows. Counts them."""
    search, rules = measure.search, measure.rules
    least_weight, least_rows = search.lightest, rules.min_rows_leaf - 1e-9
    if rules.c45:
        tenth = 0.1 * search.weight / rules.max_classes
        least_weight = max(rules.min_cases, min(tenth, 25.0)) - C45_ROUNDING
    known_rows, n_rows, weight, n_cuts = _sum_of_shares(members, known), 0.0, 0.0, 0
    for i in range(len(known) - 1):
        n_rows += members[known[i] & LOW_HALF].share
        weight += weights[known[i] & LOW_HALF]
        if (
            (known[i] ^ known[i + 1]) >> 32
            and min(weight, search.weight - weight) >= least_weight
            and min(n_rows, known_rows - n_rows) >= least_rows
        ):
            search.fewest = search.fewest if n_cuts else i + 1
            search.most, n_cuts = i + 1, n_cuts + 1
    return n_cuts


@helper
def _levels_fit(measure: Any, stats: Array, members: Array, known: Array) -> bool:
    """Whether each level present is large enough for a leaf. A limit of 1 lets a fraction pass."""
    least_rows = measure.rules.min_rows_leaf
    for g in range(len(stats)):
        level, known = known[: int(stats[g, ROWS])], known[int(stats[g, ROWS]) :]
        if stats[g, WEIGHT] < measure.search.lightest:
            return False
        if least_rows > 1 and _sum_of_shares(members, level) < least_rows - 1e-9:
            return False
    return True


@helper
def _branch_per_level(
    measure: Any, groups: Groups, feature: Record, n_present: int, whole: float, best: Record
) -> None:
    search, rules = measure.search, measure.rules
    gain, spread, n_sizeable = search.cost, 0.0, 0
    for g in range(n_present):
        stats = groups.stats[g]
        n_sizeable += not rules.c45 or stats[WEIGHT] >= rules.min_cases - C45_ROUNDING
        gain -= cost(measure, stats)
        spread += information(stats[WEIGHT], whole)
    if n_sizeable >= 2 and beats(search, gain, best.gain):
        best.gain, best.information, best.found = gain, spread, True
        best.threshold = best.below = best.above = np.nan
        best.n_listed = feature.n_levels
        for code in range(feature.n_levels):
            groups.chosen.code[feature.level_start + code] = code
            groups.chosen.branch[feature.level_start + code] = code


@variant(search_feature, Multiway)
def _search_known_rows(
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
    search, rules, sums = measure.search, measure.rules, rows.sums
    whole, n_blank = sums[TOTAL, WEIGHT], sums[BLANK, ROWS]
    most_branches = MOST_COPIES * sums[TOTAL, ROWS] / n_blank if n_blank else np.inf
    combine(sums[KNOWN], sums[TOTAL], 0.0, sums[TOTAL], search.width)
    combine(sums[TOTAL], sums[TOTAL], -1.0, sums[BLANK], search.width)
    aim(measure, sums[TOTAL])
    n_cuts = 0 if feature.n_levels else _limit_cuts(measure, rows.weight, members, known)
    if feature.n_levels:
        n_present = group_levels(search, rows, known, values, groups, feature)
        fit = _levels_fit(measure, groups.stats[:n_present], members, known)
        if fit and n_present <= most_branches:
            _branch_per_level(measure, groups, feature, n_present, whole, best)
    elif n_cuts and most_branches >= 2:
        clear(sums[LEFT], search.width)
        scan(measure, rows, known, values, np.nan, best)
        binary_information(search, best, whole)
        if rules.c45:
            best.penalty = math.log2(n_cuts)
            best.gain -= best.penalty
            best.found = best.found and beats(search, best.gain, 0.0)
    best.information += information(sums[BLANK, WEIGHT], whole)
    best.missing_branch = NONE
    if not rules.c45 and n_blank:  # Copying blanks into every branch must buy something.
        best.found = best.found and beats(search, best.gain, 0.0)
    combine(sums[TOTAL], sums[KNOWN], 0.0, sums[KNOWN], search.width)
    aim(measure, sums[TOTAL])


@variant(screen, Multiway)
def _no_floor(
    style: Any, measure: Any, rows: Rows, lists: Any, entries: Array, count: int
) -> float:
    return -np.inf  # Entropy is never screened, so this only spares compiling the sweep.


@variant(least_gain, Multiway)
def _average_gain(style: Any, measure: Any, features: Array, contenders: Array) -> float:
    """C4.5 compares ratios only among splits of at least average gain, and needs some gain."""
    if not measure.rules.c45:
        return -np.inf
    gains, count = 0.0, 0
    for j in contenders:
        if features[j].averaged:
            gains, count = gains + style.splits[j].gain, count + 1
    if count == 0:
        return np.inf
    return max(gains / count - 1e-3 * measure.search.weight, measure.search.tolerance)
