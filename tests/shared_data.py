"""The public tables and oracles, which live beside the checkout and are never committed."""

import json
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


@cache
def table_index():
    """Each table's entry in INDEX.json, by name; empty where the folder is absent."""
    if not DATA.is_dir():
        return {}
    return {entry["name"]: entry for entry in read_json("tables/INDEX.json")}


def read_json(name):
    if not DATA.is_dir():
        pytest.skip("../shared/data is absent")
    return json.loads((DATA / name).read_text(encoding="utf-8"))


def load_table(name):
    """A table as (X, y), typed as its index says, without hornbeam's own reader."""
    if not DATA.is_dir():
        pytest.skip("../shared/data is absent")
    entry = table_index()[name]
    frame = pd.read_csv(
        DATA / "tables" / entry["file"],
        dtype=dict.fromkeys([*entry["categorical"], entry["target"]], "str"),
        keep_default_na=False,
        na_values=[""],
    )
    return frame.drop(columns=entry["target"]), frame[entry["target"]]
