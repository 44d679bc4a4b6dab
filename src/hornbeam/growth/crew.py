"""Shares subtrees out among threads. Each works in short steps, so that Ctrl-C is prompt."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from hornbeam.growth.workspace import Workspace
from hornbeam.threads import Team

Job = Callable[[], Workspace]

STEP = 1 << 22
"""Cells in one call of the kernel: some hundredths of a second."""
_SHORT_STEP = 1 << 18
_WORTH_A_THREAD = 1 << 13


class _Crew:
    def __init__(self, jobs: list[Job], size: int, finished: Callable[[float], None]) -> None:
        self.jobs, self.size, self.finished = jobs, size, finished
        self.busy, self.stopped = 0, False
        self.changed = threading.Condition()

    def work(self, _: object) -> None:
        try:
            while job := self._claim():
                self._finish(job())
                with self.changed:
                    self.busy -= 1
                    self.changed.notify_all()
        finally:  # All is done, or this thread failed or was interrupted.
            with self.changed:
                self.stopped = True
                self.changed.notify_all()

    def _claim(self) -> Job | None:
        with self.changed:
            self.changed.wait_for(lambda: self.jobs or self.stopped or not self.busy)
            if self.stopped or not self.jobs:
                return None
            self.busy += 1
            return self.jobs.pop()

    def _finish(self, workspace: Workspace) -> None:
        short_step = _SHORT_STEP
        while workspace.state["n_waiting"] and not self.stopped:
            others_may_idle = self.size > 1 and self.busy + len(self.jobs) <= self.size
            self.finished(workspace.step(short_step if others_may_idle else STEP))
            if self.busy + len(self.jobs) < self.size:
                # A chain of lopsided splits sheds nothing worth giving, so it is asked less often.
                gave = self._offer(workspace.give_away(_WORTH_A_THREAD))
                short_step = _SHORT_STEP if gave else min(short_step * 5 // 4, STEP)

    def _offer(self, job: Job | None) -> bool:
        if job:
            with self.changed:
                self.jobs.append(job)
                self.changed.notify()
        return bool(job)


def finish_all(jobs: list[Job], team: Team, finished: Callable[[float], None]) -> None:
    """Grow every job's subtree, last job first. `finished` hears of rows that reach a leaf."""
    if jobs:
        team.map(_Crew(jobs, team.size, finished).work, range(team.size))


def finish_one(workspace: Workspace, team: Team, finished: Callable[[float], None]) -> None:
    """Grow a workspace of any size.

    A step is at least one node, which can take seconds in a huge table. There the calling thread
    only waits, so that it hears Ctrl-C, and leaves the others to end their steps unwatched.
    """
    if workspace.work_at(0) <= STEP:
        finish_all([lambda: workspace], team, finished)
        return
    crew, pool = _Crew([lambda: workspace], team.size, finished), ThreadPoolExecutor(team.size)
    try:
        for worker in [pool.submit(crew.work, None) for _ in range(team.size)]:
            worker.result()
    finally:
        crew.stopped = True
        pool.shutdown(wait=False)
