"""Gives each value of a few-valued column a bin of its own, and lists each row's bins."""

from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import Cells, cell, expect_block
from hornbeam.kernels.compiler import helper, kernel, vectorised_kernel
from hornbeam.kernels.records import record_type
from hornbeam.kernels.sorting import sort_key, sort_pairs

N_CODES = 256
"""What a byte can tell apart. Code 0 is for no value."""
HASH_BITS = 11
_MIXER = 0x2545F4914F6CDD1D

# A value of a feature. The bins of one `run` add up to the right side of a cut: one run holds a
# feature's blanks with its values, and the other parts them.
BIN = record_type(f8="value", i4="feature run_with_blanks run_without")


class Codes(NamedTuple):
    """A row per column. Its values are coded from 1, in order of appearance."""

    values: Array
    """(columns, N_CODES): the value of each code."""
    n_values: Array
    """N_CODES for a column that has too many."""
    of_row: Array
    """Each row's code. Unfinished for a column that has too many."""


class Bins(NamedTuple):
    """A feature's bins are adjacent: its blanks, then its values, falling. No bin is number 0.

    Categories of more than two values come first. Any other feature's least value is `implicit`,
    and has no bin. A feature's `column` is its row in `codes`, and its buckets are its bins.
    """

    codes: Codes
    about: Array
    listed: Array
    spans: Array
    """Where each row's bins start and stop in `listed`."""
    first_number: int
    """The first bin that is searched for a threshold."""
    blanks: bool


@helper
def _find_code(bits: int, slot: int, slots: Array, known: Array, n_values: Array, j: int) -> int:
    """Probe on from a slot that holds another value or none."""
    while slots[slot] and known[slots[slot]] != bits:
        slot = slot + 1 & len(slots) - 1
    if not slots[slot] and n_values[j] < N_CODES:
        n_values[j] += 1
        if n_values[j] < N_CODES:
            slots[slot], known[n_values[j]] = n_values[j], bits
    return slots[slot]


@helper
def _code_flags(bits: Array, first: int, second: int, codes: Array) -> bool:
    """Code cells that are all one of two values. False if one is neither."""
    n_others = 0
    for i in range(len(codes)):
        codes[i] = 1 + (bits[i] != first)
        n_others += (bits[i] != first) & (bits[i] != second)
    return n_others == 0


@vectorised_kernel
def code_values(
    cells: Cells, rows: Array, known: Array, n_values: Array, out: Array, slots: Array, room: Array
) -> None:
    """Fill in `Codes`, with the values seen as integers.

    `slots` is zeros: a hash table for each column. `room` is (2, rows in a block).
    """
    bits, hashes, size = room[0], room[1], room.shape[1]
    # A block of rows stays in the cache from one column to the next.
    for start in range(0, len(rows), size):
        block = rows[start : start + size]
        for j in range(len(out)):
            if n_values[j] == N_CODES:
                continue
            own, table, codes = known[j], slots[j], out[j, start : start + size]
            expect_block(cells, j, rows[start + size : start + 2 * size])
            for i in range(len(block)):
                bits[i] = np.float64(cell(cells, j, block[i])).view(np.int64)
            if 0 < n_values[j] <= 2 and _code_flags(bits, own[1], own[n_values[j]], codes):
                continue
            for i in range(len(block)):
                hashes[i] = (bits[i] ^ bits[i] >> 32) * _MIXER >> 64 - HASH_BITS & len(table) - 1
            for i in range(len(block)):
                codes[i] = code = table[np.uint64(hashes[i])]
                if code == 0 or own[code] != bits[i]:
                    codes[i] = _find_code(bits[i], hashes[i], table, own, n_values, j)


@kernel
def number_bins(
    features: Array, order: Array, codes: Codes, about: Array, bin_of: Array, room: Array
) -> int:
    """Give bins to these features in turn, and note each code's in `bin_of`. Gives their number."""
    count = 1
    for j in order:
        feature = features[j]
        values, n_values = codes.values[feature.column], codes.n_values[feature.column]
        keys, ranked = room[0, :n_values], room[1, :n_values]
        for i in range(n_values):
            keys[i], ranked[i] = ~sort_key(values[i + 1]), i + 1
        sort_pairs(keys, ranked)
        feature.bucket_start, feature.implicit = count, values[ranked[n_values - 1]] + 0.0
        for i in range(n_values):
            if keys[i] == keys[n_values - 1] and not (feature.n_levels and n_values > 2):
                break
            if i == 0 or keys[i] != keys[i - 1]:  # Zero and blanks have several bit patterns.
                new, value, count = about[count], values[ranked[i]] + 0.0, count + 1
                new.value, new.feature, new.run_with_blanks = value, j, j
                new.run_without = ~j if np.isnan(value) else j
            bin_of[feature.column, ranked[i]] = count - 1
        feature.n_buckets = count - feature.bucket_start
    return count


@vectorised_kernel
def list_bins(
    of_row: Array, bin_of: Array, start: int, stop: int, out: Array, spans: Array
) -> None:
    """List these rows' bins, in the part of `out` that has room for a bin per cell of theirs."""
    length = start * len(of_row)
    for row in range(start, stop):
        spans[row, 0] = length
        for j in range(len(of_row)):
            out[np.uint64(length)] = found = bin_of[j, of_row[j, np.uint64(row)]]
            length += found != 0
        spans[row, 1] = length
