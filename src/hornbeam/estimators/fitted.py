"""What every estimator has once it holds a model, and what the mixins build on."""

import copy
import inspect
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from hornbeam.arrays import Array, Bools, Floats
from hornbeam.data.encoding import encode_columns, learn_columns
from hornbeam.data.kinds import position_of
from hornbeam.data.targets import encode_targets, learn_targets
from hornbeam.data.weights import row_weights
from hornbeam.estimators.parameters import (
    RULES,
    Parameters,
    Rules,
    check_parameters,
    growth_settings,
    with_ordered_flags,
)
from hornbeam.estimators.progress import Progress
from hornbeam.growth.settings import Sample, Settings
from hornbeam.pruning.costs import cost_table
from hornbeam.pruning.recipe import Recipe, grown
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Schema
from hornbeam.tree.structure import Tree


@cache
def parameter_names(estimator_class: type) -> tuple[str, ...]:
    return tuple(inspect.signature(estimator_class).parameters)


class FittedTree(BaseEstimator):
    """An estimator whose fitted attributes are all views of one `Model`."""

    _algorithm: ClassVar[str] = "cart"
    _classifies: ClassVar[bool] = True
    _rules: ClassVar[Rules] = RULES

    n_jobs: int | None
    verbose: int

    @property
    def model_(self) -> Model:
        """The tree, with the meaning of its columns and targets."""
        try:
            model: Model = self.__dict__["model_"]
        except KeyError:
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call fit first."
            ) from None
        return model

    @model_.setter
    def model_(self, model: Model) -> None:
        self.__dict__["model_"] = model

    @property
    def tree_(self) -> Tree:
        """The tree's arrays."""
        return self.model_.tree

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the training table."""
        return len(self.model_.schema.features)

    @property
    def feature_names_in_(self) -> Array:
        """The training table's column names, if it had any."""
        schema = self.model_.schema
        if not schema.named:
            raise AttributeError("feature_names_in_ needs a training table with column names.")
        return np.array([feature.name for feature in schema.features], object)

    @property
    def n_outputs_(self) -> int:
        """The number of columns in the training target."""
        return len(self.model_.schema.targets)

    @property
    def is_categorical_(self) -> Bools | None:
        """Which columns hold categories; None if none does."""
        mask = np.array([feature.kind == "categorical" for feature in self.model_.schema.features])
        return mask if mask.any() else None

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the weighted impurity that the splits remove."""
        return self.tree_.compute_feature_importances()

    def get_depth(self) -> int:
        """The most questions on any path from the root to a leaf."""
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """The number of leaves, with any branch that no training row took."""
        return self.tree_.n_leaves

    def _parameters(self) -> dict[str, Any]:
        """As `get_params`, which costs more than growing a small tree."""
        kind: type = type(self)
        return {name: getattr(self, name) for name in parameter_names(kind)}

    def _encode(self, X: Any, y: Any, sample_weight: Any = None) -> tuple[Schema, Sample]:
        """Check the parameters, and encode a training table afresh."""
        parameters = self._parameters()
        check_parameters(parameters, self._rules, type(self).__name__)
        columns, named = learn_columns(
            X, parameters.get("categorical_features", "auto"), lazily=True
        )
        targets, encoded = learn_targets(y, columns.n_rows, self._classifies)
        if len(targets) == 1:
            columns = with_ordered_flags(columns, parameters.get("monotonic_cst"))
        schema = Schema(tuple(columns.features), targets, named)
        return schema, self._weighed(schema, columns, encoded, sample_weight)

    def _columns(self, X: Any, lazily: bool = False) -> Columns:
        """A table encoded by the fitted schema."""
        return encode_columns(X, self.model_.schema, lazily)

    def _sample(self, X: Any, y: Any, sample_weight: Any = None) -> Sample:
        """Labelled rows encoded by the fitted schema, and weighted as `fit` would weigh them."""
        schema, columns = self.model_.schema, self._columns(X)
        encoded = encode_targets(y, columns.n_rows, schema.targets)
        return self._weighed(schema, columns, encoded, sample_weight)

    def _weighed(
        self, schema: Schema, columns: Columns, encoded: Array, sample_weight: Any
    ) -> Sample:
        class_weight = getattr(self, "class_weight", None)
        weights = row_weights(sample_weight, class_weight, schema.targets, encoded)
        n_classes = tuple(len(t.classes) for t in schema.targets if t.classes is not None)
        return Sample(columns, encoded, n_classes, weights)

    def _found(self) -> dict[str, Any]:
        """What the learner has chosen for itself."""
        return {}

    def _chosen(self) -> Parameters:
        """The parameters, with whatever the learner has settled for itself."""
        return self._parameters()

    def _settings(self, sample: Sample, chosen: Parameters | None = None) -> Settings:
        """How this estimator grows a tree from the sample."""
        return growth_settings(chosen or self._chosen(), self._algorithm, sample)

    def _recipe(
        self, sample: Sample, schema: Schema | None = None, chosen: Parameters | None = None
    ) -> Recipe:
        """Everything that decides the tree. The schema is the fitted one unless given."""
        schema, chosen = schema or self.model_.schema, chosen or self._chosen()
        given = chosen.get
        first_split = given("first_split")
        if first_split is not None:
            first_split = position_of(first_split, [f.name for f in schema.features], "first_split")
        return Recipe(
            self._settings(sample, chosen),
            costs=cost_table(given("cost_matrix"), schema.targets),
            lookahead=given("lookahead", False),
            first_split=first_split,
            ccp_alpha=given("ccp_alpha", 0.0),
            ccp_cost=given("ccp_cost", "impurity"),
            smoothing=given("smoothing", 0.0),
            keep_decisions=given("keep_decisions", False),
        )

    def _learn(self, schema: Schema, sample: Sample, progress: Progress | None = None) -> Model:
        recipe = self._recipe(sample, schema)
        tree = self._build(sample, recipe, progress)
        criterion = recipe.settings.criterion
        return Model(tree, schema, self._algorithm, criterion, recipe.costs, self._parameters())

    def _build(self, sample: Sample, recipe: Recipe, progress: Progress | None) -> Tree:
        """Grow and prune."""
        return recipe.finished(grown(sample, recipe, progress=progress))

    def _refit(self, sample: Sample) -> Model:
        """The model that `fit` would learn from other rows, encoded by `_sample`."""
        return copy.copy(self)._learn(self.model_.schema, sample)

    def _knowing(self, y: Any) -> Self:
        """A copy to judge on `y`, in which a class that it never saw is one more error."""
        import pandas as pd

        from hornbeam.explain.new_classes import knowing

        return self._with_model(knowing(self.model_, pd.Series(np.ravel(y)).dropna()))

    def _with_model(self, model: Model) -> Self:
        """A copy of this estimator that holds another model."""
        twin = copy.copy(self)
        twin.model_ = model
        return twin
