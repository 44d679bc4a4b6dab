"""The rows of large nodes, as one machine holds them."""

from collections.abc import Iterable

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.coding import Buckets
from hornbeam.growth.large_search import LargeSearch
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.growth.workspace import longer
from hornbeam.kernels import counting
from hornbeam.kernels.buckets import N_BUCKETS
from hornbeam.kernels.counting import Batch, Held, Top
from hornbeam.threads import Team
from hornbeam.tree.structure import offsets

_NANOSECONDS_PER_OPENED_CELL = 40
_WINDOW = 1 << 17
_CELLS_AT_ONCE = 100_000


class Shard:
    """Rows grouped by node, and the passes over them that a `Crown` asks for."""

    def __init__(
        self, plan: Plan, sample: Sample, rows: Ints, buckets: Buckets, codes: Array, team: Team
    ) -> None:
        """The shard may reorder `rows`."""
        self.plan, self.team, self.columns = plan, team, sample.columns
        self.measure = plan.new_measure(0)
        chosen = slice(None) if len(rows) == sample.n_rows else rows
        weights = plan.weights_of(sample.weights, chosen, 0)
        batch = Batch(
            rows.astype(np.uint32, copy=False), np.array(sample.targets[0, chosen]), weights
        )
        self.held = Held(self.columns.cells, codes, batch, np.array([[0, len(rows)]], np.int64))
        self.recode(buckets, codes)

    def recode(self, buckets: Buckets, codes: Array) -> None:
        """Count by these codes from now on."""
        self.buckets, self.held = buckets, self.held._replace(codes=codes)
        labels = self.plan.weighting.uniform and bool(self.plan.n_classes)
        in_integers = (buckets.features["n_levels"] < N_BUCKETS) & labels
        self._by_kernel = [
            buckets.features.compress(which) for which in (in_integers, ~in_integers)
        ]

    def resume(self, batch: Batch, spans: Ints) -> None:
        """Hold the rows as another shard of the same table had them grouped."""
        self.held = self.held._replace(batch=batch, spans=spans)

    def rows_of(self, node: int) -> Ints:
        return self.held.batch.rows[slice(*self.held.spans[node])]

    def sizes(self, nodes: Ints) -> Ints:
        starts, stops = self.held.spans.take(nodes, 0).T
        sizes: Ints = stops - starts
        return sizes

    def total(self, top: Top, nodes: Ints) -> None:
        """Fill these nodes' totals."""
        counting.total(self.measure, self.held, top, nodes, np.empty((8, self.plan.max_classes)))

    def divide(self, top: Top, parents: Ints) -> None:
        """Pass these nodes' rows to their children, and fill the children's totals."""
        self.held = self.held._replace(spans=longer(self.held.spans, len(top.nodes)))
        features, tops, sizes = self.buckets.features, self.buckets.coding.tops, self.sizes(parents)

        def divide(part: slice) -> None:
            branches, longest = np.empty(self.buckets.widest, np.int64), sizes[part].max()
            spare = Batch(*(np.empty_like(array[:longest]) for array in self.held.batch))
            counting.divide(self.held, top, features, tops, parents[part], spare, branches)
            self.total(top, (top.nodes["first_child"][parents[part], None] + [0, 1]).ravel())

        self.team.map(divide, self.team.shares(4 * sizes))

    def _stages(self, nodes: Ints) -> Ints:
        """For each node, the places in the batch that part its rows by windows of the table.

        One window's codes stay in the cache for all the nodes, where whole columns would not.
        """
        stages: Ints = self.held.spans[nodes]
        n_rows = self.held.codes.shape[1]
        if len(nodes) > 1 and n_rows >= 2 * _WINDOW:
            edges = np.arange(0, n_rows + _WINDOW, _WINDOW, dtype=np.uint32)
            within = [self.rows_of(node).searchsorted(edges) for node in nodes]
            stages = stages[:, :1] + np.array(within, np.int64)
        return stages

    def count(self, top: Top, nodes: Ints, out: Floats) -> None:
        """Fill `out[i, bucket]` with the statistics of node `nodes[i]`."""
        plan, (narrow, others) = self.plan, self._by_kernel
        lane = self.buckets.coding.tops.shape[1] + 4  # Padded, or all would share the cache's sets.
        work = int(self.sizes(nodes).sum()) + len(nodes) * out[0].size // plan.n_features

        stages = self._stages(nodes)
        shape = (len(nodes) if stages.shape[1] > 2 else 1, plan.max_classes, 4 * lane)

        def count_fours(part: slice) -> None:
            own = narrow[4 * part.start : 4 * part.stop]
            counting.count_labels(self.held, own, stages, out, np.zeros(shape, np.uint32))

        def count(part: slice) -> None:
            counting.count(
                self.measure, self.held, top, others[4 * part.start : 4 * part.stop], nodes, out
            )

        self.team.map(count_fours, self.team.even_shares(-(-len(narrow) // 4), 4 * work))
        self.team.map(count, self.team.even_shares(-(-len(others) // 4), 4 * work))

    def collect(self, nodes: Ints, live: Array, lists: Array, most: Ints) -> Batch:
        """The opened cells of these lists, which have at most so many each. Sets their spans."""
        starts = offsets(most)
        lists["start"], lists["stop"] = starts[:-1], starts[1:]
        targets = np.empty(starts[-1], self.held.batch.targets.dtype)
        out = Batch(
            np.empty(starts[-1]),
            targets,
            np.empty(0 if self.plan.weighting.uniform else starts[-1]),
        )
        counting.collect(self.held, nodes, live, lists, np.empty(counting.BLOCK, np.uint32), out)
        return out

    def settle(self, search: LargeSearch) -> None:
        """Find the best cut of every live feature."""
        (lists, n_opened), survey = search.live_lists(), search.survey
        passed = self.sizes(survey.nodes[lists["owner"]]) * (n_opened > 0)

        most = max(_CELLS_AT_ONCE, self.plan.n_rows // (8 * self.team.size))

        def settle(part: slice) -> None:
            batches: Iterable[tuple[Array, Ints]] = [(lists[part], n_opened[part])]
            if n_opened[part].max() > most:  # On noise, where the bound closes few buckets.
                batches = (
                    (lists[j : j + 1], np.array([size]))
                    for j in range(part.start, part.stop)
                    for size in (search.portions(lists[j], most) if n_opened[j] else [0])
                )
            for own, sizes in batches:
                search.settle(own, self.collect(survey.nodes, survey.live, own, sizes))

        work = passed + _NANOSECONDS_PER_OPENED_CELL * n_opened + 3000
        self.team.map(settle, self.team.shares(work))
