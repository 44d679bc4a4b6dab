"""What a report rests on, and which of it the tree has never seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.explain.curves import Curve
from hornbeam.explain.evaluation import Scores, evaluate
from hornbeam.explain.holdout import HeldOut
from hornbeam.explain.split_table import SplitTables
from hornbeam.growth.settings import Sample
from hornbeam.language import Phrase
from hornbeam.tree import routing
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree

RARE_VALUE = 5

# Every figure in the report carries one of these.
HELD_OUT = Phrase("held-out", "留出数据")
TRAINING = Phrase("training rows", "训练数据")
NEW_ROWS = Phrase("new rows", "新数据")
SIZING = Phrase("sizing folds", "剪枝所用的折")


@dataclass(frozen=True, eq=False)
class Evidence:
    model: Model
    sample: Sample
    """The rows that the user passed."""
    is_training: bool
    """Whether those are the training table."""
    held: HeldOut | None
    """None where no row can be held out."""
    chosen: Mapping[str, object]
    """The settings that the estimator found for itself."""
    curves: Mapping[str, Curve]
    """Any of "pruning", "depth" and "learning"."""
    split_tables: SplitTables | None = None

    @cached_property
    def scores(self) -> Scores:
        """Of the first output: held-out if anything is."""
        return self.scores_of(0)

    def scores_of(self, output: int) -> Scores:
        return self.held.scores(output) if self.held else evaluate(self.model, self.sample, output)

    @cached_property
    def rare_categories(self) -> list[int]:
        """Per column, how many categories have so few rows that they could identify one."""
        columns = self.sample.columns
        return [
            _count_rare(columns.column(at)) if feature.levels else 0
            for at, feature in enumerate(columns.features)
        ]

    @property
    def judged_on(self) -> Phrase:
        """The rows behind `scores`."""
        judges_sample = not self.held or self.held.trials[0].test is self.sample
        return self.passed if judges_sample else HELD_OUT

    @property
    def passed(self) -> Phrase:
        return TRAINING if self.is_training else NEW_ROWS


def _count_rare(codes: Floats) -> int:
    rows = np.bincount(codes[~np.isnan(codes)].astype(int))
    return int(np.count_nonzero((rows > 0) & (rows < RARE_VALUE)))


def is_training_table(tree: Tree, sample: Sample) -> bool:
    """Whether as many of these rows reach each leaf as did in training.

    Rows are counted, not weighed, so that they are recognised without their positive weights.
    """
    rows, leaves, _ = routing.reach(tree, sample.columns)
    counted = sample.weights_of(rows) > 0
    arrivals = np.bincount(leaves[counted], minlength=tree.node_count)
    return np.array_equal(arrivals[tree.leaves], tree.n_node_samples[tree.leaves])


def same_splits(one: Tree, other: Tree) -> bool:
    return all(
        np.array_equal(getattr(one, name), getattr(other, name), equal_nan=True)
        for name in ("parent", "feature", "threshold", "level_code", "level_branch")
    )
