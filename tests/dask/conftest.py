import pytest

pytest.importorskip("distributed")

from hornbeam.dask import fitting, workers
from hornbeam.dask.clients import local_cluster


@pytest.fixture(scope="module")
def client():
    """Two worker processes on loopback."""
    with local_cluster(n_workers=2, memory_each=2**31) as client:
        yield client


@pytest.fixture
def task_bytes(monkeypatch):
    """Sets the memory that a task may take, so that a small table goes the way of a large one."""

    def limit(n_bytes):
        def cramped(client):
            crew = workers.Workers(client)
            crew.task_bytes = n_bytes
            return crew

        monkeypatch.setattr(fitting, "Workers", cramped)

    return limit
