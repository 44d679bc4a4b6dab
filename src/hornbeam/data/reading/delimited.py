"""Reads CSV and its kin: the start with the `csv` module, and the rest of a long file in bulk."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice

from hornbeam.data.reading.body import grid_of_rows, only_data, table_in_rows
from hornbeam.data.reading.bulk import read_in_bulk
from hornbeam.data.reading.dialect import Dialect, find_dialect
from hornbeam.data.reading.grid import Grid
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import find_layout
from hornbeam.data.reading.source import Text
from hornbeam.errors import HornbeamError

DIALECT_LINES = 200
DIALECT_CHARACTERS = 200_000
HEAD_ROWS = 1000


def read_delimited(text: Text, job: Job) -> Grid:
    with text.lines() as lines:
        dialect = find_dialect(_first_lines(lines), job)
    with text.lines() as lines:
        rows = checked_rows(dialect, lines)
        head = list(islice(rows, HEAD_ROWS))
        layout = find_layout(head, job)
        if len(head) == HEAD_ROWS:
            sample = grid_of_rows(head, layout, dialect.separator, job)
            if bulk := read_in_bulk(text, dialect, head, sample, job):
                grid, lengths = bulk
                return only_data(grid, layout, lengths, job)
        return table_in_rows([*head, *rows], layout, dialect.separator, job)


def _first_lines(lines: Iterable[str]) -> list[str]:
    first, size = [], 0
    for line in islice(lines, DIALECT_LINES):
        first.append(line)
        size += len(line)
        if size > DIALECT_CHARACTERS and len(first) > 10:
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
