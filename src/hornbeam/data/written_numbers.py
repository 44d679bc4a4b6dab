"""Numbers as people write them: 1.234,5 and $1,200 and (87.25) and 12% and 1.5万 and 8:30."""

import re
import unicodedata
from typing import NamedTuple

PLAIN = {
    mark: re.compile(rf"\s*[-+]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?\s*", re.ASCII)
    for mark in ".,"
}
CODE = re.compile(r"\s*(?:0\d{2,}|\d{17,})\s*", re.ASCII)
INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE | re.ASCII)
CLOCK = "h:mm"
"""The unit of a time of day or a duration. Its value is in seconds, as it is in Python."""

_CLOCK = re.compile(
    r"(?P<sign>-?)(?P<hour>\d{1,6}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d{1,9})?))?"
    r" ?(?P<half>[AP]M)?",
    re.IGNORECASE | re.ASCII,
)
_DAYS = re.compile(r"\s*(?P<days>-?\d{1,6}) days?(?:,? \+?(?P<clock>\d[\d:.]*))?\s*", re.ASCII)
_ISO_DURATION = re.compile(
    r"(-?)P(?=.*\d)(?:(-?\d{1,6})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,10}(?:\.\d+)?)S)?)?"
)
_POWERS = {"千": 3, "万": 4, "萬": 4, "十万": 5, "百万": 6, "千万": 7, "亿": 8, "億": 8, "万亿": 12}

_USUAL = re.compile(r"-?(?:[1-9]\d{0,2}\.\d{3}|\d+(?P<fraction>\.\d+)?)", re.ASCII)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿元]|USD|EUR|GBP|CNY|RMB|JPY|CHF|INR|AUD|CAD|HKD)"
_WRITTEN = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]{0,400}[0-9])?\.?)(?:[eE](?P<exponent>[-+]?[0-9]{1,4}))?"
    rf" ?(?P<power>(?:{'|'.join(sorted(_POWERS, key=len, reverse=True))})(?![克米瓦卡焦]))?"
    rf"(?P<after>%|{_CURRENCY}|(?<= )[^\W\d_]{{1,8}}|[^\W\dA-Z_]{{1,3}}|°[CF]?)?(?P<close>[-)])?"
)
# By decimal mark. The groups of two are the Indian way: 12,34,567.
_GROUPED = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?P<gap>[{gaps}])(?:(?:\d{{3}}(?P=gap))*|(?:\d\d,)*)\d{{3}})"
        rf"(?:[{mark}]\d*)?"
    )
    for mark, gaps in {".": ",' ", ",": ".' "}.items()
}
# Dropping one of these as if it were a unit would change the number. "1.7 m" is in metres.
_MULTIPLIER = re.compile(r"[\d.]( ?(?i:k|b|mn|bn|thousand|million|billion)| ?M|m)\)?$")
# "5万以上" is a band of amounts, and "3万多" only a rough one.
_BOUNDS = re.compile("以[上下内]|[多余]|左右")
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "’": "'"})


class Number(NamedTuple):
    """A cell's value under each decimal mark, or None where it cannot be read so."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""
    reworded: bool = False
    """Whether a word such as 万 multiplies the digits, or a closing mark makes them negative."""

    def value(self, decimal: str) -> float | None:
        return self.with_point if decimal == "." else self.with_comma


def parse_number(cell: str) -> Number | None:
    """Every reading of a cell as a number; None if it has none."""
    if usual := _USUAL.fullmatch(cell):
        return Number(float(cell), None if usual["fraction"] else float(cell.replace(".", "")))
    text = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY).strip()
    if INFINITY.fullmatch(text):
        return Number(float(text), float(text))
    if clock := _CLOCK.fullmatch(text):
        return _seconds(clock)
    parts = _WRITTEN.fullmatch(text)
    if parts is None or (parts["before"] and parts["after"]):
        return None
    signs = "".join(filter(None, parts.group("open", "sign", "inner", "close")))
    unit = parts["before"] or parts["after"] or ""
    if signs not in ("", "+", "-", "()") or is_abbreviated(text) or _BOUNDS.search(unit):
        return None
    # Shifting the exponent keeps 7.3% the very float that 0.073 is.
    exponent = int(parts["exponent"] or 0) - 2 * (unit == "%") + _POWERS.get(parts["power"], 0)
    sign = "-" if signs in ("-", "()") else ""
    with_point, with_comma = (_value(sign, parts["digits"], exponent, mark) for mark in ".,")
    if with_point is None and with_comma is None:
        return None
    return Number(with_point, with_comma, unit, bool(parts["power"] or parts["close"]))


def parse_duration(cell: str) -> Number | None:
    """Seconds, from `8:30`, `5 days`, `-1 days +23:00:00` or `P1DT4H`. Only 0 needs no unit."""
    if iso := _ISO_DURATION.fullmatch(cell):
        sign, *counts = iso.groups("0")
        total = sum(float(n) * size for n, size in zip(counts, (86_400, 3600, 60, 1), strict=True))
        total = -total if sign == "-" else total
        return Number(total, total, CLOCK)
    parts = _DAYS.fullmatch(cell)
    if parts is None:
        number = parse_number(cell)
        return number if number and (number.unit == CLOCK or number.with_point == 0) else None
    clock = _CLOCK.fullmatch(parts["clock"] or "0:00")
    rest = clock and _seconds(clock)
    if not rest or rest.with_point is None:
        return None
    seconds = 86_400 * int(parts["days"]) + rest.with_point
    return Number(seconds, seconds, CLOCK)


def has_days_and_hours(cell: str) -> bool:
    parts = _DAYS.fullmatch(cell)
    return bool(parts and parts["clock"]) or ("T" in cell and bool(_ISO_DURATION.fullmatch(cell)))


def _seconds(clock: re.Match[str]) -> Number | None:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            return None
        hour = hour % 12 + 12 * (clock["half"].upper() == "PM")
    seconds = 3600 * hour + 60 * int(clock["minute"]) + float(clock["second"] or 0)
    seconds = -seconds if clock["sign"] else seconds
    return Number(seconds, seconds, CLOCK)


def _value(sign: str, digits: str, exponent: int, decimal: str) -> float | None:
    if not _GROUPED[decimal].fullmatch(digits):
        return None
    whole, _, fraction = digits.partition(decimal)
    return float(f"{sign}{re.sub('[^0-9]', '', whole)}.{fraction}e{exponent}")


def is_abbreviated(text: str) -> bool:
    """True of 12k and $1.5M. Such letters mean different things in different trades."""
    return _MULTIPLIER.search(text) is not None


def is_currency(unit: str) -> bool:
    return re.fullmatch(_CURRENCY, unit) is not None


def decimal_marks(numbers: list[Number]) -> list[str]:
    """The decimal marks under which every one of the numbers can be read."""
    return [mark for mark in ".," if all(n.value(mark) is not None for n in numbers)]


def is_plain(texts: list[str], decimal: str) -> bool:
    """Whether all are numbers as a program writes them."""
    return all(map(PLAIN[decimal].fullmatch, texts))


def are_codes(texts: list[str]) -> bool:
    """Whether all are digits, and a float would lose some: the zeros of 007, or the 17th digit."""
    return all(text.strip().isdigit() for text in texts) and any(map(CODE.fullmatch, texts))
