"""Builds the sorted lists that a workspace starts from."""

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.kernels.cells import Cells, gather
from hornbeam.kernels.lists import Lists
from hornbeam.kernels.records import ABSOLUTE_ERROR, MEMBER
from hornbeam.kernels.sorting import join_lists, omit_usual, pack, sort_whole_numbers, unpack
from hornbeam.threads import Team, slices
from hornbeam.tree.structure import offsets

MOST_CELLS = 2**31 - 1
_CELLS_PER_TASK = 1 << 16
_FEW_ROWS = 256
_BY_POSITION = np.empty(0, np.int64)


def sort_cells(features: Array, values: Floats, entries: Array, rows: Ints = _BY_POSITION) -> None:
    """Fill these features' spans of `entries` with their sorted lists. See `unpack` for `rows`."""
    starts, stops = features["start"], features["stop"]
    longest, span = int((stops - starts).max()), entries[starts[0] : stops[-1]]
    even = longest * len(features) == len(span)
    pack(features, values, entries, 0 if even else len(features).bit_length() + 1)
    (span.reshape(len(features), longest) if even else span).sort()
    unpack(features, values, entries, rows, np.empty(longest))


def sorted_lists(
    plan: Plan, sample: Sample, rows: Ints, features: Array, team: Team
) -> tuple[Lists, int]:
    """The table of a workspace for these rows, and the number of entries at its root.

    Fills in `features`. Those that have bins get no list.
    """
    if plan.criterion == ABSOLUTE_ERROR:  # Children keep this order, so no node has to sort.
        rows = rows[np.argsort(sample.targets[0, rows], kind="stable")]
    if sample.columns.is_sparse:
        values, entries = _sparse_lists(plan, sample, rows, features, team)
    elif plan.on_demand:
        values, entries = np.empty(0), np.empty((2, 0), np.int64)
    elif len(plan.few_valued):
        values, entries = _unbinned_lists(plan, sample.columns.cells, rows, features, team)
    else:
        values, entries = _dense_lists(plan, sample.columns.cells, rows, features, team)
    members = np.empty((2, len(rows)), MEMBER)
    n_entries = join_lists(features, values, entries[0], members[0])
    if sample.shares is not None:
        members[0]["share"] = sample.shares[rows]
    targets, weights = (
        sample.targets.take(rows, 1),
        plan.weights_of(sample.weights, rows, len(rows)),
    )
    return Lists(features, values, targets, weights, members, entries), n_entries


def _lay_out(features: Array, starts: Ints) -> Array:
    """Give each feature its span, and make room for the entries."""
    if starts[-1] > MOST_CELLS:
        raise HornbeamError(
            f"These settings sort the whole table, which has more than {MOST_CELLS:,} cells. "
            "Use fewer rows or columns."
        )
    features["start"], features["stop"] = starts[:-1], starts[1:]
    return np.empty((2, starts[-1]), np.int64)


def _unbinned_lists(
    plan: Plan, cells: Cells, rows: Ints, features: Array, team: Team
) -> tuple[Floats, Array]:
    chosen = np.flatnonzero(features["n_buckets"] == 0)
    own, cells = features.take(chosen), cells._replace(offsets=cells.offsets[chosen])
    built = _dense_lists(plan, cells, rows, own, team)
    features.put(chosen, own)
    features["stop"] = np.maximum.accumulate(features["stop"])
    np.copyto(features["start"], features["stop"], where=features["n_buckets"] > 0)
    return built


def _dense_lists(
    plan: Plan, cells: Cells, rows: Ints, features: Array, team: Team
) -> tuple[Floats, Array]:
    n_rows, n_features, ids = len(rows), len(features), rows.astype(np.uint32, copy=False)
    entries = _lay_out(features, np.arange(n_features + 1) * n_rows)
    table = np.empty((n_features, n_rows))
    values, owners = table.ravel(), entries[1]  # The other side is free until the first split.
    features["complete"] = True

    def build(part: slice) -> None:
        gather(cells, ids, part.start, table[part])
        if not plan.multiway and n_rows > _FEW_ROWS:
            omit_usual(features[part], values, owners)
        left, room = np.zeros(len(table[part]) + 2, np.bool_), np.empty((2, n_rows + 2), np.int64)
        sort_whole_numbers(features[part], values, entries[0], owners, room, left[1:])
        for first, stop in (
            (np.flatnonzero(left[1:] != left[:-1]) + part.start).reshape(-1, 2).tolist()
        ):
            sort_cells(features[first:stop], values, entries[0], owners)

    # Neighbouring columns share cache lines, so a task takes several unless the rows are many.
    per_task = max(_CELLS_PER_TASK // n_rows, min(32, (1 << 21) // n_rows), 1)
    team.map(build, slices(n_features, min(per_task, -(-n_features // team.size))))
    return values, entries


def _sparse_lists(
    plan: Plan, sample: Sample, rows: Ints, features: Array, team: Team
) -> tuple[Floats, Array]:
    """Zeros stay implicit, except where a category or a multiway learner needs every row listed."""
    table = sample.columns.store.tocsr()[rows].tocsc()
    table.eliminate_zeros()
    owners = np.split(table.indices, table.indptr[1:-1])
    cells = np.split(table.data, table.indptr[1:-1])
    for j in np.flatnonzero(plan.multiway | (features["n_levels"] > 0)):
        column = np.zeros(len(rows))
        column[owners[j]] = cells[j]
        owners[j], cells[j] = np.arange(len(rows)), column
    entries = _lay_out(features, offsets(np.array([len(column) for column in cells])))
    features["complete"] = features["stop"] - features["start"] == len(rows)
    values, owner = np.concatenate(cells, dtype=float), np.concatenate(owners, dtype=np.int64)
    team.map(
        lambda part: sort_cells(features[part], values, entries[0], owner),
        slices(plan.n_features, 31),
    )
    return values, entries
