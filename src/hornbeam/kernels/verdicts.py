"""When a node stops, and which of two splits wins. Every phase of growth decides here."""

import math
from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels import records as r
from hornbeam.kernels.compiler import helper
from hornbeam.kernels.impurity import aim, information
from hornbeam.kernels.records import NONE, WEIGHT, Record
from hornbeam.kernels.routing import LevelTable

ROUNDING = 1e-13
MARGIN = 64
"""A floor on gains lies this many tolerances under the best in sight, so that ties fall as they do
when every cut is tried."""
C45_ROUNDING = 1e-6
"""Release 8 calls gains per case, ratios and weights equal when they are this close."""


@helper
def open_search(measure: Any, node: Record, total: Array, offset: float) -> None:
    """Ready the search at a node, and set its weight and impurity. Its loss is cost + `offset`."""
    search, rules = measure.search, measure.rules
    # A sum of n inexact terms can be n roundings out.
    rounding = ROUNDING if rules.exact_sums else ROUNDING + 2e-16 * node.n_rows
    weight = total[WEIGHT]
    search.least_weight = rounding * weight
    aim(measure, total)
    search.loss = max(search.cost + offset, 0.0)
    if rules.c45:
        search.tolerance = C45_ROUNDING * weight
    elif rules.criterion == r.ENTROPY:
        search.tolerance = rounding * weight * (1 + abs(math.log2(weight))) * rules.n_outputs
    else:
        # A light side's weight, found by subtraction, is out by a rounding of the whole weight.
        # Poisson multiplies that by the logarithm of the side's rate.
        slip = 1e-14 if rules.criterion == r.POISSON else 4e-16
        search.tolerance = rounding * offset + slip * weight * search.plain_loss
    search.low, search.high, search.direction = node.low, node.high, 0
    node.weight, node.impurity = weight, search.loss / weight / rules.n_outputs


@helper
def size_limit(rules: Record, depth: int, n_rows: float) -> int:
    """The limit, if any, that stops a node whatever its rows hold."""
    n_rows += 1e-9  # Fractions of rows may add up to just under a whole number.
    if depth >= rules.max_depth:
        return r.MAX_DEPTH
    if n_rows < rules.min_rows_split:
        return r.MIN_ROWS_SPLIT
    return r.MIN_ROWS_LEAF if n_rows < 2 * rules.min_rows_leaf else r.OPEN


@helper
def stop_reason(rules: Record, search: Record, node: Record) -> int:
    """Why the node is not worth a search, or OPEN."""
    if node.n_rows == 1 or search.loss <= search.tolerance:  # The first is known sooner.
        return r.PURE
    if rules.c45 and node.weight < 2 * rules.min_cases - C45_ROUNDING:
        return r.MIN_CASES
    if search.lightest > search.heaviest:
        return r.MIN_WEIGHT_LEAF
    return size_limit(rules, node.depth, search.n_rows)


@helper
def beats(search: Record, gain: float, rival: float) -> bool:
    """The tie rule: a later candidate wins only by more than rounding."""
    return gain > rival + search.tolerance


@helper
def fits(search: Record, n_rows: float, weight: float) -> bool:
    """Whether a left side of this size leaves both sides large enough."""
    return search.fewest <= n_rows <= search.most and search.lightest <= weight <= search.heaviest


@helper
def reset(best: Record, floor: float) -> None:
    """Start a feature's search. It need only report a split that beats `floor`."""
    best.gain, best.found, best.penalty, best.n_listed = floor, False, 0.0, 0


