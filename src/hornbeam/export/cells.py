"""Thresholds and categories in the terms of the user's own columns."""

import math

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.data.cells import Moments
from hornbeam.data.moments import to_microseconds
from hornbeam.data.names import shown
from hornbeam.errors import HornbeamError
from hornbeam.tree.conditions import Cut
from hornbeam.tree.schema import Feature

_LAST_MICROSECOND_WITH_NANOSECONDS = 2**63 // 1000 - 1


def holds_text(feature: Feature) -> bool:
    """Whether the column's categories are text, rather than numbers or booleans."""
    return feature.kind == "categorical" and all(isinstance(v, str) for v in feature.levels)


def level_numbers(feature: Feature) -> Floats:
    """Categories that are numbers or booleans, as doubles. They rise."""
    for level in feature.levels:
        if float(level) != level:
            raise HornbeamError(
                f"Column {shown(feature.name)} has the category {level}, which a double cannot "
                "hold. Fit with that column as text."
            )
    return np.array(feature.levels, np.float64)


def last_moment(feature: Feature, cut: Cut) -> int:
    """The latest moment that is not above the cut, in nanoseconds since 1970."""

    def last_of(first: int, count: int, unit: str) -> int:
        moments = Moments((first + np.arange(count)).view(f"M8[{unit}]"), feature.time_zone)
        return first + int((to_microseconds(moments, feature) <= cut.at).sum()) - 1

    # Far from the origin, up to 32 microseconds share one float.
    microseconds = last_of(feature.origin + math.floor(cut.at), 64, "us")
    if abs(microseconds) > _LAST_MICROSECOND_WITH_NANOSECONDS:
        return microseconds * 1000
    return last_of(microseconds * 1000, 1000, "ns")


def moment_text(nanoseconds: int, digits: int = 9) -> str:
    """The moment in ISO form, rounded down to `digits` decimals of a second."""
    seconds, fraction = divmod(nanoseconds, 10**9)
    decimals = f"{fraction:09}"[:digits].rstrip("0")
    return str(np.datetime64(seconds, "s")).replace("T", " ") + f".{decimals}".rstrip(".")
