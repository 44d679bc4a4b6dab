"""Lets a classifier be judged on rows of classes that it never saw: each one is an error."""

from dataclasses import replace
from typing import Any

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.data.limits import MAX_CLASSES
from hornbeam.tree.model import Model


def knowing(model: Model, y: Any) -> Model:
    """The model with any new labels of the series `y` as further classes, which it never predicts.

    Labels that are all new are more likely the wrong column, and are left to be refused.
    """
    target, *others = model.schema.targets
    if target.classes is None or others:
        return model
    known, seen = set(target.classes.tolist()), set(y.unique().tolist())
    new = sorted(seen - known)
    if not new or len(new) == len(seen) or len(new) > MAX_CLASSES:
        return model
    tree, padding = model.tree, ((0, 0), (0, 0), (0, len(new)))
    classes = np.append(target.classes, new)
    return replace(
        model,
        tree=replace(
            tree,
            counts=np.pad(tree.counts, padding),
            value=np.pad(tree.value, padding),
            n_classes=(len(classes),),
        ),
        schema=replace(model.schema, targets=(replace(target, classes=classes),)),
        costs=None if model.costs is None else _with_new_errors(model.costs, len(new)),
    )


def _with_new_errors(costs: Floats, n_new: int) -> Floats:
    """Missing a new class costs 1, like any error without a price. Deciding it is never cheaper."""
    taller = np.pad(costs, ((0, n_new), (0, 0)), constant_values=1)
    return np.pad(taller, ((0, 0), (0, n_new)), constant_values=taller.max())
