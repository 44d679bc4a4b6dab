"""A column of text, held as its distinct cells so that each is interpreted once."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.arrays import Array, Ints


@dataclass(frozen=True, eq=False)
class Words:
    """Row i holds `texts[codes[i]]`. Every text is in use, in order of first appearance."""

    codes: Ints
    texts: list[str]

    @classmethod
    def of(cls, cells: Any) -> "Words":
        """From a Series or an array, of text or of any other values."""
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        return cls(
            codes, [cell if type(cell) is str else spell(cell) for cell in distinct.tolist()]
        )

    def take(self, rows: Array) -> "Words":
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

    def spread(self, values: Sequence[object]) -> Array:
        """One object per row, from one per distinct text."""
        return np.array(values, dtype=object)[self.codes]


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
    return str(value)
