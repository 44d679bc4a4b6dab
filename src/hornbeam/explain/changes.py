"""How large a change to a row is, and which value to suggest.

Fewer columns is always smaller, and then distance decides. A number's distance is its move as a
share of the column's scale, at most 1. Another category, or filling in a blank, counts 1; making a
cell blank counts 2.
"""

import math
from functools import cache

import numpy as np

from hornbeam.arrays import Bools, Floats
from hornbeam.explain.cells import used_features
from hornbeam.explain.thresholds import beside, grain_of, remembered
from hornbeam.tree.conditions import Condition, Interval, Levels
from hornbeam.tree.model import Model


class Changes:
    """What it takes to bring a column's values into a condition."""

    def __init__(self, model: Model) -> None:
        self._tree, self._features = model.tree, model.schema.features
        self.per_column = 2.0 * len(used_features(model.tree)) + 1
        """The size of changing a column at all: more than any sum of distances."""
        self._scale = cache(self._measure_scale)
        grain = cache(lambda at: grain_of(self._tree, at, self._features[at]))
        self._beside = cache(lambda at, cut: beside(cut, self._features[at], grain(at)))

    def size(self, condition: Condition, values: Floats) -> Floats:
        """0 where the condition holds already; infinite where nothing could meet it."""
        distance: Floats | float = 1.0
        if not self._admits_a_value(condition):
            distance = 2.0 if self._admits_a_blank(condition) else math.inf
        elif isinstance(condition, Interval):
            with np.errstate(over="ignore", invalid="ignore"):
                moves = abs(self.into(condition, values) - values)
                distance = np.fmin(moves / self._scale(condition.feature), 1.0)
        return np.where(self.holds(condition, values), 0.0, self.per_column + distance)

    def holds(self, condition: Condition, values: Floats) -> Bools:
        """As routing has it, but a blank that is spread stays on no one branch."""
        holds = condition.holds(values)
        return holds & ~np.isnan(values) if self._tree.spreads_missing else holds

    def into(self, condition: Condition, values: Floats) -> Floats:
        """For values that fail the condition, the nearest round ones that pass."""
        if not self._admits_a_value(condition):
            return np.full(len(values), np.nan)
        if isinstance(condition, Levels):
            codes = condition.codes or condition.passing(self._n_levels(condition))
            return np.full(len(values), float(min(codes)))
        lowest, highest = self._round_ends(condition)
        return np.where(values > _ends(condition)[1], highest, lowest)

    def _round_ends(self, condition: Interval) -> tuple[float, float]:
        low, high = _ends(condition)
        over = [self._beside(condition.feature, condition.low)[1]] if condition.low else []
        under = [self._beside(condition.feature, condition.high)[0]] if condition.high else []
        inside = [end for end in over + under if low < end <= high]
        if not inside:
            return (high, high) if condition.high else (0.0, 0.0)
        return inside[0], inside[-1]

    def _admits_a_value(self, condition: Condition) -> bool:
        if isinstance(condition, Interval):
            low, high = _ends(condition)
            return condition.known and low < high
        if condition.missing:
            return len(condition.excluded) < self._n_levels(condition)
        return bool(condition.codes)

    def _admits_a_blank(self, condition: Condition) -> bool:
        return condition.missing and not self._tree.spreads_missing

    def _n_levels(self, condition: Levels) -> int:
        return len(self._features[condition.feature].levels)

    def _measure_scale(self, feature: int) -> float:
        """The span of a column's remembered values, stretched to 0 if it holds numbers."""
        values = remembered(self._tree, feature)
        if self._features[feature].kind == "numeric" or not values.size:
            values = np.append(values, 0.0)
        return float(values.max()) - float(values.min()) or 1.0


def _ends(condition: Interval) -> tuple[float, float]:
    return (
        condition.low.at if condition.low else -math.inf,
        condition.high.at if condition.high else math.inf,
    )
