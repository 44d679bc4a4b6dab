"""Every node's split is as good as the best that a brute-force search finds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csc_array

from hornbeam.growth.candidates import examine
from hornbeam.growth.grow import grow
from hornbeam.growth.settings import Sample, Settings
from hornbeam.tree.columns import checked_columns
from hornbeam.tree.routing import apply
from hornbeam.tree.schema import Feature
from tests.growth.reference import assert_same_tree, least_loss, loss, random_sample

CRITERIA = ["gini", "entropy", "squared_error", "poisson", "absolute_error"]


def assert_exact(sample, settings):
    tree = grow(sample, settings)
    leaves, weights = apply(tree, sample.columns), sample.weights_of(np.arange(sample.n_rows))
    losses = tree.impurity * tree.weighted_n_node_samples * len(sample.targets)
    for node in range(tree.node_count):
        rows = np.flatnonzero((node <= leaves) & (leaves < tree.subtree_end[node]) & (weights > 0))
        own = loss(settings.criterion, sample.targets[:, rows], weights[rows])
        close = 1e-9 * (own + weights[rows].sum())
        assert tree.n_node_samples[node] == len(rows)
        assert losses[node] == pytest.approx(own, abs=close)
        if not tree.is_leaf[node]:
            best = least_loss(sample, settings, rows)
            assert losses[tree.children(node)].sum() == pytest.approx(best, abs=close)
        elif own > close and tree.depth[node] < settings.max_depth:
            assert least_loss(sample, settings, rows) == np.inf


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("n_outputs", [1, 2])
def test_every_split_equals_brute_force(criterion, n_outputs):
    for seed in range(30 // n_outputs):
        rng = np.random.default_rng(seed)
        sample = random_sample(rng, criterion, int(rng.integers(5, 50)), n_outputs=n_outputs)
        whole = sample.weights_of(np.arange(sample.n_rows)).sum()
        settings = Settings(
            criterion=criterion,
            max_depth=5,
            min_rows_leaf=int(rng.choice([1, 1, 3, 7])),
            min_weight_leaf=float(rng.choice([0, 0, 0.1003 * whole])),
        )
        assert_exact(sample, settings)


def one_category(rng, n_levels, n_classes, n_rows):
    codes = np.append(np.arange(n_levels), rng.integers(0, n_levels, n_rows - n_levels))
    shares = rng.dirichlet(np.ones(n_classes), n_levels)
    y = np.array([[rng.choice(n_classes, p=shares[code]) for code in codes]], np.int32)
    feature = Feature("level", "categorical", tuple(range(n_levels)))
    return Sample(checked_columns(codes[:, None] * 1.0, [feature]), y, (n_classes,))


@pytest.mark.parametrize(("n_levels", "n_classes", "leaf"), [(12, 4, 1), (12, 2, 38), (13, 2, 1)])
def test_subsets_are_exact_to_twelve_levels_and_beyond_for_two_classes(n_levels, n_classes, leaf):
    for seed in range(2):
        sample = one_category(np.random.default_rng(seed), n_levels, n_classes, 80)
        assert_exact(sample, Settings(max_depth=1, min_rows_leaf=leaf))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("leaf", [1, 4])
def test_levels_of_one_class_are_merged_without_loss(criterion, leaf):
    for seed in range(8):
        sample = one_category(np.random.default_rng(seed), 9, 4, 14)
        assert_exact(sample, Settings(criterion=criterion, max_depth=2, min_rows_leaf=leaf))


def test_many_levels_of_one_row_each_are_parted_by_class():
    sample = one_category(np.random.default_rng(0), 60, 5, 60)
    tree, sizes = grow(sample, Settings()), np.bincount(sample.targets[0])
    assert sorted(tree.n_node_samples[tree.leaves]) == sorted(sizes)


def test_the_heuristic_for_many_levels_and_classes_comes_close():
    for seed in range(2):
        sample = one_category(np.random.default_rng(seed), 13, 4, 200)
        rows, settings = np.arange(200), Settings(max_depth=1)
        most = loss("gini", sample.targets, np.ones(200)) - least_loss(sample, settings, rows)
        assert grow(sample, settings).impurity_decrease[0] >= 0.95 * most


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("random_cuts", [False, True])
def test_sparse_input_gives_the_dense_tree(criterion, random_cuts):
    for seed in range(15):
        sample = random_sample(np.random.default_rng(seed), criterion, 300)
        sparse = checked_columns(csc_array(sample.columns.store), sample.columns.features)
        settings = Settings(criterion=criterion, random_cuts=random_cuts, seed=seed)
        tree = grow(sample, settings)
        assert_same_tree(tree, grow(replace(sample, columns=sparse), settings))
        np.testing.assert_array_equal(apply(tree, sparse), apply(tree, sample.columns))


@pytest.mark.parametrize("options", [{"random_cuts": True}, {"max_features": 1}])
def test_random_trees_follow_the_seed_and_route_their_own_rows(options):
    for seed in range(15):
        sample = random_sample(np.random.default_rng(seed), "gini", 200, weights="none", noise=1)
        tree, again, other = (grow(sample, Settings(seed=s, **options)) for s in (1, 1, 2))
        assert_same_tree(tree, again)
        assert tree.node_count < 9 or tree.n_node_samples.tolist() != other.n_node_samples.tolist()
        reached = np.bincount(apply(tree, sample.columns), minlength=tree.node_count)
        np.testing.assert_array_equal(reached[tree.leaves], tree.n_node_samples[tree.leaves])


@pytest.mark.parametrize("criterion", CRITERIA)
def test_whole_weights_equal_repeated_rows(criterion):
    for seed in range(10):
        sample = random_sample(np.random.default_rng(seed), criterion, 60, weights="whole")
        rows = np.repeat(np.arange(60), sample.weights.astype(int))
        repeated = Sample(sample.columns.take(rows), sample.targets.take(rows, 1), sample.n_classes)
        weighted, plain = (grow(s, Settings(criterion=criterion)) for s in (sample, repeated))
        np.testing.assert_array_equal(weighted.threshold, plain.threshold)
        np.testing.assert_allclose(weighted.value, plain.value, atol=1e-9)


@pytest.mark.parametrize("criterion", ["squared_error", "poisson", "absolute_error"])
@pytest.mark.parametrize(("base", "step"), [(0, 1e-9), (1e9, 1e-3)])
def test_tiny_steps_in_the_target_are_found(criterion, base, step):
    x = np.arange(90.0)
    y = base + step * (1 + x // 30)
    sample = Sample(checked_columns(x[:, None], [Feature("x")]), y[None, :])
    tree = grow(sample, Settings(criterion=criterion))
    assert sorted(tree.threshold[~tree.is_leaf]) == [29.5, 59.5]
    np.testing.assert_array_equal(tree.value[apply(tree, sample.columns), 0, 0], y)


def test_ties_go_to_the_earliest_column_then_the_lowest_threshold():
    x = np.arange(8.0)
    columns = checked_columns(np.column_stack([x, -x, x]), [Feature(name) for name in "abc"])
    y = np.array([[0, 0, 1, 1, 1, 1, 0, 0]], np.int32)
    for weights in (None, np.array([1, 7, 3, 9, 9, 3, 7, 1]) / 10):
        tree = grow(Sample(columns, y, (2,), weights), Settings(max_depth=1))
        assert (tree.feature[0], tree.threshold[0]) == (0, 1.5)


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c45"])
def test_forcing_the_chosen_candidate_gives_the_greedy_tree(algorithm):
    for seed in range(20):
        sample = random_sample(np.random.default_rng(seed), "entropy", 150, noise=0.5)
        settings = Settings(algorithm=algorithm, criterion="entropy", max_depth=4)
        verdict, tree = examine(sample, settings), grow(sample, settings)
        assert (verdict.chosen is None) == (tree.node_count == 1)
        if verdict.chosen is not None:
            forced = grow(sample, settings, first=verdict.candidates[verdict.chosen].split)
            assert forced.forced.tolist() == [True] + [False] * (tree.node_count - 1)
            np.testing.assert_allclose(forced.counts, tree.counts)


def test_large_whole_weights_gain_as_much_as_their_halves_do():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        columns = checked_columns(rng.random((100_000, 2)), [Feature("a"), Feature("b")])
        y, weights = rng.integers(0, 3, (1, 100_000), np.int32), rng.choice([1, 999_999.0], 100_000)
        whole, halved = (
            grow(Sample(columns, y, (3,), w), Settings(max_depth=1)) for w in (weights, weights / 2)
        )
        assert whole.impurity_decrease[0] == pytest.approx(2 * halved.impurity_decrease[0], 1e-4)


@pytest.mark.parametrize("scale", [2.0**70, 2.0**-90])
def test_best_first_growth_ignores_the_unit_of_the_target(scale):
    sample = random_sample(np.random.default_rng(0), "squared_error", 500, noise=0.2)
    settings = Settings(criterion="squared_error", max_leaves=12)
    scaled = grow(replace(sample, targets=sample.targets * scale), settings)
    np.testing.assert_array_equal(scaled.threshold, grow(sample, settings).threshold)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("weighted", [False, True])
def test_long_runs_of_few_values_equal_brute_force(criterion, weighted):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        sample = random_sample(rng, criterion, 400, n_outputs=1 + seed % 2, weights="real")
        X = (sample.targets[0, :, None] > rng.choice(sample.targets[0], 3)) * 1.0
        X = (X + rng.integers(0, 3, X.shape)) * (rng.random(X.shape) < [1, 1, 0.3])
        X[rng.random(400) < 0.2, 0] = np.nan
        columns = checked_columns(X, [Feature(name) for name in "abc"])
        sample = replace(sample, columns=columns, weights=sample.weights if weighted else None)
        assert_exact(sample, Settings(criterion=criterion, max_depth=3, min_rows_leaf=1 + 9 * seed))
