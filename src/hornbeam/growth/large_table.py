"""Grows a tree on a large table in memory: counts for large nodes, sorted lists for the rest."""

from threading import Lock

import numpy as np

from hornbeam.arrays import Array, Bools, Ints
from hornbeam.growth import economy
from hornbeam.growth.assembly import Piece
from hornbeam.growth.best_first import grow_best_first
from hornbeam.growth.coding import Buckets
from hornbeam.growth.crown import Crown
from hornbeam.growth.large_search import LargeSearch
from hornbeam.growth.order import Finished, grow_everywhere
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.growth.shard import Shard
from hornbeam.growth.splits import Split
from hornbeam.growth.workspace import Workspace
from hornbeam.kernels.buckets import N_BUCKETS
from hornbeam.threads import Team


def _coded(plan: Plan, sample: Sample, most: int, team: Team) -> tuple[Buckets, Array]:
    buckets = Buckets.fitted(sample.columns, plan.features, team, most)
    return buckets, buckets.encode(sample.columns, team)


class _Table(Shard):
    """All of a sample's rows. Their first codes stay with it, for the next tree grown on it."""

    def __init__(self, plan: Plan, sample: Sample, rows: Ints, team: Team) -> None:
        self.sample = sample
        with sample.prepared.setdefault("coding", Lock()):
            if "codes" not in sample.prepared:
                sample.prepared["codes"] = _coded(plan, sample, N_BUCKETS, team)
            buckets, codes = sample.prepared["codes"]
        super().__init__(plan, sample, rows, buckets, codes, team)

    def refine(self, search: LargeSearch) -> bool:
        if self.buckets.are_fine or not search.n_opened:
            return False
        nodes, table = search.survey.nodes, (len(self.buckets.only), self.held.codes.size)
        depth = int(search.top.nodes["depth"][nodes[0]])
        most = economy.finer_buckets(self.plan, *table, self.sizes(nodes), depth, search.n_opened)
        if most:
            with self.sample.prepared["coding"]:  # Never hold both sets of codes for one tree.
                self.sample.prepared.pop("codes", None)
            self.held = self.held._replace(codes=np.empty(0))
            self.recode(*_coded(self.plan, self.sample, most, self.team))
        return bool(most)

    def are_large(self, n_rows: Ints, depth: Ints, opened_share: float) -> Bools:
        n_buckets = len(self.buckets.only)
        return economy.counting_pays(self.plan, n_buckets, n_rows, depth, opened_share)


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
    return (grow_best_first if plan.best_first else grow_everywhere)(crown, root, sort, finished)
