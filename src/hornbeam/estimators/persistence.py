"""Estimators to and from the model file."""

import re
from dataclasses import replace
from typing import Any

import hornbeam
from hornbeam.atomic import PathLike
from hornbeam.estimators.fitted import FittedTree, parameter_names
from hornbeam.estimators.parameters import check_parameters
from hornbeam.tree.model_file import Saved, damaged, read_model, write_model

_ESTIMATORS = (
    "C45Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeClassifierCV",
    "DecisionTreeRegressor",
    "DecisionTreeRegressorCV",
    "ID3Classifier",
)
_FITTED_ATTRIBUTE = re.compile(r"[a-z][a-z0-9_]*_")


def save(estimator: FittedTree, path: PathLike) -> None:
    """A user's subclass is saved as the class that it extends."""
    ours = next(
        ancestor
        for ancestor in type(estimator).__mro__
        if ancestor.__name__ in _ESTIMATORS and ancestor.__module__.startswith("hornbeam.")
    )
    model, names = estimator.model_, parameter_names(ours)
    parameters = {name: value for name, value in model.parameters.items() if name in names}
    attributes = {name: value for name, value in vars(estimator).items() if _is_result(ours, name)}
    write_model(path, Saved(replace(model, parameters=parameters), ours.__name__, attributes))


def load(path: PathLike) -> Any:
    """The fitted estimator in a file that `save` wrote. Loading runs no code from the file."""
    saved = read_model(path)
    model = saved.model
    if saved.estimator not in _ESTIMATORS:
        raise damaged(path, "its estimator is unknown")
    kind = getattr(hornbeam, saved.estimator)
    if (kind._algorithm, kind._classifies) != (model.algorithm, model.is_classifier):
        raise damaged(path, f"{saved.estimator} does not learn such a tree")
    known = model.parameters.keys() <= set(parameter_names(kind))
    if not known or not all(_is_result(kind, name) for name in saved.attributes):
        raise damaged(path, f"{saved.estimator} lacks one of its parameters or attributes")
    estimator = kind(**model.parameters)
    vars(estimator).update(saved.attributes, model_=model)
    try:
        check_parameters(model.parameters, kind._rules, saved.estimator)
        check_parameters(estimator._found(), kind._rules, saved.estimator)
    except (AttributeError, TypeError) as error:
        raise damaged(path, str(error).rstrip(".")) from error
    return estimator


def _is_result(kind: type, name: str) -> bool:
    """Whether the name is one that `fit` may set beside the model."""
    return bool(_FITTED_ATTRIBUTE.fullmatch(name)) and not hasattr(kind, name)
