import math
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hornbeam import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    HornbeamError,
    ID3Classifier,
)
from tests.estimators.learners import fitted, mixed_table
from tests.shared_data import DATA, load_table, needs_data, read_json

FIGURES = read_json("oracles/textbook.json")["figures"] if DATA.is_dir() else []
COLUMN_OF = {"split_info": "intrinsic_value", "entropy_of_known_rows": "entropy"}
IN_THE_TABLE = [
    each
    for each in FIGURES
    if each["attribute"] != "编号" and each["quantity"] != "gini_of_value_vs_rest"
]


def node_of(model, answer):
    line = next(line for line in model.to_text().splitlines() if answer in line)
    return int(re.search(r"\[(\d+)\]", line)[1])


@needs_data
@pytest.mark.parametrize("learner", [ID3Classifier, C45Classifier])
@pytest.mark.parametrize("figure", IN_THE_TABLE)
def test_textbook_figures(learner, figure):
    X, y = load_table(figure["table"])
    model, quantity = learner().fit(X, y), figure["quantity"]
    node = node_of(model, figure["subset"].replace("=", " = ")) if "subset" in figure else 0
    row = (
        model.split_table(X, y, node).set_index("feature").loc[figure["attribute"] or X.columns[0]]
    )
    row["gain_on_known_rows"] = row["entropy"] - row["conditional_entropy"]
    row["threshold"] = float(row["split"].split()[-1]) if quantity == "threshold" else math.nan
    assert row[COLUMN_OF.get(quantity, quantity)] == pytest.approx(figure["recomputed"], abs=1e-9)


def test_cart_shows_each_columns_least_gini_index():
    X, y = load_table("lihang_loan")
    book = pd.DataFrame(FIGURES).query("quantity == 'gini_of_value_vs_rest'")
    table = DecisionTreeClassifier().fit(X, y).split_table(X, y).set_index("feature")
    least = book.groupby("attribute")["recomputed"].min()
    assert table["gini"].to_dict() == pytest.approx(least.to_dict())


def test_a_cut_between_whole_numbers_is_shown_at_the_midpoint():
    X, y = pd.DataFrame({"a": [70, 80, 85, 90], "b": [1, 2, 4, 3]}), [0, 0, 1, 1]
    table = ID3Classifier().fit(X, y).split_table(X, y)
    assert table["split"].tolist() == ["<= 82.5 | > 82.5", "<= 2.5 | > 2.5"]


def test_the_three_way_tie_is_marked():
    X, y = load_table("watermelon_2_0")
    model = ID3Classifier().fit(X, y)
    table = model.split_table(X, y, node_of(model, "纹理 = 清晰"))
    assert table.query("tied")["feature"].tolist() == ["根蒂", "脐部", "触感"]
    assert table.query("chosen")["feature"].tolist() == ["根蒂"]
    assert "ties with 脐部, 触感" in table.attrs["verdict"]
    assert not model.split_table(X, y)["tied"].any()


def test_corrections_have_columns_of_their_own():
    X, y = load_table("watermelon_3_0")
    row = C45Classifier().fit(X, y).split_table(X, y).set_index("feature").loc["含糖率"]
    assert row["penalty"] == pytest.approx(math.log2(14) / 17)
    assert row["score"] == pytest.approx((row["gain"] - row["penalty"]) / row["intrinsic_value"])
    assert row["note"] == "below average gain"
    assert not {"penalty", "known"} & set(ID3Classifier().fit(X, y).split_table(X, y))


GREEDY = [
    ("DecisionTreeClassifier", {}),
    ("DecisionTreeClassifier", {"criterion": "entropy", "min_samples_leaf": 4}),
    ("DecisionTreeClassifier", {"criterion": "gain_ratio", "class_weight": "balanced"}),
    ("DecisionTreeClassifier", {"cost_matrix": {"high": 5}}),
    ("DecisionTreeRegressor", {"max_depth": 4}),
    ("DecisionTreeRegressor", {"max_depth": 3, "criterion": "absolute_error"}),
    ("ID3Classifier", {}),
    ("ID3Classifier", {"min_samples_leaf": 3}),
    ("C45Classifier", {"prune": False}),
]


