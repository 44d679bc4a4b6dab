"""Reads tables as people have them.

A file becomes a `Grid` (formats.py and the readers it calls), whose columns then get their kinds,
from their own cells (training.py) or from a model (by_schema.py).
"""

from typing import Any

import pandas as pd

from hornbeam.atomic import PathLike
from hornbeam.data.reading.by_schema import read_for_model
from hornbeam.data.reading.formats import read_grid
from hornbeam.data.reading.job import Job, ReadOptions
from hornbeam.data.reading.table import Table, frame_of
from hornbeam.data.reading.training import read_columns, read_for_training
from hornbeam.tree.schema import Schema

__all__ = ["ReadOptions", "Table", "read_for_model", "read_for_training", "read_table"]


def read_table(path: PathLike, *, schema: Schema | None = None, **options: Any) -> pd.DataFrame:
    """Read CSV, TSV, aligned text, ARFF, JSON, Parquet or a workbook, gzipped or not.

    Columns come back as numbers, dates, durations or categories. `frame.attrs["notes"]` lists what
    was skipped, merged or reinterpreted, and a file that stays ambiguous raises `HornbeamError`.

    Parameters
    ----------
    path : str or path
        The file, or "-" for standard input.
    schema : Schema, optional
        A fitted model's `model_.schema`: read just its features, as they were in training.
    **options
        `sheet`, `encoding`, `separator`, `header`, `decimal`, `date_order`, `missing`,
        `categorical`, `numeric`, `keep_case` and `lang`, as the command's flags of those names.
    """
    told = ReadOptions(**options)
    job = Job(told, spelled=told.categorical)
    if schema is not None:
        table = read_for_model(path, schema, told)
        frame, job.notes = table.X, table.notes
    else:
        grid = read_grid(path, job)
        columns = {}
        for name, values, notes in read_columns(grid, grid.names, job):
            columns[name] = values
            job.notes += notes
        frame = frame_of(columns)
    frame.attrs["notes"] = job.distinct_notes()
    return frame
