"""Finds the header, or that there is none, by which of a file's first rows look like the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import mode

from hornbeam.data.limits import check_file_size
from hornbeam.data.names import folded, listed, shown, tidy
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.marks import is_mark, without_marks
from hornbeam.data.written_dates import parse_moment
from hornbeam.data.written_numbers import CLOCK, has_days_and_hours, parse_duration, parse_number
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase

Row = Sequence[str]

SEARCHED_ROWS = 300
PROFILED_CELLS = 20
UNNAMED = "Unnamed: {position}"

SKIPPED = Phrase(
    "Skipped the text above the table, from {text} down to row {row}.",
    "已跳过表格上方的文字（从 {text} 到第 {row} 行）。",
)
NO_HEADER = Phrase(
    "Row {row} looks like data, so the columns are named x0, x1, … "
    "If it is a header, pass --header.",
    "第 {row} 行像是数据，因此各列命名为 x0、x1……如果它是表头，请加 --header。",
)
NUMERIC_HEADER = Phrase(
    "Took row {row} as the header, though it holds numbers. If it is data, pass --no-header.",
    "第 {row} 行含有数字，但已作为表头。如果它是数据，请加 --no-header。",
)
UNITS = Phrase(
    "Skipped row {row}, which looks like units or a second line of the header.",
    "已跳过第 {row} 行：它像是单位或表头的第二行。",
)


@dataclass(frozen=True)
class Layout:
    start: int
    """How many rows of the file come before the data."""
    width: int
    header: list[str] | None
    """Tidy, and as wide as the table."""

    @property
    def names(self) -> list[str]:
        if self.header is None:
            return [f"x{position}" for position in range(self.width)]
        return [name or UNNAMED.format(position=at) for at, name in enumerate(self.header)]


def is_value(cell: str) -> bool:
    return _value_kind(cell) is not None


def _value_kind(cell: str) -> str | None:
    """Months or hours above a column of numbers are names, so the three are told apart."""
    if number := parse_duration(cell) if has_days_and_hours(cell) else parse_number(cell):
        return "time" if number.unit == CLOCK else "number"
    return "date" if parse_moment(cell) else None


class Profile:
    """What one column's cells are like."""

    def __init__(self, cells: Sequence[str]) -> None:
        present = without_marks(cells)
        self.counts = Counter(map(str.casefold, map(str.strip, present)))
        self.repeats = len(present) / max(1, len(self.counts))
        last = present[1:][-PROFILED_CELLS:] or present
        kinds = [*filter(None, map(_value_kind, last))]
        self.kind = mode(reversed(kinds)) if 2 * len(kinds) > len(last) else None
        """Of most of its cells; None if they are words."""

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
    if _are_positions(row):
        return Votes(header=len(row))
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
        elif profile.kind:
            fits = _value_kind(cell) == profile.kind and not counting
            votes.data += fits
            votes.header += not fits
        elif profile.repeats >= 2:
            votes.header += 1
            votes.strange_words += profile.repeats >= 10
    return votes


def _are_positions(row: Sequence[str]) -> bool:
    """Whether pandas has named the columns 0, 1, …, beside an index."""
    counted = all(cell == str(at) for at, cell in enumerate(row[1:]))
    return len(row) > 2 and not row[0] and counted


def _counts_up(row: Sequence[str]) -> bool:
    """Whether the row's numbers are names such as 0, 1, 2 or 2023, 2024."""
    numbers = [int(cell) for cell in row if cell.strip().isdecimal() and len(cell) < 9]
    if len(numbers) < 2 or len(numbers) != sum(map(is_value, row)):
        return False
    positions = numbers[0] == 0 or (numbers[0] == 1 and len(numbers) > 3)
    return (positions or 1900 <= numbers[0] <= 2100) and all(
        b == a + 1 for a, b in pairwise(numbers)
    )


def is_empty(row: Row) -> bool:
    return not any(map(str.strip, row))


