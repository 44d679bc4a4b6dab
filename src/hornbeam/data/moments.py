"""Columns read as dates and times."""

import datetime
from typing import Any

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.data.cells import Cells, Coded, Moments, coded, quoted
from hornbeam.errors import HornbeamError
from hornbeam.tree.schema import Feature

MOMENT_TYPES = (datetime.date, np.datetime64)


def as_moments(cells: Cells, name: str) -> Moments:
    """A column of dates, of Python's date objects or of ISO 8601 text."""
    if isinstance(cells, Moments):
        return cells
    import pandas as pd

    column = coded(cells)
    values = pd.Index(column.values, dtype=object)
    zones = {_zone(value) for value in column.values}
    parsed = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
    for position, value in enumerate(column.values):
        readable = isinstance(value, (str, *MOMENT_TYPES)) and parsed[position] is not pd.NaT
        if not readable and value != "":
            raise HornbeamError(
                f"Column {quoted(name)} must hold dates, but {column.where(position)}. "
                "Convert the column to dates, or write them like 2026-03-31."
            )
    return _expanded(column, parsed.tz_convert(None).to_numpy(), zones - {""}, name)


def _zone(value: Any) -> str | None:
    """A cell's zone: None if it has none, and "" if the cell is no moment at all."""
    import pandas as pd

    try:
        stamp = pd.Timestamp(value)
    except (TypeError, ValueError):
        return ""
    return "" if stamp is pd.NaT else stamp.tz and str(stamp.tz)


def _expanded(column: Coded, distinct: Any, zones: set[str | None], name: str) -> Moments:
    if None in zones and len(zones) > 1:
        raise HornbeamError(
            f"Column {quoted(name)} mixes times with and without a zone. Give all or none a zone."
        )
    zone = "UTC" if len(zones) > 1 else next(iter(zones), None)
    return Moments(column.mapped(distinct, "NaT", distinct.dtype), zone)


def moment_feature(name: str, moments: Moments) -> Feature:
    """Nanoseconds survive in a float only near the origin, so it moves to them where they occur."""
    micros, fraction = _microseconds(moments)
    known = ~np.isnat(moments.values)
    origin = int(micros[known].min()) if fraction[known].any() else 0
    return Feature(name, "datetime", origin=origin, time_zone=moments.time_zone)


def to_microseconds(moments: Moments, feature: Feature) -> Floats:
    """Each moment's distance from the feature's origin."""
    blank = np.isnat(moments.values)
    if (moments.time_zone is None) != (feature.time_zone is None) and not blank.all():
        then, now = ("no", "one") if moments.time_zone else ("a", "none")
        raise HornbeamError(
            f"Column {quoted(feature.name)} had {then} time zone in training, and has {now} now. "
            "Convert it to match."
        )
    micros, fraction = _microseconds(moments)
    return np.where(blank, np.nan, (micros - feature.origin) + fraction)


def _microseconds(moments: Moments) -> tuple[Ints, Floats]:
    """Whole microseconds since 1970, and what remains of one."""
    values = moments.values
    whole = values.astype("datetime64[us]")
    if np.datetime_data(values.dtype)[0] not in ("ns", "ps", "fs", "as"):
        return whole.view(np.int64), np.zeros(len(values))
    return whole.view(np.int64), (values - whole) / np.timedelta64(1, "us")
