"""Every path from the root, with its conditions merged per column."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.tree.conditions import Condition, branches, edge_conditions, merged
from hornbeam.tree.structure import Tree, ranges


class Edges(dict[int, Condition]):
    """The condition on the edge into each node, worked out when it is first asked for."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __missing__(self, node: int) -> Condition:
        tree, parent = self._tree, int(self._tree.parent[node])
        self.update(zip(tree.children(parent).tolist(), branches(tree, parent), strict=True))
        return self[node]

    def down_to(self, node: int) -> list[Condition]:
        """The conditions from the root to a node, merged per column."""
        return merged(self[step] for step in self._tree.path(node)[1:])


class Paths:
    """A path's *steps* are its last node on each column, in the order that columns first appear.

    A path has no more steps than the table has columns, however deep it goes.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.edges = edge_conditions(tree)
        self.conditions: dict[int, Condition] = {}
        """Per node but the root: its edge's condition, merged with all above on that column."""
        self.earlier: dict[int, int] = {}
        """Per node: the nearest ancestor whose edge is on the same column, if there is one."""
        self.steps: list[tuple[int, ...]] = [()]
        for node, parent in enumerate(tree.parent[1:].tolist(), start=1):
            self._extend(parent, node)

    def _extend(self, parent: int, node: int) -> None:
        edge = self.edges[node]
        by_column = {self.edges[step].feature: step for step in self.steps[parent]}
        self.conditions[node] = edge
        if earlier := by_column.get(edge.feature):
            self.earlier[node] = earlier
            (self.conditions[node],) = merged([self.conditions[earlier], edge])
        by_column[edge.feature] = node
        self.steps.append(tuple(by_column.values()))

    def moves(self, value: Floats) -> Floats:
        """Per node, how far `value` moved on all the edges that are merged into it."""
        moved: Floats = value - value[np.maximum(self.tree.parent, 0)]
        for node, earlier in self.earlier.items():
            moved[node] += moved[earlier]
        return moved

    def unrolled(self, ends: Ints) -> tuple[Ints, Ints]:
        """The steps to each of `ends`, one path after another, and how many each path has."""
        lengths = np.array([len(steps) for steps in self.steps])
        pool = np.fromiter(chain.from_iterable(self.steps), np.intp)
        return pool[ranges((lengths.cumsum() - lengths)[ends], lengths[ends])], lengths[ends]


def groups(keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct key, and where it stands."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts)[1:], strict=True)
