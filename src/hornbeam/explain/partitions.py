"""The textbook's figures for rows that a split parts into branches. Entropies are in bits."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.growth.grow import grow
from hornbeam.growth.settings import Sample, Settings
from hornbeam.growth.splits import Split
from hornbeam.pruning.costs import weighted_impurity
from hornbeam.tree.columns import Columns
from hornbeam.tree.structure import Tree


def impurities(counts: Floats, criterion: str) -> Floats:
    """Each set's entropy or Gini, averaged over outputs, from (sets, outputs, classes)."""
    whole = counts.sum(axis=2, keepdims=True)
    shares = np.divide(counts, whole, out=np.zeros(counts.shape), where=whole > 0)
    each = weighted_impurity(shares.reshape(-1, counts.shape[2]), criterion)
    mean: Floats = each.reshape(counts.shape[:2]).mean(axis=1)
    return mean


@dataclass(frozen=True, eq=False)
class Partition:
    """Rows in branches. As in ID3 and C4.5, rows with a blank may be set aside."""

    weights: Floats
    """Per branch."""
    counts: Floats
    """(branches, outputs, classes). No classes in regression."""
    blank: float = 0.0
    """The weight set aside."""

    @classmethod
    def of(cls, stump: Tree, blank: float = 0.0) -> Partition:
        return cls(stump.weighted_n_node_samples[stump.leaves], stump.counts[stump.leaves], blank)

    @cached_property
    def known(self) -> float:
        """The share of the weight that is in a branch."""
        return float(self.weights.sum() / (self.weights.sum() + self.blank))

    def average(self, per_branch: Floats) -> float:
        return float(per_branch @ (self.weights / self.weights.sum()))

    def before(self, criterion: str) -> float:
        return float(impurities(self.counts.sum(axis=0, keepdims=True), criterion)[0])

    def after(self, criterion: str) -> float:
        return self.average(impurities(self.counts, criterion))

    @cached_property
    def gain(self) -> float:
        drop = self.before("entropy") - self.after("entropy")
        return self.known * drop if drop > 1e-14 else 0.0

    @cached_property
    def intrinsic_value(self) -> float:
        """The entropy of the branches' sizes. The rows set aside count as one more."""
        return float(impurities(np.append(self.weights, self.blank)[None, None], "entropy")[0])

    @property
    def gain_ratio(self) -> float:
        return self.gain / self.intrinsic_value if self.intrinsic_value else math.nan


def one_split(
    sample: Sample, feature: int, settings: Settings, split: Split | None = None
) -> tuple[Tree | None, float]:
    """Grow a tree of depth 1 on one column: by `split`, or else as well as it can, with no limit.

    Also gives the weight of the blanks that ID3 and C4.5 set aside. With no other rows, no tree.
    """
    values = np.ascontiguousarray(sample.columns.column(feature))
    column = Columns([values], [sample.columns.features[feature]], len(values))
    multiway = settings.algorithm != "cart"
    aside = np.isnan(values) & multiway
    blank = float(sample.weights_of(np.flatnonzero(aside)).sum())
    if aside.all():
        return None, blank
    free = Settings("id3" if multiway else "cart", settings.criterion, max_depth=1, n_jobs=1)
    first = split and replace(split, feature=0)
    return grow(replace(sample, columns=column), free, np.flatnonzero(~aside), first=first), blank
