import gzip
from pathlib import Path

import pytest

from tests.commands import run
from tests.shared_data import DATA, load_table, needs_data, table_index

pytestmark = needs_data


@pytest.mark.parametrize("name", table_index())
def test_fit_then_predict_work_without_flags(name):
    entry = table_index()[name]
    path = DATA / "tables" / entry["file"]
    summary = run("fit --json", path).json()
    assert (summary["rows"], summary["classes"]) == (entry["rows"], entry["classes"])
    predicted = run("predict", summary["model"], path).table(dtype=str)["prediction"]
    right = (predicted == load_table(name)[1]).mean()
    assert right >= max(entry["classes"].values()) / entry["rows"]


def test_adult_reaches_the_accuracy_of_the_best_single_trees():
    header, *rows = gzip.decompress((DATA / "tables/adult.csv.gz").read_bytes()).splitlines(True)
    Path("train.csv").write_bytes(header + b"".join(rows[:32_561]))
    Path("test.csv").write_bytes(header + b"".join(rows[32_561:]))
    summary = run("fit train.csv --test test.csv --json").json()
    predicted = run("predict train.model.json test.csv").table()["prediction"]
    accuracy = (predicted.to_numpy() == load_table("adult")[1][32_561:]).mean()
    assert accuracy == summary["holdout"]["accuracy"] >= 0.855
