"""From the user's `y` to class positions or numbers."""

import warnings
from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.data.categories import positions, warn_of_lookalikes
from hornbeam.data.cells import (
    Cells,
    Coded,
    coded,
    from_array,
    from_narwhals,
    from_pandas,
    is_pandas,
    quoted,
    row_name,
)
from hornbeam.data.containers import as_array, is_sparse, open_table, wrapped
from hornbeam.data.limits import MAX_CLASSES, check_limit
from hornbeam.data.numbers import are_times, to_numbers
from hornbeam.errors import HornbeamError, WrongTypeError
from hornbeam.tree.schema import Target

# A target with a class for every other row is suspect beyond the first count, refused beyond both.
_SUSPECT_CLASSES = 20
_HOPELESS_CLASSES = 1000


def learn_targets(y: Any, n_rows: int, classify: bool) -> tuple[tuple[Target, ...], Array]:
    """The outputs of a training target, and its cells as `Sample.targets` holds them."""
    targets, rows = [], []
    for name, cells, timed in _outputs(y, n_rows):
        classes, row = _learn_classes(cells, name) if classify else (None, _numbers(cells, name))
        targets.append(Target(name, classes, not classify and (timed or are_times(cells))))
        rows.append(row)
    return tuple(targets), _stacked(rows)


def encode_targets(y: Any, n_rows: int, targets: Sequence[Target]) -> Array:
    """A target encoded as the training target was. An unknown label is refused."""
    outputs = _outputs(y, n_rows)
    if len(outputs) != len(targets):
        raise HornbeamError(
            f"y has {len(outputs)} columns, but the model was fitted on {len(targets)}."
        )
    return _stacked(
        [
            _numbers(cells, name) if target.classes is None else _known(cells, name, target.classes)
            for (name, cells, _), target in zip(outputs, targets, strict=True)
        ]
    )


def output_names(n_outputs: int) -> list[str]:
    """Names for a target that has none."""
    return ["y"] if n_outputs == 1 else [f"y{output}" for output in range(n_outputs)]


def _stacked(rows: list[Array]) -> Array:
    return np.ascontiguousarray(rows[0])[np.newaxis] if len(rows) == 1 else np.stack(rows)


def _outputs(y: Any, n_rows: int) -> list[tuple[str, Cells, bool]]:
    """Each column of the target, with its name and whether its type is a duration."""
    if y is None:
        raise HornbeamError("A tree requires y to be passed, but the target y is None.")
    if type(y) is np.ndarray and y.ndim == 1:
        outputs = [("y", from_array(y), y.dtype.kind == "m")]
    elif is_pandas(y, "Series"):
        outputs = [("y" if y.name is None else str(y.name), from_pandas(y), y.dtype.kind == "m")]
    elif is_sparse(y):
        raise WrongTypeError("y is sparse. Make it dense with y.toarray().")
    elif isinstance(theirs := wrapped(y), nw.Series):
        outputs = [(theirs.name or "y", from_narwhals(theirs), theirs.dtype == nw.Duration)]
    else:
        outputs = _columns_of(y if isinstance(theirs, nw.DataFrame) else as_array(y, "y"))
    if len(outputs[0][1]) != n_rows:
        raise HornbeamError(
            f"Number of labels={len(outputs[0][1])} does not match number of samples={n_rows}. "
            "Give y a row for each row of X."
        )
    return outputs


def _columns_of(y: Any) -> list[tuple[str, Cells, bool]]:
    if len(y.shape) < 2:
        return [("y", from_array(y.reshape(-1)), y.dtype.kind == "m")]
    if len(y.shape) > 2 or y.shape[1] == 0:
        raise HornbeamError(f"y has shape {y.shape}. Give one column, or one for each output.")
    table = open_table(y)
    names = table.names or output_names(table.shape[1])
    return [(name, table.cells(at), table.holds_durations(at)) for at, name in enumerate(names)]


