"""The tree does not depend on the number of threads, or on which phase searched a node."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import entr

from hornbeam import threads
from hornbeam.growth import crew, economy, shard
from hornbeam.growth import grow as growing
from hornbeam.growth.candidates import examine
from hornbeam.growth.settings import Sample, Settings
from hornbeam.tree.columns import checked_columns
from hornbeam.tree.routing import apply
from hornbeam.tree.schema import Feature
from tests.growth.reference import assert_same_tree, numeric_sample, random_sample

COUNTED = ["gini", "entropy", "squared_error", "poisson"]


@pytest.fixture
def grow_counting(monkeypatch):
    """Grows a tree, counting at every node of at least `least_rows` rows.

    From depth `refine_at` on, it counts in finer buckets.
    """

    def grow(sample, settings, least_rows, refine_at=None, **options):
        with monkeypatch.context() as patch:
            patch.setattr(growing, "_LARGE_TABLE", 0)
            patch.setattr(economy, "root_is_counted", lambda *_: True)
            patch.setattr(economy, "counting_pays", lambda *about: about[2] >= least_rows)
            patch.setattr(economy, "finer_buckets", lambda *about: 1024 * (about[4] == refine_at))
            patch.setattr(economy, "few_valued", lambda *_: np.arange(0))
            patch.setattr(shard, "_CELLS_AT_ONCE", 1)
            tree = growing.grow(sample, settings, **options)
        assert "coding" in sample.prepared
        return tree

    return grow


@pytest.mark.parametrize("criterion", COUNTED)
def test_counts_give_the_tree_that_sorted_lists_give(criterion, grow_counting):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        sample = random_sample(rng, criterion, 3000, most_levels=int(rng.choice([0, 6, 20, 400])))
        settings = Settings(
            criterion=criterion,
            max_depth=7,
            min_rows_leaf=int(rng.choice([1, 1, 5, 200])),
            level_penalty=float(rng.choice([0, 1])),
        )
        counted = grow_counting(sample, settings, int(rng.choice([20, 500])), seed % 6)
        assert_same_tree(counted, growing.grow(sample, settings))


@pytest.mark.parametrize("criterion", ["gini", "squared_error"])
def test_best_first_growth_is_the_same_in_both_phases(criterion, grow_counting):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        sample = random_sample(rng, criterion, 2000)
        limits = {"max_leaves": [2, 9, 60, 300, 3000], "max_depth": [5, 99, 99]}
        settings = Settings(criterion=criterion, **{k: int(rng.choice(limits[k])) for k in limits})
        counted = grow_counting(sample, settings, int(rng.choice([20, 400])), seed % 4)
        assert_same_tree(counted, growing.grow(sample, settings))


def test_a_fold_with_a_forced_root_is_the_same_in_both_phases(grow_counting):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        sample, settings = random_sample(rng, "gini", 2000), Settings(max_depth=4)
        rows = np.flatnonzero(rng.random(2000) < 0.8)
        for candidate in examine(sample, settings, rows).candidates.values():
            options = {"rows": rows, "first": candidate.split}
            counted = grow_counting(sample, settings, 100, **options)
            assert_same_tree(counted, growing.grow(sample, settings, **options))


@pytest.mark.parametrize(
    "options",
    [{}, {"algorithm": "c45"}, {"max_features": 1}, {"random_cuts": True}, {"max_leaves": 50}],
)
def test_threads_do_not_change_a_bit(options, monkeypatch, grow_counting):
    monkeypatch.setattr(growing, "_CELLS_FOR_ONE_THREAD", 1)
    monkeypatch.setattr(threads, "_LEAST_SHARE", 100)
    monkeypatch.setattr(crew, "_SHORT_STEP", 500)
    monkeypatch.setattr(crew, "STEP", 12_000)
    monkeypatch.setattr(crew, "_WORTH_A_THREAD", 50)
    for seed in range(6):
        sample = random_sample(np.random.default_rng(seed), "gini", 4000)
        settings = Settings(max_depth=12, **options)
        counts = not set(options) - {"max_leaves"}
        grow = (lambda *job: grow_counting(*job, 600)) if counts else growing.grow
        alone, *others = (grow(sample, replace(settings, n_jobs=n)) for n in (1, 2, 7))
        for other in others:
            assert_same_tree(alone, other)
            np.testing.assert_array_equal(alone.value, other.value)


@pytest.mark.filterwarnings("error")
def test_the_extremes_of_floating_point_are_bucketed_exactly(grow_counting):
    rng, most = np.random.default_rng(0), np.finfo(float).max
    pools = [
        [-most, 0, most],
        [np.nan],
        [-5e-324, 0, 5e-324],
        [-0.0, 0.0, 1],
        2.0**53 + np.arange(600),
    ]
    X = np.column_stack([rng.choice(pool, 3000) for pool in pools])
    columns = checked_columns(X, [Feature(f"x{j}") for j in range(len(pools))])
    sample = Sample(columns, rng.integers(0, 2, (1, 3000), np.int32), (2,))
    assert_same_tree(grow_counting(sample, Settings(), 100), growing.grow(sample, Settings()))


def test_noise_is_counted_in_finer_buckets_and_gives_the_sorted_tree(monkeypatch):
    rng, chosen, choose = np.random.default_rng(0), [], economy.finer_buckets
    X, settings = rng.normal(size=(100_000, 6)), Settings(max_depth=5)
    columns = checked_columns(X, [Feature(f"x{j}") for j in range(6)])
    sample = Sample(columns, rng.integers(0, 2, (1, len(X)), np.int32), (2,))
    monkeypatch.setattr(
        economy, "finer_buckets", lambda *a: chosen.append(choose(*a)) or chosen[-1]
    )
    counted = growing.grow(sample, settings)
    assert any(chosen)
    monkeypatch.setattr(economy, "root_is_counted", lambda *_: False)
    assert_same_tree(counted, growing.grow(sample, settings))


@pytest.mark.parametrize("criterion", ["gini", "squared_error"])
def test_screening_passes_over_no_winner(criterion):
    """`examine` searches every feature in full, where growth first rules most of them out."""
    for seed in range(50):
        rng = np.random.default_rng(seed)
        sample = random_sample(rng, criterion, int(rng.choice([60, 300, 1500])))
        settings = Settings(
            criterion=criterion, max_depth=4, min_rows_leaf=int(rng.choice([1, 20]))
        )
        tree = growing.grow(sample, settings)
        leaves = apply(tree, sample.columns)
        for node in np.flatnonzero(~tree.is_leaf):
            rows = np.flatnonzero((node <= leaves) & (leaves < tree.subtree_end[node]))
            verdict = examine(sample, settings, rows)
            split = verdict.candidates[verdict.chosen].split
            found = tree.feature[node], tree.threshold[node]
            np.testing.assert_equal(found, (split.feature, split.threshold))


def test_leaping_over_rows_passes_over_no_winner():
    """Only rows of weight 1 are leapt over, and a repeated row is one of greater weight."""
    for seed in range(40):
        rng, settings = np.random.default_rng(seed), Settings(max_depth=4)
        X = rng.normal(size=(1500, 5)).clip(min=rng.choice([-9, 0.5], 5))
        score = X @ rng.random(5) + rng.choice([0.1, 1, 30]) * rng.normal(size=1500)
        y = np.digitize(score, np.quantile(score, np.sort(rng.random(rng.choice([2, 9])))))
        times = rng.choice([1, 1, 1, 2], 1500)
        repeated = growing.grow(numeric_sample(X.repeat(times, 0), y.repeat(times)), settings)
        weighted = growing.grow(replace(numeric_sample(X, y), weights=times * 1.0), settings)
        for name in ("feature", "threshold", "counts"):
            np.testing.assert_array_equal(getattr(repeated, name), getattr(weighted, name))


@pytest.mark.parametrize("spread", [0, 1, 12])
def test_the_bound_on_entropy_passes_over_no_winner(spread):
    """Against the loss at every cut, from running sums in both directions."""
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=1200).clip(min=rng.choice([-9, 0.3]))
        score = x + rng.choice([0.05, 1, 30]) * rng.normal(size=len(x))
        y = np.digitize(score, np.quantile(score, np.sort(rng.random(rng.choice([2, 4, 20])))))
        weights, order = np.exp(spread * rng.normal(size=len(x))), x.argsort()
        by_class = (weights[:, None] * np.eye(y.max() + 1)[y])[order]
        sides = by_class.cumsum(0)[:-1], by_class[::-1].cumsum(0)[-2::-1]
        losses = sum(entr(side).sum(1) - entr(side.sum(1)) for side in sides)
        sample = replace(numeric_sample(x[:, None], y), weights=weights)
        tree = growing.grow(sample, Settings(criterion="entropy", max_depth=1))
        found = losses[(x <= tree.threshold[0]).sum() - 1]
        assert found - losses[np.diff(x[order]) > 0].min() < 1e-10 * weights.sum()


def test_counting_in_windows_of_rows_gives_the_sorted_tree(monkeypatch, grow_counting):
    monkeypatch.setattr(shard, "_WINDOW", 300)
    for seed in range(10):
        sample = random_sample(np.random.default_rng(seed), "gini", 3000, weights="none")
        settings = Settings(max_depth=6)
        counted = grow_counting(sample, settings, 100, seed % 4)
        assert_same_tree(counted, growing.grow(sample, settings))
