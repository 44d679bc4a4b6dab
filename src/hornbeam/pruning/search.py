"""Cross-validation's choice of how to grow, prune and smooth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.growth.settings import Sample
from hornbeam.pruning.cost_complexity import collapsed_at, path_of
from hornbeam.pruning.folds import Fold, FoldTree
from hornbeam.pruning.recipe import Progress, Recipe, grown
from hornbeam.pruning.smoothing import smoothed
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Schema
from hornbeam.tree.structure import Tree

Scorer = Callable[[Model, Ints], float]
"""A model's score on the given rows; higher is better."""

_ROWS_TO_COMPARE_ON = 4000
"""Ways of growing are compared on only as many folds as hold out this many rows."""
_SIZES_TO_COMPARE = 40
_MOST_SIZES = 500
_CHARGE = 0.3
_MOST_CHARGE = 0.1
_TIE = 1e-11


@dataclass(frozen=True)
class Menu:
    """What there is to choose from. The first of equals wins."""

    recipes: Sequence[Recipe]
    ccp_costs: Sequence[str]
    smoothings: Sequence[float]
    charges_for_size: bool


class Curve(NamedTuple):
    """The held-out score of subtrees on the path, largest first."""

    ccp_alpha: Floats
    leaves: Ints
    mean_score: Floats
    std_error: Floats

    def choice(self, rule: str) -> int:
        """The smallest tree with the best score, or one within a standard error of it."""
        scores = self.mean_score
        if np.isnan(scores).all():
            return 0
        best = np.nanargmax(scores)
        slack = np.nan_to_num(self.std_error[best]) if rule == "1se" else 0.0
        rounding = _TIE * (scores[best] - np.nanmin(scores)) + 4 * np.spacing(abs(scores[best]))
        return int(np.flatnonzero(scores >= scores[best] - slack - rounding)[-1])


class Sized(NamedTuple):
    tree: Tree
    place: int
    """That of the winner among the menu's recipes."""
    recipe: Recipe
    curve: Curve


