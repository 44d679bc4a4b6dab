import numpy as np
import pandas as pd
import pytest

from hornbeam import DecisionTreeClassifier, DecisionTreeClassifierCV, HornbeamError
from hornbeam.pruning.costs import cost_table
from hornbeam.tree.schema import Target
from tests.pruning.mixed_table import mixed_table

X, LABELS, _ = mixed_table(400)
TARGETS = [Target("y", np.array(["bad", "good"], object))]


@pytest.mark.parametrize(
    "given",
    [
        {"bad": 5},
        {("bad", "good"): 5},
        {"good": {"bad": 1}, "bad": {"good": 5}},
        [[0, 5], [1, 0]],
        pd.DataFrame([[0, 1], [5, 0]], ["good", "bad"], ["good", "bad"]),
    ],
)
def test_every_form_names_the_same_costs(given):
    assert cost_table(given, TARGETS).tolist() == [[0, 5], [1, 0]]


def test_a_class_may_be_named_by_its_spelling():
    assert cost_table({"1": 4}, [Target("y", np.array([0, 1]))]).tolist() == [[0, 1], [4, 0]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"Bad": 5}, '"Bad"'),
        ({"bad": np.nan}, "finite"),
        ({"bad": "5"}, "number"),
        ([1, 5], "2 cl"),
    ],
)
def test_unreadable_costs_are_refused(given, message):
    with pytest.raises(HornbeamError, match=message):
        cost_table(given, TARGETS)


def test_decisions_shift_while_probabilities_stay_true():
    table, y = np.zeros((1000, 1)), ["bad"] * 247 + ["good"] * 753
    model = DecisionTreeClassifier(cost_matrix={"bad": 5}).fit(table, y)
    assert model.predict([[0]]) == "bad"
    assert model.predict_proba([[0]]).tolist() == [[0.247, 0.753]]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("weights", [None, np.linspace(0.5, 2, 400)])
def test_it_grows_and_prunes_as_class_weights_do_but_counts_truly(criterion, weights):
    given = {"criterion": criterion, "ccp_alpha": 0.006}
    model = DecisionTreeClassifier(cost_matrix={"bad": 5}, **given).fit(X, LABELS, weights)
    weighed = DecisionTreeClassifier(class_weight={"bad": 5}, **given).fit(X, LABELS, weights)
    np.testing.assert_array_equal(model.apply(X), weighed.apply(X))
    np.testing.assert_array_equal(model.predict(X), weighed.predict(X))
    each = pd.get_dummies(LABELS).to_numpy() * (1 if weights is None else weights[:, None])
    counts = model.decision_path(X).T @ each
    np.testing.assert_allclose(model.tree_.counts[:, 0], counts)
    np.testing.assert_allclose(model.tree_.value[:, 0], counts / counts.sum(axis=1, keepdims=True))


def test_the_self_sized_tree_costs_less_on_new_rows():
    new, truth, _ = mixed_table(4000, seed=1)

    def cost(**given):
        decided = DecisionTreeClassifierCV(**given).fit(X, LABELS).predict(new)
        return np.mean((decided != truth) * np.where(truth == "bad", 10, 1))

    assert cost(cost_matrix={"bad": 10}) < 0.8 * cost()
