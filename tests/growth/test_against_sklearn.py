"""On float32 data the tree is scikit-learn's, until the two break a tie differently."""

import numpy as np
import pytest
import sklearn.tree

import hornbeam


def shared_splits(ours, theirs, X):
    """Walks both trees together. Where they part, the two splits must be equally good."""
    own_paths, their_paths = (model.decision_path(X).tocsc() for model in (ours, theirs))
    a, b, pending, shared = ours.tree_, theirs.tree_, [(0, 0)], 0

    def loss_below(tree, node):
        children = [tree.children_left[node], tree.children_right[node]]
        return (tree.impurity * tree.weighted_n_node_samples)[
            children if children[0] > 0 else [node]
        ].sum()

    while pending:
        i, j = pending.pop()
        np.testing.assert_allclose(a.value[i], b.value[j], atol=1e-9)
        assert loss_below(a, i) == pytest.approx(loss_below(b, j), abs=1e-7)
        left, other = a.children_left[i], b.children_left[j]
        same_column = left > 0 and other > 0 and a.feature[i] == b.feature[j]
        if same_column and (own_paths[:, [left]] != their_paths[:, [other]]).nnz == 0:
            assert a.threshold[i] == b.threshold[j]
            pending += [(left, other), (a.children_right[i], b.children_right[j])]
            shared += 1
    return shared


@pytest.mark.parametrize(
    "criterion", ["gini", "log_loss", "squared_error", "poisson", "absolute_error"]
)
@pytest.mark.parametrize(
    "limits",
    [
        {"max_depth": 6, "min_samples_split": 4, "min_samples_leaf": 2},
        {"min_samples_leaf": 0.03, "min_samples_split": 0.1},
        {"min_weight_fraction_leaf": 0.04},
        {"min_impurity_decrease": 0.004},
        {"max_leaf_nodes": 14},
    ],
    ids=lambda limits: next(iter(limits)),
)
def test_the_tree_is_sklearns_until_a_tie(criterion, limits):
    classifies = criterion in ("gini", "log_loss")
    name = "DecisionTreeClassifier" if classifies else "DecisionTreeRegressor"
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(800, 5)).astype(np.float32)
        score = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=800) / 2
        y = np.digitize(score, [-1, 0, 1][seed:]) if classifies else np.exp(score / 2)
        weights = rng.exponential(size=800) if seed else None
        if seed == 2:
            X[rng.random(X.shape) < 0.1] = np.nan
        ours, theirs = (
            getattr(library, name)(criterion=criterion, random_state=0, **limits).fit(X, y, weights)
            for library in (hornbeam, sklearn.tree)
        )
        assert shared_splits(ours, theirs, X) >= 2


def test_poisson_parts_a_few_small_counts_from_many_huge_ones():
    X, y = np.zeros((100_000, 1)), np.full(100_000, 1e6)
    X[:5], y[:5] = 1, 1
    model = hornbeam.DecisionTreeRegressor(criterion="poisson").fit(X, y)
    np.testing.assert_allclose(model.predict(X), y)
