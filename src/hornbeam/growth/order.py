"""Grows every open node of a large tree: the crown, and then the subtrees under it."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from hornbeam.growth.assembly import Piece
from hornbeam.growth.crew import Job, finish_all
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


def grow_everywhere(crown: Crown, root: Ready, sort: Sorter, finished: Finished) -> Piece:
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
    return crown.finish()
