"""Whether a row looks like the rows below it, or like their names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from hornbeam.data.names import folded
from hornbeam.data.reading.marks import is_mark, without_marks
from hornbeam.data.written_dates import parse_moment
from hornbeam.data.written_numbers import parse_number

PROFILED_CELLS = 20


def is_value(cell: str) -> bool:
    return parse_number(cell) is not None or parse_moment(cell) is not None


class Profile:
    """What one column's cells are like."""

    def __init__(self, cells: Sequence[str]) -> None:
        present = without_marks(cells)
        self.counts = Counter(map(str.casefold, map(str.strip, present)))
        self.repeats = len(present) / max(1, len(self.counts))
        last = present[1:][-PROFILED_CELLS:] or present
        self.holds_values = 2 * sum(map(is_value, last)) > len(last)

    def recurs(self, cell: str) -> bool:
        return self.counts[cell.strip().casefold()] > 1


@dataclass
class Votes:
    """How many cells of a row look like names, and how many like data."""

    header: int = 0
    data: int = 0
    usual_words: int = 0
    strange_words: int = 0
    """Words seen only once, above a column of few levels."""

    @property
    def for_header(self) -> bool:
        return self.header > self.data or self.data == 0

    @property
    def undecided(self) -> bool:
        named_labels = self.strange_words > 0 and self.usual_words == 0
        return not self.for_header and (self.data < 2 * self.header or named_labels)


def vote(row: Sequence[str], profiles: list[Profile], names: set[str], levels: set[str]) -> Votes:
    """`names` and `levels` are those known beforehand, folded."""
    votes = Votes()
    counting = _counts_up(row) and any(len(profile.counts) > 1 for profile in profiles)
    for cell, profile in zip(row, profiles, strict=False):
        if is_mark(cell):
            continue
        key, value = folded(cell), is_value(cell)
        if key in names and not value and not profile.recurs(cell):
            votes.header += len(row)
        elif key in levels or profile.recurs(cell):
            votes.data += 1
            votes.usual_words += not value
        elif profile.holds_values:
            votes.data += value and not counting
            votes.header += counting or not value
        elif profile.repeats >= 2:
            votes.header += 1
            votes.strange_words += profile.repeats >= 10
    return votes


def _counts_up(row: Sequence[str]) -> bool:
    """Whether the row's numbers are names such as 0, 1, 2 or 2023, 2024."""
    numbers = [int(cell) for cell in row if cell.strip().isdecimal() and len(cell) < 9]
    if len(numbers) < 2 or len(numbers) != sum(map(is_value, row)):
        return False
    positions = numbers[0] == 0 or (numbers[0] == 1 and len(numbers) > 3)
    return (positions or 1900 <= numbers[0] <= 2100) and all(
        b == a + 1 for a, b in pairwise(numbers)
    )
