"""What one feature's counts tell: the gain at each edge between buckets, and which stay live."""

import math
from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.ceilings import by_distance, ceiling, travel_in
from hornbeam.kernels.cells import four_from
from hornbeam.kernels.compiler import generic, helper, variant
from hornbeam.kernels.counting import CLOSED, ONE_VALUE, OPENED
from hornbeam.kernels.cuts import side_gain
from hornbeam.kernels.impurity import Numbers, combine, side_costs, single_gain
from hornbeam.kernels.lists import blank_sides
from hornbeam.kernels.records import GINI, NONE, ROWS, WEIGHT, Record
from hornbeam.kernels.targets import BLANK, LEFT, RIGHT, TOTAL
from hornbeam.kernels.verdicts import fits


@helper
def passes(search: Record, sums: Array, counts: Array) -> int:
    """Note a feature's blanks. Gives the number of sides that they can take."""
    combine(sums[BLANK], counts[0], 0.0, counts[0], search.width)
    return 2 if counts[0, ROWS] else 1


@helper
def take_in(side: Array, counts: Array, start: int, stop: int, width: int) -> None:
    """Add a run of buckets to a side, in order."""
    whole = start + (stop - start & -4)
    for at in range(start, whole, 4):
        a, b, c, d = four_from(counts, at)
        for k in range(width):
            side[k] = side[k] + a[k] + b[k] + c[k] + d[k]
    for at in range(whole, stop):
        combine(side, side, 1.0, counts[np.uint64(at)], width)


@helper
def _edges_of_signal(
    measure: Any, sums: Array, counts: Array, ceilings: Array, best: float
) -> float:
    search, last = measure.search, np.uint32(measure.search.width - 1)
    n_rows, left, signal = sums[LEFT, ROWS], sums[LEFT, WEIGHT], sums[LEFT, last]
    excess, whole, scale = abs(signal - left * search.mean), search.weight, 1 / search.spread
    for i in range(len(counts) - 1):
        b, before, distance = np.uint32(i + 1), left, excess
        bucket = counts[b]
        n_rows, left, signal = n_rows + bucket[ROWS], left + bucket[WEIGHT], signal + bucket[last]
        excess = abs(signal - left * search.mean)
        most = scale * by_distance(
            search, before, left, distance + travel_in(measure, bucket) + excess
        )
        ceilings[b] = most if most > ceilings[b] else ceilings[b]
        could_win = excess * excess * whole * scale > best * left * (whole - left)
        if could_win and fits(search, n_rows, left):
            best = max(best, single_gain(measure, left, signal))
    return best


@generic
def _edges(measure: Any, sums: Array, counts: Array, ceilings: Array, best: float) -> float:
    """One pass of `best_edge`, from the side in `sums[LEFT]`."""
    search, left = measure.search, sums[LEFT]
    if search.single:
        return _edges_of_signal(measure, sums, counts, ceilings, best)
    before = weight = excess = 0.0
    for b in range(len(counts)):  # The first turn only measures the side as it starts.
        if b and not counts[b, ROWS]:
            continue
        combine(left, left, 1.0 * (b > 0), counts[b], search.width)
        through, after = side_costs(measure, sums[TOTAL], left, sums[RIGHT])
        gain = search.cost - through - after
        if measure.rules.criterion == GINI:
            # No row is further than √2 from the node's class shares.
            distance = excess + 1.42 * counts[b, WEIGHT]
            size = left[WEIGHT] * (1 - left[WEIGHT] / search.weight)
            excess = math.sqrt(max((gain + search.tolerance) * size, 0.0))
            most = by_distance(search, weight, left[WEIGHT], distance + excess)
        else:  # Adding rows never lowers a side's loss, so leave the bucket out.
            most = search.cost - before - after
        ceilings[b], before, weight = max(ceilings[b], most), through, left[WEIGHT]
        if b and gain > best and fits(search, left[ROWS], weight):
            best = gain
    return best


@variant(_edges, Numbers)
def _edges_of_numbers(
    measure: Any, sums: Array, counts: Array, ceilings: Array, best: float
) -> float:
    return _edges_of_signal(measure, sums, counts, ceilings, best)


@helper
def best_edge(measure: Any, sums: Array, counts: Array, ceilings: Array, best: float) -> float:
    """The best allowed gain at an edge, if over `best`. Fills in each bucket's cheap ceiling."""
    for b in range(len(counts)):
        ceilings[b] = -np.inf
    for attempt in range(passes(measure.search, sums, counts)):
        blank_sides(measure.search, sums, attempt)
        best = _edges(measure, sums, counts, ceilings, best)
    return best


@helper
def mark_live(
    measure: Any,
    sums: Array,
    counts: Array,
    only: Array,
    ceilings: Array,
    floor: float,
    live: Array,
) -> int:
    """Mark the buckets that could hold or border the best cut. Gives `n_opened`.

    One of a single value is marked only for the cut after it, as its value is known anyway.
    """
    search, n_cells, any_live = measure.search, 0, False
    for attempt in range(passes(search, sums, counts)):
        blank_sides(search, sums, attempt)
        taken = 1
        for b in range(1, len(counts)):
            if not (ceilings[b] >= floor and live[b] == CLOSED and counts[b, ROWS]):
                continue
            one_value = not np.isnan(only[b])
            take_in(sums[LEFT], counts, taken, b + one_value, search.width)
            taken = b + one_value
            if one_value and not side_gain(measure, sums, sums[LEFT]) < floor:
                live[b] = ONE_VALUE
            elif not (one_value or ceiling(measure, sums, counts[b]) < floor):
                live[b] = OPENED
                n_cells += int(counts[b, ROWS])
            any_live |= live[b] != CLOSED
    return n_cells if any_live else NONE
