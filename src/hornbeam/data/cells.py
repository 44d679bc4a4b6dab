"""One column from any library, brought to one of three plain forms."""

import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.data.names import shown
from hornbeam.errors import HornbeamError

_SMALL_RANGE = 2**16
_FIRST_CELLS = 1 << 13
"""Those that most often show every value of a column."""
_ODD_FACTOR = 0x9E3779B1


@dataclass(frozen=True, eq=False)
class Coded:
    """Cells as positions in a list of distinct Python values, so that each is looked at once."""

    codes: Ints
    """-1 is a blank."""
    values: list[Any]
    """Each of them occurs."""
    declared: bool = False
    """Whether the user's own type for the column is categorical."""

    def __len__(self) -> int:
        return len(self.codes)

    def mapped(self, replacements: Any, blank: Any, dtype: Any) -> Array:
        """The column with each value replaced by its item of `replacements`."""
        table = np.empty(len(self.values) + 1, dtype)
        table[:-1], table[-1] = replacements, blank
        return table.take(self.codes)

    def where(self, position: int) -> str:
        """The first cell that holds `values[position]`, for a message."""
        row = int(np.argmax(self.codes == position))
        return f"{row_name(row)} has {quoted(self.values[position])}"


@dataclass(frozen=True, eq=False)
class Moments:
    """Dates or times as datetime64 of any unit, in UTC if there is a zone."""

    values: Array
    time_zone: str | None = None

    def __len__(self) -> int:
        return len(self.values)


Cells = Array | Coded | Moments
"""The array holds booleans, integers, or floats with NaN for a blank."""


def row_name(row: int) -> str:
    return f"row {row} (counting from 0)"


def quoted(value: Any) -> str:
    """A cell for a message, in quotes only if it is text."""
    return shown(value) if isinstance(value, str) else shown(value)[1:-1]


def is_pandas(thing: Any, kind: str) -> bool:
    """Whether `thing` is of the pandas class named `kind`, without importing pandas."""
    return "pandas" in sys.modules and isinstance(thing, getattr(sys.modules["pandas"], kind))


def check_real(dtype: np.dtype[Any]) -> None:
    if dtype.kind == "c":
        raise HornbeamError("Complex data not supported. Give the two parts a column each.")


def seconds(durations: Any) -> Array:
    """Durations as seconds. A month or a year has its average length."""
    durations = np.asarray(durations, "timedelta64")
    if np.datetime_data(durations.dtype)[0] in ("M", "Y"):
        durations = durations.astype("timedelta64[s]")
    return np.asarray(durations / np.timedelta64(1, "s"))


def from_array(values: Array) -> Cells:
    """A 1-D NumPy array, masked or not."""
    if isinstance(values, np.ma.MaskedArray):
        return _blanked(from_array(values.data), np.ma.getmaskarray(values))
    kind = values.dtype.kind
    if kind in "fiub":
        return values
    if kind == "M":
        return Moments(values)
    if kind == "m":
        return seconds(values)
    check_real(values.dtype)
    return coded(values)


def from_pandas(series: Any) -> Cells:
    """A pandas Series."""
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return from_array(series.values)
    if dtype.name == "category":
        return _used(series.array.codes, dtype.categories.tolist(), declared=True)
    if is_pandas(dtype, "PeriodDtype"):
        return Moments(series.dt.start_time.to_numpy())
    if dtype.kind in "iuf" and not series.hasnans:
        return np.asarray(series)
    if dtype.kind == "f":
        return np.asarray(series.to_numpy(np.float64, na_value=np.nan))
    if dtype.kind == "M" and (zone := getattr(dtype, "tz", None)):
        return Moments(series.array.tz_convert(None).to_numpy(), str(zone))
    try:
        codes, values = series.factorize()
    except TypeError, NotImplementedError:
        return coded(series.to_numpy(object))
    return _used(codes, values.tolist(), declared=str(dtype).startswith("dictionary"))