@helper
def offer(
    search: Record,
    best: Record,
    gain: float,
    left_size: tuple[float, float],
    side_values: tuple[float, float],
    gap: tuple[float, float],
) -> bool:
    """Keep a binary split if it is allowed and is its feature's best so far."""
    below, above = gap
    # The second pass, with blanks on the left, comes to low thresholds again.
    tied_lower = best.found and below < best.below and not beats(search, best.gain, gain)
    if not (beats(search, gain, best.gain) or tied_lower) or not fits(search, *left_size):
        return False
    if search.direction:
        lesser, greater = side_values if search.direction > 0 else side_values[::-1]
        if not search.low <= lesser <= greater <= search.high:
            return False
        best.middle = lesser / 2 + greater / 2
    halfway = below / 2 + above / 2
    best.threshold = below if halfway == above < np.inf else halfway
    best.gain, best.below, best.above, best.found = gain, below, above, True
    best.missing_branch, best.information = search.missing_branch, left_size[1]
    return True


@helper
def binary_information(search: Record, best: Record, whole: float) -> None:
    """Turn the left weight that `offer` noted into the split's intrinsic value."""
    left = best.information
    best.information = information(left, whole) + information(search.weight - left, whole)


@helper
def choose(rules: Record, search: Record, splits: Array, listed: Array, least_gain: float) -> int:
    """The winner among the listed features: by gain, or by ratio among those of enough gain."""
    winner, best = NONE, -np.inf
    for feature in listed:
        split = splits[feature]
        if split.found and split.gain >= least_gain:
            score = split.gain
            if rules.by_ratio:
                score *= search.weight / max(split.information, search.least_weight)
            if beats(search, score, best):
                winner, best = feature, score
    return winner


@helper
def adopt(rules: Record, search: Record, node: Record, feature: int, splits: Array) -> None:
    """Give the node its winning split, or the reason why it has none."""
    if feature == NONE:
        node.stop = r.NO_SPLIT
        return
    split = splits[feature]
    if beats(search, rules.min_gain, split.gain):
        node.stop = r.MIN_GAIN
        return
    node.feature, node.gain, node.threshold = feature, split.gain, split.threshold
    node.below, node.above, node.middle = split.below, split.above, split.middle
    node.missing_branch, node.n_listed = split.missing_branch, split.n_listed
    # Rounding lets equal gains tie, whichever phase summed them.
    bits = np.float64(split.gain).view(np.int64) + (1 << 28) & -1 << 29  # To 24 binary digits.
    node.priority = np.int64(bits).view(np.float64) if split.gain > search.tolerance else 0.0


@helper
def list_levels(
    node: Record, feature: Record, chosen: LevelTable, levels: LevelTable, at: int
) -> int:
    """Copy the subset that the node adopted into the tree's level table. Gives the next place."""
    node.level_start = at
    for i in range(node.n_listed):
        levels.code[at + i] = chosen.code[feature.level_start + i]
        levels.branch[at + i] = chosen.branch[feature.level_start + i]
    return at + node.n_listed


@helper
def default_branch(left_rows: int, right_rows: int) -> int:
    """Where blanks go at a binary split whose training rows had none: with most rows."""
    return 0 if left_rows > right_rows else 1


@helper
def scramble(state: int, item: int) -> int:
    """A hash, 0 to 2**63 - 1. Random draws hash a node's path, so the order of work is moot."""
    mixed = np.uint64(state) + np.uint64(item + 1) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(3):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed >> np.uint64(1))  # type: ignore[return-value]


@helper
def uniform(state: int, item: int) -> float:
    return (scramble(state, item) >> 10) / 2.0**53


@helper
def start_child(child: Record, parent: Record, branch: int, direction: int) -> None:
    """Make `child` an empty, unexamined node under `parent`."""
    child.depth, child.path = parent.depth + 1, scramble(parent.path, branch)
    child.low, child.high = parent.low, parent.high
    if direction and (direction > 0) == (branch == 0):
        child.high = parent.middle
    elif direction:
        child.low = parent.middle
    child.first_child, child.stop, child.side = NONE, r.OPEN, 1 - parent.side
    child.n_rows, child.n_entries, child.weight, child.impurity = 0, 0, 0.0, 0.0
    child.n_listed = 0
    child.examined = child.forced = child.saw_missing = False
