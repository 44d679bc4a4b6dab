"""The first pass: the schema that a fit of the whole table in memory would find."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hornbeam.arrays import Ints
from hornbeam.dask.workers import Workers
from hornbeam.data.categories import positions
from hornbeam.data.cells import quoted
from hornbeam.data.encoding import learn_columns
from hornbeam.data.kinds import Choice, chosen_categories
from hornbeam.data.limits import check_limit
from hornbeam.data.targets import learn_targets
from hornbeam.errors import HornbeamError
from hornbeam.tree.schema import Feature, Schema, Target

MOST_VALUES = 250_000
"""In a column of categories. Every partition sends counts for each of them, at every large node."""
_NUMBERS = ("decimal", "floating", "integer", "mixed-integer-float")
_TIMES = ("time", "timedelta", "timedelta64")


class Roles(NamedTuple):
    """The labels of a frame's columns, by their part in the fit."""

    features: list[Any]
    target: Any
    weight: Any = None


class Census(NamedTuple):
    schema: Schema
    n_rows: int
    class_rows: Ints
    """Empty in regression."""


class _Seen(NamedTuple):
    n_rows: int
    examples: dict[Any, pd.Series]
    labels: pd.Series
    """Each label's rows."""


@contextmanager
def in_partition(number: int) -> Iterator[None]:
    """A message's row number counts from the start of its partition, so say which that is."""
    try:
        yield
    except HornbeamError as error:
        raise type(error)(f"In partition {number}: {error}") from None


def _examples(cells: Any, as_categories: bool) -> Any:
    """As few cells as say all that the schema takes from these."""
    cells = cells.dropna().reset_index(drop=True)
    if not as_categories and cells.dtype.kind == "M" and len(cells):
        finest = (cells.dt.nanosecond > 0).argmax() if "[ns" in str(cells.dtype) else 0
        return cells.iloc[[cells.argmin(), finest]]
    if not as_categories and pd.api.types.infer_dtype(cells) in (*_NUMBERS, *_TIMES):
        return cells[:1]
    distinct = cells.drop_duplicates()
    check_limit(len(distinct), MOST_VALUES, f"Column {quoted(cells.name)}", "distinct values")
    return distinct


def _look(frame: Any, _: int, chosen: dict[Any, bool], target: Any) -> _Seen:
    examples = {name: _examples(frame[name], flag) for name, flag in chosen.items()}
    labels: Any = pd.Series([], dtype=int) if target is None else frame[target].value_counts()
    return _Seen(len(frame), examples, labels[labels > 0])


def _stacked(*parts: Any) -> Any:
    """An empty part's type may be only a guess."""
    return pd.concat([part for part in parts if len(part)] or parts[:1])


def _both(first: _Seen, second: _Seen) -> _Seen:
    examples = {
        name: _examples(_stacked(cells, second.examples[name]), as_categories=True)
        for name, cells in first.examples.items()
    }
    labels = _stacked(first.labels, second.labels).groupby(level=0, sort=False).sum()
    check_limit(len(labels), MOST_VALUES, "The target", "classes")
    return _Seen(first.n_rows + second.n_rows, examples, labels)


def take_census(
    workers: Workers, frame: Any, roles: Roles, classifies: bool, categorical_features: Any
) -> Census:
    """Reads only the target and the columns that are not plainly numbers."""
    names, types = list(map(str, roles.features)), frame.dtypes
    choice = chosen_categories(categorical_features, names, len(names))
    listed = {roles.features[at] for at in (() if isinstance(choice, str) else choice)}
    chosen = {
        name: name in listed
        for name in roles.features
        if name in listed or types[name].kind not in "iuf"
    }
    shared = chosen, roles.target if classifies else None
    seen = workers.merged(_both, workers.read(_look, frame[[*chosen, roles.target]], *shared))
    if not seen.n_rows:
        raise HornbeamError("The frame has no rows. A tree needs at least one.")
    features = tuple(
        _feature(name, seen.examples[label], types[label], choice, label in listed)
        if label in chosen
        else Feature(name)
        for label, name in zip(roles.features, names, strict=True)
    )
    name, no_classes = str(roles.target), np.empty(0, np.int64)
    target, class_rows = (
        _classes(name, seen.labels, seen.n_rows) if classifies else (Target(name), no_classes)
    )
    return Census(Schema(features, (target,), named=True), seen.n_rows, class_rows)


@contextmanager
def _without_row_numbers() -> Iterator[None]:
    try:
        yield
    except HornbeamError as error:
        raise type(error)(re.sub(r"row \d+ \(counting from 0\)", "a row", str(error))) from None


def _feature(name: str, examples: pd.Series, dtype: Any, choice: Choice, listed: bool) -> Feature:
    if isinstance(dtype, pd.CategoricalDtype):
        examples = examples.astype("category")
    if examples.empty:
        examples = pd.Series([None], dtype=object if examples.dtype.kind in "biu" else dtype)
    with _without_row_numbers():
        columns, _ = learn_columns(
            examples.to_frame(name), choice if isinstance(choice, str) else [listed]
        )
    return columns.features[0]


def _classes(name: str, labels: pd.Series, n_rows: int) -> tuple[Target, Ints]:
    if n_blank := n_rows - int(labels.sum()):
        raise HornbeamError(
            f"The target {quoted(name)} is blank (NaN) in {n_blank:,} of its rows. "
            "Leave such rows out."
        )
    # Twice each is enough to tell classes from identifiers.
    examples = pd.Series(labels.index.repeat(labels.clip(upper=2)), name=name)
    with _without_row_numbers():
        (target,), _ = learn_targets(examples, len(examples), classify=True)
    assert target.classes is not None
    order = positions(target.classes.tolist(), labels.index.tolist())
    return target, labels.to_numpy(np.int64)[order]
