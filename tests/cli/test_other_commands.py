import runpy
import sqlite3
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hornbeam
from tests.commands import attempt, run

CHECK = "check small.json"
# Outdoors when it is dry, or when it is wet but calm.
WALKS = "sky,wind,walk\n" + "dry,calm,yes\n" * 2 + "dry,gale,yes\n" * 2
WALKS += "wet,calm,yes\n" + "wet,gale,no\n" * 3


@pytest.mark.parametrize("source", ["waits.csv", "waits.parquet", "python"])
def test_check_takes_no_bare_number_for_a_duration_target(source):
    load = np.random.default_rng(0).random(80)
    table = pd.DataFrame({"load": load, "wait": pd.to_timedelta((50 * load).round(1) * 3600, "s")})
    table["wait"] = table["wait"].dt.round("s")
    table.to_csv("waits.csv", index=False)
    table.to_parquet("waits.parquet")
    if source == "python":
        hornbeam.DecisionTreeRegressor(max_depth=2).fit(table[["load"]], table.wait).save("m.json")
    else:
        run(f"fit {source} --prune none --max-depth 2 --model m.json")
    for same in ("waits.csv", "waits.parquet"):
        assert "no leaf changed" in run(f"check m.json {same}").out
    table.to_excel("days.xlsx", index=False)
    refusal = attempt("check m.json days.xlsx")
    assert (refusal.status, "from days to nanoseconds" in refusal.err) == (2, True)


def test_show_prints_the_tree_and_its_rules():
    model = hornbeam.load("small.json")
    assert run("show small.json").out == model.to_text() + "\n"
    assert len(run("show small.json --max-depth 1").out.splitlines()) == 3
    _, *lines = run("show small.json --rules").out.splitlines()
    for line, rule in zip(lines, model.rules().itertuples(), strict=True):
        assert line.split()[:2] == [str(rule.leaf), rule.prediction]
        assert line.endswith(rule.rule)


def test_show_writes_rules_and_pictures():
    run("show small.json --rules --output rules.csv")
    assert pd.read_csv("rules.csv")["rows"].sum() == 2000
    run("show small.json --output tree.svg")
    run("show small.json --output part.svg --node 1 --max-depth 1 --impurity")
    assert "late_payments" in Path("tree.svg").read_text(encoding="utf-8")
    assert "late_payments" not in Path("part.svg").read_text(encoding="utf-8")


def test_splits_gives_the_figures_worked_by_hand():
    Path("walks.csv").write_text(WALKS)
    sky, wind = run("splits walks.csv --json").json()["splits"]
    # H(5, 3) = 0.9544, less half of H(1, 3) = 0.8113, or five eighths of H(2, 3) = 0.9710.
    assert (sky["gain"], wind["gain"]) == pytest.approx((0.5488, 0.3476), abs=1e-4)
    line = next(line for line in run("splits walks.csv").out.splitlines() if "chosen" in line)
    assert line.split()[:5] == ["sky", "chosen", "0.9544", "0.4056", "0.5488"]
    assert run("splits walks.csv --node 1 --json").json()["stop"] == "pure"
    assert "log" in run("splits walks.csv --worked").out


def test_splits_explains_a_saved_models_node():
    model = hornbeam.load("small.json")
    table = run("splits loans.csv --model small.json --node 1 --json").json()
    (chosen,) = (row["feature"] for row in table["splits"] if row["chosen"])
    assert chosen == model.feature_names_in_[model.tree_.feature[1]]
    assert table["rows"] == model.tree_.n_node_samples[1]


def test_compare_agrees_with_fitting_each_learner():
    learners = run("compare new_loans.csv --max-depth 4 --json").json()["learners"]
    assert [row["learner"] for row in learners] == ["ID3", "C4.5", "CART"]
    for row, algorithm in zip(learners, ["id3", "c45", "cart"], strict=True):
        alone = run("fit new_loans.csv --max-depth 4 --json --algorithm", algorithm).json()
        assert row["accuracy"] == alone["holdout"]["accuracy"]
        assert (row["leaves"], row["depth"]) == (alone["leaves"], alone["depth"])


def test_compare_holds_out_one_row_at_a_time_from_a_tiny_table():
    Path("walks.csv").write_text(WALKS)
    log = run("compare walks.csv").out
    assert "8-fold" in log
    # ID3 misses only the wet and calm day, which is the one of its kind.
    assert next(line for line in log.splitlines() if "ID3" in line).split()[1] == "87.5%"


def test_check_is_quiet_on_the_training_rows():
    summary = run(CHECK, "loans.csv", "--json").json()
    assert (summary["drifted"], summary["psi"]) == ([], pytest.approx(0))
    assert "no leaf changed" in run(CHECK, "loans.csv").out


def test_check_names_the_leaves_whose_outcome_changed():
    loans = pd.read_csv("loans.csv")
    leaves = run("predict small.json loans.csv").table()["leaf"]
    largest = leaves.mode()[0]
    loans.loc[leaves == largest, "status"] = "bad"
    loans.rename(columns={"status": "outcome"}).to_csv("worse.csv", index=False)
    assert run(CHECK, "worse.csv", "--target", "outcome", "--json").json()["drifted"] == [largest]
    log = run(CHECK, "worse.csv", "--target", "outcome", "--output", "leaves.csv").out
    assert "1 of 8 leaves changed" in log
    assert pd.read_csv("leaves.csv").query("drifted")["rule"].item() in log


def test_check_compares_shares_where_there_are_no_labels():
    loans = pd.read_csv("loans.csv").drop(columns="status")
    loans.query("credit_score < 680").to_csv("weak.csv", index=False)
    summary = run(CHECK, "weak.csv", "--json").json()
    assert summary["drifted"]
    assert summary["scores"] is None
    assert "without labels" in run(CHECK, "weak.csv").out


def test_exported_sql_and_python_give_the_answers_of_predict():
    expected = run("predict small.json new_loans.csv").table()["prediction"].tolist()
    rows = pd.read_csv("new_loans.csv")
    query = run("export small.json --to sql --dialect sqlite --table loans --prefix tree_").out
    database = sqlite3.connect(":memory:")
    rows.to_sql("loans", database)
    assert pd.read_sql(query, database)["tree_prediction"].tolist() == expected
    database.close()
    run("export small.json --to python --output tree.py")
    predict = runpy.run_path("tree.py")["predict"]
    assert [predict(row) for row in rows.to_dict("records")] == expected
    assert "digraph" in run("export small.json --to dot").out


@pytest.mark.parametrize("to", ["sql", "python", "onnx"])
def test_verify_reports_agreement(to):
    outcome = run(f"export small.json --to {to} --output exported --verify new_loans.csv")
    assert "agrees on 600 of 600 rows" in outcome.out
    assert Path("exported").stat().st_size


def test_verify_keeps_its_verdict_out_of_an_export_on_stdout():
    outcome = run("export small.json --to sql --verify new_loans.csv")
    assert outcome.out == run("export small.json --to sql").out
    assert "agrees on 600 of 600 rows" in outcome.err


def test_an_export_that_disagrees_is_not_written(monkeypatch):
    verify = hornbeam.DecisionTreeClassifier.verify_export

    def with_one_row_wrong(*arguments):
        return replace(verify(*arguments), disagreeing=np.array([7]))

    monkeypatch.setattr(hornbeam.DecisionTreeClassifier, "verify_export", with_one_row_wrong)
    outcome = attempt("export small.json --to python --output tree.py --verify new_loans.csv")
    assert outcome.status == 1
    assert "599 of 600" in outcome.out
    assert not Path("tree.py").exists()
