import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from sklearn import metrics, tree
from sklearn.base import clone

import hornbeam
from hornbeam import DecisionTreeClassifier, HornbeamError, charts
from hornbeam.explain.holdout import splits
from hornbeam.view import palette
from tests.explain.tables import fitted
from tests.view.drawn import HOSTILE, hostile_table, texts


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 3)), columns=["strong", "weak", "noise"])
    return X, np.where(X["strong"] + X["weak"] / 2 + rng.normal(0, 0.4, 400) > 0.5, "bad", "good")


def tick_names(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def accuracy_by_folds(estimator, X, y):
    """Pooled over the project's folds, by fitting through the public interface."""
    right = [
        clone(estimator).fit(X.iloc[training], y[training]).predict(X.iloc[test]) == y[test]
        for training, test in splits(estimator.fit(X, y)._sample(X, y))
    ]
    return np.concatenate(right).mean()


def test_importances_are_the_models_largest_first(table):
    model = DecisionTreeClassifier().fit(*table)
    (ax,) = charts.importances(model).axes
    assert tick_names(ax.yaxis) == ["strong", "weak", "noise"]
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(model.feature_importances_)


def test_shuffling_held_out_rows_gives_noise_no_credit(table):
    X, y = table
    model = DecisionTreeClassifier().fit(X[:200], y[:200])
    (ax,) = charts.importances(model, X[200:], y[200:]).axes
    bars = dict(zip(tick_names(ax.yaxis), (bar.get_width() for bar in ax.patches), strict=True))
    assert bars["strong"] > 0.2
    assert abs(bars["noise"]) < 0.03


def test_the_overfitting_curve_is_what_each_depth_scores(table):
    (ax,) = charts.overfitting_curve(DecisionTreeClassifier(max_depth=2).fit(*table), *table).axes
    held_out, training, mark = ax.lines
    scores = dict(held_out.get_xydata().tolist())
    for depth in (1, 4):
        expected = accuracy_by_folds(DecisionTreeClassifier(max_depth=depth), *table)
        assert scores[depth] == pytest.approx(expected)
    assert training.get_ydata()[-1] == 1
    assert mark.get_xdata()[0] == 2


def test_the_learning_curve_ends_at_the_held_out_score(table):
    model = DecisionTreeClassifier(max_depth=3)
    expected = accuracy_by_folds(model, *table)
    held_out = charts.learning_curve(model, *table).axes[0].lines[0]
    assert held_out.get_xydata()[-1].tolist() == pytest.approx([320, expected])


def test_the_pruning_curve_runs_from_the_baseline_to_the_full_tree(table):
    model = DecisionTreeClassifier(max_leaf_nodes=5).fit(*table)
    held_out, training, mark = charts.pruning_curve(model, *table).axes[0].lines
    assert held_out.get_xydata()[0].tolist() == pytest.approx([1, np.mean(table[1] == "good")])
    assert (np.diff(training.get_ydata()) >= 0).all()
    assert training.get_ydata()[-1] == 1
    assert mark.get_xdata()[0] == 5


def test_a_self_sizing_model_shows_the_curve_that_it_chose_by(table):
    model = hornbeam.DecisionTreeClassifierCV().fit(*table)
    curve, mark = charts.pruning_curve(model).axes[0].lines
    assert list(curve.get_xdata()) == list(model.cv_results_["leaves"])
    assert mark.get_xdata()[0] == model.get_n_leaves()


def test_confusion_and_roc_agree_with_scikit_learn(table):
    X, y = table
    model = DecisionTreeClassifier(max_depth=3).fit(X[:200], y[:200])
    (ax,) = charts.confusion_matrix(model, X, y).axes
    cells = {text.get_position()[::-1]: int(text.get_text().split()[0]) for text in ax.texts}
    assert cells == dict(np.ndenumerate(metrics.confusion_matrix(y, model.predict(X))))
    (ax,) = charts.roc(model, X, y).axes
    area = metrics.roc_auc_score(y == "bad", model.predict_proba(X)[:, 0])
    assert ax.get_legend().texts[0].get_text() == f"bad: AUC {area:.3f}"
    assert to_hex(ax.lines[1].get_color()) == palette.class_colours(model.model_)[0]


def test_each_row_lies_in_the_region_of_its_prediction(table):
    X, y = table[0][["weak", "strong"]], table[1]
    model = DecisionTreeClassifier().fit(X, y)
    mesh = charts.decision_regions(model, X, y, ("weak", 1)).axes[0].collections[0]
    corners = mesh.get_coordinates()
    across = np.searchsorted(corners[0, :, 0], X["weak"]) - 1
    up = np.searchsorted(corners[:, 0, 1], X["strong"]) - 1
    assert (model.classes_[mesh.get_array()[up, across]] == model.predict(X)).all()


@pytest.mark.parametrize("learner", ["c45", "regressor"])
def test_regions_name_categories_and_dates(learner):
    model, X, y = fitted(learner, 0)
    (ax,) = charts.decision_regions(model, X, y, ("opened", "flag")).axes
    assert all(name.startswith("202") for name in tick_names(ax.xaxis))
    assert tick_names(ax.yaxis) == ["False", "True"]


def test_exact_predictions_lie_on_the_diagonal(table):
    X = table[0]
    model = hornbeam.DecisionTreeRegressor().fit(X, X["weak"])
    means = charts.predicted_against_actual(model, X, X["weak"]).axes[0].lines[1]
    assert means.get_xdata() == pytest.approx(means.get_ydata())


def test_hostile_names_stay_text_on_the_users_own_axes(tmp_path):
    X, y = hostile_table()
    model, figure = DecisionTreeClassifier().fit(X, y), Figure()
    left, right = figure.subplots(1, 2)
    assert charts.importances(model, ax=left) is figure
    charts.roc(model, X, y, ax=right, path=tmp_path / "both.svg")
    words = texts((tmp_path / "both.svg").read_text(encoding="utf-8"))
    assert {HOSTILE[2], HOSTILE[3], f"{HOSTILE[3]}: AUC 1.000"} <= set(words)


def test_a_scikit_learn_tree_is_charted_as_its_conversion_is(table):
    X, y = table[0][["weak"]], table[1]
    theirs = tree.DecisionTreeClassifier(max_depth=2).fit(X, y)
    found, expected = (
        [text.get_text() for text in charts.confusion_matrix(model, X, y).axes[0].texts]
        for model in (theirs, hornbeam.from_sklearn(theirs))
    )
    assert found == expected != []


def test_what_cannot_be_charted_is_refused(table):
    X, y = table
    classifier = DecisionTreeClassifier(max_depth=1).fit(X, y)
    regressor = hornbeam.DecisionTreeRegressor(max_depth=1).fit(X, X["weak"])
    for attempt, message in [
        (lambda: charts.roc(regressor, X, X["weak"]), "for classifiers"),
        (lambda: charts.predicted_against_actual(classifier, X, y), "for regression"),
        (lambda: charts.roc(classifier, X[y == "bad"], y[y == "bad"]), "two classes"),
        (lambda: charts.decision_regions(classifier, X, y, "weak"), "two different"),
        (lambda: charts.pruning_curve(classifier), "did not size itself"),
        (lambda: charts.learning_curve(classifier, X[:9], y[:9]), "at least 20 rows"),
        (lambda: charts.decision_regions(classifier, X, y, ("weak", "weak")), "two different"),
    ]:
        with pytest.raises(HornbeamError, match=message):
            attempt()


def test_a_class_that_training_never_saw_is_a_row_of_errors():
    model = hornbeam.DecisionTreeClassifier().fit([[0], [1]], ["a", "b"])
    (ax,) = charts.confusion_matrix(model, [[0], [1], [1]], ["a", "b", "new"]).axes
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b", "new"]
    assert {text.get_position() for text in ax.texts if text.get_text()[0] == "1"} == {
        (0, 0),
        (1, 1),
        (1, 2),
    }


def test_large_amounts_are_written_in_full():
    X, y = np.arange(100.0)[:, None], np.arange(100) * 1e5
    model = hornbeam.DecisionTreeRegressor().fit(X, y)
    (ax,) = charts.predicted_against_actual(model, X, y).axes
    assert "4,000,000" in [label.get_text() for label in ax.get_xticklabels()]
