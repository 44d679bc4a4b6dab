import itertools
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.image import imread

from hornbeam import DecisionTreeClassifier, DecisionTreeRegressor, HornbeamError, ID3Classifier
from hornbeam.view import fonts, lettering, palette
from hornbeam.view.picture.canvas import as_chart
from tests.explain.tables import every_learner, fitted
from tests.view.drawn import HOSTILE, SVG, hostile_table, texts


def small():
    X = pd.DataFrame({"age": [20, 25, 30, 35, 50, 55, 60, np.nan, np.nan, 65]})
    y = pd.Series(["no", "no", "no", "no", "yes", "yes", "no", "yes", "yes", "yes"], name="buys")
    return DecisionTreeClassifier(max_depth=1).fit(X, y), X, y


def weighed(**parameters):
    return DecisionTreeClassifier(**parameters).fit([[0]] * 4 + [[1]] * 6, ["no"] * 5 + ["yes"] * 5)


def ids(picture):
    return {int(text[1:]) for text in texts(picture.svg) if re.fullmatch(r"#\d+", text)}


def overlapping(boxes):
    """Pairs of (left, top, right, bottom) that share more than a hair."""
    left, top, right, bottom = np.array(boxes).T
    across = (left[:, None] < right - 0.01) & (top[:, None] < bottom - 0.01)
    return np.argwhere(np.triu(across & across.T, 1)).tolist()


def extent(text):
    left = text.x - text.width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    return left, text.y - 0.8 * text.size, left + text.width, text.y + 0.22 * text.size


