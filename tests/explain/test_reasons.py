import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hornbeam import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor
from hornbeam.explain import reasons
from tests.explain.tables import every_learner, fitted, mixed_table


@every_learner
def test_reasons_agree_with_the_model_and_add_up(learner):
    model, X = fitted(learner, 0)[0], mixed_table(1)[0].set_axis(range(500, 250, -1))
    table = model.explain(X)
    assert table.index.equals(X.index)
    np.testing.assert_array_equal(table["leaf"], model.apply(X))
    np.testing.assert_array_equal(table["prediction"], model.predict(X))
    for text in table["reasons"]:
        assert text.isprintable()
        start, end = map(float, re.search(r"([\d.]+)%? → >?([\d.]+)", text).groups())
        moves = [float(move) for move in re.findall(r" ([-+][\d.e-]+)(?: pts)?(?:; |$)", text)]
        assert start + sum(moves) == pytest.approx(end, abs=0.01 if learner == "regressor" else 0.5)
    if learner != "regressor":
        chosen = np.searchsorted(model.classes_, table["prediction"])
        np.testing.assert_allclose(table["probability"], model.predict_proba(X)[range(250), chosen])


def loans():
    X = pd.DataFrame({"home": list("rrrroooo"), "age": [20, 30, 31, 50, 20, 30, 40, 50]})
    return DecisionTreeClassifier().fit(X, ["bad"] * 2 + ["good"] * 6)


def test_a_reason_gives_the_rows_own_values_and_each_move():
    row = pd.DataFrame({"home": ["r"], "age": [24]})
    (found,) = loans().explain(row).itertuples()
    assert found.reasons == "bad 25% → 100%: home = r +25.0 pts; age <= 30 (is 24) +50.0 pts"
    assert (found.flip, found.flip_text) == ({"age": 31}, "age from 24 to 31 → good")
    assert loans().explain(row, lang="zh")["flip_text"][0] == "age 由 24 改为 31 → good"


@pytest.mark.parametrize("most_cells", [2, 100])
def test_an_unseen_category_is_shown_as_the_row_has_it(most_cells, monkeypatch):
    monkeypatch.setattr(reasons, "MOST_CELLS", most_cells)
    table = loans().explain(pd.DataFrame({"home": [None, "boat", "a\x1b"], "age": 24}))
    own = ["missing", "boat [unseen]", '"a\\x1b" [unseen]']
    for text, word in zip(table["reasons"], own, strict=True):
        assert f"or missing (is {word})" in text


def test_a_blank_is_not_called_missing_twice():
    model = DecisionTreeClassifier().fit({"home": ["r", "o", None, None]}, list("aabb"))
    blank, unseen = model.explain({"home": [None, "boat"]})["reasons"]
    assert "home is missing +" in blank
    assert "home is missing (is boat [unseen]) +" in unseen


def test_an_unseen_category_that_is_spread_or_flipped_is_named():
    model = C45Classifier().fit(pd.DataFrame({"home": list("rrroooo")}), list("bbbgggg"))
    (found,) = model.explain(pd.DataFrame({"home": ["boat"]})).itertuples()
    assert "home is boat [unseen], so every branch counts" in found.reasons
    assert found.flip_text == "home from boat [unseen] to r → b"


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("ends", [(30, 31), (0.123441, 0.123562), (0.1, 0.3), (0.05, 0.15)])
def test_a_reason_never_contradicts_the_rows_own_value(ends, dtype):
    model = DecisionTreeClassifier().fit(np.array(ends)[:, None], [0, 1])
    at = model.tree_.threshold[0]
    values = [*np.linspace(*ends, 243), at, np.nextafter(at, 99), np.nextafter(at, 0)]
    for text in model.explain(np.array(values, dtype)[:, None])["reasons"]:
        sign, threshold, own = re.search(r"x0 (<=|>) (\S+) \(is (\S+)\)", text).groups()
        assert (float(own) <= float(threshold)) == (sign == "<="), text


def test_a_spread_blank_is_named_as_such():
    X = pd.DataFrame({"x": [1.0] * 6 + [2.0] * 4})
    model = C45Classifier().fit(X, list("aaaaaabbbb"))
    (found,) = model.explain(pd.DataFrame({"x": [np.nan]})).itertuples()
    assert found.reasons == "a 60% → 60%: x is missing, so every branch counts +0.0 pts"
    assert found.flip == {"x": 2}


def test_a_single_leaf_has_no_flip():
    (found,) = DecisionTreeClassifier().fit([[1]], ["a"]).explain([[2]]).itertuples()
    assert (found.reasons, found.flip) == ("a 100% → 100%", None)


def test_a_very_deep_path_is_one_merged_condition():
    X = np.arange(5001.0)[:, None]
    (found,) = DecisionTreeClassifier().fit(X, X[:, 0] % 2).explain(X[[2500]]).itertuples()
    assert found.reasons.endswith(": 2499 < x0 <= 2500 (is 2500) +50.0 pts")
    assert found.flip in ({0: 2499}, {0: 2501})


def test_sparse_rows_and_small_batches_give_the_same_table(monkeypatch):
    X = sparse.random_array((60, 8), density=0.4, rng=0, format="csr")
    model = DecisionTreeClassifier().fit(X.toarray(), np.arange(60) % 2)
    whole = model.explain(X.toarray())
    monkeypatch.setattr(reasons, "MOST_CELLS", 200)
    pd.testing.assert_frame_equal(model.explain(X), whole)


def test_each_output_is_explained():
    X, y = [[0], [1], [2]], pd.DataFrame({"p": [1.0, 1, 4], "q": [0.0, 3, 3]})
    (found,) = DecisionTreeRegressor().fit(X, y).explain([[0]]).itertuples()
    assert (found.flip_p, found.flip_q) == ({0: 2}, {0: 1})
    assert found.reasons_q == "2 → 0: x0 <= 0 (is 0) -2"
