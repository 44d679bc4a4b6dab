"""Reads tables as people have them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from hornbeam.atomic import PathLike
from hornbeam.data.names import match_name
from hornbeam.data.reading.options import ReadOptions
from hornbeam.tree.schema import Schema

__all__ = ["ReadOptions", "Table", "read_for_model", "read_for_training", "read_table"]


@dataclass(frozen=True, eq=False)
class Table:
    X: pd.DataFrame
    y: Any = None
    task: str = "classification"
    ignored: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    cells: pd.DataFrame | None = None


def read_table(path: PathLike, *, schema: Schema | None = None) -> pd.DataFrame:
    """A plain CSV file as a frame."""
    text = [f.name for f in schema.features if f.kind == "categorical"] if schema else []
    frame = pd.read_csv(
        path,
        dtype=dict.fromkeys(text, "str"),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.read_csv(path, usecols=[name], dtype="category")[name]
    return frame


def read_for_training(
    path: PathLike,
    options: ReadOptions,
    *,
    target: str | None = None,
    task: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Table:
    """The features and labels of a plain CSV file."""
    frame = read_table(path)
    names = list(frame.columns)
    target = names[-1] if target is None else match_name(target, names, "--target")
    ignored = {match_name(name, names, "--ignore"): "named by --ignore" for name in ignore}
    X = frame.drop(columns=[target, *ignored])
    return Table(X, frame[target], task or "classification", ignored)


def read_for_model(
    path: PathLike,
    schema: Schema,
    options: ReadOptions,
    *,
    labelled: bool = False,
    target: str | None = None,
    cells: bool = False,
) -> Table:
    """A plain CSV file, typed as the model's training table was."""
    frame = read_table(path, schema=schema)
    y = frame[target or schema.targets[0].name] if labelled else None
    return Table(frame[[f.name for f in schema.features]], y, cells=frame if cells else None)
