import errno
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import hornbeam
from tests.commands import run

QUICK = "fit loans.csv --prune none --max-depth 3"


def test_the_json_describes_the_table_and_the_saved_model():
    summary = run("fit loans.csv --json --model m.json").json()
    model = hornbeam.load("m.json")
    assert isinstance(model, hornbeam.DecisionTreeClassifierCV)
    assert (summary["rows"], summary["target"], summary["model"]) == (2000, "status", "m.json")
    assert summary["classes"] == pd.read_csv("loans.csv")["status"].value_counts().to_dict()
    assert list(summary["ignored"]) == ["loan_id"]
    kinds = [summary["features"][name] for name in ("applied", "age", "housing")]
    assert kinds == ["datetime", "numeric", "categorical"]
    assert (summary["depth"], summary["leaves"]) == (model.get_depth(), model.get_n_leaves())
    assert list(summary["importances"].values()) == model.feature_importances_.tolist()
    assert model.tree_.n_node_samples[0] == 2000
    assert summary["holdout"]["baseline"] == 0.775
    assert summary["holdout"]["accuracy"] > 0.83


def test_a_tree_that_memorises_noise_gets_no_credit():
    rng = np.random.default_rng(0)
    pd.DataFrame({"x": rng.random(600), "y": rng.choice(["a", "b"], 600)}).to_csv("noise.csv")
    summary = run("fit noise.csv --prune none --json").json()
    assert summary["leaves"] > 200
    assert summary["holdout"]["accuracy"] < 0.58


def test_figures_on_a_test_table_are_those_of_the_saved_model():
    holdout = run(QUICK, "--test", "new_loans.csv", "--json", "--model", "m.json").json()["holdout"]
    truth = pd.read_csv("new_loans.csv")["status"]
    scored = run("predict m.json new_loans.csv").table()
    decided = scored["prediction"]
    assert holdout["rows"] == 600
    assert holdout["accuracy"] == pytest.approx(metrics.accuracy_score(truth, decided))
    assert list(holdout["confusion"].values()) == metrics.confusion_matrix(truth, decided).tolist()
    recall = metrics.recall_score(truth, decided, pos_label="bad")
    assert holdout["recall"]["bad"] == pytest.approx(recall)
    assert holdout["auc"] == pytest.approx(metrics.roc_auc_score(truth, scored["p_good"]))


@pytest.mark.parametrize("flags", ["", "--cost bad=5 --report r.html"])
def test_a_class_that_only_the_test_table_has_counts_as_errors(flags):
    rows = pd.read_csv("new_loans.csv")
    rows.loc[:59, "status"] = "frozen"
    rows.to_csv("test.csv", index=False)
    summary = run(f"{QUICK} {flags} --test test.csv --json").json()
    right = run("predict loans.model.json test.csv").table()["prediction"] == rows["status"]
    assert summary["holdout"]["accuracy"] == right.mean()
    assert summary["holdout"]["recall"]["frozen"] == 0
    checked = run("check loans.model.json test.csv --json").json()
    assert checked["scores"]["accuracy"] == right.mean()


def test_a_tiny_table_has_a_tree_but_no_held_out_figures():
    Path("tiny.csv").write_text("sky,play\nsun,yes\nrain,no\nsun,yes\nrain,no\n")
    summary = run("fit tiny.csv --algorithm id3 --json").json()
    assert (summary["leaves"], summary["holdout"]) == (2, None)
    assert "Not measured" in run("fit tiny.csv").out


@pytest.mark.parametrize(
    ("flags", "learner", "parameters"),
    [
        ("--prune 1se --seed 3", "DecisionTreeClassifierCV", {"rule": "1se", "random_state": 3}),
        ("--criterion entropy", "DecisionTreeClassifierCV", {"criterion": "entropy"}),
        ("--no-lookahead --jobs 1", "DecisionTreeClassifierCV", {"lookahead": False, "n_jobs": 1}),
        ("--ccp-alpha 0.01", "DecisionTreeClassifier", {"ccp_alpha": 0.01}),
        ("--ccp-alpha 0 --ccp-cost error", "DecisionTreeClassifier", {"ccp_cost": "error"}),
        (
            "--prune none --min-samples-split 40 --min-samples-leaf 0.05 --max-leaf-nodes 3",
            "DecisionTreeClassifier",
            {"min_samples_split": 40, "min_samples_leaf": 0.05, "max_leaf_nodes": 3},
        ),
        ("--algorithm id3", "ID3Classifier", {}),
        ("--algorithm c45 --confidence 0.1", "C45Classifier", {"confidence": 0.1, "prune": True}),
        ("--algorithm c45 --prune none --min-cases 9", "C45Classifier", {"prune": False}),
        ("--target amount --ignore status", "DecisionTreeRegressorCV", {}),
        ("--target late_payments --task regression --prune none", "DecisionTreeRegressor", {}),
    ],
)
def test_flags_choose_the_learner_and_its_parameters(flags, learner, parameters):
    run(f"fit new_loans.csv --max-depth 2 --model m.json {flags}")
    model = hornbeam.load("m.json")
    assert type(model).__name__ == learner
    assert model.get_params().items() >= {"max_depth": 2, **parameters}.items()


