"""The two orders of growth: every open node, or the best split next."""

import heapq
import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

from hornbeam.growth.crew import STEP, finish_all
from hornbeam.growth.crown import Crown
from hornbeam.growth.large_node import LargeNode
from hornbeam.growth.workspace import Workspace

Sorter = Callable[[LargeNode], Workspace]
Finished = Callable[[float], None]


def grow_everywhere(crown: Crown, ready: list[LargeNode], sort: Sorter, finished: Finished) -> None:
    """Grow the crown level by level, then its small nodes on all threads."""
    while ready:
        parents, ready = ready, crown.divide(ready)
        children = (child for parent in parents for child in parent.children)
        finished(sum(child.node["n_rows"] for child in children if not child.is_open))
    by_size = sorted(crown.small, key=lambda node: node.node["n_rows"])
    finish_all([partial(sort, node) for node in by_size], crown.team, finished)


def grow_best_first(crown: Crown, ready: list[LargeNode], sort: Sorter, finished: Finished) -> None:
    """Spend the allowance of leaves on the best split anywhere: in the crown or in a workspace."""
    most = crown.plan.settings.max_leaves - 1
    leaves_left, arrival = most, itertools.count()
    heap: list[tuple[float, int, int, LargeNode | Workspace]] = []

    def enqueue(item: LargeNode | Workspace) -> None:
        node = item.node if isinstance(item, LargeNode) else item.next_node
        if node is not None:
            heapq.heappush(heap, (-node["priority"], -int(node["path"]), next(arrival), item))

    def examined(node: LargeNode) -> Workspace:
        workspace = sort(node)
        workspace.step(1)
        return workspace

    for node in ready:
        enqueue(node)
    while heap:
        item, before = heapq.heappop(heap)[-1], leaves_left
        if isinstance(item, Workspace):
            priority, path = heap[0][:2] if heap and leaves_left else (np.inf, 0)
            state = item.state
            state["rival_priority"], state["rival_path"] = -priority, -path
            state["leaves_left"] = leaves_left
            item.step(STEP)
            leaves_left = int(state["leaves_left"])
            enqueue(item)
        elif leaves_left:
            leaves_left -= 1
            for child in crown.divide([item], search=leaves_left > 0):
                enqueue(child)
            for workspace in crown.team.map(examined, crown.small):
                enqueue(workspace)
            crown.small.clear()
        finished((before - leaves_left) / most * crown.plan.n_rows)
