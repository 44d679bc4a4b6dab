"""The search at some large nodes: counts in, lists to collect out; then their cells in."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.coding import Buckets
from hornbeam.growth.plan import Plan
from hornbeam.growth.sorted_lists import sort_cells
from hornbeam.kernels.counting import CLOSED, OPENED, Batch, Top
from hornbeam.kernels.large_nodes import Survey
from hornbeam.kernels.records import MEMBER, ROWS, SPLIT, Record
from hornbeam.kernels.routing import LevelTable
from hornbeam.kernels.survey import settle, survey_levels, survey_numbers


class LargeSearch:
    """Threads may `mark` different nodes at once, and then `settle` different lists."""

    def __init__(self, plan: Plan, buckets: Buckets, top: Top, nodes: Ints, counts: Floats) -> None:
        self.plan, self.top, self.widest = plan, top, buckets.widest
        by_feature, by_level = (len(nodes), plan.n_features), (len(nodes), plan.level_room)
        self.survey = Survey(
            buckets.features,
            buckets.only,
            nodes,
            counts,
            np.zeros((len(nodes), len(buckets.only)), np.uint8),
            np.empty(by_feature, np.int64),
            np.zeros(by_feature, SPLIT),
            LevelTable(np.empty(by_level, np.int32), np.empty(by_level, np.int32)),
        )

    def _room_for_counts(self) -> Floats:
        return np.empty((self.widest, self.survey.counts.shape[2]))

    def mark(self, part: Ints) -> None:
        """Settle the categories and mark the live buckets, for these places in `nodes`."""
        plan, survey, room = self.plan, self.survey, self._room_for_counts()
        measure, rows = plan.new_measure(0), plan.new_rows(0)
        if plan.level_room:
            survey_levels(measure, rows, plan.new_groups(plan.n_rows), self.top, survey, room, part)
        survey_numbers(measure, rows, self.top, survey, room, np.empty(len(survey.only)), part)

    @cached_property
    def n_opened(self) -> int:
        """The cells in all opened buckets, once every node is marked."""
        return int(np.maximum(self.survey.n_opened, 0).sum())

    def live_lists(self) -> tuple[Array, Ints]:
        """A feature record for each node's live features, and the cells opened in each."""
        owner, column = np.nonzero(self.survey.n_opened >= 0)
        lists = self.survey.features.take(column)
        lists["owner"] = owner
        return lists, self.survey.n_opened[owner, column]

    def portions(self, feature: Record, most_cells: int) -> Iterator[int]:
        """Open one list's live buckets a few at a time. Yields the cells in each portion.

        Portions share a bucket, so that every cut lies within one of them.
        """
        own = slice(first := feature["bucket_start"], first + feature["n_buckets"])
        live, sizes = (
            self.survey.live[feature["owner"], own],
            self.survey.counts[feature["owner"], own, ROWS],
        )
        opened = np.flatnonzero(live == OPENED)
        ends = np.searchsorted(
            np.cumsum(sizes[opened]), np.arange(0, sizes[opened].sum(), most_cells)[1:]
        )
        for start, last in pairwise([0, *np.unique(ends).tolist(), len(opened) - 1]):
            live[opened], live[opened[start : last + 1]] = CLOSED, OPENED
            yield int(sizes[opened[start : last + 1]].sum())

    def settle(self, lists: Array, opened: Batch) -> None:
        """Find these lists' best cuts. Their spans of `opened` lie end to end, values in `rows`."""
        values, targets, weights = opened
        entries, longest = np.empty(len(values), np.int64), (lists["stop"] - lists["start"]).max()
        lists["complete"] = True  # Each cell is a row of its own.
        sort_cells(lists, values, entries)
        settle(
            self.plan.new_measure(0),
            self.plan.new_rows(longest),
            self.top,
            self.survey,
            lists,
            (entries, values, targets[None], weights),
            (self._room_for_counts(), np.empty(longest, MEMBER)),
        )
