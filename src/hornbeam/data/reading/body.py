"""From the rows below a header to a grid: drops what is not data and refuses broken rows."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.data.limits import check_file_size
from hornbeam.data.names import folded
from hornbeam.data.reading.grid import Column, Grid, Words, filled, find_habits
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import Layout, Row, is_empty, is_value, refuse_duplicates
from hornbeam.data.reading.marks import is_mark
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase

TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal|合计|总计|总和|汇总)[:：]?")
ROW_COUNT = re.compile(r"\s*\(\d+ (rows?|行记录)\)\s*")
"""As psql ends a table. It is no negative number."""
RULE = re.compile(r"\s*(:?-{3,}:?|={3,})?\s*")

LEFT_OUT = Phrase(
    "Left out {what}: {count:,} in all, the first in row {row}.",
    "已略去{what}：共 {count:,} 行，首次出现在第 {row} 行。",
)
EMPTY = Phrase("empty rows", "空行")
REPEATS = Phrase("repeats of the header", "重复的表头")
REMARKS = Phrase("titles and remarks", "标题和备注")
TOTALS = Phrase("totals", "合计行")


def table_in_rows(rows: Iterable[Row], layout: Layout, separator: str | None, job: Job) -> Grid:
    """`rows` is the whole file."""
    grid, lengths = grid_of_rows(rows, layout, separator, job)
    return only_data(grid, layout, lengths, job)


def grid_of_rows(
    rows: Iterable[Row], layout: Layout, separator: str | None, job: Job
) -> tuple[Grid, Ints]:
    """Every row from `layout.start` on, padded to the table's width, and its length before."""
    names, width, body = layout.names, layout.width, []
    refuse_duplicates(names)
    for number, row in enumerate(islice(rows, layout.start, None), layout.start + 1):
        if len(row) > width and not is_empty(row[width:]):
            raise broken_row(number, len(row), width)
        body.append(row)
    check_file_size(len(body), width)
    cells = zip(names, zip_longest(*body, names, fillvalue=""), strict=False)
    columns = {name: Words.of(np.array(column[:-1], dtype=object)) for name, column in cells}
    habits = find_habits(columns.values(), separator, job)
    numbers = np.arange(len(body)) + layout.start + 1
    grid = Grid(dict(columns), numbers, habits, named=layout.header is not None)
    return grid, np.fromiter(map(len, body), np.int64)


def broken_row(number: int, n_cells: int, width: int) -> HornbeamError:
    return HornbeamError(
        f"Row {number} has {n_cells} {'cell' if n_cells == 1 else 'cells'}, but the table has "
        f"{width} columns. Mend the row, and put quotes around any cell that holds the separator; "
        "or pass --separator if the file is split wrongly."
    )


def only_data(grid: Grid, layout: Layout, lengths: Ints, job: Job) -> Grid:
    """`lengths` counts the cells of each row in the file, before any padding."""
    n_filled = np.zeros(len(grid.rows), np.int32)
    for column in grid.columns.values():
        n_filled += filled(column)
    grid, width = _without_empty_columns(grid, layout, job)
    repeats = _header_repeats(grid, n_filled)
    remarks = _remarks(grid, n_filled, lengths < width, repeats)
    totals = _totals(grid, (n_filled > 0) & ~remarks)
    kept = (n_filled > 0) & ~(repeats | remarks | totals)
    if job.scoring:
        # In a single column, a blank is a blank line or "".
        kept |= _blank_records(n_filled, kept, lengths >= (width if width > 1 else 0))
        kept |= (n_filled == 0) & (lengths == 1) & (width == 1)
    for at in np.flatnonzero(kept & (lengths < width) & (n_filled > 0))[:1]:
        raise broken_row(grid.rows[at], lengths[at], width)
    empty = (n_filled == 0) & ~kept & (lengths > 1)
    for what, rows in (EMPTY, empty), (REPEATS, repeats), (REMARKS, remarks), (TOTALS, totals):
        if rows.any():
            job.note(LEFT_OUT, what=job.say(what), count=rows.sum(), row=grid.rows[rows.argmax()])
    grid = grid.take(kept)
    _refuse_spills(grid, layout)
    return grid