@pytest.mark.parametrize(("name", "parameters"), GREEDY)
def test_the_best_score_is_the_split_that_the_tree_made(name, parameters):
    model, X, y = fitted(name, 90, **parameters)
    tables, tree = model._split_tables(model._sample(X, y)), model.tree_
    for node in range(tree.node_count):
        table = tables.at(node)
        running = table.frame.query("note == ''")
        assert table.contest.as_trained
        if tree.is_leaf[node]:
            assert not table.frame["chosen"].any()
            assert table.stop != "pruned" or name == "C45Classifier"
            continue
        best = running[running["score"] >= running["score"].max() - 1e-9]
        assert best.index[0] == table.frame["chosen"].idxmax() == tree.feature[node]
        assert running.query("tied").index.tolist() == best.index.tolist() * (len(best) > 1)
        assert "has the highest" in table.verdict


@pytest.mark.parametrize(
    ("name", "parameters", "stop"),
    [
        ("DecisionTreeClassifier", {"max_depth": 1}, "max_depth"),
        ("DecisionTreeClassifier", {"min_samples_split": 150}, "min_samples_split"),
        ("DecisionTreeClassifier", {"min_samples_leaf": 60}, "min_samples_leaf"),
        ("DecisionTreeClassifier", {"min_weight_fraction_leaf": 0.4}, "min_weight_fraction_leaf"),
        ("DecisionTreeClassifier", {"min_impurity_decrease": 0.3}, "min_impurity_decrease"),
        ("DecisionTreeClassifier", {"max_leaf_nodes": 3}, "max_leaf_nodes"),
        ("DecisionTreeClassifier", {"ccp_alpha": 0.05}, "pruned"),
        ("DecisionTreeRegressor", {}, "pure"),
        ("ID3Classifier", {"max_leaf_nodes": 5}, "max_leaf_nodes"),
        ("C45Classifier", {"min_cases": 101}, "min_cases"),
    ],
)
def test_a_leaf_names_the_rule_that_stopped_it(name, parameters, stop):
    model, X, y = fitted(name, **parameters)
    for leaf in model.tree_.leaves[:3]:
        facts = model.split_table(X, y, leaf).attrs
        assert facts["stop"] == stop
        assert stop in facts["verdict"] or stop in ("pure", "pruned")


def test_an_empty_branch_and_equal_rows_are_explained():
    X, y = pd.DataFrame({"a": list("ppppqqqq"), "b": list("xxxyzzxx")}), [1, 1, 0, 0, 2, 2, 2, 2]
    model = ID3Classifier().fit(X, y)
    assert model.split_table(X, y, node_of(model, "b = x")).attrs["stop"] == "no_split"
    empty = model.split_table(X, y, node_of(model, "b = z"))
    assert empty.attrs["stop"] == "empty"
    assert empty["gain"].isna().all()
    assert "no row reaches it" in model.split_sums(X, y, node_of(model, "b = z"))


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("DecisionTreeClassifier", {"first_split": "owner"}, "by hand"),
        ("C45Classifier", {"first_split": "owner"}, "by hand"),
        (
            "DecisionTreeRegressor",
            {"splitter": "random", "random_state": 0, "max_depth": 2},
            "random",
        ),
        ("DecisionTreeRegressor", {"monotonic_cst": {"income": -1}, "max_depth": 4}, None),
    ],
)
def test_a_split_that_is_not_the_greedy_one_is_shown_as_it_is(name, parameters, cause):
    model, X, y = fitted(name, **parameters)
    tree, verdicts = model.tree_, []
    for node in np.flatnonzero(~tree.is_leaf):
        table = model.split_table(X, y, node)
        verdicts.append(table.attrs["verdict"])
        assert table.query("chosen").index.tolist() == [tree.feature[node]]
        if not tree.spreads_missing:
            drop = tree.impurity_decrease[node] / tree.rows[node]
            assert table.query("chosen")["score"].item() == pytest.approx(drop)
    assert cause is None or any(cause in verdict for verdict in verdicts)


