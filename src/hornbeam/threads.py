"""How many threads to use, and running work on them."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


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


def spread(work: Callable[[Item], Result], items: Sequence[Item], n_threads: int) -> list[Result]:
    """`work` on every item, in order. No thread outlives the call, which keeps `fork` safe."""
    if n_threads == 1 or len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, items))
