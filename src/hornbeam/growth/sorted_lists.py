"""Builds the sorted lists that a workspace starts from."""

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.kernels.cells import Cells
from hornbeam.kernels.gathering import Marks, gather
from hornbeam.kernels.lists import Lists
from hornbeam.kernels.records import MEMBER
from hornbeam.kernels.sorting import MOST_STEPS, pack, sort_round_numbers, survey_lists, unpack
from hornbeam.threads import Team, slices
from hornbeam.tree.structure import offsets

MOST_CELLS = 2**31 - 1
_CELLS_PER_TASK = 1 << 16
_BY_POSITION = np.empty(0, np.int64)


def sort_cells(features: Array, values: Floats, entries: Array, rows: Ints = _BY_POSITION) -> None:
    """Fill these features' spans of `entries` with their sorted lists. See `unpack` for `rows`."""
    starts, stops = features["start"], features["stop"]
    longest, span = int((stops - starts).max()), entries[starts[0] : stops[-1]]
    even = longest * len(features) == len(span)
    lossy = pack(features, values, entries, 0 if even else len(features).bit_length() + 1)
    (span.reshape(len(features), longest) if even else span).sort()
    unpack(features, values, entries, rows, np.empty(longest), lossy)


def sorted_lists(
    plan: Plan, sample: Sample, rows: Ints, features: Array, marks: Marks, team: Team
) -> Lists:
    """The table of a workspace for these rows. Fills in `features`. Those with bins get no list."""
    if sample.columns.is_sparse:
        values, entries = _sparse_lists(plan, sample, rows, features, team)
    elif plan.on_demand:
        values, entries = np.empty(0), np.empty((2, 0), np.int64)
    else:
        build = _unbinned_lists if len(plan.few_valued) else _dense_lists
        values, entries = build(plan, sample.columns.cells, rows, features, marks, team)
    members = np.empty((2, len(rows)), MEMBER)
    survey_lists(features, values, entries[0], members[0])
    if sample.shares is not None:
        members[0]["share"] = sample.shares[rows]
    targets, weights = (
        sample.targets.take(rows, 1),
        plan.weights_of(sample.weights, rows, len(rows)),
    )
    return Lists(features, values, targets, weights, members, entries)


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
    plan: Plan, cells: Cells, rows: Ints, features: Array, marks: Marks, team: Team
) -> tuple[Floats, Array]:
    chosen = np.flatnonzero(features["n_buckets"] == 0)
    own = features.take(chosen)
    built = _dense_lists(plan, cells, rows, own, marks, team)
    features.put(chosen, own)
    features["stop"] = np.maximum.accumulate(features["stop"])
    np.copyto(features["start"], features["stop"], where=features["n_buckets"] > 0)
    return built


def _dense_lists(
    plan: Plan, cells: Cells, rows: Ints, features: Array, marks: Marks, team: Team
) -> tuple[Floats, Array]:
    n_features = len(features)
    features["complete"], lengths = True, np.full(n_features, len(rows))
    if marks.words.size:
        features["implicit"] = usual = marks.usual[features["column"]]
        features["complete"] = complete = np.isnan(usual) | (features["n_levels"] > 0)
        words = marks.words[:, features["column"][~complete]].view(np.uint64)
        lengths[~complete] = np.bitwise_count(words).sum(axis=0)
    entries = _lay_out(features, offsets(lengths))
    values, owners = np.empty(entries.shape[1]), entries[1]  # That side is free until a split.

    def build(part: slice) -> None:
        gather(cells, rows, features[part], marks.words, values, owners)
        if plan.is_small:
            sort_cells(features[part], values, entries[0], owners)
            return
        left = np.zeros(part.stop - part.start + 2, np.bool_)
        longest = lengths[part].max()
        room = np.empty(longest, np.int64), np.empty(MOST_STEPS * longest, np.int64)
        sort_round_numbers(features[part], values, entries[0], owners, room, left[1:])
        for first, stop in (
            (np.flatnonzero(left[1:] != left[:-1]) + part.start).reshape(-1, 2).tolist()
        ):
            sort_cells(features[first:stop], values, entries[0], owners)

    # Neighbouring columns share cache lines, so a task takes several unless the rows are many.
    length = entries.shape[1] // max(n_features, 1) + 1
    per_task = max(_CELLS_PER_TASK // length, min(32, (1 << 21) // length), 1)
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
