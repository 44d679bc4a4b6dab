"""SHAP explains the model itself, whatever the splits."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from hornbeam import C45Classifier, DecisionTreeClassifier, HornbeamError, ID3Classifier
from hornbeam.export.shap import shap_input, to_shap
from hornbeam.tree import routing
from hornbeam.tree.conditions import edge_conditions
from tests.export.random_models import KINDS, awkward_table, encoded, random_model, random_models

shap = pytest.importorskip("shap")


def explained(exported, rows, *background):
    """Each row's SHAP values, as (rows, columns, outputs), and their sum with the base value."""
    explainer = shap.TreeExplainer(exported, *background)
    values = explainer.shap_values(rows, check_additivity=False).reshape(*rows.shape, -1)
    return values, values.sum(axis=1) + explainer.expected_value


@pytest.mark.parametrize("kind", KINDS)
def test_values_sum_to_the_models_answer_or_are_nan_where_a_blank_is_spread(kind):
    answered = 0
    for model in random_models(kind, 3):
        tree, columns = model.tree, encoded(model, awkward_table())
        values = model.values(columns)
        expected = np.hstack([values[:, k, :width] for k, width in enumerate(tree.n_classes)])
        rows = shap_input(model, columns)
        _, sums = explained(to_shap(model), rows)
        blank = np.isnan(rows[:, tree.feature[~tree.is_leaf]]).any(axis=1) & tree.spreads_missing
        assert np.isnan(sums[blank]).all()
        whole = ~blank & (np.bincount(routing.reach(tree, columns)[0]) == 1)
        np.testing.assert_allclose(sums[whole], expected[whole], atol=1e-12 * abs(expected).max())
        answered += whole.sum() * (tree.n_leaves > 1)
    assert answered > 20


def test_copying_branches_for_category_sets_changes_no_value():
    """Against Shapley's definition, on the model's own tree."""
    model = next(
        model
        for model in (random_model(seed, depth=2) for seed in range(100))
        if len(to_shap(model)["trees"][0]["features"]) > model.tree.node_count + 6
    )
    tree, conditions = model.tree, edge_conditions(model.tree)
    columns = encoded(model, awkward_table())

    def expectation(known):
        weights = np.ones((tree.node_count, columns.n_rows))
        for child, condition in sorted(conditions.items()):
            holds = condition.holds(columns.column(condition.feature))
            share = holds if condition.feature in known else tree.branch_share[child]
            weights[child] = weights[tree.parent[child]] * share
        return weights[tree.leaves].T @ tree.value[tree.leaves, 0]

    found, _ = explained(to_shap(model), shap_input(model, columns))
    expected = np.zeros_like(found)
    orders = list(permutations({condition.feature for condition in conditions.values()}))
    for order in orders:
        for at, feature in enumerate(order):
            expected[:, feature] += expectation(order[: at + 1]) - expectation(order[:at])
    np.testing.assert_allclose(found, expected / len(orders), atol=1e-12)


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, C45Classifier])
def test_a_numeric_table_needs_no_encoding(learner):
    X, y = load_wine(return_X_y=True, as_frame=True)
    model = learner().fit(X, y)
    np.testing.assert_allclose(explained(model.to_shap(), X)[1], model.predict_proba(X), atol=1e-12)


def test_background_rows_may_replace_the_training_weights():
    X = pd.DataFrame({"x": [1.0, 2, 3, 4, 5, 6], "z": list("abcabc")})
    model = ID3Classifier().fit(X, list("pqpqqq"))
    rows = model.shap_input(X.assign(x=[1, 2, 3, 4, 5, None]))
    _, sums = explained(model.to_shap(), rows[:-1], rows[:-1])
    np.testing.assert_allclose(sums, model.predict_proba(X[:-1]), atol=1e-6)
    with pytest.raises(Exception, match="Additivity check failed"):
        shap.TreeExplainer(model.to_shap(), rows[:-1]).shap_values(rows)


def test_a_tree_that_spread_blanks_in_training_is_refused_unless_rows_are_complete():
    X = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, np.nan]})
    model = C45Classifier().fit(X, list("aaabbba"))
    with pytest.raises(HornbeamError, match="complete_rows=True"):
        model.to_shap()
    _, sums = explained(model.to_shap(complete_rows=True), model.shap_input(X))
    np.testing.assert_allclose(sums[:-1], model.predict_proba(X[:-1]), atol=1e-12)
    assert np.isnan(sums[-1]).all()


def test_text_is_numbered_so_that_the_first_split_copies_nothing():
    X = pd.DataFrame({"z": list("abcdefgh")})
    model = DecisionTreeClassifier().fit(X, [0, 1] * 4)
    assert len(model.to_shap()["trees"][0]["features"]) == 3
    _, sums = explained(model.to_shap(), model.shap_input(X))
    np.testing.assert_allclose(sums, model.predict_proba(X), atol=1e-12)


def test_too_many_copies_are_refused():
    rng = np.random.default_rng(0)
    X = rng.integers(100, size=(2000, 4))
    with pytest.raises(HornbeamError, match="more than 1,000,000 nodes"):
        DecisionTreeClassifier(categorical_features=[0, 1, 2, 3]).fit(
            X, rng.integers(2, size=2000)
        ).to_shap()
