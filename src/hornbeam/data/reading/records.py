"""Reads the formats whose cells have types of their own: Parquet and JSON."""

import glob
import json
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.data.limits import check_file_size
from hornbeam.data.names import shown, tidy
from hornbeam.data.reading.grid import Column, Grid, Words, find_habits, spell
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import UNNAMED, refuse_duplicates
from hornbeam.data.reading.source import Source, Text
from hornbeam.errors import HornbeamError

DURATIONS = tuple(f"timedelta64[{unit}]" for unit in ("s", "ms", "us", "ns"))
PERIOD = re.compile(r"period\[(.+)\]")
MOST_CODES = 100
"""Digits that Parquet stores as text are codes, unless there are more kinds of them than this."""


def read_parquet(source: Source, job: Job) -> Grid:
    if source.path:
        frame = _parquet_frame(source.path)
    else:
        with tempfile.TemporaryDirectory() as folder, source.open() as stream:
            copy = Path(folder, "table.parquet")
            with copy.open("wb") as file:
                shutil.copyfileobj(stream, file)
            frame = _parquet_frame(copy)
    frame = frame.drop(columns="__index_level_0__", errors="ignore")
    columns = _columns(frame)
    durations = {name for name, held in zip(columns, frame.dtypes, strict=True) if held.kind == "m"}
    codes = {
        name
        for name, column in columns.items()
        if isinstance(column, Words)
        and len(column.texts) <= MOST_CODES
        and all(text.isdigit() for text in column.texts if text)
    }
    grid = _grid(columns, np.arange(len(frame)) + 1, job)
    return replace(grid, declared=codes, durations=durations)


def _parquet_frame(path: Path) -> pd.DataFrame:
    import duckdb

    pattern = glob.escape(str(path))
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            table = connection.read_parquet(pattern, hive_partitioning=False)
            check_file_size(len(table), len(table.columns))
            frame: pd.DataFrame = table.df()
            query = "SELECT name, coalesce(num_children, 0) FROM parquet_schema(?)"
            schema = connection.execute(query, [pattern]).fetchall()
            query = "SELECT value FROM parquet_kv_metadata(?) WHERE key = 'pandas'"
            described = connection.execute(query, [pattern]).fetchall()
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except duckdb.Error as error:
        raise HornbeamError(
            f"The Parquet file is damaged: {shown(error)}. Export the table again."
        ) from None
    # DuckDB renames columns that differ only by case.
    frame.columns = pd.Index(_column_names(schema[1:]))
    return _with_pandas_types(frame, described[0][0]) if described else frame


def _with_pandas_types(frame: pd.DataFrame, description: bytes) -> pd.DataFrame:
    """Parquet holds a duration or a period as a bare integer, and pandas notes its unit."""
    try:
        types = {one["field_name"]: one["numpy_type"] for one in _parsed(description)["columns"]}
    except KeyError, TypeError:
        return frame
    for name in frame.columns:
        if types.get(name) in DURATIONS:
            frame[name] = frame[name].astype(types[name])
        elif period := PERIOD.fullmatch(str(types.get(name))):
            ordinals = frame[name].to_numpy(np.int64, na_value=np.iinfo(np.int64).min)
            with suppress(ValueError):  # Older versions of pandas had other names for some units.
                periods = pd.PeriodIndex.from_ordinals(ordinals, freq=period[1])
                frame[name] = periods.astype(str).where(periods.notna())
    return frame


def _column_names(fields: list[tuple[str, int]]) -> list[str]:
    """Parquet lists each field with its number of parts, and then those parts."""
    names, parts_left = [], 0
    for name, n_parts in fields:
        if parts_left:
            parts_left -= 1
        else:
            names.append(name)
        parts_left += n_parts
    return names


def read_json(text: Text, job: Job, as_array: bool) -> Grid:
    """An array of objects, or an object on each line."""
    if as_array:
        with text.open() as stream:
            array = _parsed(stream.read())
        if not isinstance(array, list):
            raise HornbeamError("The file is not a whole JSON array. Export the table again.")
        records = dict(enumerate(array, 1))
    else:
        with text.lines() as lines:
            records = {at: _parsed(line) for at, line in enumerate(lines, 1) if not line.isspace()}
    for number, record in records.items():
        if not isinstance(record, dict):
            raise HornbeamError(
                f"{'Item' if as_array else 'Line'} {number} is not a JSON object. Save the table "
                "as an array of objects, or with one whole object on each line."
            )
    check_file_size(len(records), len(set().union(*records.values())))
    return _grid(_columns(pd.DataFrame([*records.values()])), np.array([*records]), job)


def _parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None


def _columns(frame: pd.DataFrame) -> dict[str, Column]:
    names = [tidy(name) or UNNAMED.format(position=at) for at, name in enumerate(frame.columns)]
    refuse_duplicates(names)
    return {name: _column(cells) for name, (_, cells) in zip(names, frame.items(), strict=True)}


def _column(cells: pd.Series) -> Column:
    if cells.dtype.kind in "iufM":
        return cells
    if cells.dtype == object:
        # As values, true and 1 are equal, and a list has no hash.
        cells = cells.map(spell)
    return Words.of(cells)


def _grid(columns: dict[str, Column], rows: Any, job: Job) -> Grid:
    texts = (column for column in columns.values() if isinstance(column, Words))
    return Grid(columns, rows, find_habits(texts, None, job))
