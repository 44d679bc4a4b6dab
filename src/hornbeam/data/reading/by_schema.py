"""Reads a table for a fitted model, whose schema decides what each column is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.atomic import PathLike
from hornbeam.data.names import advice, find_name, shown, tidy
from hornbeam.data.reading.categories import match_categories
from hornbeam.data.reading.formats import read_grid
from hornbeam.data.reading.grid import Grid, filled
from hornbeam.data.reading.job import Job, ReadOptions
from hornbeam.data.reading.kinds import (
    DATES,
    DURATIONS,
    NUMBERS,
    Quantity,
    amounts_in,
    read_as,
    refuse_infinity,
)
from hornbeam.data.reading.layout import UNNAMED
from hornbeam.data.reading.quantities import as_durations
from hornbeam.data.reading.table import (
    Table,
    frame_of,
    labels_of,
    named_column,
    only_labelled,
    refuse_no_rows,
)
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase
from hornbeam.tree.schema import Feature, Schema, Target

KNOWN_LEVELS = 1000

BY_POSITION = Phrase(
    "Took the first {count:,} columns as the model's features, in order.",
    "已按顺序将前 {count:,} 列作为模型的特征。",
)


def read_for_model(
    path: PathLike,
    schema: Schema,
    options: ReadOptions,
    *,
    labelled: bool | None = False,
    target: str | None = None,
    cells: bool | Sequence[str] = False,
) -> Table:
    """The model's features in its order, and its targets if `labelled`; None means if present.

    `cells` names the columns to return as written, or is True for all of them.
    """
    job = _job(schema, options, target, scoring=labelled is False)
    if not isinstance(cells, bool):
        job.spelled = [*job.spelled, *cells]
    grid = read_grid(path, job)
    names = _feature_columns(grid, schema, job)
    y = None
    if labelled is not False:
        refuse_no_rows(grid)
    if labelled is None:
        found = [_target_column(grid, one, target, names) for one in schema.targets]
        labelled = all(name and filled(grid.columns[name]).any() for name in found)
    if labelled:
        grid, y = _read_targets(grid, schema.targets, target, names, job)
    features = list(zip(names, schema.features, strict=True))
    texts = grid.spelled([name for name, feature in features if feature.kind == "categorical"])
    X = frame_of({feature.name: _read(texts, name, feature, job) for name, feature in features})
    task = "regression" if schema.targets[0].classes is None else "classification"
    written = None
    if cells:
        carried = grid.names if cells is True else [named_column(grid, n, "--carry") for n in cells]
        written = grid.cells(carried)
    return Table(X, y, task, notes=job.notes, cells=written)


def _job(schema: Schema, options: ReadOptions, target: str | None, scoring: bool) -> Job:
    features, targets = schema.features, schema.targets
    expected = [one.name for one in features] + [one.name for one in targets]
    spelled = [one.name for one in features if one.kind == "categorical"]
    spelled += [target or one.name for one in targets if one.classes is not None]
    levels = [str(level) for one in features for level in one.levels[:KNOWN_LEVELS]]
    usual = schema.spelling
    missing, keep_case = (*usual.missing, *options.missing), usual.keep_case or options.keep_case
    options = replace(options, missing=missing, keep_case=keep_case)
    return Job(options, expected, spelled, levels, scoring, usual)


def _feature_columns(grid: Grid, schema: Schema, job: Job) -> list[str]:
    """The file's column for each feature: by name, or by position where one side has no names."""
    wanted = [feature.name for feature in schema.features]
    names = grid.names
    found = [name if name in grid.columns else find_name(tidy(name), names) for name in wanted]
    if None not in found and len(set(found)) == len(found):
        return [name for name in found if name is not None]
    unnamed = not schema.named or job.options.header is False
    if unnamed and names[0] == UNNAMED.format(position=0) and len(names) > len(wanted):
        names = names[1:]  # An index, as pandas and R write one.
    if unnamed and len(names) - len(wanted) in (0, len(schema.targets)):
        job.note(BY_POSITION, count=len(wanted))
        return names[: len(wanted)]
    absent = [w for w, name in zip(wanted, found, strict=True) if name is None or name != w]
    absent.sort(key=lambda name: find_name(name, names) is not None)
    if unnamed:
        fix = f"Give it just the model's {len(wanted):,} columns, in order."
    elif not grid.named:
        fix = (
            "Add a header, or pass --header if it has one, "
            "or pass --no-header if the columns are the model's, in its order."
        )
    else:
        fix = advice(absent[0], names, [name for name in names if name not in found])
    raise HornbeamError(
        f"The model needs the column {shown(absent[0])}, which the file lacks. {fix}"
    )


def _finite(quantity: Quantity, grid: Grid, name: str, job: Job) -> Any:
    values = read_as(quantity, grid, name, job)
    refuse_infinity(grid, name, values)
    return values


def _read(grid: Grid, name: str, feature: Feature, job: Job) -> Any:
    if feature.kind == "categorical":
        return match_categories(grid, name, feature.levels, job)
    quantity = DURATIONS if feature.clock else NUMBERS if feature.kind == "numeric" else DATES
    if quantity is NUMBERS and name in grid.durations:
        raise HornbeamError(
            f"Column {shown(name)} holds durations, but in training it held plain numbers. "
            "Convert it to numbers in the same unit."
        )
    values = _finite(quantity, grid, name, job)
    if feature.kind == "datetime" and feature.time_zone and pd.isna(values).all():
        return values if values.tz else values.tz_localize("UTC")
    return as_durations(values) if feature.clock else values


def _read_targets(
    grid: Grid, targets: Sequence[Target], told: str | None, features: list[str], job: Job
) -> tuple[Grid, Any]:
    if told is not None and len(targets) > 1:
        raise HornbeamError("The model has several targets, found by name. Leave out --target.")
    columns, names = {}, []
    labelled = np.ones(len(grid.rows), bool)
    for target in targets:
        name = _target_column(grid, target, told, features)
        if name is None:
            raise HornbeamError(
                f"The file lacks the target column {shown(target.name)}. "
                "Add it, or name the column with the true answers with --target."
            )
        if target.classes is None:
            quantity = DURATIONS if target.clock else amounts_in(grid.columns[name])
            amounts = _finite(quantity, grid, name, job)
            columns[target.name] = amounts.astype(np.float64)
        else:
            columns[target.name] = match_categories(grid, name, target.classes.tolist(), job)
        labelled &= pd.notna(columns[target.name])
        names.append(name)
    grid = only_labelled(grid, " and ".join(names), labelled, job)
    y = frame_of(
        {
            name: labels_of(y[labelled]) if isinstance(y, pd.Categorical) else y[labelled]
            for name, y in columns.items()
        }
    )
    return grid, y if len(targets) > 1 else y.iloc[:, 0]


def _target_column(grid: Grid, target: Target, told: str | None, features: list[str]) -> str | None:
    if told is not None:
        return named_column(grid, told, "--target")
    spare = [name for name in grid.names if name not in features]
    if not grid.named and len(spare) == 1:
        return spare[0]
    return find_name(target.name, spare)
