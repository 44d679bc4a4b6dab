"""Grows a tree on a large table in memory: counts for large nodes, sorted lists for the rest."""

import math
from functools import partial
from threading import Lock
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.growth.assembly import Piece
from hornbeam.growth.coding import Buckets
from hornbeam.growth.crown import Crown, counts_can_decide
from hornbeam.growth.order import Finished, grow_best_first, grow_everywhere
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.growth.shard import Shard
from hornbeam.growth.splits import Split
from hornbeam.growth.workspace import Workspace
from hornbeam.kernels.buckets import N_BUCKETS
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


def _coded(plan: Plan, sample: Sample, team: Team) -> tuple[Buckets, Array]:
    with sample.prepared.setdefault("coding", Lock()):
        if "codes" not in sample.prepared:
            buckets = Buckets.fitted(sample.columns, plan.n_levels, team)
            sample.prepared["codes"] = buckets, buckets.encode(sample.columns, team)
    coded: tuple[Buckets, Array] = sample.prepared["codes"]
    return coded


def grow_large(
    plan: Plan, sample: Sample, rows: Ints, first: Split | None, team: Team, finished: Finished
) -> Piece:
    buckets, codes = _coded(plan, sample, team)
    shard = Shard(plan, sample, rows, buckets, codes, team)
    crown = Crown(
        plan, shard, team, partial(counting_pays, plan, len(buckets.only), buckets.density)
    )

    def sort(node: int, sorters: Team) -> Workspace:
        record, piece = crown.top.nodes[node : node + 1], crown.piece.under(node)
        return Workspace.of_rows(plan, sample, shard.rows_of(node), record, piece, sorters)

    root = crown.start(first)
    if first:
        crown.top.nodes["saw_missing"] = np.isnan(sample.columns.column(first.feature)[rows]).any()
    (grow_best_first if plan.best_first else grow_everywhere)(crown, root, sort, finished)
    return crown.finish()
