"""Proves that a model from outside is sound, so that no kernel can read out of bounds on it."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from hornbeam.arrays import Ints
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature, Schema, is_time_zone
from hornbeam.tree.structure import AT_A_LEAF, NO_NODE, NODE_ARRAYS, Tree

_CLASS_CRITERIA = ("gini", "entropy", "gain_ratio")
_NUMBER_CRITERIA = ("squared_error", "poisson", "absolute_error")
_ROUNDING = 1e-6


class Unsound(ValueError):
    """The message says which rule the model breaks."""


def require(holds: Any, rule: str) -> None:
    if not np.all(holds):
        raise Unsound(rule)


def check_model(model: Model) -> None:
    """Raise `Unsound` at the first fault. Each step relies on those before it."""
    tree = model.tree
    _check_schema(model.schema)
    _check_method(model)
    _check_shape(tree)
    n_branches = np.diff(tree.child_start)
    require(n_branches.max() <= 2 or model.algorithm != "cart", "CART splits must be binary")
    _check_splits(tree, model.schema, n_branches)
    _check_level_table(tree, model.schema, n_branches)
    with np.errstate(over="ignore", invalid="ignore"):
        _check_weights(tree)
        if model.is_classifier:
            _check_classes(tree)


def _rising(values: Any) -> bool:
    """Whether the values are of one type, and distinct in sorted order."""
    return len(set(map(type, values))) <= 1 and all(a < b for a, b in pairwise(values))


def _check_schema(schema: Schema) -> None:
    names = {feature.name for feature in schema.features}
    require(0 < len(names) == len(schema.features), "features must have distinct names")
    for feature in schema.features:
        if not _is_sound(feature):
            raise Unsound("a feature's levels, origin or time zone do not suit its kind")
    classes = [target.classes for target in schema.targets if target.classes is not None]
    require(len(classes) in (0, len(schema.targets)), "all targets or none must have classes")
    for labels in classes:
        require(len(labels) and _rising(labels.tolist()), "classes must be distinct and sorted")


def _is_sound(feature: Feature) -> bool:
    if feature.kind == "datetime":
        zoned = feature.time_zone is None or is_time_zone(feature.time_zone)
        return zoned and not feature.levels and abs(feature.origin) < 2**54
    listed = _rising(feature.levels) if feature.kind == "categorical" else not feature.levels
    return listed and not feature.origin and feature.time_zone is None


def _check_method(model: Model) -> None:
    criteria = _CLASS_CRITERIA if model.is_classifier else _NUMBER_CRITERIA
    require(model.criterion in criteria, "the criterion must suit the targets")
    single = model.is_classifier and model.tree.n_outputs == 1
    require(model.algorithm == "cart" or single, "ID3 and C4.5 have one target of classes")
    if model.costs is not None:
        square = model.costs.shape == (model.tree.max_n_classes,) * 2
        require(single and square, "costs must have a row and a column for each class")


def _check_shape(tree: Tree) -> None:
    n_nodes, parent = tree.node_count, tree.parent
    require(n_nodes, "the tree must have a node")
    require([len(getattr(tree, name)) == n_nodes for name in NODE_ARRAYS], "arrays must be as long")
    require(parent[0] == NO_NODE, "node 0 must be the root")
    require((parent[1:] >= 0) & (parent[1:] < np.arange(1, n_nodes)), "parents must come first")
    n_branches = np.diff(tree.child_start)
    require(np.where(tree.is_leaf, n_branches == 0, n_branches > 1), "splits must have branches")
    # In preorder a first child follows its parent, and any other its elder sibling's subtree.
    children = tree.child_ids
    first = np.diff(parent[children], prepend=NO_NODE) > 0
    expected = np.where(first, parent[children] + 1, tree.subtree_end[np.roll(children, 1)])
    require(children == expected, "nodes must be in preorder")


def _check_splits(tree: Tree, schema: Schema, n_branches: Ints) -> None:
    for name, blank in AT_A_LEAF.items():
        require(getattr(tree, name)[tree.is_leaf] == blank, f"a leaf has no {name}")
    splits = ~tree.is_leaf
    feature, threshold, gap = tree.feature[splits], tree.threshold[splits], tree.gap[splits]
    require(feature < tree.n_features, "splits must use the listed features")
    categorical = np.array([each.kind == "categorical" for each in schema.features])[feature]
    require(np.isnan(threshold) == categorical, "a split must suit its feature's kind")
    require(categorical | (n_branches[splits] == 2), "a threshold must have two branches")
    within = (gap[:, 0] <= threshold) & (threshold < gap[:, 1]) & np.isfinite(gap).all(axis=1)
    require(categorical | (threshold == math.inf) | within, "a threshold must lie in its gap")
    default = tree.missing_branch[splits]
    require((default >= 0) & (default < n_branches[splits]), "missing_branch must be a branch")


def _check_level_table(tree: Tree, schema: Schema, n_branches: Ints) -> None:
    start, code, branch = tree.level_start, tree.level_code, tree.level_branch
    require(len(start) == tree.node_count + 1, "level_start must have an item more than nodes")
    lengths = np.diff(start)
    spans = start[0] == 0 and start[-1] == len(code) == len(branch) and lengths.min() >= 0
    require(spans, "level_start must divide the level table")
    require((lengths > 0) == np.isnan(tree.threshold), "category splits, alone, must list levels")
    node = np.repeat(np.arange(tree.node_count), lengths)
    n_levels = np.array([len(feature.levels) for feature in schema.features])
    require((code >= 0) & (code < n_levels[tree.feature[node]]), "level_code must be a level")
    require((np.diff(code) > 0) | (np.diff(node) > 0), "level_code must rise within a node")
    require((branch >= 0) & (branch < n_branches[node]), "level_branch must be a branch")


def _close(total: Any, expected: Any) -> Any:
    return np.isclose(total, expected, rtol=_ROUNDING, atol=np.finfo(np.float64).tiny)


def _check_weights(tree: Tree) -> None:
    weight = tree.weighted_n_node_samples
    require(tree.n_node_samples >= 0, "row counts must not be negative")
    require(tree.n_node_samples[0] > 0 and weight[0] > 0, "the root must have rows")
    require((weight >= 0) & ((weight > 0) | tree.is_leaf), "splits must have positive weights")
    below = np.bincount(tree.parent[1:], weight[1:], tree.node_count)
    require(_close(below, weight) | tree.is_leaf, "a node must weigh as much as its children")
    require(~(tree.impurity < -_ROUNDING), "impurity must not be negative")


def _check_classes(tree: Tree) -> None:
    weight = tree.weighted_n_node_samples[:, np.newaxis]
    unused = np.arange(tree.max_n_classes) >= tree.n_classes[:, np.newaxis]
    for table in (tree.counts, tree.value):
        require((table >= 0) & ~(unused & (table > 0)), "counts and values must be of classes")
    require(
        _close(tree.counts.sum(axis=2), weight), "a node must weigh as much as its class counts"
    )
    require(_close(tree.value.sum(axis=2), 1.0), "probabilities must add up to 1")
