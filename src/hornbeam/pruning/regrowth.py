"""Grows one node of a fitted tree again, as its recipe would have, or from a chosen split."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.errors import HornbeamError
from hornbeam.growth.forcing import limits_under
from hornbeam.growth.grow import grow, lower_to_observed
from hornbeam.growth.settings import Sample
from hornbeam.growth.splits import Split
from hornbeam.pruning.recipe import Recipe, grown
from hornbeam.pruning.smoothing import smoothed_values
from hornbeam.tree.routing import rows_at
from hornbeam.tree.structure import Tree


class Regrowth:
    """A node, with the training rows that reach it."""

    def __init__(self, tree: Tree, node: int, training: Sample, recipe: Recipe) -> None:
        self.tree, self.node, self.training, self.recipe = tree, node, training, recipe
        if not tree.n_node_samples[node]:
            raise HornbeamError(f"No training row reaches node {node}. Choose another node.")
        rows, fractions = rows_at(tree, training.columns, node)
        weighs = fractions * training.weights_of(rows) > 0
        rows, fractions = rows[weighs], fractions[weighs]
        self.sample = Sample(
            training.columns.take(rows),
            training.targets.take(rows, axis=1),
            training.n_classes,
            None if training.weights is None else training.weights[rows],
            shares=fractions if tree.spreads_missing else None,
        )
        if not (rows.size and self._has_the_same_rows()):
            raise HornbeamError(
                f"These are not the rows that node {node} was grown from, so the tree's counts "
                "would not add up. Pass the X, y and sample_weight that fit was given."
            )

    def _has_the_same_rows(self) -> bool:
        leaf = grow(self.sample, replace(self.recipe.settings, max_depth=0))
        names = ("weighted_n_node_samples", "counts" if self.tree.counts.size else "impurity")
        return all(
            np.allclose(found, getattr(self.tree, name)[self.node], 1e-6, 1e-9 * found.max())
            for name in names
            for found in getattr(leaf, name)
        )

    def cells(self, feature: int) -> Floats:
        return self.sample.columns.column(feature)

    def better(self, splits: list[Split]) -> Split:
        """The split that leaves the least impurity."""
        recipe = replace(self.recipe, settings=replace(self.recipe.settings, max_depth=1))
        recipe = replace(recipe, lookahead=False, ccp_cost="impurity")
        stumps = [grown(self.sample, replace(recipe, first_split=split)) for split in splits]
        return splits[int(np.argmin([recipe.risks(stump)[1:].sum() for stump in stumps]))]

    def grafted(
        self, build: Callable[[Sample, Recipe, None], Tree], first: int | Split | None, grows: bool
    ) -> Tree:
        """The whole tree, with the node's new subtree within what is left of each limit."""
        tree, node, recipe = self.tree, self.node, self.recipe
        settings = limits_under(recipe.settings, tree, node)
        if not grows:
            settings = replace(settings, max_depth=1)
        # R(T) is a share of the root's weight, and the subtree has a lighter root.
        alone = tree.select(np.array([node]), tree.parent)
        as_part, as_whole = recipe.risks(tree)[node], recipe.risks(alone)[0]
        alpha = recipe.ccp_alpha * (as_whole / as_part if as_part else 1.0)
        part = replace(recipe, settings=settings, first_split=first, ccp_alpha=alpha, smoothing=0.0)
        subtree = build(self.sample, part, None)
        if settings.algorithm == "c45":
            subtree = self._with_cuts_of_the_whole_table(subtree)
        return tree.graft({node: replace(subtree, value=recipe.values(subtree, self._above()))})

    def _with_cuts_of_the_whole_table(self, subtree: Tree) -> Tree:
        """C4.5's thresholds are values of the table, which the node's own rows may lack."""
        is_cut = ~subtree.is_leaf & ~subtree.forced & np.isfinite(subtree.threshold)
        midpoints = np.where(is_cut, (subtree.gap / 2).sum(axis=1), subtree.threshold)
        subtree, table = replace(subtree, threshold=midpoints), self.training
        lower_to_observed(subtree, table, np.flatnonzero(table.weights_of(np.arange(table.n_rows))))
        return subtree

    def _above(self) -> Floats | None:
        """What the node is smoothed toward: its parent's value, before any decision was kept."""
        tree, values = self.tree, self.tree.value
        if self.recipe.smoothing and self.recipe.keep_decisions:
            shares = tree.counts / tree.counts.sum(axis=2, keepdims=True)
            values = smoothed_values(replace(tree, value=shares), self.recipe.smoothing)
        return values[tree.parent[self.node]] if self.node else None