def test_lookahead_is_named_where_it_overrules_the_score():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((400, 2)) < 0.5, columns=["a", "b"])
    y = X["a"] ^ X["b"]
    X["hint"] = y ^ (rng.random(400) < 0.35)
    table = DecisionTreeClassifier(max_depth=2, lookahead=True).fit(X, y).split_table(X, y)
    assert table.query("chosen")["feature"].item() in ("a", "b")
    assert re.search("Lookahead.*hint would win", table.attrs["verdict"])


def test_a_self_sized_tree_is_replayed_with_the_settings_it_chose():
    model, X, y = fitted("DecisionTreeClassifierCV", 400)
    for node in np.flatnonzero(~model.tree_.is_leaf):
        assert re.search(
            "has the highest|Lookahead", model.split_table(X, y, node).attrs["verdict"]
        )


def test_a_raised_subtree_is_explained():
    X, y = load_table("labor")
    model = C45Classifier().fit(X, y)
    table = model.split_table(X, y, 2)
    assert table.query("chosen")["feature"].item() == "statutory-holidays"
    assert "raised it" in table.attrs["verdict"]


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "C45Classifier"])
def test_other_rows_are_pointed_out(name):
    model, X, y = fitted(name)
    for node in range(8):
        assert "not those" in model.split_table(X[:3], y[:3], node).attrs["verdict"]
        assert "not those" in model.split_sums(X[:3], y[:3], node)


def test_several_outputs_are_averaged():
    X, score = mixed_table()
    y = pd.DataFrame({"a": score > 1, "b": score > 2})
    model = DecisionTreeClassifier(criterion="entropy").fit(X, y)
    chosen = model.split_table(X, y).query("chosen")
    assert chosen["entropy"].item() == pytest.approx(model.tree_.impurity[0])
    assert chosen["gain"].item() == pytest.approx(model.tree_.impurity_decrease[0] / len(X))


def test_sparse_rows_and_weights_give_the_table_of_repeated_rows():
    rng = np.random.default_rng(0)
    X, times = rng.normal(size=(40, 3)) * (rng.random((40, 3)) < 0.5), rng.integers(0, 3, 40)
    y, rows = rng.normal(size=40), np.repeat(np.arange(40), times)
    model = DecisionTreeRegressor().fit(X[rows], y[rows])
    pd.testing.assert_frame_equal(
        model.split_table(sparse.csr_array(X), y, sample_weight=times),
        model.split_table(X[rows], y[rows]),
    )


def test_a_node_that_does_not_exist_is_refused():
    model, X, y = fitted("ID3Classifier", max_depth=1)
    with pytest.raises(HornbeamError, match="no node 99"):
        model.split_table(X, y, 99)


def value_of(expression):
    python = re.sub(r"(?<=\d),(?=\d)", "", expression).translate(
        {ord("−"): "-", ord("×"): "*", ord("²"): "**2"}
    )
    return eval(python, {"log2": math.log2})


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(("name", "parameters"), GREEDY)
def test_every_written_sum_comes_to_its_answer(name, parameters, lang):
    model, X, y = fitted(name, 90, **parameters)
    text = "\n".join(model.split_sums(X, y, node, lang=lang) for node in (0, 1))
    sums = [line.split(" = ")[1:] for line in text.splitlines() if line.startswith("  ")]
    written = [parts for parts in sums if len(parts) == 2]
    assert len(written) > 8
    for expression, answer in written:
        assert value_of(expression) == pytest.approx(value_of(answer), abs=5e-3, rel=5e-3)
    assert (lang == "zh") == ("划分" in text or "熵" in text or "基尼" in text)


def test_long_sums_are_cut_short_and_names_stay_text():
    X = pd.DataFrame({"\x1b[2J": [f"\n{level}" for level in range(500)]})
    y = ["\x07", "b"] * 250
    text = ID3Classifier().fit(X, y).split_sums(X, y)
    assert len(text.splitlines()) < 40
    assert text.replace("\n", "").isprintable()
