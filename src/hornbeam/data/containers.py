"""Any accepted `X`, opened as a table whose columns can be fetched one by one."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np

from hornbeam.arrays import Array
from hornbeam.data.cells import Cells, check_real, from_array, from_narwhals, from_pandas, is_pandas
from hornbeam.data.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from hornbeam.errors import HornbeamError

# Up to this many cells, copying a numeric frame is quicker than asking pandas for each column.
_SMALL_FRAME = 2**17


@dataclass(slots=True)
class Table:
    """A view of the user's table."""

    shape: tuple[int, int]
    cells: Callable[[int], Cells]
    """The column at a position."""
    names: list[str] | None = None
    matrix: Any = None
    """The whole table as one array or sparse array, where every column holds numbers."""
    typed: bool = True
    """False where all cells share one text type, so that numbers among them are text too."""
    holds_durations: Callable[[int], bool] = lambda _: False
    """Whether that is the type of the column at a position. Its cells come as plain seconds."""


def open_table(X: Any) -> Table:
    """Refuses what is not a table with at least one column."""
    if type(X) is np.ndarray:
        table = _array_table(X)
    elif is_pandas(X, "DataFrame"):
        table = _pandas_table(X)
    elif is_sparse(X):
        table = _sparse_table(X)
    elif isinstance(X, Mapping) or (isinstance(X, list) and X and isinstance(X[0], Mapping)):
        table = _pandas_table(_frame_of(X))
    elif isinstance(frame := wrapped(X), nw.DataFrame):
        names = frame.columns
        table = Table(frame.shape, lambda at: from_narwhals(frame.get_column(names[at])), names)
        table.holds_durations = lambda at: frame.get_column(names[at]).dtype == nw.Duration
    elif isinstance(frame, nw.LazyFrame):
        raise HornbeamError("X is a lazy frame. Collect it first.")
    else:
        table = _array_table(as_array(X, "X"))
    if table.shape[1] == 0:
        raise HornbeamError(
            f"X has 0 feature(s) (shape={table.shape}) while a minimum of 1 is required."
        )
    check_limit(table.shape[0], MAX_ROWS, "X", "rows")
    check_limit(table.shape[1], MAX_COLUMNS, "X", "columns")
    return table


def is_sparse(thing: Any) -> bool:
    """Without importing SciPy's sparse arrays, which takes a tenth of a second."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(thing)


def _frame_of(named: Any) -> Any:
    """A list of rows as dicts, one such row, or a dict of columns."""
    import pandas as pd

    one_row = isinstance(named, Mapping) and not any(map(pd.api.types.is_list_like, named.values()))
    try:
        return pd.DataFrame([named] if one_row else named)
    except (ValueError, TypeError, AttributeError) as error:
        raise HornbeamError(
            "X is not a table. Give every row as a dict, or columns of one length."
        ) from error


def wrapped(thing: Any) -> Any:
    """A Polars or Arrow table or column as Narwhals wraps it; anything else as it is."""
    try:
        if type(thing).__name__ == "RecordBatch":
            return nw.from_arrow(thing, backend="pyarrow")
        return nw.from_native(thing, allow_series=True, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise HornbeamError(f"{' '.join(str(error).split())}. Rename or drop one.") from error


def as_array(rows: Any, name: str) -> Array:
    """Lists and array-likes as an array in which numbers beside text are still numbers."""
    if isinstance(rows, np.ma.MaskedArray):
        return rows
    try:
        array = np.asarray(rows)
    except ValueError as error:
        raise HornbeamError(
            f"The rows of {name} differ in length. Give each every cell."
        ) from error
    if array.dtype.kind == "U" and isinstance(rows, list | tuple):
        return np.array(rows, object)
    return array


def as_floats(numbers: Any) -> Any:
    """A dense or sparse array as float32 or float64, without a copy where it is one already."""
    dtype = numbers.dtype
    narrow = dtype.itemsize <= (4 if dtype.kind == "f" else 2)
    floats = numbers.astype(np.float32 if narrow else np.float64, copy=False)
    return floats.copy() if isinstance(floats, np.ndarray) and not floats.flags.aligned else floats


def _check_two_dimensions(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise HornbeamError(
            f"X must have rows and columns, but its shape is {shape}. Reshape your data: "
            "array.reshape(-1, 1) is one column, and array.reshape(1, -1) is one row."
        )


def _array_table(array: Array) -> Table:
    if array.dtype.names and array.ndim == 1:
        names = list(array.dtype.names)
        table = Table((len(array), len(names)), lambda at: from_array(array[names[at]]), names)
        table.holds_durations = lambda at: array.dtype[at].kind == "m"
        return table
    _check_two_dimensions(array.shape)
    numeric = _is_number(array.dtype) and type(array) is np.ndarray
    return Table(
        array.shape,
        lambda at: from_array(array[:, at]),
        matrix=array if numeric else None,
        typed=array.dtype.kind not in "UST",
        holds_durations=lambda _: array.dtype.kind == "m",
    )


def _pandas_table(frame: Any) -> Table:
    labels = frame.columns.tolist()
    series: list[Any] = []

    def cells(position: int) -> Cells:
        if not series:
            series.extend(column for _, column in frame.items())
        return from_pandas(series[position])

    named = any(isinstance(label, str) for label in labels)
    table = Table(frame.shape, cells, list(map(str, labels)) if named else None)
    dtypes = set(in_order := frame.dtypes.tolist())
    table.holds_durations = lambda at: in_order[at].kind == "m"
    if dtypes and all(_is_mostly_zero(dtype) for dtype in dtypes):
        table.matrix = _sparse_table(frame.sparse.to_coo()).matrix
    elif frame.size <= _SMALL_FRAME and all(_is_number(dtype) for dtype in dtypes):
        table.matrix = frame.to_numpy()
    return table


def _is_mostly_zero(dtype: Any) -> bool:
    return is_pandas(dtype, "SparseDtype") and dtype.kind in "fiub" and dtype.fill_value == 0


def _is_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu"


def _sparse_table(matrix: Any) -> Table:
    from scipy import sparse

    _check_two_dimensions(matrix.shape)
    check_real(matrix.dtype)
    compressed = (sparse.csc_array if matrix.format == "csc" else sparse.csr_array)(matrix)
    if not compressed.has_canonical_format:
        compressed = compressed.copy()
        compressed.sum_duplicates()

    def refuse(position: int) -> Cells:
        raise HornbeamError(
            "Sparse input holds only numbers, and some columns here are categories or dates. "
            "Pass a dense array or a frame."
        )

    return Table(compressed.shape, refuse, matrix=compressed)
