"""The two orders of growth: every open node, or the best split next."""

import heapq
import itertools
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np

from hornbeam.growth.crew import STEP, Job, finish_all
from hornbeam.growth.crown import Crown, Ready
from hornbeam.growth.workspace import Workspace
from hornbeam.kernels.records import OPEN
from hornbeam.threads import Team, slices

Sorter = Callable[[int, Team], Workspace]
Finished = Callable[[float], None]

_MOST_EARLY_CELLS = 1 << 19
"""A subtree begun early is neither shared nor interrupted."""


def grow_crown(crown: Crown, root: Ready, finished: Finished) -> None:
    """Divide large nodes, a level at a time where their counts fit in memory."""
    pending = [root] if len(root.nodes) else []
    while pending:
        first = crown.n_nodes
        ready = crown.divide(pending.pop())
        batches = [ready.part(part) for part in slices(len(ready.nodes), crown.batch_size)]
        if crown.source.buckets.are_fine:  # Such counts are too large to keep while they wait.
            batches[:-1] = [Ready(batch.nodes, batch.places) for batch in batches[:-1]]
        pending += batches
        children = crown.top.nodes[first : crown.n_nodes]
        finished(children["n_rows"][children["stop"] != OPEN].sum())


def grow_everywhere(crown: Crown, root: Ready, sort: Sorter, finished: Finished) -> None:
    """Grow the crown, then its small nodes on all threads. Idle threads start on them early."""
    team, begun = crown.team, dict[int, Future[None]]()
    most_rows = min(_MOST_EARLY_CELLS // crown.plan.n_features, crown.plan.n_rows // 8)
    unseen = 0

    def begin_small(n_rows: float) -> None:
        nonlocal unseen
        finished(n_rows)
        for node in crown.small[unseen:] if team.size > 1 else ():
            if crown.top.nodes["n_rows"][node] <= most_rows:
                job: Job = partial(sort, node, Team(1))
                begun[node] = team.begin(partial(finish_all, [job], Team(1), finished))
        unseen = len(crown.small)

    grow_crown(crown, root, begin_small)
    left = [node for node in crown.small if node not in begun or begun[node].cancel()]
    by_size = sorted(left, key=crown.top.nodes["n_rows"].__getitem__)
    jobs: list[Job] = [partial(sort, node, Team(1)) for node in by_size]
    sizes = crown.top.nodes["n_rows"][by_size]
    if jobs and sizes[-1] * 3 > sizes.sum() * 2:  # Too large a share for one thread to sort.
        workspace = sort(by_size[-1], team)
        jobs[-1] = lambda: workspace
    finish_all(jobs, team, finished)
    for future in begun.values():
        if not future.cancelled():
            future.result()


def grow_best_first(crown: Crown, root: Ready, sort: Sorter, finished: Finished) -> None:
    """Spend the allowance of leaves on the best split anywhere: in the crown or in a workspace."""
    most = crown.plan.settings.max_leaves - 1
    leaves_left, arrival = most, itertools.count()
    heap: list[tuple[float, int, int, Ready | Workspace]] = []

    def enqueue(item: Ready | Workspace) -> None:
        node = crown.top.nodes[item.nodes[0]] if isinstance(item, Ready) else item.next_node
        if node is not None:
            heapq.heappush(heap, (-node["priority"], -int(node["path"]), next(arrival), item))

    def examined(node: int) -> Workspace:
        workspace = sort(node, Team(1))
        workspace.step(1)
        return workspace

    if len(root.nodes):
        enqueue(root)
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
            ready = crown.divide(item, search=leaves_left > 0)
            for child in map(ready.part, slices(len(ready.nodes), 1)):
                enqueue(child)
            for workspace in crown.team.map(examined, crown.small):
                enqueue(workspace)
            crown.small.clear()
        finished((before - leaves_left) / max(most, 1) * crown.plan.n_rows)
