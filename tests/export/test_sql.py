"""What a query's text must get right beyond routing: names, types, limits and refusals."""

import re

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

from hornbeam import C45Classifier, DecisionTreeClassifier, HornbeamError, ID3Classifier
from hornbeam.export.dialects import DIALECTS
from hornbeam.export.sql import to_sql
from tests.export.engines import SQLite
from tests.export.random_models import (
    HOSTILE,
    LABELS,
    assert_same_answers,
    random_model,
    staircase,
    steps,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*differ only by case")

SMALL = pd.DataFrame({"age": [20.0, 30.0, 41.0, 50.0], "town": ["a", "b", "a", "b"]})


def fitted(X=SMALL, y=("no", "no", "yes", "yes")):
    return DecisionTreeClassifier().fit(X, list(y))


def run(engine, estimator, table, name="data", **options):
    engine.load(table, name)
    return engine.run(estimator.to_sql([name], engine.dialect, **options))


def case_nesting(query):
    depth = deepest = 0
    for word in re.findall(r"\b(?:CASE|END)\b", query):
        depth += 1 if word == "CASE" else -1
        deepest = max(deepest, depth)
    return deepest


def test_a_small_tree_reads_as_its_rules():
    assert (
        fitted()
        .to_sql("bank.loans", "sqlite")
        .startswith(
            """SELECT
  t.*,
  CASE
    WHEN t."age" <= 35.5 THEN 'no'
    ELSE 'yes'
  END AS "prediction",
"""
        )
    )
    assert fitted().to_sql("bank.loans", "SQL Server").endswith("FROM [bank].[loans] AS t\n")


def test_the_answers_follow_the_tables_own_columns(engine):
    names, columns = run(engine, fitted(), SMALL, name='order "by"; --.')
    assert names == ["age", "town", "prediction", "leaf", "p_no", "p_yes"]
    assert [list(column) for column in columns[2:4]] == [["no", "no", "yes", "yes"], [1, 1, 2, 2]]
    assert type(columns[-1][0]) is float


def test_a_table_that_was_scored_before_is_scored_afresh(engine):
    model = ID3Classifier().fit(SMALL, ["no", "no", "yes", "maybe"])
    table = SMALL.assign(age=[20, None, 41, 50], prediction="old", leaf=9.0, p_no=0.5, p_yes=0.5)
    assert_same_answers(model.model_, table, run(engine, model, table)[1][6:])
    assert run(engine, model, table, prefix="new_")[0][6:8] == ["new_prediction", "new_leaf"]


def test_added_names_never_clash_with_each_other_or_the_models_columns(engine):
    table, long = SMALL.rename(columns={"age": "Prediction"}), "长" * 100
    names, _ = run(engine, fitted(table, ["Yes", "yes", long + "a", long + "b"]), table)
    assert names[2:6] == ["prediction_2", "leaf", "p_Yes", "p_yes_2"]
    assert names[7] == names[6] + "_2"


def test_a_column_that_the_table_lacks_is_an_error(engine):
    with pytest.raises(Exception, match="age"):
        run(engine, fitted(), SMALL.drop(columns="age"))


def test_thresholds_survive_the_engines_reading_of_decimals(engine):
    """SQLite reads some of these wrongly by one bit, in their shortest spelling."""
    rng = np.random.default_rng(0)
    cuts = np.unique(rng.normal(size=3000) * 10.0 ** rng.integers(-60, 60, 3000)).tolist()
    literal = DIALECTS[engine.dialect].literal
    rows = ", ".join(f"(CAST({literal(cut)} AS DOUBLE PRECISION))" for cut in cuts)
    assert list(engine.run(f"VALUES {rows}")[1][0]) == cuts


def test_duckdb_may_guess_types_for_the_text_of_a_csv_file(tmp_path):
    table = pd.DataFrame({"paid": ["Yes", "No", "Yes", "No"], "zip": ["1.50", "1.50", "2", "2"]})
    model = fitted(table, "abcd")
    table.to_csv(tmp_path / "t.csv", index=False)
    with duckdb.connect() as connection:
        guessed = connection.read_csv(str(tmp_path / "t.csv"))
        assert [str(kind) for kind in guessed.types] == ["BOOLEAN", "DOUBLE"]
        for source in (guessed.df(), table, table.astype("category")):
            connection.register("data", source)
            assert connection.sql(model.to_sql()).df()["prediction"].tolist() == list("abcd")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_with_hostile_names_intact(dialect):
    models = [random_model(2, depth=5), random_model(1, spreads=True, depth=2)]
    queries = [sqlglot.parse(to_sql(model, "data", dialect), dialect) for model in models]
    for (query,) in queries:
        assert len(query.expressions) == 3 + len(LABELS)
        assert len({column.alias_or_name.lower() for column in query.expressions}) == 3 + len(
            LABELS
        )
    (query,) = queries[0]
    assert HOSTILE in {column.name for column in query.find_all(exp.Column)}
    texts = {text.name for text in query.find_all(exp.Literal, exp.National)}
    texts |= {bytes.fromhex(text.name).decode() for text in query.find_all(exp.HexString)}
    assert set(LABELS) <= texts


@pytest.mark.parametrize("spreads", [False, True])
def test_no_case_nests_deeper_than_sql_server_allows(spreads):
    model = staircase(2**11, balanced=True, spreads=spreads)
    assert case_nesting(to_sql(model, "data", "tsql")) <= 10
    engine, table = SQLite(), steps(2**11, 2**11)
    engine.load(table)
    assert_same_answers(model, table, engine.run(to_sql(model, "data", "sqlite"))[1][1:])


def test_a_sum_over_the_branches_grows_with_the_tree():
    small, large = (len(to_sql(staircase(n, True, spreads=True), "t", "duckdb")) for n in (64, 512))
    assert large < 1.5 * 8 * small


def test_a_deep_sum_stays_within_the_parsers_limits(engine):
    model = staircase(40, balanced=False, spreads=True, n_classes=3)
    engine.load(steps(40))
    assert_same_answers(model, steps(40), engine.run(to_sql(model, "data", engine.dialect))[1][1:])


def test_more_classes_than_a_function_takes_arguments():
    table = pd.DataFrame({"x": [*np.repeat(np.arange(130.0), 3)]})
    model = C45Classifier().fit(table.astype(str), table["x"].astype(int))
    rows = pd.DataFrame({"x": ["3.0", "new", None]})
    assert_same_answers(model.model_, rows, run(SQLite(), model, rows)[1][1:])


@pytest.mark.parametrize(
    ("export", "reason"),
    [
        (lambda: fitted().to_sql("t", "oracle"), 'no SQL dialect "oracle". Use duckdb, sqlite'),
        (lambda: fitted().to_sql("bank."), "names no table"),
        (lambda: fitted().to_sql(None), "names no table"),
        (lambda: fitted(SMALL.set_axis(["age", "AGE"], axis=1)).to_sql(), "cannot tell column"),
        (lambda: fitted(SMALL.set_axis(["", "town"], axis=1)).to_sql(), "has no name"),
        (lambda: fitted(y=["a\0b", "c"] * 2).to_sql(), "cannot be written in DuckDB"),
        (lambda: fitted(y=["${env:A}", "b"] * 2).to_sql("t", "spark"), "cannot be written"),
        (lambda: fitted(y=["a\\\nb", "b"] * 2).to_sql("t", "tsql"), "cannot be written"),
        (lambda: to_sql(staircase(4000, True), "t", "bigquery"), "longer than 1,024,000"),
        (lambda: to_sql(staircase(2, True, n_classes=1700), "t", "postgres"), "1,664 columns"),
        (lambda: to_sql(staircase(300, False, spreads=True), "t", "duckdb"), "too deep"),
    ],
)
def test_what_cannot_be_right_is_refused(export, reason):
    with pytest.raises(HornbeamError, match=reason):
        export()
