import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hornbeam import DecisionTreeClassifier, DecisionTreeRegressor, HornbeamError, ID3Classifier
from hornbeam.view.text import to_text
from tests.explain.tables import every_learner, fitted

X = pd.DataFrame({"home": list("rrrroooo"), "age": [20, 30, 31, 50, 20, 30, 40, np.nan]})
y = ["bad"] * 2 + ["good"] * 6


def test_each_line_gives_the_id_the_condition_and_the_figures():
    assert DecisionTreeClassifier().fit(X, y).to_text().splitlines() == [
        "[0] all rows (8 rows, 75% good)",
        "├─ [1] home = o → good (4 rows, 100%)",
        "└─ [2] home = r (4 rows, 50% bad)",
        "   ├─ [3] age <= 30 → bad (2 rows, 100%)",
        "   └─ [4] age > 30 → good (2 rows, 100%)",
    ]


def test_the_top_of_the_tree_says_how_much_is_folded():
    model = DecisionTreeClassifier().fit(X, y)
    assert model.to_text(max_depth=1) == model.to_text(max_lines=4)
    assert model.to_text(max_depth=1, lang="zh").endswith("（4 行，bad 占 50%，已折叠 2 个叶节点）")
    with pytest.raises(HornbeamError, match="max_depth"):
        model.to_text(max_depth=-1)


def test_a_very_wide_split_is_cut_short():
    wide = pd.DataFrame({"code": [f"c{i:03}" for i in range(100)]})
    lines = ID3Classifier().fit(wide, np.arange(100) % 2).to_text(max_lines=10).splitlines()
    assert lines[10:] == ["… 91 more branches"]


@every_learner
def test_awkward_names_leave_one_harmless_line_per_node(learner):
    model = fitted(learner, 0)[0]
    lines = model.to_text().split("\n")
    assert all(line.isprintable() for line in lines)
    ids = [int(match[1]) for line in lines if (match := re.search(r"\[(\d+)\] ", line))]
    assert ids == list(range(model.tree_.node_count))
    assert ("every branch" in lines[-1]) == model.tree_.spreads_missing


def test_a_very_deep_tree_has_short_lines():
    values = np.arange(5001.0)[:, None]
    lines = DecisionTreeClassifier().fit(values, values[:, 0] % 2).to_text().splitlines()
    assert len(lines) == 10_001
    assert max(map(len, lines)) < 150
    assert sum("(depth 5000)" in line for line in lines) == 2


def test_leaves_show_the_break_even_rate_beside_their_true_rate():
    rows, labels = [[0]] * 8 + [[1]] * 10, ["bad"] * 2 + ["good"] * 16
    text = DecisionTreeClassifier(cost_matrix={"bad": 5}).fit(rows, labels).to_text()
    assert "→ bad (8 rows, 25% bad, break-even 16.7%)" in text
    assert "→ good (10 rows, 0% bad, break-even 16.7%)" in text


def test_a_forced_split_is_marked():
    model = DecisionTreeClassifier().fit(X, y).model_
    forced = replace(model.tree, forced=np.arange(model.tree.node_count) == 0)
    lines = to_text(replace(model, tree=forced)).splitlines()
    assert ["chosen by hand" in line for line in lines] == [True] + [False] * (len(lines) - 1)


def test_large_numbers_with_small_steps_print_apart():
    text = DecisionTreeRegressor().fit([[0], [1]], [1e9 + 0.25, 1e9 + 0.5]).to_text()
    assert re.findall(r"→ (\S+)", text.replace(",", "")) == ["1000000000.25", "1000000000.5"]


def test_a_class_that_is_a_number_is_not_taken_for_a_figure():
    model = DecisionTreeClassifier().fit([[1], [2], [3], [4]], [0, 0, 0, 1])
    assert model.to_text().startswith("[0] all rows (4 rows, 75% class 0)")
    assert model.explain([[4]])["reasons"][0].startswith("class 1 25% → 100%")


@pytest.mark.parametrize("seed", [248, 1116])
def test_a_leaf_that_is_tied_within_rounding_names_the_class_that_is_predicted(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.choice(["a", "b", "c", None], (12 + seed % 9, 2))).add_prefix("x")
    model = ID3Classifier().fit(X, rng.integers(2, size=len(X)))
    rules = model.rules()
    assert (model.tree_.value[rules["leaf"], 0].argmax(axis=1) != rules["prediction"]).any()
    assert re.findall(r"→ (\d)", model.to_text()) == rules["prediction"].astype(str).tolist()
