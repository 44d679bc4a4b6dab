"""Self-sizing, prediction and refusals on a cluster."""

import dask.dataframe as dd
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
)
from hornbeam.dask import census, table
from hornbeam.dask.fitting import ClusterFit
from tests.dask.frames import assert_as_in_memory, cut, events


def two_steps(n_rows, regression=False):
    """Three true leaves, and noise."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((n_rows, 3)).round(2), columns=["a", "b", "c"])
    rate = 0.1 + 0.8 * ((frame.a > 0.5) & (frame.b > 0.3))
    return frame.assign(y=rng.normal(rate, 0.3) if regression else rng.random(n_rows) < rate)


def test_a_small_table_is_sized_by_the_folds_of_a_fit_in_memory(client):
    assert_as_in_memory(DecisionTreeClassifierCV(), events(500), client)


@pytest.mark.parametrize("kind", [DecisionTreeClassifierCV, DecisionTreeRegressorCV])
def test_a_large_table_is_sized_on_held_out_rows(kind, client, monkeypatch, tmp_path):
    monkeypatch.setattr(table, "SMALL_TABLE", 100)
    frame = two_steps(8000, regression=kind is DecisionTreeRegressorCV)
    model = hornbeam.dask.fit(kind(rule="1se"), cut(frame), "y", client)
    assert model.get_n_leaves() == 3
    assert model.tree_.n_node_samples[0] == 8000
    assert model.cv_results_.leaves.max() > 50
    assert model.get_params() == kind(rule="1se").get_params()
    model.save(tmp_path / "model.json")
    assert hornbeam.load(tmp_path / "model.json").ccp_alpha_ == model.ccp_alpha_


def test_the_rows_that_judge_a_tree_did_not_grow_it(client, monkeypatch):
    monkeypatch.setattr(table, "SMALL_TABLE", 100)
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({"a": rng.random(3000), "y": rng.integers(0, 2, 3000)})
    job = ClusterFit(DecisionTreeClassifier(), cut(noise), "y")
    job.run(client, seed=0)
    held = job.held_out(0)
    assert job.estimator.score(noise[["a"]], noise.y) == 1
    assert held.scores().accuracy < 0.6
    assert held.trials[0].model.tree.n_node_samples[0] == held.training_rows < 2500


def test_predictions_reach_parquet_as_the_model_gives_them(client, tmp_path):
    frame = events(300).assign(id=np.arange(300))
    model = C45Classifier().fit(frame.drop(columns=["y", "id"]), frame.y)
    hornbeam.dask.predict(model, cut(frame), carry=["id"]).to_parquet(tmp_path)
    written = dd.read_parquet(tmp_path).compute()
    assert list(written) == ["id", "prediction", "leaf", "p_high", "p_low", "p_mid"]
    assert written.id.tolist() == list(range(300))
    assert written.prediction.tolist() == model.predict(frame).tolist()
    np.testing.assert_array_equal(written.iloc[:, 3:], model.predict_proba(frame))
    with pytest.raises(HornbeamError, match='lacks the column "shop"'):
        hornbeam.dask.predict(model, cut(frame.drop(columns="shop")))


@pytest.mark.parametrize(
    ("estimator", "named"),
    [
        (C45Classifier(), "C45Classifier"),
        (DecisionTreeRegressor(criterion="poisson"), 'criterion="poisson"'),
        (DecisionTreeClassifier(criterion="gain_ratio"), 'criterion="gain_ratio"'),
        (DecisionTreeClassifier(splitter="random"), "splitter"),
        (DecisionTreeClassifier(max_features=2), "max_features"),
        (DecisionTreeClassifier(max_leaf_nodes=9), "max_leaf_nodes"),
        (DecisionTreeClassifier(monotonic_cst=np.zeros(5)), "monotonic_cst"),
        (DecisionTreeClassifier(cost_matrix={"low": 2}), "cost_matrix"),
        (DecisionTreeClassifier(lookahead=True), "lookahead"),
        (DecisionTreeClassifier(first_split=0), "first_split"),
        (DecisionTreeClassifierCV(cv=3), "cv"),
        (DecisionTreeClassifier(max_depth=0), "max_depth"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused_by_name(estimator, named, client):
    with pytest.raises(HornbeamError, match=named):
        hornbeam.dask.fit(estimator, cut(events(30)), "y", client)


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("amount", np.inf, 'In partition 1: Column "amount" holds infinity in row 5 '),
        ("w", -1.0, "In partition 1: sample_weight is -1 in row 5 "),
        ("y", None, 'The target "y" is blank .* in 1 of its rows'),
    ],
)
def test_a_bad_cell_is_named(column, cell, message, client):
    frame = events(30).assign(w=1.0)
    frame.loc[15, column] = cell
    with pytest.raises(HornbeamError, match=message):
        hornbeam.dask.fit(DecisionTreeClassifier(), cut(frame, 10), "y", client, sample_weight="w")


def test_a_bad_table_is_refused(client):
    frame, tree = events(30), DecisionTreeClassifier()
    names = pd.DataFrame({"name": np.arange(census.MOST_VALUES + 1).astype(str), "y": 0})
    for bad, target, message in (
        (frame, "y", "must be a Dask DataFrame"),
        (cut(frame), "Y", 'no column "Y". Did you mean "y"'),
        (cut(frame[:0], 0), "y", "no rows"),
        (cut(frame.assign(y=0.5)), "y", "continuous"),
        (dd.from_pandas(names, npartitions=2), "y", '"name" has 250,001 distinct values'),
    ):
        with pytest.raises(HornbeamError, match=message):
            hornbeam.dask.fit(tree, bad, target, client)
