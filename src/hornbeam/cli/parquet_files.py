"""The Parquet files that a command with `--scheduler` names, as a Dask frame."""

import os
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from hornbeam.cli.files import READING
from hornbeam.cli.learner import flag_of
from hornbeam.cli.progress import waiting
from hornbeam.data.names import escaped, match_name, tidy
from hornbeam.data.reading import ReadOptions, Table, read_for_training
from hornbeam.errors import HornbeamError
from hornbeam.explain.holdout import evenly_spaced

_PARTITION_BYTES = "64MiB"
_GLIMPSED_PARTITIONS, _GLIMPSED_ROWS = 4, 100_000
_FOR_ONE_MACHINE = (
    *("report", "explain", "numeric", "missing"),
    *("sheet", "encoding", "separator", "header", "decimal", "date_order"),
)


def check_flags(args: Namespace) -> None:
    for name in _FOR_ONE_MACHINE:
        headless = name == "header" and args.header is False
        if headless or getattr(args, name, None):
            flag = flag_of("no_header" if headless else name)
            raise HornbeamError(f"{flag} is not available with --scheduler. Drop it.")


def open_files(pattern: str, local: bool = True) -> Any:
    """A file, a folder, a pattern or a URL. A large file is cut between its row groups.

    Columns stay in Arrow's memory, which saves copies, only on a `local` cluster: there it is
    given back when they spill.
    """
    import dask.dataframe as dd

    # Workers have a current folder of their own.
    path = pattern if "://" in pattern else os.path.abspath(os.path.expanduser(pattern))
    try:
        frame = dd.read_parquet(
            path,
            index=False,
            split_row_groups="adaptive",
            blocksize=_PARTITION_BYTES,
            arrow_to_pandas={"split_blocks": local},
        )
    except (ValueError, OSError, ImportError, IndexError) as error:
        reason = escaped(str(error.__cause__ or error).rstrip(". \n"))[:500]
        raise HornbeamError(
            f'Cannot read "{pattern}" as Parquet: {reason}. --scheduler takes a Parquet file, a '
            "folder of them, or a pattern in quotes."
        ) from None
    if not len(frame.columns):
        raise HornbeamError(f'"{pattern}" names no Parquet file with columns. Check the path.')
    kept = [
        name for name in frame.columns if not name.startswith(("__index_level_", "__null_dask"))
    ]
    return frame[kept].rename(columns={name: tidy(name) for name in kept})


def training_frame(files: Any, args: Namespace) -> tuple[Any, Table]:
    """The labelled rows of the columns to learn from, and the glimpse that chose those columns."""
    with waiting(READING, args.lang):
        glimpse = _glimpse(files, args)
    target = glimpse.y.name
    frame = files[[*glimpse.X.columns, target]].dropna(subset=[target])
    codes = [match_name(name, list(files.columns), "--categorical") for name in args.categorical]
    frame = frame.astype({name: "category" for name in codes if name in glimpse.X})
    if glimpse.task == "classification" and frame.dtypes[target].kind in "iuf":
        label_type = int if glimpse.y.dtype.kind == "i" else str
        labels = frame[target].map_partitions(_labels, label_type, meta=(target, label_type))
        frame = frame.assign(**{target: labels})
    return frame, replace(glimpse, notes=[])


def _labels(numbers: Any, label_type: type) -> Any:
    """Blanks turn whole labels into floats, and only text can name a class that is a fraction."""
    return numbers if label_type is int and (numbers % 1).any() else numbers.astype(label_type)


def _glimpse(files: Any, args: Namespace) -> Table:
    """The usual reader finds the target, the task and the identifiers, from rows of a few files."""
    rows = min(_GLIMPSED_ROWS, (1 << 22) // len(files.columns)) // _GLIMPSED_PARTITIONS
    places = evenly_spaced(files.npartitions, _GLIMPSED_PARTITIONS).tolist()
    parts = [files.partitions[at].compute(scheduler="sync")[:rows].copy() for at in places]
    options = ReadOptions(categorical=args.categorical, keep_case=True, lang=args.lang)
    columns = {name: getattr(args, name) for name in ("target", "task", "ignore", "keep")}
    with tempfile.TemporaryDirectory() as folder:
        pd.concat(parts).to_parquet(path := Path(folder, "glimpse.parquet"), index=False)
        return read_for_training(path, options, **columns)
