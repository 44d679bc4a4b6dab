"""Reading a table to learn from."""

import pandas as pd
import pytest

from hornbeam import HornbeamError
from hornbeam.data.reading import ReadOptions, read_for_training


@pytest.fixture
def read(saved):
    def read(columns, options=None, **choices):
        content = pd.DataFrame(columns).to_csv(index=False)
        return read_for_training(saved(content), options or ReadOptions(), **choices)

    return read


def test_the_target_is_the_last_column_or_named_in_any_case(read):
    columns = {"Repaid": ["y", "n"], "age": [30, 40]}
    assert read(columns).y.name == "age"
    assert read(columns, target=" repaid").y.name == "Repaid"
    with pytest.raises(HornbeamError, match=r'--target: .* "repayed". Did you mean "Repaid"'):
        read(columns, target="repayed")


@pytest.mark.parametrize("repeats", [1, 600], ids=["short", "long"])
@pytest.mark.parametrize(
    "labels",
    [
        ["TRUE", "FALSE"],
        ["01", "02"],
        ["1.0", "2.0"],
        ["+1", "-1"],
        ["+", "-"],
        ["None", "Mild"],
        ["NA", "EU"],
        ["0.5", "1.5"],
        [-1, 1],
    ],
)
def test_labels_are_as_the_file_spells_them(labels, repeats, read):
    table = read({"x": 1.5, "y": labels * repeats})
    assert (table.task, table.y.tolist()) == ("classification", labels * repeats)


def test_rows_without_a_label_are_counted_and_left_out(read):
    table = read({"x": ["1.5", "junk", "3.5", "4.5", "5.5"], "y": ["1", "", "0", "?", "NA"]})
    assert (table.X["x"].tolist(), table.y.tolist()) == ([1.5, 3.5], [1, 0])
    assert any("3 of 5 rows" in note and "row 3" in note for note in table.notes)


@pytest.mark.parametrize(
    ("y", "task"),
    [
        ([row / 8 for row in range(100)], "regression"),
        ([row * 1000 for row in range(100)], "regression"),
        ([f"${row},000" for row in range(1, 101)], "regression"),
        ([1.25, 2.5, 7.75], "regression"),
        ([row % 26 for row in range(100)], "classification"),
        ([row % 3 / 2 for row in range(100)], "classification"),
    ],
)
def test_the_task_follows_from_the_target(y, task, read):
    assert read({"x": 1.5, "y": y}).task == task


def test_the_task_can_be_told(read):
    columns = {"x": 1.5, "y": [row % 40 for row in range(200)]}
    assert read(columns, task="classification").y.tolist() == columns["y"]
    assert read(columns, ReadOptions(categorical=["y"])).task == "classification"
    assert read({"x": 1.5, "y": [0, 1]}, task="regression").y.dtype == float
    with pytest.raises(HornbeamError, match='"y" must hold numbers, but row 2 has "a"'):
        read({"x": 1.5, "y": ["a", "b"]}, task="regression")


def test_a_class_for_nearly_every_row_is_refused(read):
    with pytest.raises(HornbeamError, match=r"5,000 classes in 5,000 rows.*--target"):
        read({"x": 1.5, "y": [f"name {row}" for row in range(5000)]})


def test_an_identifier_that_becomes_the_target_by_coming_last_is_pointed_out(read):
    columns = {"x": 1.5, "y": ["a", "b"] * 20, "n": range(40)}
    assert '"n", is the target, though it counts the rows' in read(columns).notes[0]
    assert read(columns, target="n").notes == []


def test_identifiers_are_set_aside_unless_kept(read):
    columns = {"n": range(1, 13), "who": [*"abcdefghijkl"], "x": 1.5, "y": ["a", "b"] * 6}
    assert read(columns).ignored == {"n": "it counts the rows", "who": "its text is nearly unique"}
    assert list(read(columns, keep=["N"]).X) == ["n", "x"]
    with pytest.raises(HornbeamError, match=r"No feature is left.*--keep"):
        read(columns, ignore=["x"])


def test_a_long_running_number_is_set_aside_but_not_a_run_of_years(read):
    assert list(read({"ticket": range(5207, 5607), "x": 1.5, "y": "a"}).ignored) == ["ticket"]
    assert not read({"year": range(1880, 2025), "y": "a"}).ignored


def test_a_long_column_of_names_is_set_aside_but_not_one_of_times(read):
    times = pd.date_range("2024-01-01", periods=2000, freq="h")
    table = read({"who": [f"name {row}" for row in range(2000)], "when": times, "y": "a"})
    assert (list(table.ignored), table.X["when"].tolist()) == (["who"], times.tolist())


def test_an_ignored_column_or_an_id_may_hold_anything(read):
    messy = [*range(100, 140), "C140"]
    table = read({"z": messy, "invoice_no": messy, "x": 1.5, "y": "a"}, ignore=["z"])
    assert set(table.ignored) == {"z", "invoice_no"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [1, "-inf"], "y": "a"}, 'Column "x" holds infinity in row 3'),
        ({"x": [1, "1e999"], "y": "a"}, 'Column "x" holds infinity in row 3'),
        ({"x": [1, 2], "y": ""}, 'Column "y" has no labels'),
        ({"x": [], "y": []}, "no rows"),
        ({"y": ["a", "b"]}, "only one column"),
    ],
)
def test_a_table_that_cannot_be_learnt_from_is_refused(columns, message, read):
    with pytest.raises(HornbeamError, match=message):
        read(columns)


def test_one_row_one_class_and_a_blank_column_are_a_table(read):
    table = read({"x": [1], "blank": [""], "y": ["a"]})
    assert (table.X.shape, table.y.tolist()) == ((1, 2), ["a"])
