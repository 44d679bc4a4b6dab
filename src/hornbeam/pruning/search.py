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
_CHARGE = 0.4
"""In standard errors: what a tree must gain to have e times as many leaves."""
_MOST_CHARGE = 0.2
"""As a share of the best tree's gain over the root, so that a weak signal still gives a tree."""
_HANDICAP = 0.5
"""In standard errors: what a later choice on the menu must win by."""
_TIE = 1e-11


@dataclass(frozen=True)
class Menu:
    """What there is to choose from, with the choice that is usually best first."""

    recipes: Sequence[Recipe]
    ccp_costs: Sequence[str]
    smoothings: Sequence[float]
    loss: str
    """The method of `Arrivals` that judges them."""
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

    def run(self, scoring: str | Scorer | None, rule: str) -> Sized:
        """`scoring` is the name of a loss in `Arrivals`, a scorer, or None for the default."""
        place, recipe, trees = self._chosen()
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

    def _chosen(self) -> tuple[int, Recipe, list[FoldTree]]:
        """The winner's place on the menu, all of its settings but α, and its tree for each fold."""
        menu, recipes, folds = self.menu, self.menu.recipes, self.folds
        if not folds:
            return 0, recipes[0], []
        rivals = [self._fold_trees(recipe, folds[: self.n_compared]) for recipe in recipes]
        # A shorter menu is enough to tell the recipes apart.
        strengths = menu.smoothings[1::2] or menu.smoothings
        heat = replace(menu, ccp_costs=menu.ccp_costs[:1], smoothings=strengths)
        place = self._best_of(rivals, heat)[0] if len(rivals) > 1 else 0
        trees = rivals[place] + self._fold_trees(recipes[place], folds[self.n_compared :])
        return place, self._best_of([trees], menu)[1], trees

    def _best_of(self, rivals: list[list[FoldTree]], menu: Menu) -> tuple[int, Recipe]:
        tables = np.array(
            [[self._table(trees, r, menu.smoothings) for r in menu.ccp_costs] for trees in rivals]
        )
        leaves, losses = np.split(tables, [1], axis=2)
        noise = self._noise(losses, rivals[0])
        least = (losses + _charge(losses, noise) * np.log(leaves)).min(axis=3)
        # The first choice has no claim to an advantage that is larger than its own gain.
        handicap = np.clip(losses[..., -1].min() - losses[0, 0].min(), 0, _HANDICAP * noise)
        least[1:] += handicap
        least[:, 1:] += handicap
        first_best = (least <= least.min() + _TIE * abs(least).max()).argmax()
        place, cost, strength = map(int, np.unravel_index(first_best, least.shape))
        chosen = rivals[place][0].recipe
        return place, replace(
            chosen, ccp_cost=menu.ccp_costs[cost], smoothing=menu.smoothings[strength]
        )

    def _table(self, trees: list[FoldTree], ccp_cost: str, smoothings: Sequence[float]) -> Floats:
        """Along a grid of alphas: the mean leaves, and then the mean loss at each smoothing."""
        at = _grid(np.concatenate([each.alphas(ccp_cost) for each in trees]))
        total = np.zeros((1 + len(smoothings), len(at)))
        for each in trees:
            losses = [each.losses(self.menu.loss, strength) for strength in smoothings]
            total += each.along_path([np.ones(each.tree.node_count), *losses], ccp_cost, at)
        return total / len(trees)

    def _noise(self, losses: Floats, trees: list[FoldTree]) -> float:
        """About the standard error of the least of these mean losses."""
        if not self.menu.charges_for_size:
            return 0.0
        least, costs = max(float(losses.min()), 0.0), trees[0].recipe.costs
        n_rows = sum(len(each.fold.test) for each in trees)
        one_miss = (
            1.0 if costs is None or "cost" not in self.menu.loss else np.ptp(costs, axis=1).mean()
        )
        return float(
            np.sqrt(least / n_rows) * np.sqrt(one_miss if self.sample.n_classes else least)
        )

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
        loss, rows = scoring or self.menu.loss, []
        # Errors come in whole rows, so by default a fold asks as many of them per leaf.
        in_rows = scoring is None and recipe.ccp_cost == "error"
        for each in trees:
            amounts = [each.losses(loss, recipe.smoothing)]
            rows.append(
                each.along_path(amounts, recipe.ccp_cost, at / each.share if in_rows else at)
            )
        losses = np.array(rows)
        if scoring is None and trees:
            mean = losses.mean(axis=0)
            losses += _charge(mean, self._noise(mean, trees)) * np.log(leaves)
        is_a_share = loss == "error" or (loss == "cost_and_brier" and recipe.costs is None)
        return 1 - losses if is_a_share else -losses


def _charge(losses: Floats, noise: float) -> float:
    """What a tree pays per unit of log leaves. The root's loss is last along the last axis."""
    return float(np.clip(_MOST_CHARGE * (losses[..., -1].min() - losses.min()), 0, _CHARGE * noise))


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
