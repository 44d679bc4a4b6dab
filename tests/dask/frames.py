"""Tables for the cluster's tests, and the fit in memory that each must equal."""

from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
from sklearn.base import clone

import hornbeam
from tests.growth.reference import assert_same_tree


def events(n_rows=4000, seed=0, regression=False):
    """Every kind of column, most with blanks."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "amount": rng.lognormal(size=n_rows),
            "visits": rng.poisson(3, n_rows),
            "shop": rng.choice(list("abcdefg"), n_rows),
            "member": rng.random(n_rows) < 0.3,
            "when": pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 10**13, n_rows)),
        }
    )
    score = np.log(frame.amount) + frame.shop.isin(["b", "e"]) - 0.2 * frame.visits * frame.member
    score += (frame.when.dt.hour == 1) + 0.5 * rng.normal(size=n_rows)
    for name in ("amount", "shop", "when"):
        frame[name] = frame[name].mask(rng.random(n_rows) < 0.1)
    labels = np.array(["low", "mid", "high"])[np.digitize(score, [0, 1])]
    return frame.assign(y=score if regression else labels)


def cut(frame, *edges):
    """A Dask frame whose partitions part at these rows; by default uneven, with empty ones."""
    edges = edges or (0, 7, len(frame) // 3, len(frame) // 3)
    parts = [frame[start:stop] for start, stop in pairwise([0, *edges, len(frame)])]
    return dd.from_map(lambda place: parts[place], range(len(parts)), meta=frame[:0])


def assert_as_in_memory(estimator, frame, client, *edges, weight=None):
    X = frame.drop(columns=["y", weight] if weight else "y")
    local = clone(estimator).fit(X, frame.y, frame[weight] if weight else None)
    spread = hornbeam.dask.fit(estimator, cut(frame, *edges), "y", client, sample_weight=weight)
    assert spread.model_.schema.features == local.model_.schema.features
    assert_same_tree(spread.tree_, local.tree_)
    if hasattr(local, "classes_"):
        np.testing.assert_array_equal(spread.classes_, local.classes_, strict=True)
    return spread
