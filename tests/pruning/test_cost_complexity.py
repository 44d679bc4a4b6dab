import numpy as np
import pytest

from hornbeam.pruning.cost_complexity import collapse_alphas, collapsed_at, node_risks, pruning_path
from tests.pruning.random_trees import chain, random_tree

COSTS = np.array([[0.0, 1, 2], [5, 0, 5], [1, 3, 0]])


def cheapest_subtree(tree, risks, alpha):
    """(R(T) + α · leaves, leaves) of the smallest best subtree, by dynamic programming."""
    best = {}
    for node in reversed(range(tree.node_count)):
        below = np.sum([best[child] for child in tree.children(node)], axis=0)
        keep = not tree.is_leaf[node] and below[0] < risks[node] + alpha - 1e-12
        best[node] = below if keep else (risks[node] + alpha, 1)
    return best[0]


@pytest.mark.parametrize("costs", [None, COSTS])
@pytest.mark.parametrize("ccp_cost", ["impurity", "error"])
@pytest.mark.parametrize("most_branches", [2, 4])
def test_each_alpha_gives_the_smallest_cheapest_subtree(most_branches, ccp_cost, costs):
    for seed in range(12):
        tree = random_tree(seed, most_branches, depth=7 - most_branches)
        risks = node_risks(tree, ccp_cost, "gini", costs)
        alphas = collapse_alphas(tree, risks)
        path = pruning_path(tree, ccp_cost, "gini", costs)
        assert path.ccp_alphas[0] == 0
        assert (np.diff(path.ccp_alphas) > 0).all()
        assert path.leaves[-1] == 1
        for step, (alpha, risk, leaves) in enumerate(zip(*path, strict=True)):
            assert cheapest_subtree(tree, risks, alpha) == pytest.approx(
                (risk + alpha * leaves, leaves)
            )
            if step:
                assert tree.prune(collapsed_at(alphas, alpha)).n_leaves == leaves
                just_before = cheapest_subtree(tree, risks, alpha * (1 - 1e-6))
                assert just_before[1] == path.leaves[step - 1]


def test_a_very_deep_tree_has_a_path():
    tree = chain(5000)
    alphas = collapse_alphas(tree, node_risks(tree, "impurity", "gini", None))
    assert (alphas[1:] <= alphas[tree.parent[1:]]).all()
    assert pruning_path(tree, "impurity", "gini", None).leaves[-1] == 1
