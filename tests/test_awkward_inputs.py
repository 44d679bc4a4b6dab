"""Small inputs that other tree tools get wrong, for each learner that they apply to."""

import operator
import pickle
import re
import signal
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier
from sklearn.datasets import load_iris

import hornbeam
from hornbeam import HornbeamError
from hornbeam.estimators.progress import watching
from tests.estimators.learners import every_classifier, every_learner, fitted, learner

IRIS_X, IRIS_Y = load_iris(return_X_y=True)
HOSTILE = ["a & b", "x<y>", 'it\'s "so"', "ends in \\", "纹理"]

# These grow until the leaves are pure; C4.5 and the self-sizing learners stop sooner by design.
every_unpruned = pytest.mark.parametrize(
    "name", ["DecisionTreeClassifier", "ID3Classifier", "DecisionTreeRegressor"]
)
every_cart = pytest.mark.parametrize("name", ["DecisionTreeClassifier", "DecisionTreeRegressor"])


def column(values, name="x"):
    return pd.DataFrame({name: values})


def rules_of(model):
    return model.rules()["rule"].tolist()


def svg_text(model, folder):
    model.plot(folder / "tree.svg")
    return " ".join(ET.parse(folder / "tree.svg").getroot().itertext())


def python_export(model):
    module = {}
    exec(model.to_python(), module)
    return module["predict"]


@every_learner
def test_tiny_values_give_the_same_partition(name):
    plain, tiny = (learner(name).fit(X, IRIS_Y).apply(X) for X in (IRIS_X, IRIS_X * 1e-8))
    assert_array_equal(tiny, plain)
    assert len(set(tiny)) > 2


@every_learner
@pytest.mark.parametrize(
    "values", [1_700_000_000 + np.arange(60), np.repeat([20260303, 20260304], 30)]
)
def test_large_neighbouring_integers_are_told_apart(name, values):
    X, y = column(values), np.repeat([0, 1], 30)
    model = learner(name).fit(X, y)
    assert model.get_n_leaves() == 2
    assert_array_equal(model.predict(X).round(), y)


@every_learner
def test_a_date_beside_a_float_prints_as_a_date(name):
    X = pd.DataFrame(
        {"rate": np.tile([0.1, 0.2], 20), "day": pd.date_range("2026-03-01", periods=40)}
    )
    model = learner(name).fit(X, np.repeat([0, 1], 20))
    assert rules_of(model)[0].startswith("day <= 2026-03-20")


@every_cart
def test_blanks_alone_can_be_the_split(name):
    model = learner(name).fit(column([5, 5, 5, None, None]), [0, 0, 0, 1, 1])
    assert rules_of(model) == ["x is not missing", "x is missing"]


@every_learner
def test_identical_columns_always_give_the_first(name):
    X = np.repeat(IRIS_X[:, 2:3], 2, axis=1)
    trees = [learner(name).fit(X, IRIS_Y).tree_ for _ in range(30)]
    assert len({(tree.feature.tobytes(), tree.threshold.tobytes()) for tree in trees}) == 1
    assert set(trees[0].feature[~trees[0].is_leaf]) == {0}


@every_cart
def test_the_pruning_path_rises_from_zero(name):
    X, y = column([0] * 5 + [1] * 10), [0] * 2 + [1] * 3 + [0] * 4 + [1] * 6
    alphas = learner(name).cost_complexity_pruning_path(X, y).ccp_alphas
    assert alphas[0] == 0
    assert (np.diff(alphas) > 0).all()
    assert all(learner(name, ccp_alpha=alpha).fit(X, y).get_n_leaves() <= 2 for alpha in alphas)


@every_learner
def test_a_negative_weight_is_refused_by_row(name):
    with pytest.raises(HornbeamError, match="-2 in row 1"):
        learner(name).fit(column([0, 0, 0]), [0, 1, 0], sample_weight=[3, -2, 1])


@every_learner
@pytest.mark.parametrize("weight", [1e200, 1e-200])
def test_extreme_weights_give_the_unweighted_tree(name, weight):
    model = learner(name).fit(IRIS_X, IRIS_Y, np.full(150, weight))
    if name == "C45Classifier" and weight > 1:
        # Its weights are cases, and so many leave nothing to prune.
        assert model.score(IRIS_X, IRIS_Y) == 1
    else:
        assert_array_equal(model.apply(IRIS_X), learner(name).fit(IRIS_X, IRIS_Y).apply(IRIS_X))


@every_learner
def test_a_rule_names_its_categories(name):
    model = learner(name).fit(column(list("abcd") * 10), [0, 1] * 20)
    named = sorted("".join(re.findall(r"\b[a-d]\b", rule)) for rule in rules_of(model))
    assert named == (list("abcd") if name in ("ID3Classifier", "C45Classifier") else ["ac", "bd"])


@every_learner
@pytest.mark.parametrize(("n_levels", "n_classes"), [(1000, 2), (30, 3), (1000, 3)])
def test_many_categories_and_classes_fit(name, n_levels, n_classes):
    level = np.arange(10 * n_levels) % n_levels
    X, y = column([f"c{each}" for each in level]), level % n_classes
    assert learner(name).fit(X, y).score(X, y) > 0.99


@every_learner
def test_an_unseen_category_goes_where_a_blank_goes(name):
    model, X, y = fitted(name)
    answers = model.predict(X.assign(region="new"))
    assert_array_equal(answers, model.predict(X.assign(region=None)))
    assert set(answers) <= set(y) if is_classifier(model) else np.isfinite(answers).all()


