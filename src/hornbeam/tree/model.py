"""A fitted model, apart from any estimator: what pictures, rules and exports are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.tree import routing
from hornbeam.tree.columns import Columns
from hornbeam.tree.schema import Schema
from hornbeam.tree.structure import Tree

TIE = 1e-13
"""Mixed probabilities, or expected costs over the largest cost, this close are equal."""


def _with_ties_equal(mixed: Floats) -> Floats:
    """The order of a sum of fractions must not decide a tie, here or in an export."""
    most = mixed.max(axis=-1, keepdims=True)
    return np.where(mixed >= most - TIE, most, mixed)


@dataclass(frozen=True, eq=False)
class Model:
    """A tree with the meaning of its columns and targets."""

    tree: Tree
    schema: Schema
    algorithm: str
    """"cart", "id3" or "c45"."""
    criterion: str
    """The measure in `tree.impurity`, as `Settings.criterion` names it."""
    costs: Floats | None = None
    """`costs[true class, decision]`, for a single output."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The estimator's parameters, for display."""

    @property
    def is_classifier(self) -> bool:
        return self.schema.targets[0].classes is not None

    def decide(self, probabilities: Floats) -> Ints:
        """The class to choose, along the last axis: the likeliest or cheapest, first of equals."""
        if self.costs is None:
            return np.asarray(probabilities.argmax(axis=-1))
        expected = probabilities @ self.costs
        least = expected.min(axis=-1, keepdims=True)
        return np.asarray((expected <= least + TIE * abs(self.costs).max()).argmax(axis=-1))

    def answers(self, values: Floats) -> list[Array]:
        """Per output, the label or number predicted from rows shaped like `tree.value`."""
        return [
            values[:, output, 0]
            if target.classes is None
            else target.classes[self.decide(values[:, output, : len(target.classes)])]
            for output, target in enumerate(self.schema.targets)
        ]

    @cached_property
    def _node_values(self) -> Floats:
        return _with_ties_equal(self.tree.value) if self.tree.spreads_missing else self.tree.value

    @cached_property
    def node_answers(self) -> list[Array]:
        """Per output, the label or number that each node predicts."""
        return self.answers(self._node_values)

    @cached_property
    def node_decisions(self) -> Ints:
        """(nodes, outputs): the position of the class that each node predicts."""
        return self.decide(self._node_values)

    def values(self, columns: Columns, n_jobs: int | None = None) -> Floats:
        """(rows, outputs, classes or 1): each row's probabilities or number."""
        if not self.tree.spreads_missing:
            return routing.look_up(self.tree, columns, self.tree.value, n_jobs)
        return _with_ties_equal(routing.mix(self.tree, columns))

    def predict(self, columns: Columns, n_jobs: int | None = None) -> list[Array]:
        """Per output, each row's label or number."""
        if self.tree.spreads_missing:
            return self.answers(self.values(columns, n_jobs))
        return [routing.look_up(self.tree, columns, table, n_jobs) for table in self.node_answers]
