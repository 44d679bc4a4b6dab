"""Walking a tree in an ONNX loop, for the trees that ONNX's tree operator cannot take.

The loop carries parts of rows, each with a weight, down one level per round. Work and memory grow
with the leaves that rows really reach.
"""

from collections.abc import Mapping

import numpy as np
from onnx import GraphProto, helper

from hornbeam.arrays import Array, Floats
from hornbeam.data.limits import MAX_CATEGORIES
from hornbeam.export.onnx_graph import Cells, Graph, declared
from hornbeam.tree.conditions import Condition, Levels
from hornbeam.tree.structure import Tree


class Stations:
    """Where a part of a row can be, and where it goes next.

    Station i is node i. Station `nodes + i` lies on the way to node i for a blank that is spread:
    it takes that branch's share, and passes a copy of the part to the next branch's station.
    """

    def __init__(self, tree: Tree, conditions: Mapping[int, Condition], spread: bool) -> None:
        n = tree.node_count
        onward = np.tile(np.arange(n, dtype=np.int64), 2)
        self.low, self.high, self.blank = onward.copy(), onward.copy(), onward
        self.feature, self.copy_to = np.zeros(2 * n, np.int64), np.full(2 * n, -1, np.int64)
        self.threshold, self.first_key = np.full(2 * n, np.inf), np.full(2 * n, np.nan)
        self.share = np.concatenate([np.ones(n), tree.branch_share])
        self.is_leaf = np.concatenate([tree.is_leaf, np.zeros(n, np.bool_)])
        self.by_key = {-1.0: -1}
        """The next station, under a category's code plus its split's `first_key`."""
        for node in np.flatnonzero(~tree.is_leaf).tolist():
            children = tree.children(node)
            default = next(child for child in children.tolist() if conditions[child].missing)
            self.low[node] = self.blank[node] = n + children[0] if spread else default
            self.copy_to[n + children[:-1]] = n + children[1:]
            for child in children.tolist():
                self._route(node, child, conditions[child])

    def _route(self, node: int, child: int, condition: Condition) -> None:
        self.feature[node] = condition.feature
        if isinstance(condition, Levels):
            self.first_key[node] = first = float(node * MAX_CATEGORIES)
            self.by_key |= {first + code: child for code in condition.codes}
        elif condition.low:
            self.threshold[node], self.high[node] = condition.low.at, child
        elif condition.known:
            self.low[node] = child


def walked(graph: Graph, cells: Cells, stations: Stations, values: Floats) -> str:
    """For each row, the nodes' rows of `values`, weighted by how much of it ends at each."""
    length = graph("Shape", cells.name, end=1)
    shape = graph("Concat", length, [values.shape[1]], axis=0)
    start = [
        graph("Range", 0, graph("Squeeze", length), 1),
        graph("ConstantOfShape", length, value=np.zeros(1, np.int64)),
        graph("ConstantOfShape", length, value=np.ones(1)),
        graph("ConstantOfShape", shape, value=np.zeros(1)),
    ]
    body = _round(Graph(graph.names), cells, stations, values)
    finish = [next(graph.names) for _ in start]
    return graph.add("Loop", ["", True, *start], finish, body=body)[-1]


def _round(graph: Graph, cells: Cells, stations: Stations, values: Floats) -> GraphProto:
    """Move every part on by one station, and add those that reach a leaf to their rows' totals."""
    count, going, row, at, weight, totals = (next(graph.names) for _ in range(6))
    copy_to = graph("Gather", stations.copy_to, at)
    copied = graph("GreaterOrEqual", copy_to, 0)
    lighter = graph("Mul", weight, graph("Gather", stations.share, at))
    moved = (row, _next_station(graph, cells, stations, row, at), lighter)
    parts = [
        graph("Concat", part, graph("Compress", copy, copied, axis=0), axis=0)
        for part, copy in zip(moved, (row, copy_to, weight), strict=True)
    ]
    arrived = graph("Gather", stations.is_leaf, parts[1])
    owner, leaf, portion = (graph("Compress", part, arrived, axis=0) for part in parts)
    amounts = graph("Mul", graph("Gather", values, leaf), graph("Unsqueeze", portion, [1]))
    places = graph("Expand", graph("Unsqueeze", owner, [1]), graph("Shape", amounts))
    added = graph("ScatterElements", totals, places, amounts, reduction="add")
    remains = graph("Not", arrived)
    left = [graph("Compress", part, remains, axis=0) for part in parts]
    more = graph("Greater", graph("Size", left[0]), 0)
    types, ranks = (np.bool_, np.int64, np.int64, np.float64, np.float64), (0, 1, 1, 1, 2)
    shapes = [[None] * rank for rank in ranks]
    inputs = map(declared, (going, row, at, weight, totals), types, shapes, strict=True)
    outputs = [*map(declared, (more, *left, added), types, shapes, strict=True)]
    counter = declared(count, np.int64, [])
    return helper.make_graph(graph.nodes, "round", [counter, *inputs], outputs, graph.constants)


def _next_station(graph: Graph, cells: Cells, stations: Stations, row: str, at: str) -> str:
    def here(table: Array) -> str:
        return graph("Gather", table, at)

    first_cell = graph("Mul", row, graph("Shape", cells.name, start=1))
    place = graph("Add", first_cell, here(cells.slots[stations.feature]))
    cell = graph("Gather", graph("Reshape", cells.name, [-1]), place)
    below = graph("LessOrEqual", cell, here(stations.threshold))
    by_number = graph("Where", below, here(stations.low), here(stations.high))
    otherwise = graph("Where", graph("IsNaN", cell), here(stations.blank), by_number)
    keys, children = np.array([*stations.by_key]), np.array([*stations.by_key.values()])
    by_level = graph.look_up(graph("Add", here(stations.first_key), cell), keys, children, -1)
    return graph("Where", graph("Less", by_level, 0), otherwise, by_level)
