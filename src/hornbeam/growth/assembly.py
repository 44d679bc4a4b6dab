"""Joins the pieces that threads and phases grew into one tree."""

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.plan import Plan
from hornbeam.kernels.frontier import preorder
from hornbeam.kernels.records import NONE
from hornbeam.kernels.routing import LevelTable
from hornbeam.tree.structure import AT_A_LEAF, Tree, offsets, ranges


class Piece:
    """Some nodes of a tree. The first is the piece's root; others may continue in other pieces."""

    nodes: Array
    summaries: Floats
    levels: LevelTable

    def __init__(self) -> None:
        self.continued: dict[int, Piece] = {}

    def fill(self, nodes: Array, summaries: Floats, levels: LevelTable) -> None:
        self.nodes, self.summaries, self.levels = nodes, summaries, levels

    def under(self, index: int) -> "Piece":
        """A new piece, whose root takes the place of this node."""
        piece = self.continued[index] = Piece()
        return piece


def _joined(top: Piece) -> tuple[Array, Floats, LevelTable]:
    if not top.continued:
        return top.nodes, top.summaries, top.levels
    pieces, places, first_node, first_level = [top], [0], [0], [0]
    for number, piece in enumerate(pieces):
        places += [first_node[number] + index for index in piece.continued]
        pieces += piece.continued.values()
        first_node.append(first_node[number] + len(piece.nodes))
        first_level.append(first_level[number] + len(piece.levels.code))
    # As bytes, because NumPy joins records field by field.
    nodes = np.concatenate([piece.nodes.view(np.uint8) for piece in pieces]).view(top.nodes.dtype)
    summaries = np.concatenate([piece.summaries for piece in pieces])
    sizes, first_child = np.diff(first_node), nodes["first_child"]
    first_child += np.repeat(first_node[:-1], sizes) * (first_child != NONE)
    nodes["level_start"] += np.repeat(first_level[:-1], sizes)
    nodes[places], summaries[places] = nodes[first_node[:-1]], summaries[first_node[:-1]]
    tables = zip(*(piece.levels for piece in pieces), strict=True)
    return nodes, summaries, LevelTable(*map(np.concatenate, tables))


def _values(plan: Plan, nodes: Array, summaries: Floats, parent: Ints) -> Floats:
    """What each node predicts."""
    values = summaries
    if plan.n_classes:
        # A branch that no row took predicts as its parent.
        source = np.where(nodes["n_rows"], np.arange(len(nodes)), parent)
        counts = summaries[source] if plan.multiway else summaries
        values = counts / np.einsum("nok->no", counts)[:, :, None]
    if any(plan.settings.monotone):
        values[:, 0, -1] = values[:, 0, -1].clip(nodes["low"], nodes["high"])
        if plan.max_classes == 2:
            values[:, 0, 0] = 1 - values[:, 0, 1]
    return values


def assemble(plan: Plan, top: Piece) -> Tree:
    nodes, summaries, levels = _joined(top)
    order, parent = np.empty((2, len(nodes)), np.intp)
    count = preorder(nodes, order, parent, np.empty((len(nodes), 2), np.intp))
    nodes, parent = nodes.take(order[:count]), parent[:count]
    summaries = summaries.take(order[:count], 0).reshape(count, plan.n_outputs, -1)
    leaf, scale = nodes["first_child"] == NONE, plan.weighting.scale
    gap = np.empty((count, 2))
    gap[:, 0], gap[:, 1] = nodes["below"], nodes["above"]
    splits = {name: gap if name == "gap" else nodes[name].copy() for name in AT_A_LEAF}
    for name, blank in AT_A_LEAF.items():
        splits[name][leaf] = blank
    n_listed = nodes["n_listed"] * ~leaf
    listed = ranges(nodes["level_start"], n_listed) if len(levels.code) else slice(0)
    return Tree(
        parent=parent,
        **splits,
        level_start=offsets(n_listed),
        level_code=levels.code[listed],
        level_branch=levels.branch[listed],
        n_node_samples=nodes["n_rows"].copy(),
        weighted_n_node_samples=nodes["weight"] * scale,
        impurity=nodes["impurity"].copy(),
        counts=summaries * scale if plan.n_classes else summaries[:, :, :0],
        value=_values(plan, nodes, summaries, parent),
        n_features=plan.n_features,
        n_classes=plan.n_classes or (1,) * plan.n_outputs,
        spreads_missing=plan.multiway,
    )
