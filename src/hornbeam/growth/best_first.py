"""Spends an allowance of leaves on the best split anywhere: in the crown or in a workspace.

Splits join the tree one at a time. They are carried out ahead of that, many at once and on all
threads, and those that never join are dropped at the end.
"""

import heapq
import itertools
from collections import defaultdict
from typing import NamedTuple

from hornbeam.arrays import Array
from hornbeam.growth.assembly import Piece
from hornbeam.growth.crew import STEP
from hornbeam.growth.crown import Crown, Ready
from hornbeam.growth.order import Finished, Sorter
from hornbeam.growth.workspace import Workspace
from hornbeam.kernels.records import NONE, OPEN
from hornbeam.threads import Team, slices

Holder = Ready | Workspace


class _Offer(NamedTuple):
    """A leaf of the tree that has a split. The best sorts first."""

    minus_priority: float
    minus_path: int
    arrival: int
    node: int
    holder: Holder


class _Contest:
    def __init__(self, crown: Crown, sort: Sorter) -> None:
        self.crown, self.sort = crown, sort
        self.leaves_left = crown.plan.settings.max_leaves - 1
        self.offers, self.arrivals = list[_Offer](), itertools.count()
        self.ahead: dict[int, tuple[int, Holder]] = {}
        """Where each child of a large node continues, until that node's split joins the tree."""
        self.joined: defaultdict[Piece, list[int]] = defaultdict(list)

    def _nodes(self, holder: Holder) -> Array:
        return self.crown.top.nodes if isinstance(holder, Ready) else holder.grown.nodes

    def offer(self, index: int, holder: Holder) -> None:
        node = self._nodes(holder)[index]
        if node["stop"] == OPEN:
            rank = -float(node["priority"]), -int(node["path"]), next(self.arrivals)
            heapq.heappush(self.offers, _Offer(*rank, index, holder))

    def take_best(self) -> None:
        *_, index, holder = self.offers[0]
        if self._nodes(holder)[index]["first_child"] == NONE:
            self._work_ahead()
        heapq.heappop(self.offers)
        self.leaves_left -= 1
        self.joined[self.crown.piece if isinstance(holder, Ready) else holder.piece].append(index)
        first = int(self._nodes(holder)[index]["first_child"])
        for child in (first, first + 1):
            if isinstance(holder, Workspace):
                self.offer(child, holder)
            elif child in self.ahead:
                self.offer(*self.ahead.pop(child))

    def _work_ahead(self) -> None:
        """Carry out the splits that are likely to join. Which ones is the same on any threads."""
        self.offers.sort()
        likely = self.offers[: 1 + min(self.leaves_left // 4, len(self.offers) // 2)]
        least = max(-likely[-1].minus_priority, -likely[0].minus_priority / 4)
        waiting = [
            holder
            for minus_priority, _, _, index, holder in likely
            if -minus_priority >= least and self._nodes(holder)[index]["first_child"] == NONE
        ]
        self._divide([holder for holder in waiting if isinstance(holder, Ready)])
        self._grow({holder for holder in waiting if isinstance(holder, Workspace)}, least)

    def _divide(self, parents: list[Ready]) -> None:
        crown = self.crown
        for batch in slices(len(parents), crown.batch_size):
            ready = crown.divide(Ready.joined(parents[batch]), search=self.leaves_left > 1)
            for place, node in enumerate(ready.nodes.tolist()):
                self.ahead[node] = node, ready.part(slice(place, place + 1))
        workspaces = crown.team.map(self._examined, crown.small)
        self.ahead |= {node: (0, each) for node, each in zip(crown.small, workspaces, strict=True)}
        crown.small.clear()

    def _examined(self, node: int) -> Workspace:
        workspace = self.sort(node, self.crown.team if len(self.crown.small) == 1 else Team(1))
        workspace.step(1)
        return workspace

    def _grow(self, workspaces: set[Workspace], least: float) -> None:
        for workspace in workspaces:
            workspace.state["least_priority"] = least
            workspace.state["leaves_left"] = self.leaves_left
        while busy := [each for each in workspaces if each.next_priority >= least]:
            self.crown.team.map(lambda workspace: workspace.step(STEP), busy)

    def finish(self) -> Piece:
        self.leaves_left = 0
        self._grow({holder for *_, holder in self.offers if isinstance(holder, Workspace)}, 0.0)
        top = self.crown.finish()
        top.keep_only(self.joined[top])
        for piece in top.continued.values():
            piece.keep_only(self.joined[piece])
        return top


def grow_best_first(crown: Crown, root: Ready, sort: Sorter, finished: Finished) -> Piece:
    contest = _Contest(crown, sort)
    share = crown.plan.n_rows / max(contest.leaves_left, 1)
    if len(root.nodes):
        contest.offer(0, root)
    while contest.offers and contest.leaves_left:
        contest.take_best()
        finished(share)
    return contest.finish()
