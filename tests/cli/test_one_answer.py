"""A model fitted from a file answers its raw cells alike in the command, Python and each export."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import hornbeam
from tests.commands import run
from tests.export.engines import DuckDB, SQLite

MARKS = "--missing -999 --missing 999.5 --missing 31/12/9999"


def raw_table(n_rows=240):
    random = np.random.default_rng(0)
    score, days = random.integers(0, 100, n_rows), random.integers(0, 900, n_rows)
    home = random.choice(["own", "rent", "free"], n_rows)
    risk = (score > 50).astype(int) + (days < 400) + (home == "rent")
    rows = pd.DataFrame(
        {
            "score": score.astype(float),
            "closed": (np.datetime64("2022-01-01") + days).astype("datetime64[us]"),
            "home": home,
            "status": np.where(risk > 1, "bad", "good"),
        }
    )
    rows.loc[(rows.index % 5 == 0) & (score > 50), "score"] = -999
    rows.loc[rows.index % 31 == 0, "score"] = 999.5
    rows.loc[(rows.index % 4 == 0) & (days < 400), "closed"] = pd.Timestamp("9999-12-31")
    rows.loc[::7, "home"] = rows["home"].str.upper()
    rows.loc[::11, "home"] += " "
    return rows


@pytest.fixture(params=["cart", "c45"])
def fitted(request):
    """The loaded model, the cells as the file has them, and the command's answers."""
    rows = raw_table()
    rows.to_csv("raw.csv", index=False)
    run(f"fit raw.csv --prune none --model m.json --algorithm {request.param} {MARKS}")
    scored = run("predict m.json raw.csv")
    assert scored.err == ""
    return hornbeam.load("m.json"), rows.drop(columns="status"), scored.table()


def test_marks_are_blanks_and_merged_spellings_are_their_category(fitted):
    model, rows, scored = fitted
    clean = rows.assign(
        score=rows["score"].where(rows["score"].between(0, 100)),
        closed=rows["closed"].where(rows["closed"] < "3000"),
        home=rows["home"].str.lower().str.strip(),
    )
    for frame in rows, clean:
        assert model.apply(frame).tolist() == scored["leaf"].tolist()
        assert np.allclose(model.predict_proba(frame)[:, 0], scored["p_bad"])
    assert model.explain(rows).equals(model.explain(clean))


@pytest.mark.parametrize("engine", [DuckDB, SQLite])
def test_sql_agrees(engine, fitted):
    model, rows, scored = fitted
    database = engine()
    with closing(database.connection):
        database.load(rows)
        answers = dict(zip(*database.run(model.to_sql("data", engine.dialect)), strict=True))
    assert list(answers["leaf"]) == scored["leaf"].tolist()
    assert np.allclose(answers["p_bad"], scored["p_bad"])


def test_the_python_module_agrees(fitted):
    model, rows, scored = fitted
    exec(model.to_python(), module := {})
    records = rows.to_dict("records")
    assert [module["leaf"](row) for row in records] == scored["leaf"].tolist()
    assert np.allclose([module["predict_proba"](row)[0] for row in records], scored["p_bad"])


def test_onnx_agrees(fitted):
    onnxruntime = pytest.importorskip("onnxruntime")
    model, rows, scored = fitted
    cells = {
        "score": rows["score"].to_numpy(),
        "closed": rows["closed"].to_numpy().view(np.int64).astype(float),
        "home": rows["home"].to_numpy(object),
    }
    session = onnxruntime.InferenceSession(model.to_onnx().SerializeToString())
    _, shares, leaves = session.run(None, {name: cells[name][:, None] for name in cells})
    assert leaves.tolist() == scored["leaf"].tolist()
    assert np.allclose(shares[:, 0], scored["p_bad"])


def test_an_array_of_numbers_has_its_marks_blanked_but_is_not_changed():
    rows = raw_table()[["score", "status"]]
    rows.to_csv("raw.csv", index=False)
    run(f"fit raw.csv --prune none --model m.json {MARKS}")
    X = np.array([[-999.0], [np.nan], [-998.0]])
    with pytest.warns(UserWarning, match="feature names"):
        marked, blank, low = hornbeam.load("m.json").apply(X)
    assert marked == blank != low
    assert X[0, 0] == -999


def test_a_spelling_that_training_never_saw_is_pointed_out(fitted):
    model, rows, _ = fitted
    rows.assign(home="Rent").to_csv("later.csv", index=False)
    assert 'read "Rent" as "rent". Exports' in run("predict m.json later.csv").err
    with pytest.warns(UserWarning, match='"Rent", which training spelled "rent"'):
        model.predict(rows.assign(home="Rent"))
