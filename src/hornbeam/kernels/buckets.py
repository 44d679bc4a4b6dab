"""Codes each cell as one of 256 ordered buckets. Bucket 0 holds the blanks."""

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import Cells, cell
from hornbeam.kernels.compiler import helper, kernel
from hornbeam.kernels.sorting import sort_key

N_BUCKETS = 256


@helper
def _choose_tops(sample: Array, tops: Array) -> int:
    """Fill in each bucket's greatest value from a sorted sample. Gives the number of buckets."""
    n_distinct = 0
    for i in range(len(sample)):
        n_distinct += i == 0 or sample[i] != sample[i - 1]
    room = N_BUCKETS - 2
    share = 0 if 2 * n_distinct <= room else -(-len(sample) // room)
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
def choose_buckets(samples: Array, n_levels: Array, tops: Array, n_buckets: Array) -> None:
    """Bucket b holds `tops[b - 1] < x <= tops[b]`. `tops` comes filled with infinity."""
    for j in range(len(samples)):
        sample = samples[j]
        tops[j, 0] = -np.inf
        while len(sample) and np.isnan(sample[len(sample) - 1]):
            sample = sample[: len(sample) - 1]
        if n_levels[j]:
            n_buckets[j] = n_levels[j] + 1
            for code in range(min(n_levels[j], N_BUCKETS - 1)):
                tops[j, code + 1] = code
        else:
            n_buckets[j] = _choose_tops(sample, tops[j])


@kernel
def lay_out_search(tops: Array, searches: Array) -> None:
    """Each feature's tops as a binary search tree of keys, with node k's children at 2k, 2k + 1."""
    for j in range(len(tops)):
        for depth in range(8):
            for i in range(1 << depth):
                searches[j, (1 << depth) + i] = sort_key(tops[j, (2 * i + 1 << 7 - depth) - 1])


@helper
def _descend(search: Array, at: int, key: int) -> int:
    return 2 * at + (search[np.uint64(at)] < key)  # type: ignore[no-any-return]


@kernel
def encode(cells: Cells, searches: Array, start: int, stop: int, keys: Array, codes: Array) -> None:
    """Code these rows. `keys` is room for a block of them, a multiple of four."""
    blank = sort_key(np.nan)
    for first in range(start, stop, len(keys)):
        count = min(len(keys), stop - first)
        for j in range(len(searches)):
            search, out = searches[j], codes[j, first:]
            for i in range(count):
                key = sort_key(cell(cells, j, first + i))
                keys[i] = -blank if key == blank else key
            # Four searches at once hide each other's waits for memory.
            for i in range(count + 3 >> 2):
                four = keys[4 * i : 4 * i + 4]
                a = b = c = d = 1
                for _ in range(8):
                    a, b = _descend(search, a, four[0]), _descend(search, b, four[1])
                    c, d = _descend(search, c, four[2]), _descend(search, d, four[3])
                four[0], four[1], four[2], four[3] = a, b, c, d
            for i in range(count):
                out[i] = keys[i] & 255
