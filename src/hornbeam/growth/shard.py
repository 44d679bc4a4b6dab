"""The rows of large nodes, as one machine holds them."""

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.coding import Buckets, Codes
from hornbeam.growth.large_node import LargeNode, Opened, in_groups
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.kernels import counting
from hornbeam.kernels.buckets import N_BUCKETS
from hornbeam.kernels.counting import LOSS, PLAIN_LOSS, Batch, Spans
from hornbeam.kernels.records import SLOTS, WEIGHT
from hornbeam.threads import Team, slices

_CELLS_TO_SETTLE = 1 << 15


class Shard:
    """Rows grouped by node, and the passes over them that a `Crown` asks for."""

    def __init__(
        self, plan: Plan, sample: Sample, rows: Ints, buckets: Buckets, codes: Codes, team: Team
    ) -> None:
        self.plan, self.sample, self.buckets, self.codes, self.team = (
            plan,
            sample,
            buckets,
            codes,
            team,
        )
        self.cells, self.features = sample.columns.cells, buckets.describe(plan.features)
        self.measure = plan.new_measure(0)
        self.width = plan.width(0) if plan.n_classes else LOSS + 1
        chosen = slice(None) if len(rows) == sample.n_rows else rows
        weights = plan.weights_of(sample.weights, chosen, 0)
        self.batch = Batch(rows.astype(np.uint32), np.array(sample.targets[0, chosen]), weights)
        self.spare = Batch(*map(np.empty_like, self.batch))
        self.spans = {0: slice(0, len(rows))}
        """By node index."""

    def rows_of(self, index: int) -> Ints:
        return self.batch.rows[self.spans[index]]

    def _part(self, batch: Batch, node: LargeNode) -> Batch:
        span = self.spans[node.index]
        return Batch(batch.rows[span], batch.targets[span], batch.weights[span])

    def totals(self, node: LargeNode, centre: float) -> Floats:
        span, lanes = self.spans[node.index], np.zeros((8, max(self.width, PLAIN_LOSS + 1)))
        counting.total(self.measure, self.batch, span.start, span.stop, centre, lanes)
        totals: Floats = lanes.sum(axis=0)
        return totals

    def describe(self, node: LargeNode) -> None:
        centre = 0.0
        if not self.plan.n_classes:
            centre = float(self.batch.targets[self.spans[node.index].start])
            totals = self.totals(node, centre)
            centre += totals[SLOTS] / totals[WEIGHT]
        node.describe(self.totals(node, centre), centre)

    def count(self, nodes: list[LargeNode]) -> Floats:
        """(nodes, buckets, statistics)."""
        out = np.zeros((len(nodes), len(self.buckets.only), self.width))
        starts = np.array([self.spans[node.index].start for node in nodes], np.int64)
        stops = np.array([self.spans[node.index].stop for node in nodes], np.int64)
        spans = Spans(starts, stops, np.array([node.centre for node in nodes], np.float64))

        def count(task: tuple[slice, Array, int]) -> None:
            part, codes, n_buckets = task
            whole = np.empty(n_buckets * self.plan.max_classes, np.uint32)
            counting.count(self.measure, codes, self.features[part], self.batch, spans, out, whole)

        n_features, n_rows = self.plan.n_features, int((stops - starts).sum())
        per_task = max((1 << 19) // (n_rows + 1000 * len(nodes) + 1), 1)
        if per_task < 2 * n_features:
            per_task = min(per_task, -(-n_features // self.team.size))
        tasks = [
            (part, self.codes.narrow[part], N_BUCKETS) for part in slices(n_features, per_task)
        ]
        for j, codes in self.codes.wide.items():
            tasks.append((slice(j, j + 1), codes[None], self.plan.n_levels[j] + 1))
        self.team.map(count, tasks)
        return out

    def collect(self, node: LargeNode, features: Array) -> Opened:
        """The cells of these features' opened buckets. Their spans must be this shard's own."""
        n_cells, batch = int(features["stop"][-1]), self._part(self.batch, node)
        values = np.empty(n_cells)
        out = Batch(
            np.empty(n_cells + 1, np.uint32),
            np.empty(n_cells, batch.targets.dtype),
            np.empty(n_cells),
        )
        counting.collect(self.cells, self.codes.narrow, features, node.live, batch, values, out)
        return Opened(values, out.targets, out.weights)

    def settle(self, surveyed: list[tuple[LargeNode, Array]]) -> None:
        """Settle each node's live features."""
        tasks = [
            (node, group)
            for node, features in surveyed
            for group in in_groups(features, int(node.node["n_rows"]), _CELLS_TO_SETTLE)
        ]
        tasks.sort(key=lambda task: -task[1]["stop"][-1])
        self.team.map(
            lambda task: task[0].settle(self.buckets, task[1], self.collect(*task)), tasks
        )

    def divide(self, node: LargeNode) -> None:
        """Pass a node's rows to its children."""
        feature, span = int(node.node["feature"]), self.spans[node.index]
        branches = np.empty(self.features[feature]["n_buckets"], np.int32)
        counting.branches_of_buckets(node.node, node.levels, self.buckets.tops[feature], branches)
        batch, spare = self._part(self.batch, node), self._part(self.spare, node)
        codes = self.codes.column(feature)
        middle = span.start + counting.divide(self.cells, codes, branches, node.node, batch, spare)
        left, right = node.children
        self.spans[left.index], self.spans[right.index] = (
            slice(span.start, middle),
            slice(middle, span.stop),
        )

    def sprout(self, nodes: list[LargeNode]) -> None:
        """Divide these nodes, and describe their children."""

        def sprout(node: LargeNode) -> None:
            self.divide(node)
            for child in node.children:
                self.describe(child)

        self.team.map(sprout, sorted(nodes, key=lambda node: -node.node["n_rows"]))
