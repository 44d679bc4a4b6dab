"""Finds the cluster to work on, or starts one on this machine."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dask.config
import dask.dataframe as dd
from distributed import Client, LocalCluster, default_client
from distributed.system import MEMORY_LIMIT

from hornbeam.data.names import shown
from hornbeam.errors import HornbeamError, WrongTypeError
from hornbeam.threads import thread_count

_LOOPBACK = "127.0.0.1"
_SHARE_OF_MEMORY = 0.8
_LEAST_MEMORY = 1 << 30
_SECONDS_TO_CONNECT = 10
# These feed the dashboard, which a local cluster goes without.
_WITHOUT_PROFILING = {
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
def local_cluster(n_workers: int | None = None, memory_each: int | None = None) -> Iterator[Any]:
    """A client of worker processes that listen on loopback alone, and spill to a private folder."""
    memory = int(_SHARE_OF_MEMORY * MEMORY_LIMIT)
    n_workers = n_workers or max(min(thread_count(None), memory // _LEAST_MEMORY), 1)
    with (
        dask.config.set(_WITHOUT_PROFILING),
        tempfile.TemporaryDirectory(prefix="hornbeam-") as folder,
        LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            memory_limit=memory_each or memory // n_workers,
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
    except (OSError, ValueError):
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
