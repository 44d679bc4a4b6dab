"""However a table is saved, the command grows the same tree and gives the same answers."""

import random
from pathlib import Path

import numpy as np
import pytest

from tests.commands import attempt, run
from tests.data.reading.test_damage import damaged
from tests.data.reading.test_forms import FORMS, make_table

TABLE = make_table(120)
risky = (TABLE["amount"] > 40_000) | (TABLE["joined"] > "2023-06") | (TABLE["city"] == "Köln")
TABLE["label"] = np.where(risky ^ (TABLE["rate"] > 0.9), "yes", "no")
FIT = "fit --prune none --max-depth 4 --json --model tree.json"


def save(content):
    Path("table").write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    "form",
    [
        *("utf-16", "aligned", "second block", "labels in capitals", "missing as NA", "euros"),
        *("percent", "dates as %d/%m/%Y", "gzip", "arff", "json lines", "parquet", "xlsx"),
    ],
)
def test_a_form_gives_the_tree_and_the_answers_of_the_plain_file(form):
    save(FORMS["plain"](TABLE))
    run(FIT, "table")
    tree, answers = run("show tree.json").out, run("predict tree.json table").out
    assert all(name in tree for name in ("amount", "joined", "city", "rate"))

    save(FORMS[form](TABLE))
    assert run("predict tree.json table").out == answers
    run(FIT, "table")
    assert run("show tree.json").out == tree


def test_the_order_of_day_and_month_in_training_settles_a_single_row():
    save(FORMS["dates as %d/%m/%Y"](TABLE))
    run(FIT, "table")
    row = TABLE[:1].assign(joined=np.datetime64("2023-01-12"))
    save(FORMS["dates as %d/%m/%Y"](row))
    assert 'read "12/01/2023" as 2023-01-12' in run("predict tree.json table").err


def test_a_damaged_table_is_fitted_and_scored_or_refused():
    chance, statuses = random.Random(0), set()
    for _ in range(20):
        save(damaged(FORMS["plain"](TABLE[:18]), chance))
        fitted = attempt(FIT, "table")
        statuses.add(fitted.status)
        if fitted.status == 0:
            assert len(run("predict tree.json table").table()) >= fitted.json()["rows"]
    assert statuses == {0, 2}
