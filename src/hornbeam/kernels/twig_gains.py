"""Scores every cut of a node of few rows, eight features at a time, and without sorting.

Each lane steps through its feature's values, and one pass over the rows both adds up those at or
under a value and finds the next.
"""

import math
from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper
from hornbeam.kernels.impurity import has_rate, slight_deviance
from hornbeam.kernels.lanes import Lanes, bits, load, near_one, spread, where
from hornbeam.kernels.records import POISSON, Record
from hornbeam.kernels.targets import Rows


@helper
def greater(first: Lanes, second: Lanes) -> Lanes:
    return where(first > second, first, second)


@helper
def _lesser(first: Lanes, second: Lanes) -> Lanes:
    return where(first < second, first, second)


@helper
def _log(amount: Lanes) -> Lanes:
    rest, power = near_one(amount)
    z = (rest - 1) / (rest + 1)  # The logarithm of the rest is twice the inverse tanh of this.
    a = z * z
    b = a * a
    odd = 2 / 3 + b * (2 / 7 + b * (2 / 11 + b * (2 / 15 + b * (2 / 19))))
    even = 2 / 5 + b * (2 / 9 + b * (2 / 13 + b * (2 / 17 + b * (2 / 21))))
    return power * math.log(2) + z * (2 + (a * odd + b * even))


@helper
def _poisson_saving(search: Record, weight: Lanes, signal: Lanes) -> Lanes:
    """A side's weight times its `deviance`, or -inf if it has no count."""
    expected = weight * search.centre
    ratio = signal / expected
    whole = 1 + ratio
    saving = expected * (whole * _log(whole) - (whole - 1))
    saving = where(ratio * ratio > 1e-4, saving, slight_deviance(signal, ratio))
    saving = where(weight > search.least_weight, saving, 0.0)
    return where(has_rate(search, weight, signal, search.centre), saving, -np.inf)


@helper
def _gain(measure: Any, n_rows: Lanes, left: Lanes, signal: Lanes) -> Lanes:
    """`single_gain` where the left side `fits`, and else -inf."""
    search = measure.search
    right = greater(search.weight - left, spread(search.least_weight))
    if measure.rules.criterion == POISSON:
        gain = search.cost + _poisson_saving(search, left, signal)
        gain = gain + _poisson_saving(search, right, search.signal - signal)
    else:
        excess = signal - left * search.mean
        gain = excess * excess * search.weight / (left * right)
    allowed = (search.fewest <= n_rows) & (n_rows <= search.most)
    return where(allowed & (search.lightest <= left) & (left <= search.heaviest), gain, -np.inf)


@helper
def _side_up_to(
    rows: Rows, values: Array, places: Array, limit: Lanes, plain: bool, attempt: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The rows, weight and signal up to a limit, blanks too in attempt 1; and the next value."""
    n_rows = weight = signal = spread(0.0)
    above = spread(np.inf)
    if plain:
        for i in range(len(places)):
            value = load(values, places[i])
            left = value <= limit
            n_rows = where(left, n_rows + 1, n_rows)
            signal = where(left, signal + rows.signal[i], signal)
            above = where(left, above, _lesser(value, above))
        return n_rows, n_rows, signal, above
    blank = -np.inf if attempt else np.inf
    for i in range(len(places)):
        value = load(values, places[i])
        left = where(value < np.inf, value, blank) <= limit
        n_rows = where(left, n_rows + 1, n_rows)
        weight = where(left, weight + rows.weight[i], weight)
        signal = where(left, signal + rows.signal[i], signal)
        above = where(left, above, _lesser(value, above))
    return n_rows, weight, signal, above


@helper
def best_cuts(
    measure: Any, rows: Rows, values: Array, places: Array, attempt: int
) -> tuple[Lanes, Lanes, Lanes]:
    """Each lane's best gain, and the values on either side of that cut.

    Row i has its eight values at `places[i]`. Attempt 0 puts blanks on the right, 1 on the left.
    """
    search, plain = measure.search, measure.rules.unit_weights and not attempt
    best = lower = upper = highest = spread(-np.inf)
    below = spread(np.inf)
    for i in range(len(places)):
        value = load(values, places[i])
        below, highest = (
            _lesser(value, below),
            greater(where(value < np.inf, value, np.inf), highest),
        )
    while bits(below < highest):
        n_rows, left, signal, above = _side_up_to(rows, values, places, below, plain, attempt)
        gain = _gain(measure, n_rows, left, signal)
        wins = (below < highest) & (gain > best + search.tolerance)  # As `beats` has it.
        best, lower = where(wins, gain, best), where(wins, below, lower)
        below, upper = above, where(wins, above, upper)
    return best, lower, upper
