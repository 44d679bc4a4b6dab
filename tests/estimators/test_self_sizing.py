import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score

import hornbeam
from hornbeam import (
    DecisionTreeClassifier,
    DecisionTreeClassifierCV,
    DecisionTreeRegressor,
    DecisionTreeRegressorCV,
    HornbeamError,
)
from tests.pruning.mixed_table import mixed_table

X, LABELS, AMOUNTS = mixed_table(300)
NUMBERS = X.drop(columns="town")
FOLDS = KFold(3, shuffle=True, random_state=0)


def assert_equals_refitting(model, plain, y, scoring):
    for row in model.cv_results_.iloc[:: len(model.cv_results_) // 5 + 1].itertuples():
        plain.set_params(ccp_alpha=row.ccp_alpha, **model.best_params_)
        scores = cross_val_score(plain, NUMBERS, y, cv=FOLDS, scoring=scoring)
        assert row.mean_score == pytest.approx(scores.mean())
        assert row.std_error == pytest.approx(scores.std(ddof=1) / np.sqrt(3))
        assert row.leaves == plain.fit(NUMBERS, y).get_n_leaves()


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss", "roc_auc"])
@pytest.mark.parametrize("given", [{}, {"ccp_cost": "impurity", "first_split": "age"}])
def test_the_curve_equals_refitting_at_each_alpha(scoring, given):
    model = DecisionTreeClassifierCV(cv=FOLDS, scoring=scoring, **given).fit(NUMBERS, LABELS)
    assert_equals_refitting(model, DecisionTreeClassifier(**given), LABELS, scoring)


@pytest.mark.parametrize(
    ("criterion", "scoring"),
    [
        ("squared_error", "neg_mean_squared_error"),
        ("absolute_error", "neg_mean_absolute_error"),
        ("poisson", "neg_mean_poisson_deviance"),
    ],
)
def test_a_regression_tree_is_scored_by_its_criterion(criterion, scoring, monkeypatch):
    monkeypatch.setattr("hornbeam.pruning.search._CHARGE", 0.0)
    y = AMOUNTS.clip(0).round()
    model = DecisionTreeRegressorCV(cv=FOLDS, criterion=criterion).fit(NUMBERS, y)
    assert_equals_refitting(model, DecisionTreeRegressor(criterion=criterion), y, scoring)


def test_the_choice_is_the_best_score_and_reproduces_the_tree():
    table, y = load_breast_cancer(return_X_y=True)
    model = DecisionTreeClassifierCV().fit(table, y)
    results = model.cv_results_
    assert list(results) == ["ccp_alpha", "leaves", "mean_score", "std_error"]
    assert (np.diff(results.ccp_alpha) > 0).all()
    assert results.leaves.iloc[-1] == 1
    best = results.loc[results.mean_score.idxmax()]
    assert (model.ccp_alpha_, model.get_n_leaves()) == (best.ccp_alpha, best.leaves)
    plain = DecisionTreeClassifier(ccp_alpha=model.ccp_alpha_, **model.best_params_).fit(table, y)
    np.testing.assert_array_equal(plain.predict_proba(table), model.predict_proba(table))
    within = results[results.mean_score >= best.mean_score - best.std_error]
    assert DecisionTreeClassifierCV(rule="1se").fit(table, y).get_n_leaves() == within.leaves.min()


@pytest.mark.parametrize("costs", [None, {0: 5}])
@pytest.mark.parametrize("seed", range(3))
def test_no_node_decides_against_its_own_count(seed, costs):
    table, y = load_breast_cancer(return_X_y=True)
    model = DecisionTreeClassifierCV(random_state=seed, cost_matrix=costs).fit(table, y)
    charges = model.tree_.counts[:, 0, ::-1] * [1, 5 if costs else 1]
    paid = charges[np.arange(len(charges)), model.model_.node_answers[0]]
    assert model.best_params_["smoothing"] >= 1
    np.testing.assert_array_equal(paid, charges.min(axis=1))


def test_a_tree_ranks_where_no_split_changes_the_decision():
    rng = np.random.default_rng(0)
    group = rng.integers(0, 2, (2000, 1))
    model = DecisionTreeClassifierCV().fit(group, rng.random(2000) < 0.1 + 0.2 * group[:, 0])
    assert model.best_params_["ccp_cost"] == "impurity"
    np.testing.assert_allclose(model.predict_proba([[0], [1]])[:, 1], [0.1, 0.3], atol=0.03)


def test_what_the_user_sets_is_not_searched():
    given = {"criterion": "gini", "smoothing": 0, "ccp_cost": "impurity", "min_samples_leaf": 40}
    model = DecisionTreeClassifierCV(**given).fit(X, LABELS)
    assert model.best_params_ == {"keep_decisions": True, "lookahead": False}
    assert (model.model_.criterion, model.tree_.n_node_samples.min() >= 40) == ("gini", True)
    tree = model.tree_
    np.testing.assert_allclose(tree.value, tree.counts / tree.n_node_samples[:, None, None])


def test_a_second_fit_forgets_the_first_and_repeats_itself():
    model = DecisionTreeClassifierCV(max_depth=2).fit(*load_breast_cancer(return_X_y=True))
    model.set_params(max_depth=None)
    assert model.fit(X, LABELS).cv_results_.equals(clone(model).fit(X, LABELS).cv_results_)


def test_groups_and_the_table_reach_the_users_splitter_and_scorer(tmp_path):
    groups, seen = np.arange(len(X)) % 3, set()

    def scorer(estimator, rows, y):
        seen.add(tuple(np.unique(groups[rows.index]).tolist()))
        return estimator.score(rows, y)

    model = DecisionTreeClassifierCV(cv=GroupKFold(3), scoring=scorer).fit(X, LABELS, groups=groups)
    assert seen == {(0,), (1,), (2,)}
    model.save(tmp_path / "model.json")
    assert hornbeam.load(tmp_path / "model.json").cv_results_.equals(model.cv_results_)


@pytest.mark.parametrize("cv", [None, 3])
def test_groups_alone_keep_a_customers_rows_in_one_fold(cv):
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(100), 5)
    table, y = rng.random((100, 3))[customer], rng.random(100)[customer] < 0.5
    leaky = DecisionTreeClassifierCV(cv=cv).fit(table, y)
    model = DecisionTreeClassifierCV(cv=cv).fit(table, y, groups=customer.astype(str))
    assert model.get_n_leaves() < 8 < leaky.get_n_leaves()


