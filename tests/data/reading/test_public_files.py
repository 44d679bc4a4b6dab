"""The public files are read as their indexes describe them, with no flag but the target."""

import pandas as pd
import pytest

from hornbeam import HornbeamError
from hornbeam.data.reading import ReadOptions, read_for_training, read_table
from tests.shared_data import DATA, load_table, needs_data, read_json, table_index

pytestmark = needs_data

WILD = read_json("wild/INDEX.json")["files"] if DATA.is_dir() else []
NEARLY_UNIQUE = {"titanic_kaggle.csv": {"Name", "Ticket", "Cabin"}}
UNNAMED_NUMERIC_ID = "breast-cancer-wisconsin.data"
BROKEN = "algerian_fires_title_rows.csv"


def names(columns):
    return {name if isinstance(name, str) else f"x{name}" for name in columns}


def class_counts(y):
    return {str(label): count for label, count in y.value_counts().items()}


@pytest.mark.parametrize("entry", WILD, ids=lambda entry: entry["file"])
def test_wild_file_gives_its_rows_kinds_and_classes(entry):
    path = DATA / "wild" / entry["file"]
    options = ReadOptions(missing=["14.6 9"] if path.name == BROKEN else [])
    table = read_for_training(path, options, target=str(entry["target"]))
    numeric, ids = names(entry["numeric_columns"]), names(entry["id_columns"])
    if path.name == UNNAMED_NUMERIC_ID:
        numeric, ids = numeric | ids, set()

    assert len(table.X) == entry["rows"]
    assert class_counts(table.y) == entry["classes"]
    assert set(table.X.select_dtypes("number")) == numeric
    assert set(table.ignored) == ids | NEARLY_UNIQUE.get(path.name, set())
    assert table.X.shape[1] + len(table.ignored) + 1 == entry["columns"]
    if path.name != BROKEN:
        assert read_table(path).isna().sum().sum() == entry["missing_cells"]


def test_the_broken_algerian_row_is_named():
    with pytest.raises(HornbeamError, match=r'"DC" holds numbers, but row 171 has "14.6 9"'):
        read_table(DATA / "wild" / BROKEN)


@pytest.mark.parametrize("name", table_index())
def test_clean_table_is_read_cell_for_cell(name):
    X, y = load_table(name)
    table = read_for_training(DATA / "tables" / table_index()[name]["file"], ReadOptions())

    assert (table.task, table.ignored) == ("classification", {})
    assert table.y.astype(str).tolist() == y.tolist()
    assert list(table.X) == list(X)
    for column, expected in X.items():
        read = table.X[column]
        if expected.dtype == "str":
            assert read.dtype == "category", column
            if read.cat.categories.dtype == bool:
                expected = expected.str.title()
            read = read.cat.rename_categories(str).astype("str")
        pd.testing.assert_series_equal(read, expected, check_dtype=False, check_exact=True)
