"""How many threads to use, and running work on them."""

import os
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

from hornbeam.arrays import Ints

_LEAST_SHARE, _MOST_SHARE = 250_000, 5_000_000


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """Resolve `n_jobs`. None means every core, or the share that joblib or Dask gave a worker."""
    if n_jobs is None:
        share = os.environ.get("OMP_NUM_THREADS", "")
        return max(1, min(int(share), _cores())) if share.isdigit() else _cores()
    return n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)


class Team:
    """The calling thread and its helpers. None outlives the `with` block, so `fork` stays safe."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._pool = ThreadPoolExecutor(size - 1) if size > 1 else None

    def __enter__(self) -> Team:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _n_shares(self, nanoseconds: int, per_thread: int = 3) -> int:
        even = min(nanoseconds // _LEAST_SHARE, per_thread * self.size) if self.size > 1 else 1
        return max(even, nanoseconds // _MOST_SHARE, 1)

    def even_shares(self, n_items: int, nanoseconds: int, per_thread: int = 3) -> list[slice]:
        """Items that take about so long each, as runs that are worth a thread, yet not long."""
        return slices(n_items, -(-n_items // self._n_shares(n_items * nanoseconds, per_thread)))

    def shares(self, nanoseconds: Ints) -> list[slice]:
        """`even_shares`, for items that differ."""
        ends = nanoseconds.cumsum()
        count = self._n_shares(int(ends[-1])) if len(ends) > 1 else 1
        if count == 1:
            return slices(len(ends), len(ends))
        cuts = (ends - nanoseconds / 2).searchsorted(
            [ends[-1] * k / count for k in range(1, count)]
        )
        return [slice(*pair) for pair in pairwise(sorted({0, *cuts.tolist(), len(ends)}))]

    def begin(self, work: Callable[[], None]) -> Future[None]:
        """Queue work for a helper, of which there must be one. `map` never waits for it."""
        assert self._pool
        return self._pool.submit(work)

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """`work` on every item, with results in order. After an error no new item is begun."""
        if self._pool is None or len(items) < 2:
            return [work(item) for item in items]
        results: list[Any] = [None] * len(items)
        unclaimed = iter(range(len(items)))

        def claim() -> None:
            try:
                for index in unclaimed:
                    results[index] = work(items[index])
            finally:
                list(unclaimed)

        # A cancelled call waits in a busy helper's queue, where it must not keep `work` alive.
        weak_claim = weakref.proxy(claim)
        helpers: list[Future[None]] = [
            self._pool.submit(weak_claim) for _ in range(min(self.size, len(items)) - 1)
        ]
        claim()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return results


def spread[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], n_threads: int
) -> list[Result]:
    """`work` on every item, in order, on a team of its own."""
    with Team(min(n_threads, len(items))) as team:
        return team.map(work, items)


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, max(size, 1))]
