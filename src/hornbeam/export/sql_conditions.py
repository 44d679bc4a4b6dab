"""A branch's condition as a SQL test that is true for exactly the rows that meet it."""

import math
import re
from functools import cache

import numpy as np

from hornbeam.data.spellings import marked_values, other_spellings
from hornbeam.export.cells import last_moment, moment_text
from hornbeam.export.dialects import Dialect
from hornbeam.tree.conditions import Condition, Cut, Interval, Levels
from hornbeam.tree.schema import Feature, Schema

ALWAYS, NEVER = "1 = 1", "1 = 0"
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_BOOLEANS = {("no", "yes"), ("false", "true"), ("f", "t")}


class Tests:
    """Writes tests on the table `t`. One with OR in it comes in parentheses."""

    def __init__(self, schema: Schema, dialect: Dialect, large: bool) -> None:
        self._features = features = schema.features
        self._marks = cache(lambda at: marked_values(features[at], schema.spelling))
        self._others = cache(lambda at: other_spellings(features[at], schema.spelling))
        self._dialect = dialect
        self._threshold = dialect.one_of_many if large else "{value}"
        self._columns: dict[int, str] = {}
        self._texts: dict[int, str] = {}

    def __call__(self, condition: Condition) -> str:
        feature = self._features[condition.feature]
        if condition.feature not in self._columns:
            # Unqualified, a column that the table lacks would be a string to SQLite.
            self._columns[condition.feature] = f"t.{self._dialect.identifier(feature.name)}"
        column = self._columns[condition.feature]
        if isinstance(condition, Levels):
            return self._levels(condition, feature, column)
        return self._interval(condition, feature, column)

    def _interval(self, condition: Interval, feature: Feature, column: str) -> str:
        is_nan = self._dialect.is_nan.format(x=column) if feature.kind == "numeric" else ""
        marked = self._marked(condition, feature, column)
        blank = [f"{column} IS NULL", *filter(None, [is_nan]), *marked]
        if not condition.known:
            return _any_of(blank) if condition.missing else NEVER
        cut = condition.low or condition.high
        bound = self._bound(feature, column, cut, bool(condition.low)) if cut else ""
        if condition.missing:
            return _any_of([bound, *blank]) if bound else ALWAYS
        # Most engines take NaN to be greater than any number.
        guard = [f"NOT {is_nan}"] if is_nan and not condition.high else []
        guard += [f"NOT ({test})" for test in marked]
        return " AND ".join([bound or f"{column} IS NOT NULL", *guard])

    def _marked(self, condition: Interval, feature: Feature, column: str) -> list[str]:
        """A test for each mark of a missing value that would otherwise part from the blanks."""
        tests = []
        for mark in self._marks(condition.feature):
            if condition.holds(np.array(mark)) == condition.missing:
                continue
            if feature.kind == "numeric":
                tests.append(f"{column} = {self._literal(mark, column)}")
            else:
                cuts = (Cut(at, at, at) for at in (math.nextafter(mark, -math.inf), mark))
                sides = zip(cuts, (True, False), strict=True)
                tests.append(" AND ".join(self._bound(feature, column, *side) for side in sides))
        return tests

    def _bound(self, feature: Feature, column: str, cut: Cut, above: bool) -> str:
        dialect, sign = self._dialect, ">" if above else "<="
        if feature.kind == "numeric":
            return f"{column} {sign} {self._literal(cut.at, column)}"
        last, zoned = last_moment(feature, cut), feature.time_zone is not None
        if dialect.local_text:
            # Zeros may pad a stored text, so only "before the first moment above" sorts rightly.
            text = (dialect.zoned_text if zoned else dialect.local_text).format(x=column)
            return f"{text} {'>=' if above else '<'} {self._literal(moment_text(last + 1), column)}"
        zone = "+00:00" if zoned else ""
        moment = dialect.moment(moment_text(last, dialect.second_digits) + zone, zoned)
        if dialect.name != "duckdb" or last % 1000 == 0:
            return f"{column} {sign} {moment}"
        # DuckDB has a type for nanoseconds, but it ends in 2262, and tables hold 9999-12-31.
        fine = "TIMESTAMPTZ_NS" if zoned else "TIMESTAMP_NS"
        exact = f"TRY_CAST({column} AS {fine}) {sign} '{moment_text(last)}{zone}'"
        return f"COALESCE({exact}, {column} {sign} {moment})"

    def _literal(self, threshold: float | str, column: str) -> str:
        return self._threshold.format(value=self._dialect.literal(threshold), x=column)

    def _levels(self, condition: Levels, feature: Feature, column: str) -> str:
        dialect = self._dialect
        codes = condition.excluded if condition.missing else condition.codes
        if not codes:
            return ALWAYS if condition.missing else NEVER
        levels, operand = [feature.levels[code] for code in sorted(codes)], column
        levels += [text for text, code in self._others(condition.feature).items() if code in codes]
        if isinstance(levels[0], str):
            levels = [f"{level}{dialect.text_end}" for level in levels]
            if condition.feature not in self._texts:
                self._texts[condition.feature] = self._text(feature, column)
            operand = self._texts[condition.feature]
        elif isinstance(levels[0], float):
            operand = dialect.cast(column, "DOUBLE")
        listed = ", ".join(map(dialect.literal, levels))
        if not condition.missing:
            return f"{operand} IN ({listed})" if levels[1:] else f"{operand} = {listed}"
        outside = f"{operand} NOT IN ({listed})" if levels[1:] else f"{operand} <> {listed}"
        return _any_of([outside, f"{column} IS NULL"])

    def _text(self, feature: Feature, column: str) -> str:
        """The column as exact text, even if DuckDB's CSV reader made booleans or numbers of it."""
        dialect, levels = self._dialect, feature.levels
        if dialect.name == "duckdb" and all(_NUMBER.fullmatch(str(level)) for level in levels):
            return column
        if dialect.name == "duckdb" and tuple(str(v).lower() for v in levels[:3]) in _BOOLEANS:
            no, yes = map(dialect.literal, levels)
            spelled = f"CASE {column}::BOOLEAN WHEN TRUE THEN {yes} WHEN FALSE THEN {no} END"
            column = f"IF(TYPEOF({column}) = 'BOOLEAN', {spelled}, {column}::TEXT)"
        return dialect.exact_text.format(x=column)


def _any_of(tests: list[str]) -> str:
    return f"({' OR '.join(tests)})" if tests[1:] else tests[0]
