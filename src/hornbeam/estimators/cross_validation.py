"""Turns scikit-learn's forms of `cv` and `scoring` into folds and a scorer."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.errors import HornbeamError
from hornbeam.explain.holdout import FEWEST_ROWS, FOLDS, stratified_order
from hornbeam.growth.settings import Sample
from hornbeam.pruning.folds import Fold
from hornbeam.pruning.search import Scorer
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Schema

_ENOUGH_HELD_OUT = 40_000


class Given(NamedTuple):
    """The arguments of `fit` as they came, for the user's own splitter and scorer."""

    X: Any
    sample_weight: Any = None
    groups: Any = None


def folds_for(
    cv: Any, schema: Schema, sample: Sample, given: Given | None, seed: int
) -> list[Fold]:
    """A splitter describes the rows given to `fit`, so other rows get the default folds."""
    groups = given and given.groups
    if isinstance(cv, int | np.integer):
        return _seeded_folds(sample, int(cv), seed, groups)
    if cv is None or given is None:
        if sample.n_rows < FEWEST_ROWS:
            return []
        needed = max(2, -(-_ENOUGH_HELD_OUT * FOLDS // sample.n_rows))
        return _seeded_folds(sample, FOLDS, seed, groups)[:needed]
    pairs = cv.split(given.X, _labels(schema, sample), given.groups) if hasattr(cv, "split") else cv
    folds = [Fold(*(_weighty(sample, part) for part in pair)) for pair in pairs]
    if not (usable := [fold for fold in folds if fold.training.size and fold.test.size]):
        raise HornbeamError("cv gave no pair of training and test rows. Pass a number of folds.")
    return usable


def _seeded_folds(sample: Sample, count: int, seed: int, groups: Any) -> list[Fold]:
    """Rows, or whole groups of them, dealt out in turn."""
    order = stratified_order(sample, seed)
    turns = np.arange(len(order)) if groups is None else _group_numbers(groups, sample, order)
    count, fold_of = min(count, int(turns.max(initial=0)) + 1), np.full(sample.n_rows, -1)
    fold_of[order] = turns % count
    return [
        Fold(np.flatnonzero((fold_of != k) & (fold_of >= 0)), np.flatnonzero(fold_of == k))
        for k in range(count if count > 1 else 0)
    ]


def _group_numbers(groups: Any, sample: Sample, order: Ints) -> Ints:
    """The group of each of these rows, numbered as they first appear."""
    import pandas as pd

    labels = np.asarray(groups)
    numbers: Ints = (
        pd.factorize(labels[order])[0] if labels.shape == (sample.n_rows,) else order[:0]
    )
    if not numbers.any() or numbers.min() < 0:
        raise HornbeamError("groups must name a group for each row of X, and two groups or more.")
    return numbers


def _weighty(sample: Sample, part: Any) -> Ints:
    try:
        rows: Ints = np.unique(np.arange(sample.n_rows)[np.asarray(part)]) if len(part) else part
    except IndexError as error:
        raise HornbeamError(f"cv names rows that X does not have: {error}.") from error
    rows = np.asarray(rows, np.intp)
    return rows[sample.weights_of(rows) > 0]


def _labels(schema: Schema, sample: Sample) -> Array:
    outputs = [
        cells if target.classes is None else target.classes[cells]
        for target, cells in zip(schema.targets, sample.targets, strict=True)
    ]
    return outputs[0] if len(outputs) == 1 else np.stack(outputs, axis=1)


def own_loss(scoring: Any, sample: Sample) -> str | None:
    """The loss in `Arrivals` that gives this scorer's figure for the whole path at once."""
    if not isinstance(scoring, str) or len(sample.targets) > 1:
        return None
    if sample.n_classes:
        return {"accuracy": "error", "neg_log_loss": "log_loss"}.get(scoring)
    return {"neg_mean_squared_error": "squared_error"}.get(scoring)


def scorer_for(
    scoring: Any, schema: Schema, sample: Sample, given: Given | None, hold: Callable[[Model], Any]
) -> Scorer:
    """Any scorer of scikit-learn's kind. `hold` gives the estimator that holds a model."""
    from sklearn.metrics import get_scorer
    from sklearn.utils import _safe_indexing, indexable

    try:
        scorer, labels = get_scorer(scoring), _labels(schema, sample)
    except ValueError as error:
        raise HornbeamError(str(error)) from error
    table = indexable(given.X)[0] if given else None
    weights = None if given is None or given.sample_weight is None else given.sample_weight

    def score(model: Model, rows: Ints) -> float:
        X = _safe_indexing(table, rows) if given else sample.columns.take(rows)
        if weights is None or np.ndim(weights) == 0:
            return float(scorer(hold(model), X, labels[rows]))
        return float(scorer(hold(model), X, labels[rows], sample_weight=np.asarray(weights)[rows]))

    return score
