import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from hornbeam import DecisionTreeClassifier, DecisionTreeRegressor
from hornbeam.explain import holdout
from hornbeam.explain.evaluation import evaluate
from hornbeam.explain.holdout import HeldOut, Trial, held_out, splits
from hornbeam.explain.importances import BRIER, permutation_importances
from tests.explain.tables import fitted


def test_class_figures_equal_scikit_learns():
    model, (_, X, y) = fitted("costs", 0)[0], fitted("costs", 1)
    scores = evaluate(model.model_, model._sample(X, y))
    decided, shares = model.predict(X), model.predict_proba(X)
    precision, recall, _, support = metrics.precision_recall_fscore_support(
        y, decided, average=None
    )
    interval = binomtest((y == decided).sum(), len(y)).proportion_ci(method="wilson")
    np.testing.assert_array_equal(scores.confusion, metrics.confusion_matrix(y, decided))
    np.testing.assert_allclose([scores.precision, scores.recall], [precision, recall])
    assert scores.accuracy == metrics.accuracy_score(y, decided)
    assert scores.interval == pytest.approx(interval)
    assert scores.baseline == support.max() / len(y)
    assert scores.log_loss == pytest.approx(metrics.log_loss(y, shares))
    assert scores.auc(0) == pytest.approx(metrics.roc_auc_score(y == "high", shares[:, 0]))
    loss = np.where(y == "high", 4, 1)
    assert scores.cost == pytest.approx(np.mean(loss * (y != decided)))
    assert scores.policy_costs == pytest.approx([np.mean(loss * (y != c)) for c in model.classes_])


def test_number_figures_equal_scikit_learns():
    model, (_, X, y) = fitted("regressor", 0)[0], fitted("regressor", 1)
    scores, predicted = evaluate(model.model_, model._sample(X, y)), model.predict(X)
    assert scores.rmse == pytest.approx(metrics.root_mean_squared_error(y, predicted))
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(y, predicted))
    assert scores.r2 == pytest.approx(metrics.r2_score(y, predicted))
    assert scores.interval[0] < scores.rmse < scores.interval[1]


def judged(model, X, y):
    return held_out(model.fit(X, y)._sample(X, y), model._refit)


def sample_of(y, weights=None):
    X = np.zeros((len(y), 1))
    return DecisionTreeClassifier().fit(X, y)._sample(X, y, weights)


def test_a_tree_that_memorises_noise_scores_as_chance():
    rng = np.random.default_rng(0)
    held = judged(DecisionTreeClassifier(), rng.random((1000, 3)), rng.integers(0, 2, 1000))
    assert held.scores().interval[0] < 0.5 < held.scores().interval[1]
    assert held.method() == "5-fold cross-validation on 1,000 rows"


def test_folds_judge_every_row_once_even_of_a_class_with_one_row():
    y = np.repeat([0, 1, 2], [50, 10, 1])
    parts = splits(sample_of(y))
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(61))
    for training, test in parts:
        assert sorted([*training, *test]) == list(range(61))
        assert np.bincount(y[test])[:2].tolist() == [10, 2]
    assert judged(DecisionTreeClassifier(), y[:, None], y).scores().recall.tolist() == [1, 1, 0]


def test_folds_follow_the_seed():
    sample = sample_of(np.arange(100) % 2)
    first, again, other = (splits(sample, seed)[0][1].tolist() for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(("enough", "sizes"), [(100_000, (8000, 2000)), (1000, (2000, 1000))])
def test_a_large_table_gets_one_stratified_split(monkeypatch, enough, sizes):
    monkeypatch.setattr(holdout, "ENOUGH_ROWS", enough)
    y = np.arange(10_000) < 100
    ((training, test),) = splits(sample_of(y))
    assert (len(training), len(test)) == sizes
    assert not set(training) & set(test)
    assert y[training].mean() == y[test].mean() == 0.01


def test_rows_without_weight_judge_nothing():
    parts = splits(sample_of(np.arange(60) % 2, np.arange(60) < 30))
    assert max(test.max() for _, test in parts) == 29


def test_a_tiny_table_gets_no_estimate():
    assert judged(DecisionTreeClassifier(), np.eye(14), np.arange(14) % 2) is None


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_permutation_sees_through_a_many_valued_noise_column(learner):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"signal": rng.integers(0, 2, 2000), "noise": rng.random(2000), "idle": 0})
    y = X["signal"] ^ (rng.random(2000) < 0.2)
    model = learner()
    signal, noise, idle = permutation_importances(judged(model, X, y)).mean
    assert model.feature_importances_[1] > model.feature_importances_[0]
    assert signal > 5 * abs(noise) > idle == 0


def test_a_tree_that_only_ranks_a_rare_class_still_has_importances():
    X, y = np.repeat([[0.0], [1.0]], 100, axis=0), np.arange(200) < 20
    model = DecisionTreeClassifier().fit(X, y)
    found = permutation_importances(HeldOut([Trial(model.model_, model._sample(X, y))]))
    assert found.measure is BRIER
    assert found.mean[0] > 0.02
