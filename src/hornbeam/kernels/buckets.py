"""Codes each cell as one of its feature's ordered buckets. Bucket 0 holds the blanks."""

import math
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import Cells, copy_run, count_below
from hornbeam.kernels.compiler import helper, kernel, vectorised_kernel

N_BUCKETS = 256
"""What a byte can tell apart, and so the number to begin with."""
_FEW_BUCKETS = 11
"""Those of five common values. With more, looking a cell up beats comparing it with each top."""


class Coding(NamedTuple):
    """A row per feature. A category with more levels than a byte holds is read from its cells."""

    tops: Array
    """Bucket b holds `tops[b - 1] < x <= tops[b]`."""
    scales: Array
    """The centre and spread that map values to slots."""
    guesses: Array
    """Per slot, the lowest bucket that its values can be in."""


@helper
def _choose_tops(sample: Array, tops: Array) -> int:
    """Fill in each bucket's greatest value from a sorted sample. Gives the number of buckets."""
    n_distinct = run = longest = 0
    for i in range(len(sample)):
        run = run + 1 if i and sample[i] == sample[i - 1] else 1
        n_distinct, longest = n_distinct + (run == 1), max(longest, run)
    # The commonest value takes at most two buckets, and leaves the rest to the others.
    room, n_others = len(tops) - 4, max(len(sample) - longest, len(sample) // 4)
    share = 0 if 2 * n_distinct <= room else -(-n_others // room)
    count, held, start = 1, 0, 0
    while start < len(sample):
        stop = start + 1
        while stop < len(sample) and sample[stop] == sample[start]:
            stop += 1
        held += stop - start
        if stop - start >= 2 * share:  # A common value gets a bucket that can hold no other.
            before = np.nextafter(sample[start], -np.inf)
            tops[count] = before
            count += before > tops[count - 1]
        if held >= share:
            tops[count], count, held = sample[start], count + 1, 0
        start = stop
    return count + 1


@kernel
def choose_buckets(samples: Array, n_levels: Array, coding: Coding, n_buckets: Array) -> None:
    """Fill in the coding from each feature's sorted sample. `tops` comes filled with infinity."""
    for j in range(len(samples)):
        sample, tops = samples[j], coding.tops[j]
        tops[0] = -np.inf
        while len(sample) and np.isnan(sample[len(sample) - 1]):
            sample = sample[: len(sample) - 1]
        if n_levels[j]:
            n_buckets[j] = n_levels[j] + 1
            for code in range(n_levels[j] - 1 if n_levels[j] < N_BUCKETS else 0):
                tops[code + 1] = code
        else:
            n_buckets[j] = _choose_tops(sample, tops)
        _fill_guesses(sample, tops, coding.scales[j], coding.guesses[j])


@helper
def _slot(value: float, centre: float, spread: float, n_slots: int) -> int:
    """A rising map of values onto 1 to n_slots - 1, even for most columns. A blank gives 0."""
    offset = value - centre
    nearness = spread / (abs(offset) + spread)  # In this form, rounding cannot undo the order.
    place = math.copysign(1 - nearness, offset) * (n_slots / 2 - 1) + n_slots / 2
    return np.uint32(np.int32(place if place > 0 else 0.0))  # type: ignore[return-value]


@helper
def _fill_guesses(sample: Array, tops: Array, scale: Array, guesses: Array) -> None:
    centre, spread = sample[len(sample) // 2] if len(sample) else 0.0, np.inf
    for share in (0.25, 0.1, 0.01, 0.0):  # The nearest pair of quantiles that tells a spread.
        if len(sample) and spread == np.inf:
            for at in (int(share * len(sample)), int((1 - share) * (len(sample) - 1))):
                spread = min(spread, abs(sample[at] - centre) or np.inf)
    scale[0], scale[1] = centre, spread if spread < np.inf else 1.0
    guesses[0], filled = 0, 1
    for b in range(1, len(tops)):
        last = len(guesses) - 1
        if tops[b] < np.inf:
            last = _slot(tops[b], scale[0], scale[1], len(guesses))
        while filled <= last:
            guesses[filled], filled = b, filled + 1


@helper
def _count_tops_below(tops: Array, values: Array, counts: Array, out: Array) -> None:
    """Code cells by comparing them with every top, which vectorises."""
    for i in range(len(out)):
        counts[i] = 0
    for top in tops[: count_below(tops, np.inf)]:
        for i in range(len(out)):
            counts[i] += values[i] > top
    for i in range(len(out)):
        out[i] = counts[i]


@vectorised_kernel
def encode(
    cells: Cells, coding: Coding, start: int, stop: int, room: tuple[Array, Array], codes: Array
) -> None:
    """Code these rows: try the two lowest buckets of each cell's slot, and search if both fail.

    `room` holds the values and slots of a block of rows.
    """
    values, slots = room
    # A block stays in the cache from one feature to the next.
    for first in range(start, stop, len(values)):
        for j in range(len(codes)):
            out = codes[j, first : min(first + len(values), stop)]
            tops, guesses, centre, spread = (
                coding.tops[j],
                coding.guesses[j],
                coding.scales[j, 0],
                coding.scales[j, 1],
            )
            copy_run(cells, j, first, values[: len(out)])
            if tops[_FEW_BUCKETS] == np.inf:
                _count_tops_below(tops, values, slots, out)
                continue
            for i in range(len(out)):
                slots[i] = _slot(values[i], centre, spread, len(guesses))
            for i in range(len(out)):
                value, guess = values[i], guesses[slots[i]]
                out[i] = code = np.uint32(guess + (value > tops[guess]))
                if value > tops[code]:
                    out[i] = count_below(tops, value)
