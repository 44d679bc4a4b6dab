"""A user's table in the form that each export takes."""

from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats
from hornbeam.data.categories import positions
from hornbeam.data.cells import coded
from hornbeam.data.containers import open_table
from hornbeam.data.moments import as_moments
from hornbeam.export.cells import holds_text, level_numbers
from hornbeam.export.results import distinct
from hornbeam.tree.columns import Columns
from hornbeam.tree.schema import Feature, Schema

TENSOR = "X"


def takes_one_tensor(schema: Schema) -> bool:
    """Whether the ONNX model has one input. A tensor cannot hold both numbers and text."""
    return not schema.named and len(set(map(holds_text, schema.features))) == 1


def input_names(schema: Schema) -> list[str]:
    """The ONNX model's inputs, where each column is one. An input must have a name."""
    names = [feature.name for feature in schema.features]
    return [name or distinct(["unnamed"], names)[0] for name in names]


def as_numbers(columns: Columns, position: int) -> Floats:
    """A column as doubles. Categories are themselves, or their positions if they are text."""
    feature, cells = columns.features[position], columns.column(position).astype(np.float64)
    if feature.kind != "categorical" or holds_text(feature):
        return cells
    return by_code(cells, level_numbers(feature), np.nan)


def by_code(codes: Floats, levels: Array, blank: Any) -> Array:
    """Each encoded cell's item of `levels`."""
    return np.append(levels, blank)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def onnx_input(columns: Columns, schema: Schema) -> dict[str, Array]:
    """What to feed the ONNX model. A blank text is any that is not a category."""
    parts = []
    for position, feature in enumerate(schema.features):
        if holds_text(feature):
            levels = np.array(feature.levels, object)
            blank = np.array(distinct([""], levels, key=str), object)
            parts.append(by_code(columns.column(position), levels, blank)[:, None])
        else:
            parts.append(as_numbers(columns, position)[:, None])
    if takes_one_tensor(schema):
        return {TENSOR: np.hstack(parts)}
    return dict(zip(input_names(schema), parts, strict=True))


def typed_columns(X: Any, columns: Columns, schema: Schema, wanted: list[int]) -> dict[str, Any]:
    """Some columns of `X` as pandas series of their training types. Unseen categories stay."""
    import pandas as pd

    table, typed = open_table(X), {}
    found = {name: at for at, name in enumerate(table.names or ())}
    by_name = all(feature.name in found for feature in schema.features)
    for position in wanted:
        feature = schema.features[position]
        place = found[feature.name] if by_name else position
        if feature.kind == "numeric":
            cells: Any = columns.column(position)
        elif feature.kind == "categorical":
            cells = _categories(table.cells(place), feature)
        else:
            moments = as_moments(table.cells(place), feature.name).values
            cells = pd.DatetimeIndex(moments, tz="UTC" if feature.time_zone else None)
        typed[feature.name] = pd.Series(cells, dtype=cells.dtype)
    return typed


def _categories(cells: Any, feature: Feature) -> Array:
    column, levels = coded(cells), feature.levels
    kinds = set(map(type, levels[:1]))
    values = [
        levels[at] if at >= 0 else value if type(value) in kinds else None
        for value, at in zip(column.values, positions(column.values, levels), strict=True)
    ]
    return column.mapped(values, None, object)
