"""Cross-validation's choice of how to grow, prune and smooth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.growth.settings import Sample
from hornbeam.pruning.cost_complexity import path_of
from hornbeam.pruning.folds import Fold, FoldTree
from hornbeam.pruning.recipe import Progress, Recipe, grown
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Schema
from hornbeam.tree.structure import Tree

Scorer = Callable[[Model, Ints], float]
"""A model's score on the given rows; higher is better."""

DECIDING, RANKING = "cost", "bounded_log_loss"
"""The losses that a classifier is sized by, for its decisions or for its probabilities."""

_ROWS_TO_COMPARE_ON = 4000
"""Ways of growing are compared on only as many folds as hold out this many rows."""
_SIZES_TO_COMPARE = 40
_MOST_SIZES = 500
_CHARGE = 0.4
"""In standard errors: what a tree must gain to have e times as many leaves."""
_MOST_CHARGE = 0.2
"""As a share of the best tree's gain over the root, so that a weak signal still gives a tree."""
_HANDICAP = 0.5
"""In standard errors: what a later recipe on the menu must win by."""
_TIE = 1e-11


@dataclass(frozen=True)
class Menu:
    """What there is to choose from, with the choice that is usually best first."""

    recipes: Sequence[Recipe]
    smoothings: Sequence[float]
    loss: str
    """The method of `Arrivals` that judges them."""
    charges_for_size: bool
    may_rank: bool
    """Whether to size the tree for its probabilities where no split betters the root's decision."""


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
        place, trees = self._best_growth()
        recipe = self.menu.recipes[place]
        tree = grown(self.sample, recipe, progress=self._next_progress())
        aims = [(recipe, self.menu.loss)]
        if self.menu.may_rank:
            aims.append((replace(recipe, ccp_cost="impurity"), RANKING))
        for recipe, loss in aims:
            recipe, alphas = self._best_smoothing(trees, recipe, loss), recipe.alphas(tree)
            most = _SIZES_TO_COMPARE if callable(scoring) else _MOST_SIZES
            at, leaves = _sizes(tree, recipe, alphas, most)
            if scoring is None:
                scores = self._default_scores(trees, recipe, at, leaves, loss)
            else:
                scores = _scores(trees, recipe, at, scoring)
            curve = Curve(at, leaves, *_mean_and_error(scores.reshape(len(trees), len(at))))
            if leaves[size := curve.choice(rule)] > 1:
                break
        recipe = replace(recipe, ccp_alpha=float(at[size]))
        return Sized(recipe.finished(tree, alphas), place, recipe, curve)

    def _next_progress(self) -> Progress:
        report, done = self.progress, self.n_started
        self.n_started += 1
        return report and (lambda share: report((done + share) / self.n_trees))

    def _fold_trees(self, recipes: Sequence[Recipe], folds: Sequence[Fold]) -> list[list[FoldTree]]:
        """For each recipe, a tree per fold."""
        schema, sample = self.schema, self.sample
        trees: list[list[FoldTree]] = [[] for _ in recipes]
        for fold in folds:
            test = fold.held_out(sample)
            for recipe, own in zip(recipes, trees, strict=True):
                own.append(FoldTree(schema, sample, recipe, fold, test, self._next_progress()))
        return trees

    def _best_growth(self) -> tuple[int, list[FoldTree]]:
        """The winner's place on the menu, and its tree for each fold."""
        recipes = self.menu.recipes
        rivals = self._fold_trees(recipes, self.folds[: self.n_compared])
        place = self._winner(rivals) if len(recipes) > 1 and self.folds else 0
        (others,) = self._fold_trees([recipes[place]], self.folds[self.n_compared :])
        return place, rivals[place] + others

    def _winner(self, rivals: list[list[FoldTree]]) -> int:
        recipes, loss = self.menu.recipes, self.menu.loss
        # Fewer strengths are enough to tell the recipes apart.
        strengths = self.menu.smoothings[1::2] or self.menu.smoothings
        if _only_breaks_ties(recipes[0], loss):
            strengths = [0.0]
        tables = [_table(*each, loss, strengths) for each in zip(rivals, recipes, strict=True)]
        leaves, losses = np.split(np.array(tables), [1], axis=1)
        noise = self._noise(losses, rivals[0], loss)
        least = (losses + _charge(losses, noise) * np.log(leaves)).min(axis=(1, 2))
        # The first recipe has no claim to an advantage that is larger than its own gain.
        least[1:] += np.clip(losses[..., -1].min() - losses[0].min(), 0, _HANDICAP * noise)
        return _first_least(least)

    def _best_smoothing(self, trees: list[FoldTree], recipe: Recipe, loss: str) -> Recipe:
        """The recipe with the strength that does best at about the size that will be chosen."""
        strengths = self.menu.smoothings
        if len(strengths) == 1 or not trees:
            return recipe
        by_probabilities = _only_breaks_ties(recipe, loss)
        table = _table(trees, recipe, loss, [0.0] if by_probabilities else strengths)
        leaves, losses = table[0], table[1:]
        charged = losses + _charge(losses, self._noise(losses, trees, loss)) * np.log(leaves)
        size = _first_least(charged.min(axis=0))
        if by_probabilities:
            losses = _table(trees, recipe, "log_loss", strengths)[1:]
        return replace(recipe, smoothing=strengths[_first_least(losses[:, size])])

    def _noise(self, losses: Floats, trees: list[FoldTree], loss: str) -> float:
        """About the standard error of the least of these mean losses."""
        if not self.menu.charges_for_size:
            return 0.0
        least, costs = max(float(losses.min()), 0.0), trees[0].model.costs
        n_rows = sum(len(each.fold.test) for each in trees)
        one_miss = 1.0 if costs is None or loss != DECIDING else np.ptp(costs, axis=1).mean()
        return float(
            np.sqrt(least / n_rows) * np.sqrt(one_miss if self.sample.n_classes else least)
        )

    def _default_scores(
        self, trees: list[FoldTree], recipe: Recipe, at: Floats, leaves: Ints, loss: str
    ) -> Floats:
        """As `_scores`, less the charge for size."""
        if not trees:
            return np.empty(0)
        # Errors come in whole rows, so a fold asks as many of them per leaf as the full tree.
        shares = [each.share if recipe.ccp_cost == "error" else 1.0 for each in trees]
        losses = np.array(
            [
                each.along_path([each.losses(loss, recipe)], recipe, at / share)
                for each, share in zip(trees, shares, strict=True)
            ]
        )
        mean = losses.mean(axis=0)
        losses += _charge(mean, self._noise(mean, trees, loss)) * np.log(leaves)
        return 1 - losses if loss == DECIDING and recipe.costs is None else -losses


