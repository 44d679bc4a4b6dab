import inspect
import io
import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn import tree as sklearn_tree
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError

import hornbeam
from hornbeam import DecisionTreeClassifier, HornbeamError, export_graphviz, export_text, plot_tree
from tests.explain.tables import every_learner, fitted


def twins(name):
    """Our tree and scikit-learn's, on a table without ties."""
    rng = np.random.default_rng(1)
    X = np.column_stack([rng.permutation(400) for _ in range(3)]).astype(float)
    y = X @ [1, 0.7, 0.4] + rng.normal(0, 30, 400)
    y = (y // 300).astype(int) if "Classifier" in name else y
    limits = {"max_depth": 3, "min_samples_leaf": 15}
    return [getattr(home, name)(**limits).fit(X, y) for home in (hornbeam, sklearn_tree)]


def labelled(labels):
    return DecisionTreeClassifier().fit(np.arange(len(labels))[:, None], labels)


def decisions(text):
    return [line.partition("class: ")[2] for line in text.splitlines() if "class: " in line]


@pytest.mark.parametrize("name", ["export_text", "plot_tree", "export_graphviz"])
def test_signatures_are_scikit_learns(name):
    ours, theirs = (inspect.signature(getattr(home, name)) for home in (hornbeam, sklearn_tree))
    described = [
        [(at.name, at.kind, at.default) for at in signature.parameters.values()]
        for signature in (ours, theirs)
    ]
    assert described[0][: len(described[1])] == described[1]


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "DecisionTreeRegressor"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_depth": 0},
        {"max_depth": 1, "spacing": 1},
        {"decimals": 4, "show_weights": True},
        {"feature_names": np.array(["a", "b b", "c"]), "class_names": ["x", "y", "z"]},
    ],
)
def test_export_text_is_scikit_learns_on_the_same_tree(name, options):
    ours, theirs = twins(name)
    expected = sklearn_tree.export_text(theirs, **options)
    assert export_text(ours, **options) == expected
    assert export_text(theirs, **options) == expected


def test_thresholds_take_the_decimals_that_keep_them_true():
    model = DecisionTreeClassifier().fit([[0.001], [0.002], [0.003]], [0, 1, 0])
    first, second = (
        float(line.split()[-1]) for line in export_text(model).splitlines() if "<=" in line
    )
    assert 0.001 <= first < 0.002 <= second < 0.003


def test_categories_and_blanks_are_named():
    model = DecisionTreeClassifier().fit(pd.DataFrame({"k": list("abcd")}), [0, 1, 0, 1])
    assert "|--- k in {a, c}\n" in export_text(model, feature_names=["k"])
    model = DecisionTreeClassifier().fit([[5], [5], [np.nan]], [0, 0, 1])
    assert "|--- feature_0 is missing\n" in export_text(model)
    model = DecisionTreeClassifier().fit([[1], [2], [np.nan]], [0, 1, 1])
    assert "|--- feature_0 >  1.50 or missing\n" in export_text(model)


@pytest.mark.parametrize(
    ("labels", "names", "shown"),
    [
        (["yes", "no"], None, ["yes", "no"]),
        (["yes", "no"], ["yes", "no"], ["yes", "no"]),
        (["yes", "no"], ["Yes", "No"], ["Yes", "No"]),
        (["yes", "no"], ["accept", "reject"], ["reject (yes)", "accept (no)"]),
        (["yes", "no"], {"yes": "accept"}, ["accept", "no"]),
        ([1, 2, 3], None, ["1", "2", "3"]),
        ([1, 2, 3], ["3", "1", "2"], ["1", "2", "3"]),
        ([1, 0], ["off", "on"], ["on", "off"]),
        (["only"], None, ["only"]),
    ],
)
def test_class_names_are_never_silently_swapped(labels, names, shown):
    assert decisions(export_text(labelled(labels), class_names=names)) == shown


def test_a_name_that_belongs_to_another_class_is_refused():
    with pytest.raises(HornbeamError, match='the class "no" "yes"'):
        export_graphviz(labelled(["yes", "no"]), class_names=["yes", "other"])


def test_a_frames_own_names_in_another_order_are_not_swapped():
    model = DecisionTreeClassifier().fit(pd.DataFrame({"a": [0, 1], "b": [0, 0]}), [0, 1])
    assert export_text(model, feature_names=["b", "a"]).startswith("|--- a <= ")


@pytest.mark.parametrize("view", [export_text, export_graphviz, plot_tree])
def test_mistakes_are_named(view):
    with pytest.raises(NotFittedError):
        view(DecisionTreeClassifier())
    with pytest.raises(HornbeamError, match="feature_names has 2 items"):
        view(labelled([0, 1]), feature_names=["a", "b"])
    with pytest.raises(HornbeamError, match="class_names has 1 items"):
        view(labelled([0, 1]), class_names=["a"])


@every_learner
def test_export_text_has_a_line_per_branch_and_per_leaf(learner):
    model, _, _ = fitted(learner, 0)
    lines = export_text(model, max_depth=100).splitlines()
    assert len(lines) == model.tree_.node_count - 1 + model.get_n_leaves()


def test_plot_tree_fits_the_axes_without_overlap():
    iris = load_iris()
    model = DecisionTreeClassifier(max_depth=3).fit(iris.data, iris.target)
    ax = Figure((9, 5), dpi=200).add_subplot()
    drawn = plot_tree(model, ax=ax, class_names=iris.target_names, fontsize=40, precision=2)
    assert {"setosa", "50 of 50 (100%)", "Gini 0.67"} <= {text.get_text() for text in drawn}
    boxes = [text.get_window_extent().padded(-1) for text in drawn]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_export_graphviz_heeds_its_options(tmp_path):
    model, file = labelled([0, 1, 0, 1]), io.StringIO()
    plain = export_graphviz(model)
    assert export_graphviz(model, file) is None
    export_graphviz(model, tmp_path / "tree.dot")
    assert file.getvalue() == (tmp_path / "tree.dot").read_text(encoding="utf-8") == plain
    for options, mark in [
        ({"max_depth": 1}, "3 leaves folded"),
        ({"rotate": True}, "rankdir=LR"),
        ({"leaves_parallel": True}, "rank=same"),
        ({"node_ids": True}, "#2"),
        ({"special_characters": True}, "≤"),
        ({"filled": True, "fill_colors": ["red", "blue"]}, "#ffd6d6"),
    ]:
        assert mark in export_graphviz(model, **options)
        assert mark not in plain
