"""Generated tables that vary what users' tables vary."""

import numpy as np
import pandas as pd
from scipy.ndimage import zoom
from sklearn.datasets import load_digits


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
    elif kind == "rarely not zero":
        X = np.where(X > 2.3, X, 0)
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


def word_counts(n_rows, n_words, n_classes, seed=0):
    """Texts as a dense table. A few words are common, and each class favours some."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, n_classes, n_rows)
    rates = rng.lognormal(-3, 1.2, n_words) * rng.lognormal(0, 0.4, (n_classes, n_words))
    return rng.poisson(rates[y]).astype(np.float32), y


def pixels(n_rows, seed=0):
    """scikit-learn's digits, enlarged to 28 × 28 shades of 0 to 255, shifted and with noise."""
    digits, rng = load_digits(), np.random.default_rng(seed)
    images = [np.pad(zoom(image, 2.5, order=1), 6) for image in digits.images]
    chosen, shifts = rng.integers(0, len(images), n_rows), rng.integers(0, 5, (n_rows, 2))
    X = np.array(
        [
            images[i][a : a + 28, b : b + 28].ravel()
            for i, (a, b) in zip(chosen, shifts, strict=True)
        ]
    )
    shades = np.rint(18 * X + 15 * rng.normal(size=X.shape)).clip(0, 255)
    return np.where(X > 3, shades, 0).astype(np.float32), digits.target[chosen]


def as_numbers(X):
    """A frame as a matrix, with a code for each category, for peers that need one."""
    if isinstance(X, np.ndarray) or hasattr(X, "tocsr"):
        return X
    if not isinstance(X, pd.DataFrame):
        return X.to_numpy()
    text = X.select_dtypes(exclude="number")
    codes = {name: text[name].astype("category").cat.codes.replace(-1, np.nan) for name in text}
    return X.assign(**codes).to_numpy(np.float32)