def find_layout(head: Sequence[Row], job: Job) -> Layout:
    """`head` is the start of the file, or all of it."""
    rows = {at: row for at, row in enumerate(head[:SEARCHED_ROWS]) if not is_empty(row)}
    if not rows:
        raise HornbeamError("The file is empty. Check the path, or export the table again.")
    # The later rows are the likelier to be the table's own.
    later = list(rows.values())[len(rows) // 3 :]
    width = Counter(map(len, later)).most_common(1)[0][0]
    check_file_size(0, max(map(len, head)))
    body = _without_repeated_header(list(rows.values()))
    profiles = [Profile(cells) for cells in _columns(body, width)]
    top, has_header = _find_top(rows, profiles, job)
    if skipped := [at for at in rows if at < top]:
        first = next(cell for cell in rows[skipped[0]] if cell.strip())
        job.note(SKIPPED, text=shown(first), row=skipped[-1] + 1)
    if not has_header:
        if job.options.header is None:
            job.note(NO_HEADER, row=top + 1)
        return Layout(top, width, None)
    below = [row for at, row in rows.items() if at > top]
    header = _header(rows[top], below, width)
    units = top + 1 in rows and len(below) > 2 and _is_units(rows[top + 1], profiles)
    if units:
        job.note(UNITS, row=top + 2)
    return Layout(top + 1 + units, len(header), header)


def _columns(rows: Sequence[Row], width: int) -> list[tuple[str, ...]]:
    return list(zip_longest(*(row[:width] for row in rows), [""] * width, fillvalue=""))


def _without_repeated_header(rows: list[Row]) -> list[Row]:
    """Joined files repeat their header, whose names would then pass for categories."""
    first = [tidy(cell) for cell in max(rows, key=_n_names)]
    others = [row for row in rows if tidy(row[0]) != first[0] or [*map(tidy, row)] != first]
    if not 2 <= len(rows) - len(others) <= len(rows) / 3 or any(map(is_value, first)):
        return rows
    pairs = (pair for row in others for pair in zip(first, row, strict=False))
    return rows if any(name and name == cell.strip() for name, cell in pairs) else others


def _n_names(row: Row) -> int:
    return len(set(map(str.strip, row)) - {""})


def _find_top(rows: dict[int, Row], profiles: list[Profile], job: Job) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    names, levels = set(map(folded, job.expected)), set(map(folded, job.levels))
    n_used = sum(len(profile.counts) > 0 for profile in profiles)
    top, best = None, Votes()
    for at, row in rows.items():
        votes = vote(row, profiles, names, levels)
        is_data = votes.data > votes.header and len(row) >= len(profiles)
        if top is None:
            chosen = is_data or _spans(row, n_used)
        else:
            # Export details and group names say less than the header below them.
            chosen = votes.header > votes.data and _n_names(row) > _n_names(rows[top])
            chosen = chosen and 2 * list(map(_value_kind, row)).count("number") < _n_names(row)
        if chosen:
            top, best = at, votes
        if is_data or (chosen and _n_names(row) >= n_used):
            break
    top = min(rows) if top is None else top
    if job.options.header is not None:
        return top, job.options.header
    if best.undecided:
        raise HornbeamError(
            f"Row {top + 1} could be a header or data: it holds {listed(rows[top], 6)}. "
            "Pass --header or --no-header."
        )
    if best.for_header and "number" in map(_value_kind, rows[top]):
        job.note(NUMERIC_HEADER, row=top + 1)
    return top, best.for_header


def _spans(row: Row, n_columns: int) -> bool:
    """Whether the row reaches over more of the table than a title does."""
    over_an_index = len(row) == 2 and not row[0].strip()
    return 2 * sum(bool(cell.strip()) for cell in row) + over_an_index > n_columns


def _header(row: Row, below: list[Row], width: int) -> list[str]:
    header = [tidy(cell) for cell in row]
    if len(header) == width - 1 and _has_row_names(below):
        header.insert(0, "")
    elif all(is_empty(row[len(header) :]) for row in below):
        header += [""] * (width - len(header))
    refuse_duplicates(header)
    return header


def _has_row_names(rows: list[Row]) -> bool:
    """Whether the first column names the rows; R and pandas print no heading for it."""
    firsts = {row[0] for row in rows}
    return (
        len(firsts) == len(rows) > 1
        and any(row[-1].strip() for row in rows)
        and (all(first.strip().isdecimal() for first in firsts) or not any(map(is_value, firsts)))
    )


def refuse_duplicates(names: Sequence[str]) -> None:
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise HornbeamError(
                f"The header has a duplicate name: {count} columns are called {shown(name)}. "
                "Give each its own name, or pass --no-header if that row is data."
            )


def _is_units(row: Row, profiles: list[Profile]) -> bool:
    cells = [pair for pair in zip(row, profiles, strict=False) if not is_mark(pair[0])]
    in_values = sum(profile.kind is not None for _, profile in cells)
    # One word among numbers, beside other words, is a stray in a row of data.
    enough = in_values >= 2 or in_values == len(cells) == 1 < len(profiles)
    return enough and not any(is_value(cell) or profile.recurs(cell) for cell, profile in cells)
