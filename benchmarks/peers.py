"""Other libraries, each growing one tree on the same cores. Each gives a function that predicts."""

import os
from importlib.util import find_spec

import numpy as np
import pandas as pd

CORES = os.cpu_count()


def _ydf(X, y, weights, settings):
    import ydf

    if "max_leaf_nodes" in settings:
        return None
    table = {f"x{j}": X[:, j] for j in range(X.shape[1])}
    learner = ydf.CartLearner(
        label="y",
        weights=None if weights is None else "w",
        max_depth=settings.get("max_depth", -2) + 1,
        min_examples=settings.get("min_samples_leaf", 1),
        validation_ratio=0.0,
        num_threads=CORES,
    )
    extra = {"y": y} if weights is None else {"y": y, "w": weights}
    model = learner.train(table | extra, verbose=0)
    return lambda: model.predict_class(table).astype(int)


def _as_one_regression_tree(y):
    """A booster grows a tree per class, so it stands for one tree only with two."""
    return y.max() == 1


def _xgboost(method):
    def fit(X, y, weights, settings):
        import xgboost

        if not _as_one_regression_tree(y) or ("max_leaf_nodes" in settings and method == "exact"):
            return None
        options = {
            "tree_method": method,
            "max_depth": settings.get("max_depth", 0 if method == "hist" else 1000),
            "max_leaves": settings.get("max_leaf_nodes", 0),
            "grow_policy": "lossguide" if "max_leaf_nodes" in settings else "depthwise",
            "min_child_weight": settings.get("min_samples_leaf", 1) if weights is None else 0,
            "eta": 1,
            "lambda": 0,
            "nthread": CORES,
        }
        make = xgboost.QuantileDMatrix if method == "hist" else xgboost.DMatrix
        model = xgboost.train(options, make(X, y, weight=weights, nthread=CORES), 1)
        return lambda: model.inplace_predict(X) > 0.5

    return fit


def _lightgbm(X, y, weights, settings):
    import lightgbm

    if not _as_one_regression_tree(y):
        return None
    depth = settings.get("max_depth", -1)
    options = {
        "max_depth": depth,
        "num_leaves": settings.get(
            "max_leaf_nodes", min(2 ** (depth if 0 < depth < 16 else 16), len(y) // 6)
        ),
        "min_data_in_leaf": settings.get("min_samples_leaf", 1),
        "histogram_pool_size": 2048,
        "learning_rate": 1,
        "num_threads": CORES,
        "verbose": -1,
    }
    model = lightgbm.train(options, lightgbm.Dataset(X, y, weight=weights), 1)
    return lambda: model.predict(X) > 0.5


def _aocl(X, y, weights, settings):
    from aoclda.decision_tree import decision_tree

    if weights is not None or "max_leaf_nodes" in settings or pd.isna(X[:100]).any():
        return None
    model = decision_tree(
        max_depth=settings.get("max_depth", 29),
        min_samples_split=settings.get("min_samples_split", 2),
        criterion="cross-entropy" if settings.get("criterion") == "entropy" else "gini",
        histogram=True,
        seed=0,
    )
    model.fit(X, y.astype(np.int32))
    return lambda: model.predict(X)


# ~ marks approximate splits.
_ALL = {
    "YDF": ("ydf", _ydf),
    "XGBoost exact": ("xgboost", _xgboost("exact")),
    "XGBoost hist~": ("xgboost", _xgboost("hist")),
    "LightGBM~": ("lightgbm", _lightgbm),
    "AOCL-DA~": ("aoclda", _aocl),
}
INSTALLED = {name: fit for name, (module, fit) in _ALL.items() if find_spec(module)}
