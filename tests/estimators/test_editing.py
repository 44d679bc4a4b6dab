import numpy as np
import pandas as pd
import pytest

import hornbeam
from hornbeam import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeClassifierCV,
    DecisionTreeRegressor,
    DecisionTreeRegressorCV,
    HornbeamError,
    ID3Classifier,
)
from hornbeam.tree.validation import check_model
from tests.pruning.mixed_table import mixed_table

X, LABELS, AMOUNTS = mixed_table(400)

LEARNERS = [
    DecisionTreeClassifier(max_depth=5),
    DecisionTreeClassifier(ccp_alpha=0.004, smoothing=5, cost_matrix={"bad": 3}),
    DecisionTreeClassifier(max_depth=6, smoothing=300, keep_decisions=True),
    DecisionTreeClassifier(max_leaf_nodes=12, class_weight="balanced", criterion="entropy"),
    DecisionTreeClassifierCV(scoring="neg_log_loss"),
    ID3Classifier(max_depth=4),
    C45Classifier(),
    DecisionTreeRegressor(ccp_alpha=0.01),
    DecisionTreeRegressorCV(),
]


@pytest.fixture(scope="module", params=LEARNERS, ids=lambda learner: repr(learner)[:48])
def fitted(request):
    y = LABELS if request.param._classifies else AMOUNTS
    return request.param.fit(X, y), y


def a_deep_split(tree):
    return int(np.flatnonzero(~tree.is_leaf)[1])


def test_snipping_and_regrowing_gives_the_tree_back(fitted):
    model, y = fitted
    before = model.to_text()
    node = a_deep_split(model.tree_)
    snipped = model.pruned(nodes=[node])
    assert snipped.tree_.is_leaf[node]
    again = snipped.regrown(node, X, y)
    check_model(again.model_)
    np.testing.assert_array_equal(again.apply(X), model.apply(X))
    np.testing.assert_allclose(again.tree_.value, model.tree_.value, atol=1e-9)
    assert model.to_text() == before


@pytest.mark.parametrize("model", [ID3Classifier(min_samples_leaf=5), C45Classifier(prune=False)])
def test_any_node_regrows_alike_from_the_fractions_of_rows_that_reach_it(model):
    tree = model.fit(X, LABELS).tree_
    for node in np.flatnonzero(~tree.is_leaf):
        again = model.regrown(node, X, LABELS).tree_
        np.testing.assert_array_equal(again.threshold, tree.threshold)
        np.testing.assert_allclose(again.counts, tree.counts)


@pytest.mark.parametrize(
    ("feature", "threshold"), [("age", 41.5), ("age", None), ("town", None), ("day", "2024-05-01")]
)
def test_a_forced_split_is_marked_and_saves(fitted, feature, threshold, tmp_path):
    model, y = fitted
    node = a_deep_split(model.tree_)
    edited = model.split_at(node, X, y, feature, threshold)
    tree = edited.tree_
    assert np.flatnonzero(tree.forced).tolist() == [node]
    assert X.columns[tree.feature[node]] == feature
    assert tree.max_depth <= (model.max_depth or 99)
    assert tree.n_leaves <= (model.max_leaf_nodes or 999)
    edited.save(tmp_path / "edited.json")
    loaded = hornbeam.load(tmp_path / "edited.json")
    np.testing.assert_array_equal(loaded.predict(X), edited.predict(X))
    assert loaded.pruned(1e6).tree_.forced.sum() == 1
    assert not loaded.regrown(0, X, y).tree_.forced.any()


def test_a_given_split_parts_the_rows_as_asked():
    model = DecisionTreeClassifier().fit(X, LABELS)
    for feature, given, left in [
        ("age", {"threshold": 41}, X.age <= 41),
        ("day", {"threshold": pd.Timestamp("2024-05-01")}, X.day <= "2024-05-01"),
        ("town", {"categories": {"b", "d"}}, X.town.isin(["b", "d"])),
        ("town", {"categories": "c"}, X.town == "c"),
    ]:
        stump = model.split_at(0, X, LABELS, feature, grow=False, **given)
        known = X[feature].notna()
        assert stump.get_n_leaves() == 2
        np.testing.assert_array_equal((stump.apply(X) == 1)[known], left[known])


@pytest.mark.parametrize(("label", "leaf"), [("a", 1), ("b", 2)])
def test_blanks_take_the_better_side_of_a_given_threshold(label, leaf):
    table, y = [[1], [2], [3], [4], [np.nan]], ["a", "a", "b", "b", label]
    edited = DecisionTreeClassifier().fit(table, y).split_at(0, table, y, 0, 2.0)
    assert edited.apply([[np.nan]]) == leaf


def test_first_split_forces_the_root_of_every_learner(fitted):
    model, y = fitted
    forced = type(model)(**{**model.get_params(), "first_split": "noise"}).fit(X, y)
    assert X.columns[forced.tree_.feature[0]] == "noise"
    assert np.flatnonzero(forced.tree_.forced).tolist() == [0]


