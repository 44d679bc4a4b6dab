"""`hornbeam fit` and `predict` with `--scheduler`."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hornbeam
from hornbeam.dask import table
from tests.commands import refusal, run
from tests.dask.frames import events
from tests.growth.reference import assert_same_tree


@pytest.fixture(autouse=True)
def frame(tmp_path, monkeypatch):
    """The rows of events/*.parquet, which whole.parquet has too."""
    monkeypatch.chdir(tmp_path)
    frame = events(1500).assign(when=lambda rows: rows.when.dt.floor("s"))
    frame.insert(0, "event_id", np.arange(1500))
    frame.loc[[3, 700], "y"] = None
    frame.to_parquet("whole.parquet")
    (tmp_path / "events").mkdir()
    for number in range(3):
        frame[500 * number :][:500].to_parquet(f"events/{number}.parquet")
    return frame


def test_a_local_cluster_gives_the_tree_and_the_summary_of_a_fit_in_memory():
    flags = "--prune none --max-depth 3 --json --model"
    spread = run(f"fit 'events/*.parquet' --scheduler local --jobs 1 {flags} spread.json")
    ours, local = spread.json(), run(f"fit whole.parquet {flags} local.json").json()
    assert_same_tree(hornbeam.load("spread.json").tree_, hornbeam.load("local.json").tree_)
    for key in ("rows", "target", "features", "ignored", "classes", "leaves", "holdout"):
        assert ours[key] == local[key], key
    assert "Left out 2 of 1,500 rows" in spread.err


def test_fit_then_predict_on_the_users_cluster(frame, client, monkeypatch):
    monkeypatch.setattr(table, "SMALL_TABLE", 100)
    scheduler = f"--scheduler {client.scheduler.address}"
    log = run(f"fit events --model m.json --categorical visits {scheduler}").out
    assert "1,498" in log
    assert "held-out rows, for a tree fitted on" in log
    run(f"predict m.json events --carry event_id --output scored {scheduler}")
    scored, model = pd.read_parquet("scored"), hornbeam.load("m.json")
    assert model.is_categorical_.tolist() == [False, True, True, True, False]
    assert scored.event_id.tolist() == frame.event_id.tolist()
    assert scored.prediction.tolist() == model.predict(frame).tolist()
    assert "exists already" in refusal(f"predict m.json events --output scored {scheduler}")


def test_parquet_types_and_blanks_in_one_file_only(client):
    rng = np.random.default_rng(0)
    for number, blank in enumerate([[], [None]]):
        columns = {
            "day": [date(2026, 1, day) for day in range(1, 29)],
            "price": [Decimal(cents) / 4 for cents in range(99)],
            "flag": [True, False, *blank],
            "y": [0, 1, *blank],
        }
        cells = {name: rng.choice(np.array(own, object), 200) for name, own in columns.items()}
        pq.write_table(pa.table(cells), f"typed{number}.parquet")
    flags = f"--scheduler {client.scheduler.address} --prune none --max-depth 2 --json"
    summary = run(f"fit 'typed*.parquet' {flags}").json()
    assert summary["features"] == {"day": "datetime", "price": "numeric", "flag": "categorical"}
    assert set(summary["classes"]) == {"0", "1"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit 'events/*.parquet'", "pass --scheduler local"),
        ("fit events", "pass --scheduler local"),
        ("fit events --scheduler local --report r.html", "--report is not available"),
        ("fit events --scheduler local --no-header", "--no-header is not available"),
        ("fit events --scheduler local --algorithm c45", "C45Classifier cannot"),
        ("fit events --scheduler local --max-leaf-nodes 5", "max_leaf_nodes is not available"),
        ("fit 'nothing/*.parquet' --scheduler local", "nothing/*.parquet"),
        ("predict m.json events --scheduler local", "Name it with --output"),
    ],
)
def test_mistakes_are_refused_before_a_cluster_starts(line, message):
    assert message in refusal(line)


def test_a_csv_is_not_taken_for_parquet(frame):
    frame.to_csv("events.csv")
    assert "as Parquet" in refusal("fit events.csv --scheduler local")


def test_a_file_too_large_for_memory_points_to_the_flag(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("hornbeam.cli.fitting.train", exhausted)
    assert "--scheduler local" in refusal("fit whole.parquet")


def test_a_damaged_file_among_many_is_named():
    Path("events/2.parquet").write_bytes(b"PAR1 cut short")
    assert "2.parquet" in refusal("fit events --scheduler local")
