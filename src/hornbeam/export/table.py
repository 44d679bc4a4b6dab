"""A model's answers as a table, with the columns that its exports give."""

import pandas as pd

from hornbeam.arrays import Array
from hornbeam.export.results import distinct, per_output, results
from hornbeam.tree import routing
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model


def predictions(model: Model, columns: Columns) -> pd.DataFrame:
    """A row per input row: the prediction, the leaf, and each class's probability."""
    tree, wanted = model.tree, results(model)
    leaves = routing.apply(tree, columns)
    names = distinct([result.name for result in wanted], taken=(), key=str)
    if not tree.spreads_missing:  # Labels are turned into a frame's text once a node, not a row.
        by_node = {name: result.by_node for name, result in zip(names, wanted, strict=True)}
        return pd.DataFrame(by_node).take(leaves).reset_index(drop=True)
    values = model.values(columns)
    cells = [*model.answers(values), leaves, *values[:, 0].T]
    return pd.DataFrame(dict(zip(names, cells, strict=True)), copy=False)


def explanations(
    model: Model, columns: Columns, unseen: dict[int, Array], lang: str
) -> pd.DataFrame:
    """A row per input row: the reasons for its answer, and the change that would flip it."""
    from hornbeam.explain.reasons import reasons

    table = reasons(model, columns, unseen, lang)
    worded = [*per_output("reasons", model), *per_output("flip_text", model)]
    names = [*per_output("reasons", model), *per_output("flip", model)]
    return table[worded].set_axis(names, axis=1)


def beside(carried: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """Input columns, then the answers. The answers keep their names; a clash gets `_2`."""
    names = distinct(carried.columns, taken=answers.columns, key=str)
    return pd.concat([carried.set_axis(names, axis=1).set_axis(answers.index), answers], axis=1)