def assert_tidy(drawing):
    frames = [(x, y, x + panel.width, y + panel.height) for panel, x, y in drawing.panels]
    assert not overlapping(frames)
    assert np.min(frames) >= 0
    assert (np.max(frames, axis=0)[2:] <= (drawing.width, drawing.height)).all()
    for panel, _, _ in drawing.panels:
        lines = [extent(text) for text in panel.texts]
        bars = [
            (b.x, b.y, b.x + b.width, b.y + b.height) for b in panel.boxes if b.stroke == "none"
        ]
        for line, other in [*itertools.combinations(lines, 2), *itertools.product(lines, bars)]:
            assert not overlapping([line, other])
        for left, top, right, bottom in lines:
            assert min(left, top) >= 0
            assert right <= panel.width + 0.01
            assert bottom <= panel.height
    # The bend of an edge passes under no card and no answer.
    t = np.linspace(0.02, 0.98, 25)[:, None]
    left, top, right, bottom = np.array(frames).T
    for ribbon in drawing.ribbons:
        a, b, c, d = np.array(ribbon.points[1:5])
        x, y = ((1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d).T[..., None]
        assert not ((left < x) & (x < right) & (top < y) & (y < bottom)).any()


@every_learner
@pytest.mark.parametrize("seed", range(6))
def test_nothing_overlaps_on_random_trees(learner, seed):
    model, X, y = fitted(learner, seed, n=80 + 30 * seed)
    picture = model.plot(
        direction=("down", "right")[seed % 2],
        max_leaves=(None, 12, "auto")[seed % 3],
        lang=("en", "zh")[seed // 3],
        impurity=seed == 1,
        highlight=X.iloc[seed] if seed > 2 else None,
        histograms=(X, y) if seed in (1, 4) else None,
        title="A long title " * 20 if seed == 2 else None,
    )
    assert_tidy(picture._drawing)


@pytest.mark.parametrize("latin", [lettering.LATIN_FONTS, ()], ids=["installed", "bundled"])
def test_text_is_no_wider_in_matplotlib_than_was_allowed(latin, monkeypatch):
    monkeypatch.setattr(fonts, "LATIN_FONTS", latin)
    model, _, _ = fitted("costs", 0)
    drawing = model.plot(max_depth=1)._drawing
    chart = as_chart(drawing)
    chart.set_dpi(96 * 4)
    allowed = [text.width for panel, _, _ in drawing.panels for text in panel.texts]
    drawn = [text.get_window_extent().width / 4 for text in chart.axes[0].texts]
    assert (np.array(drawn) <= np.array(allowed) + 3).all()


def test_the_question_the_answers_and_the_leaves_are_in_words():
    words = texts(small()[0].plot().svg)
    start = words.index("age?")
    assert words[:start] == ["buys", "no", "yes"]
    assert words[start : start + 13] == [
        *["age?", "10 rows", "#0"],
        *["≤ 42", "no", "4 of 4 (100%)", "40% of all rows", "#1"],
        *["> 42 or missing", "yes", "5 of 6 (83.3%)", "60% of all rows", "#2"],
    ]


def test_edges_are_as_wide_as_their_rows():
    left, right = small()[0].plot()._drawing.ribbons
    assert left.thickness / right.thickness == pytest.approx(4 / 6)


def test_the_dot_is_on_the_branch_that_a_blank_takes():
    X, y = np.arange(10.0)[:, None], np.arange(10) > 6
    model = DecisionTreeClassifier().fit(X, y)
    pills = [panel for panel, _, _ in model.plot()._drawing.panels if panel.height < 20][1:]
    dotted = [pill.texts[0].words for pill in pills if len(pill.boxes) == 2]
    assert dotted == ["≤ 6"]
    assert model.apply([[np.nan]]) == model.apply([[6]])


def test_costs_move_the_decision_and_leave_the_rate_true():
    words = texts(weighed(cost_matrix={"no": 9}).plot().svg)
    assert words.count("break-even 10%") == 2
    assert words[words.index("16.7% no (1 of 6)") - 1] == "no"


def test_weighted_shares_are_not_passed_off_as_counts():
    words = texts(weighed(class_weight={"no": 3, "yes": 1}).plot().svg)
    assert "62.5% yes" in words
    assert "6 rows" in words
    assert "Class shares are weighted." in " ".join(words)


def test_a_forced_split_is_marked():
    model = small()[0]
    assert "chosen by hand" not in texts(model.plot().svg)
    tree = replace(model.tree_, forced=np.array([True, False, False]))
    assert "chosen by hand" in texts(model._with_model(replace(model.model_, tree=tree)).plot().svg)


def test_dates_print_as_dates():
    X = pd.DataFrame({"opened": pd.date_range("2026-03-01", periods=6)})
    assert "≤ 2026-03-03" in texts(DecisionTreeClassifier().fit(X, [0, 0, 0, 1, 1, 1]).plot().svg)


def test_large_predictions_keep_the_digits_that_tell_them_apart():
    model = DecisionTreeRegressor().fit([[0], [1]], [1e9 + 0.25, 1e9 + 0.5])
    assert {"1000000000.25", "1000000000.5"} <= set(texts(model.plot().svg))


def test_each_output_has_its_own_decision():
    y = pd.DataFrame({"a": ["x", "y"], "b": ["p", "q"]})
    picture = DecisionTreeClassifier().fit([[0], [1]], y).plot()
    assert {"a: x", "b: p", "a: y", "b: q"} <= set(texts(picture.svg))
    assert_tidy(picture._drawing)


def test_one_leaf_is_a_picture():
    assert "1 of 1 (100%)" in texts(DecisionTreeClassifier().fit([[0]], ["a"]).plot().svg)


def test_a_deep_tree_folds_and_says_so():
    model = DecisionTreeClassifier().fit(np.arange(5000.0)[:, None], np.arange(5000) % 2)
    words = " ".join(texts(model.plot().svg))
    assert "4,992 leaves folded" in words
    assert "Leaves shown: 8 of 5,000." in words
    assert max(ids(model.plot(node=9000, max_leaves=None))) == model.tree_.node_count - 1


def test_a_split_with_very_many_branches_shows_the_largest():
    X = pd.DataFrame({"id": [f"c{n}" for n in [*range(300), 250, 250]]})
    words = texts(ID3Classifier().fit(X, X["id"].str[1:].astype(int) % 2).plot().svg)
    assert "268 small branches not shown" in words
    assert "c250" in words


def test_limits_and_subtrees_choose_the_nodes():
    model, _, _ = fitted("cart", 0)
    tree, child = model.tree_, int(model.tree_.children(0)[1])
    assert ids(model.plot(max_depth=2)) == set(np.flatnonzero(tree.depth <= 2))
    assert len(ids(model.plot(max_leaves=7))) == 13
    assert ids(model.plot(node=child, max_leaves=None)) == set(range(child, tree.node_count))


@pytest.mark.parametrize("learner", ["cart", "c45"])
def test_a_highlighted_row_opens_and_darkens_its_own_path(learner):
    model, X, _ = fitted(learner, 1)
    for row in range(8):
        picture = model.plot(highlight=X.iloc[row].to_dict(), max_leaves=40, max_depth=1)
        panels = [panel for panel, _, _ in picture._drawing.panels if panel.tooltip]
        dark = {at.texts[-1].words for at in panels if at.boxes[0].stroke == palette.INK}
        path = {f"#{node}" for node in model.decision_path(X.iloc[[row]]).indices}
        spread = learner == "c45" and X.iloc[row].isna().any()
        assert dark >= path if spread else dark == path


def test_the_highlighted_row_may_come_from_any_table():
    X = pd.DataFrame({"day": pd.to_datetime(["2026-01-01", "2026-02-01"]), "amount": [1.5, 2.5]})
    model = DecisionTreeClassifier().fit(X, ["a", "b"])
    rows = (X.iloc[1], X.iloc[[1]], pl.from_pandas(X)[1], X.iloc[1].to_dict())
    assert len({model.plot(highlight=row)._repr_svg_() for row in rows}) == 1
    with pytest.raises(HornbeamError, match="one row's values"):
        model.plot(highlight=1)


def test_histograms_stack_the_rows_by_class_on_each_side_of_the_cut():
    X, y = np.array([[1.0], [1], [1], [2]]), ["a", "a", "a", "b"]
    model = DecisionTreeClassifier().fit(X, y)
    root = model.plot(histograms=(X, y))._drawing.panels[1].panel
    first, second, _, cut = root.boxes[-4:]
    assert first.height == pytest.approx(3 * second.height)
    assert first.x + first.width < cut.x < second.x
    assert [first.fill, second.fill] == palette.class_colours(model.model_)


def test_hostile_names_stay_text():
    X, y = hostile_table()
    svg = DecisionTreeClassifier().fit(X, y).plot(title="\x00<b>").svg
    tags = {element.tag.removeprefix(SVG) for element in ET.fromstring(svg).iter()}
    assert tags == {"svg", "g", "rect", "path", "text", "title"}
    assert {*HOSTILE[2:5], HOSTILE[0], "\\x00<b>"} <= set(texts(svg))


def test_the_suffix_chooses_the_format(tmp_path):
    model = small()[0]
    picture = model.plot(tmp_path / "tree.svg")
    assert (tmp_path / "tree.svg").read_text(encoding="utf-8") == picture._repr_svg_()
    model.plot(tmp_path / "tree.PNG")
    assert imread(tmp_path / "tree.PNG").shape[1] == pytest.approx(
        2 * picture._drawing.width, abs=1
    )
    with pytest.raises(HornbeamError, match=r"\.svg, \.png or \.pdf"):
        model.plot(tmp_path / "tree.jpg")
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_pdf_holds_real_text(tmp_path):
    DecisionTreeClassifier().fit([[0], [1]], ["$x^$", "b&c"]).plot(tmp_path / "tree.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "tree.pdf", "-"], text=True)
    assert {"$x^$", "b&c", "x0?"} <= set(text.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node": 7}, "no node 7"),
        ({"max_depth": -1}, "max_depth is -1"),
        ({"max_leaves": "all"}, "max_leaves is 'all'"),
        ({"direction": "up"}, "direction must be"),
        ({"histograms": True}, r"histograms=\(X, y\)"),
        ({"highlight": pd.DataFrame({"age": [1, 2]})}, "Pass one row"),
        ({"lang": "fr"}, "no language"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(HornbeamError, match=message):
        small()[0].plot(**options)
