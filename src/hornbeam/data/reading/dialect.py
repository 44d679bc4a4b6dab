"""A delimited file's separator and quoting: CleverCSV finds them, and `csv` splits by them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from hornbeam.data.limits import MAX_LINE_LENGTH
from hornbeam.data.names import folded
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import is_value
from hornbeam.data.reading.marks import without_marks
from hornbeam.errors import HornbeamError

SPACE, GAP = " ", "  "
"""GAP is two spaces or more, so that a cell of aligned text can hold one."""
SEPARATORS, NO_SEPARATOR = "\t;|,， ", "\x1f"
LONGEST_SAMPLE = 200_000

_PADDING = re.compile(r" ?([\t;|,\n]) ?")

_GAPS = re.compile(r" {2,}| (?=(?:\d{4}-\d\d-\d\d|-?\d+ days) \+?\d\d:\d\d:\d\d)")
"""pandas prints a moment or a duration only one space after its neighbour."""
_GROUPS = re.compile(r"\s*\d+( \d+)+\s*")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escape: str | None = None

    @property
    def quoting(self) -> Literal[0, 3]:
        return csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Raises `csv.Error` at a quote that is not closed."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
        return csv.reader(
            map(self._prepared, lines),
            delimiter="\t" if self.separator == GAP else self.separator,
            quotechar=self.quote,
            quoting=self.quoting,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=True,
        )

    def _prepared(self, line: str) -> str:
        if self.separator == SPACE:
            return line.strip().replace("\t", " ") + "\n"
        if self.separator == GAP:
            return _GAPS.sub("\t", line.strip()) + "\n"
        if self.quote and self.quote + " " in line:
            padding = f"(?<={self.quote}) +(?={re.escape(self.separator)}|$)"
            return re.sub(padding, "", line)
        return line


def find_dialect(lines: list[str], job: Job) -> Dialect:
    """`lines` is the start of the file."""
    from clevercsv import Detector

    told, filled = job.options.separator, [line for line in lines if not line.isspace()]
    if not told and filled and folded(filled[0]) in map(folded, job.expected):
        return Dialect(NO_SEPARATOR)
    sample = _PADDING.sub(r"\1", re.sub("[ \0]+", " ", "".join(filled)).strip(" "))
    found = Detector().detect(sample[:LONGEST_SAMPLE], delimiters=told or SEPARATORS)
    if found is None:
        fitting = [Dialect(told)] if told else _splitting_every_line(Dialect(SPACE), filled)
        if len(fitting) != 1:
            raise HornbeamError("The file could be split in several ways. Pass --separator.")
        return fitting[0]
    # An apostrophe can be as regular as a quote, as in 5'11".
    single = found.quotechar == "'" and _n_opened("'", sample) > _n_opened('"', sample)
    escape = "\\" if found.escapechar == "\\" else None
    dialect = Dialect(told or found.delimiter or NO_SEPARATOR, "'" if single else '"', escape)
    if not told:
        dialect = _reconsidered(dialect, filled)
    if dialect.separator == "\t" and not found.quotechar:
        # Such files seldom quote: a quote may be text.
        return max(dialect, replace(dialect, quote=None), key=lambda one: _even_rows(one, filled))
    return dialect


def _n_opened(quote: str, sample: str) -> int:
    return len(re.findall(f"(?:^|[{SEPARATORS}]){quote}", sample, re.MULTILINE))


def _reconsidered(dialect: Dialect, lines: list[str]) -> Dialect:
    """Spaces and commas within cells can be as regular as separators."""
    spaced = dialect.separator == SPACE
    even = _even_rows(dialect, lines) == len(lines)
    if not even and (spaced or dialect.separator not in lines[0]) and _are_values(lines[1:]):
        return Dialect(NO_SEPARATOR)
    if even and (not spaced or any(GAP in line for line in lines)):
        return dialect
    others = [replace(dialect, separator=mark) for mark in (GAP, *SEPARATORS) if spaced]
    by_preference = [*_splitting_every_line(dialect, lines), dialect, *others]
    return max(by_preference, key=lambda one: (_even_rows(one, lines), _has_index(one, lines)))


def _has_index(dialect: Dialect, lines: list[str]) -> bool:
    """Whether the header is indented, and short of one name, as pandas prints it."""
    with suppress(csv.Error, ValueError):
        header, first = dialect.rows(lines[:2])
        return lines[0].startswith(SPACE) and len(header) == len(first) - 1
    return False


def _are_values(lines: list[str]) -> bool:
    """Whether each is one value. 1 200 300 is likelier to be three."""
    cells = without_marks(lines)
    return bool(lines) and all(is_value(cell) and not _GROUPS.fullmatch(cell) for cell in cells)


def _splitting_every_line(dialect: Dialect, lines: list[str]) -> list[Dialect]:
    """With each separator, other than a space, that gives every line as many cells."""
    others = (replace(dialect, separator=mark) for mark in SEPARATORS.replace(SPACE, ""))
    return [one for one in others if _even_rows(one, lines) == len(lines) > 0]


def _even_rows(dialect: Dialect, lines: list[str]) -> int:
    """How many of the lines have the commonest number of cells, if that is more than one."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(len(row) for row in dialect.rows(lines) if len(row) > 1)
    return max(widths.values(), default=0)
