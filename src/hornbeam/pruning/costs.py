"""Unequal costs of errors: reading a `cost_matrix`, and growing as it asks with true counts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats
from hornbeam.errors import HornbeamError
from hornbeam.growth.settings import Sample
from hornbeam.tree.schema import Target
from hornbeam.tree.structure import Tree

_FORMS = 'Use {"bad": 5}, {("bad", "good"): 5} or a square table of true class by decision.'
# A class that costs nothing to miss keeps this much weight, so that its rows are still counted.
_LEAST_FACTOR = 2.0**-20


def cost_table(cost_matrix: Any, targets: Sequence[Target]) -> Floats | None:
    """`costs[true class, decision]`. An error that is not named costs 1, a right answer 0."""
    if cost_matrix is None:
        return None
    if len(targets) > 1 or targets[0].classes is None:
        raise HornbeamError("cost_matrix needs one target of classes. Leave it out.")
    classes = targets[0].classes.tolist()
    if hasattr(cost_matrix, "to_dict") and hasattr(cost_matrix, "index"):
        cost_matrix = cost_matrix.T.to_dict()
    if isinstance(cost_matrix, Mapping):
        return _named_costs(cost_matrix, classes)
    cells = np.array(cost_matrix, dtype=object)
    if cells.shape != (len(classes), len(classes)):
        raise HornbeamError(f"cost_matrix does not fit {len(classes)} classes. {_FORMS}")
    return np.array([_amount(cell) for cell in cells.flat]).reshape(cells.shape)


def _named_costs(named: Mapping[Any, Any], classes: list[Any]) -> Floats:
    costs = 1.0 - np.eye(len(classes))
    pairs: dict[tuple[Any, Any], Any] = {}
    for key, entry in named.items():
        if isinstance(entry, Mapping):
            pairs |= {(key, decision): amount for decision, amount in entry.items()}
        elif isinstance(key, tuple) and len(key) == 2:
            pairs[key] = entry
        else:
            missed = _position(key, classes)
            costs[missed, np.arange(len(classes)) != missed] = _amount(entry)
    for (true, decision), amount in pairs.items():
        costs[_position(true, classes), _position(decision, classes)] = _amount(amount)
    return costs


def _position(name: Any, classes: list[Any]) -> int:
    if name in classes:
        return classes.index(name)
    spelt = [str(label) for label in classes]
    if str(name) in spelt:
        return spelt.index(str(name))
    known = ", ".join(f'"{label}"' for label in spelt[:10]) + ", …" * (len(spelt) > 10)
    raise HornbeamError(f'The costs name the class "{name}", which no row has. Use {known}.')


def _amount(cost: Any) -> float:
    if not isinstance(cost, Real) or not math.isfinite(cost):
        raise HornbeamError(f"A cost must be a finite number, not {cost!r}. {_FORMS}")
    return float(cost)


def class_factors(costs: Floats, class_weights: Array) -> Floats:
    """Breiman's altered priors: each class counts as what missing it costs. The total is kept."""
    regret = (costs - costs.min(axis=1, keepdims=True)).sum(axis=1)
    factors = np.maximum(regret / (regret.max() or 1.0), _LEAST_FACTOR)
    scaled: Floats = factors / (factors @ (class_weights / class_weights.sum()))
    return scaled


def weighted_impurity(counts: Floats, criterion: str) -> Floats:
    """Weight times impurity, for each row of class weights."""
    whole = counts.sum(axis=1, keepdims=True)
    shares = np.divide(counts, whole, out=np.ones_like(counts), where=counts > 0)
    each = 1 - shares if criterion == "gini" else np.log2(1 / shares)
    cost: Floats = (counts * each).sum(axis=1)
    return cost


def cost_weighted(sample: Sample, costs: Floats) -> tuple[Sample, Floats]:
    """The sample to grow from, and the factor on each class's weights."""
    key = f"costs {costs.tobytes().hex()}"
    if key not in sample.prepared:
        labels = sample.targets[0]
        factors = class_factors(costs, np.bincount(labels, sample.weights, len(costs)))
        weights = factors[labels] if sample.weights is None else factors[labels] * sample.weights
        sample.prepared[key] = replace(sample, weights=weights), factors
    weighted: tuple[Sample, Floats] = sample.prepared[key]
    return weighted


def with_true_counts(tree: Tree, factors: Floats, criterion: str, whole_rows: bool) -> Tree:
    """Undo `cost_weighted` in a tree's statistics. `whole_rows` says that every weight was 1."""
    counts = (tree.counts / factors).round() if whole_rows else tree.counts / factors
    weight = counts[:, 0].sum(axis=1)
    # Rescaling the values, where recounting would not, keeps a monotone tree's bounds.
    value = tree.value / factors
    value /= value.sum(axis=2, keepdims=True)
    shares = counts / weight[:, None, None]
    return replace(
        tree,
        counts=counts,
        weighted_n_node_samples=weight,
        impurity=weighted_impurity(shares[:, 0], criterion),
        value=np.where(abs(value - shares) < 1e-12, shares, value),
    )
