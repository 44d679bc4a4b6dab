from itertools import product

import numpy as np
import pandas as pd
import pytest

from hornbeam import C45Classifier, DecisionTreeClassifier, ID3Classifier
from tests.explain.rule_reader import assert_rules_reproduce_apply
from tests.explain.tables import every_learner, fitted, mixed_table, with_flips
from tests.shared_data import load_table


def assert_flips_flip(model, X):
    table = model.explain(X)
    assert table["flip"].notna().all()
    after = model.predict(with_flips(X, table["flip"]))
    assert (after != table["prediction"]).all()
    if hasattr(model, "classes_"):
        assert table["flip_text"].str.rsplit(" → ").str[-1].tolist() == after.tolist()


@every_learner
@pytest.mark.parametrize("seed", range(2))
def test_applying_each_flip_changes_the_prediction(learner, seed):
    assert_flips_flip(fitted(learner, seed)[0], mixed_table(seed + 10, blanks=0.2)[0])


@pytest.mark.parametrize("name", ["credit_g", "titanic", "soybean", "watermelon_3_0"])
@pytest.mark.parametrize("model", [DecisionTreeClassifier(), C45Classifier()], ids=str)
def test_applying_each_flip_changes_the_prediction_on_public_tables(model, name):
    X, y = load_table(name)
    assert_flips_flip(model.fit(X, y), X.tail(300))


@pytest.mark.parametrize("scale", [1, 1e-6, 1e-8])
def test_flips_survive_being_written_into_a_float32_array(scale):
    rng = np.random.default_rng(0)
    X = (1 + rng.normal(size=(300, 3)) * scale * 100).astype(np.float32)
    model = DecisionTreeClassifier().fit(X, rng.integers(0, 2, 300))
    changed = X.copy()
    for row, flip in enumerate(model.explain(X)["flip"]):
        changed[row, list(flip)] = list(flip.values())
    assert (model.predict(changed) != model.predict(X)).all()


@pytest.mark.parametrize(
    "values",
    [
        *(pd.to_datetime(17 * 10**8 + np.arange(6), unit=u).as_unit(u) for u in ("s", "ms", "us")),
        pd.to_datetime(17 * 10**17 + np.arange(6)),
        pd.date_range("2024-03-28", periods=6, tz="Europe/Paris"),
        [-1.7e308, -1e308, 1e307, 1.1e308, 1.6e308, 1.7e308],
        np.arange(6) * 5e-324,
        1 + np.arange(6) * 2.0**-52,
        2**53 - 6 + np.arange(6),
        np.array([0, 1, 250, 251, 254, 255], np.uint8),
    ],
)
def test_rules_and_flips_hold_at_the_limit_of_a_columns_precision(values):
    X = pd.DataFrame({"x": values})
    model = DecisionTreeClassifier().fit(X, list("aabbaa"))
    assert_flips_flip(model, X)
    assert_rules_reproduce_apply(model, X)


def small_world(seed):
    """Every row that five small columns allow, and a noisy sample to learn from."""
    rng = np.random.default_rng(seed)
    world = pd.DataFrame(product(range(5), range(5), range(2), "abc", "pq"), columns=list("vwxyz"))
    X = world.sample(200, random_state=seed)
    score = X["v"] + X["w"] + 2 * X["x"] + (X["y"] == "b") * 2 + rng.normal(0, 0.7, 200)
    return world, X, score > 7.5


@pytest.mark.parametrize("learner", [DecisionTreeClassifier, ID3Classifier, C45Classifier])
@pytest.mark.parametrize("seed", range(3))
def test_no_flip_changes_fewer_columns_or_moves_its_one_column_less(learner, seed):
    world, X, y = small_world(seed)
    model = learner().fit(X, y)
    cells, answers = world.to_numpy(), model.predict(world)
    for row, flip in enumerate(model.explain(world)["flip"]):
        others = cells[answers != answers[row]]
        differs = others != cells[row]
        assert len(flip) == differs.sum(axis=1).min()
        (name, value), at = next(iter(flip.items())), list(world).index(next(iter(flip)))
        if len(flip) == 1 and name in "vw":
            rivals = others[(differs.sum(axis=1) == 1) & differs[:, at], at]
            assert abs(value - cells[row, at]) == abs(rivals - cells[row, at]).min()


@pytest.mark.parametrize("seed", range(3))
def test_a_row_with_spread_blanks_flips_on_one_column_whenever_it_can(seed):
    world, X, y = small_world(seed)
    model = C45Classifier().fit(X, y)
    rows = world.mask(np.random.default_rng(seed).random(world.shape) < 0.3)
    answers = model.predict(rows)
    single = [
        model.predict(rows.assign(**{name: value})) != answers
        for name in world
        for value in world[name].unique()
    ]
    np.testing.assert_array_equal(model.explain(rows)["flip"].map(len) == 1, np.any(single, axis=0))


def test_a_flip_can_be_to_leave_a_cell_blank():
    model = DecisionTreeClassifier().fit([[5], [5], [np.nan]], list("aab"))
    to_blank, to_value = model.explain([[5], [np.nan]])["flip"]
    assert np.isnan(to_blank[0])
    assert np.isfinite(to_value[0])
