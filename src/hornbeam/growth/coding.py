"""A table's cells as bucket codes. The buckets decide only how fast a tree grows, never which."""

from dataclasses import dataclass

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.kernels.buckets import N_BUCKETS, N_SLOTS, Coding, choose_buckets, encode
from hornbeam.kernels.cells import gather
from hornbeam.threads import Team, slices
from hornbeam.tree.columns import Columns
from hornbeam.tree.structure import offsets

_CELLS_PER_TASK = 1 << 18


@dataclass(frozen=True, eq=False)
class Buckets:
    """Every feature's buckets, numbered one feature after another."""

    coding: Coding
    starts: Ints
    only: Floats
    """Per bucket, the one value that it can hold, or NaN."""
    density: float
    """About the share of cells that a sorted list would hold: it omits a column's usual value."""

    @classmethod
    def fitted(
        cls, columns: Columns, n_levels: list[int], team: Team, one_in: int = 48
    ) -> "Buckets":
        """Buckets of about equal size, from a sample of the rows."""
        n_features, size = len(n_levels), min(max(columns.n_rows // one_in, 1024), 8192)
        spaced = np.arange(min(size, columns.n_rows)) * 0.6180339887498949 % 1
        rows = np.sort(spaced * columns.n_rows).astype(np.uint32)
        tops, sizes = np.full((n_features, N_BUCKETS), np.inf), np.empty(n_features, np.int64)
        coding = Coding(tops, np.empty((n_features, 2)), np.empty((n_features, N_SLOTS), np.uint8))
        cells, levels = columns.cells, np.array(n_levels, np.int64)

        def choose(part: slice) -> float:
            samples = np.empty((part.stop - part.start, len(rows)))
            gather(cells, rows, part.start, samples)
            samples.sort()
            choose_buckets(samples, levels[part], Coding(*(a[part] for a in coding)), sizes[part])
            usual = np.count_nonzero(samples == samples[:, [len(rows) // 2]], axis=1) / len(rows)
            return float(usual[(usual > 2 / 3) & (levels[part] == 0)].sum())

        omitted = sum(team.map(choose, slices(n_features, 32)))
        starts, only = offsets(sizes), np.full(sizes.sum(), np.nan)
        with np.errstate(over="ignore"):
            feature, below = np.nonzero(np.nextafter(tops[:, :-1], np.inf) == tops[:, 1:])
        real = np.isfinite(tops[feature, below + 1])
        only[(starts[feature] + below + 1)[real]] = tops[feature, below + 1][real]
        return cls(coding, starts, only, 1 - omitted / n_features)

    def describe(self, features: Array) -> Array:
        """A copy of a plan's feature records that says where their buckets are."""
        features = features.copy()
        features["column"] = np.arange(len(features))
        features["bucket_start"], features["n_buckets"] = self.starts[:-1], np.diff(self.starts)
        return features

    def encode(self, columns: Columns, team: Team) -> Array:
        """(features, rows): each cell's bucket, as a byte."""
        n_features, cells = len(self.coding.tops), columns.cells
        codes = np.empty((n_features, columns.n_rows), np.uint8)

        def code(part: slice) -> None:
            room = np.empty(256), np.empty(256, np.uint32)
            encode(cells, self.coding, part.start, part.stop, room, codes)

        team.map(code, slices(columns.n_rows, max(_CELLS_PER_TASK // n_features, 1024)))
        return codes
