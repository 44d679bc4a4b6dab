"""A table's cells as bucket codes. The buckets decide only how fast a tree grows, never which."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hornbeam.arrays import Array, Floats
from hornbeam.kernels.buckets import N_BUCKETS, Coding, choose_buckets, encode
from hornbeam.kernels.gathering import gather
from hornbeam.threads import Team, slices
from hornbeam.tree.columns import Columns, spaced_rows
from hornbeam.tree.structure import offsets

_CELLS_PER_TASK = 1 << 18


@dataclass(frozen=True, eq=False)
class Buckets:
    """Every feature's buckets, numbered one feature after another."""

    coding: Coding
    features: Array
    """A plan's feature records, with where their buckets are."""
    only: Floats
    """Per bucket, the one value that it can hold, or NaN."""

    @classmethod
    def fitted(
        cls,
        columns: Columns,
        features: Array,
        team: Team,
        most: int = N_BUCKETS,
        one_in: int = 48,
    ) -> Buckets:
        """At `most` so many buckets per feature, of about equal size, from a sample of the rows."""
        n_features, size = len(features), max(min(columns.n_rows // one_in, 8192), 4 * most)
        rows = spaced_rows(columns.n_rows, size)
        tops, sizes = np.full((n_features, most), np.inf), np.empty(n_features, np.int64)
        guesses = np.empty((n_features, max(8 * most, 4096)), np.min_scalar_type(most - 1))
        coding = Coding(tops, np.empty((n_features, 2)), guesses)
        cells, levels = columns.cells, features["n_levels"].copy()

        def choose(part: slice) -> None:
            own, samples = features[part].copy(), np.empty((part.stop - part.start, len(rows)))
            own["start"], own["complete"] = np.arange(0, samples.size, len(rows)), True
            gather(cells, rows, own, np.empty((0, 0), np.int64), samples.ravel(), sizes[:0])
            samples.sort()
            choose_buckets(samples, levels[part], Coding(*(a[part] for a in coding)), sizes[part])

        team.map(choose, slices(n_features, max((1 << 16) // size, 1)))
        starts, only = offsets(sizes), np.full(sizes.sum(), np.nan)
        with np.errstate(over="ignore"):
            feature, below = np.nonzero(np.nextafter(tops[:, :-1], np.inf) == tops[:, 1:])
        real = np.isfinite(tops[feature, below + 1])
        only[(starts[feature] + below + 1)[real]] = tops[feature, below + 1][real]
        features = features.copy()
        features["bucket_start"], features["n_buckets"] = starts[:-1], sizes
        return cls(coding, features, only)

    @property
    def are_fine(self) -> bool:
        return bool(self.coding.tops.shape[1] > N_BUCKETS)

    @cached_property
    def widest(self) -> int:
        """The most buckets that any feature has."""
        return int(self.features["n_buckets"].max())

    def encode(self, columns: Columns, team: Team) -> Array:
        """(features, rows): each cell's bucket."""
        (n_features, block), cells = self.coding.tops.shape, columns.cells
        codes = np.empty((n_features, columns.n_rows), self.coding.guesses.dtype)

        def code(part: slice) -> None:
            columns.check_part(cells, part)
            room = np.empty(block), np.empty(block, np.uint32)
            encode(cells, self.coding, part.start, part.stop, room, codes)

        team.map(code, slices(columns.n_rows, max(_CELLS_PER_TASK // n_features, 1024)))
        columns.unchecked = False
        return codes
