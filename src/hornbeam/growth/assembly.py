"""Joins the pieces that threads and phases grew into one tree."""

from itertools import accumulate
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.plan import Plan
from hornbeam.kernels.preorder import Finished, number_piece, write_piece
from hornbeam.kernels.records import NONE
from hornbeam.kernels.routing import LevelTable
from hornbeam.threads import Team
from hornbeam.tree.structure import AT_A_LEAF, NO_NODE, Tree, offsets, ranges

_WORTH_THREADS = 4000
"""Nodes."""


class Piece:
    """Some nodes of a tree. The first is the piece's root; others may continue in other pieces."""

    nodes: Array
    summaries: Floats
    levels: LevelTable

    def __init__(self) -> None:
        self.continued: dict[int, Piece] = {}

    def fill(self, nodes: Array, summaries: Floats, levels: LevelTable) -> None:
        self.nodes, self.summaries, self.levels = nodes, summaries, levels

    def under(self, index: int) -> Piece:
        """A new piece, whose root takes the place of this node."""
        piece = self.continued[index] = Piece()
        return piece

    def keep_only(self, parents: list[int]) -> None:
        """Undo every binary split but these nodes', of which each comes after its own parent."""
        children = self.nodes["first_child"][parents, None] + [0, 1]
        kept, places = np.append(0, children), np.full(len(self.nodes), NONE)
        places[kept] = np.arange(len(kept))
        self.nodes, self.summaries = self.nodes[kept], self.summaries[kept]
        self.nodes["first_child"] = NONE
        self.nodes["first_child"][places[parents]] = places[children[:, 0]]
        self.continued = {
            int(places[index]): piece
            for index, piece in self.continued.items()
            if places[index] != NONE
        }


def _room_for(plan: Plan, count: int) -> Finished:
    return Finished(
        np.empty(count, np.intp),
        np.empty(count, np.intp),
        np.empty(count),
        np.empty((count, 2)),
        np.empty(count, np.int32),
        np.empty(count, np.bool_),
        np.empty(count, np.bool_),
        np.empty(count, np.intp),
        np.empty(count),
        np.empty(count),
        np.empty((count, plan.summary_width)),
        np.zeros((count if plan.level_room else 0, 2), np.intp),
        np.empty((count if any(plan.settings.monotone) else 0, 2)),
    )


def _write(plan: Plan, pieces: list[Piece], team: Team) -> Finished:
    """`pieces` has each before those that continue it."""
    sizes: dict[Piece, int] = {}
    for piece in reversed(pieces):
        sizes[piece] = len(piece.nodes) + sum(
            sizes[below] - 1 for below in piece.continued.values()
        )
    out = _room_for(plan, sizes[pieces[0]])
    team = team if len(out.parent) > _WORTH_THREADS else Team(1)
    starts = accumulate((len(piece.levels.code) for piece in pieces), initial=0)

    def number(piece: Piece) -> Ints:
        numbers, continued = np.empty((3, len(piece.nodes)), np.intp), list(piece.continued)
        numbers[0] = 1
        numbers[0, continued] = [sizes[below] for below in piece.continued.values()]
        number_piece(piece.nodes, *numbers)
        numbers[0, continued] = 0  # Their own pieces write them.
        return numbers

    def write(job: tuple[Piece, Ints, int]) -> None:
        piece, numbers, first_level = job
        write_piece(piece.nodes, piece.summaries, numbers, root_ids[piece], first_level, out)

    jobs = list(zip(pieces, team.map(number, pieces), starts, strict=False))
    root_ids = {pieces[0]: 0}
    for piece, (_, _, places), _ in jobs:
        for index, below in piece.continued.items():
            root_ids[below] = root_ids[piece] + int(places[index])
    out.parent[0] = NO_NODE
    team.map(write, jobs)
    return out


def _level_table(pieces: list[Piece], out: Finished) -> dict[str, Any]:
    if not len(out.listed):
        none = np.empty(0, np.int32)
        return {
            "level_start": np.zeros(len(out.parent) + 1, np.intp),
            "level_code": none,
            "level_branch": none,
        }
    listed = ranges(*out.listed.T)
    return {
        "level_start": offsets(out.listed[:, 1]),
        "level_code": np.concatenate([piece.levels.code for piece in pieces])[listed],
        "level_branch": np.concatenate([piece.levels.branch for piece in pieces])[listed],
    }


def _values(plan: Plan, out: Finished, summaries: Floats) -> Floats:
    """What each node predicts."""
    values = summaries
    if plan.multiway:  # A branch that no row took predicts as its parent.
        values = summaries[np.where(out.n_rows, np.arange(len(values)), out.parent)]
    if plan.n_classes:
        values = values / np.einsum("nok->no", values)[:, :, None]
    if len(out.bounds):
        values[:, 0, -1] = values[:, 0, -1].clip(*out.bounds.T)
        if plan.max_classes == 2:
            values[:, 0, 0] = 1 - values[:, 0, 1]
    return values


def assemble(plan: Plan, top: Piece, team: Team) -> Tree:
    pieces = [top]
    for piece in pieces:
        pieces += piece.continued.values()
    out = _write(plan, pieces, team)
    summaries = out.summaries.reshape(len(out.parent), plan.n_outputs, -1)
    value, counts = (
        _values(plan, out, summaries),
        summaries if plan.n_classes else summaries[:, :, :0],
    )
    if plan.weighting.scale != 1:
        for weights in (out.weight, counts):
            weights *= plan.weighting.scale
    return Tree(
        parent=out.parent,
        **{name: getattr(out, name) for name in AT_A_LEAF},
        **_level_table(pieces, out),
        n_node_samples=out.n_rows,
        weighted_n_node_samples=out.weight,
        impurity=out.impurity,
        counts=counts,
        value=value,
        n_features=plan.n_features,
        n_classes=plan.n_classes or (1,) * plan.n_outputs,
        spreads_missing=plan.multiway,
    )
