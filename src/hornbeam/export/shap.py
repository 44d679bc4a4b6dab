"""The tree as the dictionary that `shap.TreeExplainer` takes.

SHAP knows only `x <= threshold`. So a category split becomes thresholds between runs of categories
that take the same branch, and a branch with several runs is copied. The copies divide its weight,
which leaves every SHAP value as it would be.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.errors import HornbeamError
from hornbeam.export.cells import holds_text, level_numbers
from hornbeam.tree.conditions import Condition, Interval, Levels, edge_conditions
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature
from hornbeam.tree.structure import Tree

_MOST_ADDED_NODES = 1_000_000
_EMPTY = 1e-15
"""The weight of a leaf that no row reached, as a share of its parent's: SHAP refuses none."""


@dataclass(frozen=True)
class _Runs:
    """A split as consecutive ranges of one column."""

    feature: int
    bounds: list[float]
    """Each run's greatest value."""
    children: list[int]
    blank: int
    """The run that a blank takes."""


def to_shap(model: Model, complete_rows: bool = False) -> dict[str, Any]:
    """The outputs are each class's probability, or each number, of one target after another."""
    tree, conditions = model.tree, edge_conditions(model.tree)
    if (
        tree.spreads_missing
        and not complete_rows
        and any(c.saw_missing for c in conditions.values())
    ):
        raise HornbeamError(
            "This tree spreads a row with a blank over several leaves, which SHAP cannot do. "
            "Pass complete_rows=True to explain only rows without blanks, or fit CART."
        )
    splits = np.flatnonzero(~tree.is_leaf).tolist()
    runs = {node: _runs(model, node, conditions) for node in splits}
    _check_size(tree, runs)
    return {
        "trees": [_arrays(tree, _nodes(tree, runs))],
        "input_dtype": np.float64,
        "internal_dtype": np.float64,
        "tree_output": "probability" if model.is_classifier else "raw_value",
        "base_offset": 0.0,
    }


def _runs(model: Model, node: int, conditions: Mapping[int, Condition]) -> _Runs:
    branches = {child: conditions[child] for child in model.tree.children(node).tolist()}
    first = next(iter(branches.values()))
    default = next(child for child, condition in branches.items() if condition.missing)
    if isinstance(first, Interval):
        bounds, children = [first.high.at if first.high else np.inf, np.inf], list(branches)
    else:
        sets = {child: c.codes for child, c in branches.items() if isinstance(c, Levels)}
        taken = {code: child for child, codes in sets.items() for code in codes}
        steps = _steps(model.schema.features[first.feature], taken, default)
        last = [[*run][-1] for _, run in groupby(steps, key=lambda step: step[1])]
        # A branch that no category takes still has its weight, and may take blanks.
        last += [(np.inf, child) for child in sorted(branches.keys() - {run[1] for run in last})]
        bounds, children = [bound for bound, _ in last], [child for _, child in last]
    return _Runs(first.feature, bounds, children, children.index(default))


def _steps(feature: Feature, taken: dict[int, int], default: int) -> list[tuple[float, int]]:
    """Rising bounds, each with the child for the values from the bound before up to it."""
    text = holds_text(feature)
    numbers = range(len(feature.levels)) if text else level_numbers(feature)
    # Text comes as its position, or else as a blank. But any number may be a category that is new.
    closed = text or [*map(repr, feature.levels)] == ["False", "True"]
    whole = not isinstance(feature.levels[0], float)
    steps, reached = [], -1.0 if closed else -np.inf
    for code in sorted(taken):
        number = float(numbers[code])
        before = number - 1 if whole else float(np.nextafter(number, -np.inf))
        steps += [(before, default)] * (before > reached) + [(number, taken[code])]
        reached = number
    return steps if closed and reached == numbers[-1] else [*steps, (np.inf, default)]


def _check_size(tree: Tree, runs: dict[int, _Runs]) -> None:
    leaves = [1] * tree.node_count
    for node in reversed(runs):
        leaves[node] = sum(leaves[child] for child in runs[node].children)
        if 2 * (leaves[node] - tree.n_leaves) > _MOST_ADDED_NODES:
            raise HornbeamError(
                "SHAP cannot test sets of categories, and as thresholds this tree's sets would add "
                f"more than {_MOST_ADDED_NODES:,} nodes. Prune the tree or limit its depth."
            )


class _Node(NamedTuple):
    """One of SHAP's nodes. The defaults are a leaf's."""

    source: int
    node_sample_weight: float
    children_left: int = -1
    children_right: int = -1
    children_default: int = -1
    features: int = -1
    thresholds: float = 0.0


def _nodes(tree: Tree, runs: dict[int, _Runs]) -> list[_Node]:
    """Each split as a balanced binary search among its runs."""
    shares, nodes = _run_shares(tree, runs), []
    # A span is some of a split's runs, and the weight of this copy of the whole split.
    spans = [(0, range(len(shares.get(0, ()))), float(tree.weighted_n_node_samples[0]))]
    for node, span, weight in spans:
        if len(span) == 1:
            node, weight = runs[node].children[span[0]], weight * shares[node][span[0]]
            span = range(len(shares.get(node, ())))
        if not span:
            nodes.append(_Node(node, weight))
            continue
        split, half, left = runs[node], len(span) // 2, len(spans)
        spans += [(node, span[:half], weight), (node, span[half:], weight)]
        own = weight * sum(shares[node][span.start : span.stop])
        default, bound = left + (split.blank >= span[half]), split.bounds[span[half - 1]]
        nodes.append(_Node(node, own, left, left + 1, default, split.feature, bound))
    return nodes


def _arrays(tree: Tree, nodes: list[_Node]) -> dict[str, Array]:
    values = np.hstack([tree.value[:, k, :width] for k, width in enumerate(tree.n_classes)])
    if tree.spreads_missing:
        # A blank leads to a leaf of NaN that no other row meets: no answer, and not a wrong one.
        nodes = [node._replace(children_default=len(nodes)) for node in nodes]
        nodes.append(_Node(len(values), 1.0))
        values = np.vstack([values, np.full(values.shape[1], np.nan)])
    arrays = dict(zip(_Node._fields, map(np.array, zip(*nodes, strict=True)), strict=True))
    arrays["values"] = values[arrays.pop("source")]
    return arrays


def _run_shares(tree: Tree, runs: dict[int, _Runs]) -> dict[int, list[float]]:
    """Each run's share of its split's weight."""
    shares = np.maximum(tree.branch_share, _EMPTY)
    copies = np.bincount([0, *(child for split in runs.values() for child in split.children)])
    return {
        node: (shares[split.children] / copies[split.children]).tolist()
        for node, split in runs.items()
    }
