"""Durations and times of day print as people write them, and still agree with the model."""

import datetime
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

import hornbeam
from hornbeam.charts import decision_regions
from hornbeam.cli import main
from hornbeam.explain.literals import duration
from tests.explain.tables import with_flips

TIMES = [datetime.time(5), datetime.time(6, 4), datetime.time(6, 5), datetime.time(9)]
SPANS = np.array([300, 364, 365, 540], "timedelta64[m]").astype("timedelta64[us]")


def stump(X):
    return hornbeam.DecisionTreeClassifier().fit(X, [0, 0, 1, 1])


def read_back(text):
    days, clock = re.fullmatch(r"-?\(?(?:(\d+) days? ?)?([\d:.]*)\)?", text).groups("0")
    parts = [*(clock or "0:00").split(":"), "0"]
    span = pd.Timedelta(days=int(days)) + pd.Timedelta(":".join(parts[:3]))
    return -span if text.startswith("-") else span


@pytest.mark.parametrize(
    ("seconds", "english", "chinese"),
    [
        (0, "00:00", "00:00"),
        (21_840, "06:04", "06:04"),
        (61.05, "00:01:01.05", "00:01:01.05"),
        (86_400, "1 day", "1 天"),
        (2_167_200, "25 days 2:00", "25 天 2:00"),
        (-300, "-00:05", "-00:05"),
        (-93_600, "-(1 day 2:00)", "-(1 天 2:00)"),
    ],
)
def test_seconds_in_words(seconds, english, chinese):
    assert (duration(seconds), duration(seconds, "zh")) == (english, chinese)


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"x0": TIMES}),
        pd.DataFrame({"x0": SPANS}),
        pd.DataFrame({"x0": SPANS}).astype("duration[us][pyarrow]"),
        pl.DataFrame({"x0": TIMES}),
        pl.DataFrame({"x0": SPANS}),
        pa.table({"x0": SPANS}),
        SPANS[:, None],
        SPANS.view([("x0", SPANS.dtype)]),
        [[span] for span in SPANS.tolist()],
    ],
)
def test_every_container_keeps_the_mark_through_a_file(X, tmp_path):
    stump(X).save(tmp_path / "model.json")
    model = hornbeam.load(tmp_path / "model.json")
    assert "x0 <= 06:04" in model.to_text()
    assert " <= 06:04" in hornbeam.export_text(model)


def test_whole_days_print_as_days():
    model = stump(pd.DataFrame({"late": pd.to_timedelta([-4, 0, 1, 9], "D")}))
    assert model.rules("zh").rule.tolist() == ["late <= 0 天", "late > 0 天"]


@pytest.mark.parametrize("unit", ["D", "h", "min", "s", "ms", "ns"])
def test_printed_rules_and_flips_agree_with_the_model(unit):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"late": pd.to_timedelta(rng.integers(-3000, 9000, 80), unit)})
    model = hornbeam.DecisionTreeClassifier().fit(X, rng.integers(0, 2, 80))
    rules, leaves = model.rules(), model.apply(X)
    for leaf, rule in zip(rules.leaf, rules.rule, strict=True):
        low, above, high = re.fullmatch(r"(?:(.+) < )?late(?: > (.+)| <= (.+))", rule).groups()
        passes = X.late > read_back(low or above or "-99999 days")
        passes &= X.late <= read_back(high or "99999 days")
        assert passes.tolist() == (leaves == leaf).tolist(), rule
    assert (model.predict(with_flips(X, model.explain(X).flip)) != model.predict(X)).all()


def test_from_a_file_to_a_reason(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"{5 + at // 60}:{at % 60:02},{'late' if at > 64 else 'early'}\n" for at in range(120)]
    (tmp_path / "shifts.csv").write_text("arrival,verdict\n" + "".join(rows))
    main(["fit", "shifts.csv", "--max-depth", "1", "--model", "model.json"])
    assert "arrival <= 06:04" in capsys.readouterr().out
    main(["predict", "model.json", "shifts.csv", "--explain"])
    last = capsys.readouterr().out.splitlines()[-1]
    assert "arrival > 06:04 (is 06:59)" in last
    assert "arrival from 06:59 to 06:04" in last


def test_the_axes_of_a_chart_are_in_days_and_hours():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, [40 * 86_400, 36_000], (200, 2)), columns=["delay", "arrival"])
    y, X = (X.delay > 2e6) & (X.arrival > 2e4), X.astype("timedelta64[s]")
    ax = Figure().add_subplot()
    decision_regions(hornbeam.DecisionTreeClassifier().fit(X, y), X, y, ax=ax)
    labels = {label.get_text() for label in ax.get_xticklabels() + ax.get_yticklabels()}
    assert {"10 days", "06:00"} <= labels
