"""Reads a table to learn from: its features, its target, and what is set aside."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.atomic import PathLike
from hornbeam.data.cells import seconds
from hornbeam.data.identifiers import UNIQUE_TEXT, is_nearly_unique, why_set_aside
from hornbeam.data.limits import MAX_CLASSES
from hornbeam.data.names import listed, shown
from hornbeam.data.reading.categories import read_categories
from hornbeam.data.reading.formats import read_grid
from hornbeam.data.reading.grid import Column, Grid, Words, filled
from hornbeam.data.reading.job import Job, ReadOptions
from hornbeam.data.reading.kinds import (
    NUMBERS,
    amounts_in,
    holds_times,
    is_all_words,
    read_as,
    read_column,
    refuse_infinity,
)
from hornbeam.data.reading.marks import note_marks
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
from hornbeam.tree.schema import Spelling

TASKS = ("classification", "regression")
MOST_FRACTIONAL_LABELS = 10
MOST_WHOLE_LABELS = 30
MANY_LEVELS = 200
LONG_COLUMN = 1000

IGNORED = Phrase("named by --ignore", "由 --ignore 指定")
QUANTITIES = Phrase("columns of numbers or dates", "数值和日期列")
ODD_TARGET = Phrase(
    "The last column, {name}, is the target, though {reason}. Name another with --target.",
    "已将最后一列 {name} 作为目标列，但{reason}。可用 --target 另选。",
)
MANY = Phrase(
    "Column {name} is text with {count:,} categories, such as {examples}.",
    "列 {name} 是文本，共有 {count:,} 个类别，例如 {examples}。",
)


def read_for_training(
    path: PathLike,
    options: ReadOptions,
    *,
    target: str | None = None,
    task: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Table:
    """The target is the last column unless named, and the task follows from it unless given."""
    if task not in (None, *TASKS):
        raise HornbeamError("--task must be classification or regression.")
    spelled = [*filter(None, [target]), *options.categorical]
    job = Job(options, [*spelled, *ignore, *keep], spelled)
    grid = read_grid(path, job)
    refuse_no_rows(grid)
    if order := grid.habits.date_order:
        job.usual = Spelling(date_order="dmy" if order == "dmy" else "mdy")
    ignored = {named_column(grid, name, "--ignore"): job.say(IGNORED) for name in ignore}
    kept = {named_column(grid, name, "--keep") for name in keep}
    told, target = target, _target_name(grid, target, ignored)
    y, task = _read_target(grid, target, task, job)
    if told is None and task == "regression" and (reason := why_set_aside(target, y)):
        job.note(ODD_TARGET, name=shown(target), reason=job.say(reason))
    clock = task == "regression" and holds_times(grid.columns[target])
    labelled = np.asarray(pd.notna(y))
    grid = only_labelled(grid, target, labelled, job)
    y = labels_of(y[labelled]) if task == "classification" else y[labelled].astype(np.float64)
    names = [name for name in grid.names if name != target and name not in ignored]
    features, set_aside = _read_features(grid, names, kept, job)
    ignored |= set_aside
    if not features:
        raise _no_features(target, ignored)
    job.variants = {name: texts for name, texts in job.variants.items() if name not in ignored}
    X, y = frame_of(features), pd.Series(y, name=target)
    return Table(X, y, task, ignored, job.distinct_notes(), spelling=job.spelling, clock=clock)


def _read_features(
    grid: Grid, names: Sequence[str], kept: Collection[str], job: Job
) -> tuple[dict[str, Any], dict[str, str]]:
    """The columns to learn from, and the reasons for setting the others aside."""
    features = {}
    set_aside = {
        name: job.say(UNIQUE_TEXT)
        for name in names
        if name not in kept and _is_long_unique_text(grid.columns[name])
    }
    for name, values, notes in read_columns(grid, [n for n in names if n not in set_aside], job):
        if name not in kept and (reason := why_set_aside(name, values)):
            set_aside[name] = job.say(reason)
            continue
        refuse_infinity(grid, name, values)
        features[name] = values
        job.notes += notes
        if isinstance(values, pd.Categorical) and len(levels := values.categories) > MANY_LEVELS:
            job.note(MANY, name=shown(name), count=len(levels), examples=listed([*levels[:2]]))
    return features, set_aside


def _is_long_unique_text(column: Column) -> bool:
    """Spares a million names the work of becoming categories, only to be set aside."""
    if not isinstance(column, Words) or len(column.texts) < LONG_COLUMN:
        return False
    return is_nearly_unique(len(column.texts), filled(column).sum()) and is_all_words(column)


def read_columns(
    grid: Grid, names: Sequence[str], job: Job
) -> Iterator[tuple[str, Any, list[str]]]:
    """Each column as the kind that the options or its cells say, and the notes about each."""
    categorical = {named_column(grid, name, "--categorical") for name in job.options.categorical}
    numeric = {named_column(grid, name, "--numeric") for name in job.options.numeric}
    grid = grid.spelled(categorical.intersection(names))
    note_marks(grid.habits.marks, job.say(QUANTITIES), job)
    for name in names:
        own = replace(job, notes=[])
        if name in categorical:
            values = read_categories(grid, name, own)
        elif name in numeric and name not in grid.durations:
            values = read_as(NUMBERS, grid, name, own)
        else:
            values = read_column(grid, name, own)
        yield name, values, own.notes


def _target_name(grid: Grid, wanted: str | None, ignored: Collection[str]) -> str:
    if wanted is None:
        return next((name for name in reversed(grid.names) if name not in ignored), grid.names[-1])
    name = named_column(grid, wanted, "--target")
    if name in ignored:
        raise HornbeamError(f"Column {shown(name)} is the target, so take it out of --ignore.")
    return name


def _read_target(grid: Grid, name: str, task: str | None, job: Job) -> tuple[Any, str]:
    categorical = [named_column(grid, one, "--categorical") for one in job.options.categorical]
    if task is None and name not in categorical and _is_continuous(grid, name, job):
        task = "regression"
    if task == "regression":
        numbers = read_as(amounts_in(grid.columns[name]), grid, name, job)
        refuse_infinity(grid, name, numbers)
        return numbers, task
    grid = grid.spelled([name])
    if (n_texts := len(grid.words(name).texts)) > 10 * MAX_CLASSES:
        _check_classes(name, n_texts, len(grid.rows))  # No merging of spellings could save it.
    labels = read_categories(grid, name, job, as_labels=True)
    _check_classes(name, len(labels.categories), int(pd.notna(labels).sum()))
    return labels, "classification"


def _check_classes(name: str, n_classes: int, n_rows: int) -> None:
    if n_classes > MAX_CLASSES or (n_classes > MOST_WHOLE_LABELS and 2 * n_classes > n_rows):
        raise HornbeamError(
            f"The target {shown(name)} has {n_classes:,} classes in {n_rows:,} rows; a tree can "
            f"learn at most {MAX_CLASSES:,}, and one for every two rows. Name another column with "
            "--target, or pass --task regression if it holds amounts."
        )


def _is_continuous(grid: Grid, name: str, job: Job) -> bool:
    column = grid.columns[name]
    if isinstance(column, Words):
        n_texts = len(column.texts)
        if n_texts <= MOST_FRACTIONAL_LABELS and 2 * n_texts <= len(grid.rows):
            return False
    values = read_column(grid, name, replace(job, notes=[]), "--task classification")
    if values.dtype.kind == "m":
        values = seconds(values)
    if values.dtype.kind not in "if":
        return False
    values = values[np.isfinite(values)]
    n_distinct = len(pd.unique(values))
    mostly_distinct = 2 * n_distinct > len(values)
    if (values % 1 != 0).any():
        return n_distinct > MOST_FRACTIONAL_LABELS or (mostly_distinct and n_distinct > 2)
    return n_distinct > (MOST_FRACTIONAL_LABELS if mostly_distinct else MOST_WHOLE_LABELS)


def _no_features(target: str, ignored: dict[str, str]) -> HornbeamError:
    if not ignored:
        return HornbeamError(
            f"The table has only one column, {shown(target)}, and a tree needs features as well. "
            "If the columns were not split, pass --separator."
        )
    name, reason = next(iter(ignored.items()))
    return HornbeamError(
        f"No feature is left: every column but the target is set aside, such as {shown(name)} "
        f"({reason}). Use --keep to learn from one."
    )
