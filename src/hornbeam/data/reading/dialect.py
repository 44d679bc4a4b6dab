"""Chooses the separator and the quoting that make a file's first lines most like a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

from hornbeam.data.limits import MAX_LINE_LENGTH
from hornbeam.data.names import folded
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import is_empty
from hornbeam.data.written_numbers import parse_number

SPACE, GAP = " ", "  "
SEPARATORS = ("\t", ";", "|", ",", "，", SPACE, GAP)
"""In the order that settles a tie. GAP is two spaces or more, so that a cell can hold one."""
JUDGED_CELLS = 400

_LEFT_OVER = re.compile(r"""[\t;|,]|^'.*'$|^".*"$|\\"|^[-\d.]+( +[-\d.]+)+$""")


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
            return re.sub(" {2,}", "\t", line.strip()) + "\n"
        if self.quote and self.quote + " " in line:
            padding = f"(?<={self.quote}) +(?={re.escape(self.separator)}|$)"
            return re.sub(padding, "", line)
        return line


def find_dialect(lines: list[str], job: Job) -> Dialect:
    text = "".join(lines)
    told = job.options.separator or _excel_separator(lines)
    separators = [told] if told else [mark for mark in SEPARATORS if mark in text]
    quotes: list[str | None] = ['"', *("'" if "'" in text else "")]
    escapes = [None, *("\\" if re.search(r"""\\["']""", text) else "")]
    candidates = [Dialect(*choice) for choice in product(separators, quotes, escapes)]
    if "\t" in separators:
        # Tab-separated files seldom quote, so a quote in one may be just a character.
        candidates.append(Dialect("\t", None))
    if not told:
        candidates.append(Dialect("\x1f"))  # One column.
    expected = set(map(folded, job.expected))
    return max(candidates, key=lambda dialect: _score(dialect, lines, expected))


def _excel_separator(lines: list[str]) -> str | None:
    declared = re.fullmatch(r"""sep=([^\w"'\n])\n""", lines[0]) if lines else None
    return declared[1] if declared else None


def _score(dialect: Dialect, lines: list[str], expected: set[str]) -> float:
    """The share of rows with the usual width, weighted by how finished their cells look."""
    rows, failures = _readable_rows(dialect, lines)
    if not rows:
        return 0.0
    width, n_usual = Counter(map(len, rows)).most_common(1)[0]
    usual = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in usual[-1 - JUDGED_CELLS // width :] for cell in row]
    rough = sum(bool(_LEFT_OVER.search(cell)) and not parse_number(cell) for cell in cells)
    score = n_usual / (len(rows) + failures) * (1 - 0.7 * rough / len(cells))
    if width == 1:
        score *= 0.35 if dialect.separator == "\x1f" else 0.1
    elif dialect.separator in (SPACE, GAP):
        score *= 0.8
    return score * (3 if expected.intersection(map(folded, usual[0])) else 1)


def _readable_rows(dialect: Dialect, lines: list[str]) -> tuple[list[list[str]], int]:
    rows: list[list[str]] = []
    reader, failures = dialect.rows(lines), 0
    while True:
        try:
            row = next(reader, None)
        except csv.Error:
            failures += 1
            continue
        if row is None:
            return rows, failures
        if not is_empty(row):
            rows.append(row)
