"""Tallying few-valued features gives the tree that sorting them gives."""

from dataclasses import replace

import numpy as np
import pytest

from hornbeam.growth import binning, crew, economy, styles
from hornbeam.growth import grow as growing
from hornbeam.growth.candidates import examine
from hornbeam.growth.settings import UNLIMITED, Settings
from hornbeam.tree.schema import Feature
from tests.growth.reference import WEIGHTS, assert_same_tree, numeric_sample, random_sample


@pytest.fixture
def check(monkeypatch):
    """Compares the sorted tree with one that tallies every feature that it can."""

    def check(sample, settings, counted_above=np.inf, tallied=slice(None), **options):
        with monkeypatch.context() as patch:
            patch.setattr(growing, "_LARGE_TABLE", 0)
            patch.setattr(
                economy, "few_valued", lambda plan, _: np.arange(plan.n_features)[tallied]
            )
            patch.setattr(economy, "root_is_counted", lambda *_: counted_above < np.inf)
            patch.setattr(economy, "counting_pays", lambda *about: about[2] >= counted_above)
            tree = growing.grow(sample, settings, **options)
        assert_same_tree(tree, growing.grow(sample, replace(settings, n_jobs=1), **options))

    return check


def table(rng, n_rows, criterion="gini"):
    most_levels = int(rng.choice([0, 2, 6, 20, 400]))
    return random_sample(
        rng,
        criterion,
        n_rows,
        most_levels=most_levels,
        weights=rng.choice(["none", "none", *WEIGHTS]),
    )


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "poisson"])
def test_tallies_give_the_sorted_tree(criterion, check, monkeypatch):
    twig_rows = economy.twig_rows
    for seed in range(150):
        rng = np.random.default_rng(seed)
        settings = Settings(
            criterion=criterion,
            max_leaves=int(rng.choice([UNLIMITED, UNLIMITED, 40])),
            min_rows_leaf=int(rng.choice([1, 1, 5, 60])),
            min_weight_leaf=float(rng.choice([0, 0, 7.5])),
            level_penalty=float(rng.choice([0, 1])),
        )
        most = (1, 999)[seed % 2]
        monkeypatch.setattr(
            economy, "twig_rows", lambda *job, most=most: min(twig_rows(*job), most)
        )
        sample = table(rng, int(rng.choice([30, 250, 2000])), criterion)
        check(sample, settings, rng.choice([np.inf, 200]), slice(seed % 3 // 2, None))


def test_a_fold_with_a_forced_root_gives_the_sorted_tree(check):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        sample, rows = table(rng, 300), np.flatnonzero(rng.random(300) < 0.8)
        for candidate in examine(sample, Settings(), rows).candidates.values():
            check(sample, Settings(), rows=rows, first=candidate.split)


def test_subtrees_given_to_other_threads_are_tallied_afresh(check, monkeypatch):
    monkeypatch.setattr(growing, "_CELLS_FOR_ONE_THREAD", 1)
    monkeypatch.setattr(crew, "_SHORT_STEP", 500)
    monkeypatch.setattr(crew, "_WORTH_A_THREAD", 50)
    for seed in range(12):
        check(table(np.random.default_rng(seed), 3000), Settings(n_jobs=2 + seed % 5))


def test_odd_values_and_the_most_that_a_byte_holds(check):
    rng, most = np.random.default_rng(0), np.finfo(float).max
    pools = [[-most, 0, most], [np.nan], [7], [-5e-324, 0, 5e-324], [-0.0, 0.0, 1], [-1, -0.0, 0.0]]
    pools += [[np.nan, -np.nan, 1], *(2.0**52 + np.arange(n) for n in (254, 255, 256, 257))]
    X = np.column_stack([rng.permutation(np.resize(pool, 3000)) for pool in pools])
    check(numeric_sample(X, rng.integers(0, 3, 3000)), Settings())


@pytest.mark.parametrize("targets", ["plain", "whole", "offset", "outliers"])
def test_inherited_sums_of_numbers_decide_no_tie(targets, check, monkeypatch):
    monkeypatch.setattr(growing, "_CELLS_FOR_ONE_THREAD", 1)
    monkeypatch.setattr(crew, "_SHORT_STEP", 5000)
    monkeypatch.setattr(crew, "_WORTH_A_THREAD", 50)
    for seed in range(12):
        rng = np.random.default_rng(seed)
        monkeypatch.setattr(styles, "_MOST_SHELVED", int(rng.choice([1, 300, 10_000])))
        X = rng.poisson(rng.uniform(0.05, 2, 6), (4000, 6)) * 1.0
        X[rng.random(4000) < 0.1, 0] = np.nan
        y = np.nansum(X[:, :4] * rng.normal(size=4), axis=1) + rng.normal(size=4000)
        outliers = 10.0 ** rng.integers(3, 14, 4000) * (rng.random(4000) < 0.002)
        y = {"plain": y, "whole": y.round(), "offset": y + 1e9, "outliers": y + outliers}[targets]
        mirrors = [-X[:, ::-1], X[:, :3] > 0, X[:, 1] + rng.random(4000) / 2]
        settings = Settings(criterion="squared_error", n_jobs=1 + seed % 3)
        check(numeric_sample(np.column_stack([X, *mirrors]), y), settings)


def test_a_feature_that_is_constant_in_a_subtree_is_not_taken_for_another(check):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=3000), np.ones(3000), rng.integers(0, 3, 3000)])
    sample = numeric_sample(X, rng.integers(0, 2, 3000))
    sample.columns.features = [
        Feature("x0"),
        Feature("x1", "categorical", ("a", "b")),
        Feature("x2"),
    ]
    check(sample, Settings(), tallied=[1, 2])


def test_features_beyond_the_room_for_bins_are_sorted(check, monkeypatch):
    rng = np.random.default_rng(0)
    sample = numeric_sample(rng.integers(0, 250, (800, 300)) * 1.0, rng.integers(0, 2, 800))
    check(sample, Settings())
    monkeypatch.setattr(binning, "_MOST_COUNTS", 2)
    check(sample, Settings(max_depth=3))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_a_large_survey_is_tallied_and_gives_the_sorted_tree(criterion, monkeypatch):
    rng, settings = np.random.default_rng(0), Settings(criterion=criterion)
    X = rng.integers(1, 6, (80_000, 6)).astype(np.float32) / 10
    sample = numeric_sample(X, np.digitize(X[:, 0] + X[:, 1] * rng.random(len(X)), [0.3, 0.6]))
    assert len(economy.few_valued(growing.plan_for(sample, settings, None)[0], sample)) == 6
    tallied = growing.grow(sample, settings)
    monkeypatch.setattr(growing, "_LARGE_TABLE", np.inf)
    assert_same_tree(tallied, growing.grow(sample, settings))
