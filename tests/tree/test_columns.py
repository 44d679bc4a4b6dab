"""Every memory layout gives the same answers, and infinity is refused wherever it lies."""

import numpy as np
import pandas as pd
import pytest

import hornbeam

LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": lambda X: np.frombuffer(X.tobytes(), X.dtype).reshape(X.shape),
    "frame": lambda X: pd.DataFrame({j: X[:, j].copy() for j in range(X.shape[1])}),
}
X = np.random.default_rng(0).normal(size=(40_000, 8)).astype(np.float32)
X[::7, 3] = np.nan
Y = X[:, 0] + np.nan_to_num(X[:, 3]) * X[:, 7] > 0

every_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
both_precisions = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def fitted(table):
    return hornbeam.DecisionTreeClassifier(max_depth=12).fit(table, Y)


@every_layout
@both_precisions
def test_the_layout_changes_nothing(layout, dtype):
    table = layout(X.astype(dtype))
    np.testing.assert_array_equal(fitted(table).apply(table), fitted(X).apply(X))


@every_layout
@both_precisions
def test_infinity_in_a_large_table_is_refused_by_column_and_row(layout, dtype):
    spoiled = X.astype(dtype)
    spoiled[-1, -1] = -np.inf
    model = fitted(layout(X))
    for work in (fitted, model.predict, model.predict_proba, model.decision_path, model.explain):
        with pytest.raises(hornbeam.HornbeamError, match=r'"x?7" holds infinity in row 39999'):
            work(layout(spoiled))


@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
@pytest.mark.parametrize("n_continuous", [0, 1, 8])
@pytest.mark.parametrize("rows", [slice(12_345, 12_346), slice(12_345, None), slice(0, None)])
def test_infinity_is_refused_whichever_way_growth_reads_the_table(infinity, n_continuous, rows):
    few = np.arange(len(X))[:, None] * np.arange(7, 15 - n_continuous) % 97 / 255
    spoiled, y = np.column_stack([X[:, :n_continuous], few]), X[:, 1] > X[:, 2]
    spoiled[rows, 0] = infinity
    choices = [{"max_depth": 2}, {"max_features": 1}, {"first_split": 0}, {}]
    choices += [{"monotonic_cst": [sign] * 8} for sign in (0, 1)]
    models = [hornbeam.DecisionTreeClassifier(**options) for options in choices]
    for model in (*models, hornbeam.DecisionTreeClassifierCV(), hornbeam.C45Classifier()):
        for weights in (None, np.arange(len(X)) != 12_345):
            with pytest.raises(hornbeam.HornbeamError, match=f"infinity in row {rows.start} "):
                model.fit(spoiled, y, weights)
