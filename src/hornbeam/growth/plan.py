"""Settings and a sample, put into the records that the kernels read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.settings import UNLIMITED, Settings
from hornbeam.kernels import records
from hornbeam.kernels.impurity import Classes, Numbers
from hornbeam.kernels.records import FEATURE, NODE, NONE, RULES, SEARCH, SLOTS, Record, record_maker
from hornbeam.kernels.routing import LevelTable
from hornbeam.kernels.subsets import PARTIAL_ROWS, Groups
from hornbeam.kernels.targets import N_SUMS, Rows
from hornbeam.tree.schema import Feature

_SMALL_TABLE = 1 << 15
"""Cells."""
_CRITERIA = {
    "gini": records.GINI,
    "entropy": records.ENTROPY,
    "gain_ratio": records.ENTROPY,
    "squared_error": records.SQUARED_ERROR,
    "poisson": records.POISSON,
    "absolute_error": records.ABSOLUTE_ERROR,
}


@dataclass(frozen=True)
class Weighting:
    """How growth sees the weights: divided by `scale`, so that their squares cannot overflow."""

    scale: float = 1.0
    uniform: bool = True
    """Whether they are then all 1."""
    exact: bool = True
    """Whether they are then whole numbers with an exact sum."""

    @classmethod
    def of(cls, positive: Floats, settings: Settings) -> Weighting:
        lightest, heaviest = float(positive.min()), float(positive.max())
        counts_cases = settings.algorithm == "c45"
        if lightest == heaviest and not counts_cases:
            return cls(heaviest)
        moderate = counts_cases or 1e-6 < heaviest < 1e9
        scale = 1.0 if moderate else 2.0 ** (math.frexp(heaviest)[1] - 1)
        whole = moderate and heaviest < 1e6 and bool((positive == np.rint(positive)).all())
        return cls(scale, uniform=False, exact=whole)


@cache
def _x_log_x() -> Floats:
    counts = np.arange(1 << 16, dtype=np.float64)
    table: Floats = counts * np.log2(np.maximum(counts, 1))
    return table


class Plan:
    """What every part of one tree's growth shares, on any thread or machine."""

    def __init__(
        self,
        settings: Settings,
        features: Sequence[Feature],
        n_classes: tuple[int, ...],
        n_outputs: int,
        n_rows: int,
        weighting: Weighting,
    ) -> None:
        self.settings, self.weighting = settings, weighting
        self.n_classes, self.n_outputs, self.n_rows = n_classes, n_outputs, n_rows
        self.max_classes = max(n_classes, default=1)
        self.summary_width = n_outputs * self.max_classes
        self.multiway = settings.algorithm != "cart"
        self.criterion = records.ENTROPY if self.multiway else _CRITERIA[settings.criterion]
        self.by_ratio = settings.algorithm == "c45" or settings.criterion == "gain_ratio"
        self.best_first = settings.max_leaves != UNLIMITED
        self.n_levels = [
            max(len(feature.levels), 1) if feature.kind == "categorical" else 0
            for feature in features
        ]
        self.n_features = len(features)
        self.is_small = n_rows * self.n_features < _SMALL_TABLE
        """Whether its lists are simply sorted whole, which spares the first run some kernels."""
        self.level_room = sum(n_levels + 1 for n_levels in self.n_levels if n_levels)
        self.features = self._feature_records()
        self.few_valued: Ints = np.empty(0, np.int64)
        """The features that workspaces try to count by value, rather than sort."""
        self.density = 1.0
        """About the share of cells that sorted lists would hold."""
        self.on_demand = False
        """Whether a node lists the features that it draws, rather than inheriting every list."""
        self.twig_rows = 0
        """The most rows at a node that is searched as a twig."""
        self._rules = np.array([self._rule_values()], RULES)

    @property
    def rules(self) -> Record:
        return self._rules[0]

    def _rule_values(self) -> tuple[Any, ...]:
        settings, scale = self.settings, self.weighting.scale
        lightest = settings.min_weight_leaf / scale
        # The search forgives rounding in a sum of weights, and whole weights have none.
        is_whole = self.weighting.exact and scale == 1 and not self.multiway
        values = {
            **vars(settings),
            "min_weight_leaf": np.ceil(lightest) if is_whole else lightest,
            "min_gain": settings.min_gain / scale * self.n_outputs,
            "criterion": self.criterion,
            "n_outputs": self.n_outputs,
            "max_classes": self.max_classes,
            "multiway": self.multiway,
            "by_ratio": self.by_ratio,
            "c45": settings.algorithm == "c45",
            "best_first": self.best_first,
            "exact_sums": self.weighting.exact and bool(self.n_classes) and not self.multiway,
            "unit_weights": self.weighting.uniform and not self.multiway,
            "every_feature": False,
        }
        return tuple(values[name] for name in RULES.names or ())

    def _feature_records(self) -> Array:
        features = np.zeros(self.n_features, FEATURE)
        features["column"] = np.arange(self.n_features)
        if any(self.n_levels):
            n_levels = np.array(self.n_levels)
            features["n_levels"] = n_levels
            room = n_levels + (n_levels > 0)
            features["level_start"] = np.cumsum(room) - room
        if self.settings.monotone:
            features["direction"] = self.settings.monotone
        if self.settings.algorithm == "c45":
            many_valued = features["n_levels"] >= 0.3 * self.n_rows
            features["averaged"] = ~many_valued | many_valued.all()
        return features

    def width(self, n_rows: int) -> int:
        """The length of a statistics vector at a node of this size."""
        per_output = n_rows if self.criterion == records.ABSOLUTE_ERROR else self.max_classes
        return SLOTS + self.n_outputs * per_output

    def new_measure(self, n_rows: int) -> Any:
        """The criterion, with a search record of its own."""
        search, width = np.zeros(1, SEARCH)[0], self.width(n_rows)
        if self.n_classes:
            table = _x_log_x() if self.criterion == records.ENTROPY else np.empty(0)
            return Classes(self.rules, search, table)
        if self.criterion != records.ABSOLUTE_ERROR:
            return Numbers(self.rules, search, np.zeros(width))
        from hornbeam.kernels.medians import Medians

        links = np.empty((2, width), np.int64)
        return Medians(self.rules, search, np.zeros(width), links, np.zeros((2, n_rows)))

    def new_rows(self, n_rows: int) -> Rows:
        shape = (self.n_outputs, n_rows)
        sums = np.zeros((N_SUMS, self.width(n_rows)))
        return Rows(
            np.ones(n_rows),
            np.empty(shape, np.uint32),
            np.empty(shape),
            np.empty(n_rows),
            sums,
            np.zeros(sums.shape[1], np.uint32),
        )

    def new_groups(self, n_rows: int, n_values: int = 0) -> Groups:
        most, width = max(min(max(self.n_levels), n_rows), n_values), self.width(n_rows)
        return Groups(
            np.empty((most + 1, width)),
            np.empty(most + 2 + PARTIAL_ROWS),
            np.empty(most + 1 + PARTIAL_ROWS, np.int64),
            np.empty(most + 1, np.uint32),
            np.empty((PARTIAL_ROWS if most else 0, width)),
            new_level_table(self.level_room),
        )

    def weights_of(self, weights: Floats | None, rows: Ints | slice, count: int) -> Floats:
        if weights is None or self.weighting.uniform:
            return np.ones(count)
        scaled: Floats = np.maximum(weights[rows] / self.weighting.scale, 1e-100)
        return scaled


def new_level_table(length: int) -> LevelTable:
    return LevelTable(np.zeros(length, np.int32), np.zeros(length, np.int32))


new_root = record_maker(NODE, low=-np.inf, high=np.inf, first_child=NONE)
