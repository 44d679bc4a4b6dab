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
from hornbeam.kernels.targets import LEFT, LEFT_TERMS, RIGHT_TERMS, TOTAL, TRIAL
from hornbeam.kernels.verdicts import beats, uniform

MOST_EXACT_LEVELS = 12
PARTIAL_ROWS = 2 * (MOST_EXACT_LEVELS + 2)
_NO_GAP = (np.nan, np.nan)


class Groups(NamedTuple):
    """The levels present at a node, in order of code, and then its blanks."""

    stats: Array
    key: Array
    order: Array
    partial: Array
    """Room for both sides' statistics at each depth of the exact search."""
    chosen: LevelTable
    """Each feature's best subset, at its `level_start`."""


@generic
def rank_groups(measure: Any, sums: Array, stats: Array, keys: Array) -> None:
    """Place the groups on a line: by mean signal, or along the main axis of their slot shares."""
    width, total, axis, pull = (
        measure.search.width,
        sums[TOTAL],
        sums[LEFT_TERMS],
        sums[RIGHT_TERMS],
    )
    if measure.search.single:
        for g in range(len(keys)):
            keys[g] = stats[g, width - 1] / stats[g, WEIGHT]
        return
    for k in range(SLOTS, width):
        axis[k] = math.sqrt(k)  # Any start will do that no symmetry of the classes cancels.
    for _ in range(5):  # Power iteration.
        clear(pull, width)
        size = 1e-300
        for g in range(len(keys)):
            share, along = stats[g, WEIGHT] / total[WEIGHT], 0.0
            for k in range(SLOTS, width):
                along += axis[k] * (stats[g, k] - share * total[k])
            keys[g] = along / stats[g, WEIGHT]
            for k in range(SLOTS, width):
                pull[k] += keys[g] * (stats[g, k] - share * total[k])
        for k in range(SLOTS, width):
            size = max(size, abs(pull[k]))
        for k in range(SLOTS, width):
            axis[k] = pull[k] / size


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
        small, apart = n_levels <= MOST_EXACT_LEVELS, search.cost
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
    best.gain -= best.penalty
    best.found = best.found and beats(search, best.gain, floor)
    flip = sides[0]
    for g in range(n):
        sides[g] ^= flip
    best.n_listed, best.missing_branch = n_levels, sides[n_levels] if n > n_levels else NONE
