"""Passing over a column's usual value gives the tree that reading every cell gives."""

import numpy as np
import pytest

from hornbeam.growth import economy, workspace
from hornbeam.growth import grow as growing
from hornbeam.growth.settings import Settings
from tests.growth.reference import LAYOUTS, assert_same_tree, laid_out, numeric_sample


def mostly_usual(rng, n_rows, n_columns):
    """The usual value may be the least, the greatest or neither, and may be the only one."""
    X = rng.normal(size=(n_rows, n_columns))
    X[:, ::2] = X[:, ::2].round()
    X[rng.random(X.shape) < rng.choice([0, 0, 0.05], n_columns)] = np.nan
    usual = rng.choice([0, -0.0, -9, 9, 0.25], n_columns)
    X = np.where(rng.random(X.shape) < rng.choice([0, 0.5, 0.8, 0.99, 1], n_columns), usual, X)
    score = np.nansum(X[:, :6].clip(-1, 1), axis=1) + rng.normal(size=n_rows)
    return numeric_sample(
        X, np.digitize(score, np.quantile(score, rng.choice([[0.5] * 2, [0.3, 0.7]])))
    )


@pytest.mark.parametrize("tallied", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_marks_lose_no_cell(layout, tallied, monkeypatch):
    for seed in range(12):
        rng, settings = np.random.default_rng(seed), Settings(n_jobs=1 + seed % 3)
        n_rows = int(rng.choice([330, 640, 1100]))
        sample = mostly_usual(rng, n_rows, int(rng.choice([3, 70, 150])))
        sample = laid_out(sample, layout, rng.choice(["float32", "float64"]))
        rows = np.flatnonzero(rng.random(n_rows) < rng.choice([0.9, 0.995, 1]))
        with monkeypatch.context() as patch:
            if tallied:
                patch.setattr(growing, "_LARGE_TABLE", 0)
                patch.setattr(economy, "root_is_counted", lambda *_: False)
                patch.setattr(economy, "few_valued", lambda plan, _: np.arange(plan.n_features))
            marked = growing.grow(sample, settings, rows)
        with monkeypatch.context() as patch:
            patch.setattr(workspace, "_FEW_ROWS", np.inf)
            assert_same_tree(marked, growing.grow(sample, settings, rows))


def test_a_mostly_zero_table_takes_room_for_its_other_cells_alone():
    rng = np.random.default_rng(0)
    X = (rng.random((5000, 40)) < 0.02) * rng.normal(size=(5000, 40))
    sample = numeric_sample(X, rng.integers(0, 2, 5000))
    plan, rows = growing.plan_for(sample, Settings(), None)
    root, piece, team = growing.new_root(), growing.Piece(), growing.Team(1)
    lists = workspace.Workspace.of_rows(plan, sample, rows, root, piece, team).lists
    assert len(lists.values) == lists.entries.shape[1] == np.count_nonzero(X)
