"""Judges a way of fitting on rows that played no part in growing or sizing the tree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hornbeam.arrays import Ints
from hornbeam.explain.evaluation import Scores, scores
from hornbeam.growth.settings import Sample
from hornbeam.language import Phrase
from hornbeam.tree.model import Model

FEWEST_ROWS = 20
FOLDS = 5
MOST_ROWS_FOR_FOLDS = 5_000
ENOUGH_ROWS = 100_000
"""To judge on. A very large table also trains on only this many, or on a fifth if that is more."""

BY_FOLDS = Phrase(
    "{folds}-fold cross-validation on {rows:,} rows", "{rows:,} 行数据上的 {folds} 折交叉验证"
)
BY_SPLIT = Phrase(
    "{rows:,} held-out rows, for a tree fitted on {training:,} others",
    "{rows:,} 行留出数据，所评估的树由另外 {training:,} 行训练",
)
BY_TEST_TABLE = Phrase("{rows:,} test rows", "{rows:,} 行测试数据")


@dataclass(frozen=True, eq=False)
class Trial:
    """A tree, and rows that it has never seen."""

    model: Model
    test: Sample


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One trial per fold. For the user's own test table, `HeldOut([Trial(model, test)])`."""

    trials: list[Trial]
    training_rows: int | None = None
    """Rows behind the first trial's tree; None if it is the user's own model."""

    @property
    def rows(self) -> int:
        return sum(trial.test.n_rows for trial in self.trials)

    def scores(self, output: int = 0) -> Scores:
        """The figures of all trials' predictions, pooled."""
        truth = np.concatenate([trial.test.targets for trial in self.trials], axis=1)
        values = np.concatenate([trial.model.values(trial.test.columns) for trial in self.trials])
        return scores(self.trials[0].model, truth, values, output)

    def method(self, lang: str = "en") -> str:
        """Where the figures come from, in words."""
        if len(self.trials) > 1:
            return BY_FOLDS(lang, folds=len(self.trials), rows=self.rows)
        phrase = BY_TEST_TABLE if self.training_rows is None else BY_SPLIT
        return phrase(lang, rows=self.rows, training=self.training_rows)


def held_out(
    sample: Sample,
    fit: Callable[[Sample], Model],
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> HeldOut | None:
    """Run `fit`, sizing and all, on each part of `splits`. None if the table is too small."""
    parts = splits(sample, seed)
    trials: list[Trial] = []
    for training, test in parts:
        trials.append(Trial(fit(subsample(sample, training)), subsample(sample, test)))
        if progress:
            progress(len(trials) / len(parts))
    return HeldOut(trials, len(parts[0][0])) if parts else None


def splits(sample: Sample, seed: int = 0) -> list[tuple[Ints, Ints]]:
    """Pairs of training and test rows: folds of a small table, one split of a large one."""
    order = stratified_order(sample, seed)
    if len(order) < FEWEST_ROWS:
        return []
    if len(order) <= MOST_ROWS_FOR_FOLDS:
        fold = np.arange(len(order)) % FOLDS
        return [(np.sort(order[fold != k]), np.sort(order[fold == k])) for k in range(FOLDS)]
    fifth = len(order) // FOLDS
    tested = evenly_spaced(len(order), min(fifth, ENOUGH_ROWS))
    rest = np.delete(order, tested)
    training = rest[evenly_spaced(len(rest), max(fifth, ENOUGH_ROWS))]
    return [(np.sort(training), np.sort(order[tested]))]


def stratified_order(sample: Sample, seed: int = 0) -> Ints:
    """The rows that carry weight, shuffled, class by class: any even spacing is stratified."""
    order: Ints = np.random.default_rng(seed).permutation(sample.n_rows)
    if sample.weights is not None:
        order = order[sample.weights[order] > 0]
    if not sample.n_classes:
        return order
    # NumPy sorts the narrowest integers by radix.
    classes = sample.targets[0].astype(np.min_scalar_type(sample.n_classes[0]))
    return order.take(np.argsort(classes[order], kind="stable"))


def evenly_spaced(length: int, most: int) -> Ints:
    """At most `most` positions below `length`, evenly spread."""
    taken = min(length, most)
    positions: Ints = (2 * np.arange(taken) + 1) * length // (2 * taken)
    return positions


def subsample(sample: Sample, rows: Ints) -> Sample:
    """These rows alone, with the same schema."""
    weights = None if sample.weights is None else sample.weights[rows]
    targets = sample.targets.take(rows, axis=1)
    return Sample(sample.columns.take(rows), targets, sample.n_classes, weights)


def thinned(sample: Sample, most: int) -> Sample:
    """At most so many rows, with the classes in proportion."""
    if sample.n_rows <= most:
        return sample
    order = stratified_order(sample)
    return subsample(sample, np.sort(order[evenly_spaced(len(order), most)]))
