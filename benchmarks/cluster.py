"""`hornbeam.dask.fit` on Parquet files, at the reference settings, on a cluster on this machine.

    python -m benchmarks.cluster [speed [ROWS] | memory [MB PER WORKER]]

`speed` compares it with a fit in memory, reads included, and gives the passes and bytes of each
level. `memory` fits a table of twice the workers' combined limit.
"""

import resource
import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd

import hornbeam
from benchmarks.measuring import hardware, print_table, timed
from hornbeam.cli.parquet_files import open_files
from hornbeam.dask.clients import local_cluster
from hornbeam.estimators.progress import watching

N_COLUMNS, N_WORKERS = 20, 2
ROW_BYTES = 4 * N_COLUMNS + 1
PASSES = ("code", "start", "divide", "count", "collect", "gather")
BILLION = 10**9


def reference():
    return hornbeam.DecisionTreeClassifier(max_depth=6, min_samples_split=4, min_samples_leaf=2)


def write_table(folder, n_rows, rows_per_file):
    """Float32 columns, and two classes that follow eight of them, an interaction and noise."""
    rng = np.random.default_rng(0)
    slopes = rng.uniform(0.3, 1, 8)
    for number in range(-(-n_rows // rows_per_file)):
        X = rng.standard_normal((N_COLUMNS, rows_per_file), dtype=np.float32).T
        score = X[:, :8] @ slopes + X[:, 0] * X[:, 7] + 0.9 * rng.normal(size=len(X))
        frame = pd.DataFrame(X, copy=False).add_prefix("x").assign(y=(score > 0).astype(np.int8))
        frame.to_parquet(Path(folder, f"{number:05}.parquet"), use_dictionary=False)


def fit_in_memory(folder):
    frame = pd.read_parquet(folder)
    return reference().fit(frame.drop(columns="y"), frame.y)


def fit_on(client, folder, read=open_files):
    """By default the files are opened as the command opens them."""
    return hornbeam.dask.fit(reference(), read(folder), "y", client)


def work_so_far(client):
    """The tasks of each pass that have run, and the bytes that workers have sent."""
    prefixes = client.cluster.scheduler.task_prefixes
    done = {name: prefixes[name].state_counts["memory"] for name in PASSES if name in prefixes}
    sent = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
    return Counter(done, sent=sum(sent.values()))


def levels(client, folder):
    """Passes over the table and bytes sent between workers, between reports of progress."""
    marks, n_files = [work_so_far(client)], len(list(Path(folder).iterdir()))
    with watching(lambda _: marks.append(work_so_far(client))):
        fit_on(client, folder)
    marks[0]["read"] = -n_files  # Dask gives those tasks a name of its own.
    steps = [after - before for before, after in pairwise(marks)]
    return [((step.total() - step["sent"]) / n_files, step["sent"]) for step in steps if step]


def speed(n_rows=10_000_000):
    with tempfile.TemporaryDirectory() as folder:
        write_table(folder, n_rows, min(1_000_000, n_rows // 2))
        fit_in_memory(folder)
        alone, local = timed(fit_in_memory, folder, budget=10, most=4)
        start = time.perf_counter()
        with local_cluster(N_WORKERS) as client:
            starting = time.perf_counter() - start
            steps = levels(client, folder)  # The workers load their kernels meanwhile.
            spread, model = timed(fit_on, client, folder, budget=20, most=4)
            plainly, _ = timed(fit_on, client, folder, dd.read_parquet, budget=20, most=4)
    print_table(
        ["Rows", "Opened by", "In memory s", "Cluster s", "Ratio"],
        [
            [f"{n_rows:,}", opener, *(f"{x:.2f}" for x in (alone, taken, taken / alone))]
            for opener, taken in (("The command", spread), ("`dd.read_parquet(folder)`", plainly))
        ],
    )
    print(f"\nSame tree: {model.to_text() == local.to_text()}. Starting took {starting:.2f} s.")
    names = ["reading, 0 and 1", *range(2, len(steps) + 1)]
    print_table(
        ["Level", "Passes", "MB between workers", "Bytes a row"],
        [
            [name, f"{passes:.1f}", f"{sent / 1e6:.1f}", f"{sent / n_rows:.2f}"]
            for name, (passes, sent) in zip(names, steps, strict=True)
        ],
    )
    passes, sent = np.sum(steps, axis=0)
    # One parcel in N_WORKERS is made where it is needed. On many workers hardly any is.
    travel = sent / n_rows * N_WORKERS / (N_WORKERS - 1)
    print(
        f"\nA billion such rows: {(4 * N_COLUMNS + N_COLUMNS + 20) * BILLION / 1e9:.0f} GB held, "
        f"{passes:.0f} passes, {travel * BILLION / 1e9:.0f} GB between workers, and "
        f"{spread * N_WORKERS * BILLION / n_rows / 60:.0f} core-minutes if nothing spills."
    )


def memory(megabytes=1000):
    limit = megabytes * 10**6
    n_rows = -(-2 * N_WORKERS * limit // ROW_BYTES // 250_000) * 250_000
    with tempfile.TemporaryDirectory() as folder, local_cluster(N_WORKERS, limit) as client:
        write_table(folder, n_rows, 250_000)
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
        workers = set(client.nthreads())
        taken, model = timed(fit_on, client, folder, most=1)
        peaks = client.run(peak_bytes)
    print_table(
        ["Rows", "Parquet MB", "Limit MB", "Worker peak MB", "Restarts", "Driver peak MB", "s"],
        [
            [
                f"{model.tree_.n_node_samples[0]:,}",
                f"{size / 1e6:,.0f}",
                f"{N_WORKERS} × {megabytes:,}",
                f"{max(peaks.values()) / 1e6:,.0f}",
                len(workers - set(peaks)),
                f"{peak_bytes() / 1e6:,.0f}",
                f"{taken:.0f}",
            ]
        ],
    )


def peak_bytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def main(*words):
    print(hardware())
    for part in (memory, speed):  # In this order, as the driver's peak is that of the whole run.
        if words[:1] in ((), (part.__name__,)):
            part(*map(int, words[1:]))


if __name__ == "__main__":
    main(*sys.argv[1:])
