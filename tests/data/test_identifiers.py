import numpy as np
import pandas as pd
import pytest

from hornbeam.data.identifiers import COUNTER, NAMED_ID, UNIQUE_TEXT, why_set_aside

SCATTERED = np.random.default_rng(0).choice(10**6, 100, replace=False)


def words(n_distinct, n_rows):
    return pd.Categorical([f"w{row % n_distinct}" for row in range(n_rows)])


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (np.arange(1, 18), COUNTER),
        (np.random.default_rng(0).permutation(100), COUNTER),
        (np.delete(np.arange(100), [0, 7, 50]), COUNTER),
        (np.arange(1001, 1101), COUNTER),
        (words(17, 17), UNIQUE_TEXT),
        (words(750, 1000), UNIQUE_TEXT),
        (np.arange(1, 4), None),
        (np.arange(1990, 2020), None),
        (np.arange(60) + 1_700_000_000, None),
        (np.arange(100) % 50, None),
        (np.arange(100) / 2, None),
        (SCATTERED, None),
        (words(1000, 5000), None),
        (words(4, 4), None),
        (pd.date_range("2024-01-01", periods=100).array, None),
    ],
)
def test_a_column_is_judged_by_its_values(values, reason):
    assert why_set_aside("v", values) is reason


@pytest.mark.parametrize(
    "name", ["id", "PassengerId", "customerID", "ID_client", "loan_no", "Unnamed: 0", "客户编号"]
)
def test_a_name_like_an_id_counts_only_for_nearly_unique_integers(name):
    assert why_set_aside(name, SCATTERED) is NAMED_ID
    assert why_set_aside(name, np.append(SCATTERED, np.nan)) is NAMED_ID
    assert why_set_aside(name, SCATTERED % 20) is None
    assert why_set_aside(name, SCATTERED / 7) is None


@pytest.mark.parametrize("name", ["paid", "acid", "humidity", "number of rooms", "price_index"])
def test_other_names_are_not_ids(name):
    assert why_set_aside(name, SCATTERED) is None