def _scores(trees: list[FoldTree], recipe: Recipe, at: Floats, scoring: str | Scorer) -> Floats:
    """Each fold's score at each α."""
    if callable(scoring):
        recipes = [replace(recipe, ccp_alpha=alpha) for alpha in at]
        return np.array([[scoring(t.pruned(r), t.fold.test) for r in recipes] for t in trees])
    losses = np.array([t.along_path([t.losses(scoring, recipe)], recipe, at) for t in trees])
    return 1 - losses if scoring == "error" else -losses


def _only_breaks_ties(recipe: Recipe, loss: str) -> bool:
    """Whether that is all that smoothing does to this loss."""
    return recipe.keep_decisions and loss == DECIDING


def _table(trees: list[FoldTree], recipe: Recipe, loss: str, strengths: Sequence[float]) -> Floats:
    """Along a grid of alphas: the mean leaves, and then the mean loss at each smoothing."""
    at = _grid(np.concatenate([each.alphas(recipe) for each in trees]))
    recipes = [replace(recipe, smoothing=strength) for strength in strengths]
    total = np.zeros((1 + len(strengths), len(at)))
    for each in trees:
        losses = [each.losses(loss, smoothed) for smoothed in recipes]
        total += each.along_path([np.ones(each.tree.node_count), *losses], recipe, at)
    return total / len(trees)


def _first_least(losses: Floats) -> int:
    return int((losses <= losses.min() + _TIE * abs(losses).max()).argmax())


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
        return mean, np.hypot.reduce(known * abs(scores - mean)) / np.sqrt((n_known - 1) * n_known)
