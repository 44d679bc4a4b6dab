"""What each parameter may be, and the growth settings that they amount to."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from hornbeam.data.cells import quoted
from hornbeam.errors import HornbeamError, WrongTypeError
from hornbeam.growth.settings import UNLIMITED, Sample, Settings
from hornbeam.tree.columns import Columns
from hornbeam.tree.schema import Feature

SYNONYMS = {"log_loss": "entropy", "friedman_mse": "squared_error"}
"""Other names for criteria."""


class Allowed(NamedTuple):
    """One form that a parameter may take."""

    wording: str
    test: Callable[[Any], Any]


Parameters = Mapping[str, Any]
Rules = dict[str, tuple[Allowed, ...]]
_WHOLE = (int, np.integer)
_FRACTIONAL = (float, np.floating)


def count_from(least: int) -> Allowed:
    return Allowed(f"an integer of {least} or more", lambda v: isinstance(v, _WHOLE) and v >= least)


def number(wording: str, test: Callable[[Any], bool]) -> Allowed:
    return Allowed(f"a number {wording}", lambda v: isinstance(v, _WHOLE + _FRACTIONAL) and test(v))


def one_of(*words: str) -> Allowed:
    return Allowed(" or ".join(map(quoted, words)), lambda v: isinstance(v, str) and v in words)


NONE = Allowed("None", lambda v: v is None)
FLAG = Allowed("True or False", lambda v: isinstance(v, bool | np.bool_))
NOT_NEGATIVE = number("of 0 or more", lambda v: 0 <= v < math.inf)
_SHARE = Allowed("a fraction in (0, 1]", lambda v: isinstance(v, _FRACTIONAL) and 0 < v <= 1)
_PART = Allowed("a fraction in (0, 1)", lambda v: isinstance(v, _FRACTIONAL) and 0 < v < 1)
_DICT = Allowed("a dict", lambda v: isinstance(v, Mapping))
_LIST = Allowed(
    "a list",
    lambda v: hasattr(v, "__len__") and not isinstance(v, str) and getattr(v, "ndim", 1) > 0,
)
_SEED = Allowed("an integer in [0, 2**32)", lambda v: isinstance(v, _WHOLE) and 0 <= v < 2**32)
_GENERATOR = Allowed("a RandomState", lambda v: isinstance(v, np.random.RandomState))

RULES: Rules = {
    "splitter": (one_of("best", "random"),),
    "max_depth": (NONE, count_from(1)),
    "min_samples_split": (count_from(2), _SHARE),
    "min_samples_leaf": (count_from(1), _PART),
    "min_weight_fraction_leaf": (number("from 0 to 0.5", lambda v: 0 <= v <= 0.5),),
    "max_features": (NONE, count_from(1), _SHARE, one_of("sqrt", "log2")),
    "random_state": (NONE, _SEED, _GENERATOR),
    "max_leaf_nodes": (NONE, count_from(2)),
    "min_impurity_decrease": (NOT_NEGATIVE,),
    "class_weight": (NONE, one_of("balanced"), _DICT, _LIST),
    "ccp_alpha": (NOT_NEGATIVE,),
    "ccp_cost": (one_of("impurity", "error"),),
    "cost_matrix": (NONE, _DICT, _LIST),
    "smoothing": (NOT_NEGATIVE,),
    "keep_decisions": (FLAG,),
    "lookahead": (FLAG, count_from(0)),
    "first_split": (NONE, Allowed("a column's name", lambda v: isinstance(v, str)), count_from(0)),
    "monotonic_cst": (NONE, _DICT, _LIST),
    "categorical_features": (one_of("auto", "from_dtype"), NONE, _LIST),
    "n_jobs": (
        NONE,
        Allowed("an integer other than 0", lambda v: isinstance(v, _WHOLE) and v != 0),
    ),
    "verbose": (count_from(0), FLAG),
    "confidence": (number("in (0, 0.5]", lambda v: 0 < v <= 0.5),),
    "min_cases": (number("above 0", lambda v: 0 < v < math.inf),),
    "prune": (FLAG,),
    "subtree_raising": (FLAG,),
}


def check_parameters(parameters: Parameters, rules: Rules, owner: str) -> None:
    """Refuse the first parameter that takes none of its forms. A subclass's own are let be."""
    for name, value in parameters.items():
        for form in rules.get(name, ()):
            if form.test(value):
                break
        else:
            if name in rules:
                forms = ", or ".join(form.wording for form in rules[name])
                raise WrongTypeError(
                    f"The {name!r} parameter of {owner} must be {forms}. Got {quoted(value)}."
                )


