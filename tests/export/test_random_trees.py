"""Every export gives the model's own answers, on random trees and the awkward table."""

import pytest

from hornbeam.export.sql import to_sql
from hornbeam.export.verification import verify
from tests.export.random_models import KINDS, assert_same_answers, awkward_table, random_models

pytestmark = pytest.mark.filterwarnings("ignore:.*counts as unseen")


@pytest.mark.parametrize("kind", KINDS)
def test_sql_agrees_on_a_real_engine(engine, kind):
    table = awkward_table(engine.nanoseconds)
    engine.load(table)
    for model in random_models(kind, 3):
        _, columns = engine.run(to_sql(model, "data", engine.dialect))
        assert_same_answers(model, table, columns[table.shape[1] :])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("to", ["python", "onnx"])
def test_python_and_onnx_agree(to, kind):
    for model in random_models(kind, 5):
        assert verify(model, awkward_table(), to, "").disagreeing.tolist() == []
