"""Verification runs the real export on the user's table, and notices when it is wrong."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import hornbeam
from hornbeam.export import verification
from tests.export.random_models import awkward_table, random_model
from tests.shared_data import load_table

RUNNABLE = [("sql", "duckdb"), ("sql", "sqlite"), ("python",), ("onnx",)]

pytestmark = pytest.mark.filterwarnings("ignore:.*(counts as unseen|differ only by case)")


def assert_all_agree(model, X):
    for export in RUNNABLE:
        assert model.verify_export(X, *export).disagreeing.tolist() == [], export


@pytest.mark.parametrize(
    "learner",
    [
        hornbeam.DecisionTreeClassifier(max_depth=5, smoothing=3),
        hornbeam.DecisionTreeClassifier(max_depth=4, cost_matrix=[[0, 1], [5, 0]]),
        hornbeam.DecisionTreeRegressor(max_depth=5),
        hornbeam.ID3Classifier(max_depth=3),
        hornbeam.C45Classifier(prune=False, min_cases=8),
    ],
    ids=repr,
)
def test_every_learner_agrees_after_fitting_on_the_awkward_table(learner):
    X = awkward_table()
    y = np.random.default_rng(0).integers(2, size=150)
    assert_all_agree(learner.fit(X[:150], y), X)


@pytest.mark.parametrize("name", ["vote", "labor"])
def test_c45_agrees_on_public_tables_with_blanks(name):
    X, y = load_table(name)
    assert_all_agree(hornbeam.C45Classifier().fit(X, y), X)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array, pl.DataFrame])
def test_any_table_that_predict_takes(container):
    X = container(np.random.default_rng(0).random((30, 3)))
    assert_all_agree(
        hornbeam.DecisionTreeClassifier(max_depth=2).fit(X, X.shape[0] // 2 * [0, 1]), X
    )


def test_a_tree_of_one_leaf():
    X = pd.DataFrame({"x": ["a", None]})
    assert_all_agree(hornbeam.DecisionTreeClassifier().fit(X, [1, 1]), X)


def test_the_report_counts_rows():
    agreement = verification.verify(random_model(0), awkward_table(), "sql", "duckdb")
    assert str(agreement) == "DuckDB agrees on 300 of 300 rows."


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("THEN 'a'", "THEN 'b'"), ("THEN 1\n", "THEN 7\n"), ("THEN 1.0", "THEN 0.9")],
)
def test_a_wrong_label_leaf_or_probability_is_noticed(right, wrong, monkeypatch):
    X = [[3], [2], [1]]
    model = hornbeam.DecisionTreeClassifier().fit(X, list("bba"))
    query = model.to_sql("data", "sqlite").replace(right, wrong)
    monkeypatch.setattr(verification, "to_sql", lambda *_: query)
    agreement = model.verify_export(X, "sql", "sqlite")
    assert not agreement.agrees
    assert str(agreement).startswith(
        "SQLite agrees on 2 of 3 rows. The first that differs is row 2"
    )


@pytest.mark.parametrize(
    ("export", "reason"), [(("sql", "mysql"), "No MySQL engine"), (("dot",), "cannot be run")]
)
def test_an_export_without_an_engine_is_refused(export, reason):
    with pytest.raises(hornbeam.HornbeamError, match=reason):
        hornbeam.DecisionTreeClassifier().fit([[0], [1]], [0, 1]).verify_export([[0]], *export)
