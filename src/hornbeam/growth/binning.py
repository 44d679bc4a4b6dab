"""Builds the bins of a workspace's few-valued features, and the room to count in them."""

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.growth.plan import Plan
from hornbeam.kernels.bins import (
    BIN,
    HASH_BITS,
    N_CODES,
    Bins,
    Codes,
    code_values,
    list_bins,
    number_bins,
)
from hornbeam.threads import Team
from hornbeam.tree.columns import Columns

_MOST_BINS, _MOST_COUNTS = 1 << 16, 1 << 22


def coded(columns: Columns, chosen: Ints, rows: Ints, team: Team) -> Codes:
    """The values that these rows have in the chosen columns."""
    cells, n_columns = columns.cells, len(chosen)
    values, n_values = np.zeros((n_columns, N_CODES)), np.zeros(n_columns, np.int64)
    of_row = np.empty((n_columns, len(rows)), np.uint8)

    def code(part: slice) -> None:
        own, slots = cells.offsets[chosen[part]], (part.stop - part.start, 1 << HASH_BITS)
        out = values[part].view(np.int64), n_values[part], of_row[part]
        room = np.zeros(slots, np.uint8), np.empty((2, 128), np.int64)
        code_values(cells._replace(offsets=own), rows, *out, *room)

    team.map(code, team.even_shares(n_columns, len(rows), per_thread=1))
    return Codes(values, n_values, of_row)


def binned(plan: Plan, columns: Columns, rows: Ints, features: Array, team: Team) -> Bins:
    """Give bins to those of the plan's `few_valued` features that have few values in these rows."""
    codes = coded(columns, plan.few_valued, rows, team)
    features["column"][plan.few_valued] = np.arange(len(plan.few_valued))
    most = min(_MOST_BINS, _MOST_COUNTS // plan.max_classes)
    fit = codes.n_values < N_CODES
    seen_all = fit.sum() * len(rows) == plan.n_features * columns.n_rows
    columns.unchecked &= not seen_all or bool(np.isinf(codes.values).any())
    fit &= np.cumsum(codes.n_values * fit) < most
    n_values, chosen = codes.n_values[fit], plan.few_valued[fit]
    by_subset = (features["n_levels"][chosen] > 0) & (n_values > 2)
    about, bin_of = np.zeros(n_values.sum() + 1, BIN), np.zeros(codes.values.shape, np.uint16)
    order = np.concatenate([chosen[by_subset], chosen[~by_subset]])
    count = number_bins(features, order, codes, about, bin_of, np.empty((2, N_CODES), np.int64))
    listed, spans = np.empty(codes.of_row.size, np.uint16), np.empty((len(rows), 2), np.uint32)
    team.map(
        lambda part: list_bins(codes.of_row, bin_of, part.start, part.stop, listed, spans),
        team.even_shares(len(rows), len(bin_of)),
    )
    first_number = 1 + int(features["n_buckets"][chosen[by_subset]].sum())
    blanks = bool(np.isnan(about["value"][first_number:]).any())
    return Bins(codes, about[:count], listed, spans, first_number, blanks)
