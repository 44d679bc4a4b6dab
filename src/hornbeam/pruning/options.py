"""What a self-sizing tree tries for the parameters that are left open, and what it judges by."""

from collections.abc import Collection
from typing import Any

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.growth.settings import Sample
from hornbeam.pruning.costs import cost_weighted
from hornbeam.pruning.recipe import Recipe
from hornbeam.pruning.search import DECIDING, RANKING, Menu

# Pairs of criterion and leaf size, with the one that is usually best first.
_FOR_CLASSES = (("entropy", 1), ("gini", 1), ("gain_ratio", 1))
_FOR_A_RARE_CLASS = (("entropy", 20), ("entropy", 1))
_FOR_NUMBERS = (("", 5), ("", 1), ("", 20))
_SMOOTHINGS = (1.0, 3.0, 10.0, 30.0, 100.0)
_RARE_SMOOTHINGS = (*_SMOOTHINGS, 300.0, 1000.0, 3000.0)

_FEWEST_ROWS = 100
"""With fewer, folds cannot tell settings apart, and only the size is chosen."""
_OVERWHELMING = 0.9
_FEW_LEVELS = 12
_MOST_ROWS_FOR_RATIO, _MOST_CELLS_FOR_RATIO = 50_000, 600_000
"""Gain ratio peels off a few rows at a time, so its trees are deep and slow to grow."""
_SHALLOW = 4
_MOST_CELLS_TO_LOOK_AHEAD = 1_000_000


def level_penalty(sample: Sample, has_costs: bool) -> float:
    """Akaike's rate, where a set of levels could outdo a threshold by luck.

    That takes many levels, or costs, under which a few dear rows decide each level's side.
    """
    many_levels = any(len(feature.levels) > _FEW_LEVELS for feature in sample.columns.features)
    return 2.0 if many_levels or has_costs else 0.0


class Options:
    """`plain` is the recipe with each open parameter at its ordinary default."""

    def __init__(
        self, sample: Sample, plain: Recipe, left_open: Collection[str], counts_errors: bool
    ) -> None:
        """`counts_errors` is False where the user's scorer may want more than right decisions."""
        self.sample, self.plain = sample, plain
        self.n_cells = sample.n_rows * len(sample.columns.features)
        self.tunes = sample.n_rows >= _FEWEST_ROWS
        self.searched = set(left_open) if self.tunes else set()
        if plain.settings.monotone:
            self.searched -= {"smoothing", "lookahead"}
        self.has_rare_class = bool(sample.n_classes) and _is_lopsided(sample, plain.costs)
        self.ranks = self.has_rare_class or not counts_errors
        self.by_errors = "ccp_cost" in self.searched and not self.ranks

    def growths(self) -> list[dict[str, Any]]:
        """The parameters of each recipe on the menu."""
        shared: dict[str, Any] = {"ccp_cost": "error"} if self.by_errors else {}
        pairs: Collection[tuple[str, int]] = _FOR_NUMBERS
        if self.sample.n_classes:
            pairs = _FOR_A_RARE_CLASS if self.has_rare_class else _FOR_CLASSES
        if self.sample.n_rows > _MOST_ROWS_FOR_RATIO or self.n_cells > _MOST_CELLS_FOR_RATIO:
            pairs = [pair for pair in pairs if pair[0] != "gain_ratio"]
        growths: list[dict[str, Any]] = []
        for pair in pairs:
            named = zip(("criterion", "min_samples_leaf"), pair, strict=True)
            growth = shared | {name: value for name, value in named if name in self.searched}
            growths += [growth] * (growth not in growths)
        if "lookahead" in self.searched and self._lookahead_pays():
            growths.insert(0, {**growths[0], "lookahead": True})
        return growths

    def _lookahead_pays(self) -> bool:
        """Only under a tight limit: a tree that may grow freely mends a poor split lower down."""
        limits = self.plain.settings
        is_small = limits.max_depth <= _SHALLOW or limits.max_leaves <= 2**_SHALLOW
        return is_small and self.n_cells <= _MOST_CELLS_TO_LOOK_AHEAD

    def menu(self, recipes: list[Recipe]) -> Menu:
        loss = RANKING if self.ranks else DECIDING
        strengths = _RARE_SMOOTHINGS if self.has_rare_class else _SMOOTHINGS
        return Menu(
            recipes,
            strengths if "smoothing" in self.searched else (self.plain.smoothing,),
            loss if self.sample.n_classes else self.plain.settings.criterion,
            charges_for_size=self.tunes,
            may_rank=self.by_errors,
        )


def _is_lopsided(sample: Sample, costs: Floats | None) -> bool:
    """Whether one class is so common that a bare root is hard to beat on its decisions."""
    if costs is not None:
        sample = cost_weighted(sample, costs)[0]
    totals = [np.bincount(labels, sample.weights) for labels in sample.targets]
    return all(total.max() >= _OVERWHELMING * total.sum() for total in totals)
