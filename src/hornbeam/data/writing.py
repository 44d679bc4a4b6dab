"""Writes a table of results."""

import os
import sys
from collections.abc import Iterable

import pandas as pd

from hornbeam.atomic import PathLike, replacing
from hornbeam.errors import HornbeamError


def refuse_overwriting(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse an output that is one of the inputs, under any name."""
    for source in inputs:
        if os.path.exists(output) and os.path.exists(source) and os.path.samefile(output, source):
            raise HornbeamError(f'"{output}" is an input. Name another file for the output.')


def write_table(
    frame: pd.DataFrame, path: PathLike | None, *, inputs: Iterable[PathLike] = ()
) -> None:
    """Write CSV to a file, or to standard output where `path` is None."""
    if path is None:
        frame.to_csv(sys.stdout, index=False)
        return
    refuse_overwriting(path, inputs)
    with replacing(path) as draft:
        frame.to_csv(draft, index=False)
