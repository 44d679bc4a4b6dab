import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import tree
from sklearn.datasets import load_iris

from hornbeam import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    from_sklearn,
)
from tests.explain.rule_reader import assert_rules_reproduce_apply
from tests.explain.tables import every_learner, fitted
from tests.shared_data import load_table


@every_learner
@pytest.mark.parametrize("seed", range(3))
def test_printed_rules_reproduce_apply(learner, seed):
    model, X, _ = fitted(learner, seed, n=150)
    assert_rules_reproduce_apply(model, X)


@pytest.mark.parametrize("name", ["credit_g", "titanic", "soybean", "watermelon_3_0", "labor"])
@pytest.mark.parametrize("model", [DecisionTreeClassifier(max_depth=6), C45Classifier()], ids=str)
def test_printed_rules_reproduce_apply_on_public_tables(model, name):
    X, y = load_table(name)
    assert_rules_reproduce_apply(model.fit(X, y), X)


def rules_of(values, y, **parameters):
    return DecisionTreeClassifier(**parameters).fit(pd.DataFrame({"x": values}), y).rules()


@pytest.mark.parametrize(
    ("values", "y", "expected"),
    [
        ([30, 31, 45, 46], "abbc", ["x <= 30", "30 < x <= 45", "x > 45"]),
        ([0.001, 0.002, 0.003], "aba", ["x <= 0.0015", "0.0015 < x <= 0.0025", "x > 0.0025"]),
        ([5, 5, 5, np.nan, np.nan], "aaabb", ["x is not missing", "x is missing"]),
        ([1.5, 2.5, np.nan], "abb", ["x <= 2", "(x > 2 or missing)"]),
        (list("abcd"), "pqpq", ["x in {a, c}", "x in {b, d}"]),
        (pd.to_datetime(["2026-03-03", "2026-03-04"]), "ab", ["x <= 2026-03-03", "x > 2026-03-03"]),
        (
            pd.date_range("2024-03-31", periods=2, tz="Europe/Paris"),
            "ab",
            ["x <= 2024-03-31", "x > 2024-03-31"],
        ),
        ([20260303, 20260304], "ab", ["x <= 20260303", "x > 20260303"]),
        ([1], "a", ["always"]),
    ],
)
def test_rules_read_plainly(values, y, expected):
    assert sorted(rules_of(values, list(y))["rule"]) == sorted(expected)


def test_figures_are_those_of_the_rows_in_each_leaf():
    model, X, y = fitted("costs", 0)
    for leaf in model.rules().itertuples():
        inside = model.apply(X) == leaf.leaf
        hits = y[inside] == leaf.prediction
        interval = binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
        assert set(model.predict(X[inside])) == {leaf.prediction}
        assert (leaf.rows, leaf.share) == (inside.sum(), pytest.approx(inside.mean()))
        assert leaf.probability == leaf.rate == pytest.approx(hits.mean())
        assert (leaf.lower, leaf.upper) == pytest.approx(interval)
        assert leaf.lift == pytest.approx(hits.mean() / (y == leaf.prediction).mean())
        assert leaf.probability >= leaf.break_even - 1e-12


def test_smoothing_moves_the_probability_and_leaves_the_rate_true():
    leaf = rules_of([0, 0, 1, 1, 1, 1], list("aabbbb"), smoothing=1).iloc[0]
    assert (leaf["rate"], leaf["probability"]) == (1, pytest.approx((2 + 1 / 3) / 3))


def test_break_even_is_where_both_decisions_cost_the_same():
    y = ["bad"] * 2 + ["good"] * 16
    rules = rules_of([0] * 8 + [1] * 10, y, cost_matrix={"bad": 5}).set_index("prediction")
    assert rules["break_even"].to_dict() == pytest.approx({"bad": 1 / 6, "good": 5 / 6})
    assert rules.loc["bad", "probability"] == 0.25


def test_a_branch_that_no_row_took_has_a_rule_and_no_rate():
    X, y = load_table("watermelon_2_0")
    rules = ID3Classifier().fit(X, y).rules(lang="zh")
    (empty,) = rules[rules["rows"] == 0].itertuples()
    assert empty.rule == "纹理 = 清晰 且 根蒂 = 稍蜷 且 色泽 = 浅白"
    assert np.isnan(empty.rate)
    assert (empty.lower, empty.upper) == pytest.approx((0, 1))


def test_each_output_has_its_own_columns():
    X, y = [[0], [1], [2]], pd.DataFrame({"low": [1.0, 2, 3], "high": [7.0, 8, 9]})
    rules = DecisionTreeRegressor().fit(X, y).rules()
    np.testing.assert_array_equal(rules[["prediction_low", "prediction_high"]], y)
    labels = pd.DataFrame({"two": list("aab"), "three": list("pqr")})
    rules = DecisionTreeClassifier().fit(X, labels).rules()
    np.testing.assert_array_equal(rules[["prediction_two", "prediction_three"]], labels)


def test_a_converted_tree_prints_short_thresholds():
    X, y = load_iris(return_X_y=True)
    theirs = tree.DecisionTreeClassifier(max_depth=1).fit(X[:, [2]], y)
    assert from_sklearn(theirs).rules()["rule"].tolist() == ["x0 <= 2.45", "x0 > 2.45"]
