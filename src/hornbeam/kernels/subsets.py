"""The best way to part a category's levels in two, from each level's statistics."""

import math
from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import generic, helper
from hornbeam.kernels.cuts import offer_side
from hornbeam.kernels.impurity import clear, combine, cost
from hornbeam.kernels.records import ENTROPY, NONE, ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.routing import LevelTable
from hornbeam.kernels.sorting import sort_pairs
from hornbeam.kernels.targets import LEFT, LEFT_TERMS, TOTAL, TRIAL
from hornbeam.kernels.verdicts import beats, uniform

MOST_EXACT_LEVELS = 12
_FEW_GROUPS = 7
"""So few cost less to search exactly than to rank."""
PARTIAL_ROWS = 2 * (MOST_EXACT_LEVELS + 2)
_NO_GAP = (np.nan, np.nan)


class Groups(NamedTuple):
    """The levels present at a node, in order of code, and then its blanks."""

    stats: Array
    key: Array
    order: Array
    merged: Array
    """Where each group went, when those of one class were merged."""
    partial: Array
    """Room for both sides' statistics at each depth of the exact search."""
    chosen: LevelTable
    """Each feature's best subset, at its `level_start`."""


@generic
def rank_groups(measure: Any, sums: Array, stats: Array, keys: Array) -> None:
    """Place the groups on a line: by mean signal, or along the main axis of their slot shares."""
    width, total, axis = measure.search.width, sums[TOTAL], sums[LEFT_TERMS]
    if measure.search.single:
        for g in range(len(keys)):
            keys[g] = stats[g, width - 1] / stats[g, WEIGHT]
        return
    for k in range(SLOTS, width):
        axis[k] = math.sqrt(k)  # Any start will do that no symmetry of the classes cancels.
    mean_key = 0.0  # It would be 0 but for rounding, which a heavy class would magnify.
    for turn in range(5):  # Power iteration.
        size, centre = 1e-300, 0.0
        for i in range(width - SLOTS):
            slot = np.uint32(SLOTS + i)
            pull = -mean_key * total[slot]
            for g in range(len(keys) if turn else 0):
                pull += keys[g] * stats[g, slot]
            axis[slot] = pull if turn else axis[slot]
            size, centre = max(size, abs(axis[slot])), centre + axis[slot] * total[slot]
        centre, scale, mean_key = centre / total[WEIGHT], 1 / size, 0.0
        for g in range(len(keys)):
            along, weight = -centre, stats[g, WEIGHT]
            for i in range(width - SLOTS):  # By shares, so that groups of one class tie exactly.
                along += axis[np.uint32(SLOTS + i)] * (stats[g, np.uint32(SLOTS + i)] / weight)
            keys[g] = along * scale
            mean_key += keys[g] * weight
        mean_key /= total[WEIGHT]


@helper
def _cut_in_order(measure: Any, sums: Array, groups: Groups, sides: Array, best: Record) -> float:
    """Try each cut of the groups sorted by key. Gives the most gain seen, allowed or not."""
    n, left, width = len(sides), sums[LEFT], measure.search.width
    for g in range(n):
        groups.order[g] = g
    sort_pairs(groups.key[:n], groups.order[:n])
    clear(left, width)
    n_left, most = 0, -np.inf
    for i in range(n - 1):
        combine(left, left, 1.0, groups.stats[groups.order[i]], width)
        kept, gain = offer_side(measure, sums, left, best, _NO_GAP)
        n_left, most = i + 1 if kept else n_left, max(most, gain)
    if n_left:
        for i in range(n):
            sides[groups.order[i]] = i >= n_left
    return most


@helper
def _search_all(measure: Any, sums: Array, groups: Groups, sides: Array, best: Record) -> None:
    """Branch and bound. `holders[2g + side]` is the row of `partial` for a side before group g."""
    search, n, partial, unplaced = measure.search, len(sides), groups.partial, groups.key
    width, costs, holders = search.width, groups.key[n + 1 :], groups.order
    unplaced[n] = 0.0
    for g in range(n - 1, -1, -1):
        unplaced[g] = unplaced[g + 1] + cost(measure, groups.stats[g])
    for side in range(2):
        clear(partial[side], width)
        costs[side], holders[side] = 0.0, side
    g = choices = 0
    while not choices & 1:  # Group 0 stays on the left: the rest would be mirror images.
        side = choices >> g & 1
        grown, other = 2 * g + 2 + side, holders[2 * g + 1 - side]
        combine(partial[grown], partial[holders[2 * g + side]], 1.0, groups.stats[g], width)
        costs[grown], holders[grown], holders[grown ^ 1] = (
            cost(measure, partial[grown]),
            grown,
            other,
        )
        # Merging never lowers cost, so groups left apart give a ceiling on the gain.
        ceiling = search.cost - costs[grown] - costs[other] - unplaced[g + 1]
        if beats(search, ceiling, best.gain):
            if g + 1 < n:
                g += 1
                continue
            if choices and offer_side(measure, sums, partial[holders[2 * n]], best, _NO_GAP)[0]:
                for i in range(n):
                    sides[i] = choices >> i & 1
        while choices >> g & 1:
            choices ^= 1 << g
            g -= 1
        choices |= 1 << g


