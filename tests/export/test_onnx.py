"""The ONNX model's inputs and outputs."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from hornbeam import C45Classifier, DecisionTreeClassifier, HornbeamError

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

LEARNERS = [DecisionTreeClassifier, C45Classifier]


def session_of(estimator):
    exported = estimator.to_onnx()
    onnx.checker.check_model(exported, full_check=True)
    return onnxruntime.InferenceSession(exported.SerializeToString())


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_model_fitted_on_an_array_takes_one_tensor_and_gives_the_label_first(learner):
    X, y = load_iris(return_X_y=True)
    X[::7, 3] = np.nan
    model = learner().fit(X, y)
    session = session_of(model)
    label, probabilities, leaf = session.run(None, {"X": X})
    np.testing.assert_array_equal(label, model.predict(X), strict=True)
    np.testing.assert_allclose(probabilities, model.predict_proba(X), rtol=0, atol=1e-12)
    np.testing.assert_array_equal(leaf, model.apply(X))
    assert [len(output) for output in session.run(None, {"X": X[:0]})] == [0, 0, 0]


def test_category_codes_in_an_array_stay_in_the_one_tensor():
    X = np.array([[10, 0.5], [20, 0.5], [30, 0.5], [np.nan, 0.5], [np.nan, 0.5]])
    model = DecisionTreeClassifier(categorical_features=[0]).fit(X, list("abacc"))
    rows = np.array([[10, 0], [20, 0], [30, 0], [25, 0.0]])
    assert session_of(model).run(None, {"X": rows})[0].tolist() == list("abac")


@pytest.mark.parametrize("rows", [[["a", "b"], ["c", "b"]], [["a", 1.0], ["c", 2.0]]])
def test_text_in_an_array(rows):
    model = DecisionTreeClassifier().fit(rows, [True, False])
    assert session_of(model).run(None, model.onnx_input(rows))[0].tolist() == [True, False]


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_frame_gives_an_input_per_column_and_no_name_clashes(learner):
    X = pd.DataFrame({"leaf": list("aaabbb"), "_0": np.arange(6.0), "": 1.0, "prediction": 0.0})
    model = learner().fit(X, list("xxxyyy"))
    session = session_of(model)
    assert [value.name for value in session.get_inputs()] == ["leaf", "_0", "unnamed", "prediction"]
    names = [value.name for value in session.get_outputs()]
    assert names == ["prediction_2", "probabilities", "leaf_2"]
    assert session.run(None, model.onnx_input(X))[0].tolist() == list("xxxyyy")


def test_a_category_that_a_double_cannot_hold_is_refused():
    X = pd.DataFrame({"id": pd.Categorical([2**53, 2**53 + 1])})
    with pytest.raises(HornbeamError, match="a double cannot hold"):
        DecisionTreeClassifier().fit(X, [0, 1]).to_onnx()


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "hornbeam.export.onnx", raising=False)
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(HornbeamError, match="pip install onnx"):
        DecisionTreeClassifier().fit([[0], [1]], [0, 1]).to_onnx()
