"""Short thresholds that part the training rows exactly as the model's own do."""

import math
from collections.abc import Iterator

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.explain.literals import is_midnight, timestamp
from hornbeam.tree.conditions import Cut
from hornbeam.tree.schema import Feature
from hornbeam.tree.structure import Tree

DAY = 86_400_000_000
_CLOCK_UNITS = (DAY, 3_600_000_000, 60_000_000, 1_000_000, 1_000, 1)


def remembered(tree: Tree, position: int) -> Floats:
    """The training values that the tree keeps of a column: those beside its thresholds."""
    return np.ravel(tree.gap[(tree.feature == position) & np.isfinite(tree.threshold)])


def counts_in_wholes(tree: Tree, position: int, feature: Feature) -> bool:
    """Whether every value that the tree remembers of a column is a whole number, or a date."""
    values = remembered(tree, position)
    if feature.kind == "datetime":
        return all(is_midnight(timestamp(value, feature)) for value in np.unique(values).tolist())
    return bool((values == np.floor(values)).all())


def short_threshold(cut: Cut, feature: Feature, whole: bool) -> float:
    """The roundest number in the cut's gap that is near its true threshold.

    On a column of whole numbers or dates, rounding down changes nothing, so 30.5 becomes 30.
    """
    dated = feature.kind == "datetime"
    candidates = _round_moments(cut.at, feature, whole) if dated else _round_numbers(cut.at, whole)
    near, unit = _nearness(cut, feature), DAY if dated else 1
    for candidate in candidates:
        same = whole and 0 <= cut.at - candidate < unit
        if cut.below <= candidate < cut.above and (same or abs(candidate - cut.at) <= near):
            return candidate
    return cut.at


def beside(cut: Cut, feature: Feature, whole: bool) -> tuple[float, float]:
    """Round values just under and just over both the true threshold and the printed one."""
    short = short_threshold(cut, feature, whole)
    if feature.kind == "datetime":
        step = float(DAY if whole else 1_000_000)
    else:
        step = (
            1.0 if whole else 10.0 ** math.floor(math.log10(max(_nearness(cut, feature), 1e-300)))
        )
    steps = (cut.at - short) // step
    under, over = short + min(steps, 0) * step, short + (max(steps, 0) + 1) * step
    if feature.kind == "numeric":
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
    if feature.kind == "datetime":
        return quarter
    return min(quarter, max(quarter / 25, abs(cut.at) / 1000))


def _round_numbers(value: float, whole: bool) -> Iterator[float]:
    start = float(math.floor(value)) if whole else value
    yield 0.0
    # Zeros before the point make a number no shorter, until it needs an exponent.
    fewest = len(str(int(abs(start)))) - 1 if abs(start) < 1e16 else 0
    for digits in range(fewest, 17):
        yield float(f"{start:.{digits}e}")


def _round_moments(value: float, feature: Feature, whole: bool) -> Iterator[float]:
    offset = timestamp(value, feature).utcoffset()
    shift = feature.origin + (round(offset.total_seconds() * 1e6) if offset else 0)
    for unit in _CLOCK_UNITS:
        earlier = (math.floor(value) + shift) // unit * unit - shift
        yield float(earlier if whole or 2 * (value - earlier) <= unit else earlier + unit)
