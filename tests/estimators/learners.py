"""Every learner, and a small table with every kind of column."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import is_classifier

import hornbeam

CLASSIFIERS = [
    "DecisionTreeClassifier",
    "ID3Classifier",
    "C45Classifier",
    "DecisionTreeClassifierCV",
]
REGRESSORS = ["DecisionTreeRegressor", "DecisionTreeRegressorCV"]

every_learner = pytest.mark.parametrize("name", CLASSIFIERS + REGRESSORS)
every_classifier = pytest.mark.parametrize("name", CLASSIFIERS)


def learner(name, **parameters):
    return getattr(hornbeam, name)(**parameters)


def mixed_table(n_rows=200, seed=0):
    """(X, score): the score depends on every column."""
    rng = np.random.default_rng(seed)
    day = rng.integers(0, 100, n_rows)
    X = pd.DataFrame(
        {
            "income": rng.normal(50, 10, n_rows).round(1),
            "region": rng.choice(["north", "south", "东", 'a"b'], n_rows),
            "owner": rng.random(n_rows) < 0.5,
            "opened": pd.Timestamp("2026-01-01", tz="Europe/Oslo") + pd.to_timedelta(day, "D"),
        }
    )
    score = (X["income"] - 50) / 10 + 2 * (X["region"] == "south") - X["owner"] + day / 40
    for name in ("income", "region"):
        X[name] = X[name].mask(rng.random(n_rows) < 0.1)
    return X, (score + rng.normal(0, 0.3, n_rows)).rename("risk")


def target_for(estimator, score):
    return pd.cut(score, 3, labels=["low", "mid", "high"]) if is_classifier(estimator) else score


def fitted(name, n_rows=200, **parameters):
    """(model, X, y) on the mixed table."""
    X, score = mixed_table(n_rows)
    estimator = learner(name, **parameters)
    y = target_for(estimator, score)
    return estimator.fit(X, y), X, y


def assert_same_tree(model, other):
    for name, array in model.tree_.__getstate__().items():
        assert_array_equal(getattr(other.tree_, name), array, err_msg=name)
