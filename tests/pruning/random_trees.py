"""Trees of any shape with consistent counts, made without the learner."""

import numpy as np

from hornbeam.tree.structure import Tree


def tree_of(parent, rng, n_classes=3):
    """A tree over preorder `parent`, with a few random rows in each leaf."""
    parent = np.asarray(parent)
    n = len(parent)
    is_leaf = np.bincount(parent[1:], minlength=n) == 0
    counts = rng.integers(0, 4, (n, n_classes)) * is_leaf[:, None] * 1.0
    counts[:, 0] += is_leaf & (counts.sum(axis=1) == 0)
    for node in range(n - 1, 0, -1):
        counts[parent[node]] += counts[node]
    rows = counts.sum(axis=1)
    shares = counts / rows[:, None]
    return Tree(
        parent=parent,
        feature=np.where(is_leaf, -2, 0),
        threshold=np.zeros(n),
        gap=np.zeros((n, 2)),
        missing_branch=np.zeros(n, int),
        saw_missing=np.zeros(n, bool),
        forced=np.zeros(n, bool),
        level_start=np.zeros(n + 1, int),
        level_code=np.zeros(0, int),
        level_branch=np.zeros(0, int),
        n_node_samples=rows.astype(int),
        weighted_n_node_samples=rows,
        impurity=1 - (shares**2).sum(axis=1),
        counts=counts[:, None],
        value=shares[:, None],
        n_features=1,
        n_classes=(n_classes,),
    )


def random_tree(seed, most_branches=2, depth=5):
    rng = np.random.default_rng(seed)
    parent, waiting = [], [(-1, 0)]
    while waiting:
        above, level = waiting.pop()
        if level < depth and rng.random() < 0.75:
            waiting += [(len(parent), level + 1)] * rng.integers(2, most_branches + 1)
        parent.append(above)
    return tree_of(parent, rng)


def chain(depth):
    """Each split has a leaf and the next split."""
    parent = [-1, *np.repeat(np.arange(0, 2 * depth, 2), 2)]
    return tree_of(parent, np.random.default_rng(0))
