"""A table that has been found in its file, but whose text has no meaning yet."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.arrays import Array, Ints
from hornbeam.data.reading.habits import Habits
from hornbeam.data.reading.words import Words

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
    reread: Callable[[Sequence[str], Ints], dict[str, Words]] | None = None
    """Goes back to the file for the text of parsed columns, at the given rows."""

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def take(self, kept: Array) -> "Grid":
        """The rows where `kept` is true."""
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[rows])

    def spelled(self, names: Collection[str]) -> "Grid":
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
