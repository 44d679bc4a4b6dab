"""Several classifiers on the same folds of one table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.errors import HornbeamError
from hornbeam.estimators.base import TreeEstimator
from hornbeam.estimators.progress import Progress
from hornbeam.estimators.training import Training, train
from hornbeam.explain.evaluation import ClassScores
from hornbeam.explain.holdout import HeldOut, Trial, subsample


def comparison(
    estimators: Mapping[str, TreeEstimator], X: Any, y: Any, seed: int, progress: Progress
) -> tuple[pd.DataFrame, HeldOut]:
    """A row per estimator, and the last one's trials, which say how all were judged.

    Accuracy is held out. Leaves, depth and seconds are those of a fit on all rows.
    """
    if len(y) < 2:
        raise HornbeamError("A comparison needs two rows or more, so that one can be held out.")
    rows: list[dict[str, Any]] = []
    for name, estimator in estimators.items():
        training = train(estimator, X, y)
        held = training.held_out(seed) or _one_row_at_a_time(training)
        scores, tree = held.scores(), training.model.tree
        assert isinstance(scores, ClassScores)
        rows.append(
            {
                "learner": name,
                "accuracy": scores.accuracy,
                "lower": scores.interval[0],
                "upper": scores.interval[1],
                "leaves": tree.n_leaves,
                "depth": tree.max_depth,
                # The first fit may have loaded or compiled kernels, so another is timed.
                "seconds": train(estimator, X, y).seconds,
            }
        )
        progress(len(rows) / len(estimators))
    return pd.DataFrame(rows), held


def _one_row_at_a_time(training: Training) -> HeldOut:
    """Leave-one-out, for a table of a textbook's size."""
    sample, rows = training.sample, np.arange(training.sample.n_rows)
    return HeldOut(
        [
            Trial(
                training.estimator._refit(subsample(sample, np.delete(rows, row))),
                subsample(sample, rows[[row]]),
            )
            for row in rows
        ],
        training_rows=len(rows) - 1,
    )
