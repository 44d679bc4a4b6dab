"""Runs an export on a table, and compares its answers with the model's."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.data.encoding import encode_columns
from hornbeam.data.names import shown
from hornbeam.errors import HornbeamError
from hornbeam.explain.cells import used_features
from hornbeam.export.cells import holds_text
from hornbeam.export.dialects import dialect_named
from hornbeam.export.extras import needing_onnx
from hornbeam.export.inputs import onnx_input, typed_columns
from hornbeam.export.python import to_python
from hornbeam.export.results import plain
from hornbeam.export.sql import to_sql
from hornbeam.tree import routing
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature

TOLERANCE = 1e-12
"""For probabilities, whose sums depend on their order. Everything else must be identical."""

Answers = list[Any]
"""A column for each prediction, then the leaf, then a column for each probability."""


@dataclass(frozen=True, eq=False)
class Agreement:
    """How an export's answers compare with the model's."""

    engine: str
    rows: int
    disagreeing: Ints
    """The positions of the rows with another prediction, leaf or probability."""

    @property
    def agrees(self) -> bool:
        return len(self.disagreeing) == 0

    def __str__(self) -> str:
        line = (
            f"{self.engine} agrees on {self.rows - len(self.disagreeing):,} of {self.rows:,} rows."
        )
        if self.agrees:
            return line
        return f"{line} The first that differs is row {self.disagreeing[0]} (counting from 0)."


def verify(model: Model, X: Any, to: str, dialect: str) -> Agreement:
    """Export the model, and run the export on `X` in this process."""
    engine, run = _runner(to, dialect)
    columns = encode_columns(X, model.schema)
    if columns.n_rows == 0:
        raise HornbeamError("The table has no rows to verify the export on.")
    return Agreement(engine, columns.n_rows, disagreeing(model, columns, run(model, X, columns)))


def disagreeing(model: Model, columns: Columns, answers: Answers) -> Ints:
    """The rows on which the answers are not the model's."""
    tree = model.tree
    exact = [*model.predict(columns), routing.apply(tree, columns)]
    same = np.ones(columns.n_rows, np.bool_)
    for expected, found in zip(exact, answers[: len(exact)], strict=True):
        same &= [plain(ours) == theirs for ours, theirs in zip(expected, found, strict=True)]
    if model.is_classifier:
        values = model.values(columns)
        shares = np.hstack([values[:, k, :width] for k, width in enumerate(tree.n_classes)])
        same &= (abs(np.array(answers[len(exact) :], float).T - shares) <= TOLERANCE).all(axis=1)
    return np.flatnonzero(~same)


def _runner(to: str, dialect: str) -> tuple[str, Callable[[Model, Any, Columns], Answers]]:
    runners = {
        "DuckDB": _on_duckdb,
        "SQLite": _on_sqlite,
        "Python": _in_python,
        "ONNX Runtime": _on_onnxruntime,
    }
    if to not in ("sql", "python", "onnx"):
        raise HornbeamError(f"An export to {shown(to)} cannot be run. Verify sql, python or onnx.")
    engine = {"python": "Python", "onnx": "ONNX Runtime"}.get(to) or dialect_named(dialect).title
    if engine not in runners:
        raise HornbeamError(
            f"No {engine} engine is at hand to run the query. Verify the duckdb or sqlite dialect, "
            "or run the query yourself and compare it with the model's predictions."
        )
    return engine, runners[engine]


def _table(model: Model, X: Any, columns: Columns) -> dict[str, Any]:
    return typed_columns(X, columns, model.schema, used_features(model.tree) or [0])


def _on_duckdb(model: Model, X: Any, columns: Columns) -> Answers:
    import duckdb
    import pandas as pd

    query, table = to_sql(model, "data", "duckdb"), _table(model, X, columns)
    for feature in model.schema.features:
        if feature.name in table and feature.kind == "categorical":
            table[feature.name] = table[feature.name].astype(_nullable_type(feature))
    with duckdb.connect() as connection:
        # The bar would go to stdout, where the export itself may be going.
        connection.execute("SET enable_progress_bar = false")
        connection.register("data", pd.DataFrame(table))
        found = connection.execute(query).fetchnumpy()
    return list(found.values())[len(table) :]


def _nullable_type(feature: Feature) -> str:
    if holds_text(feature):
        return "string"
    return {bool: "boolean", int: "Int64", float: "Float64"}[type(feature.levels[0])]


def _on_sqlite(model: Model, X: Any, columns: Columns) -> Answers:
    query, table = to_sql(model, "data", "sqlite"), _table(model, X, columns)
    cells = [
        [None if cell == "NaT" else cell for cell in map(str, series)]
        if series.dtype.kind == "M"
        else series.tolist()
        for series in table.values()
    ]
    names = ", ".join(map(dialect_named("sqlite").identifier, table))
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE data ({names})")
        places = ", ".join("?" * len(table))
        connection.executemany(f"INSERT INTO data VALUES ({places})", zip(*cells, strict=True))
        return list(zip(*connection.execute(query), strict=True))[len(table) :]


def _in_python(model: Model, X: Any, columns: Columns) -> Answers:
    module: dict[str, Any] = {}
    exec(to_python(model), module)
    table, several, lines = _table(model, X, columns), model.tree.n_outputs > 1, []
    for cells in zip(*(series.tolist() for series in table.values()), strict=True):
        row = dict(zip(table, cells, strict=True))
        answer = module["predict"](row)
        shares = module["predict_proba"](row) if model.is_classifier else []
        flat = [share for output in shares for share in output] if several else shares
        lines.append([*(answer if several else [answer]), module["leaf"](row), *flat])
    return list(zip(*lines, strict=True))


def _on_onnxruntime(model: Model, X: Any, columns: Columns) -> Answers:
    with needing_onnx():
        import onnxruntime

        from hornbeam.export.onnx import to_onnx

    session = onnxruntime.InferenceSession(
        to_onnx(model).SerializeToString(), providers=["CPUExecutionProvider"]
    )
    found: list[Array] = session.run(None, onnx_input(columns, model.schema))
    n_outputs = model.tree.n_outputs
    shares = [column for table in found[n_outputs:-1] for column in table.T]
    return [*found[:n_outputs], found[-1], *shares]
