"""How each SQL engine differs, where sqlglot does not know or a rough translation would not do."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ulp
from typing import Any

import sqlglot
from sqlglot import exp

from hornbeam.data.names import shown
from hornbeam.errors import HornbeamError

_NOT_TEXT = r"[\0\ud800-\udfff]"


@dataclass(frozen=True)
class Dialect:
    """One engine. In a template, `{x}` is a column or a literal."""

    name: str
    """As sqlglot has it."""
    title: str
    exact_text: str
    """A column as text that is equal only to the very same characters."""
    text_end: str = ""
    """Follows each side of a comparison of texts, where trailing spaces would not count."""
    is_nan: str = ""
    """Empty where a column cannot hold NaN."""
    double: str = "{x}"
    """A decimal number as a double."""
    exponent: str = ""
    """Needed after a decimal number without one, lest it be an exact decimal."""
    second_digits: int = 6
    greatest: str = "GREATEST"
    local_text: str = ""
    """Where moments are stored as text: a column as text that sorts in order of time."""
    zoned_text: str = ""
    one_of_many: str = "{value}"
    """A threshold of a large tree, to be compared with the column `{x}`."""
    unwritable: str = _NOT_TEXT
    """What no literal or name can hold."""
    not_in_alias: str = _NOT_TEXT
    longest_alias: int = 255
    """In bytes."""
    most_columns: int = 10_000
    longest_query: int = 64_000_000

    @cached_property
    def _generator(self) -> Any:
        return sqlglot.Dialect.get_or_raise(self.name).generator()

    def write(self, expression: exp.Expr) -> str:
        return str(self._generator.generate(expression, copy=False))

    def identifier(self, name: str) -> str:
        return self.write(exp.to_identifier(self._writable(name), quoted=True))

    def cast(self, operand: str, to: str) -> str:
        """`to` names one of sqlglot's types."""
        return self.write(exp.Cast(this=exp.var(operand), to=exp.DataType(this=exp.DType[to])))

    def literal(self, value: str | bool | float) -> str:
        if isinstance(value, str):
            return self._string(self._writable(value))
        if isinstance(value, bool):
            return str(int(value)) if self.name == "tsql" else self.write(exp.Boolean(this=value))
        return self._double(value) if isinstance(value, float) else str(value)

    def moment(self, text: str, zoned: bool) -> str:
        if self.name == "mysql":
            # A cast would drop the decimals of the second.
            return f"TIMESTAMP '{text}'"
        return self.cast(f"'{text}'", "TIMESTAMPTZ" if zoned else "TIMESTAMPNTZ")

    def name_key(self, name: str) -> str:
        """What two column names share if the engine may take one for the other."""
        if self.name == "postgres":
            return name.encode(errors="replace")[: self.longest_alias].decode(errors="ignore")
        return name if self.name == "snowflake" else name.lower()

    def check_length(self, characters: int) -> None:
        if characters > self.longest_query:
            raise HornbeamError(
                f"The query would be longer than {self.longest_query:,} characters, the limit "
                f"for {self.title}. Prune the tree, or export it as Python or ONNX."
            )

    def _string(self, text: str) -> str:
        if self.name == "mysql" and ("\\" in text or not text.isprintable()):
            # What a backslash means depends on the server's mode.
            return f"_utf8mb4 x'{text.encode().hex()}'"
        return self.write(exp.National(this=text) if self.name == "tsql" else exp.convert(text))

    def _double(self, value: float) -> str:
        digits = repr(value)
        if self.name == "sqlite" and abs(Fraction(digits) - Fraction(value)) > 0.48 * ulp(value):
            # SQLite can misread digits that lie almost halfway between two doubles.
            digits = f"{value:.17e}"
        if self.exponent and "e" not in digits:
            digits = digits.removesuffix(".0") + self.exponent
        return self.double.format(x=digits)

    def _writable(self, text: str) -> str:
        if found := re.search(self.unwritable, text):
            raise HornbeamError(
                f"{shown(text)} cannot be written in {self.title}'s SQL, because it holds "
                f"{shown(found.group())}. Rename it and fit again."
            )
        return text


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            "duckdb",
            "DuckDB",
            exact_text='CAST({x} AS TEXT) COLLATE "C"',
            is_nan="ISNAN({x})",
            exponent="e0",
            # DuckDB needs about 250 MB to plan each million characters.
            longest_query=20_000_000,
        ),
        Dialect(
            "sqlite",
            "SQLite",
            exact_text="{x} COLLATE BINARY",
            greatest="MAX",
            local_text="REPLACE({x}, 'T', ' ')",
            # DATETIME would round the decimals, so they go around it.
            zoned_text="DATETIME(SUBSTR({x}, 1, 19) || LTRIM(SUBSTR({x}, 20), '.0123456789'))"
            " || RTRIM(SUBSTR({x}, 20), 'Z')",
            # SQLite compares each constant with all earlier ones, which takes quadratic time.
            # This has the same value, and is no constant.
            one_of_many="IFNULL({value}, {x})",
            most_columns=2000,
        ),
        Dialect(
            "postgres",
            "PostgreSQL",
            exact_text='CAST({x} AS TEXT) COLLATE "C"',
            is_nan="{x} = CAST('NaN' AS FLOAT)",
            longest_alias=63,
            most_columns=1664,
        ),
        Dialect(
            "mysql",
            "MySQL",
            exact_text="CONVERT({x} USING utf8mb4) COLLATE utf8mb4_0900_bin",
            exponent="e0",
            not_in_alias=_NOT_TEXT + r"|[\U00010000-\U0010ffff]|\s$",
            longest_alias=64,
            most_columns=4096,
        ),
        Dialect(
            "tsql",
            "SQL Server",
            exact_text="CAST({x} AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2 + N'|'",
            text_end="|",
            exponent="e0",
            second_digits=7,
            # A backslash at the end of a line joins the next one to it.
            unwritable=_NOT_TEXT + r"|\\[\r\n]",
            longest_alias=128,
            most_columns=4096,
        ),
        Dialect(
            "bigquery",
            "BigQuery",
            exact_text="COLLATE({x}, '')",
            is_nan="IS_NAN({x})",
            not_in_alias=r"[^\w &%=+:'<>#|-]",
            longest_query=1_024_000,
        ),
        Dialect(
            "snowflake",
            "Snowflake",
            exact_text="COLLATE({x}, 'utf8')",
            is_nan="{x} = CAST('NaN' AS DOUBLE)",
            double="CAST('{x}' AS DOUBLE)",
            second_digits=9,
            longest_query=1_000_000,
        ),
        Dialect(
            "spark",
            "Spark",
            exact_text="CAST({x} AS STRING)",
            is_nan="ISNAN({x})",
            exponent="e0",
            # Spark replaces variables in a query's text, even between quotes.
            unwritable=_NOT_TEXT + r"|\$\{",
        ),
    )
}
_OTHER_NAMES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


def dialect_named(name: str) -> Dialect:
    """The dialect that a user means, or an error that lists them."""
    key = re.sub(r"[ _-]", "", str(name).lower())
    dialect = DIALECTS.get(_OTHER_NAMES.get(key, key))
    if dialect is None:
        raise HornbeamError(f"There is no SQL dialect {shown(name)}. Use {', '.join(DIALECTS)}.")
    return dialect
