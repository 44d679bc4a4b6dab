"""The files that a command line names: reading them, and whether they may be written."""

import glob
import os
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from hornbeam.cli.progress import waiting
from hornbeam.cli.terminal import note
from hornbeam.data.reading import ReadOptions, Table, read_for_model, read_for_training
from hornbeam.data.writing import check_output, check_writable, write_table
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase
from hornbeam.tree.schema import Schema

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
        check_writable(output, filter(None, inputs))


def check_table_output(output: str | None, inputs: Sequence[str]) -> None:
    if output is not None:
        check_output(output, inputs)


def output_table(table: pd.DataFrame, path: str | None, lang: str) -> None:
    """Write a table to a file, or as CSV to stdout."""
    if path is None:
        write_table(table, None)
        return
    with waiting(WRITING, lang):
        write_table(table, path)
    note(WROTE(lang, path=path))
