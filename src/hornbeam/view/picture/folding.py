"""Which nodes of a large tree to show."""

import heapq
from collections.abc import Collection

import numpy as np

from hornbeam.tree.structure import Tree

Branches = dict[int, list[int]]
"""Each node shown, parents first, with those of its children that are shown."""

WHOLE_LEAVES = 64
"""A tree of no more leaves is shown whole."""
FOLDED_ENDS, FOLDED_DEPTH = 32, 8
"""What is shown of any other."""


def readable_limits(tree: Tree, root: int) -> tuple[int, int]:
    """The most ends, and the greatest depth, to show under `root` when the user names neither."""
    if tree.is_leaf[root : tree.subtree_end[root]].sum() <= WHOLE_LEAVES:
        return WHOLE_LEAVES, WHOLE_LEAVES
    return FOLDED_ENDS, FOLDED_DEPTH


def unfolded(
    tree: Tree, root: int, max_ends: int, max_depth: int, keep: Collection[int] = ()
) -> Branches:
    """Open every split in `keep`, and within the limits those whose subtrees explain the most."""
    running = np.append(0, tree.impurity_decrease.cumsum())
    explained = running[tree.subtree_end] - running[:-1]
    shown: Branches = {root: []}
    waiting, ends = [(False, 0.0, root)], 1
    while waiting:
        node = heapq.heappop(waiting)[-1]
        children = tree.children(node).tolist()
        if node not in keep and tree.depth[node] - tree.depth[root] >= max_depth:
            continue
        if len(children) > max_ends and (node == root or node in keep):
            largest = heapq.nlargest(max_ends, children, lambda at: (at in keep, tree.rows[at]))
            children = sorted(largest)
        if not children or (node not in keep and ends + len(children) - 1 > max_ends):
            continue
        shown[node] = children
        ends += len(children) - 1
        for child in children:
            shown[child] = []
            heapq.heappush(waiting, (child not in keep, -float(explained[child]), child))
    return dict(sorted(shown.items()))