def test_categories_may_stand_where_a_threshold_would():
    model, town = DecisionTreeClassifier(max_depth=2).fit(X, LABELS), X["town"].dropna().iloc[0]
    named = model.split_at(0, X, LABELS, "town", categories=[town])
    for given in (town, [town]):
        assert model.split_at(0, X, LABELS, "town", given).to_text() == named.to_text()


def test_the_best_split_on_a_column_is_that_of_a_stump_on_it_alone():
    stump = DecisionTreeClassifier(max_depth=1).fit(X[["noise"]], LABELS)
    forced = DecisionTreeClassifier(first_split="noise").fit(X, LABELS)
    assert forced.tree_.threshold[0] == stump.tree_.threshold[0]


def test_pruning_by_leaves_meets_the_path_and_the_limit(fitted):
    model, _ = fitted
    for most in range(1, model.get_n_leaves() + 2):
        leaves = model.pruned(leaves=most).get_n_leaves()
        assert leaves <= most
        assert model._algorithm != "cart" or leaves == min(most, model.get_n_leaves())


def test_pruning_afterwards_equals_pruning_in_fit():
    model = DecisionTreeClassifier().fit(X, LABELS)
    for alpha in model.cost_complexity_pruning_path(X, LABELS).ccp_alphas[::5]:
        expected = DecisionTreeClassifier(ccp_alpha=alpha).fit(X, LABELS)
        assert model.pruned(alpha).to_text() == expected.to_text()
        assert model.pruned(leaves=expected.get_n_leaves()).to_text() == expected.to_text()


def test_reduced_error_leaves_the_smallest_tree_with_fewest_errors():
    model = DecisionTreeClassifier().fit(X, LABELS)
    new, truth, _ = mixed_table(300, seed=1)
    tree, passes = model.tree_, model.decision_path(new).toarray().astype(bool)
    best = {}
    for node in reversed(range(tree.node_count)):
        as_leaf = ((truth[passes[:, node]] != model.model_.node_answers[0][node]).sum(), 1)
        below = tuple(np.sum([best[child] for child in tree.children(node)] or [as_leaf], axis=0))
        best[node] = min(as_leaf, below)
    smaller = model.pruned(X=new, y=truth)
    assert ((smaller.predict(new) != truth).sum(), smaller.get_n_leaves()) == best[0]


def test_reduced_error_serves_every_learner(fitted):
    model, y = fitted
    new, labels, amounts = mixed_table(60, seed=2)
    smaller = model.pruned(X=new, y=labels if y is LABELS else amounts)
    check_model(smaller.model_)
    assert 1 < smaller.get_n_leaves() < model.get_n_leaves()


def test_merging_joins_siblings_of_one_class_and_changes_no_decision():
    table, y = [[0]] * 5 + [[1]] * 5, list("AAAAAAAABB")
    model = DecisionTreeClassifier().fit(table, y)
    assert (model.get_n_leaves(), model.pruned(merge=True).get_n_leaves()) == (2, 1)
    model = DecisionTreeClassifier(min_samples_leaf=10, smoothing=20).fit(X, LABELS)
    merged = model.pruned(merge=True)
    assert merged.get_n_leaves() < model.get_n_leaves()
    np.testing.assert_array_equal(merged.predict(X), model.predict(X))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.pruned(), "Say how to prune"),
        (lambda m: m.pruned(-1), "ccp_alpha"),
        (lambda m: m.pruned(leaves=0), "leaves"),
        (lambda m: m.pruned(nodes=[999]), "no node 999"),
        (lambda m: m.pruned(X=X), "both X and y"),
        (lambda m: m.regrown(0, X[:50], LABELS[:50]), "not the rows"),
        (lambda m: m.split_at(0, X, LABELS, "aeg"), "age"),
        (lambda m: m.split_at(0, X, LABELS, "age", 500), "same way"),
        (lambda m: m.split_at(0, X, LABELS, "age", "old"), "age"),
        (lambda m: m.split_at(0, X, LABELS, "town", 1), "Pass categories"),
        (lambda m: m.split_at(0, X, LABELS, "town", categories=["zz"]), 'no value "zz"'),
        (lambda m: m.split_at(0, X, LABELS, "town", categories=[]), "categories"),
    ],
)
def test_a_mistaken_edit_is_refused(edit, message):
    with pytest.raises(HornbeamError, match=message):
        edit(DecisionTreeClassifier(max_depth=2).fit(X, LABELS))


def test_edits_that_could_break_a_monotone_model_are_refused():
    model = DecisionTreeRegressor(monotonic_cst={"age": 1}, max_depth=3).fit(X, AMOUNTS)
    with pytest.raises(HornbeamError, match="monotonic_cst"):
        model.split_at(0, X, AMOUNTS, "noise")
    with pytest.raises(HornbeamError, match="monotonic_cst"):
        model.regrown(1, X, AMOUNTS)


def test_a_large_leaf_with_no_leaves_to_spare_regrows_as_it_is():
    X = np.random.default_rng(0).normal(size=(200_000, 10))
    model = hornbeam.DecisionTreeClassifier(max_leaf_nodes=2).fit(X, X[:, 0] > X[:, 1])
    assert model.regrown(1, X, X[:, 0] > X[:, 1]).get_n_leaves() == 2
