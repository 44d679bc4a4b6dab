"""Short thresholds that part the training rows exactly as the model's own do."""

import math
from collections.abc import Iterator

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.explain.literals import is_midnight, on_the_clock
from hornbeam.tree.conditions import Cut
from hornbeam.tree.schema import Feature
from hornbeam.tree.structure import Tree

SECOND = 1_000_000
DAY = 86_400 * SECOND
_CLOCK_UNITS = (DAY, 3_600 * SECOND, 60 * SECOND, SECOND, 1_000, 1)
SECONDS_IN_A_DAY = 86_400
_WHOLE_SECONDS = (SECONDS_IN_A_DAY, 3_600, 60, 1)


def remembered(tree: Tree, position: int) -> Floats:
    """The training values that the tree keeps of a column: those beside its thresholds."""
    return np.ravel(tree.gap[(tree.feature == position) & np.isfinite(tree.threshold)])


def grain_of(tree: Tree, position: int, feature: Feature) -> int:
    """What every remembered value is a whole number of: 1, or a day, second, …; 0 if nothing."""
    values = np.unique(remembered(tree, position))
    dated = feature.kind == "datetime"
    if (values % 1).any():
        return 0
    if dated and all(is_midnight(on_the_clock(value, feature)) for value in values.tolist()):
        return DAY
    units = (SECOND, 1_000) if dated else _WHOLE_SECONDS if feature.clock else ()
    return next((unit for unit in units if not ((values + feature.origin % unit) % unit).any()), 1)


def short_threshold(cut: Cut, feature: Feature, grain: int) -> float:
    """The roundest number in the cut's gap that is near its true threshold.

    Rounding down to the column's grain changes nothing, so among whole numbers 30.5 becomes 30.
    """
    dated = feature.kind == "datetime"
    rounded = _round_seconds if feature.clock else _round_numbers
    candidates = _round_moments(cut.at, feature, grain) if dated else rounded(cut.at, grain)
    # Of a converted tree's gap, no more is known than a float32 step or two.
    near = max(_nearness(cut, feature), 0 if dated else abs(cut.at) * 2**-22)
    for candidate in candidates:
        same = 0 <= cut.at - candidate < grain
        if cut.below <= candidate < cut.above and (same or abs(candidate - cut.at) <= near):
            return candidate
    # A moment is printed only to the nanosecond, and halfway between two would be rounded.
    return cut.below if dated else cut.at


def beside(cut: Cut, feature: Feature, grain: int) -> tuple[float, float]:
    """Round values just under and just over both the true threshold and the printed one."""
    if feature.clock and not grain:  # The column's type may hold nothing finer than these.
        return cut.below, cut.above
    short = short_threshold(cut, feature, grain)
    if feature.kind == "datetime":
        step = float(max(grain, SECOND))
    else:
        step = grain or 10.0 ** math.floor(math.log10(max(_nearness(cut, feature), 1e-300)))
        # Between two values in tenths, 38.5 reads better than 38.41.
        places = max(len(f"{end:.15g}".partition(".")[2]) for end in (cut.below, cut.above))
        if 0 < places < 4 and 10.0**-places > step:
            step = 10.0**-places
            short = round(math.floor(round(short / step, 6)) * step, places)
    steps = (cut.at - short) // step
    under, over = short + min(steps, 0) * step, short + (max(steps, 0) + 1) * step
    if feature.kind == "numeric" and not grain:
        under, over = float(f"{under:.15g}"), float(f"{over:.15g}")
    # The user's column may be float32, and round what is put into it.
    with np.errstate(over="ignore"):
        narrow = [float(np.float32(value)) for value in (cut.below, cut.above, under, over)]
    stored = narrow[2:] if narrow[:2] == [cut.below, cut.above] else [under, over]
    return (
        under if cut.below <= under <= cut.at and stored[0] <= cut.at else cut.below,
        over if cut.at < over <= cut.above and stored[1] > cut.at else cut.above,
    )


def _nearness(cut: Cut, feature: Feature) -> float:
    """How far a printed threshold may lie from the true one."""
    quarter = cut.above / 4 - cut.below / 4
    if feature.kind == "datetime" or feature.clock:
        return quarter
    return min(quarter, max(quarter / 25, abs(cut.at) / 1000))


def _round_numbers(value: float, grain: int) -> Iterator[float]:
    start = float(math.floor(value)) if grain else value
    yield 0.0
    # Zeros before the point make a number no shorter, until it needs an exponent.
    fewest = len(str(int(abs(start)))) - 1 if abs(start) < 1e16 else 0
    for digits in range(fewest, 17):
        yield float(f"{start:.{digits}e}")


def _round_seconds(value: float, grain: int) -> Iterator[float]:
    for unit in _WHOLE_SECONDS:
        yield float(unit * (math.floor if unit == grain else round)(value / unit))
    yield from _round_numbers(value, grain)


def _round_moments(value: float, feature: Feature, grain: int) -> Iterator[float]:
    shift = _to_wall_clock(value, feature)
    for unit in _CLOCK_UNITS:
        earlier = (math.floor(value) + shift) // unit * unit - shift
        nearest = earlier if unit == grain or 2 * (value - earlier) <= unit else earlier + unit
        # The clocks may have changed since midnight.
        yield float(nearest + (shift - _to_wall_clock(nearest, feature) if unit == DAY else 0))


def _to_wall_clock(value: float, feature: Feature) -> int:
    """What to add to an encoded moment for microseconds since 1970 on the column's own clock."""
    offset = on_the_clock(value, feature).utcoffset() if feature.time_zone else None
    return feature.origin + (round(offset.total_seconds() * SECOND) if offset else 0)
