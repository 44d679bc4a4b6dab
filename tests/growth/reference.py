"""A slow, obvious search for the best split, and random tables to try it on."""

from itertools import combinations

import numpy as np

from hornbeam.growth.settings import Sample
from hornbeam.tree.columns import checked_columns
from hornbeam.tree.schema import Feature


def loss(criterion, y, w):
    """Weight times impurity, summed over the outputs."""
    return sum(_loss(criterion, output, w) for output in y)


def _loss(criterion, y, w):
    if criterion in ("gini", "entropy"):
        p = np.bincount(y, w) / w.sum()
        p = p[p > 0]
        return w.sum() * ((p * (1 - p)).sum() if criterion == "gini" else -(p * np.log2(p)).sum())
    if criterion == "absolute_error":
        return (w * abs(y - y[:, None])).sum(axis=1).min()
    if criterion == "squared_error":
        return (w * (y - y[0] - np.average(y - y[0], weights=w)) ** 2).sum()
    if not y.any():
        return np.inf
    positive = y > 0
    return (w[positive] * y[positive] * np.log(y[positive] / np.average(y, weights=w))).sum()


def left_sides(column, categorical):
    """Every way to part the rows by this column."""
    blank = np.isnan(column)
    values = np.unique(column[~blank])
    if categorical:
        sides = [
            np.isin(column, c) for n in range(len(values)) for c in combinations(values, n + 1)
        ]
    else:
        sides = [column <= value for value in values]
    return sides + ([side | blank for side in sides] if blank.any() else [])


def least_loss(sample, settings, rows):
    """The least loss that any allowed binary split of these rows leaves."""
    y, w, least = sample.targets[:, rows], sample.weights_of(rows), np.inf
    for position, feature in enumerate(sample.columns.features):
        for left in left_sides(
            sample.columns.column(position)[rows], feature.kind == "categorical"
        ):
            sides = (left, ~left)
            if all(
                side.sum() >= settings.min_rows_leaf and w[side].sum() >= settings.min_weight_leaf
                for side in sides
            ):
                least = min(least, sum(loss(settings.criterion, y[:, s], w[s]) for s in sides))
    return least


COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "few": lambda rng, n: rng.integers(-2, 4, n).astype(float),
    "mostly_zero": lambda rng, n: rng.normal(size=n).round(1) * (rng.random(n) < 0.2),
    "outliers": lambda rng, n: rng.standard_cauchy(n) ** 5,
    "close": lambda rng, n: 1.7e9 + rng.integers(0, n, n) * 2.0**-22,
    "sorted": lambda rng, n: np.arange(n) // 2 * 1.0,
}
WEIGHTS = {
    "none": lambda rng, n: None,
    "whole": lambda rng, n: np.append(rng.integers(0, 4, n - 1), 1.0),
    "real": lambda rng, n: rng.exponential(size=n),
    "wide": lambda rng, n: 10.0 ** rng.uniform(-5, 5, n),
}


def random_sample(
    rng, criterion, n_rows, *, n_outputs=1, most_levels=6, weights=None, noise=None, n_columns=None
):
    """A table of assorted columns, some with blanks, whose targets follow them loosely."""
    columns, features, score = [], [], np.zeros(n_rows)
    for j in range(n_columns or rng.integers(2, 6)):
        if most_levels and rng.random() < 0.3:
            n_levels = int(rng.integers(2, most_levels + 1))
            column = rng.integers(0, n_levels, n_rows).astype(float)
            features.append(Feature(f"x{j}", "categorical", tuple(range(n_levels))))
            score += rng.normal(size=n_levels)[column.astype(int)]
        else:
            column = COLUMNS[rng.choice(list(COLUMNS))](rng, n_rows)
            features.append(Feature(f"x{j}"))
            score += rng.normal() * (column > rng.choice(column))
        column[rng.random(n_rows) < rng.choice([0, 0, 0.2])] = np.nan
        columns.append(column)
    noise = rng.choice([0.2, 1, 100]) if noise is None else noise
    scores = score + noise * rng.normal(size=(n_outputs, n_rows))
    n_classes = ()
    if criterion in ("gini", "entropy"):
        n_classes = tuple(int(k) for k in rng.choice([2, 2, 3, 6], n_outputs))
        edges = [
            np.quantile(s, np.sort(rng.random(k - 1)))
            for s, k in zip(scores, n_classes, strict=True)
        ]
        scores = np.array(
            [np.digitize(*pair) for pair in zip(scores, edges, strict=True)], np.int32
        )
    elif criterion == "poisson":
        scores = rng.poisson(np.exp(scores / scores.std()).clip(max=50)) * 1.0
        scores[:, -1] += 1
    elif rng.random() < 0.5:
        scores = scores.round()
    row_weights = WEIGHTS[weights or rng.choice(list(WEIGHTS))](rng, n_rows)
    table = checked_columns(np.column_stack(columns), features)
    return Sample(table, scores, n_classes, row_weights)


def numeric_sample(X, y):
    """Whole numbers in `y` are classes."""
    columns = checked_columns(X, [Feature(f"x{j}") for j in range(X.shape[1])])
    if y.dtype.kind == "f":
        return Sample(columns, y[None], ())
    return Sample(columns, y[None].astype(np.int32), (int(y.max()) + 1,))


LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "every other column": lambda X: X.repeat(2, axis=1)[:, ::2],
    "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "frame": lambda X: [column.copy() for column in X.T],
}


def laid_out(sample, layout, dtype):
    """The same sample, with its cells rounded to `dtype` and stored in one of the LAYOUTS."""
    store = LAYOUTS[layout](sample.columns.store.clip(-1e38, 1e38).astype(dtype))
    columns = checked_columns(store, sample.columns.features)
    return Sample(columns, sample.targets, sample.n_classes, sample.weights)


SPLIT_ARRAYS = ("parent", "feature", "threshold", "gap", "missing_branch", "saw_missing")
COUNT_ARRAYS = ("level_start", "level_code", "level_branch", "n_node_samples")


def assert_same_tree(first, second):
    for name in SPLIT_ARRAYS + COUNT_ARRAYS:
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name), err_msg=name)
    for name in ("value", "impurity", "weighted_n_node_samples", "counts"):
        ours, theirs = getattr(first, name), getattr(second, name)
        np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-8, err_msg=name)
