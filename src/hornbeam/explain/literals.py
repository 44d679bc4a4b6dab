"""Names, numbers, moments, durations and short lists as text."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from itertools import islice

import numpy as np

from hornbeam.language import Phrase
from hornbeam.tree.schema import Feature

LEARNERS = {"cart": "CART", "id3": "ID3", "c45": "C4.5"}
ONE_DAY, DAYS = Phrase("{n} day", "{n} 天"), Phrase("{n} days", "{n} 天")

_EPOCH, _WITHIN_PLAIN_YEARS = datetime(1970, 1, 1), 6e16
_JOINERS = "\u200c\u200d"
_OUR_SYNTAX = re.compile(
    r'^$|^[\s"(]|\s$|[,;{}]|^(missing|缺失)$|(^|\s)([<>]=?|=|and|or|is|in|且|或|属于|缺失|不缺失)\s'
    r"|\s([<>]=?|=|and|or|is|in|且|或|属于|缺失|不缺失)$"
)
_LOOKS_LIKE_A_COMPARISON = re.compile(r'[^"\\]*[<>=][^"\\]*')


def harmless(value: object) -> str:
    """The user's text on one line, with what could steer a terminal written as an escape."""
    text = str(value)
    return text if text.isprintable() else "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs":
        return character
    return character.encode("unicode_escape").decode()


def quoted(text: str, always: bool = False) -> str:
    """The text itself, or a Python string literal where a reader could take it for our syntax."""
    unclear = _OUR_SYNTAX.search(text) or _LOOKS_LIKE_A_COMPARISON.fullmatch(text)
    if always or unclear or harmless(text) != text:
        return '"' + harmless(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'
    return text


def number(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def figure(value: float, digits: int = 4) -> str:
    """A measured amount, to a few significant digits, and never fewer than its whole part has."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"


def count(rows: float) -> str:
    """A number of rows, which is fractional where blanks are spread."""
    if 0 < rows < 0.01 or rows >= 1e15:
        return figure(rows, 1 if rows < 1 else 4)
    return f"{rows:,.2f}".rstrip("0").removesuffix(".")


def percent(share: float, aligned: bool = False) -> str:
    """A share to a tenth of a percent, which reads 0% or 100% only if it is.

    `aligned` keeps a tenth of 0, so that the points line up in a column.
    """
    if 1e-12 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    return f"{100 * share:.1f}".removesuffix("" if aligned else ".0") + "%"


def listing(items: Iterable[str], most: int, between: str = ", ") -> str:
    """The first few items, and an ellipsis if there are more."""
    first = list(islice(items, most + 1))
    return between.join(first[:most] + ["…"] * (len(first) > most))


def prose(sentences: Iterable[str], lang: str) -> str:
    """Those that are not empty, as a paragraph. Chinese puts no space between them."""
    return ("" if lang == "zh" else " ").join(filter(None, sentences))


def timestamp(value: float, feature: Feature) -> datetime:
    """An encoded moment as a pandas Timestamp in the column's zone."""
    import pandas as pd

    whole = round(value)
    stamp = pd.Timestamp(feature.origin + whole, unit="us", tz=feature.time_zone)
    nanoseconds = round((value - whole) * 1000)
    return stamp + pd.Timedelta(nanoseconds, "ns") if nanoseconds else stamp


def on_the_clock(value: float, feature: Feature) -> datetime:
    """As `timestamp`, but wherever one can hold it a plain datetime, which is far quicker made."""
    microseconds = feature.origin + int(value)
    if value % 1 or abs(microseconds) > _WITHIN_PLAIN_YEARS:
        return timestamp(value, feature)
    naive = _EPOCH + timedelta(microseconds=microseconds)
    zone = _zone(feature.time_zone)
    return naive.replace(tzinfo=UTC).astimezone(zone) if zone else naive


@cache
def _zone(name: str | None) -> tzinfo | None:
    return timestamp(0, Feature("", time_zone=name)).tzinfo


def moment(value: float, feature: Feature, as_date: bool = True) -> str:
    """An encoded moment in ISO form. With `as_date`, midnight is written as the date alone."""
    stamp = on_the_clock(value, feature)
    if as_date and is_midnight(stamp):
        return str(stamp.date())
    return stamp.isoformat(" ", "minutes" if _on_the_minute(stamp) else "auto")


def duration(seconds: float, lang: str = "en", in_days: bool = False) -> str:
    """Exactly these seconds: `06:04`, `00:00:01.5`, `25 days 2:00`. `in_days` gives `0 days`."""
    whole, point, fraction = np.format_float_positional(abs(seconds), trim="-").partition(".")
    minutes, second = divmod(int(whole), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    rest = f"{minute:02}" + (f":{second:02}{point}{fraction}" if second or fraction else "")
    sign, in_words = "-" if seconds < 0 else "", (ONE_DAY if days == 1 else DAYS)(lang, n=days)
    if (days or in_days) and not seconds % 86_400:
        return sign + in_words
    if not days:
        return f"{sign}{hour:02}:{rest}"
    # Python's "-1 day, 2:00" lies between -1 day and 0, which this must not be taken for.
    return f"-({in_words} {hour}:{rest})" if sign else f"{in_words} {hour}:{rest}"


def is_midnight(stamp: datetime) -> bool:
    return not (stamp.hour or stamp.minute) and _on_the_minute(stamp)


def _on_the_minute(stamp: datetime) -> bool:
    return not (stamp.second or stamp.microsecond or getattr(stamp, "nanosecond", 0))
