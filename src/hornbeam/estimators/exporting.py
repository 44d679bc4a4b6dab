"""The methods that take a fitted model elsewhere. Each imports its exporter when called."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hornbeam.arrays import Array, Floats
from hornbeam.estimators.fitted import FittedTree

if TYPE_CHECKING:
    from onnx import ModelProto

    from hornbeam.export.verification import Agreement


class Exporting(FittedTree):
    """An export gives the model's own answer on every row, or is refused with the reason."""

    def to_sql(
        self, table: str | Sequence[str] = "data", dialect: str = "duckdb", *, prefix: str = ""
    ) -> str:
        """A SELECT of the table's columns plus `prediction`, `leaf` and `p_<class>`.

        `table` is a name such as "bank.loans", or the parts of one; it is quoted for you.
        `dialect` is duckdb, sqlite, postgres, mysql, tsql, bigquery, snowflake or spark.
        `prefix` goes before the name of each added column.
        """
        from hornbeam.export.sql import to_sql

        return to_sql(self.model_, table, dialect, prefix)

    def to_python(self) -> str:
        """A module without imports: `predict(row)`, `predict_proba(row)` and `leaf(row)`."""
        from hornbeam.export.python import to_python

        return to_python(self.model_)

    def to_onnx(self) -> "ModelProto":
        """An ONNX model in double precision, with outputs prediction, probabilities and leaf."""
        from hornbeam.export.extras import needing_onnx

        with needing_onnx():
            from hornbeam.export.onnx import to_onnx

        return to_onnx(self.model_)

    def onnx_input(self, X: Any) -> dict[str, Array]:
        """A table as the tensors that the model from `to_onnx` takes."""
        from hornbeam.export.inputs import onnx_input

        return onnx_input(self._columns(X), self.model_.schema)

    def to_shap(self, *, complete_rows: bool = False) -> dict[str, Any]:
        """The dictionary that `shap.TreeExplainer` takes.

        SHAP cannot spread a blank over branches. An ID3 or C4.5 tree that met blanks in training
        needs `complete_rows=True`. A row with a blank always fails SHAP's additivity check.
        """
        from hornbeam.export.shap import to_shap

        return to_shap(self.model_, complete_rows)

    def shap_input(self, X: Any) -> Floats:
        """A table as the matrix that an explainer of `to_shap` takes, for text and dates."""
        from hornbeam.export.shap import shap_input

        return shap_input(self.model_, self._columns(X))

    def verify_export(self, X: Any, to: str = "sql", dialect: str = "duckdb") -> "Agreement":
        """Run the "sql", "python" or "onnx" export on `X`, and count the rows where it agrees."""
        from hornbeam.export.verification import verify

        return verify(self.model_, X, to, dialect)
