"""Grows a tree on a large table in memory: counts for large nodes, sorted lists for the rest."""

from threading import Lock

import numpy as np

from hornbeam.arrays import Ints
from hornbeam.growth.assembly import Piece
from hornbeam.growth.coding import Buckets, Codes
from hornbeam.growth.crown import Crown, counting_pays, counts_can_decide
from hornbeam.growth.large_node import LargeNode
from hornbeam.growth.order import Finished, grow_best_first, grow_everywhere
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.growth.shard import Shard
from hornbeam.growth.splits import Split
from hornbeam.growth.workspace import Workspace
from hornbeam.kernels.buckets import N_BUCKETS
from hornbeam.threads import Team


def suits(plan: Plan, sample: Sample) -> bool:
    """Whether the root is best searched from counts."""
    n_buckets = sum(n_levels + 1 if n_levels else N_BUCKETS for n_levels in plan.n_levels)
    possible = counts_can_decide(plan) and not sample.columns.is_sparse
    worth_coding = "codes" in sample.prepared or 4 * plan.n_rows > sample.n_rows
    return possible and worth_coding and counting_pays(plan, plan.n_rows, 0, n_buckets)


def _coded(plan: Plan, sample: Sample, team: Team) -> tuple[Buckets, Codes]:
    with sample.prepared.setdefault("coding", Lock()):
        if "codes" not in sample.prepared:
            buckets = Buckets.fitted(sample.columns, plan.n_levels, team)
            sample.prepared["codes"] = buckets, Codes.of(sample.columns, buckets, team)
    coded: tuple[Buckets, Codes] = sample.prepared["codes"]
    return coded


def grow_large(
    plan: Plan, sample: Sample, rows: Ints, first: Split | None, team: Team, finished: Finished
) -> Piece:
    buckets, codes = _coded(plan, sample, team)
    shard = Shard(plan, sample, rows, buckets, codes, team)

    def is_large(node: LargeNode) -> bool:
        return counting_pays(
            plan, int(node.node["n_rows"]), int(node.node["depth"]), len(buckets.only)
        )

    def sort(node: LargeNode) -> Workspace:
        piece = crown.piece.under(node.index)
        return Workspace.of_rows(
            plan, sample, shard.rows_of(node.index), node.record, piece, Team(1)
        )

    crown = Crown(plan, shard, team, is_large)
    ready = crown.start(first)
    if first:
        crown.nodes[0].node["saw_missing"] = not np.all(codes.column(first.feature)[rows])
    (grow_best_first if plan.best_first else grow_everywhere)(crown, ready, sort, finished)
    return crown.finish()