class Search:
    """Chooses from the menu on the folds' trees, and then the size on the full tree's path."""

    def __init__(
        self, schema: Schema, sample: Sample, menu: Menu, folds: Sequence[Fold], progress: Progress
    ) -> None:
        self.schema, self.sample, self.menu, self.folds = schema, sample, menu, folds
        held_out = np.cumsum([len(fold.test) for fold in folds])
        self.n_compared = min(int(held_out.searchsorted(_ROWS_TO_COMPARE_ON)) + 1, len(folds))
        self.n_trees = (len(menu.recipes) - 1) * self.n_compared + len(folds) + 1
        self.progress, self.n_started = progress, 0
        self.loss = "cost_and_brier" if sample.n_classes else menu.recipes[0].settings.criterion

    def run(self, scoring: str | Scorer | None, rule: str) -> Sized:
        """`scoring` is the name of a loss in `Arrivals`, a scorer, or None for the default."""
        place, trees = self._best_growth()
        recipe = self.menu.recipes[place]
        trees += self._fold_trees(recipe, self.folds[self.n_compared :])
        if trees:
            _, recipe = self._best_pruning(trees)
        tree = grown(self.sample, recipe, progress=self._next_progress())
        alphas = recipe.alphas(tree)
        most = _SIZES_TO_COMPARE if callable(scoring) else _MOST_SIZES
        at, leaves = _sizes(tree, recipe, alphas, most)
        scores = self._scores(trees, recipe, at, leaves, scoring)
        curve = Curve(at, leaves, *_mean_and_error(scores.reshape(len(trees), len(at))))
        recipe = replace(recipe, ccp_alpha=float(at[curve.choice(rule)]))
        tree = tree.prune(collapsed_at(alphas, recipe.ccp_alpha))
        return Sized(smoothed(tree, recipe.smoothing), place, recipe, curve)

    def _next_progress(self) -> Progress:
        report, done = self.progress, self.n_started
        self.n_started += 1
        return report and (lambda share: report((done + share) / self.n_trees))

    def _fold_trees(self, recipe: Recipe, folds: Sequence[Fold]) -> list[FoldTree]:
        return [FoldTree(self.schema, self.sample, recipe, f, self._next_progress()) for f in folds]

    def _best_growth(self) -> tuple[int, list[FoldTree]]:
        folds, recipes = self.folds[: self.n_compared], self.menu.recipes
        rivals = [self._fold_trees(recipe, folds) for recipe in recipes]
        if len(rivals) == 1 or not folds:
            return 0, rivals[0]
        place = _first_least(np.array([self._best_pruning(trees)[0] for trees in rivals]))
        return place, rivals[place]

    def _best_pruning(self, trees: list[FoldTree]) -> tuple[float, Recipe]:
        """The least loss that these trees reach, and with which R(T) and smoothing."""
        menu = self.menu
        amounts = [
            [np.ones(each.tree.node_count), *(each.losses(self.loss, m) for m in menu.smoothings)]
            for each in trees
        ]
        tables = []
        for ccp_cost in menu.ccp_costs:
            at = _grid(np.concatenate([each.alphas(ccp_cost) for each in trees]))
            paths = [t.along_path(a, ccp_cost, at) for t, a in zip(trees, amounts, strict=True)]
            tables.append(np.mean(paths, axis=0))
        leaves, losses = np.split(np.array(tables), [1], axis=1)
        least = (losses + self._charge(losses, leaves, trees)).min(axis=2)
        cost, strength = divmod(_first_least(least.ravel()), len(menu.smoothings))
        recipe = replace(
            trees[0].recipe, ccp_cost=menu.ccp_costs[cost], smoothing=menu.smoothings[strength]
        )
        return float(least.min()), recipe

    def _charge(self, losses: Floats, leaves: Floats, trees: list[FoldTree]) -> Floats:
        """What a tree pays for its size, so that it does not grow for a gain that is only noise.

        The rate is part of a standard error, but never so much that a weak signal gives a root.
        """
        if not self.menu.charges_for_size:
            return np.zeros(leaves.shape)
        least, at_root = max(losses.min(), 0.0), losses[..., -1].min()
        costs, n_rows = trees[0].recipe.costs, sum(len(each.fold.test) for each in trees)
        typical_miss = 1.0 if costs is None else np.ptp(costs, axis=1).mean()
        noise = np.sqrt(least * (typical_miss if self.sample.n_classes else least) / n_rows)
        charge: Floats = min(_CHARGE * noise, _MOST_CHARGE * max(at_root - least, 0)) * np.log(
            leaves
        )
        return charge

    def _scores(
        self,
        trees: list[FoldTree],
        recipe: Recipe,
        at: Floats,
        leaves: Ints,
        scoring: str | Scorer | None,
    ) -> Floats:
        """(folds, alphas)."""
        if callable(scoring):
            recipes = [replace(recipe, ccp_alpha=alpha) for alpha in at]
            return np.array([[scoring(t.pruned(r), t.fold.test) for r in recipes] for t in trees])
        loss = scoring or self.loss
        losses = np.array(
            [t.along_path([t.losses(loss, recipe.smoothing)], recipe.ccp_cost, at) for t in trees]
        )
        if scoring is None and trees:
            losses += self._charge(losses.mean(axis=0), leaves.astype(float), trees)
        is_a_share = loss == "error" or (loss == "cost_and_brier" and recipe.costs is None)
        return 1 - losses if is_a_share else -losses


def _grid(alphas: Floats) -> Floats:
    useful = alphas[(alphas > 0) & (alphas < np.inf)]
    low, high = np.log([useful.min() / 2, useful.max() * 2] if useful.size else [1, 1])
    grid: Floats = np.exp(np.linspace(low, high, _SIZES_TO_COMPARE))
    return grid


def _sizes(tree: Tree, recipe: Recipe, alphas: Floats, most: int) -> tuple[Floats, Ints]:
    """For each subtree, the geometric middle of the alphas that give it, and its leaves."""
    steps, _, leaves = path_of(tree, recipe.risks(tree), alphas)
    if len(steps) == 1:
        return np.array([float(tree.n_leaves > leaves[0])]), leaves
    roots = np.sqrt([steps[1] / 4, *steps[1:], 4 * steps[-1]])
    kept = np.arange(len(steps))
    if len(steps) > most:  # Every small tree, and large ones in proportion.
        kept = len(steps) - np.unique(np.geomspace(1, len(steps), most).round().astype(int))[::-1]
    return (roots[:-1] * roots[1:])[kept], leaves[kept]


def _mean_and_error(scores: Floats) -> tuple[Floats, Floats]:
    """Over the folds that have a score; NaN where too few do."""
    known = np.isfinite(scores)
    n_known, scores = known.sum(axis=0), np.where(known, scores, 0.0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = scores.sum(axis=0) / n_known
        return mean, np.sqrt((known * (scores - mean) ** 2).sum(axis=0) / (n_known - 1) / n_known)


def _first_least(losses: Floats) -> int:
    return int((losses <= losses.min() + _TIE * abs(losses).max()).argmax())
