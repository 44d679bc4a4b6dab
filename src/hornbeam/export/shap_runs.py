"""Splits as SHAP can test them: as runs of consecutive numbers that take the same branch."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from hornbeam.arrays import Ints
from hornbeam.export.cells import holds_text, level_numbers
from hornbeam.tree.conditions import Condition, Interval, Levels
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature

_ORDERING_SPLITS = 64

Steps = list[tuple[float, int]]
"""Rising bounds, each with the child for the values above the bound before and up to it."""


@dataclass(frozen=True)
class Runs:
    """A split as consecutive ranges of one column."""

    feature: int
    bounds: list[float]
    """Each run's greatest value."""
    children: list[int]
    blank: int
    """The run that a blank takes."""


class Numbering:
    """Numbers for text categories, chosen so that a split has few runs."""

    def __init__(self, model: Model, conditions: Mapping[int, Condition]) -> None:
        self._model, self._conditions = model, conditions
        self._arrivals = _arrivals(model, conditions)
        tree, splits = model.tree, defaultdict(list)
        # Each run copies a subtree, so the splits with the largest get their way first.
        for node in sorted(self._arrivals, key=lambda node: node - tree.subtree_end[node]):
            splits[conditions[node + 1].feature].append(node)
        self.numbers = {feature: self._ranks(feature, nodes) for feature, nodes in splits.items()}
        """For each tested column of text, each category's number."""

    def _ranks(self, feature: int, splits: list[int]) -> Ints:
        n_levels = len(self._model.schema.features[feature].levels)
        keys = np.zeros((min(len(splits), _ORDERING_SPLITS), n_levels), np.int32)
        for key, node in zip(keys, splits, strict=False):
            for child, codes in self._arrivals[node].items():
                key[codes] = child
        return np.argsort(np.lexsort(keys[::-1]))

    def runs(self, node: int) -> Runs:
        children = self._model.tree.children(node).tolist()
        default = next(child for child in children if self._conditions[child].missing)
        steps = self._steps(node, children, default)
        last = [[*run][-1] for _, run in groupby(steps, key=lambda step: step[1])]
        # A branch that no category takes still has its weight, and may take blanks.
        last += [(np.inf, child) for child in sorted({*children} - {run[1] for run in last})]
        bounds, takers = [bound for bound, _ in last], [child for _, child in last]
        return Runs(self._conditions[default].feature, bounds, takers, takers.index(default))

    def _steps(self, node: int, children: list[int], default: int) -> Steps:
        branches = {child: self._conditions[child] for child in children}
        first = branches[children[0]]
        if isinstance(first, Interval):
            return [(first.high.at if first.high else np.inf, children[0])]
        if node in self._arrivals:
            numbers, arrivals = self.numbers[first.feature].astype(float), self._arrivals[node]
            return sorted((at, c) for c in children for at in numbers[arrivals[c]].tolist())
        sets = {child: each.codes for child, each in branches.items() if isinstance(each, Levels)}
        taken = {code: child for child, codes in sets.items() for code in codes}
        return _number_steps(self._model.schema.features[first.feature], taken, default)


def _arrivals(model: Model, conditions: Mapping[int, Condition]) -> dict[int, dict[int, Ints]]:
    """For each split of text, and each of its children, the categories that can get that far."""
    tree, features = model.tree, model.schema.features
    texts = {at for at in {c.feature for c in conditions.values()} if holds_text(features[at])}
    possible: dict[int, dict[int, Ints]] = {
        0: {at: np.arange(len(features[at].levels)) for at in texts}
    }
    arrivals: dict[int, dict[int, Ints]] = defaultdict(dict)
    for child, condition in sorted(conditions.items()):
        node = int(tree.parent[child])
        possible[child] = possible[node]
        if condition.feature in texts:
            codes = possible[node][condition.feature]
            arrivals[node][child] = codes[condition.holds(codes.astype(float))]
            possible[child] = possible[node] | {condition.feature: arrivals[node][child]}
    return dict(arrivals)


def _number_steps(feature: Feature, taken: dict[int, int], default: int) -> Steps:
    """Categories that are numbers or booleans stay themselves, and any number between is new."""
    numbers, whole = level_numbers(feature).tolist(), not isinstance(feature.levels[0], float)
    boolean = isinstance(feature.levels[0], bool)
    steps, reached = [], -1.0 if boolean else -np.inf
    for code in sorted(taken):
        before = numbers[code] - 1 if whole else float(np.nextafter(numbers[code], -np.inf))
        steps += [(before, default)] * (before > reached) + [(numbers[code], taken[code])]
        reached = numbers[code]
    return steps if boolean and reached == 1 else [*steps, (np.inf, default)]
