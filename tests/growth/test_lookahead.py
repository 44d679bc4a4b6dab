import numpy as np
import pytest
from scipy.sparse import csr_array

from hornbeam import DecisionTreeClassifier, DecisionTreeRegressor, HornbeamError
from hornbeam.tree.validation import check_model
from tests.pruning.mixed_table import mixed_table


def impurity(model):
    tree = model.tree_
    return tree.weighted_n_node_samples[tree.leaves] @ tree.impurity[tree.leaves]


def test_it_finds_the_pair_of_splits_that_a_decoy_hides():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (600, 3))
    y = X[:, 0] ^ X[:, 1]
    X[:, 2] = np.where(rng.random(600) < 0.7, y, 1 - y)
    assert DecisionTreeClassifier(max_depth=2).fit(X, y).score(X, y) < 0.8
    for table in (X, csr_array(X)):
        assert DecisionTreeClassifier(max_depth=2, lookahead=True).fit(table, y).score(X, y) == 1
    assert DecisionTreeClassifier(lookahead=True).fit(X, y).get_n_leaves() == 4


@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 3},
        {"max_leaf_nodes": 9, "criterion": "entropy"},
        {"max_depth": 4, "max_leaf_nodes": 10, "min_samples_leaf": 8},
        {"max_depth": 4, "min_impurity_decrease": 0.004, "first_split": "age"},
    ],
)
def test_it_keeps_the_limits_and_is_never_worse_than_greedy(limits):
    gained = 0
    for seed in range(6):
        X, y, _ = mixed_table(250, seed)
        weights = np.random.default_rng(seed).integers(0, 4, len(y)) if seed % 2 else None
        greedy = DecisionTreeClassifier(**limits).fit(X, y, weights)
        model = DecisionTreeClassifier(lookahead=True, **limits).fit(X, y, weights)
        tree = model.tree_
        check_model(model.model_)
        assert model.score(X, y, weights) >= greedy.score(X, y, weights)
        assert impurity(model) <= impurity(greedy) + 1e-9
        assert tree.max_depth <= limits.get("max_depth", 99)
        assert tree.n_leaves <= limits.get("max_leaf_nodes", 99)
        assert tree.n_node_samples.min() >= limits.get("min_samples_leaf", 1)
        least_gain = limits.get("min_impurity_decrease", 0) * tree.weighted_n_node_samples[0]
        assert (tree.impurity_decrease[~tree.is_leaf & ~tree.forced] >= least_gain).all()
        assert tree.forced.sum() == ("first_split" in limits)
        reached = np.bincount(model.apply(X), weights, tree.node_count)
        np.testing.assert_array_equal(reached, tree.weighted_n_node_samples * tree.is_leaf)
        gained += impurity(model) < impurity(greedy)
    assert gained


def test_it_lowers_the_error_of_a_regression_tree_and_repeats_itself():
    X, _, y = mixed_table(300)
    greedy = DecisionTreeRegressor(max_depth=4).fit(X, y)
    one, two = (DecisionTreeRegressor(max_depth=4, lookahead=6, n_jobs=n).fit(X, y) for n in (1, 2))
    assert one.score(X, y) > greedy.score(X, y)
    assert one.to_text() == two.to_text()


def test_it_is_refused_with_monotone_constraints():
    with pytest.raises(HornbeamError, match="lookahead could break monotonic_cst"):
        DecisionTreeRegressor(lookahead=True, monotonic_cst=[1]).fit([[0], [1]], [0, 1])
