"""Finding each row's leaf in ONNX."""

from collections.abc import Mapping

import numpy as np
from onnx import TensorProto

from hornbeam.export.onnx_graph import Cells, Graph
from hornbeam.export.onnx_loop import Stations, walked
from hornbeam.tree.conditions import Condition, Interval, Levels
from hornbeam.tree.structure import Tree

_AT_MOST, _MEMBER = 0, 6
_DEEPEST = 1000
"""ONNX Runtime loads the tree operator by recursion, and crashes when its stack runs out."""


def leaf_ids(graph: Graph, cells: Cells, tree: Tree, conditions: Mapping[int, Condition]) -> str:
    """Each row's leaf: from the tree operator, or from a loop if the tree is too deep for it."""
    # ONNX Runtime makes a level of each category in a set.
    levels = np.zeros(tree.node_count, np.intp)
    for child, condition in conditions.items():
        levels[tree.parent[child]] += len(condition.codes) if isinstance(condition, Levels) else 1
    if tree.sum_down(levels).max() > _DEEPEST:
        ids = np.arange(tree.node_count, dtype=np.float64)[:, None]
        found = walked(graph, cells, Stations(tree, conditions, spread=False), ids)
    else:
        found = _tree_operator(graph, cells, tree, conditions)
    return graph("Cast", graph("Squeeze", found, [1]), to=TensorProto.INT64)


def _yes_no_tests(tree: Tree, conditions: Mapping[int, Condition]) -> list[tuple[int, int]]:
    """Each split as tests in turn: the child whose condition is tested, and where to go if not.

    That is a node, or minus the next child to test. The branch that takes the rest goes untested.
    """
    tests: list[tuple[int, int]] = []
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        children = tree.children(node).tolist()
        if isinstance(conditions[children[0]], Levels):
            children.sort(key=lambda child: conditions[child].missing)
        *asked, last = children
        tests += zip(asked, [*(-child for child in asked[1:]), last], strict=True)
    return tests


def _tree_operator(
    graph: Graph, cells: Cells, tree: Tree, conditions: Mapping[int, Condition]
) -> str:
    tests = _yes_no_tests(tree, conditions)
    position = {leaf: at for at, leaf in enumerate(tree.leaves.tolist())}
    for at, (child, _) in enumerate(tests):
        position[-child] = at
        position.setdefault(int(tree.parent[child]), at)
    asked = [conditions[child] for child, _ in tests]
    sets = [sorted(c.codes) or [-1] for c in asked if isinstance(c, Levels)]
    members = np.array([code for codes in sets for code in (*codes, np.nan)], np.float64)
    return graph(
        "TreeEnsemble",
        cells.name,
        n_targets=1,
        tree_roots=[0],
        nodes_featureids=cells.slots[[condition.feature for condition in asked]].tolist(),
        nodes_modes=np.array([_MEMBER if isinstance(c, Levels) else _AT_MOST for c in asked], "u1"),
        nodes_splits=np.array([_bound(condition) for condition in asked]),
        nodes_missing_value_tracks_true=[int(condition.missing) for condition in asked],
        nodes_truenodeids=[position[yes] for yes, _ in tests],
        nodes_trueleafs=[int(tree.is_leaf[yes]) for yes, _ in tests],
        nodes_falsenodeids=[position[no] for _, no in tests],
        nodes_falseleafs=[int(no > 0 and tree.is_leaf[no]) for _, no in tests],
        membership_values=members if sets else None,
        leaf_targetids=[0] * tree.n_leaves,
        leaf_weights=tree.leaves.astype(np.float64),
    )


def _bound(condition: Condition) -> float:
    return condition.high.at if isinstance(condition, Interval) and condition.high else np.inf
