"""The exported module stands alone, and takes rows as programs have them."""

import ast
import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import hornbeam
from hornbeam import DecisionTreeClassifier, DecisionTreeRegressor
from hornbeam.export.python import to_python
from tests.export.random_models import KINDS, random_model


def module_of(estimator):
    names = {}
    exec(estimator.to_python(), names)
    return names


def split_on(values):
    """The exported `predict` of a tree that tells the values apart, by their position."""
    X = pd.DataFrame({"x": values})
    predict = module_of(DecisionTreeClassifier().fit(X, range(len(values))))["predict"]
    return lambda cell: predict({"x": cell})


def test_a_small_tree_reads_as_its_rules():
    X = pd.DataFrame({"age": [20, 30, 41, 50, 60], "town": list("abaab")})
    source = DecisionTreeClassifier().fit(X, ["no", "no", "yes", "yes", "no"]).to_python()
    rules = """
    if x['age'] is not None and x['age'] <= 35.5:
        return 1  # 'no'
    if x['age'] is not None and x['age'] > 55.0:
        return 4  # 'no'
    return 3  # 'yes'
"""
    assert rules in source


@pytest.mark.parametrize("kind", KINDS)
def test_the_module_imports_nothing_and_runs_nothing_of_the_users(kind):
    module = ast.parse(to_python(random_model(2, **KINDS[kind])))
    assert {type(node) for node in module.body[1:]} == {ast.Assign, ast.FunctionDef}
    assert not any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(module))


def test_answers_are_plain_values_that_the_caller_may_change():
    module = module_of(DecisionTreeClassifier().fit([[0], [1]], np.array([3, 5], np.int8)))
    module["predict_proba"]({"x0": 1}).clear()
    found = [module["CLASSES"], module["predict"]({"x0": 1}), module["predict_proba"]({"x0": 1})]
    assert json.dumps(found) == "[[3, 5], 5, [0.0, 1.0]]"
    assert "predict_proba" not in module_of(DecisionTreeRegressor().fit([[0], [1]], [0.5, 1.5]))


def test_a_column_that_the_row_lacks_is_an_error():
    with pytest.raises(KeyError, match="x0"):
        module_of(DecisionTreeClassifier().fit([[0], [1]], [0, 1]))["predict"]({"x": 1})


@pytest.mark.parametrize("blank", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT])
def test_every_kind_of_blank_is_a_blank(blank):
    moments = pd.to_datetime(["2024-01-01", "2024-01-02", None])
    for values in ([1.0, 2.0, None], ["nan", "None", None], [True, False, None], moments):
        assert split_on(values)(blank) == 2


def test_numbers_are_compared_as_doubles_whatever_their_type():
    predict = split_on([0.0, 0.2])
    cells = [0.1, np.float32(0.1), Decimal("0.1"), "0.1", "1", np.int8(1)]
    assert list(map(predict, cells)) == [0, 1, 0, 0, 1, 1]


def test_categories_may_have_changed_type():
    assert list(map(split_on(["1", "2", None]), [1, 2.0, 3])) == [0, 1, 2]
    assert list(map(split_on(["007", "1.50", "TRUE", None]), [7, 1.5, True, "7"])) == [0, 1, 2, 3]
    assert list(map(split_on([False, True, None]), [0, "TRUE", np.True_, "?"])) == [0, 1, 1, 2]


def test_moments_come_as_objects_or_text():
    predict = split_on(pd.to_datetime(["1899-12-31", "1900-03-01", "2024-02-28", "2024-03-01"]))
    cells = [
        datetime.date(1900, 1, 30),
        datetime.datetime(1900, 1, 30, 0, 0, 0, 1),
        np.datetime64("2024-02-29"),
        "2024-02-29T00:01",
    ]
    assert list(map(predict, cells)) == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="no time zone"):
        predict("2024-02-29T00:00Z")


def test_zones_are_converted():
    predict = split_on(pd.to_datetime(["2024-02-28", "2024-03-01"], utc=True))
    cells = ["2024-02-29T05:30+05:30", "2024-02-28 19:00:01-0500", "2024-02-29T00:00:00.5Z"]
    assert list(map(predict, cells)) == [0, 1, 1]


@pytest.mark.parametrize(
    "typed",
    [
        pd.Timedelta,
        lambda text: pd.Timedelta(text).to_pytimedelta(),
        lambda text: pd.Timedelta(text).as_unit("ns").to_timedelta64(),
        datetime.time.fromisoformat,
    ],
)
def test_durations_and_times_of_day_are_seconds(typed):
    texts = ["00:00:01.1", "00:00:01.3", "08:30:00", "23:00:00"]
    X = pd.DataFrame({"wait": pd.to_timedelta(texts)})
    module = {}
    exec(
        hornbeam.C45Classifier(min_cases=1).fit(pd.concat([X] * 9), list("abcd") * 9).to_python(),
        module,
    )
    assert [module["predict"]({"wait": typed(text)}) for text in texts] == list("abcd")
