"""Generated tables that vary what users' tables vary."""

import numpy as np
import pandas as pd


def _signal(rng, X):
    """A score with main effects, an interaction and noise, from up to eight of the columns."""
    used = X[:, rng.choice(X.shape[1], min(8, X.shape[1]), replace=False)].astype(float)
    used = (used - used.mean(axis=0)) / used.std(axis=0)
    score = used @ rng.uniform(0.3, 1, used.shape[1]) + used[:, 0] * used[:, -1]
    return score / score.std() + 0.4 * rng.normal(size=len(X))


def _classes(score, n_classes):
    return np.digitize(score, np.quantile(score, np.linspace(0, 1, n_classes + 1)[1:-1]))


def generated(n_rows, n_columns, kind="continuous", n_classes=2, dtype="float32", seed=0):
    """X and y. With no classes, y is a number."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n_rows, n_columns), dtype=dtype)
    if kind == "few-valued":
        X = np.floor(X * rng.choice([0.5, 1, 3, 8], n_columns).astype(dtype))
    elif kind == "mostly zero":
        X = np.where(X > 1.3, X, 0)
    elif kind == "0 or 1":
        X = (rng.uniform(0, 2, n_columns) < X).astype(dtype)
    elif kind == "ratings":
        X = np.rint(X + 3).clip(1, 5)
    elif kind == "sorted":
        X += X[:, :1] * 2
        X = X[X[:, 0].argsort()]
    score = rng.normal(size=n_rows) if kind == "noise" else _signal(rng, X)
    if kind == "heavy-tailed":
        X = np.exp(4 * X)
    elif kind == "blanks":
        X[rng.random(X.shape) < 0.1] = np.nan
    return X, _classes(score, n_classes) if n_classes else score


def with_categories(n_rows, n_columns, n_classes=2, seed=0):
    """A frame in which every other column is a category of 3 to 200 levels."""
    X, y = generated(n_rows, n_columns, n_classes=n_classes, seed=seed)
    rng, frame = np.random.default_rng(seed), pd.DataFrame(X).add_prefix("x")
    for position, name in enumerate(frame.columns[::2]):
        n_levels = (3, 8, 30, 200)[position % 4]
        codes = rng.permutation(n_levels)[_classes(frame[name], n_levels)]
        frame[name] = pd.Categorical.from_codes(codes, [f"level {i}" for i in range(n_levels)])
    return frame, y


def as_numbers(X):
    """A frame as a matrix, with a code for each category, for peers that need one."""
    if isinstance(X, np.ndarray) or hasattr(X, "tocsr"):
        return X
    if not isinstance(X, pd.DataFrame):
        return X.to_numpy()
    text = X.select_dtypes(exclude="number")
    codes = {name: text[name].astype("category").cat.codes.replace(-1, np.nan) for name in text}
    return X.assign(**codes).to_numpy(np.float32)
