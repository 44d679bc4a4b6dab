"""Which nodes of a large tree to show."""

import heapq
from collections.abc import Collection

from hornbeam.tree.structure import Tree

Branches = dict[int, list[int]]
"""Each node shown, parents first, with those of its children that are shown."""

WHOLE_LEAVES, WHOLE_DEPTH = 64, 12
"""A tree within both limits is shown whole."""
FOLDED_ENDS, FOLDED_DEPTH = 32, 8
"""What is shown of any other."""


def readable_limits(tree: Tree, root: int) -> tuple[int, int]:
    """The most ends, and the greatest depth, to show under `root` when the user names neither."""
    nodes = slice(root, tree.subtree_end[root])
    depth = tree.depth[nodes].max() - tree.depth[root]
    if tree.is_leaf[nodes].sum() <= WHOLE_LEAVES and depth <= WHOLE_DEPTH:
        return WHOLE_LEAVES, WHOLE_DEPTH
    return FOLDED_ENDS, FOLDED_DEPTH


def unfolded(
    tree: Tree, root: int, max_ends: int, max_depth: int, keep: Collection[int] = ()
) -> Branches:
    """Open the splits with the most rows first, and every split in `keep`, within the limits."""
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
            heapq.heappush(waiting, (child not in keep, -float(tree.rows[child]), child))
    return dict(sorted(shown.items()))
