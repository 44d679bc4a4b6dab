"""An encoded table: every cell a float, as `Feature` describes, and no copy of the user's array."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.tree.schema import Feature


@dataclass(frozen=True, eq=False)
class Columns:
    """Build one with `checked_columns`."""

    store: Any
    """A 2-D array, a list of 1-D arrays or a SciPy CSR or CSC array: all float32 or all float64,
    aligned, in native byte order, with any strides."""
    features: Sequence[Feature]
    n_rows: int

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.store, np.ndarray | list)

    def column(self, feature: int) -> Floats:
        values: Floats
        if isinstance(self.store, list):
            values = self.store[feature]
        elif self.is_sparse:
            values = self.store[:, [feature]].toarray()[:, 0]
        else:
            values = self.store[:, feature]
        return values

    def take(self, rows: Ints | slice) -> "Columns":
        store = self.store
        part = [values[rows] for values in store] if isinstance(store, list) else store[rows]
        n_rows = len(range(self.n_rows)[rows]) if isinstance(rows, slice) else len(rows)
        return Columns(part, self.features, n_rows)


def checked_columns(store: Any, features: Sequence[Feature]) -> Columns:
    """Wrap encoded cells, refusing infinity by column and row."""
    n_rows = len(store[0]) if isinstance(store, list) else store.shape[0]
    columns = Columns(store, features, n_rows)
    parts = store if isinstance(store, list) else [store.data if columns.is_sparse else store]
    if any(np.isinf(part).any() for part in parts):
        for position, feature in enumerate(features):
            for row in np.flatnonzero(np.isinf(columns.column(position)))[:1]:
                raise HornbeamError(
                    f'Column "{feature.name}" holds infinity in row {row} (counting from 0). '
                    "Replace it with a number or leave it blank."
                )
    return columns
