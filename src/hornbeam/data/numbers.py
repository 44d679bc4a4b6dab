"""Columns read as numbers."""

import datetime
import math
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.data.cells import Cells, Coded, Moments, seconds
from hornbeam.data.containers import as_floats
from hornbeam.errors import HornbeamError

_TIME_TYPES = (datetime.timedelta, np.timedelta64, datetime.time)
NUMBER_TYPES = (Real, Decimal, np.bool_, *_TIME_TYPES)


def are_times(cells: Cells) -> bool:
    """Whether every cell is an object for a duration or a time of day."""
    values = cells.values if isinstance(cells, Coded) else []
    return bool(values) and all(isinstance(value, _TIME_TYPES) for value in values)


def number_in(value: Any) -> float | None:
    """The number that a cell holds or spells, or None. Durations and times of day are seconds."""
    if isinstance(value, np.timedelta64 | datetime.timedelta):
        return float(seconds(value))
    if isinstance(value, datetime.time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    if isinstance(value, str) and "_" in value:
        return None
    try:
        return math.nan if isinstance(value, str) and not value.strip() else float(value)
    except OverflowError:
        return math.inf
    except TypeError, ValueError:
        return None


def to_numbers(cells: Cells, subject: str, fix: str) -> Floats:
    """The column as floats. A cell that is no number is refused, with `fix` as the advice."""
    if isinstance(cells, Moments):
        cells = _only_blanks(cells, subject)
    if not isinstance(cells, Coded):
        floats: Floats = as_floats(cells)
        return floats
    numbers = [number_in(value) for value in cells.values]
    if None in numbers:
        raise HornbeamError(
            f"{subject} must hold numbers, but {cells.where(numbers.index(None))}. {fix}"
        )
    return cells.mapped(numbers, np.nan, np.float64)


def _only_blanks(moments: Moments, subject: str) -> Floats:
    if not np.isnat(moments.values).all():
        raise HornbeamError(f"{subject} must hold numbers, but it holds dates. Convert them.")
    return np.full(len(moments), np.nan)
