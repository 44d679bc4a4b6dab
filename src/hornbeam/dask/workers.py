"""Runs pure functions over partitions. Dask can repeat any of them, so a lost worker loses no more
than time."""

import pickle
import uuid
import warnings
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial, reduce
from operator import itemgetter
from typing import Any, NamedTuple

from dask.delayed import delayed

from hornbeam.threads import slices

Future = Any
Work = Callable[..., Any]

_FAN_IN = 8
_MOST_PARCELS = 20_000
"""In flight at once. Each is a task that the scheduler must remember."""
_MOST_MEMORY = 1 << 34


def _run(work: Work, shared: bytes, *held: Any) -> Any:
    return work(*held, *pickle.loads(shared))


def _keys(name: str, count: int) -> list[str]:
    token = uuid.uuid4().hex
    return [f"{name}-{token}-{number}" for number in range(count)]


class Exchange(NamedTuple):
    """Work that needs some rows of every partition in one place."""

    pack: Work
    """Gives a partition's parcel for each of some jobs."""
    for_packing: tuple[Any, ...]
    finish: Work
    """Takes a job, its parcels, and the result of the job that it is chained to, or None."""
    for_finishing: tuple[Any, ...]


class Workers:
    """A task gets its own items first, and then a private copy of the `shared` arguments."""

    def __init__(self, client: Any) -> None:
        self.client = client
        known = client.scheduler_info(n_workers=-1)["workers"].values()
        shares = [each["memory_limit"] // each["nthreads"] for each in known]
        self.n_threads = max(sum(each["nthreads"] for each in known), 1)
        self.task_bytes: int = min([*filter(None, shares), _MOST_MEMORY]) // 8
        """The memory that one task may take for its work."""

    def share(self, *arguments: Any) -> Future:
        # Scattered data would die with its worker. The scheduler keeps a task's arguments.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(bytes, pickle.dumps(arguments, protocol=4), pure=False)

    def read(self, work: Work, frame: Any, shared: Future) -> list[Future]:
        """`work` on each partition of a Dask frame, and its number."""
        parts = frame.to_delayed()
        run, keys = delayed(partial(_run, work)), _keys(work.__name__, len(parts))
        tasks = [run(shared, part, n, dask_key_name=keys[n]) for n, part in enumerate(parts)]
        return list(self.client.compute(tasks))

    def each(self, work: Work, shared: Future, *held: Sequence[Any]) -> list[Future]:
        """`work` on the first item of each list, on the second of each, and so on."""
        count = len(held[0])
        keys = _keys(work.__name__, count)
        return list(self.client.map(partial(_run, work), [shared] * count, *held, key=keys))

    def pick(self, position: int, results: list[Future]) -> list[Future]:
        """One item of each result, taken where it lies and before it can be spilled."""
        keys = _keys("pick", len(results))
        return list(self.client.map(itemgetter(position), results, key=keys, priority=1))

    def merged(self, merge: Work, results: list[Future]) -> Any:
        """The results as one. The order of merging is fixed, and so is its rounding."""
        while len(results) > 1:
            groups = [results[part] for part in slices(len(results), _FAN_IN)]
            keys = _keys("merge", len(groups))
            results = self.client.map(partial(reduce, merge), groups, key=keys, priority=1)
        return results[0].result()

    def exchange(
        self, work: Exchange, jobs: list[Any], *held: list[Future], chained: Container[int] = ()
    ) -> Iterator[Any]:
        """Each job's result, in order. A job whose place is in `chained` awaits the one before."""
        shared, latest = self.share(*work.for_finishing), None
        for wave in slices(len(jobs), max(_MOST_PARCELS // len(held[0]), self.n_threads)):
            packed = self.each(work.pack, self.share(jobs[wave], *work.for_packing), *held)
            results = []
            for place, key in enumerate(_keys(work.finish.__name__, len(jobs[wave])), wave.start):
                finish = partial(_run, partial(work.finish, jobs[place]))
                own = self.pick(place - wave.start, packed), latest if place in chained else None
                results.append(latest := self.client.submit(finish, shared, *own, key=key))
                del own  # Dask keeps whatever a future names.
            del packed
            yield from (result.result() for result in results)
