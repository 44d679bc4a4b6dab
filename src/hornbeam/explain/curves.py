"""How the score on training and on held-out rows moves with a tree's size, and with the rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Bools, Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.explain.evaluation import headline
from hornbeam.explain.holdout import FEWEST_ROWS, HeldOut, Trial, splits, subsample, thinned
from hornbeam.growth.settings import Sample
from hornbeam.language import Phrase
from hornbeam.pruning.cost_complexity import collapse_alphas, collapsed_at, node_risks, path_of
from hornbeam.tree.model import Model

MOST_SIZES, MOST_ROWS_SCORED = 24, 20_000
TRAINING_SHARES = (0.1, 0.25, 0.5, 1.0)

Fit = Callable[[Sample], Model]


@dataclass(frozen=True, eq=False)
class Curve:
    """A score at each size, with the standard error of the held-out one."""

    measure: Phrase
    sizes: Ints
    held_out: Floats
    error: Floats
    training: Floats | None = None


class Fold(NamedTuple):
    model: Model
    training: Sample
    """No more of the model's own rows than a score needs."""
    test: Sample


def fitted_folds(sample: Sample, fit: Fit, share: float = 1.0) -> list[Fold]:
    """A model for each part of `splits`, fitted on this share of its training rows."""
    return [_fold(sample, fit, share, *part) for part in _parts(sample)]


def _parts(sample: Sample) -> list[tuple[Ints, Ints]]:
    if not (parts := splits(sample)):
        raise HornbeamError(f"A curve needs rows to hold out. Pass at least {FEWEST_ROWS} rows.")
    return parts


def _fold(sample: Sample, fit: Fit, share: float, training: Ints, test: Ints) -> Fold:
    own = thinned(subsample(sample, training), math.ceil(share * len(training)))
    held = subsample(sample, test)
    return Fold(fit(own), thinned(own, MOST_ROWS_SCORED), thinned(held, MOST_ROWS_SCORED))


def learning_curve(sample: Sample, fit: Fit) -> Curve:
    rows = len(_parts(sample)[0][0])
    sizes = [math.ceil(share * rows) for share in TRAINING_SHARES]
    return _curve(sizes, [fitted_folds(sample, fit, share) for share in TRAINING_SHARES])


def depth_curve(overgrown: list[Fold]) -> Curve:
    """The folds' trees, cut off at each depth."""
    deepest = max(fold.model.tree.max_depth for fold in overgrown)
    depths = np.unique(np.linspace(0, deepest, MOST_SIZES + 1).round().astype(int)).tolist()
    return _curve(
        depths,
        [[_cut(fold, fold.model.tree.depth >= depth) for fold in overgrown] for depth in depths],
    )


def pruning_curve(overgrown: list[Fold], ccp_cost: str, through: int) -> Curve:
    """The folds' trees, pruned by cost and complexity to sizes that include `through` leaves."""
    most = max(fold.model.tree.n_leaves for fold in overgrown)
    sizes = sorted({*np.geomspace(1, most, MOST_SIZES).round().astype(int).tolist(), through})
    by_fold = [_pruned_to(fold, sizes, ccp_cost) for fold in overgrown]
    return _curve(sizes, list(zip(*by_fold, strict=True)))


def _pruned_to(fold: Fold, sizes: list[int], ccp_cost: str) -> list[Fold]:
    tree = fold.model.tree
    risks = node_risks(tree, ccp_cost, fold.model.criterion, fold.model.costs)
    alphas = collapse_alphas(tree, risks)
    path = path_of(tree, risks, alphas)
    steps = np.searchsorted(-path.leaves, -np.array(sizes))
    return [_cut(fold, collapsed_at(alphas, alpha)) for alpha in path.ccp_alphas[steps]]


def _cut(fold: Fold, collapse: Bools) -> Fold:
    return fold._replace(model=replace(fold.model, tree=fold.model.tree.prune(collapse)))


def _curve(sizes: list[int], folds_by_size: Sequence[Sequence[Fold]]) -> Curve:
    held, own = [], []
    for folds in folds_by_size:
        held.append(headline(HeldOut([Trial(at.model, at.test) for at in folds]).scores()))
        own.append(headline(HeldOut([Trial(at.model, at.training) for at in folds]).scores())[1])
    measures, means, errors = zip(*held, strict=True)
    return Curve(measures[0], np.array(sizes), np.array(means), np.array(errors), np.array(own))
