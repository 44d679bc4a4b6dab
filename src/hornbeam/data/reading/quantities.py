"""Reads a whole column of text as numbers, or as dates, under one convention."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.data.names import shown
from hornbeam.data.reading.grid import Grid
from hornbeam.data.reading.job import Job
from hornbeam.data.written_dates import ISO, ORDERS, parse_moment, timestamps
from hornbeam.data.written_numbers import CLOCK, Number, is_currency, parse_number
from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase

READ_AS = Phrase("Column {name}: read {text} as {value}.", "列 {name}：已将 {text} 读作 {value}。")
READ_AS_TIMES = Phrase(
    "Column {name}: read times such as {text} with the hours first.",
    "列 {name}：{text} 等时间按“时:分”读取。",
)
_LONGEST_DURATION = 9e9
"""Seconds. A count of nanoseconds ends a little later."""


@dataclass(frozen=True)
class Reading:
    """The value of each of some distinct texts; missing where a text has none."""

    values: Any
    unit: str = ""
    example: int | None = None
    """A text whose reading is worth showing to the user."""
    doubt: tuple[int, str, str] | None = None
    """A text with two readings, those readings, and the flags that choose between them."""

    def confirm(self, grid: Grid, name: str, texts: list[str], job: Job) -> None:
        """Adopt this reading: refuse it if it is a guess, and mention it if it is not plain."""
        if self.doubt:
            at, readings, flags = self.doubt
            row = grid.first_row(grid.words(name), texts[at])
            raise HornbeamError(
                f"Column {shown(name)} is ambiguous: {shown(texts[at])} in row {row} could be "
                f"{readings}. Pass {flags}."
            )
        if self.example is not None and (self.unit != CLOCK or parse_number(texts[self.example])):
            value = self.values[self.example]
            value = f"{value:.15g}" if isinstance(value, float) else str(value)
            text = shown(texts[self.example])
            phrase = READ_AS_TIMES if self.unit == CLOCK else READ_AS
            job.note(phrase, name=shown(name), text=text, value=value.removesuffix(" 00:00:00"))


def read_numbers(
    texts: list[str], grid: Grid, job: Job, parse: Callable[[str], Number | None] = parse_number
) -> Reading:
    habits = grid.habits
    if parse is parse_number and (decimal := habits.plain_decimal(texts)):
        plain = texts if decimal == "." else [text.replace(",", ".") for text in texts]
        return Reading(np.fromiter(map(float, plain), np.float64, len(texts)))
    numbers = _with_one_unit([parse(text) for text in texts])
    point, comma = ([n and n.value(mark) for n in numbers] for mark in ".,")
    differing = _differences(point, comma)
    decimal = job.options.decimal or _better(".,", point, comma) or habits.decimal
    doubt = None
    if decimal is None and differing:
        at = differing[0]
        if habits.separator == ";" or ("," in texts[at] and habits.separator != ","):
            doubt = at, f"{point[at]:g} or {comma[at]:g}", "--decimal . or --decimal ,"
    decimal = decimal or "."
    values = np.array(point if decimal == "." else comma, dtype=np.float64)
    grouped = (at for at in differing if decimal not in texts[at])
    notable = [(at, n.unit) for at, n in enumerate(numbers) if n and (n.unit or n.reworded)]
    example, unit = notable[0] if notable else (next(grouped, None), "")
    return Reading(values, unit, example, doubt)


def _with_one_unit(numbers: list[Number | None]) -> list[Number | None]:
    """Only those in the commonest unit. A currency may be left off, and zero needs no unit."""
    units = [unit for unit, _ in Counter(n.unit for n in numbers if n).most_common()]
    allowed = set(units[:1])
    if not units or not units[0] or is_currency(units[0]):
        allowed = {"", next(filter(is_currency, units), "")}
    return [n if n and (n.unit in allowed or n == Number(0.0, 0.0)) else None for n in numbers]


def read_moments(texts: list[str], grid: Grid, job: Job) -> Reading:
    if all(map(ISO.fullmatch, texts)):
        return Reading(timestamps(texts, zoned=False))
    moments = [parse_moment(text) for text in texts]
    # A time without an offset cannot be compared with those that have one.
    zoned = 2 * sum(m.zoned for m in moments if m) > sum(m is not None for m in moments)
    day_first, month_first = (
        [m.value(order) if m and m.zoned == zoned else None for m in moments] for order in ORDERS
    )
    differing = _differences(day_first, month_first)
    order = job.options.date_order or _better(ORDERS, day_first, month_first)
    order = order or grid.habits.date_order
    doubt = None
    if order is None and differing:
        at = differing[0]
        readings = f"{day_first[at]} or {month_first[at]}"
        doubt = at, readings, "--date-order dmy or --date-order mdy"
    values = timestamps(month_first if order == "mdy" else day_first, zoned)
    return Reading(values, example=next(iter(differing), 0), doubt=doubt)


def _differences(first: Sequence[object], second: Sequence[object]) -> list[int]:
    pairs = enumerate(zip(first, second, strict=True))
    return [at for at, (a, b) in pairs if a is not None and b is not None and a != b]


def _better(names: Sequence[str], first: Sequence[object], second: Sequence[object]) -> str | None:
    """The name of the convention that reads more of the texts, unless it is a tie."""
    lead = second.count(None) - first.count(None)
    return None if lead == 0 else names[lead < 0]


def as_durations(seconds: Array) -> Array:
    """The type by which a model knows to print these numbers as times."""
    if (abs(seconds) > _LONGEST_DURATION).any():
        return seconds
    return np.rint(seconds * 1e9).astype("timedelta64[ns]")


def whole_if_possible(values: Array) -> Array:
    """Integers, if all are; so 12 and 12.0 are one thing, whichever parser met them."""
    for part in values[:100], values:
        if not ((part == np.rint(part)) & (abs(part) <= 2**53)).all():
            return values
    return values.astype(np.int64)
