"""Which branch a value takes, and the walks that prediction makes with it."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import Cells, cell, cell_size, count_below, expect_rows, holds_infinity
from hornbeam.kernels.compiler import helper, kernel, vectorised_kernel

# A node, laid out for walking. Siblings are adjacent, and a leaf leads to itself.
STEP = np.dtype(
    [
        ("threshold", "f8"),
        ("feature", "u4"),
        ("first_child", "u4"),
        ("missing_branch", "i4"),
        ("node", "i4"),
        ("level_start", "u4"),
        ("n_listed", "u4"),
    ],
    align=True,
)
EVERY_BRANCH = -1


class LevelTable(NamedTuple):
    """Category splits: each owns a slice, with its codes rising."""

    code: Array
    branch: Array


@helper
def branch_of(value: float, split: Any, levels: LevelTable, missing: int) -> int:
    """The branch of `split` that a value takes; `missing` for a blank or an unlisted category."""
    if np.isnan(value):
        return missing
    if not np.isnan(split.threshold):
        return np.int64(value > split.threshold)  # type: ignore[return-value]
    codes = levels.code[split.level_start : split.level_start + split.n_listed]
    at = count_below(codes, value)
    listed = at < len(codes) and codes[at] == value
    return levels.branch[split.level_start + at] if listed else missing


@vectorised_kernel
def find_leaves(
    cells: Any,
    steps: Array,
    levels: tuple[Array, Array],
    depth: int,
    first_row: int,
    room: Array,
    out: Array,
) -> None:
    """The leaf of each of `len(out)` consecutive rows. `room` is (2, rows in a block)."""
    table, rows, places = LevelTable(*levels), room[0], room[1]
    # A block's rows move in step, so that their loads overlap and no jump is mispredicted.
    for start in range(0, len(out), len(rows)):
        n_moving, stride = min(len(rows), len(out) - start), min(depth, 10)
        for i in range(n_moving):
            rows[i], places[i] = start + i, 0
        while n_moving:
            for _ in range(stride):
                for i in range(n_moving):
                    step = steps[places[i]]
                    value = cell(cells, step.feature, first_row + rows[i])
                    places[i] = step.first_child + branch_of(
                        value, step, table, step.missing_branch
                    )
            n_before, n_moving, stride = n_moving, 0, 4
            for i in range(n_before):  # Those that have come to a leaf drop out.
                row, place = rows[i], places[i]
                out[row] = steps[place].node
                rows[np.uint64(n_moving)], places[np.uint64(n_moving)] = row, place
                n_moving += steps[place].first_child != place


@kernel
def check_and_find_leaves(
    cells: Cells,
    steps: Array,
    levels: tuple[Array, Array],
    depth: int,
    first_row: int,
    room: Array,
    out: Array,
) -> bool:
    """`find_leaves`, unless a cell is infinite: then False. Later rows load while these walk."""
    size = 1024 if cells.stride == cell_size(cells) else 32  # Columns load best in long runs.
    for start in range(0, len(out), size):
        part, row = out[start : start + size], first_row + start
        if holds_infinity(cells, row, len(part)):
            return False
        expect_rows(cells, row + 64, 32)
        find_leaves(cells, steps, levels, depth, row, room, part)
    return True


class Visits(NamedTuple):
    """Rows, the nodes that they pass, and the fraction of each row that gets there."""

    row: Array
    node: Array
    fraction: Array


class Spreading(NamedTuple):
    """Per step, its share of its parent and its number of children; empty if blanks go one way."""

    share: Array
    n_children: Array


@kernel
def trace(
    cells: Any,
    steps: Array,
    levels: LevelTable,
    spreading: Spreading,
    row: int,
    stop: int,
    out: Visits,
) -> tuple[int, int]:
    """List visits from `row` on, while `out` has room. Gives the next row and their count."""
    shares, count = spreading.share, 0
    while row < stop and count + len(steps) <= len(out.row):
        # The row's own visits are the queue of steps still to take.
        out.node[count], out.fraction[count] = 0, 1.0
        done, count = count, count + 1
        while done < count:
            at = out.node[done]
            step = steps[at]
            if step.first_child != at:
                missing = EVERY_BRANCH if len(shares) else step.missing_branch
                taken = branch_of(cell(cells, step.feature, row), step, levels, missing)
                if taken != EVERY_BRANCH:
                    out.node[count] = step.first_child + taken
                    out.fraction[count] = out.fraction[done]
                    count += 1
                else:
                    for child in range(
                        step.first_child, step.first_child + spreading.n_children[at]
                    ):
                        if shares[child] > 0:
                            out.node[count] = child
                            out.fraction[count] = out.fraction[done] * shares[child]
                            count += 1
            out.row[done], out.node[done] = row, step.node
            done += 1
        row += 1
    return row, count
