"""One name, label, number or moment as text."""

import re
import unicodedata
from typing import Any

from hornbeam.tree.schema import Feature

LEARNERS = {"cart": "CART", "id3": "ID3", "c45": "C4.5"}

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
    if 0 < rows < 0.01:
        return f"{rows:.1g}"
    return f"{rows:,.2f}".rstrip("0").removesuffix(".")


def percent(share: float) -> str:
    """A share to a tenth of a percent, which reads 0% or 100% only if it is."""
    if 1e-12 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def timestamp(value: float, feature: Feature) -> Any:
    """An encoded moment as a pandas Timestamp in the column's zone."""
    import pandas as pd

    whole = round(value)
    moment = pd.Timestamp(feature.origin + whole, unit="us")
    if nanoseconds := round((value - whole) * 1000):
        moment += pd.Timedelta(nanoseconds, "ns")
    return moment.tz_localize("UTC").tz_convert(feature.time_zone) if feature.time_zone else moment


def moment(value: float, feature: Feature, as_date: bool = True) -> str:
    """An encoded moment in ISO form. With `as_date`, midnight is written as the date alone."""
    stamp = timestamp(value, feature)
    if as_date and is_midnight(stamp):
        return str(stamp.date())
    on_the_minute = not (stamp.second or stamp.microsecond or stamp.nanosecond)
    return str(stamp.isoformat(" ", "minutes" if on_the_minute else "auto"))


def is_midnight(stamp: Any) -> bool:
    wall_clock = stamp.tz_localize(None)
    return bool(wall_clock == wall_clock.normalize())
