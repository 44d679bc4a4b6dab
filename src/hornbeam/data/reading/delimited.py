"""Reads CSV and its kin: the start with the `csv` module, and the rest of a long file in bulk."""

import csv
from collections.abc import Iterable, Iterator, Sized
from itertools import chain, islice

from hornbeam.data.reading.body import grid_of_rows, only_data, table_in_rows
from hornbeam.data.reading.bulk import read_in_bulk
from hornbeam.data.reading.dialect import Dialect, find_dialect
from hornbeam.data.reading.grid import Grid
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import find_layout
from hornbeam.data.reading.source import Text
from hornbeam.errors import HornbeamError

DIALECT_LINES = 200
HEAD_ROWS = 1000
SAMPLE_SIZE = 100_000
"""In characters of lines, or cells of rows."""


def read_delimited(text: Text, job: Job) -> Grid:
    with text.lines() as lines:
        dialect = find_dialect(_first(lines, DIALECT_LINES), job)
    with text.lines() as lines:
        rows = checked_rows(dialect, lines)
        head = _first(rows, HEAD_ROWS)
        following = list(islice(rows, 1))
        layout = find_layout(head, job)
        if following:
            sample, _ = grid_of_rows(head, layout, dialect.separator, job)
            if bulk := read_in_bulk(text, dialect, head, sample, job):
                grid, lengths = bulk
                return only_data(grid, layout, lengths, job)
        return table_in_rows(chain(head, following, rows), layout, dialect.separator, job)


def _first[Item: Sized](items: Iterable[Item], most: int) -> list[Item]:
    """The first lines or rows, and fewer of them if they are long."""
    first, size = [], 0
    for item in islice(items, most):
        first.append(item)
        size += len(item)
        if size > SAMPLE_SIZE and len(first) >= most // 20:
            break
    return first


def checked_rows(dialect: Dialect, lines: Iterable[str]) -> Iterator[list[str]]:
    n_rows = 0
    try:
        for row in dialect.rows(lines):
            n_rows += 1
            yield row
    except csv.Error:
        raise HornbeamError(
            f"Row {n_rows + 1} opens a quote that does not close at the end of a cell. "
            "Close it, and write any quote inside a quoted cell twice."
        ) from None
