"""Bounds every feature's gain in one sweep without jumps, so that few features need a search.

It serves Gini with two classes and squared error with one output, where a cut's gain is in
proportion to its `figure`. For entropy and Poisson that is too loose a ceiling to repay the sweep.
"""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import four_named
from hornbeam.kernels.compiler import generic, helper
from hornbeam.kernels.impurity import travel
from hornbeam.kernels.lists import Lists, count_up_to, ends_in_blank
from hornbeam.kernels.records import GINI, LOW_HALF, SQUARED_ERROR, Record
from hornbeam.kernels.targets import Rows
from hornbeam.kernels.verdicts import MARGIN

Side = tuple[float, float]
"""A weight and a signal."""

_BLOCK = 8
_END = 8
"""Entries taken singly at each end of a walk, where a block would hide too much."""
_SHORT = 48


@helper
def has_figure(measure: Any) -> bool:
    return measure.search.single and measure.rules.criterion in (GINI, SQUARED_ERROR)


@helper
def _excess(search: Record, weight: float, signal: float) -> tuple[float, float]:
    """How far a side's signal is from its share, and the product of the two sides' weights."""
    rest = search.weight - weight
    rest = rest if rest > search.least_weight else search.least_weight
    return signal - weight * search.mean, weight * rest


@helper
def figure(search: Record, weight: float, signal: float) -> float:
    """The signal's sum of squares between the sides, per unit of the node's weight."""
    excess, size = _excess(search, weight, signal)
    return excess * excess / size


@helper
def _raised(peak: float, found: float, entry: int, other: int) -> float:
    """The greater of the two, unless the entries hold the same value or the figure is NaN."""
    cap = ((entry ^ other) >> 32) * 1e290
    found = cap if cap < found else found
    return found if found > peak else peak


@helper
def _singly(
    search: Record, rows: Rows, entries: Array, at: int, stop: int, step: int, side: Side
) -> tuple[float, Side]:
    """The peak over the cuts between these entries as a side takes them in; and that side."""
    (weight, signal), peak, last = side, 0.0, entries[np.uint64(at)]
    while True:
        weight += rows.weight[last & LOW_HALF]
        signal += rows.signal[last & LOW_HALF]
        at += step
        if at == stop:
            return peak, (weight, signal)
        entry = entries[np.uint64(at)]
        peak, last = _raised(peak, figure(search, weight, signal), entry, last), entry


@helper
def _four(amounts: Array, entries: Array, at: int) -> tuple[float, float]:
    """The sum of four entries' amounts, and of their sizes."""
    a, b, c, d = four_named(amounts, entries, at)
    return (a + b) + (c + d), (abs(a) + abs(b)) + (abs(c) + abs(d))


@helper
def _by_blocks(
    measure: Any, rows: Rows, entries: Array, at: int, stop: int, step: int, side: Side
) -> tuple[float, float, Side]:
    """`_singly` in blocks, with the cuts at either end. Gives the peak between blocks first."""
    search, (weight, signal), reached, peak = measure.search, side, 0.0, 0.0
    before, size_before = _excess(search, weight, signal)
    while at != stop:
        low, added = at if step > 0 else at - _BLOCK + 1, 1.0 * _BLOCK
        first, second = _four(rows.signal, entries, low), _four(rows.signal, entries, low + 4)
        if not measure.rules.unit_weights:
            added = _four(rows.weight, entries, low)[0] + _four(rows.weight, entries, low + 4)[0]
        moved, at = first[0] + second[0], at + _BLOCK * step
        weight, signal, following = weight + added, signal + moved, entries[np.uint64(at)]
        after, size = _excess(search, weight, signal)
        if (following ^ entries[np.uint64(at - (_BLOCK + 1) * step)]) >> 32:
            # As in `by_distance`, this is at least twice the excess anywhere in the block.
            twice = abs(before) + travel(measure, added, moved, first[1] + second[1]) + abs(after)
            most = 0.2501 * twice * twice / (size if size < size_before else size_before)
            peak, last = most if most > peak else peak, entries[np.uint64(at - step)]
            reached = _raised(reached, after * after / size, following, last)
        before, size_before = after, size
    return reached, peak, (weight, signal)


@helper
def _walk(
    measure: Any, rows: Rows, entries: Array, at: int, count: int, step: int, side: Side
) -> tuple[float, float, Side]:
    """What some cut among or after these entries reaches, what none passes, and the side."""
    reached, peak, stop = 0.0, 0.0, at + count * step
    in_blocks = (count - 2 * _END) // _BLOCK * _BLOCK if count > _SHORT else 0
    while at != stop:
        until = at + _END * step if in_blocks else stop
        found, side = _singly(measure.search, rows, entries, at, until, step, side)
        at, reached = until + in_blocks * step, max(reached, found)
        if in_blocks:
            found, peak, side = _by_blocks(measure, rows, entries, until, at, step, side)
            in_blocks, reached = 0, max(reached, found)
    reached = _raised(reached, figure(measure.search, side[0], side[1]), 1 << 32, 0)
    return reached, max(reached, peak), side


@helper
def _sweep(
    measure: Any, rows: Rows, listed: Array, values: Array, feature: Record
) -> tuple[float, float]:
    """`_walk` any list: in from both ends if it omits rows, and with its blanks on either side."""
    n_known = count_up_to(listed, values, np.inf) if feature.has_blanks else len(listed)
    omits = len(listed) < measure.search.n_rows
    n_lower = 0 if omits else n_known
    if omits and not feature.all_above:
        n_lower = count_up_to(listed, values, feature.implicit)
    reached, peak, side = 0.0, 0.0, (0.0, 0.0)
    # The lower part and the upper; then the blanks, and both parts again after them.
    for turn in range(int(n_lower == 0), 5 if n_known < len(listed) else 1 + omits):
        at, count, step = (n_known - 1, n_known - n_lower, -1) if turn % 3 else (0, n_lower, 1)
        if turn == 2:
            at, count, step = n_known, len(listed) - n_known, 1
        found, most, end = _walk(measure, rows, listed, at, count, step, side)
        reached, peak, side = max(reached, found), max(peak, most), end if turn == 2 else side
    return reached, peak


@generic
def screen(style: Any, measure: Any, rows: Rows, lists: Lists, entries: Array, count: int) -> float:
    """Fill in the varying features' `ceilings`. Gives a floor, unless limits forbid the top cut."""
    search, highest = measure.search, 0.0
    scale, short = search.weight / search.spread, search.n_rows if search.n_rows <= _SHORT else 0
    for i in range(count):
        j = np.uint64(style.varying[i])
        feature, start, stop = lists.features[j], style.spans[j, 0], style.spans[j, 1]
        if feature.n_levels or start == stop:
            reached, peak = 0.0, np.inf
        elif stop - start == short and not ends_in_blank(feature, lists.values, entries[:stop]):
            reached = peak = _singly(search, rows, entries, start, stop, 1, (0.0, 0.0))[0]
        else:
            reached, peak = _sweep(measure, rows, entries[start:stop], lists.values, feature)
        style.ceilings[i], highest = peak * scale, reached if reached > highest else highest
    return highest * scale - MARGIN * search.tolerance
