"""Decides whether a column holds numbers, dates or categories, or holds it to a given kind."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.arrays import Array, Ints
from hornbeam.data.identifiers import is_named_like_an_id
from hornbeam.data.names import shown
from hornbeam.data.reading.categories import read_categories
from hornbeam.data.reading.grid import Grid, Words
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.layout import is_value
from hornbeam.data.reading.marks import are_marks
from hornbeam.data.reading.quantities import (
    Reading,
    as_durations,
    read_moments,
    read_numbers,
    whole_if_possible,
)
from hornbeam.data.spellings import marked_moments, marked_numbers, unmarked
from hornbeam.data.written_dates import is_season, parse_moment
from hornbeam.data.written_numbers import (
    CLOCK,
    are_codes,
    has_days_and_hours,
    is_abbreviated,
    is_currency,
    parse_duration,
    parse_number,
)
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase

FEW_VALUES = 10
"""So few numbers beside a word, as in 2, 3, 4, 5more, are levels rather than measurements."""
PROBED_TEXTS = 200
DATE_NAME = re.compile(r"(?<![a-z])(?:date|dob|dt)(?![a-z])|Date|DATE|[Dd]atum|日期|时间|生日")
SERIAL_ZERO = np.datetime64("1899-12-30")
"""A spreadsheet counts its days from here."""
POSSIBLE_SERIALS, RECENT_SERIALS = (7306, 62094), (40179, 49310)
"""From 1920 to 2070, and from 2010 to 2035."""

CODES = Phrase(
    "Column {name}: read as codes, to keep every digit. For numbers, pass --numeric {name}.",
    "列 {name}：为保留每一位数字，已按类别读取。如果是数值，请加 --numeric {name}。",
)
ABBREVIATED = Phrase(
    "Column {name} is read as categories. If cells such as {text} are amounts, write them in full.",
    "列 {name} 已按类别读取。如果 {text} 等单元格是数量，请写成完整的数字。",
)
SERIALS = Phrase(
    "Column {name} is read as numbers, but may be a spreadsheet's dates: {number} would be {date}. "
    "If so, format it as dates and save the file again, and the rules will show dates.",
    "列 {name} 已按数字读取，但可能是电子表格的日期序列号：{number} 即 {date}。"
    "若如此，请将该列设为日期格式后重新保存，规则中便会显示日期。",
)
MIXED = Phrase(
    "Column {name} mixes {plural} with words such as {word}, so it is read as categories.",
    "列 {name} 中{plural}与 {word} 等文字混杂，因此按类别读取。",
)


@dataclass(frozen=True)
class Quantity:
    plural: Phrase
    parse: Callable[[str], object]
    read: Callable[[list[str], Grid, Job], Reading]
    dtype_kinds: str


NUMBERS = Quantity(Phrase("numbers", "数字"), parse_number, read_numbers, "iuf")
DURATIONS = Quantity(
    Phrase("times", "时间"), parse_duration, partial(read_numbers, parse=parse_duration), ""
)
DATES = Quantity(Phrase("dates", "日期"), parse_moment, read_moments, "M")
BARE_NUMBERS = (
    (
        DATES,
        r"[0-9]{5}([.,][0-9]+)?",
        "perhaps a spreadsheet's day number. Format the column as dates, and save the file again.",
    ),
    (
        DATES,
        r"-?[0-9]{9,19}",
        'perhaps a count from 1970. Save dates as text: in pandas, with date_format="iso".',
    ),
    (
        DURATIONS,
        r"-?[0-9][0-9.,e+-]*",
        "which could count anything from days to nanoseconds. Write it like 36:00:00 or 2 days.",
    ),
)
"""Why a number may stand where it cannot be read, and what to do about it."""


@dataclass(frozen=True)
class Present:
    """The distinct texts of a column that would not be missing among numbers."""

    words: Words
    positions: Ints
    texts: list[str]

    @classmethod
    def of(cls, words: Words, job: Job) -> Present:
        present = ~np.fromiter(are_marks(words.texts, job.options.missing), bool)
        return cls(words, np.flatnonzero(present), list(compress(words.texts, present.tolist())))

    def spread(self, values: Any) -> Any:
        """One value per row, from one per text."""
        index = np.full(len(self.words.texts), -1)
        index[self.positions] = np.arange(len(self.positions))
        return pd.api.extensions.take(values, index[self.words.codes], allow_fill=True)


def read_column(grid: Grid, name: str, job: Job, remedy: str | None = None) -> Any:
    """The column as the kind that its cells show. `remedy` is the flag that accepts words in it."""
    column = grid.columns[name]
    if isinstance(column, Words):
        values = _read_words(grid, name, column, job, remedy)
    else:
        values = _finished(column, job)
    if values.dtype.kind in "if":
        _note_serial_dates(name, values, job)
    return values


def amounts_in(column: Any) -> Quantity:
    """`5 days` is a number with a unit, unless other cells add hours, as pandas writes them."""
    in_days = isinstance(column, Words) and any(map(has_days_and_hours, _probe(column.texts)))
    return DURATIONS if in_days else NUMBERS


def holds_times(column: Any) -> bool:
    """Whether a column of amounts writes them as durations or times of day."""
    numbers = map(parse_number, _probe(column.texts)) if isinstance(column, Words) else ()
    return amounts_in(column) is DURATIONS or any(one and one.unit == CLOCK for one in numbers)


def _read_words(grid: Grid, name: str, column: Words, job: Job, remedy: str | None) -> Any:
    present = Present.of(column, job)
    probe = _probe(present.texts)
    if name in grid.declared or (not probe and any(map(str.strip, column.texts))):
        return _categories_or_blank(grid, name, job)
    if are_codes(present.texts):
        job.note(CODES, name=shown(name))
    elif not (probe[1:] and all(map(is_season, probe))):
        for quantity in amounts_in(column), DATES:
            if not probe or any(map(quantity.parse, probe)):
                reading = quantity.read(present.texts, grid, job)
                if _holds(quantity, reading, present, grid, name, job, remedy):
                    reading.confirm(grid, name, present.texts, job)
                    values = _finished(present.spread(reading.values), job)
                    return as_durations(values) if reading.unit == CLOCK else values
    if len(amounts := [*filter(is_abbreviated, probe)]) > max(FEW_VALUES, len(probe) // 2):
        job.note(ABBREVIATED, name=shown(name), text=shown(amounts[0]))
    return read_categories(grid, name, job)


def _note_serial_dates(name: str, values: Array, job: Job) -> None:
    """By its name, or else by many whole numbers that all fall in recent years."""
    first = values[:PROBED_TEXTS]
    first = np.unique(first[np.isfinite(first)])
    named = DATE_NAME.search(name)
    low, high = POSSIBLE_SERIALS if named else RECENT_SERIALS
    suspect = len(first) > 0 if named else len(first) > FEW_VALUES and not (first % 1).any()
    if suspect and low <= first[0] and low <= np.nanmin(values) and np.nanmax(values) <= high:
        day = int(first[-1])
        job.note(SERIALS, name=shown(name), number=day, date=SERIAL_ZERO + np.timedelta64(day, "D"))


def _probe(texts: list[str]) -> list[str]:
    return texts[:: 1 + len(texts) // PROBED_TEXTS]


def is_all_words(words: Words) -> bool:
    return not any(map(is_value, _probe(words.texts)))


def _categories_or_blank(grid: Grid, name: str, job: Job) -> Any:
    categories = read_categories(grid, name, job)
    return categories if len(categories.categories) else np.full(len(categories), np.nan)


def _holds(
    quantity: Quantity,
    reading: Reading,
    present: Present,
    grid: Grid,
    name: str,
    job: Job,
    remedy: str | None,
) -> bool:
    """Whether the column is of this kind. It is an error if only a few strays say otherwise."""
    is_word = np.asarray(pd.isna(reading.values))
    counts = present.words.counts[present.positions]
    n_words, n_values = int(is_word.sum()), int((~is_word).sum())
    varied = n_values > FEW_VALUES or 2 * n_values > counts[~is_word].sum()
    worded = reading.unit and reading.unit != "%" and not is_currency(reading.unit)
    if worded and not varied and name not in grid.durations:
        return False  # "36 months" and "60 months" read better as they are.
    if not n_words:
        return True
    share = counts[is_word].sum() / counts.sum()
    measured = varied or quantity is DATES or (reading.values[~is_word] % 1 != 0).any()
    few_words = n_words <= max(3, n_values // 10) or share <= 0.1
    word = present.texts[is_word.argmax()]
    if n_values > n_words and few_words and (measured or share <= 0.01):
        if not is_named_like_an_id(name):
            remedy = remedy or f"--categorical {_argument(name)}"
            raise _stray(grid, name, word, f"holds {quantity.plural.en}", remedy)
    elif share <= 0.5:
        job.note(MIXED, name=shown(name), plural=job.say(quantity.plural), word=shown(word))
    return False


def read_as(quantity: Quantity, grid: Grid, name: str, job: Job) -> Any:
    """The column as numbers, or as dates, whatever its cells suggest."""
    column = grid.columns[name]
    if not isinstance(column, Words) and column.dtype.kind in quantity.dtype_kinds:
        return _finished(column, job)
    present = Present.of(grid.words(name), job)
    reading = quantity.read(present.texts, grid, job)
    for at in np.flatnonzero(pd.isna(reading.values))[:1]:
        word = present.texts[at]
        for meant, pattern, cause in BARE_NUMBERS:
            if quantity is meant and re.fullmatch(pattern, word):
                raise HornbeamError(
                    f"Column {shown(name)} must hold {quantity.plural.en}, but row "
                    f"{grid.first_row(present.words, word)} has {shown(word)}, {cause}"
                )
        raise _stray(grid, name, word, f"must hold {quantity.plural.en}")
    reading.confirm(grid, name, present.texts, job)
    return _finished(present.spread(reading.values), job)


def _stray(grid: Grid, name: str, word: str, claim: str, remedy: str = "") -> HornbeamError:
    row = grid.first_row(grid.words(name), word)
    return HornbeamError(
        f"Column {shown(name)} {claim}, but row {row} has {shown(word)}. Fix the cell, "
        f"or pass {remedy and remedy + ', or '}--missing {_argument(word)} if it means missing."
    )


def _argument(text: str) -> str:
    return text if text.isidentifier() else shown(text)


def _finished(values: Any, job: Job) -> Any:
    """Dates, or numbers as int64 or float64, without those that the user calls missing."""
    if values.dtype.kind == "M":
        times: Any = pd.DatetimeIndex(values)
        if job.options.missing and len(marks := marked_moments(job.spelling)):
            times = times.where(~(times.tz_convert(None) if times.tz else times).isin(marks))
        return times.array
    if isinstance(values, pd.Series):
        whole = values.dtype.kind == "i" and not values.hasnans
        values = (
            values.to_numpy(np.int64) if whole else values.to_numpy(np.float64, na_value=np.nan)
        )
    values = unmarked(values, marked_numbers(job.spelling))
    return whole_if_possible(values) if values.dtype.kind == "f" else values


def refuse_infinity(grid: Grid, name: str, values: Any) -> None:
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise HornbeamError(
            f"Column {shown(name)} holds infinity in row {grid.rows[np.isinf(values).argmax()]}. "
            "Replace it with a number or leave it blank."
        )
