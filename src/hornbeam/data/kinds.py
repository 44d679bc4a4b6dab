"""Decides whether a training column holds numbers, categories or dates."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hornbeam.data.cells import Cells, Coded, Moments, quoted
from hornbeam.data.moments import MOMENT_TYPES
from hornbeam.data.names import match_name
from hornbeam.data.numbers import NUMBER_TYPES, number_in
from hornbeam.errors import HornbeamError, WrongTypeError
from hornbeam.tree.schema import Kind

# Text with more distinct numerals than this, and hardly any words, was meant as numbers.
_FEW_NUMERALS = 20
_STRAY_SHARE = 0.05

Choice = str | frozenset[int]
"""Which columns are categories: "auto", "from_dtype", or exactly these positions."""


def chosen_categories(given: Any, names: Sequence[str] | None, n_columns: int) -> Choice:
    """Resolve the parameter `categorical_features`."""
    if isinstance(given, str):
        return given
    items = [] if given is None else list(given)
    if all(isinstance(item, str) for item in items):
        if items and names is None:
            raise HornbeamError(
                "categorical_features gives names, but X has none. Give positions or a mask."
            )
        return frozenset(position_of(item, names or [], "categorical_features") for item in items)
    if all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != n_columns:
            raise HornbeamError(
                "categorical_features set as a boolean mask must have shape (n_features,), "
                f"got: ({len(items)},). X has {n_columns} columns."
            )
        return frozenset(np.flatnonzero(items).tolist())
    if not all(isinstance(item, int | np.integer) for item in items):
        raise HornbeamError("categorical_features must be an array-like of bool, int or str.")
    if not all(0 <= item < n_columns for item in items):
        raise HornbeamError(
            "categorical_features set as integer indices must be in [0, n_features - 1]. "
            f"X has {n_columns} columns."
        )
    return frozenset(map(int, items))


def position_of(column: str | int, names: Sequence[str], parameter: str) -> int:
    """The position of the column that a parameter gives by name or by position."""
    if not isinstance(column, str):
        if 0 <= column < len(names):
            return int(column)
        raise HornbeamError(f"{parameter} is {column}, but X has only {len(names)} columns.")
    return names.index(match_name(column, names, parameter))


def kind_of(cells: Cells, name: str, position: int, choice: Choice, typed: bool) -> Kind:
    """What the column is. `typed` is as in `Table`."""
    types = _cell_types(cells, name) if isinstance(cells, Coded) else set()
    declared = isinstance(cells, Coded) and cells.declared
    if declared if isinstance(choice, str) else position in choice:
        return "categorical"
    if isinstance(cells, Moments) or any(issubclass(each, MOMENT_TYPES) for each in types):
        return "datetime"
    if choice != "auto":
        return "numeric"
    if not isinstance(cells, Coded):
        return "categorical" if cells.dtype.kind == "b" else "numeric"
    if types and types <= {bool, np.bool_}:
        return "categorical"
    if all(issubclass(cell_type, NUMBER_TYPES) for cell_type in types):
        return "numeric"
    return _kind_of_text(cells, name, typed)


def _cell_types(column: Coded, name: str) -> set[type]:
    types = set(map(type, column.values))
    for cell_type in types:
        if issubclass(cell_type, list | dict | set | np.ndarray | complex):
            position = [type(value) for value in column.values].index(cell_type)
            raise WrongTypeError(
                f"In column {quoted(name)}, {column.where(position)}. Each cell of the argument "
                "must be a string, a number, a date or a blank."
            )
    return types


def _kind_of_text(column: Coded, name: str, typed: bool) -> Kind:
    numbers, words = [], []
    most_words = max(3, _STRAY_SHARE * len(column.values))
    for position, value in enumerate(column.values):
        if (number := number_in(value)) is None:
            words.append(position)
        else:
            numbers.append(number)
        if len(words) > most_words:
            return "categorical"
    many = len(numbers) > _FEW_NUMERALS
    if words and many:
        raise HornbeamError(
            f"Column {quoted(name)} holds numbers, but {column.where(min(words))}. Fix the cell, "
            "or declare the column categorical by its dtype or in categorical_features."
        )
    # Whole numerals in a text column are codes, such as "007". Fractions are measurements.
    measured = many and any(number % 1 > 0 for number in numbers)
    return "numeric" if not words and (measured or not typed) else "categorical"
