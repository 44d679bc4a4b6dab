"""Finds the cluster to work on, or starts one on this machine."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dask.config
import dask.dataframe as dd
from distributed import Client, KilledWorker, LocalCluster, default_client
from distributed.system import MEMORY_LIMIT
from pyarrow import ArrowInvalid

from hornbeam.data.names import escaped, shown
from hornbeam.errors import HornbeamError, WrongTypeError
from hornbeam.threads import thread_count

_LOOPBACK = "127.0.0.1"
_SHARE_OF_MEMORY = 0.8
_LEAST_MEMORY = 1 << 30
_SECONDS_TO_CONNECT = 10
_VARIABLES = "distributed.nanny.pre-spawn-environ"
# Dask has glibc hand back every freed array at once, so each pass would fault its pages in again.
_REUSING_MEMORY = {"MALLOC_TRIM_THRESHOLD_": 1 << 28, "MALLOC_MMAP_THRESHOLD_": 1 << 25}
# Arrow's own allocator would keep the memory of partitions that have been spilled.
_ONE_ALLOCATOR = {"ARROW_DEFAULT_MEMORY_POOL": "system"}
_AMPLE_MEMORY = 1 << 32
_LOCAL_SETTINGS: dict[str, Any] = {
    # A pass takes less time than moving its partition would.
    "distributed.scheduler.work-stealing": False,
    # These feed the dashboard, which a local cluster goes without.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "500ms",
}


def check_frame(frame: Any) -> None:
    if not isinstance(frame, dd.DataFrame):
        raise WrongTypeError(
            f"frame must be a Dask DataFrame, not a {type(frame).__name__}. "
            "A table in memory needs no cluster: use the estimator's own methods."
        )
    for name in frame.columns[frame.columns.duplicated()]:
        raise HornbeamError(f'The frame has several columns named "{name}". Rename or drop one.')


@contextmanager
def _restoring_environment() -> Iterator[None]:
    """Dask sets its workers' variables in this process too, and one limits a fit to one thread."""
    before = dict(os.environ)
    try:
        yield
    finally:
        for name in dask.config.get(_VARIABLES):
            os.environ.pop(name, None)
            os.environ.update({name: before[name]} if name in before else {})


@contextmanager
def local_cluster(n_workers: int | None = None, memory_each: int | None = None) -> Iterator[Any]:
    """A client of worker processes that listen on loopback alone, and spill to a private folder."""
    memory = int(_SHARE_OF_MEMORY * MEMORY_LIMIT)
    n_workers = n_workers or max(min(thread_count(None), memory // _LEAST_MEMORY), 1)
    memory_each = memory_each or memory // n_workers
    variables = _ONE_ALLOCATOR | (_REUSING_MEMORY if memory_each >= _AMPLE_MEMORY else {})
    with (
        dask.config.set(_LOCAL_SETTINGS | {_VARIABLES: dask.config.get(_VARIABLES) | variables}),
        _restoring_environment(),
        tempfile.TemporaryDirectory(prefix="hornbeam-") as folder,
        LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            memory_limit=memory_each,
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            local_directory=folder,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def remote_cluster(address: str) -> Any:
    """A client of the scheduler at this address."""
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT)
    except OSError, ValueError:
        raise HornbeamError(
            f"No Dask scheduler answers at {shown(address)}. "
            'Give an address such as tcp://host:8786, or "local".'
        ) from None


@contextmanager
def connected(client: Any) -> Iterator[Any]:
    """This client, or else the current one, or else a local cluster's."""
    with suppress(ValueError):
        client = client or default_client()
    if client:
        yield client
    else:
        with local_cluster() as own:
            yield own


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Turns the failures of a cluster that a user can mend into advice."""
    try:
        yield
    except KilledWorker as error:
        raise HornbeamError(
            "Workers kept dying on one task, most likely for lack of memory. "
            "Use smaller partitions, or give each worker more memory."
        ) from error
    except ArrowInvalid as error:
        raise HornbeamError(
            f"A partition cannot be read: {escaped(str(error))[:500]} "
            "Check that every file is whole, and that all have the same columns."
        ) from error
