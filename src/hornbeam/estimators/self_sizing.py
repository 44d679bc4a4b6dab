"""CART that sizes itself by cross-validation, and chooses whatever is left at "auto"."""

from dataclasses import replace
from typing import Any, ClassVar, Self

from sklearn.utils import check_random_state

from hornbeam.estimators.cart import Cart, DecisionTreeClassifier, DecisionTreeRegressor
from hornbeam.estimators.cross_validation import Given, folds_for, own_loss, scorer_for
from hornbeam.estimators.parameters import NONE, Allowed, Parameters, Rules, count_from, one_of
from hornbeam.estimators.progress import Progress, progress_for
from hornbeam.growth.settings import UNLIMITED, Sample, Settings
from hornbeam.pruning.options import Options, level_penalty
from hornbeam.pruning.search import Search
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Schema


def _rules_with_auto(rules: Rules, names: Any) -> Rules:
    splitter = Allowed(
        "a splitter or pairs of training and test rows",
        lambda v: not isinstance(v, str) and (hasattr(v, "split") or hasattr(v, "__iter__")),
    )
    scorer = Allowed("a scorer or its name", lambda v: isinstance(v, str) or callable(v))
    return {
        **rules,
        **{name: (one_of("auto"), *rules[name]) for name in names},
        "cv": (NONE, count_from(2), splitter),
        "scoring": (NONE, scorer),
        "rule": (one_of("min", "1se"),),
    }


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


class SelfSizing(Cart):
    """What the two cross-validated learners share."""

    _plain: ClassVar[dict[str, Any]]
    """The parameters that may be "auto", and what each is until the search finds better."""

    cv: Any
    scoring: Any
    rule: str
    random_state: Any

    def _keep(self, arguments: dict[str, Any]) -> None:
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Choose the settings and size, and fit on all rows. No fold parts one of the `groups`."""
        schema, sample = self._encode(X, y, sample_weight)
        progress = progress_for(self.verbose, type(self).__name__)
        self.model_ = self._learn(schema, sample, progress, Given(X, sample_weight, groups))
        if progress:
            progress(1.0)
        return self

    def _learn(
        self,
        schema: Schema,
        sample: Sample,
        progress: Progress | None = None,
        given: Given | None = None,
    ) -> Model:
        import pandas as pd

        plain, counts_errors = self._unchosen(), self.scoring in (None, "accuracy")
        options = Options(sample, self._recipe(sample, schema, plain), self._open(), counts_errors)
        growths = [plain | growth for growth in options.growths()]
        menu = options.menu([self._recipe(sample, schema, growth) for growth in growths])
        seed = check_random_state(self.random_state or 0).randint(UNLIMITED)
        folds = folds_for(self.cv, schema, sample, given, seed)
        search = Search(schema, sample, menu, folds, progress)
        tree, place, recipe, curve = search.run(self._scoring(schema, sample, given), self.rule)
        found = growths[place] | {"ccp_cost": recipe.ccp_cost, "smoothing": recipe.smoothing}
        self.best_params_ = {name: found[name] for name in self._open()}
        self.ccp_alpha_, self.cv_results_ = recipe.ccp_alpha, pd.DataFrame(curve._asdict())
        criterion = recipe.settings.criterion
        return Model(tree, schema, self._algorithm, criterion, recipe.costs, self._parameters())

    def _open(self) -> list[str]:
        return [name for name in self._plain if _is_auto(getattr(self, name))]

    def _unchosen(self) -> dict[str, Any]:
        """The parameters, with an ordinary default in place of each "auto"."""
        return self._parameters() | {name: self._plain[name] for name in self._open()}

    def _scoring(self, schema: Schema, sample: Sample, given: Given | None) -> Any:
        if self.scoring is None:
            return None
        # A sample's weights include the class weights, which a scorer is not given.
        loss = getattr(self, "class_weight", None) is None and own_loss(self.scoring, sample)
        return loss or scorer_for(self.scoring, schema, sample, given, self._with_model)

    def _found(self) -> dict[str, Any]:
        if not hasattr(self, "best_params_"):
            return {}
        return {**self.best_params_, "ccp_alpha": self.ccp_alpha_}

    def _chosen(self) -> Parameters:
        return self._unchosen() | self._found()

    def _settings(self, sample: Sample, chosen: Parameters | None = None) -> Settings:
        has_costs = getattr(self, "cost_matrix", None) is not None
        penalty = level_penalty(sample, has_costs)
        return replace(super()._settings(sample, chosen), level_penalty=penalty)

    def _columns(self, X: Any, lazily: bool = False) -> Columns:
        """A scorer is handed encoded rows when the table as it came is not at hand."""
        return X if isinstance(X, Columns) else super()._columns(X, lazily)


class DecisionTreeClassifierCV(SelfSizing, DecisionTreeClassifier):
    """A CART tree for classes that finds its own size, and each parameter left at "auto".

    After `fit`, `ccp_alpha_` and `best_params_` say what it chose, and `cv_results_` gives the
    held-out score of each size. docs/better-trees.md describes the search.
    """

    _plain = {  # noqa: RUF012
        "criterion": "gini",
        "min_samples_leaf": 1,
        "ccp_cost": "impurity",
        "smoothing": 0.0,
        "keep_decisions": True,
        "lookahead": False,
    }
    _rules = _rules_with_auto(DecisionTreeClassifier._rules, _plain)

    def __init__(
        self,
        *,
        cv: Any = None,
        scoring: Any = None,
        rule: str = "min",
        criterion: str = "auto",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float | str = "auto",
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: Any = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "auto",
        ccp_cost: str = "auto",
        cost_matrix: Any = None,
        smoothing: float | str = "auto",
        keep_decisions: bool | str = "auto",
        lookahead: bool | int | str = "auto",
        first_split: str | int | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep(locals())


class DecisionTreeRegressorCV(SelfSizing, DecisionTreeRegressor):
    """A CART tree for numbers that finds its own size, as `DecisionTreeClassifierCV` does."""

    _plain = {"min_samples_leaf": 1, "smoothing": 0.0, "lookahead": False}  # noqa: RUF012
    _rules = _rules_with_auto(DecisionTreeRegressor._rules, _plain)

    def __init__(
        self,
        *,
        cv: Any = None,
        scoring: Any = None,
        rule: str = "min",
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float | str = "auto",
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        monotonic_cst: Any = None,
        categorical_features: Any = "auto",
        smoothing: float | str = "auto",
        lookahead: bool | int | str = "auto",
        first_split: str | int | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep(locals())
