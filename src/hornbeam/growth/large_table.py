"""Grows a tree on a large table in memory: counts for large nodes, sorted lists for the rest."""

import math
from threading import Lock
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.growth.assembly import Piece
from hornbeam.growth.coding import Buckets
from hornbeam.growth.crown import Crown, counts_can_decide
from hornbeam.growth.large_search import LargeSearch
from hornbeam.growth.order import Finished, grow_best_first, grow_everywhere
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.growth.shard import Shard
from hornbeam.growth.splits import Split
from hornbeam.growth.workspace import Workspace
from hornbeam.kernels.buckets import MOST_BUCKETS, N_BUCKETS
from hornbeam.kernels.records import GINI, SQUARED_ERROR
from hornbeam.threads import Team

_MOST_SORTED_CELLS = 1 << 21


def counting_pays(
    plan: Plan, n_buckets: int, density: float, n_rows: Any, depth: Any, opened_share: float = 0.0
) -> Any:
    """Whether nodes cost less counted than sorted. The constants are measured nanoseconds."""
    settings, cells = plan.settings, n_rows * plan.n_features
    levels = np.clip(settings.max_depth - depth, 1, max(math.log2(settings.max_leaves) / 2, 1))
    plain = plan.criterion in (GINI, SQUARED_ERROR)
    per_cell = (3.0 if plain else 5.0) + (plan.max_classes > 2) * (1.5 if plain else 6.0)
    per_cell = per_cell + 1.5 * (n_rows > 20_000)  # Beyond the cache, and on one thread.
    # Sorting and setting up are paid once, and so are shared by the levels that remain.
    to_sort = cells * density * per_cell + (cells * 18 + 300_000) / levels**1.5
    to_count = cells * ((1.3 if plan.rules["exact_sums"] else 3.0) + 60 * opened_share)
    to_count += n_buckets * (plan.width(0) + 2) * (4 if plain else 12)
    # Where sorting comes in the end, each large node means one more workspace.
    to_count += 400_000 * ((levels > 6) | plan.best_first)
    too_big_to_sort = cells > max(_MOST_SORTED_CELLS, 4 * n_buckets * plan.width(0))
    return (to_count < to_sort) | too_big_to_sort


def suits(plan: Plan, sample: Sample) -> bool:
    """Whether the root is best searched from counts."""
    n_buckets = sum(n_levels + 1 if n_levels else N_BUCKETS for n_levels in plan.n_levels)
    possible = counts_can_decide(plan) and not sample.columns.is_sparse
    worth_coding = "codes" in sample.prepared or 4 * plan.n_rows > sample.n_rows
    return (
        possible and worth_coding and bool(counting_pays(plan, n_buckets, 1.0, plan.n_rows // 4, 1))
    )


def refining_pays(plan: Plan, search: LargeSearch, n_cells: int, n_more_buckets: int) -> bool:
    """Whether opening fewer cells, for a few levels, repays coding `n_cells` again."""
    nodes, opened = search.survey.nodes, search.n_opened
    levels = min(plan.settings.max_depth - int(search.top.nodes[nodes[0]]["depth"]), 4)
    saved = 35 * opened - 6 * len(nodes) * n_more_buckets * (plan.width(0) + 2)
    return saved * levels > 8 * n_cells


class _Table(Shard):
    """All of a sample's rows. Its codes are kept with it, for the next tree that is grown on it."""

    def __init__(self, plan: Plan, sample: Sample, rows: Ints, team: Team) -> None:
        self.sample = sample
        super().__init__(plan, sample, rows, *self._coded(plan, N_BUCKETS, team), team)

    def _coded(self, plan: Plan, n_buckets: int, team: Team) -> tuple[Buckets, Array]:
        prepared, columns = self.sample.prepared, self.sample.columns
        with prepared.setdefault("coding", Lock()):
            if "codes" not in prepared or prepared["codes"][0].most < n_buckets:
                prepared.pop("codes", None)
                buckets = Buckets.fitted(columns, plan.n_levels, team, n_buckets)
                prepared["codes"] = buckets, buckets.encode(columns, team)
            coded: tuple[Buckets, Array] = prepared["codes"]
        return coded

    def refine(self, search: LargeSearch) -> bool:
        if self.buckets.most > N_BUCKETS:
            return False
        # Chance moves a cut's sums by the root of the rows, and a bucket must hide less than that.
        root = math.sqrt(self._sizes(search.survey.nodes).max())
        n_buckets = min(max(1 << int(4 * root).bit_length(), 4 * N_BUCKETS), MOST_BUCKETS)
        n_more = len(self.buckets.only) * (n_buckets // N_BUCKETS - 1)
        if not refining_pays(self.plan, search, self.held.codes.size, n_more):
            return False
        self.held = self.held._replace(codes=np.empty(0))  # Frees them before the finer are made.
        self.buckets, codes = self._coded(self.plan, n_buckets, self.team)
        self.features = self.buckets.describe(self.plan.features)
        self.held = self.held._replace(codes=codes)
        return True

    def are_large(self, n_rows: Ints, depth: Ints, opened_share: float) -> Any:
        about = len(self.buckets.only), self.buckets.density, n_rows, depth, opened_share
        return counting_pays(self.plan, *about)


def grow_large(
    plan: Plan, sample: Sample, rows: Ints, first: Split | None, team: Team, finished: Finished
) -> Piece:
    shard = _Table(plan, sample, rows, team)
    crown = Crown(plan, shard, team)

    def sort(node: int, sorters: Team) -> Workspace:
        record, piece = crown.top.nodes[node : node + 1], crown.piece.under(node)
        return Workspace.of_rows(plan, sample, shard.rows_of(node), record, piece, sorters)

    root = crown.start(first)
    if first:
        crown.top.nodes["saw_missing"] = np.isnan(sample.columns.column(first.feature)[rows]).any()
    (grow_best_first if plan.best_first else grow_everywhere)(crown, root, sort, finished)
    return crown.finish()