def growth_settings(parameters: Parameters, algorithm: str, sample: Sample) -> Settings:
    """Resolve checked parameters against a sample. One that is absent sets no limit."""
    given = parameters.get
    n_rows, n_features = sample.n_rows, len(sample.columns.features)
    weight = n_rows if sample.weights is None else float(sample.weights.sum())
    min_rows_leaf = _rows(given("min_samples_leaf", 1), n_rows)
    max_features = feature_count(given("max_features"), n_features)
    random_cuts = given("splitter") == "random"
    by_chance = random_cuts or max_features < n_features
    criterion: str = parameters["criterion"]
    return Settings(
        algorithm=algorithm,
        criterion=SYNONYMS.get(criterion, criterion),
        max_depth=_limit(given("max_depth")),
        max_leaves=_limit(given("max_leaf_nodes")),
        min_rows_split=_limit(max(_rows(given("min_samples_split", 2), n_rows), 2 * min_rows_leaf)),
        min_rows_leaf=min_rows_leaf,
        min_weight_leaf=float(given("min_weight_fraction_leaf", 0.0)) * weight,
        min_gain=float(given("min_impurity_decrease", 0.0)) * weight,
        min_cases=float(given("min_cases", 2.0)),
        max_features=max_features if max_features < n_features else UNLIMITED,
        random_cuts=random_cuts,
        seed=int(check_random_state(given("random_state")).randint(UNLIMITED)) if by_chance else 0,
        monotone=_monotone(given("monotonic_cst"), sample),
        n_jobs=given("n_jobs"),
    )


def feature_count(max_features: Any, n_features: int) -> int:
    """How many features a node may try."""
    if max_features is None:
        return n_features
    if isinstance(max_features, str):
        return max(1, int((math.sqrt if max_features == "sqrt" else math.log2)(n_features)))
    if isinstance(max_features, _WHOLE):
        return int(max_features)
    return max(1, int(max_features * n_features))


def _limit(count: Any) -> int:
    return UNLIMITED if count is None else min(int(count), UNLIMITED)


def _rows(amount: Any, n_rows: int) -> int:
    return _limit(amount if isinstance(amount, _WHOLE) else math.ceil(amount * n_rows))


def _monotone(given: Any, sample: Sample) -> tuple[int, ...]:
    if given is None:
        return ()
    features = sample.columns.features
    if len(sample.targets) > 1:
        raise HornbeamError("Monotonicity constraints are not supported with multiple outputs.")
    if max(sample.n_classes, default=0) > 2:
        raise HornbeamError(
            "Monotonicity constraints are not supported with multiclass classification."
        )
    signs = _signs(given, [feature.name for feature in features])
    for sign, feature in zip(signs, features, strict=True):
        if sign and feature.kind == "categorical":
            raise HornbeamError(
                "Categorical features cannot have monotonic constraints. "
                f"Give {quoted(feature.name)} 0 in monotonic_cst, or convert it to numbers."
            )
    return signs if any(signs) else ()


def with_ordered_flags(columns: Columns, monotonic_cst: Any) -> Columns:
    """A boolean column under a monotonic constraint is the number 0 or 1, as its codes are."""
    if monotonic_cst is None:
        return columns
    signs = _signs(monotonic_cst, [feature.name for feature in columns.features])
    features = tuple(
        Feature(feature.name) if sign and set(map(type, feature.levels)) == {bool} else feature
        for sign, feature in zip(signs, columns.features, strict=True)
    )
    return replace(columns, features=features)


def _signs(given: Any, names: Collection[str]) -> tuple[int, ...]:
    if isinstance(given, Mapping):
        for name in given.keys() - set(names):
            raise HornbeamError(f"monotonic_cst names {quoted(name)}, which is not a column of X.")
        given = [given.get(name, 0) for name in names]
    if len(given) != len(names):
        raise HornbeamError(
            f"monotonic_cst has shape {len(given)} but the input data X has {len(names)} features."
        )
    if strays := [str(sign) for sign in given if np.ndim(sign) or sign not in (-1, 0, 1)]:
        raise HornbeamError(
            "monotonic_cst must be None or an array-like of -1, 0 or 1, "
            f"but holds [{', '.join(strays[:5])}]."
        )
    return tuple(int(sign) for sign in given)
