"""A table's cells as bucket codes. The buckets decide only how fast a tree grows, never which."""

from dataclasses import dataclass

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.kernels.buckets import N_BUCKETS, choose_buckets, encode, lay_out_search
from hornbeam.kernels.cells import gather
from hornbeam.threads import Team, slices
from hornbeam.tree.columns import Columns
from hornbeam.tree.structure import offsets

_CELLS_PER_TASK = 1 << 19


@dataclass(frozen=True, eq=False)
class Buckets:
    """Every feature's buckets, numbered one feature after another."""

    tops: Floats
    """(features, 256): each bucket's greatest value."""
    starts: Ints
    only: Floats
    """Per bucket, the one value that it can hold, or NaN."""

    @classmethod
    def fitted(cls, columns: Columns, n_levels: list[int], team: Team) -> "Buckets":
        """Buckets of about equal size, from a sample of the rows."""
        n_features, size = len(n_levels), min(max(columns.n_rows // 32, 1024), 8192)
        spaced = np.arange(min(size, columns.n_rows)) * 0.6180339887498949 % 1
        rows = np.sort(spaced * columns.n_rows).astype(np.uint32)
        tops, sizes = np.full((n_features, N_BUCKETS), np.inf), np.empty(n_features, np.int64)
        cells, levels = columns.cells, np.array(n_levels, np.int64)

        def choose(part: slice) -> None:
            samples = np.empty((part.stop - part.start, len(rows)))
            gather(cells, rows, part.start, samples)
            samples.sort()
            choose_buckets(samples, levels[part], tops[part], sizes[part])

        team.map(choose, slices(n_features, min(32, -(-n_features // team.size))))
        starts, only = offsets(sizes), np.full(sizes.sum(), np.nan)
        feature, below = np.nonzero(np.nextafter(tops[:, :-1], np.inf) == tops[:, 1:])
        real = np.isfinite(tops[feature, below + 1])
        only[(starts[feature] + below + 1)[real]] = tops[feature, below + 1][real]
        return cls(tops, starts, only)

    def describe(self, features: Array) -> Array:
        """A copy of a plan's feature records that says where their buckets are."""
        features = features.copy()
        features["column"] = np.arange(len(features))
        features["bucket_start"], features["n_buckets"] = self.starts[:-1], np.diff(self.starts)
        return features


@dataclass(frozen=True, eq=False)
class Codes:
    narrow: Array
    """(features, rows) of bytes."""
    wide: dict[int, Array]
    """In their place, for categories with more levels than a byte holds."""

    @classmethod
    def of(cls, columns: Columns, buckets: Buckets, team: Team) -> "Codes":
        n_features, cells = len(buckets.tops), columns.cells
        searches = np.empty((n_features, N_BUCKETS), np.int64)
        lay_out_search(buckets.tops, searches)
        narrow = np.empty((n_features, columns.n_rows), np.uint8)
        team.map(
            lambda part: encode(
                cells, searches, part.start, part.stop, np.zeros(256, np.int64), narrow
            ),
            slices(columns.n_rows, max(_CELLS_PER_TASK // n_features, 1024)),
        )
        many_valued = np.flatnonzero(np.diff(buckets.starts) > N_BUCKETS).tolist()
        wide = {j: np.nan_to_num(columns.column(j) + 1).astype(np.uint32) for j in many_valued}
        return cls(narrow, wide)

    def column(self, feature: int) -> Array:
        return self.wide.get(feature, self.narrow[feature])
