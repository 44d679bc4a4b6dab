import html
import re

import numpy as np
import pandas as pd
import pytest

import hornbeam
from hornbeam import DecisionTreeClassifier, HornbeamError
from hornbeam.explain.holdout import HeldOut, Trial
from hornbeam.view.report import gallery
from tests.explain.tables import fitted


@pytest.fixture
def report(tmp_path):
    def written(model, X, y, **options):
        model.report(X, y, tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return written


@pytest.fixture
def no_charts(monkeypatch):
    """Drawing is most of a report's time, and these tests read only its words."""
    monkeypatch.setattr(gallery, "exhibits", lambda *_: [])


def section(page, name):
    markup = re.search(f'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def noise(seed, n=200):
    """A full tree is always right on these rows, and right by chance on any others."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.random((n, 2)), columns=["a", "b"]), rng.choice(["p", "q"], n)


def claimed(page):
    return float(re.search(r"Right on ([\d.]+)%", page)[1])


def test_the_training_table_is_judged_on_held_out_rows_even_after_loading(
    report, no_charts, tmp_path
):
    X, y = noise(0)
    DecisionTreeClassifier().fit(X, y).save(tmp_path / "model.json")
    page = report(hornbeam.load(tmp_path / "model.json"), X[::-1], y[::-1])
    assert 35 < claimed(page) < 60
    verdict = section(page, "verdict")
    assert verdict.startswith("Verdict held-out Not clearly better than the baseline")
    assert "5-fold cross-validation on 200 rows" in verdict
    assert "Training accuracy 100%" in verdict


def test_new_rows_judge_this_very_tree(report, no_charts):
    model, (X, y) = DecisionTreeClassifier().fit(*noise(0)), noise(1)
    page = report(model, X, y)
    assert claimed(page) == pytest.approx(100 * model.score(X, y))
    assert section(page, "verdict").startswith("Verdict new rows")
    assert "provided that none of those rows was used in fitting" in page
    assert "population stability index" in section(page, "rules")


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "ID3Classifier", "C45Classifier"])
def test_training_rows_never_pass_for_new_ones(report, no_charts, name):
    X, y = noise(0)
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.2)
    y = np.where(X["a"] > 0.6, "p", y)
    model = getattr(hornbeam, name)().fit(X, y, sample_weight=1 + np.arange(200) % 3)
    assert not section(report(model, X, y), "verdict").startswith("Verdict new rows")


def test_an_edited_tree_does_not_borrow_the_score_of_its_settings(report, no_charts):
    X, y = noise(0)
    model = DecisionTreeClassifier().fit(X, y).pruned(nodes=[1])
    verdict = section(report(model, X, y), "verdict")
    assert verdict.startswith("Verdict training rows Not yet tested on unseen rows")
    assert "interval" not in verdict


def test_an_evaluation_that_is_handed_over_is_the_verdict(report, no_charts):
    model, test = DecisionTreeClassifier().fit(*noise(0)), noise(1, 50)
    held = HeldOut([Trial(model.model_, model._sample(*test))])
    page = report(model, *noise(0), evaluation=held, ignored={"id": "a row counter"})
    assert claimed(page) == pytest.approx(100 * model.score(*test))
    assert "“id” was set aside: a row counter" in section(page, "data")


def test_costs_are_judged_against_the_cheapest_policy(report, no_charts):
    X, y = noise(0)
    model = DecisionTreeClassifier(max_depth=2, cost_matrix={"q": 5}).fit(X, y)
    page = report(model, X, y)
    assert f"always answering “q”, gives {np.mean(y == 'p'):.3g}" in section(page, "verdict")
    assert "Break-even" in section(page, "rules")
    assert "cost of deciding p for q 5" in section(page, "settings")


def test_blanks_and_rare_values_are_counted_and_no_row_is_quoted(report):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"signal": np.arange(100) % 2, "salary": rng.integers(10**7, 10**8, 100) * 1.0}
    )
    X["name"] = ["Secret-1", "Secret-2", *["common"] * 98]
    X.loc[90:, "salary"] = np.nan
    page = report(DecisionTreeClassifier().fit(X, X["signal"]), X, X["signal"])
    assert "salary number 10% – – name 3 categories – 2 –" in section(page, "data")
    assert "Secret" not in page
    assert not any(f"{salary:.0f}" in page for salary in X["salary"].dropna())


def test_one_row_gives_a_report_that_claims_nothing(report):
    page = report(DecisionTreeClassifier().fit([[1]], ["a"]), [[1]], ["a"])
    assert "Holding rows out needs at least 20" in section(page, "verdict")


def test_each_output_has_a_verdict(report, no_charts):
    X, _ = noise(0)
    page = report(hornbeam.DecisionTreeRegressor(max_depth=4).fit(X, X), X, X)
    assert re.findall(r"(\w) · Clearly better", section(page, "verdict")) == ["a", "b"]


def test_chinese_leaves_none_of_our_english(report):
    model, X, y = fitted("regressor", 0, n=60)
    X = X[["age", "flag"]].set_axis(["年龄", "标记"], axis=1)
    page = report(model.fit(X, y.rename("得分")), X, y, lang="zh")
    page = re.sub("<style.*?</style>", "", page, flags=re.DOTALL)
    words = " ".join(section(page, name) for name in ("verdict", "tree", "rules", "charts", "data"))
    assert set(re.findall("[A-Za-z]{3,}", words)) <= {"True", "False"}


def test_a_failed_report_leaves_the_file_alone(tmp_path):
    X, y = noise(0)
    model = DecisionTreeClassifier().fit(X, y)
    (tmp_path / "old.html").write_text("old")
    with pytest.raises(HornbeamError, match="no language"):
        model.report(X, y, tmp_path / "old.html", lang="fr")
    with pytest.raises(HornbeamError, match=r"End the name with \.html"):
        model.report(X, y, tmp_path / "loans.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
