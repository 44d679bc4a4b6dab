"""Copies a node's cells out of the table, feature by feature, less each feature's usual value."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from hornbeam.arrays import Array
from hornbeam.kernels.cells import (
    Cells,
    address_of,
    are_consecutive,
    cell,
    cell_of_run,
    cell_size,
    columns_adjoin,
    expect_block,
)
from hornbeam.kernels.compiler import helper, kernel, vectorised_kernel

BLOCK = 64
"""Rows that share a word of marks."""


class Marks(NamedTuple):
    """Which cells of some rows are not their feature's usual value."""

    usual: Array
    """Per feature; NaN if it has none."""
    words: Array
    """(blocks, features), a bit for each row. Meaningless where there is no usual value."""


@kernel
def find_usual(cells: Cells, rows: Array, usual: Array, shares: Array) -> None:
    """Note for each feature a value that half of these rows hold, and its share; else NaN and 0."""
    for j in range(len(usual)):
        leader, lead, count = np.nan, 0, 0
        for i in range(len(rows)):  # A majority vote.
            value = cell(cells, j, rows[i])
            leader = leader if lead else value
            lead += 1 if value == leader else -1
        for i in range(len(rows)):
            count += cell(cells, j, rows[i]) == leader
        usual[j], shares[j] = (
            (leader, count / len(rows)) if 2 * count >= len(rows) else (np.nan, 0.0)
        )


@vectorised_kernel
def mark_unusual(cells: Cells, rows: Array, usual: Array, out: Array) -> None:
    """Fill in the `words` of `Marks`, for as many blocks of these rows as there is room for."""
    n_marked, down = 0, cells.stride == cell_size(cells)
    for value in usual:
        n_marked += not np.isnan(value)
    across = n_marked >= 16 + len(usual) // 4 and columns_adjoin(cells)
    for b in range(len(out)):
        block, words = rows[BLOCK * b : BLOCK * (b + 1)], out[b]
        consecutive = down and are_consecutive(block)
        for j in range(len(usual)):
            word, address = 0, address_of(cells, j, block[0])
            count = 0 if across or np.isnan(usual[j]) else len(block)
            for i in range(count if consecutive else 0):
                word |= int(cell_of_run(cells, address, i) != usual[j]) << i
            for i in range(0 if consecutive else count):
                word |= int(cell(cells, j, block[i]) != usual[j]) << i
            words[j] = word
        for i in range(len(block) if across else 0):
            address = address_of(cells, 0, block[i])
            for j in range(len(usual)):
                words[j] |= int(cell_of_run(cells, address, j) != usual[j]) << i


@helper
def list_marked(words: Array, column: int, start: int, stop: int, out: Array) -> int:
    """List the places of a column's marked rows, from a block's start up to `stop`. Counts them."""
    count = 0
    for first in range(start, stop, BLOCK):
        word = words[first // BLOCK, column]
        while word:
            out[np.uint64(count)] = first + trailing_zeros(word)
            word, count = word & word - 1, count + 1
    return count


@kernel
def gather(
    cells: Cells, rows: Array, features: Array, words: Array, values: Array, owners: Array
) -> None:
    """Copy each feature's cells to `values`, from its `start` on, and set its `stop`.

    One that is not `complete` takes only its marked cells, and notes their places in `owners`.
    """
    for feature in features:
        feature.stop = feature.start
    # A stretch of rows stays in the cache from one feature to the next.
    size = 4 * BLOCK
    for start in range(0, len(rows), size):
        block, ahead = rows[start : start + size], rows[start + size : start + 2 * size]
        for feature in features:
            j, out, places = feature.column, values[feature.stop :], owners[feature.stop :]
            if feature.complete:
                expect_block(cells, j, ahead)
                for i in range(len(block)):
                    out[i] = cell(cells, j, block[i])
                feature.stop += len(block)
                continue
            count = list_marked(words, j, start, start + len(block), places)
            expect_block(cells, j, ahead[: 32 * count])
            for i in range(count):  # With no jump to mispredict, these loads overlap.
                out[i] = cell(cells, j, rows[np.uint64(places[i])])
            feature.stop += count