def from_narwhals(series: Any) -> Cells:
    """A Polars or Arrow column, wrapped by Narwhals."""
    import narwhals as nw

    dtype = series.dtype
    if dtype == nw.Datetime and dtype.time_zone:
        in_utc = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return Moments(in_utc.to_numpy(), dtype.time_zone)
    if dtype.is_float() or dtype in (nw.Datetime, nw.Date, nw.Duration):
        return from_array(series.to_numpy())
    if dtype == nw.Boolean or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)):
        if not series.null_count():
            return from_array(series.to_numpy())
        filled = series.fill_null(False if dtype == nw.Boolean else 0).to_numpy()
        return _blanked(filled, series.is_null().to_numpy())
    declared = dtype in (nw.Categorical, nw.Enum)
    # An Arrow dictionary may hold values of any type.
    if dtype == nw.String or (declared and _starts_with_text(series)):
        return _narwhals_text(series.cast(nw.String), declared)
    return replace(coded(np.fromiter(series.to_list(), object, len(series))), declared=declared)


def _starts_with_text(series: Any) -> bool:
    return all(isinstance(value, str) for value in series.drop_nulls().head(1).to_list())


def _narwhals_text(series: Any, declared: bool) -> Coded:
    import narwhals as nw

    values = series.drop_nulls().unique().to_list()
    if not values:
        return Coded(np.full(len(series), -1), [], declared)
    codes = series.replace_strict(values, list(range(len(values))), return_dtype=nw.Int32)
    return Coded(codes.fill_null(-1).to_numpy(), values, declared)


def coded(cells: Cells) -> Coded:
    """Any column by its distinct values. Rows are hashed or counted, never sorted."""
    if isinstance(cells, Coded):
        return cells
    if isinstance(cells, Moments):
        return _hashed(cells.values)
    if cells.dtype.kind == "b":
        return _used(cells.astype(np.intp), [False, True])
    if cells.dtype.kind in "iu" and len(cells):
        low, high = min(int(cells.min()), 0), int(cells.max())
        if max(high, 0) - low < min(_SMALL_RANGE, 16 * len(cells)):
            codes = cells.astype(np.intp, copy=False)
            return _used(codes - low if low else codes, list(range(low, high + 1)))
    return _hashed(cells)


def _hashed(values: Array) -> Coded:
    import pandas as pd

    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    if values.dtype.kind == "U" and values.itemsize and (column := _by_digest(values)):
        return column
    if values.dtype.kind in "UST":
        values = values.astype(object)
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:
        # Cells that cannot be hashed are refused later, where their column has a name.
        return Coded(np.arange(len(values)), values.tolist())
    return Coded(codes, (pd.Index(distinct) if values.dtype.kind == "M" else distinct).tolist())


def _by_digest(text: Array) -> Coded | None:
    """Fixed-width text, without making a Python string for each row. None if digests collide."""
    import pandas as pd

    letters = np.ascontiguousarray(text).view(np.uint32).reshape(len(text), text.itemsize // 4)
    factors = np.cumprod(np.full(letters.shape[1], _ODD_FACTOR, np.uint32), dtype=np.uint32)
    codes, digests = pd.factorize(letters @ factors)
    example = np.empty(len(digests), np.intp)
    example[codes] = np.arange(len(text))
    if not np.array_equal(letters[example].take(codes, axis=0), letters):
        return None
    return Coded(codes, text[example].tolist())


def _used(codes: Ints, values: list[Any], declared: bool = False) -> Coded:
    """Drop the values that no cell holds."""
    occurs = np.zeros(len(values) + 1, np.bool_)
    occurs[codes[:_FIRST_CELLS]] = True
    if not occurs[:-1].all():
        occurs[codes[_FIRST_CELLS:]] = True
    whole = Coded(codes, values, declared)
    if occurs[:-1].all():
        return whole
    kept = [values[position] for position in np.flatnonzero(occurs[:-1]).tolist()]
    return Coded(whole.mapped(np.cumsum(occurs[:-1]) - 1, -1, np.intp), kept, declared)


def _blanked(cells: Cells, blank: Array) -> Cells:
    if not blank.any():
        return cells
    if isinstance(cells, Moments):
        return Moments(np.where(blank, np.datetime64("NaT", "D"), cells.values), cells.time_zone)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        return np.where(blank, np.nan, cells)
    whole = coded(cells)
    return _used(np.where(blank, -1, whole.codes), whole.values)
