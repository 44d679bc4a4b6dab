"""From a sample to a finished tree: grow, prune, smooth."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.growth.forcing import best_on
from hornbeam.growth.grow import grow
from hornbeam.growth.lookahead import DEFAULT_WIDTH, improved
from hornbeam.growth.settings import Sample, Settings
from hornbeam.growth.splits import Split
from hornbeam.pruning.cost_complexity import collapse_alphas, collapsed_at, node_risks
from hornbeam.pruning.costs import cost_weighted, with_true_counts
from hornbeam.pruning.smoothing import smoothed_values, with_decisions_kept
from hornbeam.tree.structure import Tree

Progress = Callable[[float], None] | None


@dataclass(frozen=True, eq=False)
class Recipe:
    """Everything that decides the tree."""

    settings: Settings
    costs: Floats | None = None
    lookahead: bool | int = False
    first_split: int | Split | None = None
    """The root's split, or the position of the column that it must be on."""
    ccp_alpha: float = 0.0
    ccp_cost: str = "impurity"
    smoothing: float = 0.0
    keep_decisions: bool = False

    def __post_init__(self) -> None:
        used = {
            "smoothing": self.smoothing,
            "lookahead": self.lookahead,
            "first_split": self.first_split is not None,
        }
        for name in filter(used.get, used):
            if any(self.settings.monotone):
                raise HornbeamError(f"{name} could break monotonic_cst. Leave one of them out.")

    def risks(self, tree: Tree) -> Floats:
        return node_risks(tree, self.ccp_cost, self.settings.criterion, self.costs)

    def alphas(self, tree: Tree) -> Floats:
        return collapse_alphas(tree, self.risks(tree))

    def values(self, tree: Tree, above: Floats | None = None) -> Floats:
        """What each node of a grown tree is to predict. `above` is as in `smoothed_values`."""
        if not self.smoothing:
            return tree.value
        values = smoothed_values(tree, self.smoothing, above)
        return (
            with_decisions_kept(tree.value, values, self.costs) if self.keep_decisions else values
        )

    def finished(self, tree: Tree, alphas: Floats | None = None) -> Tree:
        """A grown tree, pruned and smoothed. Its `alphas` may be given if they are at hand."""
        if self.ccp_alpha:
            alphas = self.alphas(tree) if alphas is None else alphas
            tree = tree.prune(collapsed_at(alphas, self.ccp_alpha))
        return replace(tree, value=self.values(tree)) if self.smoothing else tree


def grown(
    sample: Sample, recipe: Recipe, rows: Ints | None = None, progress: Progress = None
) -> Tree:
    """The tree before pruning and smoothing."""
    if recipe.costs is None:
        return _steered(sample, recipe, rows, progress)
    weighted, factors = cost_weighted(sample, recipe.costs)
    tree = _steered(weighted, recipe, rows, progress)
    return with_true_counts(tree, factors, recipe.settings.criterion, sample.weights is None)


def _steered(sample: Sample, recipe: Recipe, rows: Ints | None, progress: Progress) -> Tree:
    settings, first = recipe.settings, recipe.first_split
    if isinstance(first, int):
        name, first = sample.columns.features[first].name, best_on(sample, settings, first, rows)
        # A fold may lack the few rows that differ; it then grows freely.
        if first is None and rows is None:
            raise HornbeamError(f'Column "{name}" does not part these rows. Split on another.')
    if first:  # The user's word outranks a limit that leaves no room for it.
        n_branches = 2 if settings.algorithm == "cart" else max(len(first.level_code), 2)
        depth, leaves = max(settings.max_depth, 1), max(settings.max_leaves, n_branches)
        settings = replace(settings, max_depth=depth, max_leaves=leaves)
    if not recipe.lookahead:
        return grow(sample, settings, rows, progress, first)
    width = DEFAULT_WIDTH if isinstance(recipe.lookahead, bool | np.bool_) else recipe.lookahead
    greedy = grow(sample, settings, rows, first=first)
    return improved(greedy, sample, settings, rows, int(width), progress)
