"""The files that a command line names: reading them, and whether they may be written."""

import glob
import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from hornbeam.atomic import checked_place
from hornbeam.cli.progress import waiting
from hornbeam.cli.terminal import note
from hornbeam.data.reading import ReadOptions, Table, read_for_model, read_for_training
from hornbeam.data.writing import print_csv, write_table, writer_for
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase
from hornbeam.tree.schema import Schema

LARGE_FILE = 20_000_000

READING = Phrase("Reading", "正在读取")
WRITING = Phrase("Writing", "正在写入")
WROTE = Phrase("Wrote {path}.", "已写入 {path}。")


def source_name(path: str) -> str:
    return "stdin" if path == "-" else Path(path).name


def training_table(args: Namespace) -> Table:
    columns = {name: getattr(args, name) for name in ("target", "task", "ignore", "keep")}
    with waiting(READING, args.lang):
        table = read_for_training(args.data, _read_options(args), **columns)
    note(*table.notes)
    return table


def model_table(args: Namespace, path: str, schema: Schema, **wanted: Any) -> Table:
    with waiting(READING, args.lang):
        table = read_for_model(path, schema, _read_options(args), **wanted)
    note(*table.notes)
    return table


def _read_options(args: Namespace) -> ReadOptions:
    names = [field.name for field in fields(ReadOptions)]
    return ReadOptions(**{name: getattr(args, name) for name in names if name in args})


@contextmanager
def while_reading(path: str, preparation: Callable[[], object]) -> Iterator[None]:
    """The parser of a large file releases the GIL, so libraries and kernels can load meanwhile."""
    with ThreadPoolExecutor(1) as pool:
        if os.path.isfile(path) and os.path.getsize(path) > LARGE_FILE:
            pool.submit(preparation)
        yield


def check_one_file(path: str) -> None:
    pattern = "" if os.path.isfile(path) else path
    if os.path.isdir(path):
        pattern = os.path.join(glob.escape(path), "*")
    if any(name.endswith(".parquet") for name in glob.iglob(pattern)):
        raise HornbeamError(f'To read the Parquet files of "{path}", pass --scheduler local.')


def check_outputs(outputs: Sequence[str | None], inputs: Sequence[str | None]) -> None:
    """Refuse, before any long work, an output that cannot or must not be written."""
    named = [Path(output).resolve() for output in outputs if output]
    if len(set(named)) < len(named):
        raise HornbeamError("Two outputs name the same file. Give each its own.")
    for output in filter(None, outputs):
        target = checked_place(output)
        for source in filter(None, inputs):
            if target.exists() and os.path.exists(source) and target.samefile(source):
                raise HornbeamError(f'"{output}" is an input. Name another file for the output.')
        if not os.access(target.parent, os.W_OK):
            raise HornbeamError(f'Cannot write "{output}": its folder is read-only. Name another.')


def check_table_output(output: str | None, inputs: Sequence[str]) -> None:
    if output is not None:
        check_outputs([output], inputs)
        writer_for(output)


def output_table(table: pd.DataFrame, path: str | None, lang: str) -> None:
    """Write a table to a file, or as CSV to stdout."""
    if path is None:
        print_csv(table)
        return
    with waiting(WRITING, lang):
        write_table(table, path)
    note(WROTE(lang, path=path))