@helper
def _move_singly(measure: Any, sums: Array, stats: Array, sides: Array, best: Record) -> None:
    """Move one group at a time to the other side, while that gains."""
    left, trial, width = sums[LEFT], sums[TRIAL], measure.search.width
    clear(left, width)
    for g in range(len(sides)):
        combine(left, left, 1.0 - sides[g], stats[g], width)
    for _ in range(8):
        moved = False
        for g in range(len(sides)):
            combine(trial, left, 2.0 * sides[g] - 1.0, stats[g], width)
            if offer_side(measure, sums, trial, best, _NO_GAP)[0]:
                combine(left, trial, 0.0, trial, width)
                sides[g], moved = 1 - sides[g], True
        if not moved:
            return


@helper
def _chance_gain(measure: Any) -> float:
    """What one degree of freedom gains, on average, from a column of noise."""
    search = measure.search
    return (search.weight / math.log(4) if measure.rules.criterion == ENTROPY else search.loss) / (
        search.n_rows
    )


@helper
def draw_subset(
    measure: Any, sums: Array, stats: Array, sides: Array, best: Record, seed: int
) -> None:
    left, width = sums[LEFT], measure.search.width
    clear(left, width)
    other = 1 + int(uniform(seed, NONE) * (len(sides) - 1))
    for g in range(len(sides)):
        sides[g] = g == other or (g > 0 and uniform(seed, g) < 0.5)
        combine(left, left, 1.0 - sides[g], stats[g], width)
    offer_side(measure, sums, left, best, _NO_GAP)


@helper
def _merge_pure(measure: Any, sums: Array, groups: Groups, n: int) -> int:
    """Merge the groups that hold only the same class. Gives the number that remain.

    Cost is concave, so unless a limit on size binds, no best subset parts them.
    """
    search, rules, stats, leaders = measure.search, measure.rules, groups.stats, sums[LEFT_TERMS]
    unlimited = search.fewest <= 1 and search.lightest <= 0 and not search.direction
    merges = unlimited and rules.exact_sums and rules.n_outputs == 1 and search.width > SLOTS + 1
    count = 0
    clear(leaders, search.width)
    for g in range(n):
        only = 0
        for i in range((search.width - SLOTS) * merges):
            only += (SLOTS + i) * (stats[g, np.uint32(SLOTS + i)] == stats[g, WEIGHT])
        joins = only > 0 and leaders[only] > 0
        groups.merged[g] = place = int(leaders[only]) - 1 if joins else count
        combine(stats[place], stats[g], 1.0 * joins, stats[place], search.width * (place != g))
        leaders[only], count = place + 1, count + (not joins)
    return count


@helper
def _search_subsets(
    measure: Any, sums: Array, groups: Groups, sides: Array, small: bool, best: Record
) -> None:
    search, n = measure.search, len(sides)
    apart = search.cost
    for g in range(n):
        apart -= cost(measure, groups.stats[g])
    settled = not beats(search, apart, best.gain)  # No subset gains more than all levels apart.
    if not settled and (search.single or not small):
        if not small:
            best.gain = -np.inf  # Single moves may lift a subset from under the floor.
        rank_groups(measure, sums, groups.stats, groups.key[:n])
        most = _cut_in_order(measure, sums, groups, sides, best)
        # With one signal the best subset is a cut in this order, unless a limit forbade it.
        settled = search.single and not beats(search, most, best.gain)
    if small and not settled:
        _search_all(measure, sums, groups, sides, best)
    elif best.found and not settled:
        _move_singly(measure, sums, groups.stats, sides, best)


@helper
def best_subset(
    measure: Any,
    sums: Array,
    groups: Groups,
    feature: Record,
    n_levels: int,
    best: Record,
    seed: int,
) -> None:
    """Part `n_levels` groups, and the blanks that follow them in `groups.stats`."""
    search, rules = measure.search, measure.rules
    n = n_levels + (groups.stats[n_levels, ROWS] > 0)
    if n < 2:
        return
    sides, floor = groups.chosen.branch[feature.level_start : feature.level_start + n], best.gain
    best.penalty = rules.level_penalty * (n - 2) * _chance_gain(measure)
    best.gain += best.penalty
    if rules.random_cuts:
        draw_subset(measure, sums, groups.stats, sides, best, seed)
    else:
        count = _merge_pure(measure, sums, groups, n)
        small = n_levels <= MOST_EXACT_LEVELS or count <= _FEW_GROUPS
        _search_subsets(measure, sums, groups, sides[:count], small, best)
        for g in range(n - 1 if best.found else 0, 0, -1):
            sides[g] = sides[groups.merged[g]]
    best.gain -= best.penalty
    best.found = best.found and beats(search, best.gain, floor)
    flip = sides[0]
    for g in range(n):
        sides[g] ^= flip
    best.n_listed, best.missing_branch = n_levels, sides[n_levels] if n > n_levels else NONE
