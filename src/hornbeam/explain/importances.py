"""Permutation importances: how much worse held-out predictions get when a column is shuffled."""

from dataclasses import dataclass, replace

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.explain.cells import editable, used_features
from hornbeam.explain.evaluation import NumberScores, Scores, evaluate
from hornbeam.explain.holdout import HeldOut, Trial, thinned
from hornbeam.language import Phrase

MOST_ROWS, SHUFFLES = 10_000, 5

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


def permutation_importances(held: HeldOut) -> Importances:
    """Shuffle each column that a tree uses, among the rows that judge that tree."""
    measure, rng = _measure(held), np.random.default_rng(0)
    rises = [_rises(trial, measure, rng) for trial in held.trials]
    pooled = np.average(rises, axis=0, weights=[trial.test.n_rows for trial in held.trials])
    if measure is R2:
        pooled /= held.scores().baseline ** 2 or 1.0
    return Importances(measure, pooled.mean(axis=1), pooled.std(axis=1))


def _measure(held: HeldOut) -> Phrase:
    model = held.trials[0].model
    if not model.is_classifier:
        return R2
    # Trees that rank a rare class without ever predicting it lose no accuracy to any shuffle.
    if all(len(set(trial.model.node_answers[0].tolist())) == 1 for trial in held.trials):
        return BRIER
    return ACCURACY if model.costs is None else COST


def _rises(trial: Trial, measure: Phrase, rng: np.random.Generator) -> Floats:
    """(features, shuffles): the rise in mean loss."""
    model, test = trial.model, thinned(trial.test, MOST_ROWS)
    test = replace(test, columns=editable(model.tree, test.columns))
    intact = _loss(evaluate(model, test), measure)
    rises = np.zeros((model.tree.n_features, SHUFFLES))
    for feature in used_features(model.tree):
        column = test.columns.column(feature)
        original = column.copy()
        for shuffle in range(SHUFFLES):
            rng.shuffle(column)
            rises[feature, shuffle] = _loss(evaluate(model, test), measure) - intact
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
