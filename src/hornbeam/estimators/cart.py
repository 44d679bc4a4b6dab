"""CART: binary trees with scikit-learn's parameters."""

from typing import Any

from sklearn.utils import Bunch

from hornbeam.data.cells import row_name
from hornbeam.errors import HornbeamError
from hornbeam.estimators.base import TreeClassifier, TreeEstimator, TreeRegressor
from hornbeam.estimators.parameters import RULES, Parameters, feature_count, one_of
from hornbeam.growth.settings import Sample, Settings
from hornbeam.pruning.cost_complexity import pruning_path
from hornbeam.pruning.recipe import grown


class Cart(TreeEstimator):
    """What the binary learners share."""

    @property
    def max_features_(self) -> int:
        """How many columns each node tried."""
        return feature_count(self.model_.parameters.get("max_features"), self.n_features_in_)

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """Each `ccp_alphas` at which the tree shrinks, with its `impurities` and `leaves` there."""
        schema, sample = self._encode(X, y, sample_weight)
        recipe = self._recipe(sample, schema)
        tree = grown(sample, recipe)
        path = pruning_path(tree, recipe.ccp_cost, recipe.settings.criterion, recipe.costs)
        return Bunch(ccp_alphas=path.ccp_alphas, impurities=path.impurities, leaves=path.leaves)


class DecisionTreeClassifier(TreeClassifier, Cart):
    """A CART tree for classes, in place of scikit-learn's class of the same name.

    Text, categorical and boolean columns split into two sets of categories, dates split like
    numbers, and blanks take the better side. docs/reference.md describes every parameter.
    """

    _rules = RULES | {"criterion": (one_of("gini", "entropy", "log_loss", "gain_ratio"),)}

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: Any = None,
        categorical_features: Any = "auto",
        ccp_cost: str = "impurity",
        cost_matrix: Any = None,
        smoothing: float = 0.0,
        keep_decisions: bool = False,
        lookahead: bool | int = False,
        first_split: str | int | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.ccp_cost = ccp_cost
        self.cost_matrix = cost_matrix
        self.smoothing = smoothing
        self.keep_decisions = keep_decisions
        self.lookahead = lookahead
        self.first_split = first_split
        self.n_jobs = n_jobs
        self.verbose = verbose


class DecisionTreeRegressor(TreeRegressor, Cart):
    """A CART tree for numbers, in place of scikit-learn's class of the same name.

    It takes the same tables as `DecisionTreeClassifier`. docs/reference.md describes every
    parameter.
    """

    _rules = RULES | {
        "criterion": (one_of("squared_error", "absolute_error", "poisson", "friedman_mse"),)
    }

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Any = None,
        categorical_features: Any = "auto",
        smoothing: float = 0.0,
        lookahead: bool | int = False,
        first_split: str | int | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.smoothing = smoothing
        self.lookahead = lookahead
        self.first_split = first_split
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _settings(self, sample: Sample, chosen: Parameters | None = None) -> Settings:
        settings = super()._settings(sample, chosen)
        if settings.criterion == "poisson":
            _check_counts(sample)
        return settings


def _check_counts(sample: Sample) -> None:
    if sample.targets.min() < 0:
        row = int((sample.targets < 0).any(axis=0).argmax())
        raise HornbeamError(
            f"Some value(s) of y are negative, first in {row_name(row)}, which is not allowed for "
            "Poisson regression. Use another criterion."
        )
    if not sample.targets.any():
        raise HornbeamError(
            "Sum of y is not positive, which Poisson regression needs. Use another criterion."
        )
