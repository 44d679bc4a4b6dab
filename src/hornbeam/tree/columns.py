"""An encoded table: every cell a float, as `Feature` describes, and no copy of the user's array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.kernels.cells import Cells, SparseCells, holds_infinity
from hornbeam.threads import Team, slices
from hornbeam.tree.schema import Feature

_CELLS_PER_CHECK = 1 << 18


@dataclass(eq=False)
class Columns:
    """Build one with `checked_columns`."""

    store: Any
    """A 2-D array, a list of 1-D arrays or a SciPy CSR or CSC array: all float32 or all float64,
    aligned, in native byte order, with any strides."""
    features: Sequence[Feature]
    n_rows: int
    unchecked: bool = False
    """Whether infinity is still to be looked for. Growth and prediction look as they read."""

    def check(self, team: Team | None = None) -> None:
        if self.unchecked:
            parts = slices(self.n_rows, 4 * _CELLS_PER_CHECK // len(self.features))
            (team or Team(1)).map(partial(self.check_part, self.cells), parts)
            self.unchecked = False

    def check_part(self, cells: Cells, rows: slice) -> None:
        if self.unchecked and holds_infinity(cells, rows.start, rows.stop - rows.start):
            self.refuse_infinity()

    def refuse_infinity(self) -> None:
        for position, feature in enumerate(self.features):
            for row in np.flatnonzero(np.isinf(self.column(position)))[:1]:
                raise HornbeamError(
                    f'Column "{feature.name}" holds infinity in row {row} (counting from 0). '
                    "Replace it with a number or leave it blank."
                )

    @property
    def cells(self) -> Any:
        """The table as the kernels read it: `Cells` or `SparseCells`, valid while it lives."""
        store = self.store
        if isinstance(store, np.ndarray):
            row_stride, column_stride = store.strides
            offsets = _even_offsets(store.shape[1], column_stride)
            return Cells(store.ctypes.data, offsets, row_stride, store.itemsize == 8)
        if self.is_sparse:
            rows = store.tocsr()
            return SparseCells(
                rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(float)
            )
        if len({values.strides for values in store}) > 1:
            store = self.store = [np.ascontiguousarray(values) for values in store]
        addresses = np.array([values.ctypes.data for values in store], np.int64)
        return Cells(0, addresses, store[0].strides[0], store[0].itemsize == 8)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.store, np.ndarray | list)

    def column(self, feature: int) -> Floats:
        store = self.store
        if self.is_sparse:
            return np.asarray(store[:, [feature]].toarray()[:, 0])
        return np.asarray(store[feature] if isinstance(store, list) else store[:, feature])

    def take(self, rows: Ints | slice) -> Columns:
        store = self.store
        part: Any = [values[rows] for values in store] if isinstance(store, list) else store[rows]
        n_rows = len(range(self.n_rows)[rows]) if isinstance(rows, slice) else len(rows)
        return Columns(part, self.features, n_rows, self.unchecked)


def spaced_rows(n_rows: int, count: int) -> Ints:
    """At most `count` rows. Any run of them is evenly spread, in step with no period."""
    spaced = np.arange(min(count, n_rows)) * 0.6180339887498949 % 1
    return (spaced * n_rows).astype(np.uint32)


@lru_cache(maxsize=16)
def _even_offsets(n_features: int, stride: int) -> Ints:
    offsets: Ints = np.arange(n_features, dtype=np.int64) * stride
    return offsets


def checked_columns(store: Any, features: Sequence[Feature], lazily: bool = False) -> Columns:
    """Wrap encoded cells, refusing infinity. With `lazily`, a large table is left `unchecked`."""
    n_rows = len(store[0]) if isinstance(store, list) else store.shape[0]
    columns = Columns(store, features, n_rows)
    if columns.is_sparse or n_rows * len(features) < _CELLS_PER_CHECK:
        parts = store if isinstance(store, list) else [store.data if columns.is_sparse else store]
        if any(np.count_nonzero(np.isinf(part)) for part in parts):
            columns.refuse_infinity()
    else:
        columns.unchecked = True
        if not lazily:
            columns.check()
    return columns
