"""Tables for a model with several outputs, from functions that know only one."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from hornbeam.tree.model import Model

if TYPE_CHECKING:
    import pandas as pd


def single_outputs(model: Model) -> list[Model]:
    """The same splits once per output, each predicting that output alone."""
    tree, schema = model.tree, model.schema
    if tree.n_outputs == 1:
        return [model]
    return [
        replace(
            model,
            tree=replace(
                tree,
                counts=tree.counts[:, [output], :width].copy(),
                value=tree.value[:, [output], :width].copy(),
                n_classes=(width,),
            ),
            schema=replace(schema, targets=(schema.targets[output],)),
        )
        for output, width in enumerate(tree.n_classes)
    ]


def side_by_side(
    model: Model, table: Callable[[Model, int], pd.DataFrame], shared: Collection[str]
) -> pd.DataFrame:
    """`table` of each output. With several, columns outside `shared` end in `_<target>`."""
    tables = [table(single, output) for output, single in enumerate(single_outputs(model))]
    if len(tables) == 1:
        return tables[0]
    common = [name for name in tables[0] if name in shared]
    own = [
        part.drop(columns=common).add_suffix(f"_{target.name}")
        for part, target in zip(tables, model.schema.targets, strict=True)
    ]
    return tables[0][common].join([*own])
