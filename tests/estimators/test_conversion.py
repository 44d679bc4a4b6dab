import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import tree
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import hornbeam
from hornbeam import HornbeamError, from_sklearn


def beside_thresholds(theirs, X):
    """Rows at each threshold, and at and beside the places where rounding to float32 turns."""
    splits = np.flatnonzero(theirs.tree_.children_left >= 0)
    visits = theirs.decision_path(X).toarray().argmax(axis=0)
    rows = []
    for node in splits[np.isfinite(theirs.tree_.threshold[splits])]:
        near = np.float32(theirs.tree_.threshold[node])
        turns = [(float(near) + float(np.nextafter(near, end))) / 2 for end in np.float32([-9, 9])]
        for value in (*turns, theirs.tree_.threshold[node]):
            for probe in (value, np.nextafter(value, -9), np.nextafter(value, 9)):
                rows.append(X[visits[node]].copy())
                rows[-1][theirs.tree_.feature[node]] = probe
    return np.vstack([X, *rows])


@pytest.mark.parametrize("n_outputs", [1, 2])
@pytest.mark.parametrize(
    "theirs",
    [
        tree.DecisionTreeClassifier(criterion="log_loss", class_weight="balanced", max_depth=6),
        tree.DecisionTreeClassifier(max_leaf_nodes=20),
        tree.ExtraTreeClassifier(),
        tree.DecisionTreeRegressor(ccp_alpha=0.001),
        tree.DecisionTreeRegressor(criterion="poisson", max_depth=5),
    ],
    ids=str,
)
def test_predictions_are_unchanged_on_float64(theirs, n_outputs, tmp_path):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((150, 3)) < 0.1, np.nan, rng.normal(size=(150, 3)))
    y = rng.integers(0, 3, (150, n_outputs)).squeeze()
    theirs.set_params(random_state=0).fit(X, y)
    from_sklearn(theirs).save(tmp_path / "model.json")
    ours, probes = hornbeam.load(tmp_path / "model.json"), beside_thresholds(theirs, X)
    assert_array_equal(ours.predict(probes), theirs.predict(probes))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)
    if hasattr(theirs, "predict_proba"):
        assert_allclose(ours.predict_proba(probes), theirs.predict_proba(probes))
    if theirs.max_leaf_nodes is None:
        assert_array_equal(ours.apply(probes), theirs.apply(probes))


def test_names_labels_and_short_thresholds_carry_over():
    iris = load_iris(as_frame=True)
    X, y = iris.data[["petal length (cm)"]], iris.target_names[iris.target]
    ours = from_sklearn(tree.DecisionTreeClassifier(max_depth=1).fit(X, y))
    assert ours.rules()["rule"].tolist()[0] == "petal length (cm) <= 2.45"
    assert ours.predict(X[:1]).tolist() == ["setosa"]
    assert ours.max_depth == 1


def test_what_is_not_one_fitted_tree_is_refused():
    forest = RandomForestClassifier(2).fit([[0], [1]], [0, 1])
    for model in (forest, tree.DecisionTreeClassifier()):
        with pytest.raises(HornbeamError, match="one fitted scikit-learn tree"):
            from_sklearn(model)