@every_learner
def test_printed_rules_agree_with_the_model_on_small_values(name):
    X = column(np.repeat([0.001, 0.002, 0.003], 20))
    model = learner(name).fit(X, np.repeat([0, 1, 0], 20))
    assert model.get_n_leaves() == 3
    for leaf, rule in zip(model.rules()["leaf"], rules_of(model), strict=True):
        assert_array_equal(X.eval(rule.removesuffix(" or missing")), model.apply(X) == leaf)


@every_unpruned
def test_a_5000_deep_tree_prints_plots_saves_and_pickles(name, tmp_path):
    X, y = column(np.arange(5000)), np.arange(5000) % 2
    model = learner(name).fit(X, y)
    assert model.get_depth() == 4999
    assert "4998" in model.to_text()
    assert "x" in svg_text(model, tmp_path)
    model.save(tmp_path / "model.json")
    for twin in (hornbeam.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(twin.predict(X), y)


@every_classifier
@pytest.mark.parametrize("text", HOSTILE)
def test_names_are_intact_in_every_output(name, text, tmp_path):
    level, label = f"level {text}", f"label {text}"
    X, y = column([level, "z"] * 20, text), [label, "z"] * 20
    learner(name).fit(X, y).save(tmp_path / "model.json")
    model = hornbeam.load(tmp_path / "model.json")
    # Text that could be taken for part of a rule is written as a Python string literal.
    unescaped = operator.methodcaller("replace", "\\", "")
    for output in (model.to_text(), svg_text(model, tmp_path)):
        assert all(unescaped(part) in unescaped(output) for part in (text, level, label))
    assert python_export(model)({text: level}) == label
    assert all(model.verify_export(X, to).agrees for to in ("sql", "onnx"))
    dot_strings = re.compile(r'"(?:[^"\\]|\\.)*"')
    assert '"' not in dot_strings.sub("", model.to_dot())


@every_classifier
@pytest.mark.parametrize("labels", [["yes", "no"], [3, 1, 2]])
def test_every_output_names_the_class_that_predict_returns(name, labels):
    X, y = column(np.repeat(np.arange(len(labels)), 20)), np.repeat(labels, 20)
    model = learner(name).fit(X, y)
    rows = X.drop_duplicates()
    assert model.predict(rows).tolist() == labels
    assert model.explain(rows)["prediction"].tolist() == labels
    assert model.rules().set_index("leaf")["prediction"][model.apply(rows)].tolist() == labels
    assert re.findall(r"→ (\w+)", model.to_text()) == list(map(str, labels))
    assert re.findall(r"class: (\w+)", hornbeam.export_text(model)) == list(map(str, labels))
    assert list(map(python_export(model), rows.to_dict("records"))) == labels
    assert all(model.verify_export(X, to).agrees for to in ("sql", "onnx"))


@every_learner
@pytest.mark.parametrize("to", ["sql", "onnx"])
def test_exports_give_the_models_answer_on_blanks(name, to):
    model, X, _ = fitted(name, n_rows=1000, max_depth=5)
    assert X.isna().any(axis=1).sum() > 100
    assert model.verify_export(X, to).agrees


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "DecisionTreeClassifierCV"])
def test_a_cost_shifts_decisions_and_leaves_rates_true(name):
    X = column(np.repeat([0, 1], 1000))
    y = ["bad"] * 247 + ["good"] * 753 + ["bad"] * 10 + ["good"] * 990
    model = learner(name, cost_matrix={"bad": 5}, smoothing=0).fit(X, y)
    assert model.predict(column([0, 1])).tolist() == ["bad", "good"]
    assert_allclose(model.predict_proba(column([0])), [[0.247, 0.753]])
    assert "24.7%" in model.to_text()


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "ID3Classifier"])
def test_leaves_of_one_class_merge_only_on_request(name):
    model = learner(name).fit(column([0] * 5 + [1] * 5), list("AAAAAAAABB"))
    assert model.rules()["prediction"].tolist() == ["A", "A"]
    assert model.pruned(merge=True).get_n_leaves() == 1


@every_learner
@pytest.mark.parametrize(
    ("values", "y"),
    [([1], [7]), (range(30), [7] * 30), ([None] * 30, [7] * 29 + [8])],
    ids=["one row", "one class", "all blank"],
)
def test_a_table_with_nothing_to_learn_gives_one_leaf(name, values, y):
    model = learner(name).fit(column(values), y)
    assert (model.get_n_leaves(), model.predict(column([3])).round().tolist()) == (1, [7])
    assert model.to_text()


@every_learner
def test_infinity_is_refused_by_column_and_row(name):
    model, X, y = fitted(name)
    X.loc[12, "income"] = -np.inf
    for call in (lambda: model.predict(X), lambda: model.fit(X, y)):
        with pytest.raises(HornbeamError, match='"income" holds infinity in row 12'):
            call()


@every_learner
def test_ctrl_c_stops_a_fit_partway(name):
    rng = np.random.default_rng(0)
    X = rng.random((200_000, 4))
    y = X.sum(axis=1) > rng.normal(2, 0.2, len(X))
    model, heard = learner(name), []

    def interrupt_once(fraction):
        heard.append(fraction)
        if len(heard) == 1:
            signal.raise_signal(signal.SIGINT)

    with watching(interrupt_once), pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert max(heard) < 1
    assert not hasattr(model, "tree_")
