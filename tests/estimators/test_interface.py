import inspect

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, BaggingClassifier
from sklearn.inspection import partial_dependence
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hornbeam import C45Classifier, DecisionTreeClassifier, DecisionTreeRegressor, HornbeamError
from hornbeam.estimators.progress import watching
from tests.estimators.learners import (
    assert_same_tree,
    every_classifier,
    every_learner,
    fitted,
    learner,
)

IRIS = load_iris(return_X_y=True)


@every_learner
@pytest.mark.filterwarnings("ignore")
def test_check_estimator_passes(name):
    results = check_estimator(learner(name), on_fail=None)
    assert len(results) > 45
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@every_learner
def test_every_public_method_has_a_signature_that_tools_can_read(name):
    model, _, _ = fitted(name)
    methods = [
        getattr(owner, attribute)
        for owner in (model, model.tree_)
        for attribute, _ in inspect.getmembers(type(owner), inspect.isfunction)
        if not attribute.startswith("_")
    ]
    assert len([inspect.signature(method) for method in methods]) > 25


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "DecisionTreeRegressor"])
def test_every_parameter_and_attribute_of_scikit_learn_is_there(name):
    X, y = load_iris(return_X_y=True, as_frame=True)
    ours, theirs = learner(name), getattr(tree, name)()
    assert (theirs.get_params() | {"categorical_features": "auto"}).items() <= (
        ours.get_params().items()
    )
    for mine, other in ((ours.fit(X, y), theirs.fit(X, y)), (ours.tree_, theirs.tree_)):
        assert [a for a in dir(other) if not a.startswith("_") and not hasattr(mine, a)] == []


@every_classifier
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: make_pipeline(StandardScaler(), model),
        lambda model: GridSearchCV(model, {"max_depth": [1, 3]}, cv=3),
        lambda model: BaggingClassifier(model, 5, max_features=3, random_state=0),
        lambda model: AdaBoostClassifier(model, n_estimators=5, random_state=0),
        lambda model: CalibratedClassifierCV(model, cv=3),
    ],
    ids=["pipeline", "search", "bagging", "boosting", "calibration"],
)
def test_classifiers_work_inside_meta_estimators(name, wrap):
    assert wrap(learner(name, max_depth=2)).fit(*IRIS).score(*IRIS) > 0.9


def test_the_regressor_works_in_boosting_and_partial_dependence():
    X, y = load_diabetes(return_X_y=True)
    ours, theirs = DecisionTreeRegressor(max_depth=3), tree.DecisionTreeRegressor(max_depth=3)
    assert AdaBoostRegressor(ours, n_estimators=5, random_state=0).fit(X, y).score(X, y) > 0.5
    curves = [partial_dependence(m.fit(X, y), X, [2], method="brute") for m in (ours, theirs)]
    assert_allclose(curves[0]["average"], curves[1]["average"])


def test_the_methods_of_tree_answer_as_scikit_learns_do():
    X, y = load_diabetes(return_X_y=True)
    X = X.astype(np.float32)
    ours, theirs = (
        kind(max_depth=3).fit(X, y).tree_
        for kind in (DecisionTreeRegressor, tree.DecisionTreeRegressor)
    )
    assert_array_equal(ours.compute_node_depths(), theirs.compute_node_depths())
    assert_array_equal(ours.apply(X), theirs.apply(X))
    assert_array_equal(ours.decision_path(X).toarray(), theirs.decision_path(X).toarray())
    assert_allclose(ours.predict(X), theirs.predict(X))
    dependence = np.zeros((2, len(X)))
    for each, out in zip((ours, theirs), dependence, strict=True):
        each.compute_partial_dependence(X[:, 2:4].copy(), np.array([2, 3]), out)
    assert_allclose(*dependence)


def test_weights_are_routed_as_metadata():
    X, y = IRIS
    with sklearn.config_context(enable_metadata_routing=True):
        model = DecisionTreeClassifier().set_fit_request(sample_weight=True)
        model.set_score_request(sample_weight=False)
        assert model.get_metadata_routing().fit.requests == {"sample_weight": True}
        folds = cross_validate(
            model, X, y, params={"sample_weight": y * 1.0}, return_estimator=True
        )
    assert 0 not in folds["estimator"][0].predict(X)


@every_learner
def test_the_container_does_not_change_the_tree(name):
    model, X, y = fitted(name)
    for other in (pl.from_pandas(X), pa.table(X), X.to_numpy().tolist()):
        twin = learner(name).fit(other, y.tolist())
        assert_same_tree(model, twin)
        assert_array_equal(twin.predict(other), model.predict(X))


