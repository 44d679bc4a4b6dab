"""The top of a large tree, grown from bucket counts until its nodes are small enough to sort."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hornbeam.arrays import Bools, Floats, Ints
from hornbeam.growth.assembly import Piece
from hornbeam.growth.coding import Buckets
from hornbeam.growth.large_search import LargeSearch
from hornbeam.growth.plan import Plan, new_level_table, new_root
from hornbeam.growth.splits import Split
from hornbeam.growth.workspace import longer
from hornbeam.kernels import large_nodes
from hornbeam.kernels.counting import LOSS, PLAIN_LOSS, Top
from hornbeam.kernels.records import ABSOLUTE_ERROR, NONE, OPEN
from hornbeam.kernels.routing import LevelTable
from hornbeam.threads import Team

_BYTES_PER_BATCH = 1 << 24
_NOT_COUNTED = np.empty((0, 0, 0))


class Source(Protocol):
    """Whatever holds the rows: a `Shard`, or many of them."""

    buckets: Buckets

    def total(self, top: Top, nodes: Ints) -> None: ...
    def divide(self, top: Top, parents: Ints) -> None: ...
    def count(self, top: Top, nodes: Ints, out: Floats) -> None: ...
    def settle(self, search: LargeSearch) -> None: ...

    def refine(self, search: LargeSearch) -> bool:
        """Take finer buckets, if this search opens enough cells to repay it. True if it did."""

    def are_large(self, n_rows: Ints, depth: Ints, opened_share: float) -> Bools:
        """Which nodes to count rather than sort, given the share of cells last opened."""


class Ready(NamedTuple):
    """Nodes that have a split to carry out, and their places among some counts, if those help."""

    nodes: Ints
    places: Ints
    counts: Floats = _NOT_COUNTED
    buckets: Buckets | None = None

    def part(self, chosen: slice) -> Ready:
        return Ready(self.nodes[chosen], self.places[chosen], self.counts, self.buckets)

    @staticmethod
    def joined(parts: Sequence[Ready]) -> Ready:
        nodes, buckets = np.concatenate([part.nodes for part in parts]), parts[0].buckets
        if buckets is None or any(part.buckets is not buckets for part in parts):
            return Ready(nodes, nodes)
        counts = [part.counts[place] for part in parts for place in part.places]
        return Ready(nodes, np.arange(len(nodes)), np.array(counts), buckets)


def counts_can_decide(plan: Plan) -> bool:
    """Whether these settings have the bounds that let counts stand in for sorted lists."""
    settings = plan.settings
    special = plan.multiway or plan.by_ratio or settings.random_cuts or any(settings.monotone)
    plain = plan.n_outputs == 1 and settings.max_features >= plan.n_features
    return plain and not special and plan.criterion != ABSOLUTE_ERROR


def _plan_counts(parents: Ready, kept: bool, n_rows: Ints, large: Bools) -> tuple[Ints, Ints, int]:
    """Where the parents' counts were kept, a larger child's are its parent's less its sibling's.

    Gives the children to count: siblings that serve only for that, others that are counted from
    their rows, then the derived. Also, for each, the places of its parent and sibling if it is
    derived; and the number of those first siblings.
    """
    sizes, is_large, derived = n_rows.tolist(), large.tolist(), {}
    for left, place in zip(range(0, len(sizes), 2), parents.places.tolist(), strict=True):
        larger = left + (sizes[left + 1] > sizes[left])
        if kept and is_large[larger]:
            derived[larger] = place
    serving = [child ^ 1 for child in derived if not is_large[child ^ 1]]
    direct = serving + [c for c in range(len(sizes)) if is_large[c] and c not in derived]
    places = {child: place for place, child in enumerate(direct)}
    origins = [(NONE, NONE)] * len(direct) + [(p, places[c ^ 1]) for c, p in derived.items()]
    return np.array([*direct, *derived], np.int64), np.array(origins, np.int64), len(serving)


class Crown:
    """Large nodes, in the order in which they were made."""

    def __init__(self, plan: Plan, source: Source, team: Team) -> None:
        self.plan, self.source, self.team = plan, source, team
        self.width = plan.width(0) if plan.n_classes else LOSS + 1
        totals, summaries = (
            np.zeros((1, max(self.width, PLAIN_LOSS + 1))),
            np.zeros((1, plan.summary_width)),
        )
        self.top = Top(new_root(), totals, summaries, new_level_table(plan.level_room))
        self.n_nodes, self.n_listed, self.piece = 1, 0, Piece()
        self.measure, self.rows = plan.new_measure(0), plan.new_rows(0)
        self.opened_share = 0.0
        self.small: list[int] = []
        """Open nodes that are to be grown from sorted lists."""

    @property
    def batch_size(self) -> int:
        """The most parents to divide at once. Fine codes take their second byte from this room."""
        buckets = self.source.buckets
        room = max(_BYTES_PER_BATCH - buckets.are_fine * self.plan.n_rows * self.plan.n_features, 1)
        return math.ceil(room / (16 * len(buckets.only) * self.width))

    def start(self, first: Split | None) -> Ready:
        """Describe and search the root."""
        root = np.zeros(1, np.int64)
        if first:
            first.impose(self.top.nodes, self.top.levels)
            self.n_listed = len(first.level_code)
        self.source.total(self.top, root)
        large_nodes.describe(self.measure, self.rows, self.top, root[:0], 0, 1)
        if first:
            return Ready(root, root)
        return self._search(root[self.top.nodes["stop"] == OPEN], np.full((1, 2), NONE))

    def divide(self, parents: Ready, search: bool = True) -> Ready:
        """Carry out these nodes' splits. Gives the large children that have splits of their own."""
        first, self.n_nodes = self.n_nodes, self.n_nodes + 2 * len(parents.nodes)
        nodes, totals, summaries = (longer(array, self.n_nodes) for array in self.top[:3])
        self.top = Top(nodes, totals, summaries, self.top.levels)
        large_nodes.start_children(nodes, parents.nodes, first)
        self.source.divide(self.top, parents.nodes)
        large_nodes.describe(self.measure, self.rows, self.top, parents.nodes, first, self.n_nodes)
        children = nodes[first : self.n_nodes]
        opened = children["stop"] == OPEN
        if not (search and opened.any()):
            return Ready(parents.nodes[:0], parents.nodes[:0])
        large = opened & self.source.are_large(
            children["n_rows"], children["depth"], self.opened_share
        )
        self.small += (first + np.flatnonzero(opened & ~large)).tolist()
        kept = parents.buckets is self.source.buckets
        counted, origins, skip = _plan_counts(parents, kept, children["n_rows"], large)
        return self._search(first + counted, origins, parents.counts, skip)

    def _search(
        self, counted: Ints, origins: Ints, wholes: Floats = _NOT_COUNTED, skip: int = 0
    ) -> Ready:
        """Count these nodes, as `_plan_counts` lays out, and search all but the first `skip`."""
        nodes, buckets = counted[skip:], self.source.buckets
        if not len(nodes):
            return Ready(nodes, nodes)
        counts = np.empty((len(counted), len(buckets.only), self.width))
        direct = counted[origins[:, 0] == NONE]
        self.source.count(self.top, direct, counts[: len(direct)])
        search = LargeSearch(self.plan, buckets, self.top, nodes, counts[skip:])
        flat, flat_wholes = (a.reshape(len(a), a.shape[1] * a.shape[2]) for a in (counts, wholes))

        def mark(part: slice) -> None:
            places = np.arange(part.start, part.stop)
            large_nodes.subtract(flat, flat_wholes, origins, places + skip)
            search.mark(places)

        self.team.map(mark, self.team.even_shares(len(nodes), 3 * counts[0].size))
        if self.source.refine(search):
            return self._search(nodes, np.full((len(nodes), 2), NONE))
        self.source.settle(search)
        n_cells = self.top.nodes["n_rows"][nodes].sum() * self.plan.n_features
        self.opened_share = search.n_opened / n_cells
        need = self.n_listed + len(nodes) * max(self.plan.n_levels)
        levels = LevelTable(*(longer(array, need) for array in self.top.levels))
        self.top, columns = self.top._replace(levels=levels), np.arange(self.plan.n_features)
        self.n_listed = large_nodes.decide(
            self.measure, self.rows, self.top, search.survey, columns, self.n_listed
        )
        places = np.flatnonzero(self.top.nodes["stop"][nodes] == OPEN)
        last = self.top.nodes["depth"][nodes[0]] + 1 == self.plan.settings.max_depth
        if last or not self.plan.rules["exact_sums"]:  # Subtraction could cancel a light child.
            return Ready(nodes[places], places)
        return Ready(nodes[places], places + skip, counts, buckets)

    def finish(self) -> Piece:
        nodes, _, summaries, levels = self.top
        self.piece.fill(nodes[: self.n_nodes], summaries[: self.n_nodes], levels)
        return self.piece
