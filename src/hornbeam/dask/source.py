"""Grows one tree: the driver steers a `Crown`, whose passes run on the partitions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hornbeam.arrays import Bools, Floats, Ints
from hornbeam.dask import passes, settling, subtrees
from hornbeam.dask.passes import Context
from hornbeam.dask.workers import Exchange, Future, Work, Workers
from hornbeam.growth.assembly import assemble
from hornbeam.growth.coding import Buckets
from hornbeam.growth.crown import Crown
from hornbeam.growth.large_search import LargeSearch
from hornbeam.growth.order import grow_crown
from hornbeam.growth.plan import Plan
from hornbeam.kernels.buckets import N_BUCKETS
from hornbeam.kernels.counting import Top
from hornbeam.kernels.records import NONE, OPEN
from hornbeam.threads import Team
from hornbeam.tree.structure import Tree


class Partitions:
    """A `Source` whose rows lie on workers."""

    def __init__(
        self,
        workers: Workers,
        plan: Plan,
        buckets: Buckets,
        held: tuple[list[Future], list[Future]],
        with_drawn: bool,
    ) -> None:
        """`held` is each partition's `Part`, and then its codes."""
        self.workers, self.plan, self.buckets, self.with_drawn = workers, plan, buckets, with_drawn
        self.parts, self.codes = held
        self.groupings: list[Future] = []
        self.most_rows = max(workers.task_bytes // subtrees.bytes_per_row(plan), 1)
        """In a node that one worker finishes."""

    def _pass(self, work: Work, held: list[list[Any]], top: Top, *shared: Any) -> list[Future]:
        return self.workers.each(work, held, Context(self.plan, self.buckets, top), *shared)

    def _add_totals(self, top: Top, nodes: Ints) -> None:
        add = passes.add_classes if self.plan.n_classes else passes.add_moments
        totals = self.workers.merged(add, self.workers.pick(-1, self.groupings))
        top.totals[nodes], top.summaries[nodes, 0] = totals

    def total(self, top: Top, nodes: Ints) -> None:
        self.groupings = self._pass(passes.start, [self.parts, self.codes], top, self.with_drawn)
        self._add_totals(top, nodes)

    def divide(self, top: Top, parents: Ints) -> None:
        children = (top.nodes["first_child"][parents, None] + [0, 1]).ravel()
        held = [self.parts, self.codes, self.groupings]
        self.groupings = self._pass(passes.divide, held, top, parents, children)
        self._add_totals(top, children)

    def count(self, top: Top, nodes: Ints, out: Floats) -> None:
        all_coded = self.buckets.widest <= N_BUCKETS
        held = [[None] * len(self.parts) if all_coded else self.parts, self.codes, self.groupings]
        counts = self._pass(passes.count, held, top, nodes, out.shape[2])
        out[:] = self.workers.merged(np.add, counts)

    def settle(self, search: LargeSearch) -> None:
        workers, survey = self.workers, search.survey
        most_cells = max(workers.task_bytes // settling.BYTES_PER_CELL, 1)
        jobs = list(settling.jobs_for(search, most_cells, workers.n_threads))
        for_packing = Context(self.plan, self.buckets, search.top), survey.nodes, survey.live
        results = workers.exchange(
            Exchange(settling.collect, for_packing, settling.settle, (search,)),
            jobs,
            *(self.parts, self.codes, self.groupings),
            chained={place for place, job in enumerate(jobs) if job.continues},
        )
        for job, splits in zip(jobs, results, strict=True):
            survey.splits[job.lists["owner"], job.lists["column"]] = splits

    def refine(self, search: LargeSearch) -> bool:
        """Never: finer buckets would multiply the counts that every partition sends."""
        return False

    def are_large(self, n_rows: Ints, depths: Ints, opened_share: float = 0.0) -> Bools:
        """Too large for one worker, or so near the depth limit that its counts are fewer bytes."""
        plan, levels = self.plan, np.minimum(self.plan.settings.max_depth - depths, 40)
        per_node = len(self.parts) * len(self.buckets.only) * plan.width(0)
        cells = n_rows * plan.n_features
        cheaper = (2.0**levels - 1) * per_node + levels * opened_share * cells < cells
        large: Bools = (n_rows > self.most_rows) | cheaper
        return large


def _share_done(crown: Crown) -> float:
    """Roughly: each row counts the levels that it has passed, out of those it can expect."""
    nodes = crown.top.nodes[: crown.n_nodes]
    tips = nodes[nodes["first_child"] == NONE]
    left = np.minimum(crown.plan.settings.max_depth - tips["depth"], np.log2(tips["n_rows"] + 1))
    done = np.where(tips["stop"] == OPEN, tips["depth"] / (tips["depth"] + left), 1.0)
    return float(done @ tips["n_rows"] / nodes["n_rows"][0])


def grow_on(source: Partitions, progress: Callable[[float], None]) -> Tree:
    plan, workers = source.plan, source.workers
    crown = Crown(plan, source, Team(1))
    grow_crown(crown, crown.start(None), lambda _: progress(_share_done(crown)))
    small, records, done = np.array(crown.small, np.int64), crown.top.nodes, _share_done(crown)
    sizes = records["n_rows"][small]
    most = min(source.most_rows, int(sizes.sum()) // (2 * workers.n_threads) + 1)
    jobs = [small[run] for run in settling.runs(sizes, most)]
    work = Exchange(subtrees.gather, (), subtrees.finish, (plan, records))
    finished = workers.exchange(work, jobs, source.parts, source.groupings)
    for number, (nodes, pieces) in enumerate(zip(jobs, finished, strict=True), 1):
        for node, piece in zip(nodes.tolist(), pieces, strict=True):
            own = piece.nodes.copy(), piece.summaries.copy()
            crown.piece.under(node).fill(*own, piece.levels)
        progress(done + (1 - done) * number / len(jobs))
    return assemble(plan, crown.finish(), Team(1))
