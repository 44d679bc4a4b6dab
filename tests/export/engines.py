"""Real SQL engines behind one small interface."""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pytest


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Engine:
    """`types` gives the SQL type for each pandas type, and `special` for columns by name."""

    nanoseconds = True
    special = {"leaf": "DECIMAL(12, 2)", "day": "DATE"}  # noqa: RUF012
    types = {  # noqa: RUF012
        "float64": "DOUBLE PRECISION",
        "float32": "REAL",
        "int64": "BIGINT",
        "bool": "BOOLEAN",
        "datetime": "TIMESTAMP",
        "zoned": "TIMESTAMPTZ",
    }

    def __init__(self, connection):
        self.connection = connection

    def load(self, frame, name="data"):
        columns = ", ".join(f"{quoted(c)} {self._type(frame[c])}" for c in frame)
        self.connection.execute(f"DROP TABLE IF EXISTS {quoted(name)}")
        self.connection.execute(f"CREATE TABLE {quoted(name)} ({columns})")
        self._insert(quoted(name), [self._cells(frame[column]) for column in frame])

    def run(self, query):
        """The result's column names, and its columns."""
        cursor = self.connection.execute(query)
        return [entry[0] for entry in cursor.description], list(
            zip(*cursor.fetchall(), strict=True)
        )

    def _type(self, series):
        kind = str(series.dtype).lower().replace("boolean", "bool")
        if series.dtype.kind == "M":
            kind = "zoned" if series.dt.tz else "datetime"
        return self.special.get(series.name) or self.types.get(kind, self.careless_text)

    def _cells(self, series):
        """Moments are text. Every other blank of a float column is NaN, and the rest are NULL."""
        keeps_nan = series.dtype.kind == "f" and series.name not in self.special
        return [
            (cell if keeps_nan and row % 2 else None)
            if pd.isna(cell)
            else (self._moment(cell, row) if series.dtype.kind == "M" else cell)
            for row, cell in enumerate(series.tolist())
        ]

    def _moment(self, stamp, row):
        return str(stamp)


class DuckDB(Engine):
    dialect = "duckdb"
    careless_text = "TEXT COLLATE NOCASE.NOACCENT"
    special = Engine.special | {"nano": "TIMESTAMP_NS"}

    def __init__(self):
        super().__init__(duckdb.connect(config={"threads": 1}))
        self.connection.execute("SET TimeZone = 'America/New_York'")

    def _insert(self, name, columns):
        self.connection.register("cells", pa.table({f"c{k}": c for k, c in enumerate(columns)}))
        self.connection.execute(f"INSERT INTO {name} SELECT * FROM cells")

    def run(self, query):
        # Through Arrow, since DuckDB's own conversion of zoned times needs pytz.
        table = self.connection.sql(query).to_arrow_table()
        return table.column_names, [column.to_pylist() for column in table.columns]


class SQLite(Engine):
    dialect = "sqlite"
    careless_text = "TEXT COLLATE NOCASE"

    def __init__(self):
        super().__init__(sqlite3.connect(":memory:"))

    def _insert(self, name, columns):
        places = ", ".join("?" * len(columns))
        self.connection.executemany(
            f"INSERT INTO {name} VALUES ({places})", zip(*columns, strict=True)
        )

    def _moment(self, stamp, row):
        """In the several ways that programs write one."""
        if row % 3 == 0 and stamp.tz:
            return stamp.tz_convert("UTC").isoformat().replace("+00:00", "Z")
        if row % 3 == 0:
            return str(stamp).removesuffix(" 00:00:00")
        return stamp.isoformat(timespec="nanoseconds") if row % 3 == 1 else str(stamp)


class PostgreSQL(Engine):
    dialect = "postgres"
    careless_text = "TEXT COLLATE careless"
    nanoseconds = False

    def __init__(self, connection):
        super().__init__(connection)
        connection.execute(
            "CREATE COLLATION careless "
            "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )

    def _insert(self, name, columns):
        with self.connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
            for row in zip(*columns, strict=True):
                copy.write_row(row)


@contextmanager
def postgresql():
    """A server of our own on loopback, with its files in a temporary folder."""
    psycopg = pytest.importorskip("psycopg")
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if found[-1] is None:
        pytest.skip("PostgreSQL is not installed (Debian's package is postgresql)")
    programs = Path(found[-1]).resolve().parent
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        password = secrets.token_hex()
        Path(folder, "password").write_text(password)
        run(
            "initdb",
            "-U",
            "tester",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-EUTF8",
            "--no-locale",
            "--no-sync",
        )
        port = _free_port()
        options = f"-h 127.0.0.1 -p {port} -k '' -F -c jit=off -c timezone=America/New_York"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            address = f"postgresql://tester:{password}@127.0.0.1:{port}/postgres"
            with psycopg.connect(address, autocommit=True) as connection:
                yield PostgreSQL(connection)
        finally:
            run("pg_ctl", "stop", "--wait", "-m", "immediate")


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
