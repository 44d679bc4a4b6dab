"""Parameters and small results as JSON values, and back, without running any code."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

MAX_NESTING = 16


class NotPlain(ValueError):
    """A value that has no JSON form here, or a JSON value that stands for nothing."""


def to_plain(value: Any, depth: int = 0) -> Any:
    """Scalars and lists stay as they are. All else is an object whose one key names its type."""
    _check_depth(depth)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or type(value) in (str, bool, int, float):
        return value
    if isinstance(value, list):
        return [to_plain(item, depth + 1) for item in value]
    tag, content = _tagged(value)
    return {tag: to_plain(content, depth + 1)}


def _tagged(value: Any) -> tuple[str, list[Any]]:
    if isinstance(value, tuple | range):
        return "tuple", list(value)
    if isinstance(value, Mapping):
        return "dict", [list(pair) for pair in value.items()]
    if hasattr(value, "iloc") and value.ndim == 2:
        columns = [column.tolist() for _, column in value.items()]
        return "frame", [value.columns.tolist(), value.index.tolist(), columns]
    if hasattr(value, "tolist") and np.ndim(value):
        return "array", value.tolist()
    raise NotPlain(f"a {type(value).__name__} has no JSON form")


def from_plain(plain: Any, depth: int = 0) -> Any:
    """The inverse of `to_plain`."""
    _check_depth(depth)
    if isinstance(plain, list):
        return [from_plain(item, depth + 1) for item in plain]
    if not isinstance(plain, dict):
        return plain
    try:
        ((tag, content),) = plain.items()
        return _BUILDERS[tag](from_plain(content, depth + 1))
    except NotPlain:
        raise
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise NotPlain("a parameter or attribute is malformed") from error


def _check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise NotPlain(f"a value is nested more than {MAX_NESTING} deep")


def _array(items: list[Any]) -> Any:
    cells = np.array(items, object)
    # An array of text would give every item the room of the longest.
    return cells if any(isinstance(cell, str) for cell in cells.flat) else np.array(items)


def _frame(content: list[Any]) -> Any:
    import pandas as pd

    names, index, columns = content
    if any(len(column) != len(index) for column in columns):
        raise NotPlain("a table's columns differ in length")
    return pd.DataFrame(dict(zip(names, map(list, columns), strict=True)), list(index))


_BUILDERS: dict[str, Any] = {
    "float": float,
    "tuple": tuple,
    "dict": dict,
    "array": _array,
    "frame": _frame,
}
