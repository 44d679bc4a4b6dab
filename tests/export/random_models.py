"""Random models over one awkward table, whose cells lie at and beside every threshold."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from hornbeam.data.encoding import encode_columns
from hornbeam.export.verification import disagreeing
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature, Schema, Target
from hornbeam.tree.structure import Tree, offsets

HOSTILE = 'it\'s "x" `y` [z]; -- /* %s ? 颜色 \\'
TEXTS = ("", " a", "A", "NULL", "a", "a ", "back\\", "it's", "nan", "two\nlines", "é", "好", "😀")
LABELS = ("Yes", 'it\'s "so" \\', "no\n'); DROP TABLE t; --", "yes", "好")
NOON = 1_709_208_000_000_000
"""29 February 2024, in microseconds."""

FEATURES = (
    Feature("amount"),
    Feature("narrow"),
    Feature("select"),
    Feature("leaf"),
    Feature(HOSTILE, "categorical", TEXTS),
    Feature("flag", "categorical", (False, True)),
    Feature("code", "categorical", (-3, 1, 2, 7)),
    Feature("rate", "categorical", (0.1, 0.5, 2.0)),
    Feature("day", "datetime"),
    Feature("moment", "datetime"),
    Feature("zoned", "datetime", time_zone="Asia/Kolkata"),
    Feature("nano", "datetime", origin=NOON),
)
_MOMENTS = [NOON, NOON + 0.5, NOON + 999_600, NOON + 43_200e6, -86_400e6 - 0.5]
THRESHOLDS = {
    "amount": [0.0, 0.1, 2.45, 0.1 + 0.2, -1 / 3, 1e-30, 1e22, 123456789.12345679],
    "narrow": [0.1, 0.7, float(np.float32(0.1)), 16777217.0],
    "select": [-0.5, 3.0, 2.0**53 - 2, 2.0**52 - 0.5],
    "leaf": [0.1, 0.3, 19.99, 19.995],
    "day": [NOON, NOON + 43_200e6, 253_402_214_400e6 - 43_200e6],
    "moment": _MOMENTS,
    "zoned": _MOMENTS,
    "nano": [0.0005, 0.001, 1.2345, 999_999.9995],
}


@cache
def awkward_table(nanoseconds=True):
    """Every column has blanks. `nanoseconds` is for the engines that can store them."""
    rng, n_rows = np.random.default_rng(0), 300

    def around(name, dtype):
        at = np.array(THRESHOLDS[name], dtype)
        return [*at, *np.nextafter(at, dtype(np.inf)), *np.nextafter(at, dtype(-np.inf)), np.nan]

    def moments(name, unit, per_microsecond, origin=0):
        at = [int(origin * per_microsecond) + int(t * per_microsecond) for t in THRESHOLDS[name]]
        return np.array([t + step for t in at for step in (-1, 0, 1)] + ["NaT"], f"M8[{unit}]")

    pools = {
        "amount": np.array(around("amount", np.float64)),
        "narrow": np.array(around("narrow", np.float32), np.float32),
        "select": pd.array(
            [int(t) + step for t in THRESHOLDS["select"] for step in (-1, 0, 1)] + [None], "Int64"
        ),
        "leaf": np.array([0.09, 0.1, 0.11, 0.3, 0.31, 19.99, 20.0, np.nan]),
        HOSTILE: pd.array([*TEXTS, "a  ", "E", "e", "It's", "😁", None, None], "string"),
        "flag": pd.array([False, True, None], "boolean"),
        "code": pd.array([-4, -3, 0, 1, 2, 3, 7, 8, None], "Int64"),
        "rate": np.array([0.1, float(np.float32(0.1)), 0.5, 2.0, 3.0, np.nan]),
        "day": np.array(["2024-02-29", "2024-03-01", "2024-03-02", "9999-12-31", "NaT"], "M8[s]"),
        "moment": moments("moment", "us", 1),
        "zoned": pd.DatetimeIndex(moments("zoned", "us", 1), tz="UTC").tz_convert("Asia/Kolkata"),
        "nano": moments("nano", *(("ns", 1000) if nanoseconds else ("us", 1)), NOON),
    }
    return pd.DataFrame(
        {name: pool[rng.integers(len(pool), size=n_rows)] for name, pool in pools.items()}
    )


def _random_split(rng, multiway):
    """(feature, threshold, listed codes, their branches, number of branches)."""
    position = int(rng.integers(len(FEATURES)))
    feature = FEATURES[position]
    if feature.kind != "categorical":
        choices = THRESHOLDS[feature.name] + [np.inf] * (not multiway)
        return position, rng.choice(choices), [], [], 2
    n_levels = len(feature.levels)
    codes = np.sort(rng.permutation(n_levels)[: rng.integers(2, min(n_levels, 6) + 1)])
    if multiway and rng.random() < 0.7:
        return position, np.nan, codes, range(len(codes)), len(codes)
    return position, np.nan, codes, rng.integers(2, size=len(codes)), 2


def tree_of(parent, splits, rng, n_classes, n_features, spreads=False):
    """A tree with few rows in each leaf, so that ties are common. `splits` is by node."""
    parent, n = np.array(parent), len(parent)
    is_leaf = np.array([node not in splits for node in range(n)])
    weight = rng.integers(0 if spreads else 1, 4, n) * is_leaf * 1.0
    weight[1:][parent[1:] == np.arange(n - 1)] += 1
    weight = weight * is_leaf if splits else np.ones(1)
    counts = np.zeros((n, len(n_classes), max(n_classes)))
    for output, width in enumerate(n_classes):
        counts[:, output, :width] = rng.multinomial(weight.astype(int), np.ones(width) / width)
    for node in range(n - 1, 0, -1):
        weight[parent[node]] += weight[node]
        counts[parent[node]] += counts[node]
    source = np.where(weight > 0, np.arange(n), parent)
    at = [splits.get(node, (-2, -2.0, [], [], 1)) for node in range(n)]
    threshold = np.array([split[1] for split in at])
    return Tree(
        parent=parent,
        feature=np.array([split[0] for split in at]),
        threshold=threshold,
        gap=np.column_stack([threshold, threshold]),
        missing_branch=np.where(threshold == np.inf, 1, rng.integers([split[4] for split in at])),
        saw_missing=np.zeros(n, bool),
        forced=np.zeros(n, bool),
        level_start=offsets(np.array([len(split[2]) for split in at])),
        level_code=np.array([code for split in at for code in split[2]], int),
        level_branch=np.array([branch for split in at for branch in split[3]], int),
        n_node_samples=weight.astype(int),
        weighted_n_node_samples=weight,
        impurity=np.zeros(n),
        counts=counts,
        value=counts[source] / weight[source, None, None],
        n_features=n_features,
        n_classes=n_classes,
        spreads_missing=spreads,
    )


KINDS = {
    "binary": {},
    "costs": {"costs": True},
    "regression": {"labels": [None]},
    "two numbers": {"labels": [None, None]},
    "two labels": {"labels": [[False, True], [-1, 0, 7]]},
    "spread": {"spreads": True},
    "spread, two classes": {"spreads": True, "labels": [[0.5, 2.0]]},
    "spread with costs": {"spreads": True, "costs": True},
}


def random_model(seed, labels=(LABELS,), spreads=False, costs=False, depth=4):
    rng = np.random.default_rng(seed)
    parent, splits, waiting = [], {}, [(-1, 0)]
    while waiting:
        above, level = waiting.pop()
        if level < depth and (level == 0 or rng.random() < 0.7):
            splits[len(parent)] = split = _random_split(rng, spreads)
            waiting += [(len(parent), level + 1)] * split[4]
        parent.append(above)
    n_classes = tuple(1 if each is None else len(each) for each in labels)
    tree = tree_of(parent, splits, rng, n_classes, len(FEATURES), spreads)
    if labels[0] is None:
        tree = replace(tree, value=rng.normal(size=tree.value.shape) * 10.0 ** rng.integers(-9, 9))
    targets = tuple(
        Target(f"y{k}", each and np.array(each, object if isinstance(each[0], str) else None))
        for k, each in enumerate(labels)
    )
    matrix = rng.integers(1, 4, n_classes * 2) * (1 - np.eye(n_classes[0])) if costs else None
    return Model(
        tree, Schema(FEATURES, targets, True), "c45" if spreads else "cart", "gini", matrix
    )


def random_models(kind, count):
    """A tree of one leaf, and then `count` larger ones."""
    yield random_model(0, depth=0, **KINDS[kind])
    for seed in range(count):
        yield random_model([seed, list(KINDS).index(kind)], **KINDS[kind])


def staircase(n_leaves, balanced, spreads=False, n_classes=2):
    """A model whose leaves are the whole numbers of column x: balanced, or one long chain."""
    parent, splits, waiting = [], {}, [(-1, 0, n_leaves)]
    while waiting:
        above, low, high = waiting.pop()
        if high - low > 1:
            middle = (low + high) // 2 if balanced else low + 1
            splits[len(parent)] = (0, middle - 0.5, [], [], 2)
            waiting += [(len(parent), middle, high), (len(parent), low, middle)]
        parent.append(above)
    tree = tree_of(parent, splits, np.random.default_rng(0), (n_classes,), 1, spreads)
    schema = Schema((Feature("x"),), (Target("y", np.arange(n_classes)),), True)
    return Model(tree, schema, "c45" if spreads else "cart", "gini")


def steps(n_leaves, n_rows=40):
    """Rows for a staircase: both ends, some between, and a blank."""
    return pd.DataFrame({"x": [*np.linspace(0, n_leaves - 1, n_rows).round(), np.nan]})


def encoded(model, table):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*counts as unseen")
        return encode_columns(table, model.schema)


def assert_same_answers(model, table, answers):
    assert len(answers[0]) == len(table)
    assert disagreeing(model, encoded(model, table), answers).tolist() == []
