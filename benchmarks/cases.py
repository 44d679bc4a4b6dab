"""The fits that are timed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.tables import as_numbers, generated, pixels, with_categories, word_counts
from tests.shared_data import load_table, table_index

REFERENCE = {"max_depth": 6, "min_samples_split": 4, "min_samples_leaf": 2}
FULL = {}
ENTROPY = {"criterion": "entropy"}


@dataclass
class Case:
    name: str
    table: Callable
    settings: dict = field(default_factory=lambda: REFERENCE)
    weighted: bool = False
    regression: bool = False

    def estimator(self, library, **options):
        kind = library.DecisionTreeRegressor if self.regression else library.DecisionTreeClassifier
        return kind(**self.settings, random_state=0, **options)

    def weights(self, n_rows):
        return np.random.default_rng(1).exponential(size=n_rows) if self.weighted else None


def _table(*shape, form=lambda X: X, **options):
    def make():
        X, y = generated(*shape, **options)
        return form(X), y

    return make


def _polars(X):
    import polars

    return polars.DataFrame(X)


def _real(name):
    X, y = load_table(name)
    return X, pd.factorize(y, sort=True)[0]


def _enlarged(name, times):
    """A real table's rows, drawn with replacement, with one label in a hundred shuffled."""
    (X, y), rng = _real(name), np.random.default_rng(0)
    rows = rng.integers(0, len(y), times * len(y))
    shuffled = rng.random(len(rows)) < 0.01
    return as_numbers(X)[rows], np.where(shuffled, rng.permutation(y[rows]), y[rows])


def _counts(n_rows):
    X, score = generated(n_rows, 20, n_classes=0)
    return X, np.random.default_rng(0).poisson(np.exp(score.clip(max=4)))


def _three_outputs(n_rows):
    X, y = generated(n_rows, 20)
    return X, np.column_stack([y, y ^ (X[:, 0] > 1), X[:, 1] + X[:, 2] > y])


def _sparse():
    rng = np.random.default_rng(0)
    X = sparse.random_array(
        (100_000, 10_000), density=0.005, format="csr", dtype="float32", rng=rng
    )
    return X, (X[:, :300] @ rng.normal(size=300) + 0.2 * rng.normal(size=100_000) > 0).astype(int)


def _both(name, table, **options):
    settings = options.pop("settings", {})
    return [
        Case(f"{name}, depth 6", table, REFERENCE | settings, **options),
        Case(f"{name}, full", table, FULL | settings, **options),
    ]


_RARELY_NOT_ZERO = _table(60_000, 100, kind="rarely not zero")
KINDS = ("few-valued", "heavy-tailed", "mostly zero", "sorted", "noise", "blanks")
CLASSIFICATION = [
    Case("150 × 4, full", _table(150, 4, n_classes=3, dtype="float64"), FULL),
    *_both("5,000 × 20 pandas", _table(5_000, 20, dtype="float64", form=pd.DataFrame)),
    Case("1M × 20, depth 6", _table(1_000_000, 20)),
    Case("1M × 20 float64, depth 6", _table(1_000_000, 20, dtype="float64")),
    Case("10M × 5, depth 6", _table(10_000_000, 5)),
    *_both("200k × 20", _table(200_000, 20)),
    *_both("400k × 5", _table(400_000, 5)),
    *_both("20k × 100", _table(20_000, 100)),
    *_both("2k × 1,000", _table(2_000, 1_000)),
    *(
        case
        for kind in KINDS
        for case in _both(f"100k × 20 {kind}", _table(100_000, 20, kind=kind))
    ),
    *_both("50k × 100 of 0 or 1", _table(50_000, 100, kind="0 or 1")),
    *_both("50k × 100 of 0 or 1, weights", _table(50_000, 100, kind="0 or 1"), weighted=True),
    *_both("60k × 100 of 1% not zero", _RARELY_NOT_ZERO),
    # The full tree is over 1,000 deep, and AOCL-DA can grow only this much of it.
    Case("60k × 100 of 1% not zero, depth 29", _RARELY_NOT_ZERO, {"max_depth": 29}),
    *_both("8k × 1,000 word counts, 4 classes", partial(word_counts, 8_000, 1_000, 4)),
    *_both("10k × 784 pixels, 10 classes", partial(pixels, 10_000)),
    *_both("60k × 40 ratings, 3 classes", _table(60_000, 40, kind="ratings", n_classes=3)),
    *_both("100k × 20 noise, 5 classes", _table(100_000, 20, kind="noise", n_classes=5)),
    *_both("100k × 20 entropy", _table(100_000, 20), settings=ENTROPY),
    *_both("100k × 20 weights", _table(100_000, 20), weighted=True),
    *_both("100k × 20, 5 classes", _table(100_000, 20, n_classes=5)),
    *_both("100k × 20, 26 classes", _table(100_000, 20, n_classes=26)),
    *_both("100k × 20, 26 classes, entropy", _table(100_000, 20, n_classes=26), settings=ENTROPY),
    *_both(
        "100k × 20, 5 classes, entropy, weights",
        _table(100_000, 20, n_classes=5),
        settings=ENTROPY,
        weighted=True,
    ),
    *_both("200k × 20 categories", partial(with_categories, 200_000, 20)),
    *_both("200k × 20 categories, 5 classes", partial(with_categories, 200_000, 20, 5)),
    Case("200k × 20 Fortran order, depth 6", _table(200_000, 20, form=np.asfortranarray)),
    Case("200k × 20 pandas, depth 6", _table(200_000, 20, dtype="float64", form=pd.DataFrame)),
    Case("200k × 20 Polars, depth 6", _table(200_000, 20, form=_polars)),
    Case("200k × 20, 32 leaves", _table(200_000, 20), {"max_leaf_nodes": 32}),
    Case("200k × 20, 1,000 leaves", _table(200_000, 20), {"max_leaf_nodes": 1000}),
    *(
        Case(f"{name}, full", partial(_real, name), FULL)
        for name in ("adult", "letter", "satellite", "shuttle", "spam")
        if name in table_index()
    ),
    *(
        case
        for name, times in (("letter", 7), ("shuttle", 4), ("spam", 8))
        if name in table_index()
        for case in _both(f"{name} × {times}", partial(_enlarged, name, times))
    ),
]
OTHER_TASKS = [
    *_both("200k × 20 squared error", _table(200_000, 20, n_classes=0), regression=True),
    *_both(
        "60k × 40 ratings, squared error",
        _table(60_000, 40, kind="ratings", n_classes=0),
        regression=True,
    ),
    *_both(
        "200k × 20 Poisson",
        partial(_counts, 200_000),
        settings={"criterion": "poisson"},
        regression=True,
    ),
    *_both(
        "50k × 20 absolute error",
        _table(50_000, 20, n_classes=0),
        settings={"criterion": "absolute_error"},
        regression=True,
    ),
    *_both("100k × 20, 3 outputs", partial(_three_outputs, 100_000)),
    *_both(
        "100k × 20 monotone", _table(100_000, 20), settings={"monotonic_cst": [1, -1, 0, 0] * 5}
    ),
    Case("100k × 10,000 sparse, depth 6", _sparse),
    Case("100k × 10,000 sparse, depth 50", _sparse, {"max_depth": 50}),
    Case("100k × 20 random splitter, full", _table(100_000, 20), {"splitter": "random"}),
    Case("20k × 400 max_features=sqrt, full", _table(20_000, 400), {"max_features": "sqrt"}),
    Case(
        "20k × 400 both of those, full",
        _table(20_000, 400),
        {"splitter": "random", "max_features": "sqrt"},
    ),
]
