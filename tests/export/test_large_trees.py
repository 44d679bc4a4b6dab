"""Depth and size break no export. benchmarks/exports.py times them."""

from dataclasses import replace

import numpy as np
import pytest

from hornbeam import HornbeamError
from hornbeam.export import onnx_leaves, sql
from hornbeam.export.dialects import DIALECTS
from hornbeam.export.shap import to_shap
from hornbeam.export.sql import to_sql
from hornbeam.export.verification import verify
from tests.export.engines import SQLite
from tests.export.random_models import (
    assert_same_answers,
    awkward_table,
    encoded,
    random_models,
    staircase,
    steps,
)


def test_sql_runs_at_a_depth_of_5000(engine):
    model, table = staircase(5001, balanced=False, n_classes=1), steps(5001)
    engine.load(table)
    assert_same_answers(model, table, engine.run(to_sql(model, "data", engine.dialect))[1][1:])


@pytest.mark.parametrize("kind", ["binary", "spread"])
def test_sqlite_thresholds_for_large_trees_route_alike(kind, monkeypatch):
    monkeypatch.setattr(sql, "_MANY_LEAVES", 0)
    engine, table = SQLite(), awkward_table()
    engine.load(table)
    queries = {model: to_sql(model, "data", "sqlite") for model in random_models(kind, 8)}
    assert any("IFNULL(" in query for query in queries.values())
    for model, query in queries.items():
        assert_same_answers(model, table, engine.run(query)[1][table.shape[1] :])


@pytest.mark.parametrize("to", ["python", "onnx"])
@pytest.mark.parametrize("spreads", [False, True])
def test_python_and_onnx_run_at_a_depth_of_5000(to, spreads):
    assert verify(staircase(5001, False, spreads), steps(5001, 5), to, "").agrees


def test_shap_takes_a_depth_of_5000():
    shap = pytest.importorskip("shap")
    model, table = staircase(5001, balanced=False), steps(5001, 5)
    explainer = shap.TreeExplainer(to_shap(model))
    sums = explainer.shap_values(table).sum(axis=1) + explainer.expected_value
    np.testing.assert_allclose(sums, model.values(encoded(model, table))[:, 0], atol=1e-12)


@pytest.mark.filterwarnings("ignore:.*counts as unseen")
@pytest.mark.parametrize("kind", ["binary", "spread"])
def test_the_onnx_loop_for_deep_trees_takes_every_kind_of_split(kind, monkeypatch):
    monkeypatch.setattr(onnx_leaves, "_DEEPEST", 0)
    for model in random_models(kind, 5):
        assert verify(model, awkward_table(), "onnx", "").agrees


@pytest.mark.parametrize(("spreads", "leaves"), [(False, 60_000), (True, 8000)])
def test_a_query_that_is_far_too_long_is_refused_before_it_is_written(spreads, leaves, monkeypatch):
    monkeypatch.delattr(sql._Expressions, "of")
    with pytest.raises(HornbeamError, match="longer than 1,000,000 characters"):
        to_sql(staircase(leaves, True, spreads), "data", "snowflake")


@pytest.mark.parametrize("kind", ["binary", "spread"])
def test_a_query_that_just_fits_is_not_refused(kind, monkeypatch):
    sqlite = DIALECTS["sqlite"]
    for model in random_models(kind, 8):
        monkeypatch.setitem(DIALECTS, "sqlite", sqlite)
        query = to_sql(model, "data", "sqlite")
        monkeypatch.setitem(DIALECTS, "sqlite", replace(sqlite, longest_query=len(query)))
        assert to_sql(model, "data", "sqlite") == query
