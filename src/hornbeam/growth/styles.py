"""The room for each style of search. Only the style in use is imported and compiled."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import UNLIMITED
from hornbeam.kernels.bins import N_CODES, Bins
from hornbeam.kernels.examination import Binary
from hornbeam.kernels.records import FEATURE, NONE, SLOTS, SPLIT, SQUARED_ERROR
from hornbeam.tree.columns import Columns

_MOST_SHELVED = 1 << 15
"""Bins."""


class Source(NamedTuple):
    """Where a workspace reads the cells that it has not listed."""

    columns: Columns
    rows: Ints
    """The places there of the workspace's rows."""
    bins: Bins | None = None


def _on_cache_lines(length: int) -> Floats:
    """Zeros that start where a cache line does."""
    room = np.zeros(length + 8)
    return room[-room.ctypes.data % 64 // 8 :][:length]


def _on_demand(source: Source, binary: Binary, n_rows: int) -> Any:
    from hornbeam.kernels.on_demand import OnDemand

    room = np.empty((2, n_rows)), np.empty(n_rows, np.int64), np.empty(256, np.int64)
    return OnDemand(*binary, source.columns.cells, source.rows, np.zeros(1, FEATURE), *room)


def _tallied(plan: Plan, bins: Bins, binary: Binary) -> Any:
    from hornbeam.kernels.bin_sums import BIN_WIDTH
    from hornbeam.kernels.tallies import TALLY, Tallied

    n_bins, n_classes = len(bins.about), plan.max_classes
    plain = plan.criterion == SQUARED_ERROR and plan.weighting.uniform and not plan.best_first
    inherits = plain and bins.first_number == 1  # Every category would be summed again.
    n_shelves = min(max(_MOST_SHELVED // n_bins, 1), 64) * inherits
    tally, least = np.zeros(1, TALLY)[0], 8 * n_bins // len(bins.bin_of)
    tally["node"], tally["least_shared"] = (
        NONE,
        max(least, plan.twig_rows + 1) if inherits else UNLIMITED,
    )
    if plan.n_classes:
        sums: Floats = np.zeros((SLOTS + n_classes, n_bins))
    else:  # A bin's sums lie side by side, so that a row is added to them in one step.
        sums = _on_cache_lines(BIN_WIDTH * n_bins).reshape(n_bins, BIN_WIDTH).T
    return Tallied(
        *binary,
        bins,
        tally,
        sums,
        np.empty(n_classes, np.uint32),
        np.empty(n_bins, np.uint16),
        np.empty(n_bins),
        np.zeros(n_bins, np.bool_),
        np.zeros(n_classes),
        np.empty(N_CODES, np.int64),
        _on_cache_lines(BIN_WIDTH * n_bins * n_shelves).reshape(n_shelves, n_bins, BIN_WIDTH),
        np.empty(n_shelves, TALLY),
    )


def _twigged(plan: Plan, source: Source, binary: Binary, above: Any) -> Any:
    from hornbeam.kernels.lanes import N_LANES
    from hornbeam.kernels.twigs import TWIG, Twigged

    cells, categorical = source.columns.cells, plan.features["n_levels"] > 0
    order, twig = categorical.argsort(kind="stable"), np.zeros(1, TWIG)[0]
    offsets = cells.offsets[order]
    apart = (offsets[1:] - offsets[:-1] != (8 if cells.double else 4)).tolist()
    twig["n_adjacent"] = 1 + [*apart, True].index(True)
    twig["most_rows"], twig["n_lanes"] = plan.twig_rows, plan.n_features
    twig["n_numbers"] = plan.n_features - categorical.sum()
    # An odd number of cache lines, or all rows would share a few of the cache's sets.
    twig["stride"] = stride = (-(-plan.n_features // N_LANES) | 1) * N_LANES
    return Twigged(
        *binary,
        above,
        twig,
        cells._replace(offsets=offsets),
        source.rows,
        order,
        order.argsort(),
        _on_cache_lines(stride * plan.twig_rows),
        np.empty(len(source.rows), np.uint32),
        np.empty(plan.twig_rows, np.uint32),
        _on_cache_lines(6 * stride).reshape(2, 3, stride),
    )


def new_style(plan: Plan, source: Source, n_rows: int) -> Any:
    n_features = plan.n_features
    binary = Binary(
        np.zeros(n_features, SPLIT),
        np.empty(n_features, np.int64),
        np.zeros((n_features, 2), np.int64),
        np.empty(n_features),
        np.empty(n_features, np.int64),
    )
    if plan.multiway:
        from hornbeam.kernels.spreading import Multiway

        return Multiway(*binary)
    if plan.on_demand:
        return _on_demand(source, binary, n_rows)
    style = _tallied(plan, source.bins, binary) if source.bins else binary
    return _twigged(plan, source, binary, style) if plan.twig_rows else style
