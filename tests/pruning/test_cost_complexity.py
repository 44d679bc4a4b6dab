import numpy as np
import pytest
import sklearn.tree

import hornbeam
from hornbeam import DecisionTreeClassifier
from hornbeam.pruning.cost_complexity import collapse_alphas, collapsed_at, node_risks, pruning_path
from tests.pruning.random_trees import chain, random_tree
from tests.shared_data import load_table, read_json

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


@pytest.mark.parametrize(
    "name", ["iris", "diabetes", "glass", "ionosphere", "credit_g", "car", "segment", "spam"]
)
def test_pruning_by_error_gives_the_exact_sequence_of_rparts_tree(name):
    oracle = read_json("oracles/rpart.json")["tables"][name]
    model = DecisionTreeClassifier(
        max_depth=6, min_samples_split=4, min_samples_leaf=2, ccp_cost="error"
    )
    path = model.cost_complexity_pruning_path(*load_table(name))
    expected = oracle["exact_weakest_link_on_rparts_tree"][::-1]
    assert (path.leaves - 1).tolist() == [step["nsplit"] for step in expected]
    assert path.impurities * oracle["rows"] == pytest.approx([step["errors"] for step in expected])
    in_root_errors = path.ccp_alphas * oracle["rows"] / oracle["root_errors"]
    assert in_root_errors == pytest.approx([step["CP"] for step in expected])


@pytest.mark.parametrize("kind", ["DecisionTreeClassifier", "DecisionTreeRegressor"])
def test_ccp_alpha_means_what_it_does_in_scikit_learn(kind):
    rng = np.random.default_rng(0)
    X, weights = rng.random((500, 4), np.float32), rng.random(500)
    y = (X[:, 0] * 3 + X[:, 1] + rng.normal(0, 0.5, 500)).round()
    ours, theirs = (getattr(home, kind)(min_samples_leaf=15) for home in (hornbeam, sklearn.tree))
    path, expected = (m.cost_complexity_pruning_path(X, y, weights) for m in (ours, theirs))
    assert path.ccp_alphas == pytest.approx(expected.ccp_alphas)
    assert path.impurities == pytest.approx(expected.impurities)
    for alpha in expected.ccp_alphas[::3] * (1 + 1e-9):
        one, other = (m.set_params(ccp_alpha=alpha).fit(X, y, weights) for m in (ours, theirs))
        np.testing.assert_array_equal(one.apply(X), other.apply(X))


def test_a_split_that_saves_nothing_adds_no_alpha():
    X, y = [[0]] * 5 + [[1]] * 10, list("aabbb") + list("aaaabbbbbb")
    assert DecisionTreeClassifier().cost_complexity_pruning_path(X, y).ccp_alphas.tolist() == [0]
