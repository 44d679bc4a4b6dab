"""Steering by hand. Each method gives a new estimator, and leaves this one as it is."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.data.cells import quoted
from hornbeam.data.encoding import encode_columns
from hornbeam.data.kinds import position_of
from hornbeam.errors import HornbeamError
from hornbeam.estimators.fitted import FittedTree
from hornbeam.estimators.parameters import (
    NONE,
    NOT_NEGATIVE,
    RULES,
    Rules,
    check_parameters,
    count_from,
)
from hornbeam.growth.forcing import cut_at, subset_of
from hornbeam.growth.splits import Split
from hornbeam.kernels import records
from hornbeam.pruning import masks
from hornbeam.pruning.cost_complexity import collapse_alphas, collapsed_at, node_risks
from hornbeam.pruning.regrowth import Regrowth
from hornbeam.tree.schema import Feature, Schema
from hornbeam.tree.structure import Tree

_PRUNING_RULES: Rules = {"ccp_alpha": (NONE, NOT_NEGATIVE), "leaves": (NONE, count_from(1))}


class Editing(FittedTree):
    """Node ids are this model's. The edited model numbers its nodes afresh."""

    def pruned(
        self,
        ccp_alpha: float | None = None,
        *,
        leaves: int | None = None,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        merge: bool = False,
        nodes: int | Iterable[int] | None = None,
        ccp_cost: str | None = None,
    ) -> Self:
        """A smaller tree, by each of these that is given, in this order.

        `nodes` become leaves. `ccp_alpha` prunes by cost complexity. Validation rows `X` and `y`
        prune by reduced error. `leaves` is the most to keep. `merge` joins siblings of one class.
        """
        check_parameters({"ccp_alpha": ccp_alpha, "leaves": leaves}, _PRUNING_RULES, "pruned")
        if not merge and all(each is None for each in (ccp_alpha, leaves, X, y, nodes)):
            raise HornbeamError("Say how to prune: ccp_alpha, leaves, X and y, merge or nodes.")
        model, tree = self.model_, self.tree_
        ccp_cost = ccp_cost or self._chosen().get("ccp_cost", "impurity")
        measure = (ccp_cost, model.criterion, model.costs)
        if nodes is not None:
            listed = nodes if isinstance(nodes, Iterable) else [nodes]
            snipped = [tree.checked_node(node) for node in listed]
            tree = tree.prune(np.isin(np.arange(tree.node_count), snipped))
        if ccp_alpha is not None:
            alphas = collapse_alphas(tree, node_risks(tree, *measure))
            tree = tree.prune(collapsed_at(alphas, ccp_alpha))
        if X is not None or y is not None:
            if X is None or y is None:
                raise HornbeamError("Reduced-error pruning needs both X and y. Pass the other.")
            judged = self._with_tree(tree)._knowing(y)
            validation = judged._sample(X, y, sample_weight)
            tree = tree.prune(masks.not_borne_out(judged.model_, validation))
        if leaves is not None:
            alphas = collapse_alphas(tree, node_risks(tree, *measure))
            tree = tree.prune(masks.beyond_leaves(tree, alphas, leaves))
        if merge:
            tree = tree.prune(masks.of_one_decision(replace(model, tree=tree)))
        return self._with_tree(tree)

    def split_at(
        self,
        node: int,
        X: Any,
        y: Any,
        feature: str | int,
        threshold: Any = None,
        *,
        categories: Any = None,
        grow: bool = True,
        sample_weight: Any = None,
    ) -> Self:
        """Force a node to split on `feature`. `X` and `y` are the training rows.

        The split is at `threshold`, or `categories` against the rest, or else the column's best.
        Below it the tree is grown and pruned as in `fit`, unless `grow` is False.
        """
        check_parameters({"feature": feature}, {"feature": RULES["first_split"][1:]}, "split_at")
        names = [each.name for each in self.model_.schema.features]
        position = position_of(feature, names, "feature")
        place = self._regrowth(node, X, y, sample_weight)
        if place.recipe.settings.monotone:
            raise HornbeamError("A forced split could break monotonic_cst. Refit without it.")
        first: int | Split = position
        if threshold is not None or categories is not None:
            first = self._given_split(place, position, threshold, categories)
        return self._with_tree(place.grafted(self._build, first, grow))

    def regrown(self, node: int, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune a node's subtree again, as in `fit`. `X` and `y` are the training rows."""
        place = self._regrowth(node, X, y, sample_weight)
        if node and place.recipe.settings.monotone:
            raise HornbeamError("Regrowing part of the tree could break monotonic_cst. Use node 0.")
        return self._with_tree(place.grafted(self._build, None, grows=True))

    def _regrowth(self, node: int, X: Any, y: Any, sample_weight: Any) -> Regrowth:
        node, sample = self.tree_.checked_node(node), self._sample(X, y, sample_weight)
        return Regrowth(self.tree_, node, sample, self._recipe(sample))

    def _given_split(
        self, place: Regrowth, position: int, threshold: Any, categories: Any
    ) -> Split:
        """The user's split, with blanks on the better side."""
        feature, cells = self.model_.schema.features[position], place.cells(position)
        name, binary = quoted(feature.name), self._algorithm == "cart"
        is_set = _is_collection(threshold) or isinstance(threshold, str)
        if feature.kind == "categorical" and is_set and categories is None:
            threshold, categories = None, threshold
        wanted = "categories" if feature.kind == "categorical" else "threshold"
        if (threshold if wanted == "categories" else categories) is not None:
            raise HornbeamError(f"Column {name} is {feature.kind}. Pass {wanted}=, and only that.")
        if categories is not None and not binary:
            raise HornbeamError("ID3 and C4.5 give each category a branch. Leave categories out.")
        given = threshold if categories is None else categories
        values = list(given) if categories is not None and _is_collection(given) else [given]
        if not values:
            raise HornbeamError("categories is empty. Name those that go to the first branch.")
        encoded = _encoded(values, feature)
        for value, cell in zip(values, encoded, strict=True):
            if math.isnan(cell):
                raise HornbeamError(f"Column {name} has no value {quoted(value)} to split at.")
        sides = (1, 0) if binary else (records.NONE,)
        splits = [
            cut_at(cells, position, float(encoded[0]), side)
            if categories is None
            else subset_of(cells, position, encoded.astype(np.intp), side)
            for side in sides
        ]
        if not any(splits):
            raise HornbeamError(
                f"That split of {name} sends every row of node {place.node} the same way. "
                "Choose one that parts them."
            )
        return place.better([split for split in splits if split])

    def _with_tree(self, tree: Tree) -> Self:
        return self._with_model(replace(self.model_, tree=tree))


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _encoded(values: list[Any], feature: Feature) -> Floats:
    """The values as cells of this column."""
    table = np.array(values, object).reshape(-1, 1)
    return encode_columns(table, Schema((feature,), (), named=False)).column(0)
