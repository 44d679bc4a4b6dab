import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError

import hornbeam
from hornbeam import DecisionTreeClassifier, HornbeamError
from hornbeam.tree import model_file
from tests.estimators.learners import assert_same_tree, every_learner, fitted, mixed_table

VERSION_1 = Path(__file__).with_name("version_1.json")


def reloaded(model, folder):
    model.save(folder / "model.json")
    return hornbeam.load(folder / "model.json")


def refusal(folder, content):
    (folder / "model.json").write_bytes(content)
    with pytest.raises(HornbeamError) as caught:
        hornbeam.load(folder / "model.json")
    return str(caught.value)


@every_learner
def test_a_file_and_a_pickle_carry_the_same_state(name, tmp_path):
    model, _, _ = fitted(name, max_depth=5)
    later, _ = mixed_table(seed=1)
    for twin in (reloaded(model, tmp_path), pickle.loads(pickle.dumps(model))):
        assert type(twin) is type(model)
        assert vars(twin).keys() == vars(model).keys()
        assert twin.get_params() == model.get_params()
        assert twin.model_.schema.features == model.model_.schema.features
        assert_same_tree(model, twin)
        if name.endswith("CV"):
            assert (twin.ccp_alpha_, twin.best_params_) == (model.ccp_alpha_, model.best_params_)
            pd.testing.assert_frame_equal(twin.cv_results_, model.cv_results_)
        assert_array_equal(twin.predict(later), model.predict(later), strict=True)


@every_learner
def test_an_edited_model_saves_like_any_other(name, tmp_path):
    model, X, y = fitted(name, max_depth=4)
    for edited in (
        model.pruned(leaves=3),
        model.split_at(0, X, y, "region"),
        model.split_at(0, X, y, "income", threshold=50).regrown(1, X, y),
    ):
        assert_same_tree(edited, reloaded(edited, tmp_path))


@pytest.mark.parametrize(
    "y",
    [
        np.int8([1, -1, 1]),
        np.uint64([2**64 - 1, 0, 0]),
        np.float32([1, 2, 1]),
        [True, False, True],
        ["1", "nan", ""],
        [[0, 5], [1, 6], [0, 7]],
    ],
)
def test_labels_keep_their_type(y, tmp_path):
    X = [[0], [1], [2]]
    model = DecisionTreeClassifier().fit(X, y)
    assert_array_equal(reloaded(model, tmp_path).predict(X), model.predict(X), strict=True)


def test_parameters_that_are_data_survive_and_code_is_left_out(tmp_path):
    parameters = {"class_weight": {0: 2, 1: 0.5}, "cost_matrix": {(0, 1): 5}, "max_features": 1.0}
    model = DecisionTreeClassifier(
        **parameters, categorical_features=np.array([True]), random_state=np.random.RandomState(0)
    )
    twin = reloaded(model.fit([[0], [1]], [0, 1]), tmp_path)
    assert repr({name: getattr(twin, name) for name in parameters}) == repr(parameters)
    assert_array_equal(twin.categorical_features, [True], strict=True)
    assert_array_equal(twin.model_.costs, [[0, 5], [1, 0]])
    assert twin.random_state is None


def test_an_unfitted_model_writes_no_file(tmp_path):
    with pytest.raises(NotFittedError):
        DecisionTreeClassifier().save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_version_1_file_keeps_opening():
    rows = pd.DataFrame(
        {
            "income": [20.0, 90.0, None, 90.0],
            "region": ["north", "north", "north", "south"],
            "opened": pd.to_datetime(["2026-01-05"] * 3 + ["2026-06-01"]),
        }
    )
    model = hornbeam.load(VERSION_1)
    assert model.predict(rows).tolist() == ["bad", "good", "bad", "bad"]


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    newer = b'{"format": "hornbeam-tree", "version": 2, "nodes": "laid out anew"}'
    assert "Upgrade hornbeam" in refusal(tmp_path, newer)


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,2\n", b"[]", b"{}", b"\xff\xfe{}", pickle.dumps([1]), b'{"a":' + b"[" * 10**6],
    ids=range(7),
)
def test_another_kind_of_file_is_refused(content, tmp_path):
    assert "not a hornbeam model" in refusal(tmp_path, content)


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    for path in (tmp_path, tmp_path / "absent.json"):
        with pytest.raises(HornbeamError, match="no model file"):
            hornbeam.load(path)
    monkeypatch.setattr(model_file, "MAX_BYTES", 100)
    assert "exceeds 100 bytes" in refusal(tmp_path, VERSION_1.read_bytes())


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("estimator", "load"),
        ("estimator", "DecisionTreeRegressor"),
        ("attributes", {"predict": 1}),
        ("attributes", {"model_": 1}),
        ("attributes", {"deep_": json.loads("[" * 50 + "]" * 50)}),
        ("parameters", {"n_jobs": "all"}),
        ("parameters", {"colour": 1}),
    ],
)
def test_a_file_sets_only_what_fit_could_have(key, value, tmp_path):
    document = json.loads(VERSION_1.read_bytes()) | {key: value}
    assert "damaged" in refusal(tmp_path, json.dumps(document).encode())


@pytest.mark.parametrize("change", [{"best_params_": 1}, {"ccp_alpha_": -1}])
def test_what_a_search_found_is_checked_like_a_parameter(change, tmp_path):
    fitted("DecisionTreeRegressorCV", n_rows=30)[0].save(tmp_path / "sized.json")
    document = json.loads((tmp_path / "sized.json").read_bytes())
    document["attributes"] |= change
    assert "damaged" in refusal(tmp_path, json.dumps(document).encode())


def places(value):
    """Every (container, key) inside a JSON value."""
    for key in value.keys() if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def assert_refused_or_sound(path, X):
    try:
        model = hornbeam.load(path)
        leaves = model.apply(X)
    except HornbeamError:
        return
    assert model.tree_.is_leaf[leaves].all()
    assert len(model.predict(X)) == len(X)
    assert model.to_text()
    if is_classifier(model):
        assert_allclose(model.predict_proba(X).sum(axis=1), 1, rtol=1e-4)


ODD_VALUES = st.integers(-3, 12) | st.sampled_from(
    [None, True, 0.5, -1e308, 1e308, 2**31 - 1, 2**70, "nan", "inf", "", "categorical", [], {}]
)


@every_learner
@pytest.mark.filterwarnings("ignore:X has feature names")
def test_a_mutated_file_is_refused_or_sound(name, tmp_path):
    model, X, _ = fitted(name, n_rows=60, max_depth=3)
    path = tmp_path / "model.json"
    model.save(path)
    original = path.read_bytes()

    @settings(derandomize=True, deadline=None, max_examples=60, database=None)
    @given(
        st.randoms(use_true_random=True),
        ODD_VALUES,
        st.sampled_from(["set", "set", "drop", "swap", "byte", "cut"]),
    )
    def mutate(random, odd, how):
        document = json.loads(original)
        (holder, key), (other, other_key) = random.sample(list(places(document)), 2)
        if how == "drop":
            del holder[key]
        else:
            holder[key] = odd if how == "set" else json.loads(json.dumps(other[other_key]))
        at = random.randrange(len(original))
        damaged = {"cut": original[:at], "byte": original[:at] + b"7" + original[at + 1 :]}
        path.write_bytes(damaged.get(how, json.dumps(document).encode()))
        assert_refused_or_sound(path, X)

    mutate()
