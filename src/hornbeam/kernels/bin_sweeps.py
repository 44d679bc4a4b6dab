"""Scores the cuts of all tallied features in one sweep over the bins that hold rows."""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.bin_sums import is_numeric, size_of
from hornbeam.kernels.compiler import helper
from hornbeam.kernels.impurity import cost_of_terms, single_gain, term
from hornbeam.kernels.records import (
    GINI,
    ROWS,
    SLOTS,
    WEIGHT,
    Record,
)
from hornbeam.kernels.screening import figure, has_figure
from hornbeam.kernels.verdicts import fits

_ZERO_OR_ONE = np.arange(2.0)


@helper
def _allowed(search: Record, gain: float, n_rows: float, weight: float) -> float:
    """The gain if the side `fits`, and else far below 0."""
    # A cap that dwarfs any gain, with the sign of the margin, spares a mispredicted jump.
    under, over = (n_rows - search.fewest + 0.5) * 1e290, (search.most - n_rows + 0.5) * 1e290
    cap = under if under < over else over
    if search.lightest > 0 and not fits(search, n_rows, weight):
        return -np.inf
    return gain if gain < cap else cap


@helper
def _carry(style: Any, b: int, run: int, with_blanks: bool) -> tuple[float, int]:
    """1 if a bin goes on with this run, and else 0; and its own run."""
    about = style.bins.about[b]
    own = about.run_with_blanks if with_blanks else about.run_without
    return _ZERO_OR_ONE[np.uint32(own == run)], own


@helper
def _note(style: Any, at: int, kept: int, gain: float, with_blanks: bool) -> float:
    """Move a present bin down to place `kept`, with the better gain of the sweeps so far."""
    if not with_blanks:
        gain = gain if gain > style.gains[np.uint64(at)] else style.gains[np.uint64(at)]
    style.present[np.uint64(kept)] = style.present[np.uint64(at)]
    style.gains[np.uint64(kept)] = gain
    return gain


@helper
def _sweep_signal(style: Any, measure: Any, start: int, with_blanks: bool) -> float:
    """`sweep` where the gain is in proportion to screening's `figure`."""
    search, sums, unit = measure.search, style.sums, measure.rules.unit_weights
    signals, others, mix = sums[style.planes[style.tally.n_planes - 1]], sums[style.planes[0]], 1.0
    if is_numeric(measure):
        others, mix = sums[ROWS if unit else WEIGHT], 0.0
    kept, run, n_rows, weight, signal, highest = start, len(style.splits), 0.0, 0.0, 0.0, -np.inf
    scale = search.weight / search.spread
    for i in range(start, style.tally.n_present):
        b = style.present[np.uint64(i)]
        (carry, run), added = _carry(style, b, run, with_blanks), others[b] + mix * signals[b]
        weight, signal = weight * carry + added, signal * carry + signals[b]
        added = added if unit else sums[ROWS, b]
        n_rows = n_rows * carry + added
        gain = _allowed(search, scale * figure(search, weight, signal), n_rows, weight)
        gain = _note(style, i, kept, gain, with_blanks)
        kept, highest = kept + (added > 0), gain if gain > highest else highest
    style.tally.n_present = kept
    return highest


@helper
def sweep(style: Any, measure: Any, total: Array, start: int, with_blanks: bool) -> float:
    """Note the gain of each cut with blanks on one side, and give the best. Drops emptied bins."""
    if has_figure(measure):
        return _sweep_signal(style, measure, start, with_blanks)
    search, planes, side = measure.search, style.planes[: style.tally.n_planes], style.side
    kept, run, n_rows, weight, highest = start, len(style.splits), 0.0, 0.0, -np.inf
    numeric, gini = is_numeric(measure), measure.rules.criterion == GINI
    for i in range(start, style.tally.n_present):
        b = style.present[np.uint64(i)]
        carry, run = _carry(style, b, run, with_blanks)
        added = own = others = 0.0
        for k in range(len(planes)):
            amount = style.sums[planes[k], b]
            side[k] = so_far = side[k] * carry + amount
            rest, added = total[np.uint32(SLOTS + k)] - so_far, added + amount
            if gini:
                own, others = own + so_far * so_far, others + rest * rest
            else:
                own, others = own + term(measure, so_far), others + term(measure, rest)
        added, heavier = size_of(measure, style.sums, b, added)
        n_rows, weight = n_rows * carry + added, weight * carry + heavier
        if numeric:
            gain = single_gain(measure, weight, side[0])
        else:
            gain = search.cost - cost_of_terms(measure, own, weight)
            gain -= cost_of_terms(measure, others, search.weight - weight)
        gain = _note(style, i, kept, _allowed(search, gain, n_rows, weight), with_blanks)
        kept, highest = kept + (added > 0), gain if gain > highest else highest
    style.tally.n_present = kept
    return highest
