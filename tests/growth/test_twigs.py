"""Searching a regression tree's smallest nodes as twigs gives the tree that sorted lists give."""

from dataclasses import replace

import numpy as np
import pytest

from hornbeam.growth import economy
from hornbeam.growth import grow as growing
from hornbeam.growth.settings import UNLIMITED, Settings
from tests.growth.reference import (
    LAYOUTS,
    assert_same_tree,
    laid_out,
    numeric_sample,
    random_sample,
)


@pytest.fixture
def check(monkeypatch):
    def check(sample, settings, twig_rows, **options):
        with monkeypatch.context() as patch:
            patch.setattr(growing, "_LARGE_TABLE", 0)
            patch.setattr(economy, "few_valued", lambda *_: np.arange(0))
            patch.setattr(economy, "root_is_counted", lambda *_: False)
            patch.setattr(economy, "twig_rows", lambda *_: twig_rows)
            twigged = growing.grow(sample, settings, **options)
        assert_same_tree(twigged, growing.grow(sample, settings, **options))

    return check


@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
def test_twigs_give_the_sorted_tree(criterion, check):
    for seed in range(200):
        rng = np.random.default_rng(seed)
        shape = {
            "n_columns": rng.choice([1, 3, 8, 9, 21]),
            "most_levels": rng.choice([0, 2, 6, 40]),
        }
        sample = random_sample(rng, criterion, int(rng.choice([20, 300])), **shape)
        settings = Settings(
            criterion=criterion,
            max_leaves=int(rng.choice([UNLIMITED, UNLIMITED, 60])),
            min_rows_leaf=int(rng.choice([1, 1, 3])),
            min_weight_leaf=float(rng.choice([0, 0, 2.5])),
            min_gain=float(rng.choice([0, 0, 0.3])),
            level_penalty=float(rng.choice([0, 1])),
        )
        check(sample, settings, int(rng.choice([2, 24, 128])))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_twigs_read_a_fold_in_any_layout(layout, dtype, check):
    for seed in range(6):
        rng, settings = np.random.default_rng(seed), Settings(criterion="squared_error")
        sample = random_sample(rng, "squared_error", 200, n_columns=19, most_levels=seed % 2 * 4)
        rows = np.flatnonzero(rng.random(200) < 0.8)
        check(laid_out(sample, layout, dtype), settings, 24, rows=rows)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_poisson_twigs_keep_their_precision(scale, check):
    rng, settings = np.random.default_rng(0), Settings(criterion="poisson")
    X = rng.integers(0, 6, (500, 10)) * 1.0
    for y in (rng.lognormal(0, 3, 500), 1 + 1e-7 * rng.random(500), rng.poisson(0.3, 500)):
        check(numeric_sample(X, scale * y * 1.0), settings, 128)


def test_odd_values_are_cut_as_in_lists(check):
    rng, most = np.random.default_rng(0), np.finfo(float).max
    pools = [[-most, 0, most], [np.nan], [7], [-5e-324, 0, 5e-324], [-0.0, 0.0, 1], [np.nan, most]]
    X = np.column_stack([rng.choice(pool, 400) for pool in pools])
    check(numeric_sample(X, rng.normal(size=400)), Settings(criterion="squared_error"), 64)


def test_a_large_table_has_twigs_on_any_number_of_threads(monkeypatch):
    rng, settings = np.random.default_rng(0), Settings(criterion="squared_error", n_jobs=1)
    X = rng.integers(1, 6, (14_000, 20)).astype(np.float32)
    sample = numeric_sample(X, X[:, 0] * X[:, 1] + rng.normal(size=len(X)))
    assert economy.twig_rows(growing.plan_for(sample, settings, None)[0], sample)
    trees = [growing.grow(sample, replace(settings, n_jobs=n)) for n in (1, 5)]
    np.testing.assert_array_equal(trees[0].value, trees[1].value)
    monkeypatch.setattr(growing, "_LARGE_TABLE", np.inf)
    for tree in trees:
        assert_same_tree(tree, growing.grow(sample, settings))
