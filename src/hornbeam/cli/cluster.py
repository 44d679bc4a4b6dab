"""`fit` and `predict` with `--scheduler`: Parquet files, on a Dask cluster."""

import shutil
import time
import uuid
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from hornbeam.atomic import checked_place
from hornbeam.cli.files import WROTE
from hornbeam.cli.overview import Overview
from hornbeam.cli.parquet_files import check_flags, open_files, training_frame
from hornbeam.cli.progress import GROWING, PREDICTING, waiting, working
from hornbeam.cli.terminal import note
from hornbeam.dask.clients import explaining_failures, local_cluster, remote_cluster
from hornbeam.dask.fitting import ClusterFit
from hornbeam.dask.predicting import answers_for
from hornbeam.dask.table import SpreadTable
from hornbeam.data.names import match_name
from hornbeam.data.reading import Table
from hornbeam.errors import HornbeamError
from hornbeam.kernels.compiler import announcing
from hornbeam.language import Phrase
from hornbeam.tree.model_file import read_model

UNLABELLED = Phrase(
    "Left out {count:,} of {total:,} rows for lack of a label.",
    "{total:,} 行中有 {count:,} 行没有标签，已略去。",
)


def _cluster(args: Namespace) -> Any:
    if args.scheduler == "local":
        return local_cluster(getattr(args, "jobs", None))
    return remote_cluster(args.scheduler)


@explaining_failures()
def fit(args: Namespace) -> None:
    from hornbeam.cli.fitting import conclude
    from hornbeam.cli.learner import chosen_learner
    from hornbeam.estimators.training import Training

    check_flags(args)
    files = open_files(args.data, args.scheduler == "local")
    frame, glimpse = training_frame(files, args)
    job = ClusterFit(chosen_learner(args, glimpse), frame, glimpse.y.name)
    with _cluster(args) as client:
        start, compiled = time.perf_counter(), Event()
        with working(GROWING, args.lang) as progress, announcing(compiled.set):
            job.run(client, progress, args.seed)
        seconds = time.perf_counter() - start
        training = Training(job.estimator, job.table.drawn, seconds, compiled.is_set())
        overview = _overview(job.table, glimpse, len(files), args.lang)
        note(*overview.notes)
        conclude(args, overview, training, partial(job.held_out, args.seed))


def _overview(table: SpreadTable, glimpse: Table, n_read: int, lang: str) -> Overview:
    schema, n_rows, class_rows = table.census
    labels = schema.targets[0].classes
    counts = zip([] if labels is None else labels.tolist(), class_rows.tolist(), strict=True)
    names = [feature.name for feature in schema.features]
    return Overview(
        n_rows,
        glimpse.task,
        dict(sorted(counts, key=lambda pair: -pair[1])),
        table.target_range if labels is None else None,
        dict(zip(names, table.blanks / n_rows, strict=True)),
        glimpse.ignored,
        [UNLABELLED(lang, count=n_read - n_rows, total=n_read)] * (n_read > n_rows),
    )


@explaining_failures()
def predict(args: Namespace) -> None:
    from distributed import as_completed, futures_of

    check_flags(args)
    with _new_folder(args.output) as draft:
        model, frame = (
            read_model(args.model).model,
            open_files(args.data, args.scheduler == "local"),
        )
        names = list(frame.columns)
        carry = names if args.carry_all else [match_name(n, names, "--carry") for n in args.carry]
        answers = answers_for(model, frame, carry)
        # Names of one length sort as the partitions do.
        name = f"part.{{:0{len(str(answers.npartitions))}}}.parquet".format
        writing = answers.to_parquet(draft, write_index=False, name_function=name, compute=False)
        with _cluster(args) as client, waiting(PREDICTING, args.lang) as progress:
            parts = futures_of(client.persist(writing))
            for done, part in enumerate(as_completed(parts), 1):
                part.result()
                progress(done / len(parts))
        if not any(draft.iterdir()):
            raise HornbeamError("The workers cannot reach --output. Name a folder that all share.")
    note(WROTE(args.lang, path=args.output))


@contextmanager
def _new_folder(path: str | None) -> Iterator[Path]:
    """A draft beside the folder, which takes its name only once it is complete."""
    if path is None:
        raise HornbeamError("--scheduler writes a folder of Parquet files. Name it with --output.")
    if Path(path).exists():
        raise HornbeamError(f'"{path}" exists already. Name a new folder for the Parquet files.')
    target = checked_place(path)
    draft = target.with_name(f".{uuid.uuid4().hex}")
    draft.mkdir()
    try:
        yield draft
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
