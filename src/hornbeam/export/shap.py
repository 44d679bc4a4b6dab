"""The tree as the dictionary that `shap.TreeExplainer` takes.

SHAP knows only `x <= threshold`. So a category split becomes thresholds between runs of categories
that take the same branch, and a branch with several runs is copied. The copies divide its weight,
which leaves every SHAP value as it would be.
"""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array, Floats
from hornbeam.errors import HornbeamError
from hornbeam.export.inputs import as_numbers, by_code
from hornbeam.export.shap_runs import Numbering, Runs
from hornbeam.tree.columns import Columns
from hornbeam.tree.conditions import edge_conditions
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree

_MOST_ADDED_NODES = 1_000_000
_EMPTY = 1e-15
"""The weight of a leaf that no row reached, as a share of its parent's: SHAP refuses none."""


def to_shap(model: Model, complete_rows: bool = False) -> dict[str, Any]:
    """The outputs are each class's probability, or each number, of one target after another."""
    tree, conditions = model.tree, edge_conditions(model.tree)
    met_blanks = any(condition.saw_missing for condition in conditions.values())
    if tree.spreads_missing and met_blanks and not complete_rows:
        raise HornbeamError(
            "This tree spreads a row with a blank over several leaves, which SHAP cannot do. "
            "Pass complete_rows=True to explain only rows without blanks, or fit CART."
        )
    numbering = Numbering(model, conditions)
    runs = {node: numbering.runs(node) for node in np.flatnonzero(~tree.is_leaf).tolist()}
    _check_size(tree, runs)
    return {
        "trees": [_arrays(tree, _nodes(tree, runs))],
        "input_dtype": np.float64,
        "internal_dtype": np.float64,
        "tree_output": "probability" if model.is_classifier else "raw_value",
        "base_offset": 0.0,
    }


def shap_input(model: Model, columns: Columns) -> Floats:
    """The table as the matrix of doubles that the exported tree compares."""
    numbers = Numbering(model, edge_conditions(model.tree)).numbers
    return np.column_stack(
        [
            by_code(columns.column(at), numbers[at], np.nan)
            if at in numbers
            else as_numbers(columns, at)
            for at in range(len(columns.features))
        ]
    )


def _check_size(tree: Tree, runs: dict[int, Runs]) -> None:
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


def _nodes(tree: Tree, runs: dict[int, Runs]) -> list[_Node]:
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


def _run_shares(tree: Tree, runs: dict[int, Runs]) -> dict[int, list[float]]:
    """Each run's share of its split's weight."""
    shares = np.maximum(tree.branch_share, _EMPTY)
    copies = np.bincount([0, *(child for split in runs.values() for child in split.children)])
    return {
        node: (shares[split.children] / copies[split.children]).tolist()
        for node, split in runs.items()
    }
