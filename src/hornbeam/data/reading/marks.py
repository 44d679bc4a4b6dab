"""The ways in which people write that a value is missing."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

from hornbeam.data.names import shown
from hornbeam.data.reading.job import Job
from hornbeam.language import Phrase

SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
CLEAR = frozenset(
    {"?", "？", "nan", "NaN", "NULL", "null", "N/A", "n/a", "<NA>", "NaT", "\\N"}
    | SPREADSHEET_ERRORS
)
"""Missing in any column."""
DOUBTFUL = frozenset(
    {"NA", "na", "n.a.", "None", "none", "nil", "missing", "-", "--", "–", "—", ".", "缺失"}
)
"""Missing among numbers and dates, but possibly a category among words."""
_FOLDED = frozenset(mark.casefold() for mark in CLEAR | DOUBTFUL | {""})

ANYWHERE = Phrase("Read {mark} as missing.", "已将 {mark} 视为缺失值。")
SOMEWHERE = Phrase("Read {mark} as missing in {where}.", "已将{where}中的 {mark} 视为缺失值。")


def is_mark(cell: str) -> bool:
    """Whether the cell would be missing in a column of numbers."""
    return cell.strip().casefold() in _FOLDED


def are_marks(cells: Iterable[str], more: Iterable[str] = ()) -> Iterator[bool]:
    """`is_mark` of each cell, quickly."""
    marks = _FOLDED.union(mark.strip().casefold() for mark in more)
    return map(marks.__contains__, map(str.casefold, map(str.strip, cells)))


def without_marks(cells: Sequence[str]) -> list[str]:
    return list(compress(cells, map(operator.not_, are_marks(cells))))


def note_marks(marks: Iterable[str], where: str, job: Job) -> None:
    """The note on a clear mark is the same for every column, so the user sees it once."""
    for mark in sorted(marks):
        job.note(ANYWHERE if mark in CLEAR else SOMEWHERE, mark=shown(mark), where=where)
