"""ID3 and C4.5: a branch for each category, and blanks that take every branch in part."""

import warnings
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import DataConversionWarning

from hornbeam.arrays import Array
from hornbeam.errors import HornbeamError
from hornbeam.estimators.base import TreeClassifier
from hornbeam.estimators.parameters import Parameters
from hornbeam.estimators.progress import Progress
from hornbeam.growth.settings import Sample
from hornbeam.pruning.error_based import collapsed, error_pruned
from hornbeam.pruning.recipe import Recipe
from hornbeam.tree.columns import Columns
from hornbeam.tree.schema import Schema
from hornbeam.tree.structure import Tree


class Multiway(TreeClassifier):
    """What ID3 and C4.5 share: a fixed criterion, and one output."""

    _criterion: ClassVar[str]

    def _encode(self, X: Any, y: Any, sample_weight: Any = None) -> tuple[Schema, Sample]:
        schema, sample = super()._encode(X, y, sample_weight)
        if len(schema.targets) > 1:
            raise HornbeamError(
                f"{type(self).__name__} learns one output, and y has {len(schema.targets)}. "
                "Fit one tree for each, or use DecisionTreeClassifier."
            )
        if isinstance(y, np.ndarray) and y.ndim == 2:
            message = "A column-vector y was passed when a 1d array was expected. Pass y.ravel()."
            warnings.warn(message, DataConversionWarning, stacklevel=3)
        return schema, sample

    def _chosen(self) -> Parameters:
        return {**self._parameters(), "criterion": self._criterion}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = tags.classifier_tags.multi_label = False
        return tags


class ID3Classifier(Multiway):
    """ID3: the split of most information gain, with a branch for each category.

    Numbers split at a threshold, and blanks are handled as in C4.5. The size limits mean what
    they do in `DecisionTreeClassifier`.
    """

    _algorithm = "id3"
    _criterion = "entropy"

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: Any = None,
        categorical_features: Any = "auto",
        first_split: str | int | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.class_weight = class_weight
        self.categorical_features = categorical_features
        self.first_split = first_split
        self.n_jobs = n_jobs
        self.verbose = verbose


class C45Classifier(Multiway):
    """C4.5 release 8: gain ratio, fractional rows for blanks, and error-based pruning.

    A lower `confidence` prunes more. A split needs two branches of at least `min_cases` cases.
    Weights count as cases, and are scaled up to average 1 where they average less.
    """

    _algorithm = "c45"
    _criterion = "gain_ratio"

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_cases: float = 2,
        prune: bool = True,
        subtree_raising: bool = True,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_leaf_nodes: int | None = None,
        class_weight: Any = None,
        categorical_features: Any = "auto",
        first_split: str | int | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.confidence = confidence
        self.min_cases = min_cases
        self.prune = prune
        self.subtree_raising = subtree_raising
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_leaf_nodes = max_leaf_nodes
        self.class_weight = class_weight
        self.categorical_features = categorical_features
        self.first_split = first_split
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _build(self, sample: Sample, recipe: Recipe, progress: Progress | None) -> Tree:
        tree = collapsed(super()._build(sample, recipe, progress))
        if not self.prune:
            return tree
        return error_pruned(tree, sample, self.confidence, self.subtree_raising)

    def _weighed(
        self, schema: Schema, columns: Columns, encoded: Array, sample_weight: Any
    ) -> Sample:
        sample = super()._weighed(schema, columns, encoded, sample_weight)
        if sample.weights is None:
            return sample
        mean = sample.weights[sample.weights > 0].mean()
        return replace(sample, weights=sample.weights / mean) if mean < 1 else sample
