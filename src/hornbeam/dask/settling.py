"""Brings the cells of live buckets together, a bounded job at a time, and finds their best cuts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.dask.parts import Part
from hornbeam.dask.passes import Context, Grouping, resumed
from hornbeam.growth.large_search import LargeSearch
from hornbeam.kernels.counting import Batch
from hornbeam.tree.structure import offsets, ranges

BYTES_PER_CELL = 128
"""The most that `settle` holds at once."""


class Job(NamedTuple):
    """Some whole lists, or a portion of one that is too long for a job."""

    lists: Array
    n_cells: Ints
    portion: Array | None = None
    """The states of that list's buckets."""
    continues: bool = False
    """Whether it starts from the best cut of the portion before."""

    def open_in(self, live: Array) -> None:
        if self.portion is not None:
            live[self.lists["owner"][0], self.lists["bucket_start"][0] :][: len(self.portion)] = (
                self.portion
            )


class Parcel(NamedTuple):
    """One partition's cells for a job, list after list."""

    lengths: Ints
    cells: Batch


def runs(sizes: Ints, most: int) -> list[Ints]:
    """The places of items no larger than `most`, in runs that add up to less than twice that."""
    run = offsets(sizes)[:-1] // most
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(run)) + 1) if len(sizes) else []


def jobs_for(search: LargeSearch, most_cells: int, n_threads: int) -> Iterator[Job]:
    lists, n_cells = search.live_lists()
    short = np.flatnonzero(n_cells <= most_cells)
    even_share = max(int(n_cells[short].sum()) // n_threads + 1, 1 << 16)
    for run in runs(n_cells[short], min(most_cells, even_share)):
        yield Job(lists[short[run]], n_cells[short[run]])
    for long in np.flatnonzero(n_cells > most_cells):
        own = lists[long]
        live = search.survey.live[own["owner"], own["bucket_start"] :][: own["n_buckets"]]
        for number, size in enumerate(search.portions(own, most_cells)):
            yield Job(lists[[long]], np.array([size]), live.copy(), continues=number > 0)


def collect(
    part: Part,
    codes: Array,
    grouping: Grouping,
    jobs: list[Job],
    context: Context,
    nodes: Ints,
    live: Array,
) -> list[Parcel]:
    shard, plan, parcels = resumed(part, codes, grouping, context), context.plan, []
    # On noise every cell travels, so none is wider than it need be.
    value_type = part.sample.columns.store[0].dtype
    target_type = np.min_scalar_type(plan.max_classes) if plan.n_classes else np.float64
    for job in jobs:
        job.open_in(live)
        lists, spans = job.lists, grouping.spans[nodes[job.lists["owner"]]]
        out = shard.collect(nodes, live, lists, np.minimum(job.n_cells, np.diff(spans)[:, 0]))
        lengths = lists["stop"] - lists["start"]
        filled = ranges(lists["start"], lengths)
        weights = np.empty(0) if plan.weighting.uniform else out.weights[filled]
        cells = out.rows[filled].astype(value_type), out.targets[filled].astype(target_type)
        parcels.append(Parcel(lengths, Batch(*cells, weights)))
    return parcels


def settle(job: Job, parcels: list[Parcel], earlier: Array | None, search: LargeSearch) -> Array:
    """Each list's best split. Its cells come in the table's own order, as they do in memory."""
    lists, survey = job.lists.copy(), search.survey
    lengths = np.array([parcel.lengths for parcel in parcels])
    order = ranges(
        offsets(lengths.ravel())[:-1].reshape(lengths.shape).T.ravel(), lengths.T.ravel()
    )
    starts = offsets(lengths.sum(axis=0))
    lists["start"], lists["stop"] = starts[:-1], starts[1:]
    values, targets, weights = map(np.concatenate, zip(*(p.cells for p in parcels), strict=True))
    opened = Batch(
        values[order].astype(np.float64, copy=False),
        targets[order].astype(np.int32 if search.plan.n_classes else np.float64, copy=False),
        weights[order] if len(weights) else weights,
    )
    del values, targets, weights, order
    own = lists["owner"], lists["column"]
    if earlier is not None:
        survey.splits[own] = earlier
    job.open_in(survey.live)
    search.settle(lists, opened)
    splits: Array = survey.splits[own]
    return splits