@pytest.mark.parametrize("groups", [[0] * 300, [0, 1], [None, "a", "b"] * 100])
def test_groups_that_cannot_make_folds_are_refused(groups):
    with pytest.raises(HornbeamError, match="groups"):
        DecisionTreeClassifierCV().fit(X, LABELS, groups=groups)


@pytest.mark.parametrize("cv", [2, 20, TimeSeriesSplit(3), [(range(200), range(200, 300))]])
def test_every_form_of_cv_sizes_a_tree(cv):
    model = DecisionTreeRegressorCV(cv=cv, rule="1se", max_depth=5).fit(X, AMOUNTS)
    assert 1 < model.get_n_leaves() < 32


def test_a_scorer_works_where_only_encoded_rows_are_at_hand():
    model = DecisionTreeClassifierCV(scoring="f1_macro", max_depth=3, lookahead=False).fit(
        X, LABELS
    )
    refitted = model._refit(model._sample(X, LABELS))
    np.testing.assert_array_equal(refitted.tree.value, model.tree_.value)


@pytest.mark.parametrize(
    "given", [{"cv": 1}, {"cv": []}, {"cv": [([0], [999])]}, {"rule": "max"}, {"scoring": "best"}]
)
def test_a_bad_search_is_refused_by_name(given):
    with pytest.raises(HornbeamError, match=next(iter(given))):
        DecisionTreeClassifierCV(**given).fit(X, LABELS)


