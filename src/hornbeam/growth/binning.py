"""Builds the bins of a workspace's few-valued features, and the room to count in them."""

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.growth.marking import no_marks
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
from hornbeam.kernels.cells import Cells
from hornbeam.kernels.gathering import BLOCK, Marks
from hornbeam.threads import Team, slices
from hornbeam.tree.columns import Columns, spaced_rows

_MOST_BINS, _MOST_COUNTS = 1 << 16, 1 << 22
_STRETCH, _MOST_COLUMNS = 8 * BLOCK, 128
"""The rows and columns that are coded at once, which fit the cache."""


def coded(cells: Cells, rows: Ints, marks: Marks, chosen: Ints, team: Team) -> Codes:
    """The values that these rows have in the chosen columns."""
    n_columns = len(chosen)
    # These rows and the slots' are a cache line too long, or all would share a few cache sets.
    values, n_values = np.zeros((n_columns, N_CODES + 8)), np.zeros(n_columns, np.int64)
    of_row = np.empty((n_columns, len(rows)), np.uint8)

    def code(part: slice) -> None:
        out = Codes(values[part].view(np.int64), n_values[part], of_row[part])
        slots = np.zeros((part.stop - part.start, (1 << HASH_BITS) + 64), np.uint8)
        room = np.empty(_STRETCH + 1), np.empty((2, _STRETCH + 1), np.int64)
        code_values(cells, rows, marks, chosen[part], out, slots, room)

    share = team.even_shares(n_columns, len(rows), per_thread=1)[0].stop
    team.map(code, slices(n_columns, min(share, _MOST_COLUMNS)))
    return Codes(values, n_values, of_row)


def sampled_codes(columns: Columns, n_rows: int) -> Codes:
    """Every column's values in a sample of the rows."""
    rows, chosen = spaced_rows(columns.n_rows, n_rows), np.arange(len(columns.features))
    return coded(columns.cells, rows, no_marks(len(chosen)), chosen, Team(1))


def binned(
    plan: Plan, columns: Columns, rows: Ints, features: Array, marks: Marks, team: Team
) -> Bins:
    """Give bins to those of the plan's `few_valued` features that have few values in these rows."""
    codes = coded(columns.cells, rows, marks, plan.few_valued, team)
    most = min(_MOST_BINS, _MOST_COUNTS // plan.max_classes)
    fit = codes.n_values < N_CODES
    seen_all = fit.sum() * len(rows) == plan.n_features * columns.n_rows
    columns.unchecked &= not seen_all or bool(np.isinf(codes.values).any())
    fit &= np.cumsum(codes.n_values * fit) < most
    n_values, chosen = codes.n_values[fit], plan.few_valued[fit]
    features["code_row"][chosen] = np.flatnonzero(fit)
    by_subset = (features["n_levels"][chosen] > 0) & (n_values > 2)
    about, bin_of = np.zeros(n_values.sum() + 1, BIN), np.zeros(codes.values.shape, np.uint16)
    bin_of[:, 0] = N_CODES  # No bins, until `number_bins` gives some.
    order = np.concatenate([chosen[by_subset], chosen[~by_subset]])
    count = number_bins(features, order, codes, about, bin_of, np.empty((2, N_CODES), np.int64))
    listed, spans = np.empty(codes.of_row.size, np.uint16), np.empty((len(rows), 2), np.uint32)

    def list_rows(part: slice) -> None:
        room = np.empty(len(bin_of), np.int64), np.empty(BLOCK, np.uint32)
        list_bins(codes.of_row, bin_of, part.start, part.stop, listed, spans, room)

    team.map(list_rows, team.even_shares(len(rows), len(bin_of)))
    first_number = 1 + int(features["n_buckets"][chosen[by_subset]].sum())
    blanks = bool(np.isnan(about["value"][first_number:]).any())
    return Bins(codes, about[:count], bin_of, listed, spans, first_number, blanks)
