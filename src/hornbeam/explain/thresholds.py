"""Short thresholds that part the training rows exactly as the model's own do."""

import math
from collections.abc import Iterator

import numpy as np

from hornbeam.explain.literals import is_midnight, timestamp
from hornbeam.tree.conditions import Cut
from hornbeam.tree.schema import Feature
from hornbeam.tree.structure import Tree

DAY = 86_400_000_000
_CLOCK_UNITS = (DAY, 3_600_000_000, 60_000_000, 1_000_000, 1_000, 1)


def counts_in_wholes(tree: Tree, position: int, feature: Feature) -> bool:
    """Whether every value that the tree remembers of a column is a whole number, or a date."""
    values = tree.gap[(tree.feature == position) & np.isfinite(tree.threshold)].ravel()
    if feature.kind == "datetime":
        return all(is_midnight(timestamp(value, feature)) for value in np.unique(values).tolist())
    return bool((values == np.floor(values)).all())


def short_threshold(cut: Cut, feature: Feature, whole: bool) -> float:
    """The roundest number in the cut's gap that is near its true threshold.

    On a column of whole numbers or dates, rounding down changes nothing, so 30.5 becomes 30.
    """
    width = cut.above - cut.below
    if feature.kind == "datetime":
        candidates, near = _round_moments(cut.at, feature), width / 4
        unit = DAY
    else:
        candidates = _round_numbers(cut.at, whole)
        near, unit = min(width / 4, max(width / 100, abs(cut.at) / 1000)), 1
    for candidate in candidates:
        same = whole and 0 <= cut.at - candidate < unit
        if cut.below <= candidate < cut.above and (same or abs(candidate - cut.at) <= near):
            return candidate
    return cut.at


def _round_numbers(value: float, whole: bool) -> Iterator[float]:
    start = float(math.floor(value)) if whole else value
    yield 0.0
    for digits in range(17):
        yield float(f"{start:.{digits}e}")


def _round_moments(value: float, feature: Feature) -> Iterator[float]:
    offset = timestamp(value, feature).utcoffset()
    shift = feature.origin + (round(offset.total_seconds() * 1e6) if offset else 0)
    for unit in _CLOCK_UNITS:
        earlier = (math.floor(value) + shift) // unit * unit - shift
        yield float(earlier)
        yield float(earlier + unit)
