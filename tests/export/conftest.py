from contextlib import closing

import pytest

from tests.export.engines import DuckDB, SQLite, postgresql


@pytest.fixture(scope="session")
def postgres():
    with postgresql() as server:
        yield server


@pytest.fixture(params=["duckdb", "sqlite", "postgres"])
def engine(request):
    if request.param == "postgres":
        yield request.getfixturevalue("postgres")
        return
    embedded = DuckDB() if request.param == "duckdb" else SQLite()
    with closing(embedded.connection):
        yield embedded
