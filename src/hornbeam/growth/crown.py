"""The top of a large tree, grown from bucket counts until its nodes are small enough to sort."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from hornbeam.arrays import Array, Floats
from hornbeam.growth.assembly import Piece
from hornbeam.growth.coding import Buckets
from hornbeam.growth.large_node import LargeNode
from hornbeam.growth.plan import Plan, new_level_table
from hornbeam.growth.splits import Split
from hornbeam.kernels.records import ABSOLUTE_ERROR, GINI, NODE, NONE, SQUARED_ERROR
from hornbeam.kernels.routing import LevelTable
from hornbeam.kernels.survey import start_children
from hornbeam.kernels.verdicts import default_branch
from hornbeam.threads import Team
from hornbeam.tree.structure import offsets


class Source(Protocol):
    """Whatever holds the rows: a `Shard`, or many of them."""

    buckets: Buckets
    features: Array

    def describe(self, node: LargeNode) -> None: ...
    def count(self, nodes: list[LargeNode]) -> Floats: ...
    def settle(self, surveyed: list[tuple[LargeNode, Array]]) -> None: ...
    def sprout(self, nodes: list[LargeNode]) -> None: ...


def counts_can_decide(plan: Plan) -> bool:
    """Whether these settings have the bounds that let counts stand in for sorted lists."""
    settings = plan.settings
    special = plan.multiway or plan.by_ratio or settings.random_cuts or any(settings.monotone)
    plain = plan.n_outputs == 1 and settings.max_features >= plan.n_features
    return plain and not special and plan.criterion != ABSOLUTE_ERROR


def counting_pays(plan: Plan, n_rows: int, depth: int, n_buckets: int) -> bool:
    """Whether a node costs less counted than sorted. The constants are measured nanoseconds."""
    levels = min(plan.settings.max_depth - depth, math.log2(plan.settings.max_leaves) / 2, 16)
    saved_per_cell = 0.5 + 16 / max(levels, 1)
    per_count = 8 if plan.criterion in (GINI, SQUARED_ERROR) else 16
    overhead = 300_000 + n_buckets * (plan.width(0) + 4) * per_count
    return n_rows * plan.n_features * saved_per_cell > overhead


class Crown:
    """Large nodes, in the order in which they were made."""

    def __init__(
        self, plan: Plan, source: Source, team: Team, is_large: Callable[[LargeNode], bool]
    ) -> None:
        self.plan, self.source, self.team, self.is_large = plan, source, team, is_large
        self.piece = Piece()
        self.nodes = [LargeNode(plan, 0, plan.root())]
        self.small: list[LargeNode] = []
        """Open nodes that are to be grown from sorted lists."""

    def start(self, first: Split | None) -> list[LargeNode]:
        """Describe and search the root. Gives it, if it has a split."""
        root = self.nodes[0]
        if first:
            root.levels = new_level_table(len(first.level_code))
            first.impose(root.record, root.levels)
        self.source.describe(root)
        if root.is_open and not first:
            self._search([(root, self.source.count([root])[0])])
        return [root] if root.is_open else []

    def divide(self, parents: list[LargeNode], search: bool = True) -> list[LargeNode]:
        """Carry out these nodes' splits. Gives the large children that have splits of their own."""
        for parent in parents:
            records, first = np.zeros(2, NODE), len(self.nodes)
            start_children(parent.node, records)
            parent.children = [LargeNode(self.plan, first + b, records[b : b + 1]) for b in (0, 1)]
            parent.node["first_child"], parent.node["n_branches"] = first, 2
            self.nodes += parent.children
        self.source.sprout(parents)
        for parent in parents:
            left, right = (child.node["n_rows"] for child in parent.children)
            if parent.node["missing_branch"] == NONE:
                parent.node["missing_branch"] = default_branch(left, right)
        if not search:
            return []
        opened = [child for parent in parents for child in parent.children if child.is_open]
        large = {child for child in opened if self.is_large(child)}
        self.small += [child for child in opened if child not in large]
        counted = self._count_children(parents, large)
        self._search(counted)
        return [node for node, _ in counted if node.is_open]

    def _count_children(
        self, parents: list[LargeNode], wanted: set[LargeNode]
    ) -> list[tuple[LargeNode, Floats]]:
        """Where sums are exact, the larger child's counts are its parent's less its sibling's."""
        direct, derived = [], []
        for parent in parents:
            smaller, larger = sorted(parent.children, key=lambda child: child.node["n_rows"])
            if larger in wanted and parent.counts is not None:
                direct.append(smaller)
                derived.append((larger, parent.counts, smaller))
            else:
                direct += [child for child in parent.children if child in wanted]
            parent.counts = None
        counts = dict(zip(direct, self.source.count(direct) if direct else (), strict=True))
        for larger, whole, smaller in derived:
            counts[larger] = whole - counts[smaller]
        return [(node, own) for node, own in counts.items() if node in wanted]

    def _search(self, counted: list[tuple[LargeNode, Floats]]) -> None:
        buckets, features = self.source.buckets, self.source.features
        live = self.team.map(lambda pair: pair[0].survey(pair[1], buckets, features), counted)
        self.source.settle([(node, own) for (node, _), own in zip(counted, live, strict=True)])
        for node, _ in counted:
            node.decide()

    def finish(self) -> Piece:
        nodes = np.concatenate([node.record.view(np.uint8) for node in self.nodes]).view(NODE)
        nodes["level_start"] = offsets(np.array([len(node.levels.code) for node in self.nodes]))[
            :-1
        ]
        levels = LevelTable(
            *map(np.concatenate, zip(*(node.levels for node in self.nodes), strict=True))
        )
        self.piece.fill(nodes, np.array([node.summary for node in self.nodes]), levels)
        return self.piece
