"""Writes a piece's nodes into the finished tree's arrays, in preorder."""

from typing import NamedTuple

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, kernel
from hornbeam.kernels.records import NONE, UNDEFINED


class Finished(NamedTuple):
    """Arrays with an item per node of the tree."""

    parent: Array
    feature: Array
    threshold: Array
    gap: Array
    missing_branch: Array
    saw_missing: Array
    forced: Array
    n_rows: Array
    weight: Array
    impurity: Array
    summaries: Array
    listed: Array
    """(nodes, 2): where the node's levels start among those of all pieces, and their number."""
    bounds: Array
    """(nodes, 2), or empty: the bounds on a monotone tree's values."""


@helper
def _add_up_sizes(nodes: Array, sizes: Array) -> None:
    """Add to each node's size those of its children. Children come after their parents."""
    for index in range(len(nodes) - 1, -1, -1):
        if nodes[index].first_child != NONE:
            for branch in range(nodes[index].n_branches):
                sizes[index] += sizes[nodes[index].first_child + branch]


@kernel
def write_piece(
    nodes: Array, summaries: Array, sizes: Array, ids: Array, first_level: int, out: Finished
) -> None:
    """Write the nodes under the piece's root, whose id is `ids[0]`. Fills in the other ids.

    `sizes` comes with 1 for each node, or the size of the subtree that continues it elsewhere.
    """
    _add_up_sizes(nodes, sizes)
    for index in range(len(nodes)):
        node, at = nodes[index], ids[index]
        out.n_rows[at], out.weight[at], out.impurity[at] = node.n_rows, node.weight, node.impurity
        for k in range(summaries.shape[1]):
            out.summaries[at, k] = summaries[index, k]
        if len(out.bounds):
            out.bounds[at, 0], out.bounds[at, 1] = node.low, node.high
        if node.first_child == NONE:
            out.feature[at], out.missing_branch[at] = UNDEFINED, 0
            out.threshold[at] = out.gap[at, 0] = out.gap[at, 1] = UNDEFINED
            out.saw_missing[at] = out.forced[at] = False
            continue
        out.feature[at], out.threshold[at] = node.feature, node.threshold
        out.gap[at, 0], out.gap[at, 1] = node.below, node.above
        out.missing_branch[at], out.saw_missing[at] = node.missing_branch, node.saw_missing
        out.forced[at] = node.forced
        if len(out.listed):
            out.listed[at, 0], out.listed[at, 1] = first_level + node.level_start, node.n_listed
        following = at + 1
        for child in range(node.first_child, node.first_child + node.n_branches):
            ids[child], out.parent[following] = following, at
            following += sizes[child]
