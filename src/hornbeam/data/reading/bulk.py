"""Parses a long delimited file with pandas, and checks what its parser lets pass in silence."""

import csv
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice, repeat

import numpy as np
import pandas as pd

from hornbeam.arrays import Ints
from hornbeam.data.limits import check_file_size
from hornbeam.data.names import folded
from hornbeam.data.reading.dialect import GAP, SPACE, Dialect
from hornbeam.data.reading.grid import Column, Grid, Words, filled
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import Row, is_value
from hornbeam.data.reading.marks import CLEAR, DOUBTFUL, is_mark, without_marks
from hornbeam.data.reading.source import Text
from hornbeam.data.written_numbers import are_codes

FEW_LABELS = 100
# pandas looks up every cell that starts as some mark does, so "-" would slow all negative numbers.
MARKS = {"", *(mark for mark in CLEAR | DOUBTFUL if mark[0] not in "-.")}


@dataclass(frozen=True)
class Body:
    """The rows below the header, with `sample` as their first ones."""

    text: Text
    dialect: Dialect
    sample: Grid
    numeric: Collection[str]

    @property
    def start(self) -> int:
        return int(self.sample.rows[0]) - 1

    def parse(self, as_text: Collection[str] = ()) -> pd.DataFrame:
        numeric = set(self.numeric) - set(as_text)
        dialect, sample = self.dialect, self.sample
        types = {name: _text_type(sample.words(name)) for name in set(sample.names) - numeric}
        with self.text.whole() as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            frame: pd.DataFrame = pd.read_csv(
                file,
                compression=None,
                sep=r"\s+" if dialect.separator == SPACE else dialect.separator,
                quotechar=dialect.quote or '"',
                quoting=dialect.quoting,
                escapechar=dialect.escape,
                skipinitialspace=True,
                skip_blank_lines=False,
                skiprows=self.start,
                header=None,
                names=sample.names,
                dtype=types,
                decimal=sample.habits.decimal or ".",
                keep_default_na=False,
                na_values=dict.fromkeys(numeric, tuple(MARKS | sample.habits.marks)),
            )
        return frame

    def reread(self, names: Sequence[str], rows: Ints) -> dict[str, Words]:
        frame = self.parse(as_text=names)[list(names)]
        if len(rows) < len(frame):
            frame = frame.take(rows - self.start - 1)
        return {name: Words.of(frame[name]) for name in names}

    def lengths(self, grid: Grid) -> Ints:
        """How many cells each row has. pandas pads a short row, so look at those that end blank."""
        lengths = np.full(len(grid.rows), len(grid.columns))
        suspect = ~filled(grid.columns[grid.names[-1]])
        texts = (column.texts for column in grid.columns.values() if isinstance(column, Words))
        if any("\n" in joined or "\r" in joined for joined in map("".join, texts)):
            # Rows are not lines here, and a stray quote may have swallowed some.
            suspect[:] = True
        if suspect.any():
            chosen = chain(suspect.tolist(), repeat(True))
            with self.text.lines() as lines:
                rows = self.dialect.rows(compress(islice(lines, self.start, None), chosen))
                found = np.fromiter(map(len, rows), np.int64)
            if len(found) != suspect.sum():
                raise csv.Error("the two parsers count the rows differently")
            lengths[suspect] = found
        return lengths


def read_in_bulk(
    text: Text, dialect: Dialect, head: Sequence[Row], sample: Grid, job: Job
) -> tuple[Grid, Ints] | None:
    """The grid and each row's length; None if the file is one for the `csv` module."""
    if not len(sample.rows):
        return None
    numeric = _numeric_columns(sample, job)
    body = Body(text, dialect, sample, numeric)
    above = "".join(cell for row in head[: body.start] for cell in row)
    too_wide = max(map(len, head[body.start :])) > len(sample.names)
    if too_wide or "\n" in above or dialect.separator == GAP or not dialect.separator.isascii():
        return None
    sampled = sum(len(cell) + 1 for row in head for cell in row)
    check_file_size(text.source.rough_size() * len(head) // sampled, len(sample.names))
    try:
        frame = body.parse()
        rows = np.arange(len(frame)) + body.start + 1
        # A word in a later row has left its column unparsed, wholly or in part.
        failed = [name for name in numeric if frame[name].dtype.kind not in "if"]
        columns: dict[str, Column] = {name: frame[name] for name in sample.names}
        columns |= {name: Words.of(frame[name]) for name in set(sample.names) - set(numeric)}
        columns |= body.reread(failed, rows) if failed else {}
        grid = replace(sample, columns=columns, rows=rows, reread=body.reread)
        return grid, body.lengths(grid)
    except (csv.Error, pd.errors.ParserError, OverflowError) as error:
        if "out of memory" in str(error):
            raise MemoryError from None
        return None


def _numeric_columns(sample: Grid, job: Job) -> list[str]:
    """Those that start as plain numbers, but for labels and codes, whose spelling matters."""
    spelled = set(map(folded, job.spelled))
    if len(sample.words(sample.names[-1]).texts) <= FEW_LABELS:
        spelled.add(folded(sample.names[-1]))
    numeric = []
    for name in sample.names:
        texts = without_marks(sample.words(name).texts)
        plain = texts and sample.habits.plain_decimal(texts) and not are_codes(texts)
        if plain and folded(name) not in spelled:
            numeric.append(name)
    return numeric


def _text_type(sample: Words) -> str:
    """Categories are quicker if few, but without a word among them pandas reads 007 as 7."""
    few = 2 * len(sample.texts) < len(sample.codes)
    return "category" if few and any(map(_is_word, sample.texts)) else "object"


def _is_word(text: str) -> bool:
    return not (is_value(text) or is_mark(text) or folded(text) in ("true", "false"))
