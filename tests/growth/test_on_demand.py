"""Listing only the features that a node draws gives the tree that keeping every list gives."""

from dataclasses import replace

import numpy as np
import pytest

from hornbeam.growth import crew, economy
from hornbeam.growth import grow as growing
from hornbeam.growth.settings import UNLIMITED, Sample, Settings
from hornbeam.tree.columns import checked_columns
from hornbeam.tree.schema import Feature
from tests.growth.reference import assert_same_tree, random_sample


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_lists_on_demand_give_the_sorted_tree(criterion, monkeypatch):
    monkeypatch.setattr(growing, "_CELLS_FOR_ONE_THREAD", 1)
    monkeypatch.setattr(crew, "_SHORT_STEP", 500)
    monkeypatch.setattr(crew, "_WORTH_A_THREAD", 50)
    for seed in range(120):
        rng = np.random.default_rng(seed)
        n_outputs = int(rng.choice([1, 1, 2]))
        sample = random_sample(rng, criterion, int(rng.choice([30, 900])), n_outputs=n_outputs)
        features = sample.columns.features
        settings = Settings(
            criterion=criterion,
            max_features=int(rng.integers(1, len(features))),
            max_leaves=int(rng.choice([UNLIMITED, UNLIMITED, 40])),
            min_rows_leaf=int(rng.choice([1, 1, 9])),
            random_cuts=bool(seed % 2),
            seed=seed,
            n_jobs=1,
        )
        if n_outputs == 1 and max(sample.n_classes, default=2) == 2 and seed % 3 == 0:
            settings = replace(settings, monotone=tuple(int(not f.levels) for f in features))
        with monkeypatch.context() as patch:
            patch.setattr(growing, "_LARGE_TABLE", 0)
            patch.setattr(economy, "lists_on_demand", economy.can_list_on_demand)
            on_demand = growing.grow(sample, replace(settings, n_jobs=1 + seed % 3))
        assert_same_tree(on_demand, growing.grow(sample, settings))


def test_a_wide_table_is_listed_on_demand_and_gives_the_sorted_tree(monkeypatch):
    rng, settings = np.random.default_rng(0), Settings(max_features=3)
    X = rng.normal(size=(2000, 200)).astype(np.float32)
    columns = checked_columns(X, [Feature(f"x{j}") for j in range(200)])
    sample = Sample(columns, rng.integers(0, 2, (1, len(X)), np.int32), (2,))
    assert economy.lists_on_demand(growing.plan_for(sample, settings, None)[0], sample)
    on_demand = growing.grow(sample, settings)
    monkeypatch.setattr(growing, "_LARGE_TABLE", np.inf)
    assert_same_tree(on_demand, growing.grow(sample, settings))
