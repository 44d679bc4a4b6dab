from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hornbeam
from tests.commands import run

PREDICT = "predict small.json new_loans.csv"


@pytest.mark.parametrize("flags", ["--prune none", "--algorithm c45", "--prune none --cost bad=5"])
def test_the_answers_are_the_librarys(flags):
    run(f"fit loans.csv --max-depth 4 --model m.json {flags}")
    model, rows = hornbeam.load("m.json"), pd.read_csv("new_loans.csv", parse_dates=["applied"])
    scored = run("predict m.json new_loans.csv").table()
    assert list(scored) == ["prediction", "leaf", "p_bad", "p_good"]
    assert scored["prediction"].tolist() == model.predict(rows).tolist()
    assert scored["leaf"].tolist() == model.apply(rows).tolist()
    assert np.allclose(scored[["p_bad", "p_good"]], model.predict_proba(rows), rtol=1e-14, atol=0)


def test_several_outputs_each_get_their_columns():
    rows = pd.read_csv("new_loans.csv")
    model = hornbeam.DecisionTreeRegressor(max_depth=2)
    model.fit(rows[["income"]], rows[["amount", "age"]]).save("m.json")
    scored = run("predict m.json new_loans.csv --explain").table()
    assert list(scored)[:4] == ["prediction_amount", "prediction_age", "leaf", "reasons_amount"]
    assert np.allclose(scored.iloc[:, :2], model.predict(rows))


def test_input_columns_are_carried_as_they_were_written():
    rows = pd.read_csv("new_loans.csv", dtype=str, keep_default_na=False)
    rows = rows.assign(code="007", prediction="old")
    rows.to_csv("coded.csv", index=False)
    some = run("predict small.json coded.csv --carry CODE --carry loan_id").table(dtype=str)
    assert list(some)[:3] == ["code", "loan_id", "prediction"]
    assert some[["code", "loan_id"]].equals(rows[["code", "loan_id"]])
    every = run("predict small.json coded.csv --carry-all").table(dtype=str)
    assert every.iloc[:, :15].to_numpy().tolist() == rows.to_numpy().tolist()
    assert every["prediction"].equals(some["prediction"])
    assert set(every["prediction_2"]) == {"old"}


def test_reasons_and_flips_are_words():
    scored = run(PREDICT, "--explain").table()
    assert list(scored)[-2:] == ["reasons", "flip"]
    assert scored["reasons"].str.contains("credit_score").all()
    assert not scored["flip"].str.contains("{'", regex=False).any()


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_file_holds_what_stdout_would(name):
    assert run(PREDICT, "--output", name).out == ""
    written, printed = hornbeam.read_table(name), run(PREDICT).table()
    assert written["prediction"].tolist() == printed["prediction"].tolist()
    assert np.allclose(written["p_bad"], printed["p_bad"])


def test_unseen_categories_are_counted_on_stderr_alone():
    pd.read_csv("new_loans.csv").assign(housing="boat").to_csv("boats.csv", index=False)
    outcome = run("predict small.json boats.csv")
    assert "boat" in outcome.err
    assert "600" in outcome.err
    assert len(outcome.table()) == 600


def test_a_table_of_no_rows_gives_a_header():
    Path("none.csv").write_text(Path("loans.csv").read_text().partition("\n")[0] + "\n")
    assert run("predict small.json none.csv").out == "prediction,leaf,p_bad,p_good\n"


@pytest.mark.parametrize(
    ("flags", "a", "b", "later"),
    [
        ("--missing -999", ["1", "2"], ["8", "-999"], ["1", "-999"]),
        ("--missing 无", ["1", "2"], ["8", "无"], ["1", "无"]),
        ("--decimal ,", ["1,250", "2,250"], ["8,250", "9,250"], ["1,250", "9,250"]),
        ("--decimal ,", ["1,250", "2,250"], ["8,250", "9,250"], ["1.25", "9.25"]),
        ("--date-order dmy", ["09/01/2025"], ["01/09/2025"], ["09/01/2025", "01/09/2025"]),
        ("--date-order dmy", ["09/01/2025"], ["01/09/2025"], ["01/13/2025", "09/01/2025"]),
        ("--keep-case", ["Aa"], ["B", "C"], ["Aa", "AA"]),
    ],
)
def test_the_model_remembers_how_its_table_was_spelled(flags, a, b, later):
    cells = {"x": (a + b) * 3, "k": 0, "y": (["a"] * len(a) + ["b"] * len(b)) * 3}
    pd.DataFrame(cells).to_csv("then.csv", index=False)
    pd.DataFrame({"x": later, "k": 0}).to_csv("now.csv", index=False)
    run(f"fit then.csv --prune none --model m.json {flags}")
    hornbeam.load("m.json").pruned(leaves=2).save("m.json")
    assert run("predict m.json now.csv").table()["prediction"].tolist() == ["a", "b"]
