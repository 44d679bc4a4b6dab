"""From the flags of `fit` to an estimator."""

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

import hornbeam
from hornbeam.data.names import match_name
from hornbeam.data.reading import Table
from hornbeam.errors import HornbeamError

if TYPE_CHECKING:
    from hornbeam.estimators.base import TreeEstimator

# The flags that set the estimator's parameter of the same name.
LIMITS = ("max_depth", "min_samples_split", "min_samples_leaf", "max_leaf_nodes")
PRUNING = ("ccp_alpha", "ccp_cost", "confidence")
PARAMETERS = (*LIMITS, *PRUNING, "criterion", "lookahead", "smoothing", "min_cases", "first_split")
REGRESSION_CRITERIA = ("squared_error", "absolute_error", "poisson")
MULTIWAY = {"id3": "ID3Classifier", "c45": "C45Classifier"}
OWN_CRITERIA = {"id3": ("entropy", "log_loss"), "c45": ("gain_ratio",)}


def check_flags(args: Namespace) -> None:
    """Refuse flags that contradict each other, before the table is read."""
    if args.prune in ("cv", "1se"):
        if args.algorithm in MULTIWAY:
            raise HornbeamError(
                f"--prune {args.prune} sizes CART only. Drop it, or --algorithm {args.algorithm}."
            )
        if args.ccp_alpha is not None:
            raise HornbeamError(
                f"--ccp-alpha and --prune {args.prune} both set the size. Give one."
            )
    if args.prune == "none" and args.confidence is not None:
        raise HornbeamError("--confidence steers pruning, which --prune none stops. Give one.")


def chosen_learner(args: Namespace, table: Table) -> TreeEstimator:
    """The estimator that the flags describe. What they leave open keeps its default."""
    regression = table.task == "regression"
    estimator: TreeEstimator = getattr(hornbeam, _class_name(args, regression))()
    accepted = estimator.get_params()
    given = {name: value for name in PARAMETERS if (value := getattr(args, name)) is not None}
    if args.cost:
        given["cost_matrix"] = args.cost
    if args.criterion in OWN_CRITERIA.get(args.algorithm, ()):
        del given["criterion"]
    for name in given.keys() - accepted.keys():
        learner = "regression" if regression else f"--algorithm {args.algorithm or 'cart'}"
        raise HornbeamError(f"{flag_of(name)} does not apply to {learner}. Drop it.")
    if args.criterion and (args.criterion in REGRESSION_CRITERIA) != regression:
        raise HornbeamError(
            f"--criterion {args.criterion} does not apply to {table.task}. "
            "Choose another, or change --task."
        )
    if args.cost:
        given["cost_matrix"] = _cost_matrix(args.cost, [str(label) for label in table.y.unique()])
    if args.first_split is not None:
        given["first_split"] = _first_split(args.first_split, table)
    if "rule" in accepted:
        given["rule"] = "1se" if args.prune == "1se" else "min"
        given["random_state"] = args.seed or None
    if "prune" in accepted:
        given["prune"] = args.prune != "none"
    estimator.set_params(**given, n_jobs=args.jobs)
    return estimator


def _class_name(args: Namespace, regression: bool) -> str:
    if args.algorithm in MULTIWAY:
        if regression:
            raise HornbeamError(
                f"--algorithm {args.algorithm} predicts classes, but the target holds amounts. "
                "Use --algorithm cart, or --task classification."
            )
        return MULTIWAY[args.algorithm]
    sizes_itself = args.prune != "none" and args.ccp_alpha is None
    return f"DecisionTree{'Regressor' if regression else 'Classifier'}{'CV' * sizes_itself}"


def flag_of(parameter: str) -> str:
    return "--" + parameter.removesuffix("_matrix").replace("_", "-")


def _first_split(wanted: str, table: Table) -> str:
    name = match_name(wanted, [*table.X.columns, *table.ignored], "--first-split")
    if name in table.ignored:
        raise HornbeamError(f'--first-split: "{name}" was set aside ({table.ignored[name]}).')
    return name


def _cost_matrix(costs: list[tuple[str, float]], labels: list[str]) -> dict[Any, float]:
    return {_priced(classes, labels): price for classes, price in costs}


def _priced(text: str, labels: list[str]) -> str | tuple[str, str]:
    """The class, or the true class and the decision, that a --cost names."""
    known = partial(match_name, names=labels, flag="--cost", noun="class")
    if text in labels or ":" not in text:
        return known(text)
    # A label may hold a colon itself.
    true = next((label for label in labels if text.startswith(f"{label}:")), text.split(":")[0])
    decision = text[len(true) + 1 :]
    return known(true), known(decision)
