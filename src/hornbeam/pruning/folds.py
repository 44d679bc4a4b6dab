"""One tree per fold, which scores every subtree on its pruning path at once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.growth.settings import Sample
from hornbeam.pruning.cost_complexity import savings
from hornbeam.pruning.losses import Arrivals
from hornbeam.pruning.recipe import Progress, Recipe, grown
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Schema


class Fold(NamedTuple):
    training: Ints
    """Rising row ids."""
    test: Ints

    def held_out(self, sample: Sample) -> Sample:
        weights = None if sample.weights is None else sample.weights[self.test]
        columns, targets = sample.columns.take(self.test), sample.targets[:, self.test]
        return Sample(columns, targets, sample.n_classes, weights)


class FoldTree:
    """The unpruned tree of a fold's training rows, and its test rows sent down it.

    Its methods take recipes that differ from its own only in how they prune and smooth.
    """

    def __init__(
        self,
        schema: Schema,
        sample: Sample,
        recipe: Recipe,
        fold: Fold,
        test: Sample,
        progress: Progress,
    ) -> None:
        self.fold = fold
        self.share, settings = len(fold.training) / sample.n_rows, recipe.settings
        settings = replace(
            settings,
            min_weight_leaf=settings.min_weight_leaf * self.share,
            min_gain=settings.min_gain * self.share,
        )
        self.tree = grown(sample, replace(recipe, settings=settings), fold.training, progress)
        self.model = Model(self.tree, schema, "cart", settings.criterion, recipe.costs)
        self.arrivals = Arrivals(self.model, test)
        self._alphas: dict[str, Floats] = {}

    def alphas(self, recipe: Recipe) -> Floats:
        if recipe.ccp_cost not in self._alphas:
            self._alphas[recipe.ccp_cost] = recipe.alphas(self.tree)
        return self._alphas[recipe.ccp_cost]

    def losses(self, loss: str, recipe: Recipe) -> Floats:
        """Each node's held-out loss, by the method of `Arrivals` with that name."""
        lost: Floats = getattr(self.arrivals, loss)(recipe.values(self.tree))
        return lost

    def along_path(self, amounts: Sequence[Floats], recipe: Recipe, at: Floats) -> Floats:
        """(amounts, alphas): each amount, summed over the leaves of the subtree at each α."""
        outlived = at.searchsorted(self.alphas(recipe))
        saved = [np.bincount(outlived, savings(self.tree, each), len(at) + 1) for each in amounts]
        kept = np.cumsum(np.array(saved)[:, :0:-1], axis=1)[:, ::-1]
        totals: Floats = np.array([each[:1] for each in amounts]) - kept
        return totals

    def pruned(self, recipe: Recipe) -> Model:
        return replace(self.model, tree=recipe.finished(self.tree, self.alphas(recipe)))
