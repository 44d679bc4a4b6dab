import numpy as np
import pandas as pd
import pytest

from hornbeam import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor, HornbeamError
from tests.explain.tables import every_learner, fitted


def applicants(seed, n=4000, risk_of_the_young=0.4, youngest=18):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.integers(youngest, 70, n), "noise": rng.random(n)})
    return X, (rng.random(n) < np.where(X["age"] <= 30, risk_of_the_young, 0.1)).astype(int)


@every_learner
def test_the_training_rows_show_no_change(learner):
    model, X, y = fitted(learner, 0)
    table = model.check(X, y)
    np.testing.assert_allclose(table["new_rows"], table["training_rows"], atol=1e-9)
    np.testing.assert_allclose(table["new_rate"], table["training_rate"], atol=1e-9)
    assert not table["drifted"].any()
    assert table.attrs["psi"] == pytest.approx(0)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        DecisionTreeClassifier(max_depth=6),
        DecisionTreeClassifier(max_depth=4, class_weight="balanced"),
        DecisionTreeRegressor(max_depth=6),
        C45Classifier(prune=False),
    ],
    ids=str,
)
def test_more_rows_of_the_same_kind_flag_nothing_however_overgrown_the_tree(model):
    flagged = [
        model.fit(*applicants(seed)).check(*applicants(seed + 100))["drifted"].any()
        for seed in range(8)
    ]
    assert not any(flagged)


def test_a_split_that_fits_noise_in_many_categories_is_no_change():
    def table(seed):
        rng = np.random.default_rng(seed)
        return pd.DataFrame({"code": rng.integers(0, 200, 3000).astype(str)}), rng.random(
            3000
        ) < 0.3

    assert not DecisionTreeClassifier(max_depth=1).fit(*table(0)).check(*table(1))["drifted"].any()


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_a_changed_rate_is_flagged_in_its_own_leaf_alone(learner):
    model = learner(max_depth=1).fit(*applicants(0))
    table = model.check(*applicants(1, risk_of_the_young=0.55)).set_index("rule")
    assert table["rate_drifted"].to_dict() == {"age <= 30": True, "age > 30": False}
    assert not table["share_drifted"].any()


def test_a_changed_population_shows_without_labels():
    model, (X, _) = (
        DecisionTreeClassifier(max_depth=1).fit(*applicants(0)),
        applicants(1, 900, 0, 27),
    )
    table = model.check(X)
    old = model.tree_.n_node_samples[1:] / 4000
    new = np.array([(X["age"] <= 30).mean(), (X["age"] > 30).mean()])
    assert table["drifted"].all()
    assert table.attrs["psi"] == pytest.approx(((new - old) * np.log(new / old)).sum())


def test_a_leaf_that_no_new_row_reaches_has_no_rate_and_a_finite_index():
    model = DecisionTreeClassifier(max_depth=1).fit(*applicants(0))
    table = model.check(*applicants(1, youngest=40))
    assert table["new_rate"].isna().tolist() == [True, False]
    assert 0.25 < table.attrs["psi"] < np.inf


def test_each_output_is_checked():
    (X, y), (new, changed) = applicants(0), applicants(1, risk_of_the_young=0.6)
    model = DecisionTreeClassifier(max_depth=1).fit(X, np.c_[y, X["age"] > 30])
    young = model.check(new, np.c_[changed, new["age"] > 30]).iloc[0]
    assert young[["rate_drifted_y0", "rate_drifted_y1", "drifted"]].tolist() == [True, False, True]


def test_an_empty_table_is_refused():
    X, y = applicants(0, 50)
    with pytest.raises(HornbeamError, match="no rows"):
        DecisionTreeClassifier().fit(X, y).check(X[:0])