def test_flags_choose_the_columns():
    flags = "--target HOUSING --ignore age --ignore Region --keep loan_id"
    summary = run(f"{QUICK} {flags} --categorical late_payments --json").json()
    assert summary["target"] == "housing"
    assert summary["rows"] == pd.read_csv("loans.csv")["housing"].count()
    assert set(summary["ignored"]) == {"age", "region"}
    assert summary["features"]["late_payments"] == summary["features"]["loan_id"] == "categorical"


@pytest.mark.parametrize("flags", ["id3 --criterion entropy", "c45 --criterion gain_ratio"])
def test_a_learners_own_criterion_may_be_named(flags):
    summary = run(f"fit loans.csv --max-depth 1 --no-save --json --algorithm {flags}").json()
    assert summary["algorithm"] == flags.split()[0]


def test_the_first_split_can_be_forced():
    run(QUICK, "--first-split", "Purpose", "--model", "m.json")
    model = hornbeam.load("m.json")
    assert model.feature_names_in_[model.tree_.feature[0]] == "purpose"


def test_costs_shift_decisions_and_are_judged_beside_fixed_policies():
    plain = run(QUICK, "--json").json()["holdout"]
    priced = run(QUICK, "--json", "--cost", "bad=5").json()["holdout"]
    assert priced["recall"]["bad"] > plain["recall"]["bad"] + 0.2
    assert priced["always_costs"] == pytest.approx({"bad": 0.775, "good": 5 * 0.225})
    (_, missed), (refused, _) = priced["confusion"].values()
    assert priced["cost"] == pytest.approx((5 * missed + refused) / 2000)


def test_the_json_gives_costs_as_the_flag_takes_them():
    summary = run("fit loans.csv --prune none --json --cost good=2 --cost bad:good=5").json()
    assert summary["settings"]["cost_matrix"] == {"good": 2, "bad:good": 5}


def test_costs_can_name_labels_that_hold_the_flags_own_punctuation():
    Path("pay.csv").write_text("age,pay\n" + "20,<=50K\n50,a:b\n" * 5)
    run("fit pay.csv --prune none --model m.json --cost <=50K=2 --cost a:b:<=50K=7")
    assert hornbeam.load("m.json").model_.costs.tolist() == [[0, 2], [7, 0]]


def test_without_a_name_the_model_goes_to_a_new_file_and_replaces_none(folder):
    assert "hornbeam predict loans.model.json" in run(QUICK).out
    first = Path("loans.model.json").read_bytes()
    assert "hornbeam predict loans.model-2.json" in run(QUICK, "--max-depth", 1).out
    assert Path("loans.model.json").read_bytes() == first
    assert hornbeam.load("loans.model-2.json").get_depth() == 1
    assert run(QUICK, "--json").json()["model"] == "loans.model.json"
    assert run(QUICK, "--max-depth", 2, "--no-save", "--json").json()["model"] is None
    assert len(list(folder.glob("loans.model*"))) == 2


def test_a_read_only_folder_costs_only_the_unnamed_model(monkeypatch):
    def denied(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "touch", denied)
    outcome = run(QUICK)
    assert "Accuracy" in outcome.out
    assert "not saved" in outcome.err


def test_the_report_is_written_with_the_logs_figures():
    accuracy = run(QUICK, "--report", "r.html", "--json").json()["holdout"]["accuracy"]
    page = Path("r.html").read_text(encoding="utf-8")
    assert f"{100 * accuracy:.1f}".removesuffix(".0") + "%" in page
    assert "loan_id" in page
