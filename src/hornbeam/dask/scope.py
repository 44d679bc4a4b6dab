"""What can be fitted on a cluster. Everything else is refused by name, before any row is read."""

from typing import Any

from hornbeam.data.cells import quoted
from hornbeam.errors import HornbeamError

_CRITERIA = ("auto", "gini", "entropy", "log_loss", "squared_error", "friedman_mse")
_ALLOWED: dict[str, tuple[Any, ...]] = {
    "criterion": _CRITERIA,
    "splitter": ("best",),
    "lookahead": (False, "auto"),
    **dict.fromkeys(
        ("max_features", "max_leaf_nodes", "monotonic_cst", "cost_matrix", "first_split", "cv"),
        (None,),
    ),
}


def check_estimator(estimator: Any, weighted: bool) -> None:
    from hornbeam.estimators.cart import Cart
    from hornbeam.estimators.parameters import check_parameters

    owner = type(estimator).__name__
    if not isinstance(estimator, Cart):
        raise HornbeamError(
            f"{owner} cannot be fitted on a cluster. Use a CART estimator, such as "
            "hornbeam.DecisionTreeClassifier()."
        )
    parameters = estimator._parameters()
    check_parameters(parameters, estimator._rules, owner)
    for name, allowed in (_ALLOWED | ({"scoring": (None,)} if weighted else {})).items():
        value = parameters.get(name, allowed[0])
        if getattr(value, "ndim", 0) or value not in allowed:
            setting = f"{name}={quoted(value)}" if isinstance(value, str) else name
            raise HornbeamError(
                f"{setting} is not available on a cluster{' with weights' * (name == 'scoring')}. "
                "Leave it at its default, or fit a sample in memory."
            )