def _numbers(cells: Cells, name: str) -> Floats:
    subject = f"The target {quoted(name)}"
    numbers = to_numbers(cells, subject, "Fix the cell, or use a classifier.")
    finite = np.isfinite(numbers)
    if not finite.all():
        row = int(finite.argmin())
        fault = "is blank (NaN)" if np.isnan(numbers[row]) else "holds infinity"
        raise HornbeamError(f"{subject} {fault} in {row_name(row)}. Leave such rows out.")
    largest = float(max(numbers.max(initial=0), -numbers.min(initial=0)))
    if largest > 1e120 or 0 < largest < 1e-120:
        raise HornbeamError(
            f"{subject} is of size {largest:.3g}, too extreme to square. "
            "Rescale it to between 1e-120 and 1e120."
        )
    return numbers.astype(np.float64, copy=False)


def _labels(cells: Cells, name: str) -> Coded:
    column = coded(cells)
    if len(column) and column.codes.min() < 0:
        blank = column.codes < 0
        raise HornbeamError(
            f"The target {quoted(name)} is blank (NaN) in {int(blank.sum()):,} of its rows, first "
            f"in {row_name(int(blank.argmax()))}. Leave such rows out."
        )
    return column


def _learn_classes(cells: Cells, name: str) -> tuple[Array, Ints]:
    column = _labels(cells, name)
    subject = f"The target {quoted(name)}"
    values = _class_array(column, cells.dtype if isinstance(cells, np.ndarray) else None, subject)
    _check_class_count(len(values), len(column), subject)
    if values.dtype == object:
        warn_of_lookalikes(column.values, subject, "labels")
    order = values.argsort()
    if order.tolist() == list(range(len(order))):
        return values, column.codes.astype(np.int32)
    return values[order], column.mapped(order.argsort(), -1, np.int32)


def _class_array(column: Coded, dtype: Any, subject: str) -> Array:
    """The distinct labels in the array type that `predict` returns."""
    textual = [isinstance(value, str) for value in column.values]
    if all(textual):
        return np.array([str.__str__(value) for value in column.values], object)
    if any(textual):
        raise HornbeamError(
            f"{subject} mixes text with other labels: {column.where(textual.index(True))} and "
            f"{column.where(textual.index(False))}. Convert it to one type."
        )
    try:
        values = np.array(column.values, dtype)
    except ValueError:
        values = np.empty(0, object)
    if values.dtype.kind not in "biuf" or values.ndim != 1:
        raise HornbeamError(
            f"Unknown label type. {subject} must hold text, integers or booleans, but "
            f"{column.where(0)}, a {type(column.values[0]).__name__}. Convert the labels to text."
        )
    if values.dtype.kind == "f":
        for position in np.flatnonzero(np.isinf(values) | (values != np.floor(values)))[:1]:
            raise HornbeamError(
                f"Unknown label type: continuous. {subject} must hold classes, but "
                f"{column.where(int(position))}. Use a regressor, or convert the labels to text."
            )
    return values


def _check_class_count(n_classes: int, n_rows: int, subject: str) -> None:
    if 2 * n_classes > n_rows and n_classes > _SUSPECT_CLASSES:
        message = (
            f"{subject} has {n_classes:,} classes in {n_rows:,} rows. It may be an identifier or "
            "a quantity: choose another target, or use a regressor."
        )
        if n_classes > _HOPELESS_CLASSES:
            raise HornbeamError(message)
        warnings.warn(message, stacklevel=2)
    check_limit(n_classes, MAX_CLASSES, subject, "classes")


def _known(cells: Cells, name: str, classes: Array) -> Ints:
    column = _labels(cells, name)
    found = positions(column.values, classes.tolist())
    if -1 in found:
        raise HornbeamError(
            f"In the target {quoted(name)}, {column.where(found.index(-1))}, a class that the "
            "model has never seen. Correct the label, or leave such rows out."
        )
    return column.mapped(found, -1, np.int32)
