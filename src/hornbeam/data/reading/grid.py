"""A table that has been found in its file, but whose text has no meaning yet."""

import datetime
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.arrays import Array, Ints
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.marks import are_marks, without_marks
from hornbeam.data.written_dates import date_orders, parse_moment
from hornbeam.data.written_numbers import decimal_marks, is_plain, parse_number

SAMPLED_TEXTS = 1000
PARSED_TEXTS = 40


@dataclass(frozen=True, eq=False)
class Words:
    """Row i holds `texts[codes[i]]`. Every text is in use, in order of first appearance."""

    codes: Ints
    texts: list[str]

    @classmethod
    def of(cls, cells: Any) -> Words:
        """From a Series or an array, of text or of any other values."""
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        return cls(
            codes, [cell if type(cell) is str else spell(cell) for cell in distinct.tolist()]
        )

    def take(self, rows: Array) -> Words:
        codes, used = pd.factorize(self.codes[rows])
        return Words(codes, [self.texts[code] for code in used.tolist()])

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    def where(self, test: Callable[[str], object]) -> Array:
        """Whether each row's text passes the test."""
        passed = np.fromiter(map(bool, map(test, self.texts)), bool, len(self.texts))
        return passed[self.codes]

    def at(self, row: int) -> str:
        return self.texts[int(self.codes[row])]


def spell(value: object) -> str:
    """A typed value as a CSV file would have it."""
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
        return "-" * (value.days < 0) + clock.rstrip("0").removesuffix(".")
    return str(value)


@dataclass(frozen=True)
class Habits:
    """How a file's clear columns are written, which settles its doubtful ones. None: unknown."""

    separator: str | None
    decimal: str | None
    date_order: str | None
    marks: frozenset[str]
    """What stands for a missing value in the columns of numbers and dates."""

    def plain_decimal(self, texts: list[str]) -> str | None:
        """The decimal mark, if the texts are plain numbers that leave no doubt."""
        decimal = self.decimal or "."
        # Where fields end in semicolons, 1.234 is as likely to be a thousand and more.
        doubtful = self.decimal is None and self.separator == ";" and "." in "".join(texts)
        return decimal if not doubtful and is_plain(texts, decimal) else None


def find_habits(columns: Iterable[Words], separator: str | None, job: Job) -> Habits:
    decimals: set[str] = set()
    orders: set[str] = set()
    marks: set[str] = set()
    for column in columns:
        texts = column.texts[:SAMPLED_TEXTS]
        values = without_marks(texts)[:PARSED_TEXTS]
        if numbers := _all_parsed(map(parse_number, values)):
            _add_if_single(decimals, decimal_marks(numbers))
        elif moments := _all_parsed(map(parse_moment, values)):
            _add_if_single(orders, date_orders(moments))
        else:
            continue
        marks.update(filter(None, map(str.strip, compress(texts, are_marks(texts)))))
    decimal, order = (found.pop() if len(found) == 1 else None for found in (decimals, orders))
    decimal = job.options.decimal or decimal or job.usual.decimal
    order = job.options.date_order or order or job.usual.date_order
    return Habits(separator, decimal, order, frozenset(marks))


def _all_parsed[Parsed](results: Iterable[Parsed | None]) -> list[Parsed]:
    parsed = []
    for result in results:
        if result is None:
            return []
        parsed.append(result)
    return parsed


def _add_if_single(found: set[str], possible: list[str]) -> None:
    if len(possible) == 1:
        found.update(possible)


Column = Words | pd.Series
"""Text, or the numbers or dates that a library has parsed already."""


@dataclass(frozen=True, eq=False)
class Grid:
    columns: dict[str, Column]
    rows: Ints
    """Each row's number in the file, from 1, as a spreadsheet would show it."""
    habits: Habits
    named: bool = True
    """Whether the file has a header."""
    declared: Collection[str] = ()
    """The columns that the file itself calls categories."""
    durations: Collection[str] = ()
    """The columns that the file itself calls durations."""
    reread: Callable[[Sequence[str], Ints], dict[str, Words]] | None = None
    """Goes back to the file for the text of parsed columns, at the given rows."""

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def take(self, kept: Array) -> Grid:
        """The rows where `kept` is true."""
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[rows])

    def spelled(self, names: Collection[str]) -> Grid:
        """With these columns as text. Ask for all at once: it can cost a pass over the file."""
        parsed = [name for name in names if not isinstance(self.columns[name], Words)]
        if not parsed:
            return self
        if self.reread:
            texts = self.reread(parsed, self.rows)
        else:
            texts = {name: Words.of(self.columns[name]) for name in parsed}
        return replace(self, columns=self.columns | texts)

    def words(self, name: str) -> Words:
        column = self.columns[name]
        return column if isinstance(column, Words) else self.spelled([name]).words(name)

    def first_row(self, words: Words, text: str) -> int:
        """The number of the first row that holds the text, for a message."""
        return int(self.rows[(words.codes == words.texts.index(text)).argmax()])

    def cells(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns as the file has them."""
        grid = self.spelled(names) if self.reread else self
        return pd.DataFrame({name: _as_written(grid.columns[name]) for name in names})


def _as_written(column: Column) -> Any:
    if isinstance(column, Words):
        return pd.array([text or None for text in column.texts], dtype="str").take(column.codes)
    return column.array


def filled(column: Column) -> Array:
    """Whether each cell holds anything."""
    return column.where(str.strip) if isinstance(column, Words) else column.notna().to_numpy()