@every_learner
def test_a_sparse_matrix_gives_the_dense_tree_blanks_included(name):
    rng = np.random.default_rng(0)
    X = rng.choice([0, 0, 0, -1, 1, 2.5, np.nan], (80, 4))
    y = rng.integers(0, 2, 80)
    dense = learner(name).fit(X, y)
    for matrix in (sparse.csr_array(X), sparse.csc_matrix(X), sparse.lil_array(X)):
        assert_array_equal(learner(name).fit(matrix, y).apply(matrix), dense.apply(X))


def test_outputs_may_have_labels_of_different_types():
    X, y = [[0], [1], [2]], [["a", 1], ["b", 2], ["a", 3]]
    model = DecisionTreeClassifier().fit(X, y)
    assert model.predict(X).tolist() == y
    assert [shares.shape for shares in model.predict_log_proba(X)] == [(3, 2), (3, 3)]


@pytest.mark.parametrize(
    "parameters",
    [
        {"criterion": "poisson"},
        {"max_depth": 0},
        {"max_depth": 2.5},
        {"min_samples_split": 1},
        {"min_samples_leaf": 1.0},
        {"max_features": "auto"},
        {"ccp_alpha": np.nan},
        {"categorical_features": "x0"},
        {"class_weight": "balance"},
        {"n_jobs": 0},
    ],
    ids=str,
)
def test_a_bad_parameter_is_refused_by_name(parameters):
    with pytest.raises(HornbeamError, match=f"'{next(iter(parameters))}' parameter .* must be"):
        DecisionTreeClassifier(**parameters).fit(*IRIS)


def test_a_failed_fit_leaves_the_last_model():
    model = DecisionTreeClassifier().fit(*IRIS)
    with pytest.raises(HornbeamError, match="Number of labels=1"):
        model.fit([[0], [1]], [0])
    assert model.score(*IRIS) == 1


def test_monotonic_constraints_may_be_given_by_name():
    model, X, y = fitted("DecisionTreeRegressor", monotonic_cst={"income": -1})
    assert_same_tree(model, DecisionTreeRegressor(monotonic_cst=[-1, 0, 0, 0]).fit(X, y))
    with pytest.raises(HornbeamError, match='Give "region" 0'):
        DecisionTreeRegressor(monotonic_cst={"region": 1}).fit(X, y)


def test_a_boolean_column_may_be_monotonic():
    model, X, _ = fitted("DecisionTreeRegressor", monotonic_cst={"owner": -1})
    change = model.predict(X.assign(owner=True)) - model.predict(X.assign(owner=False))
    assert change.min() < 0 >= change.max()


def test_c45_scales_tiny_weights_up_to_cases():
    tiny = C45Classifier().fit(*IRIS, sample_weight=2.0**-20)
    assert_same_tree(C45Classifier().fit(*IRIS), tiny)


def test_only_chance_draws_on_the_random_state():
    state = np.random.RandomState(0)
    DecisionTreeClassifier(random_state=state).fit(*IRIS)
    assert state.rand() == np.random.RandomState(0).rand()
    trees = [DecisionTreeClassifier(splitter="random", random_state=1).fit(*IRIS) for _ in "ab"]
    assert_same_tree(*trees)


def test_progress_goes_to_a_watcher_or_else_to_stderr(capsys):
    seen = []
    with watching(seen.append):
        DecisionTreeClassifier(verbose=1).fit(*IRIS)
    DecisionTreeClassifier().fit(*IRIS)
    assert (seen[-1], capsys.readouterr().err) == (1.0, "")
    DecisionTreeClassifier(verbose=1).fit(*IRIS)
    assert capsys.readouterr().err.endswith("DecisionTreeClassifier: 100%\n")


@every_classifier
def test_a_class_that_is_new_counts_as_an_error_wherever_a_model_is_judged(name):
    model, X, y = fitted(name, max_depth=3)
    X, newer = X[:60], ["other"] * 10 + y[10:60].tolist()
    checked = model.check(X, newer)
    assert checked["new_rows"].sum() == pytest.approx(60)
    assert checked["new_rate"].mean() < model.check(X, y[:60])["new_rate"].mean()
    smaller = model.pruned(X=X, y=newer)
    assert smaller.to_text() == model.pruned(X=X[10:], y=newer[10:]).to_text()


@pytest.mark.parametrize("name", ["ID3Classifier", "C45Classifier"])
@pytest.mark.parametrize("blanks", [False, True])
def test_weights_are_not_shown_as_rows(name, blanks):
    model, X, y = fitted(name)
    X = X if blanks else X[["owner", "opened"]]
    assert model.fit(X, y, np.full(200, 1000)).rules()["rows"].sum() == pytest.approx(200)
