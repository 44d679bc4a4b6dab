"""Runs pure functions over partitions. Dask can repeat any of them, so a lost worker loses no more
than time."""

import pickle
import uuid
import warnings
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from operator import itemgetter
from typing import Any, NamedTuple

from hornbeam.threads import slices

Future = Any
Work = Callable[..., Any]

_FAN_IN = 8
_MOST_PARCELS = 20_000
"""In flight at once. Each is a task that the scheduler must remember."""
_MOST_MEMORY = 1 << 34


def _run(work: Work, shared: bytes, *held: Any) -> Any:
    return work(*held, *pickle.loads(shared))


def _run_numbered(work: Work, shared: bytes, _: str, frame: Any, partition_info: Any = None) -> Any:
    return _run(work, shared, frame, partition_info["number"])


def _frozen(arguments: tuple[Any, ...]) -> bytes:
    return pickle.dumps(arguments, protocol=4)  # This one gives each array its own aligned memory.


@contextmanager
def _large_tasks() -> Iterator[None]:
    """Dask advises scattering large arguments, but scattered data dies with its worker."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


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

    def read(self, work: Work, frame: Any, *shared: Any) -> list[Future]:
        """`work` on each partition of a Dask frame and its number, in the task that reads it."""
        # The random word keeps these results apart from those of any other fit.
        run = partial(_run_numbered, work, _frozen(shared), uuid.uuid4().hex)
        results = frame.map_partitions(run, meta=(None, object), enforce_metadata=False)
        with _large_tasks():
            return list(self.client.compute(results.to_delayed()))

    def each(self, work: Work, held: Sequence[list[Any]], *shared: Any) -> list[Future]:
        """`work` on the first item of each list, on the second of each, and so on."""
        # As a dependency, the shared arguments would draw tasks away from their partitions.
        run, keys = partial(_run, work, _frozen(shared)), _keys(work.__name__, len(held[0]))
        with _large_tasks():
            return list(self.client.map(run, *held, key=keys))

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
        if not jobs:
            return
        with _large_tasks():
            shared, latest = (
                self.client.submit(bytes, _frozen(work.for_finishing), pure=False),
                None,
            )
        for wave in slices(len(jobs), max(_MOST_PARCELS // len(held[0]), self.n_threads)):
            packed = self.each(work.pack, held, jobs[wave], *work.for_packing)
            results = []
            for place, key in enumerate(_keys(work.finish.__name__, len(jobs[wave])), wave.start):
                finish = partial(_run, partial(work.finish, jobs[place]))
                own = self.pick(place - wave.start, packed), latest if place in chained else None
                results.append(latest := self.client.submit(finish, shared, *own, key=key))
                del own  # Dask keeps whatever a future names.
            del packed
            yield from (result.result() for result in results)
