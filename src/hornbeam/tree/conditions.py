"""What a branch means. Text, rules, pictures and exports read these, never the raw arrays."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hornbeam.arrays import Bools, Floats
from hornbeam.tree.structure import Tree


@dataclass(frozen=True)
class Cut:
    """A threshold. Any number in `below <= t < above` parts the training rows the same way."""

    at: float
    below: float
    above: float


@dataclass(frozen=True)
class Interval:
    """`low < x <= high` on a numeric or datetime column. None leaves that end open.

    "Is missing" is `Interval(known=False, missing=True)`, and "is not missing" has both ends open.
    """

    feature: int
    low: Cut | None = None
    high: Cut | None = None
    known: bool = True
    """False if no value but a blank passes."""
    missing: bool = False
    """Whether a blank passes. In a tree that spreads blanks, whether `apply` follows it here."""
    saw_missing: bool = False
    """Whether training rows with a blank came this way."""

    def holds(self, values: Floats) -> Bools:
        low = self.low.at if self.low else -math.inf
        high = self.high.at if self.high else math.inf
        exact = values.astype(np.float64, copy=False)
        return np.where(np.isnan(exact), self.missing, (low < exact) & (exact <= high) & self.known)

    def narrowed(self, deeper: Interval) -> Interval:
        """This condition together with one that a descendant puts on the same column."""
        return Interval(
            self.feature,
            max(filter(None, (self.low, deeper.low)), key=lambda cut: cut.at, default=None),
            min(filter(None, (self.high, deeper.high)), key=lambda cut: cut.at, default=None),
            self.known and deeper.known,
            self.missing and deeper.missing,
            self.saw_missing and deeper.saw_missing,
        )


@dataclass(frozen=True)
class Levels:
    """A set of categories, as positions in the feature's `levels`.

    Without `missing`, exactly `codes` pass. With it, everything passes but `excluded`: `codes`,
    blanks, unseen categories, and known ones that no training row brought to the node.
    """

    feature: int
    codes: frozenset[int]
    excluded: frozenset[int] = frozenset()
    missing: bool = False
    saw_missing: bool = False

    def holds(self, values: Floats) -> Bools:
        if self.missing:
            return ~np.isin(values, list(self.excluded))
        return np.isin(values, list(self.codes))

    def passing(self, n_levels: int) -> frozenset[int]:
        """Every known category that passes."""
        return frozenset(range(n_levels)) - self.excluded if self.missing else self.codes

    def narrowed(self, deeper: Levels) -> Levels:
        """This condition together with one that a descendant puts on the same column."""
        if self.missing:
            excluded = self.excluded | deeper.excluded if deeper.missing else frozenset()
            return replace(deeper, codes=deeper.codes - self.excluded, excluded=excluded)
        codes = self.codes - deeper.excluded if deeper.missing else self.codes & deeper.codes
        return Levels(self.feature, codes)


Condition = Interval | Levels


def branches(tree: Tree, node: int) -> list[Condition]:
    """The condition on each of a node's branches, in the order of `tree.children(node)`."""
    if tree.is_leaf[node]:
        return []
    categorical = math.isnan(tree.threshold[node])
    conditions = _level_branches(tree, node) if categorical else _interval_branches(tree, node)
    default = int(tree.missing_branch[node])
    conditions[default] = replace(
        conditions[default], missing=True, saw_missing=bool(tree.saw_missing[node])
    )
    return conditions


def _interval_branches(tree: Tree, node: int) -> list[Condition]:
    feature, threshold = int(tree.feature[node]), float(tree.threshold[node])
    if threshold == math.inf:
        return [Interval(feature), Interval(feature, known=False)]
    cut = Cut(threshold, *tree.gap[node].tolist())
    return [Interval(feature, high=cut), Interval(feature, low=cut)]


def _level_branches(tree: Tree, node: int) -> list[Condition]:
    listed = slice(tree.level_start[node], tree.level_start[node + 1])
    codes = tree.level_code[listed].tolist()
    groups: list[list[int]] = [[] for _ in tree.children(node)]
    for code, branch in zip(codes, tree.level_branch[listed].tolist(), strict=True):
        groups[branch].append(code)
    feature, default = int(tree.feature[node]), int(tree.missing_branch[node])
    elsewhere = frozenset(codes).difference(groups[default])
    return [
        Levels(feature, frozenset(group), elsewhere if branch == default else frozenset())
        for branch, group in enumerate(groups)
    ]


def edge_conditions(tree: Tree) -> dict[int, Condition]:
    """For every node but the root, the condition on the branch that leads to it."""
    return {
        child: condition
        for node in np.flatnonzero(~tree.is_leaf).tolist()
        for child, condition in zip(tree.children(node).tolist(), branches(tree, node), strict=True)
    }


def merged(path: Iterable[Condition]) -> list[Condition]:
    """One condition per column, from the conditions along a path, root first."""
    by_feature: dict[int, Condition] = {}
    for condition in path:
        earlier = by_feature.get(condition.feature)
        # A column's conditions are all of one class.
        both = earlier.narrowed(condition) if earlier else condition  # type: ignore[arg-type]
        by_feature[condition.feature] = both
    return list(by_feature.values())
