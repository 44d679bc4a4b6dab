"""The tree as one SELECT.

Each added column is an expression in the table's columns alone. With no join and no subquery, rows
keep their order, and no column of the table can be mistaken for one of ours.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from hornbeam.arrays import Floats
from hornbeam.data.names import shown
from hornbeam.errors import HornbeamError
from hornbeam.explain.cells import used_features
from hornbeam.explain.paths import Edges
from hornbeam.export.dialects import Dialect, dialect_named
from hornbeam.export.ladders import Ladder, ladder_of
from hornbeam.export.results import Result, distinct, plain, results, tie_gap
from hornbeam.export.sql_conditions import Tests
from hornbeam.export.sql_sums import Lines, Sums, indented
from hornbeam.tree.model import Model

_DEEPEST_CASE = 9
"""SQL Server allows ten levels, and a tree that spreads blanks needs one of them."""
_MOST_ARGUMENTS = 100
"""SQLite allows a function 127."""
_MANY_LEAVES = 4000
"""Up to here, thresholds are written for the reader, and not for the engine's planner."""


def to_sql(model: Model, table: str | Sequence[str], dialect: str, prefix: str = "") -> str:
    """A query for the table's columns and the model's answers."""
    engine = dialect_named(dialect)
    _check_columns(model, engine)
    wanted = results(model)
    if len(wanted) + len(used_features(model.tree)) > engine.most_columns:
        raise HornbeamError(
            f"The query would have more than the {engine.most_columns:,} columns that "
            f"{engine.title} allows. Export the tree as Python or ONNX."
        )
    source = _table_name(table, engine)
    expressions, columns, length = _Expressions(model, engine), ["  t.*"], 0
    expressions.check_size(wanted)
    for result, alias in zip(wanted, _aliases(model, wanted, prefix, engine), strict=True):
        lines = indented(expressions.of(result))
        length += sum(len(line) + 1 for line in lines)
        engine.check_length(length)
        columns.append("\n".join(lines) + f" AS {engine.identifier(alias)}")
    query = "SELECT\n" + ",\n".join(columns) + f"\nFROM {source} AS t\n"
    engine.check_length(len(query))
    return query


def _table_name(table: str | Sequence[str], dialect: Dialect) -> str:
    parts = table.split(".") if isinstance(table, str) else table
    if not isinstance(parts, list | tuple) or not parts or not all(map(_is_name, parts)):
        raise HornbeamError(f'{shown(table)} names no table. Write "loans" or "bank.loans".')
    return ".".join(map(dialect.identifier, parts))


def _is_name(part: object) -> bool:
    return isinstance(part, str) and part != ""


def _check_columns(model: Model, dialect: Dialect) -> None:
    """Refuse to test a column that the engine could take for another."""
    names = [feature.name for feature in model.schema.features]
    spellings = Counter(map(dialect.name_key, names))
    for feature in used_features(model.tree):
        name = names[feature]
        if not name:
            raise HornbeamError(f"Column {feature} has no name. Name it and fit again.")
        if spellings[dialect.name_key(name)] > 1:
            raise HornbeamError(
                f"{dialect.title} cannot tell column {shown(name)} from another that is spelled "
                "almost the same. Rename one and fit again."
            )


def _aliases(model: Model, wanted: list[Result], prefix: str, dialect: Dialect) -> list[str]:
    room = dialect.longest_alias - len(f"_{dialect.most_columns}")
    stems = (re.sub(dialect.not_in_alias, "_", prefix + result.name) for result in wanted)
    schema = model.schema
    taken = [column.name for column in schema.features] + [t.name for t in schema.targets]
    return distinct((stem.encode()[:room].decode(errors="ignore") for stem in stems), taken)