@pytest.mark.parametrize("n_rows", [1, 2, 5, 19])
def test_a_table_too_small_to_validate_keeps_its_whole_tree(n_rows, tmp_path):
    model = DecisionTreeClassifierCV().fit(X[:n_rows], LABELS[:n_rows])
    assert model.score(X[:n_rows], LABELS[:n_rows]) == 1
    assert model.cv_results_.mean_score.isna().all()
    model.save(tmp_path / "model.json")
    assert pickle.loads(pickle.dumps(model)).ccp_alpha_ == model.ccp_alpha_


@pytest.mark.filterwarnings("error")
def test_one_class_and_a_class_of_one_row_need_no_warning():
    assert DecisionTreeClassifierCV().fit(X, ["a"] * len(X)).get_n_leaves() == 1
    assert DecisionTreeRegressorCV().fit(X, np.ones(len(X))).get_n_leaves() == 1
    assert DecisionTreeClassifierCV().fit(X, ["odd", *LABELS[1:]]).score(X, LABELS) > 0.8


@pytest.mark.parametrize("scale", [1e-200, 3.0, 1e200])
def test_the_scale_of_the_weights_changes_nothing(scale):
    expected = DecisionTreeClassifierCV().fit(X, LABELS).predict_proba(X)
    model = DecisionTreeClassifierCV().fit(X, LABELS, np.full(len(X), scale))
    np.testing.assert_allclose(model.predict_proba(X), expected)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1e9)])
def test_the_units_of_a_numeric_target_change_nothing(scale, offset):
    y = (AMOUNTS * 64).round() / 64
    expected = DecisionTreeRegressorCV().fit(X, y).apply(X)
    model = DecisionTreeRegressorCV().fit(X, y * scale + offset)
    np.testing.assert_array_equal(model.apply(X), expected)


def test_several_outputs_and_sparse_tables_are_sized():
    table, y = X[["debt", "noise"]].clip(0).to_numpy(), np.c_[LABELS == "bad", AMOUNTS // 2]
    dense, sparse = (DecisionTreeClassifierCV().fit(t, y) for t in (table, csr_array(table)))
    assert 1 < dense.get_n_leaves() < 20
    np.testing.assert_array_equal(dense.predict(table), sparse.predict(table))


def test_a_monotone_model_stays_monotone():
    model = DecisionTreeRegressorCV(monotonic_cst=[1, -1], max_depth=4)
    model.fit(X[["debt", "noise"]].to_numpy(), AMOUNTS)
    grid = np.stack(np.meshgrid(np.linspace(-3, 3, 30), np.linspace(0, 1, 30)), axis=-1)
    surface = model.predict(grid.reshape(-1, 2)).reshape(30, 30)
    assert (np.diff(surface, axis=1) >= 0).all()
    assert (np.diff(surface, axis=0) <= 0).all()


def test_a_noise_column_of_a_thousand_levels_costs_almost_nothing():
    table, y, _ = mixed_table(6000)
    noisy = table.assign(code=np.random.default_rng(1).integers(0, 1000, 6000).astype(str))
    clean, model = (DecisionTreeClassifierCV().fit(t[:2000], y[:2000]) for t in (table, noisy))
    assert model.feature_importances_[-1] < 0.01
    assert model.score(noisy[2000:], y[2000:]) > clean.score(table[2000:], y[2000:]) - 0.005


def test_a_many_valued_column_that_matters_is_used():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 300, 6000)
    y = rng.random(6000) < np.where(codes % 2, 0.8, 0.2)
    table = pd.DataFrame({"noise": rng.random(6000), "code": codes.astype(str)})
    assert (
        DecisionTreeClassifierCV().fit(table[:3000], y[:3000]).score(table[3000:], y[3000:]) > 0.75
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_class_gives_a_tree_that_ranks(seed):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(25_000, 6))
    y = rng.random(len(table)) < 1 / (1 + np.exp(4.7 - table[:, 0] - 0.7 * table[:, 1]))
    model = DecisionTreeClassifierCV().fit(table[:5000], y[:5000])
    assert roc_auc_score(y[5000:], model.predict_proba(table[5000:])[:, 1]) > 0.62
