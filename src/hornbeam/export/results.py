"""What an export computes, and the names of those results."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from hornbeam.arrays import Array
from hornbeam.tree.model import TIE, Model


@dataclass(frozen=True, eq=False)
class Result:
    """One column of answers."""

    name: str
    kind: Literal["label", "leaf", "number"]
    by_node: Array
    """The answer for a row that ends at each node."""


def results(model: Model) -> list[Result]:
    """Each output's prediction, then the leaf, then each class's probability."""
    tree, targets = model.tree, model.schema.targets
    kind: Literal["label", "number"] = "label" if model.is_classifier else "number"
    predictions = [
        Result(name, kind, answers)
        for name, answers in zip(per_output("prediction", model), model.node_answers, strict=True)
    ]
    probabilities = [
        Result(f"{stem}_{label}", "number", tree.value[:, output, position])
        for output, (stem, target) in enumerate(zip(per_output("p", model), targets, strict=True))
        if target.classes is not None
        for position, label in enumerate(target.classes)
    ]
    return [*predictions, Result("leaf", "leaf", np.arange(tree.node_count)), *probabilities]


def per_output(stem: str, model: Model) -> list[str]:
    """A name for each output: the stem alone, or with the target's name if there are several."""
    targets = model.schema.targets
    return [f"{stem}_{target.name}" for target in targets] if targets[1:] else [stem]


def distinct(
    wanted: Iterable[str], taken: Iterable[str], key: Callable[[str], str] = str.lower
) -> list[str]:
    """The names, with `_2`, `_3`, … after any whose key is taken or was wanted earlier."""
    used, names = set(map(key, taken)), []
    for stem in wanted:
        name, count = stem, 1
        while key(name) in used:
            count += 1
            name = f"{stem}_{count}"
        used.add(key(name))
        names.append(name)
    return names


def plain(value: Any) -> str | bool | int | float:
    """A label or an answer as a built-in value. Anything exotic becomes its text."""
    if isinstance(value, np.number | np.bool_) and not isinstance(value, np.timedelta64):
        value = value.item()
    return value if type(value) in (bool, int, float) else str(value)


def tie_gap(model: Model) -> float:
    """How near the best a mixed probability, or an expected cost, must be to tie with it."""
    return TIE if model.costs is None else TIE * float(abs(model.costs).max())
