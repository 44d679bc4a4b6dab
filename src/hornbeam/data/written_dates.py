"""Dates and times as people write them, rewritten in ISO 8601."""

import datetime
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)?", re.ASCII)
ORDERS = ("dmy", "mdy")

_MONTHS = [
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
]
_MONTH_NUMBERS = {
    name[:letters]: number for number, name in enumerate(_MONTHS, 1) for letters in (3, 4, 9)
}
_CLOCK = re.compile(
    r"(?:T|,? )(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?P<second>:[0-5]\d(?:[.,]\d{1,9})?)? ?"
    r"(?P<half>[AP]M)? ?(?P<zone>Z|UTC|GMT|[-+](?:0\d|1[0-4])(?::?[0-5]\d)?)?$",
    re.IGNORECASE | re.ASCII,
)
_YEAR, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME, _WEEKDAY = r"(?P<month>[a-z]{3,9})\.?", r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_RECENT = r"(?P<year>(?:19|20)\d\d)"
_SEASON = re.compile(r"\s*\d\d(\d\d)[-/](\d\d)\s*", re.ASCII)
_CLEAR_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?",
        rf"{_RECENT}[-/](?P<month>\d\d?)",
        rf"(?P<month>\d\d?)[-/]{_RECENT}",
        rf"{_NAME},?[-/ ]{_RECENT}",
        r"(?P<month>[a-z]{3})-(?P<year>\d\d)",  # As Excel saves a month.
        rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
    )
]
# With a short year, 1.2.10 and 10-11-12 are as likely to be codes.
_YEAR_LAST = re.compile(
    r"(\d\d?)([-/.])(\d\d?)\2(\d{4})|(\d\d?)(/)(\d\d?)/(\d\d)|(\d\d)(\.)(\d\d)\.(\d\d)", re.ASCII
)


class Moment(NamedTuple):
    """A cell in ISO 8601 under each order of day and month, or None where it cannot be read so."""

    day_first: str | None
    month_first: str | None
    zoned: bool = False

    def value(self, order: str) -> str | None:
        return self.day_first if order == "dmy" else self.month_first

    def certain(self, order: str | None) -> str | None:
        """The only reading, or else that of the given order."""
        if self.day_first and self.month_first and self.day_first != self.month_first:
            return order and self.value(order)
        return self.day_first or self.month_first


def parse_moment(cell: str) -> Moment | None:
    """Every reading of a cell as a date, with or without a time; None if it has none."""
    text = " ".join(cell.split())
    clock = _CLOCK.search(text)
    days = _days(text[: clock.start()] if clock else text)
    time = _time(clock) if clock else ""
    if time is None or not any(days):
        return None
    day_first, month_first = (day and day + time for day in days)
    return Moment(day_first, month_first, bool(clock and clock["zone"]))


def _time(clock: re.Match[str]) -> str | None:
    hour = int(clock["hour"])
    if hour > (12 if clock["half"] else 23):
        return None
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].upper() == "PM")
    second = (clock["second"] or "").replace(",", ".")
    zone = "Z" if (clock["zone"] or "").isalpha() else clock["zone"] or ""
    return f"T{hour:02}:{clock['minute']}{second}{zone}"


@lru_cache(maxsize=2**15)
def _days(text: str) -> tuple[str | None, str | None]:
    for form in _CLEAR_FORMS:
        if parts := form.fullmatch(text):
            day = _day(parts["year"], parts["month"], parts.groupdict().get("day") or "1")
            return day, day
    if parts := _YEAR_LAST.fullmatch(text):
        first, gap, second, year = filter(None, parts.groups())
        # Nobody who writes dates with points puts the month first.
        day_first = _day(year, second, first)
        return day_first, (day_first if gap == "." else None) or _day(year, first, second)
    return None, None


def _day(year: str, month: str, day: str) -> str | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    number = int(month) if month.isdigit() else _MONTH_NUMBERS.get(month.lower(), 0)
    try:
        return datetime.date(century + int(year), number, int(day)).isoformat()
    except ValueError:
        return None


def is_season(text: str) -> bool:
    """True of 2023-24, and of 2011-12, which could be a month."""
    years = _SEASON.fullmatch(text)
    return years is not None and (int(years[1]) + 1) % 100 == int(years[2])


def timestamps(texts: Sequence[str | None], zoned: bool) -> Any:
    """ISO 8601 texts as a pandas array."""
    import pandas as pd

    times = pd.to_datetime(np.array(texts, object), format="ISO8601", errors="coerce", utc=zoned)
    return (times if times.unit == "ns" else times.as_unit("us")).array


def date_orders(moments: list[Moment]) -> list[str]:
    """The orders under which every one of the moments can be read."""
    return [order for order in ORDERS if all(m.value(order) for m in moments)]
