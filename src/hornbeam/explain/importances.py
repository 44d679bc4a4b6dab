"""Permutation importances: how much worse held-out predictions get when a column is shuffled."""

from dataclasses import dataclass, replace

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.explain.cells import editable, used_features
from hornbeam.explain.evaluation import NumberScores, Scores, evaluate
from hornbeam.explain.holdout import HeldOut, Trial, evenly_spaced, stratified_order, subsample
from hornbeam.language import Phrase

MOST_ROWS = 10_000

ACCURACY = Phrase("fall in accuracy", "准确率的下降")
COST = Phrase("rise in mean cost", "平均代价的上升")
BRIER = Phrase("rise in Brier score", "Brier 分数的上升")
R2 = Phrase("fall in R²", "R² 的下降")


@dataclass(frozen=True, eq=False)
class Importances:
    """Per feature, the mean worsening over the shuffles, and its standard deviation."""

    measure: Phrase
    mean: Floats
    spread: Floats


def permutation_importances(
    held: HeldOut, repeats: int = 5, seed: int = 0, output: int = 0
) -> Importances:
    """Shuffle each column that a tree uses, among the rows that judge that tree."""
    measure = _measure(held, output)
    rng = np.random.default_rng(seed)
    rises = [_rises(_thinned(trial, seed), measure, repeats, rng, output) for trial in held.trials]
    pooled = np.average(rises, axis=0, weights=[trial.test.n_rows for trial in held.trials])
    if measure is R2:
        pooled /= held.scores(output).baseline ** 2 or 1.0
    return Importances(measure, pooled.mean(axis=1), pooled.std(axis=1))


def _measure(held: HeldOut, output: int) -> Phrase:
    model = held.trials[0].model
    if not model.is_classifier:
        return R2
    # Trees that rank a rare class without ever predicting it lose no accuracy to any shuffle.
    if all(len(set(trial.model.node_answers[output].tolist())) == 1 for trial in held.trials):
        return BRIER
    return ACCURACY if model.costs is None else COST


def _thinned(trial: Trial, seed: int) -> Trial:
    if trial.test.n_rows <= MOST_ROWS:
        return trial
    order = stratified_order(trial.test, seed)
    rows = np.sort(order[evenly_spaced(len(order), MOST_ROWS)])
    return Trial(trial.model, subsample(trial.test, rows))


def _rises(
    trial: Trial, measure: Phrase, repeats: int, rng: np.random.Generator, output: int
) -> Floats:
    """(features, repeats): the rise in mean loss."""
    model, cells = trial.model, editable(trial.model.tree, trial.test.columns)
    test = replace(trial.test, columns=cells)
    intact = _loss(evaluate(model, test, output), measure)
    rises = np.zeros((model.tree.n_features, repeats))
    for feature in used_features(model.tree):
        column = cells.column(feature)
        original = column.copy()
        for repeat in range(repeats):
            rng.shuffle(column)
            rises[feature, repeat] = _loss(evaluate(model, test, output), measure) - intact
        column[:] = original
    return rises


def _loss(scores: Scores, measure: Phrase) -> float:
    if isinstance(scores, NumberScores):
        return scores.rmse**2
    if measure is BRIER:
        misses = scores.probabilities.copy()
        misses[np.arange(scores.rows), scores.truth] -= 1
        return float((misses**2).sum(axis=1).mean())
    return 1 - scores.accuracy if scores.cost is None else scores.cost
