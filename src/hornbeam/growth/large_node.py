"""The search at one large node: counts in, buckets to open out; then cells in, the split out."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array, Floats
from hornbeam.growth.coding import Buckets
from hornbeam.growth.plan import Plan, new_level_table
from hornbeam.growth.sorted_lists import sort_cells
from hornbeam.kernels.records import MEMBER, OPEN, SLOTS, SPLIT, Record
from hornbeam.kernels.routing import LevelTable
from hornbeam.kernels.survey import decide, describe, settle, survey_levels, survey_numbers


class Opened(NamedTuple):
    """The cells of some features' opened buckets, in the features' spans."""

    values: Floats
    targets: Array
    weights: Floats


class LargeNode:
    """A node whose rows stay where they are. Call `describe`, `survey`, `settle`, then `decide`."""

    counts: Floats | None = None
    """(buckets, statistics), kept until the children have been counted."""
    features: Array
    live: Array
    splits: Array

    def __init__(self, plan: Plan, index: int, record: Array) -> None:
        self.plan, self.index, self.record = plan, index, record
        self.summary = np.zeros(plan.summary_width)
        self.levels = new_level_table(0)
        self.children: list[LargeNode] = []

    @property
    def node(self) -> Record:
        return self.record[0]

    @property
    def is_open(self) -> bool:
        return bool(self.node["stop"] == OPEN)

    def describe(self, totals: Floats, centre: float) -> None:
        """Take the statistics of the node's rows, about `centre` if the target is a number."""
        self.totals, self.centre = totals, centre
        self._open(0)

    def _open(self, n_cells: int) -> tuple[Any, Any]:
        """A search of the node that the calling thread has to itself."""
        measure, rows = self.plan.new_measure(n_cells), self.plan.new_rows(n_cells)
        if not self.plan.n_classes:
            self.summary[0] = self.centre
        describe(measure, rows, self.node, self.totals, self.summary)
        return measure, rows

    def survey(self, counts: Floats, buckets: Buckets, features: Array) -> Array:
        """Mark the live buckets. Gives the features that have any, with `stop` opened cells each."""
        plan, (measure, rows) = self.plan, self._open(0)
        self.counts = self._present = counts
        if plan.n_classes and not self.summary.all():  # Only the classes present have a slot.
            self._present = counts.take([*range(SLOTS), *np.flatnonzero(self.summary) + SLOTS], 1)
        self.splits, self.live = np.zeros(len(features), SPLIT), np.zeros(len(counts), np.uint8)
        self.features = features = features.copy()
        if any(plan.n_levels):
            groups = plan.new_groups(int(self.node["n_rows"]))
            survey_levels(measure, rows.sums, groups, features, self._present, self.splits)
            self.levels = groups.chosen
        ceilings, only = np.full(len(counts), -np.inf), buckets.only
        survey_numbers(
            measure, rows.sums, features, self._present, only, self.splits, ceilings, self.live
        )
        return features.compress(np.maximum.reduceat(self.live, buckets.starts[:-1]))

    def settle(self, buckets: Buckets, features: Array, opened: Opened) -> None:
        """Find these features' best cuts. Several threads may settle different features."""
        values, targets, weights = opened
        entries, longest = (
            np.empty(len(values), np.int64),
            (features["stop"] - features["start"]).max(),
        )
        sort_cells(features, values, entries)
        settle(
            *self._open(longest),
            features,
            (self._present, buckets.only, self.live),
            (entries, values, targets[None], weights),
            np.empty(longest, MEMBER),
            self.splits,
        )

    def decide(self) -> None:
        node = self.node
        decide(self._open(0)[0], node, self.splits, np.arange(len(self.splits)))
        feature = self.features[node["feature"]]
        listed = slice(feature["level_start"], feature["level_start"] + node["n_listed"])
        self.levels = LevelTable(*(array[listed].copy() for array in self.levels))
        node["saw_missing"] = self._present[feature["bucket_start"], 0] > 0
        del self._present, self.live, self.splits, self.features
        if not (self.is_open and self.plan.rules["exact_sums"]):
            self.counts = None  # Subtracting inexact counts could cancel a light child away.


def in_groups(features: Array, n_rows: int, most_work: float) -> list[Array]:
    """Surveyed features in groups of bounded work, with their spans laid end to end in each."""
    sizes, groups, first, work = features["stop"].tolist(), [], 0, 0
    for j, size in enumerate(sizes):
        work += size and size + n_rows // 32  # Passing over a row costs a 32nd of sorting a cell.
        if work >= most_work or j + 1 == len(sizes):
            group = features[first : j + 1]
            group["stop"] = np.cumsum(group["stop"])
            group["start"][1:] = group["stop"][:-1]
            groups.append(group)
            first, work = j + 1, 0
    return groups
