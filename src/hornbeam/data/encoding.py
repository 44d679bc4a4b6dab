"""From the user's `X` to encoded columns: finding their meaning at fit, and applying it later."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats
from hornbeam.data.categories import category_feature, positions, to_codes
from hornbeam.data.cells import Cells, coded, quoted
from hornbeam.data.containers import Table, as_floats, open_table
from hornbeam.data.kinds import chosen_categories, kind_of
from hornbeam.data.moments import as_moments, moment_feature, to_microseconds
from hornbeam.data.names import advice
from hornbeam.data.numbers import are_times, to_numbers
from hornbeam.data.spellings import marked_numbers, marked_values, respelled, unmarked
from hornbeam.errors import HornbeamError
from hornbeam.tree.columns import Columns, checked_columns
from hornbeam.tree.schema import Feature, Schema, Spelling, unnamed_features

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_AS_THEY_ARE = Spelling()


def learn_columns(
    X: Any, categorical_features: Any = "auto", lazily: bool = False
) -> tuple[Columns, bool]:
    """Encode a training table. Also says whether its columns have names of their own."""
    table = open_table(X)
    n_rows, n_columns = table.shape
    if n_rows == 0:
        raise HornbeamError(f"X has no rows (shape={table.shape}). A tree needs at least one.")
    named = table.names is not None
    if table.names is None:
        numeric = unnamed_features(n_columns)
    else:
        _check_distinct(table.names, table.names)
        numeric = tuple(map(Feature, table.names))
    choice = chosen_categories(categorical_features, table.names, n_columns)
    if table.matrix is not None and (isinstance(choice, str) or not choice):
        return checked_columns(as_floats(table.matrix), numeric, lazily), named
    features, parts = [], []
    for position, feature in enumerate(numeric):
        cells = table.cells(position)
        kind = kind_of(cells, feature.name, position, choice, table.typed)
        if kind == "categorical":
            cells = coded(cells)
            feature = category_feature(feature.name, cells)
        elif kind == "datetime":
            cells = as_moments(cells, feature.name)
            feature = moment_feature(feature.name, cells)
        elif table.holds_durations(position) or are_times(cells):
            feature = Feature(feature.name, clock=True)
        features.append(feature)
        fix = "Fix the cell, or list it in categorical_features."
        parts.append(_encoded(cells, feature, _AS_THEY_ARE, fix))
    return checked_columns(_of_one_type(parts), tuple(features), lazily), named


def encode_columns(X: Any, schema: Schema, lazily: bool = False) -> Columns:
    """Encode a table as the training table was encoded. See `checked_columns` for `lazily`."""
    features, spelling = schema.features, schema.spelling
    if (
        type(X) is np.ndarray
        and X.shape[1:] == (len(features),)
        and X.dtype in _FLOATS
        and schema.all_numeric
        and not (schema.named or spelling.missing)
        and X.flags.aligned
    ):
        return checked_columns(X, features, lazily)
    table = open_table(X)
    order = _matched(table, schema)
    if table.matrix is not None and schema.all_numeric:
        in_order = order == range(table.shape[1])
        matrix = table.matrix if in_order else table.matrix[:, order]
        return checked_columns(_unmarked_matrix(as_floats(matrix), spelling), features, lazily)
    parts = [
        _encoded(table.cells(position), feature, spelling, "Fix the cell, or leave it blank.")
        for position, feature in zip(order, features, strict=True)
    ]
    return checked_columns(_of_one_type(parts), features, lazily)


def unseen_categories(X: Any, schema: Schema) -> dict[int, Array]:
    """By feature, each row's category as text where training lacked it, and elsewhere None."""
    table = open_table(X)
    unseen = {}
    for at, position in enumerate(_matched(table, schema)):
        if (feature := schema.features[at]).kind == "categorical":
            column = respelled(coded(table.cells(position)), feature, schema.spelling)
            known = np.array(positions(column.values, feature.levels)) >= 0
            if not known.all():
                texts = np.array(list(map(str, column.values)), object)
                texts[known] = None
                unseen[at] = column.mapped(texts, None, object)
    return unseen


def _check_distinct(names: list[str], used: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        counts = Counter(names)
        for name in used:
            if counts[name] > 1:
                raise HornbeamError(
                    f"X has {counts[name]} columns named {quoted(name)}. Rename or drop one."
                )


def _matched(table: Table, schema: Schema) -> Sequence[int]:
    """The position in the table of each of the schema's features."""
    n_features = len(schema.features)
    if table.names is not None:
        wanted = [feature.name for feature in schema.features]
        if table.names == wanted:
            return range(n_features)
        found = {name: position for position, name in enumerate(table.names)}
        absent = [name for name in wanted if name not in found]
        if not absent:
            _check_distinct(table.names, wanted)
            return [found[name] for name in wanted]
        if schema.named:
            more = f" and {len(absent) - 1} more" if absent[1:] else ""
            raise HornbeamError(
                f"The table lacks the column {quoted(absent[0])}{more} that the model was fitted "
                f"on. {advice(absent[0], table.names)}"
            )
    if table.shape[1] != n_features:
        raise HornbeamError(
            f"X has {table.shape[1]} features, but hornbeam is expecting {n_features} features "
            "as input. Pass the columns that the model was fitted on."
        )
    if schema.named or table.names is not None:
        # The opening words are scikit-learn's, so that users' warning filters keep working.
        has, fitted = ("does not have valid", "with") if schema.named else ("has", "without")
        warnings.warn(
            f"X {has} feature names, but the model was fitted {fitted} feature names. "
            "Columns are matched by position.",
            stacklevel=2,
        )
    return range(n_features)


def _unmarked_matrix(matrix: Any, spelling: Spelling) -> Any:
    if not spelling.missing or not (marks := marked_numbers(spelling)):
        return matrix
    return unmarked(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), marks)


def _encoded(cells: Cells, feature: Feature, spelling: Spelling, fix: str) -> Any:
    """A column as floats; a category column as a function of the float type to use."""
    if feature.kind == "categorical":
        return lambda dtype: to_codes(respelled(coded(cells), feature, spelling), feature, dtype)
    if feature.kind == "numeric":
        values = to_numbers(cells, f"Column {quoted(feature.name)}", fix)
    else:
        values = to_microseconds(as_moments(cells, feature.name), feature)
    return unmarked(values, marked_values(feature, spelling))


def _of_one_type(parts: list[Any]) -> list[Floats]:
    """Float32 where every number is that narrow already, since categories fit either type."""
    sizes = {part.itemsize for part in parts if not callable(part)}
    dtype = np.float32 if sizes == {4} else np.float64
    return [part(dtype) if callable(part) else part.astype(dtype, copy=False) for part in parts]
