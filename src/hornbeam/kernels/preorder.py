"""Writes a piece's nodes into the finished tree's arrays, in preorder."""

from typing import NamedTuple

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import kernel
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


@kernel
def number_piece(nodes: Array, sizes: Array, parents: Array, places: Array) -> None:
    """Fill in each node's parent, and its place in preorder, counting from the piece's root.

    `sizes` comes with 1 for each node, or the size of the subtree that continues it elsewhere.
    """
    for index in range(len(nodes) - 1, -1, -1):  # Children come after their parents.
        first = nodes[index].first_child
        for child in range(first, first + nodes[index].n_branches * (first != NONE)):
            parents[child], places[child] = index, sizes[index]
            sizes[index] += sizes[child]
    places[0] = 0
    for index in range(1, len(nodes)):
        places[index] += places[parents[index]]


@kernel
def write_piece(
    nodes: Array, summaries: Array, numbers: Array, root_id: int, first_level: int, out: Finished
) -> None:
    """Write the nodes whose `numbers`, as `number_piece` has them, give a size above 0."""
    sizes, parents, places = numbers[0], numbers[1], numbers[2]
    for index in range(len(nodes)):
        node, at = nodes[index], root_id + places[index]
        if index:
            out.parent[at] = root_id + places[parents[index]]
        if not sizes[index]:
            continue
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
