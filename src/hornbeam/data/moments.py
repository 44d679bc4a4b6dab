"""Columns read as dates and times."""

import datetime
from contextlib import suppress
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.data.cells import Cells, Coded, Moments, coded, quoted, row_name
from hornbeam.errors import HornbeamError
from hornbeam.tree.schema import Feature, is_time_zone

MOMENT_TYPES = (datetime.date, np.datetime64)
_FINE_UNITS = ("ns", "ps", "fs", "as")


def as_moments(cells: Cells, name: str) -> Moments:
    """A column of dates, of Python's date objects or of ISO 8601 text."""
    if isinstance(cells, Moments):
        _check_years(cells.values, name)
        return cells
    import pandas as pd

    column = coded(cells)
    stamps = [_stamp(column, position, name) for position in range(len(column.values))]
    zones = {stamp.tzinfo and str(stamp.tzinfo) for stamp in stamps if stamp is not None}
    if None in zones and len(zones) > 1:
        raise HornbeamError(
            f"Column {quoted(name)} mixes times with and without a zone. Give all or none a zone."
        )
    in_utc = pd.to_datetime(stamps, utc=True).tz_convert(None).to_numpy()
    zone = "UTC" if len(zones) > 1 else next(iter(zones), None)
    return Moments(column.mapped(in_utc, "NaT", in_utc.dtype), zone)


def _check_years(values: Array, name: str) -> None:
    """Beyond these a date cannot be printed, and a count of microseconds soon overflows."""
    if np.datetime_data(values.dtype)[0] in _FINE_UNITS:
        return
    known = values[~np.isnat(values)]
    for moment in (known.min(), known.max()) if known.size else ():
        # In UTC, 9999-12-31 of a western zone falls in the next year.
        if not 0 <= 1970 + int(moment.astype("datetime64[Y]").view(np.int64)) <= 10_000:
            raise HornbeamError(
                f"Column {quoted(name)} must hold dates of the years 1 to 9999, but "
                f"{row_name(int(np.argmax(values == moment)))} has {moment}. "
                "Check the unit, or leave the cell blank."
            )


def _stamp(column: Coded, position: int, name: str) -> Any:
    import pandas as pd

    value = column.values[position]
    with suppress(ValueError):
        if isinstance(value, str) and value.strip():
            # pandas would also read 03/04/2026, by guessing which is the month.
            datetime.datetime.fromisoformat(value.strip())
        if isinstance(value, (str, *MOMENT_TYPES)):
            return pd.Timestamp(value) if str(value).strip() else None
    raise HornbeamError(
        f"Column {quoted(name)} must hold dates, but {column.where(position)}. "
        "Convert the column to dates, or write them like 2026-03-31."
    )


def moment_feature(name: str, moments: Moments) -> Feature:
    """Nanoseconds survive in a float only near the origin, so it moves to them where they occur."""
    micros, fraction = _microseconds(moments)
    known = ~np.isnat(moments.values)
    origin = int(micros[known].min()) if fraction[known].any() else 0
    zone = moments.time_zone
    if zone is not None and not is_time_zone(zone):
        zone = "UTC"
    return Feature(name, "datetime", origin=origin, time_zone=zone)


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
    whole = micros - feature.origin
    cells = np.where(blank, np.nan, whole + fraction)
    if fraction.any():
        # Rounding up keeps a moment just after a threshold on the far side of it.
        cells = np.where(cells - whole < fraction, np.nextafter(cells, np.inf), cells)
    return cells


def _microseconds(moments: Moments) -> tuple[Ints, Floats]:
    """Whole microseconds since 1970, and what remains of one."""
    values = moments.values
    whole = values.astype("datetime64[us]")
    if np.datetime_data(values.dtype)[0] not in _FINE_UNITS:
        return whole.view(np.int64), np.zeros(len(values))
    return whole.view(np.int64), (values - whole) / np.timedelta64(1, "us")
