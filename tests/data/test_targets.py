from enum import StrEnum

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils import compute_sample_weight

import hornbeam
from hornbeam.data.targets import encode_targets, learn_targets
from hornbeam.data.weights import row_weights
from hornbeam.errors import HornbeamError

CONTAINERS = [
    list,
    np.array,
    lambda y: np.array(y, object),
    lambda y: np.array(y)[:, np.newaxis],
    pd.Series,
    pd.Categorical,
    pd.array,
    pd.Index,
    lambda y: pd.Series(y, dtype="category"),
    lambda y: pd.DataFrame({"y": y}),
    pl.Series,
    lambda y: pa.chunked_array([y]),
    pa.array,
]
LABELS = [
    st.integers(-3, 40),
    st.integers(-(2**63), 2**63 - 1),
    st.booleans(),
    st.integers(-3, 3).map(float),
    st.text("ab好1", max_size=4),
]


def classified(y):
    return learn_targets(y, len(y), classify=True)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.one_of([st.lists(label, min_size=1, max_size=15) for label in LABELS]))
def test_classes_are_numpys_unique_in_every_container(labels):
    classes, codes = np.unique(labels, return_inverse=True)
    for container in CONTAINERS:
        targets, encoded = classified(container(labels))
        assert repr(targets[0].classes.tolist()) == repr(classes.tolist())
        assert_array_equal(encoded, [codes.astype(np.int32)], strict=True)
        assert_array_equal(encode_targets(container(labels), len(labels), targets), encoded)


def test_targets_keep_their_names_and_types():
    targets, _ = classified(pd.DataFrame({"grade": ["b", "a"], "size": np.int8([3, 1])}))
    assert [(t.name, t.classes.dtype) for t in targets] == [("grade", object), ("size", np.int8)]


def test_members_of_a_text_enum_become_text():
    grade = StrEnum("Grade", ["good", "bad"])
    assert repr(classified([grade.good, grade.bad])[0][0].classes.tolist()) == "['bad', 'good']"


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a", None, "b", np.nan], r"blank \(NaN\) in 2 of its rows, first in row 1"),
        (pl.Series([1, None]), "blank"),
        (np.ma.array([1, 2], mask=[0, 1]), "blank"),
        ([1.0, 2.5], r"continuous.*row 1 .* has 2.5"),
        ([1.0, np.inf], "row 1"),
        (["a", 1], "mixes text"),
        (pd.Series(pd.to_datetime(["2026-01-01"])), "Convert the labels"),
        (np.arange(100_000), "100,000 classes in 100,000 rows"),
        (np.arange(100_000) % 20_000, "limit is 10,000"),
        (np.zeros((2, 2, 2)), "shape"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(y, message):
    with pytest.raises(HornbeamError, match=message):
        classified(y)


@pytest.mark.parametrize(
    ("y", "message"), [([1, np.nan], "blank"), ([1, np.inf], "infinity"), ([1, "x"], "numbers")]
)
def test_bad_numbers_are_refused_by_row(y, message):
    with pytest.raises(HornbeamError, match=f"{message}.* row 1"):
        learn_targets(y, 2, classify=False)


def test_suspect_labels_are_never_silent():
    with pytest.warns(UserWarning, match='"Yes" and "yes"'):
        classified(["Yes", "yes"])
    with pytest.warns(UserWarning, match="30 classes in 30 rows"):
        classified(range(30))


def test_a_label_unknown_in_training_is_refused():
    with pytest.raises(HornbeamError, match='has "c", a class that the model has never seen'):
        encode_targets(["a", "c"], 2, classified(["a", "b"])[0])


@pytest.mark.parametrize(
    ("y", "class_weight"),
    [
        (["a", "b", "b"], "balanced"),
        (["a", "b", "b"], {"b": 3}),
        (["a", "b", "b"], {"a": 0, "b": 3, "absent from this fold": 2}),
        ([[0, 1], [1, 1], [1, 2]], "balanced"),
        ([[0, 1], [1, 1], [1, 2]], [{0: 2, 1: 1}, {1: 3, 2: 0.5}]),
    ],
)
def test_class_weights_are_scikit_learns(y, class_weight):
    weights = row_weights([1, 2, 3], class_weight, *classified(y))
    assert_allclose(weights, compute_sample_weight(class_weight, y) * [1, 2, 3])


@pytest.mark.parametrize(
    ("sample_weight", "class_weight", "message"),
    [
        ([1, np.nan], None, "nan in row 1"),
        ([1], None, "one for each row"),
        (["x", "y"], None, "must hold numbers"),
        ([0, 0], None, "zero"),
        ([1e308, 1e308], None, "too large"),
        (None, {"A": 2}, '"A", which is not a class'),
        (None, {"a": -1}, "not negative"),
        (None, [{}, {}], "number of outputs"),
        (None, [np.ones(2)], "must be a dict"),
    ],
)
def test_bad_weights_are_refused_with_the_cause(sample_weight, class_weight, message):
    with pytest.raises(HornbeamError, match=message):
        row_weights(sample_weight, class_weight, *classified(["a", "b"]))


@pytest.mark.parametrize("size", [1e200, -1e-300])
def test_a_numeric_target_too_extreme_to_square_is_refused(size):
    with pytest.raises(hornbeam.HornbeamError, match="Rescale it"):
        hornbeam.DecisionTreeRegressor().fit([[0], [1]], [0, size])
