"""One tree structure for binary and multiway splits: flat arrays, nodes in preorder."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Bools, Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.kernels.records import UNDEFINED
from hornbeam.tree.sklearn_surface import SklearnSurface

NO_NODE = -1

# What the split arrays hold at a leaf.
AT_A_LEAF: dict[str, Any] = {
    "feature": UNDEFINED,
    "threshold": UNDEFINED,
    "gap": UNDEFINED,
    "missing_branch": 0,
    "saw_missing": False,
    "forced": False,
}
_LEVEL_TABLE = ("level_start", "level_code", "level_branch")


@dataclass(frozen=True, eq=False, repr=False)
class Tree(SklearnSurface):
    """A grown tree. Each array has an item per node, unless it says otherwise.

    A node's branches are its children in order of id. A numeric split sends `x <= threshold` down
    branch 0 and the rest down branch 1; a threshold of infinity asks "is it missing?". A category
    split has a threshold of NaN, and sends the levels in its slice of the level table down the
    branches given there. Blanks, and levels outside the slice, take `missing_branch`.
    """

    parent: Ints
    feature: Ints
    threshold: Floats
    gap: Floats
    """(nodes, 2): the training values on either side of the threshold; low <= threshold < high."""
    missing_branch: Ints
    saw_missing: Bools
    """Whether a training row with a blank in `feature` reached the node."""
    forced: Bools
    """Whether the user chose the split."""
    level_start: Ints
    """(nodes + 1,): node i owns `level_start[i]:level_start[i + 1]` of the next two arrays."""
    level_code: Ints
    """Rising within each node's slice."""
    level_branch: Ints
    n_node_samples: Ints
    weighted_n_node_samples: Floats
    impurity: Floats
    counts: Floats
    """(nodes, outputs, classes): each class's training weight. No classes in regression."""
    value: Floats
    """(nodes, outputs, classes or 1): the probabilities or the number that the node predicts."""
    n_features: int
    n_classes: Any
    """Per output; 1 in regression. Given as any sequence, and kept as an array."""
    spreads_missing: bool = False
    """C4.5's routing: a blank takes every branch, in the shares of `branch_share`. Then
    `missing_branch` is the heaviest branch, and names the one leaf that `apply` reports."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_classes", np.asarray(self.n_classes, np.intp))

    def __repr__(self) -> str:
        return f"Tree(nodes={self.node_count}, leaves={self.n_leaves}, depth={self.max_depth})"

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def node_count(self) -> int:
        return len(self.parent)

    @property
    def n_outputs(self) -> int:
        return len(self.n_classes)

    @property
    def max_n_classes(self) -> int:
        return int(self.n_classes.max())

    @cached_property
    def is_leaf(self) -> Bools:
        return self.feature < 0

    @cached_property
    def leaves(self) -> Ints:
        return np.flatnonzero(self.is_leaf)

    @property
    def n_leaves(self) -> int:
        return len(self.leaves)

    @cached_property
    def rows(self) -> Array:
        """Training rows per node, as a reader counts them.

        Where blanks were spread there are fractions of rows, which only the weights record.
        """
        if not (self.spreads_missing and self.saw_missing.any()):
            return self.n_node_samples
        weight = self.weighted_n_node_samples
        shared_out: Floats = weight * (self.n_node_samples[0] / weight[0])
        return shared_out

    @cached_property
    def branch_share(self) -> Floats:
        """Each node's share of its parent's training weight."""
        weight = self.weighted_n_node_samples
        whole = weight[np.maximum(self.parent, 0)]
        share: Floats = np.divide(weight, whole, out=np.zeros(len(weight)), where=whole > 0)
        return share

    @cached_property
    def child_start(self) -> Ints:
        """(nodes + 1,): node i's children are `child_ids[child_start[i]:child_start[i + 1]]`."""
        return offsets(np.bincount(self.parent[1:], minlength=self.node_count))

    @cached_property
    def child_ids(self) -> Ints:
        return np.argsort(self.parent, kind="stable")[1:]

    def children(self, node: int) -> Ints:
        return self.child_ids[self.child_start[node] : self.child_start[node + 1]]

    @cached_property
    def children_left(self) -> Ints:
        return self._binary_child(0)

    @cached_property
    def children_right(self) -> Ints:
        return self._binary_child(1)

    @property
    def missing_go_to_left(self) -> Ints:
        return np.asarray((self.missing_branch == 0) & ~self.is_leaf, np.uint8)

    def _binary_child(self, branch: int) -> Ints:
        if self.node_count != 2 * self.n_leaves - 1:
            raise AttributeError("This tree has multiway splits. Use tree_.children(node).")
        child = np.full(self.node_count, NO_NODE)
        child[~self.is_leaf] = self.child_ids[branch::2]
        return child

    def sum_down(self, amounts: Array) -> Array:
        """For each node, the sum of `amounts` over it and its ancestors."""
        total, above = amounts.copy(), self.parent.copy()
        # Each round doubles the length of path that is summed.
        while (below := np.flatnonzero(above >= 0)).size:
            total[below] += total[above[below]]
            above[below] = above[above[below]]
        return total

    @cached_property
    def depth(self) -> Ints:
        return self.sum_down((self.parent >= 0).astype(np.intp))

    @property
    def max_depth(self) -> int:
        return int(self.depth.max())

    @cached_property
    def subtree_end(self) -> Ints:
        """Node i's subtree is the ids `i:subtree_end[i]`."""
        last = np.arange(self.node_count)
        last[~self.is_leaf] = self.child_ids[self.child_start[1:][~self.is_leaf] - 1]
        while not self.is_leaf[last].all():
            last = last[last]
        return last + 1

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        nodes = [node]
        while nodes[-1]:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def checked_node(self, node: int) -> int:
        """A user's node id, or an error that gives the valid range."""
        if not isinstance(node, int | np.integer) or not 0 <= node < self.node_count:
            raise HornbeamError(f"There is no node {node!r}. Use 0 to {self.node_count - 1}.")
        return int(node)

    @cached_property
    def impurity_decrease(self) -> Floats:
        """Weight times impurity that each node's split removes; 0 at a leaf."""
        cost = self.weighted_n_node_samples * self.impurity
        below = np.bincount(self.parent[1:], cost[1:], self.node_count)
        return np.where(self.is_leaf, 0.0, np.maximum(cost - below, 0.0))

    def compute_feature_importances(self, normalize: bool = True) -> Floats:
        splits = ~self.is_leaf
        gains = np.bincount(self.feature[splits], self.impurity_decrease[splits], self.n_features)
        whole = gains.sum() if normalize else self.weighted_n_node_samples[0]
        shares: Floats = gains / (whole or 1.0)
        return shares

    def survivors(self, collapse: Bools) -> Bools:
        """The nodes that remain when those marked in `collapse` become leaves."""
        remains: Bools = self.sum_down(collapse.astype(np.intp)) == collapse
        return remains

    def prune(self, collapse: Bools) -> Tree:
        """The tree in which every node marked in `collapse` is a leaf."""
        return self.select(np.flatnonzero(self.survivors(collapse)), self.parent)

    def select(self, nodes: Ints, parent: Ints) -> Tree:
        """The tree made of `nodes`, given in their new preorder, under `parent` (in old ids)."""
        new_id = np.full(self.node_count, NO_NODE)
        new_id[nodes] = np.arange(len(nodes))
        arrays = {name: getattr(self, name)[nodes] for name in NODE_ARRAYS}
        arrays["parent"] = np.concatenate([[NO_NODE], new_id[parent[nodes[1:]]]])
        childless = np.bincount(arrays["parent"][1:], minlength=len(nodes)) == 0
        for name, blank in AT_A_LEAF.items():
            arrays[name][childless] = blank
        lengths = np.where(childless, 0, np.diff(self.level_start)[nodes])
        listed = ranges(self.level_start[nodes], lengths)
        return replace(
            self,
            **arrays,
            level_start=offsets(lengths),
            level_code=self.level_code[listed],
            level_branch=self.level_branch[listed],
        )

    def graft(self, subtrees: dict[int, Tree]) -> Tree:
        """The tree with each given node's subtree replaced. No such node lies under another."""
        parts = [self, *subtrees.values()]
        firsts = offsets(np.array([part.node_count for part in parts]))[1:-1].tolist()
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in (*NODE_ARRAYS, "level_code", "level_branch")
        }
        n_listed = np.concatenate([np.diff(part.level_start) for part in parts])
        pile = replace(self, **arrays, level_start=offsets(n_listed))
        order, resume = [], 0
        for node, first in sorted(zip(subtrees, firsts, strict=True)):
            stop = first + subtrees[node].node_count
            pile.parent[first:stop] += first
            pile.parent[first] = self.parent[node]
            order += [np.arange(resume, node), np.arange(first, stop)]
            resume = int(self.subtree_end[node])
        return pile.select(
            np.concatenate([*order, np.arange(resume, self.node_count)]), pile.parent
        )


NODE_ARRAYS = tuple(
    field.name
    for field in fields(Tree)
    if field.name not in (*_LEVEL_TABLE, "n_features", "n_classes", "spreads_missing")
)


def offsets(lengths: Ints) -> Ints:
    """Where each of these consecutive runs starts, and then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.intp)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start:start + length`, one after another."""
    ends = offsets(lengths)
    return np.arange(ends[-1]) + np.repeat(starts - ends[:-1], lengths)
