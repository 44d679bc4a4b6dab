"""Gives each value of a few-valued column a bin of its own, and lists each row's bins."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from hornbeam.arrays import Array
from hornbeam.kernels.cells import (
    Cells,
    are_consecutive,
    cell,
    copy_run,
    expect_block,
    expect_cell,
    four_from,
)
from hornbeam.kernels.compiler import helper, kernel, vectorised_kernel
from hornbeam.kernels.gathering import BLOCK, Marks, list_marked
from hornbeam.kernels.lanes import unlike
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
    """The value of each code."""
    n_values: Array
    """N_CODES for a column that has too many."""
    of_row: Array
    """Each row's code. Unfinished for a column that has too many."""


class Bins(NamedTuple):
    """A feature's bins are adjacent: its blanks, then its values, falling. Bin 0 is never read.

    Categories of more than two values come first. Any other feature's least value is `implicit`,
    and has no bin. A feature's buckets are its bins.
    """

    codes: Codes
    about: Array
    bin_of: Array
    """For each column, the bin of each code; in place of code 0, as `list_bins` has it."""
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
def _hashed(bits: int) -> int:
    return (bits ^ bits >> 32) * _MIXER >> 64 - HASH_BITS & (1 << HASH_BITS) - 1


@helper
def _match_each(bits: Array, known: Array, found: Array) -> bool:
    """Code cells by comparing them with each known value, which vectorises. False for a new one."""
    for i in range(len(found)):
        found[i] = 0
    for code in range(1, len(known)):
        value = known[code]
        for i in range(len(found)):
            found[i] |= code & -int(bits[i] == value)
    n_new = 0
    for i in range(len(found)):
        n_new += found[i] == 0
    return n_new == 0


@helper
def _code_cells(codes: Codes, j: int, table: Array, bits: Array, found: Array) -> None:
    """Fill `found` with the codes of these cells of column j."""
    own = codes.values[j]
    known = own[: codes.n_values[j] + 1]
    if len(known) <= min(len(bits) // 32, 9) and _match_each(bits, known, found[: len(bits)]):
        return
    for i in range(len(bits)):
        found[i] = _hashed(bits[i])
    for i in range(len(bits)):
        code = table[np.uint64(found[i])]
        if code == 0 or own[code] != bits[i]:
            code = np.uint8(_find_code(bits[i], found[i], table, own, codes.n_values, j))
        found[i] = code


@vectorised_kernel
def code_values(
    cells: Cells,
    rows: Array,
    marks: Marks,
    columns: Array,
    codes: Codes,
    slots: Array,
    room: tuple[Array, Array],
) -> None:
    """Fill in `Codes` for these columns of the table, with the values seen as integers.

    `slots` is zeros: a hash table for each column. `room` is one array of floats and two of
    integers, each one longer than some whole blocks of marks.
    """
    copies, found, places, size = room[0], room[1][0], room[1][1], len(room[0]) - 1
    bits = copies.view(np.int64)
    # A stretch of rows stays in the cache from one column to the next.
    for start in range(0, len(rows), size):
        stretch = rows[start : start + size]
        consecutive = are_consecutive(stretch)
        for i in range(0 if cells.stride <= 8 else len(stretch)):
            for j in range(0, len(columns), 8 if cells.double else 16):
                expect_cell(cells, columns[j], stretch[i])
        for j in range(len(columns)):
            column, table, out = columns[j], slots[j, : 1 << HASH_BITS], codes.of_row[j]
            own, usual = out[start : start + size], marks.usual[column]
            if codes.n_values[j] == N_CODES:
                continue
            if np.isnan(usual):
                copy_run(cells, column, stretch[0], copies[: len(own) * consecutive])
                for i in range(0 if consecutive else len(own)):
                    copies[i] = cell(cells, column, stretch[i])
                _code_cells(codes, j, table, bits[: len(own)], found)
                for i in range(len(own)):
                    own[i] = found[i]
                continue
            count = list_marked(marks.words, column, start, start + len(own), places)
            if cells.stride <= 8:
                expect_block(
                    cells, column, rows[start + size : start + size + min(32 * count, size)]
                )
            for i in range(count):
                copies[i] = cell(cells, column, rows[np.uint64(places[i])])
            copies[count] = usual
            _code_cells(codes, j, table, bits[: count + 1], found)
            code = found[count]
            for i in range(len(own)):
                own[i] = code
            for i in range(0, count & -4, 4):
                (a, b, c, d), four = four_from(places.view(np.uint64), i), four_from(found, i)
                out[a], out[b], out[c], out[d] = four
            for i in range(count & -4, count):
                out[np.uint64(places[i])] = found[i]


@kernel
def number_bins(
    features: Array, order: Array, codes: Codes, about: Array, bin_of: Array, room: Array
) -> int:
    """Give bins to these features in turn, and note each code's in `bin_of`. Gives their number."""
    count = 1
    for j in order:
        feature = features[j]
        values, n_values = codes.values[feature.code_row], codes.n_values[feature.code_row]
        keys, ranked = room[0, :n_values], room[1, :n_values]
        for i in range(n_values):
            keys[i], ranked[i] = ~sort_key(values[i + 1]), i + 1
        sort_pairs(keys, ranked)
        feature.bucket_start, feature.implicit = count, values[ranked[n_values - 1]] + 0.0
        bin_of[feature.code_row, 0] = 0
        for i in range(n_values):
            if keys[i] == keys[n_values - 1] and not (feature.n_levels and n_values > 2):
                bin_of[feature.code_row, 0] = ranked[i]  # Its other bit patterns go to bin 0.
                break
            if i == 0 or keys[i] != keys[i - 1]:  # Zero and blanks have several bit patterns.
                new, value, count = about[count], values[ranked[i]] + 0.0, count + 1
                new.value, new.feature, new.run_with_blanks = value, j, j
                new.run_without = ~j if np.isnan(value) else j
            bin_of[feature.code_row, ranked[i]] = count - 1
        feature.n_buckets = count - feature.bucket_start
    return count


@vectorised_kernel
def list_bins(
    of_row: Array,
    bin_of: Array,
    start: int,
    stop: int,
    out: Array,
    spans: Array,
    room: tuple[Array, Array],
) -> None:
    """List these rows' bins, in the part of `out` that has room for a bin per cell of theirs.

    `bin_of[j, 0]` is the code that has no bin, or N_CODES for a column that has no bins at all.
    `room` is a word for each column, and a place for each row of a BLOCK.
    """
    length, (words, places) = start * len(of_row), room
    for first in range(start, stop, BLOCK):
        n_rows = min(BLOCK, stop - first)
        for i in range(n_rows):
            places[i] = 0
        for j in range(len(of_row)):
            codes, omitted, word = of_row[j, first:], np.uint8(bin_of[j, 0]), 0
            count = 0 if bin_of[j, 0] == N_CODES else n_rows
            for i in range(count % BLOCK):
                word |= int(codes[i] != omitted) << i
            words[j] = word = unlike(codes, 0, omitted) if count == BLOCK else word
            for i in range(count if word else 0):
                places[i] += codes[i] != omitted
        for i in range(n_rows):
            spans[first + i, 0], spans[first + i, 1] = length, length + places[i]
            places[i], length = length, length + places[i]
        for j in range(len(of_row)):
            codes, bins, word = of_row[j, first:], bin_of[j], words[j]
            while word:
                at, word = np.uint64(trailing_zeros(word)), word & word - 1
                out[np.uint64(places[at])], places[at] = bins[codes[at]], places[at] + 1
