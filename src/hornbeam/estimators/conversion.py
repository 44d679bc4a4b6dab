"""One of our models from a tree that scikit-learn fitted."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

from hornbeam.arrays import Floats
from hornbeam.data.targets import output_names
from hornbeam.errors import HornbeamError
from hornbeam.estimators.cart import DecisionTreeClassifier, DecisionTreeRegressor
from hornbeam.estimators.fitted import FittedTree, parameter_names
from hornbeam.estimators.parameters import SYNONYMS
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature, Schema, Target, unnamed_features
from hornbeam.tree.structure import NO_NODE, Tree


def as_ours(model: Any) -> FittedTree:
    """One of our estimators as it is, or a scikit-learn tree converted."""
    return model if isinstance(model, FittedTree) else from_sklearn(model)


def from_sklearn(model: Any) -> Any:
    """A hornbeam estimator with the predictions of a fitted scikit-learn tree.

    Node ids become preorder, which changes them only if the tree was grown with `max_leaf_nodes`.
    """
    if isinstance(model, FittedTree):
        return model
    _check_convertible(model)
    kind: Any = DecisionTreeClassifier if is_classifier(model) else DecisionTreeRegressor
    given = model.get_params(deep=False)
    given["categorical_features"] = None
    estimator = kind(**{name: given[name] for name in parameter_names(kind) if name in given})
    estimator.model_ = Model(
        _tree(model),
        _schema(model),
        "cart",
        SYNONYMS.get(model.criterion, model.criterion),
        parameters=estimator.get_params(),
    )
    return estimator


def _check_convertible(model: Any) -> None:
    if not hasattr(model, "tree_"):
        raise HornbeamError(
            f"from_sklearn takes one fitted scikit-learn tree, and this {type(model).__name__} has "
            "no tree_. Fit it first, or pass a tree from inside it."
        )
    if getattr(model, "is_categorical_", None) is not None:
        raise HornbeamError(
            "scikit-learn keeps the categories of this tree private, so it cannot be converted. "
            "Fit a hornbeam tree on the same table."
        )
    if not isinstance(model.criterion, str):
        raise HornbeamError("This tree has a custom criterion, so it cannot be converted.")


def _schema(model: Any) -> Schema:
    named = hasattr(model, "feature_names_in_")
    features = (
        tuple(Feature(str(name)) for name in model.feature_names_in_)
        if named
        else unnamed_features(model.n_features_in_)
    )
    names = output_names(model.n_outputs_)
    if not is_classifier(model):
        return Schema(features, tuple(map(Target, names)), named)
    per_output = model.classes_ if model.n_outputs_ > 1 else [model.classes_]
    classes = [each.astype(object) if each.dtype.kind == "U" else each for each in per_output]
    return Schema(features, tuple(map(Target, names, classes, strict=True)), named)


def _tree(model: Any) -> Tree:
    theirs, classifies = model.tree_, is_classifier(model)
    n_nodes, weight = theirs.node_count, theirs.weighted_n_node_samples
    left, right, rows = theirs.children_left, theirs.children_right, theirs.n_node_samples
    if weight.min() <= 0 or (classifies and theirs.value.min() < 0):
        raise HornbeamError("This tree was fitted with negative weights. Refit it without them.")
    splits = np.flatnonzero(left >= 0)
    parent = np.full(n_nodes, NO_NODE)
    parent[left[splits]] = parent[right[splits]] = splits
    threshold, gap = _without_float32(theirs.threshold)
    if model.splitter == "best":
        # Its threshold is midway between two training values, so their gap is symmetric about it.
        with np.errstate(invalid="ignore"):
            mirrored = 2 * theirs.threshold[:, np.newaxis] - gap
        gap = np.stack([np.fmin(gap[:, 0], mirrored[:, 1]), np.fmax(gap[:, 1], mirrored[:, 0])], 1)
    missing_branch = (theirs.missing_go_to_left == 0).astype(np.intp)
    # A split that saw no blank sends blanks to its larger child, so any other route was learnt.
    saw_missing = (threshold == np.inf) | (missing_branch != (rows[left] <= rows[right]))
    unordered = Tree(
        parent=parent,
        feature=theirs.feature,
        threshold=threshold,
        gap=gap,
        missing_branch=missing_branch,
        saw_missing=saw_missing,
        forced=np.zeros(n_nodes, np.bool_),
        level_start=np.zeros(n_nodes + 1, np.intp),
        level_code=np.zeros(0, np.intp),
        level_branch=np.zeros(0, np.intp),
        n_node_samples=rows,
        weighted_n_node_samples=weight,
        impurity=np.maximum(theirs.impurity, 0.0),
        counts=_counts(theirs) if classifies else theirs.value[:, :, :0],
        value=theirs.value,
        n_features=int(theirs.n_features),
        n_classes=theirs.n_classes.copy(),
    )
    return unordered.select(np.array(_preorder(left.tolist(), right.tolist())), parent)


def _counts(theirs: Any) -> Floats:
    counts = theirs.value * theirs.weighted_n_node_samples[:, np.newaxis, np.newaxis]
    whole = counts.round()
    tidied: Floats = np.where(abs(counts - whole) <= 1e-12 * counts, whole, counts)
    return tidied


def _without_float32(threshold: Floats) -> tuple[Floats, Floats]:
    """For each test `float32(x) <= threshold`: the same test on x itself, and the gap it is in."""
    nearest = threshold.astype(np.float32)
    below = np.where(nearest > threshold, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    gap = np.stack([below, np.nextafter(below, np.float32(np.inf))], axis=1, dtype=np.float64)
    halfway = gap.mean(axis=1)
    rounds_down = halfway.astype(np.float32) == below
    return np.where(rounds_down, halfway, np.nextafter(halfway, -np.inf)), gap


def _preorder(left: list[int], right: list[int]) -> list[int]:
    order, waiting = [], [0]
    while waiting:
        order.append(node := waiting.pop())
        if left[node] >= 0:
            waiting += [right[node], left[node]]
    return order
