import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from hornbeam import HornbeamError, measures
from tests.shared_data import DATA, load_table, needs_data, read_json

FIGURES = read_json("oracles/textbook.json")["figures"] if DATA.is_dir() else []


def on_known_rows(measure):
    return lambda column, y: measure(column.dropna(), y[column.notna()])


QUANTITIES = {
    "entropy": lambda _, y: measures.entropy(y),
    "conditional_entropy": measures.conditional_entropy,
    "gain": measures.information_gain,
    "split_info": measures.intrinsic_value,
    "intrinsic_value": measures.intrinsic_value,
    "gain_ratio": measures.gain_ratio,
    "entropy_of_known_rows": on_known_rows(lambda _, y: measures.entropy(y)),
    "gain_on_known_rows": on_known_rows(measures.information_gain),
    "gini_of_value_vs_rest": measures.gini_index,
}


@needs_data
@pytest.mark.parametrize("figure", [each for each in FIGURES if each["quantity"] != "threshold"])
def test_textbook_figures(figure):
    X, y = load_table(figure["table"])
    if "subset" in figure:
        name, value = figure["subset"].split("=")
        X, y = X[X[name] == value], y[X[name] == value]
    column = X.assign(编号=np.arange(len(X)) + 1).get(figure["attribute"])
    column = column == figure["value"] if "value" in figure else column
    assert QUANTITIES[figure["quantity"]](column, y) == pytest.approx(
        figure["recomputed"], abs=1e-9
    )


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, pd.Categorical, pl.Series])
def test_figures_equal_those_of_other_libraries(form):
    rng = np.random.default_rng(0)
    column, y = rng.choice(list("abcde"), 50).tolist(), rng.integers(0, 3, 50).tolist()
    gain = mutual_info_score(column, y) / math.log(2)
    assert measures.entropy(form(y)) == pytest.approx(stats.entropy(np.bincount(y), base=2))
    assert measures.gini(form(y)) == pytest.approx(np.not_equal.outer(y, y).mean())
    assert measures.information_gain(form(column), form(y)) == pytest.approx(gain)


@pytest.mark.parametrize("name", sorted({*measures.__all__} - {"entropy", "gini"}))
@pytest.mark.parametrize("column", [["a", "b", None, "a", "c"], [0.5, 1.5, np.nan, 2.5, 3.5]])
def test_a_weight_counts_as_so_many_rows(name, column):
    y, times, measure = [0, 1, 1, 1, 0], [2, 1, 3, 0, 4], getattr(measures, name)
    repeated = measure(np.repeat(np.array(column), times), np.repeat(y, times))
    assert measure(column, y, sample_weight=times) == pytest.approx(repeated)


def test_whole_numbers_are_categories_unless_told():
    column, y = [1, 2, 3, 4], list("aabb")
    assert measures.intrinsic_value(column, y) == 2
    assert measures.intrinsic_value(column, y, categorical=False) == 1
    assert measures.intrinsic_value(np.divide(column, 8), y) == 1
    assert measures.intrinsic_value(pd.to_datetime(column, unit="D"), y) == 1


def test_one_class_or_one_value_gives_zero():
    assert str(measures.entropy(["a", "a"])) == str(measures.gini(["a"])) == "0.0"
    assert measures.gain_ratio(["x", "x"], [0, 1]) == 0


@pytest.mark.parametrize(
    ("column", "y", "message"),
    [
        ([1, 2], [0, 1, 1], "2 rows, and y has 3"),
        ([1, 2], [0, None], "blank in row 1"),
        ([None, None], [0, 1], "blank in every row"),
        ([], [], "at least one row"),
        ([[1, 2]], [0], "one column"),
    ],
)
def test_bad_input_is_named(column, y, message):
    with pytest.raises(HornbeamError, match=message):
        measures.information_gain(column, y)
