"""A file's contents, ready for a learner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from hornbeam.arrays import Array
from hornbeam.data.names import find_name, listed, match_name, shown
from hornbeam.data.reading.grid import Grid
from hornbeam.data.reading.job import Job
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase
from hornbeam.tree.schema import Spelling

UNLABELLED = Phrase(
    "Left out {count:,} of {total:,} rows for lack of a label in {name}, the first in row {row}.",
    "{total:,} 行中有 {count:,} 行在 {name} 中没有标签，已略去；首次出现在第 {row} 行。",
)


@dataclass(frozen=True, eq=False)
class Table:
    X: pd.DataFrame
    y: Any = None
    """A named Series; a frame for a model with several outputs; None if not asked for."""
    task: str = "classification"
    ignored: dict[str, str] = field(default_factory=dict)
    """The reason for each column that was set aside."""
    notes: list[str] = field(default_factory=list)
    cells: pd.DataFrame | None = None
    """The columns that were asked for, as the file has them."""
    spelling: Spelling = field(default_factory=Spelling)
    """What a model fitted on the table should remember."""
    clock: bool = False
    """Whether `y` holds the seconds of durations or times of day."""


def frame_of(columns: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns, copy=False)


def named_column(grid: Grid, wanted: str, flag: str) -> str:
    """The column that a user means. Without a header, "4" means x4."""
    wanted = str(wanted)
    if grid.named:
        return match_name(wanted, grid.names, flag)
    found = find_name(f"x{wanted}" if wanted.isdecimal() else wanted, grid.names)
    if found is None:
        raise HornbeamError(
            f"{flag}: there is no column {shown(wanted)}. The file was read without a header, so "
            f"its columns are {listed(grid.names)}. Name one of those, or pass --header."
        )
    return found


def only_labelled(grid: Grid, name: str, labelled: Array, job: Job) -> Grid:
    if not labelled.any():
        raise HornbeamError(
            f"Column {shown(name)} has no labels. Name the column that has them with --target."
        )
    if not labelled.all():
        count, row = len(labelled) - labelled.sum(), grid.rows[labelled.argmin()]
        job.note(UNLABELLED, count=count, total=len(labelled), name=shown(name), row=row)
    return grid.take(labelled)


def refuse_no_rows(grid: Grid) -> None:
    if not len(grid.rows):
        raise HornbeamError("The file has a header but no rows. Export the table again.")


def labels_of(categories: pd.Categorical) -> Any:
    """Text stays categorical, and other labels are a plain array."""
    categories = categories.remove_unused_categories()
    return categories if categories.categories.dtype == "str" else categories.to_numpy()
