"""A subtree growing from sorted lists, with all the memory that its kernel needs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.growth.assembly import Piece
from hornbeam.growth.binning import binned
from hornbeam.growth.marking import marked, no_marks
from hornbeam.growth.multiway_limits import check_room
from hornbeam.growth.plan import Plan, new_level_table
from hornbeam.growth.settings import UNLIMITED, Sample
from hornbeam.growth.sorted_lists import sorted_lists
from hornbeam.growth.styles import Source, new_style
from hornbeam.kernels.bins import N_CODES
from hornbeam.kernels.frontier import Grown, advance
from hornbeam.kernels.lists import Lists
from hornbeam.kernels.records import ABSOLUTE_ERROR, MEMBER, NODE, NONE, STATE, Record, record_maker
from hornbeam.kernels.routing import LevelTable
from hornbeam.threads import Team

_START = record_maker(STATE, n_nodes=1, n_waiting=1, in_hand=NONE, leaves_left=UNLIMITED)
_FEW_ROWS, _FEW_NODES = 256, 1 << 15
_MOST_ROOM = 1 << 24
"""Bytes of nodes to begin with. Pages that are never written cost nothing."""


def _as_bytes(array: Array) -> Array:
    """NumPy copies records field by field, and bytes at once."""
    return array.view(np.uint8)


def longer(array: Array, need: int, axis: int = 0) -> Array:
    """The array itself if it is long enough; else a copy with room to spare."""
    if need <= array.shape[axis]:
        return array
    shape = list(array.shape)
    shape[axis] = 2 * need
    copy = np.zeros(shape, array.dtype)
    _as_bytes(copy)[tuple(map(slice, _as_bytes(array).shape))] = _as_bytes(array)
    return copy


class Workspace:
    """Grows the subtree under one node. Its `piece` stands in for that node once it is done."""

    def __init__(
        self, plan: Plan, root: Array, lists: Lists, n_entries: int, source: Source, piece: Piece
    ) -> None:
        n_rows = lists.members.shape[1]
        self.plan, self.lists, self.source, self.piece = plan, lists, source, piece
        self.measure, self.rows = plan.new_measure(n_rows), plan.new_rows(n_rows)
        self.groups = plan.new_groups(n_rows, N_CODES if source.bins else 0)
        self.style = new_style(plan, source, n_rows)
        most_nodes = min(2 * n_rows, 2 << min(plan.settings.max_depth, 20))
        room = min(most_nodes, max(_MOST_ROOM // (NODE.itemsize + 8 * plan.summary_width), 4))
        self.state = _START()[0]
        self.state["row_top"], self.state["entry_top"] = n_rows, lists.entries.shape[1]
        n_drawn = plan.settings.max_features * plan.on_demand
        self.state["work_per_row"] = 4 + len(plan.few_valued) // 4 + 4 * n_drawn
        self.grown = Grown(
            self.state,
            np.empty(room, NODE),
            (np.zeros if plan.multiway else np.empty)((room, plan.summary_width)),
            new_level_table(4 * len(self.groups.chosen.code)),
            np.empty(room, np.int64),
            np.empty(n_rows, np.int64),
        )
        self.grown.nodes[:1], self.grown.waiting[0] = root, 0
        node = self.root
        node["n_rows"], node["n_entries"] = n_rows, n_entries
        node["priority"] = np.inf
        node["side"] = node["row_start"] = node["entry_start"] = 0

    @classmethod
    def of_rows(
        cls, plan: Plan, sample: Sample, rows: Ints, root: Array, piece: Piece, team: Team
    ) -> Workspace:
        columns, features = sample.columns, plan.features.copy()
        rows = rows.astype(np.uint32, copy=False)
        if plan.criterion == ABSOLUTE_ERROR:  # Children keep this order, so no node has to sort.
            rows = rows[np.argsort(sample.targets[0, rows], kind="stable")]
        whole = plan.is_small or plan.multiway or plan.on_demand or columns.is_sparse
        omits = len(rows) > _FEW_ROWS and not whole
        marks = marked(columns.cells, rows, team) if omits else no_marks(len(features))
        bins = binned(plan, columns, rows, features, marks, team) if len(plan.few_valued) else None
        columns.check(team)
        lists = sorted_lists(plan, sample, rows, features, marks, team)
        return cls(plan, root, lists, lists.entries.shape[1], Source(columns, rows, bins), piece)

    def work_at(self, nodes: Ints | int) -> Ints:
        """About what it takes to examine and divide each of these nodes, in cells."""
        n_entries, n_rows = (self.grown.nodes[field][nodes] for field in ("n_entries", "n_rows"))
        work: Ints = n_entries + n_rows * self.state["work_per_row"]
        return work

    @property
    def root(self) -> Record:
        return self.grown.nodes[0]

    @property
    def next_priority(self) -> float:
        """That of the node that best-first growth takes next."""
        waits = self.state["n_waiting"]
        return float(self.grown.nodes[self.grown.waiting[0]]["priority"]) if waits else -np.inf

    def step(self, work: int) -> float:
        """Grow for about `work` cells. Gives the number of rows that came to rest in leaves."""
        state = self.state
        state["work"], state["finished_rows"] = work, 0
        advance(self.style, self.measure, self.rows, self.groups, self.lists, self.grown)
        if state["n_waiting"]:
            self._make_room()
        else:
            grown, n_nodes = self.grown, state["n_nodes"]
            levels = LevelTable(*(array[: state["n_listed"]] for array in grown.levels))
            nodes, summaries = grown.nodes[:n_nodes], grown.summaries[:n_nodes]
            if 2 * n_nodes < min(len(grown.nodes), _FEW_NODES):  # Free the room.
                nodes, summaries = _as_bytes(nodes).copy().view(NODE), summaries.copy()
            self.piece.fill(nodes, summaries, levels)
        return float(state["finished_rows"])

    def _make_room(self) -> None:
        state, grown, lists = self.state, self.grown, self.lists
        if self.plan.multiway:
            check_room(self.plan, state)
        self.grown = grown._replace(
            nodes=longer(grown.nodes, state["need_nodes"]),
            summaries=longer(grown.summaries, state["need_nodes"]),
            waiting=longer(grown.waiting, state["need_nodes"]),
            levels=LevelTable(*(longer(array, state["need_listed"]) for array in grown.levels)),
        )
        self.lists = lists._replace(
            members=longer(lists.members, state["need_rows"], axis=1),
            entries=longer(lists.entries, state["need_entries"], axis=1),
        )

    def give_away(self, least_work: int) -> Callable[[], Workspace] | None:
        """Part with the largest node that waits behind the next, if it is worth a new workspace."""
        nodes, lists = self.grown.nodes, self.lists
        waiting = self.grown.waiting[: self.state["n_waiting"]]
        levels_left = self.plan.settings.max_depth - nodes["depth"][waiting]
        sizes = self.work_at(waiting) * np.minimum(levels_left, 10) ** 2 // 100
        if len(waiting) < 2 or min(most := sizes[:-1].max(), sizes.sum() - most) < least_work:
            return None
        index = int(waiting[sizes[:-1].argmax()])
        node = nodes[index]
        side, n_rows, n_entries = node["side"], node["n_rows"], node["n_entries"]
        members = np.empty((2, n_rows), MEMBER)
        _as_bytes(members[0])[:] = _as_bytes(lists.members[side, node["row_start"] :][:n_rows])
        entries = np.empty((2, members[0]["n_entries"].sum()), np.int64)
        entries[0, :n_entries] = lists.entries[side, node["entry_start"] :][:n_entries]
        waiting[:-1] = waiting[waiting != index]
        self.state["n_waiting"] -= 1
        moved, piece = lists._replace(members=members, entries=entries), self.piece.under(index)
        root = _as_bytes(nodes[index : index + 1]).copy().view(NODE)
        return partial(Workspace, self.plan, root, moved, n_entries, self.source, piece)