def _without_empty_columns(grid: Grid, layout: Layout, job: Job) -> tuple[Grid, int]:
    """Also returns how many cells a row needs in order to reach the last column left."""
    columns: dict[str, Column] = {}
    width = 0
    for position, (name, column) in enumerate(grid.columns.items()):
        if (
            (layout.header and layout.header[position])
            or name in job.expected
            or filled(column).any()
        ):
            columns[name], width = column, position + 1
    return replace(grid, columns=columns), width


def _refuse_spills(grid: Grid, layout: Layout) -> None:
    """A few cells past the last heading have been pushed there by a stray separator."""
    last = grid.names[-1]
    if layout.header and not layout.header[layout.names.index(last)]:
        used = filled(grid.columns[last])
        if 0 < 2 * used.sum() < len(used):
            raise HornbeamError(
                f"Row {grid.rows[used.argmax()]} has a cell to the right of the header's last "
                "name. Mend the row, or give that column a name."
            )


def _header_repeats(grid: Grid, n_filled: Ints) -> Array:
    """The rows that say what the header says, or rule a line below it."""
    same, ruled = (n_filled > 0) & grid.named, n_filled == len(grid.columns)
    for name, column in grid.columns.items():
        if not isinstance(column, Words):
            return np.zeros_like(same)
        if same.any():
            keys = {folded(name), ""} if name.startswith("Unnamed: ") else {folded(name)}
            same &= column.where(lambda text, keys=keys: folded(text) in keys)  # type: ignore[misc]
        if ruled.any():
            ruled &= column.where(RULE.fullmatch)
    repeats: Array = same | ruled
    return repeats


def _remarks(grid: Grid, n_filled: Ints, short: Array, repeats: Array) -> Array:
    """Rows with nothing but words in their first cell, where a row of data would not be."""
    first = next(iter(grid.columns.values()))
    remarks = np.zeros(len(n_filled), bool)
    if len(grid.columns) < 2 or not isinstance(first, Words):
        return remarks
    lone = (n_filled == 1) & filled(first)
    full = np.flatnonzero((n_filled > 0) & ~lone)
    if not len(full):
        return remarks
    holds_values = is_value(first.at(full[-1]))
    for at in np.flatnonzero(lone).tolist():
        text, following = first.at(at), np.searchsorted(full, at)
        if following < len(full):
            apart = repeats[full[following]]
        else:
            apart = holds_values or not n_filled[full[-1] : at].all()
        is_words = bool(ROW_COUNT.fullmatch(text)) or not (is_value(text) or is_mark(text))
        remarks[at] = (short[at] or apart) and is_words
    return remarks


def _totals(grid: Grid, data: Array) -> Array:
    """The last row, if it starts with a word for a total that no other row has."""
    totals = np.zeros(len(data), bool)
    if data.sum() > 2:
        last = np.flatnonzero(data)[-1]
        first = next(column for column in grid.columns.values() if filled(column)[last])
        if isinstance(first, Words) and first.counts[first.codes[last]] == 1:
            totals[last] = TOTAL.fullmatch(folded(first.at(last))) is not None
    return totals


def _blank_records(n_filled: Ints, data: Array, whole: Array) -> Array:
    """Empty rows among the data. To drop one would put later predictions on the wrong rows."""
    used = np.flatnonzero(n_filled)
    empty = np.flatnonzero((n_filled == 0) & whole)
    following = np.searchsorted(used, empty)
    inside = following < len(used)
    records = np.zeros(len(data), bool)
    records[empty[inside]] = data[used[following[inside]]]
    records[empty[~inside]] = not len(used)
    return records