class _Expressions:
    """Writes the expression for each added column."""

    def __init__(self, model: Model, dialect: Dialect) -> None:
        tree = model.tree
        test = Tests(model.schema, dialect, large=tree.n_leaves > _MANY_LEAVES)
        self._model, self._dialect = model, dialect
        self._conditions = Edges(tree)
        spreads = tree.spreads_missing and tree.n_leaves > 1
        self._sums = Sums(tree, self._conditions, test, dialect) if spreads else None
        self._test = cache(lambda child: test(self._conditions[child]))

    def check_size(self, wanted: list[Result]) -> None:
        """Refuse a query that is far too long, before any of it is written."""
        length = len("WHEN t.x = 0 THEN 0") * (self._model.tree.n_leaves - 1)
        self._dialect.check_length(length)
        if self._sums:
            merits = self._merits()
            shares = [result.by_node for result in wanted if result.kind == "number"]
            for by_node in [*merits, *merits[:-1], *shares]:
                length += self._sums.rough_length(by_node)
                self._dialect.check_length(length)

    def of(self, result: Result) -> Lines:
        ladder = ladder_of(self._model.tree, self._conditions, result.by_node, _DEEPEST_CASE)
        lines = self._case(ladder, result)
        if self._sums and result.kind != "leaf":
            label = result.kind == "label"
            mixed = self._decision(self._sums) if label else self._sums.of(result.by_node)
            # The sum visits every node, so it is kept for the rows that may need it.
            first, *rest = self._sums.unspread
            tests = [f"WHEN {first}", *(f"  AND {test}" for test in rest)]
            arms = [*tests, *_after("THEN", lines), "ELSE", *indented(mixed)]
            lines = ["CASE", *indented(arms), "END"]
        if result.by_node.dtype.kind == "f" and self._dialect.name == "postgres":
            return _around("CAST(", lines, " AS DOUBLE PRECISION)")
        return lines

    def _case(self, ladder: Ladder, result: Result) -> Lines:
        otherwise = self._dialect.literal(plain(result.by_node[ladder.leaf]))
        if not ladder.rungs:
            return [otherwise]
        arms: Lines = []
        for path, then in ladder.rungs:
            test = " AND ".join(map(self._test, path))
            arms += _after(f"WHEN {test} THEN", self._case(then, result))
        return ["CASE", *indented([*arms, f"ELSE {otherwise}"]), "END"]

    def _merits(self) -> list[Floats]:
        """Per class, what each node adds in its favour. Of two classes, the first one's lead."""
        shares, costs = self._model.tree.value[:, 0].T, self._model.costs
        merits = shares if costs is None else -(costs.T @ shares)
        return [merits[0] - merits[1]] if len(merits) == 2 else list(merits)

    def _decision(self, sums: Sums) -> Lines:
        """The class of greatest mixed merit, and the first of those that tie."""
        literal, classes = self._dialect.literal, self._model.schema.targets[0].classes
        assert classes is not None
        *labels, last = (literal(plain(label)) for label in classes)
        merits, tie = self._merits(), tie_gap(self._model)
        if not labels:
            return [last]
        if len(labels) == 1:
            lead = sums.of(merits[0])
            test = f">= {literal(-tie)} THEN {labels[0]} ELSE {last}"
            return ["CASE WHEN", *indented([*lead, test]), "END"]
        # A handicap that grows with the class's position settles ties, and so each sum is written
        # twice and not once for every other class.
        scores = [[*sums.of(row), f"- {literal(k * tie)}"] for k, row in enumerate(merits)]
        arms: Lines = []
        for score, label in zip(scores, labels, strict=False):
            arms += ["WHEN", *indented(score), f"THEN {label}"]
        opening = _around("CASE ", self._greatest(scores), "")
        return [*opening, *indented([*arms, f"ELSE {last}"]), "END"]

    def _greatest(self, numbers: list[Lines]) -> Lines:
        while numbers[1:]:
            starts = range(0, len(numbers), _MOST_ARGUMENTS)
            groups = [numbers[start : start + _MOST_ARGUMENTS] for start in starts]
            numbers = [self._call(group) if group[1:] else group[0] for group in groups]
        return numbers[0]

    def _call(self, arguments: list[Lines]) -> Lines:
        lines = [line for argument in arguments[:-1] for line in _around("", argument, ",")]
        return [f"{self._dialect.greatest}(", *indented(lines + arguments[-1]), ")"]


def _after(words: str, lines: Lines) -> Lines:
    return _around(f"{words} ", lines, "")


def _around(before: str, lines: Lines, after: str) -> Lines:
    opened = [before + lines[0], *lines[1:]]
    return [*opened[:-1], opened[-1] + after]
