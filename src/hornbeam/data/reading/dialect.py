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
from hornbeam.errors import HornbeamError

SPACE, GAP = " ", "  "
"""GAP is two spaces or more, so that a cell of aligned text can hold one."""
SEPARATORS, NO_SEPARATOR = "\t;|,， ", "\x1f"
LONGEST_SAMPLE = 200_000

_PADDING = re.compile(r" ?([\t;|,\n]) ?")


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
    """`lines` is the start of the file."""
    from clevercsv import Detector

    told, filled = job.options.separator, [line for line in lines if not line.isspace()]
    if not told and filled and folded(filled[0]) in map(folded, job.expected):
        return Dialect(NO_SEPARATOR)
    sample = _PADDING.sub(r"\1", re.sub("[ \0]+", " ", "".join(filled)).strip(" "))
    found = Detector().detect(sample[:LONGEST_SAMPLE], delimiters=told or SEPARATORS)
    if found is None:
        if not told:
            raise HornbeamError("The file could be split in several ways. Pass --separator.")
        return Dialect(told)
    quote, escape = found.quotechar, "\\" if found.escapechar == "\\" else None
    dialect = Dialect(told or found.delimiter or NO_SEPARATOR, "'" if quote == "'" else '"', escape)
    if dialect.separator == SPACE and not told:
        # Spaces within cells can be as regular as separators, in every row but the header.
        others = [replace(dialect, separator=mark) for mark in (GAP, *SEPARATORS)]
    elif dialect.separator == "\t" and not quote:
        others = [replace(dialect, quote=None)]  # Such files seldom quote: a quote may be text.
    else:
        return dialect
    return max(dialect, *others, key=lambda one: _even_rows(one, filled))


def _even_rows(dialect: Dialect, lines: list[str]) -> int:
    """How many of the lines have the commonest number of cells, if that is more than one."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(len(row) for row in dialect.rows(lines) if len(row) > 1)
    return max(widths.values(), default=0)
