"""Cost-complexity pruning: the subtree that minimises R(T) + α · leaves, for every α at once."""

from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Bools, Floats, Ints
from hornbeam.errors import HornbeamError
from hornbeam.kernels.pruning import weakest_links
from hornbeam.kernels.records import NONE
from hornbeam.pruning.costs import class_factors, weighted_impurity
from hornbeam.tree.structure import Tree

# A saving is a difference of nearly equal risks, so it is less precise than they are.
_NO_SAVING = 1e-12
_SAME_ALPHA = 1e-10


class PruningPath(NamedTuple):
    """The nested subtrees, largest first: the least α that gives each, its R(T) and its size."""

    ccp_alphas: Floats
    impurities: Floats
    leaves: Ints


def node_risks(tree: Tree, ccp_cost: str, criterion: str, costs: Floats | None) -> Floats:
    """What each node would add to R(T) as a leaf. In regression, error is impurity."""
    if ccp_cost not in ("impurity", "error"):
        raise HornbeamError(f'ccp_cost is {ccp_cost!r}. Use "impurity" or "error".')
    whole = tree.weighted_n_node_samples[0]
    risks: Floats
    if ccp_cost == "error" and costs is not None:
        risks = (tree.counts[:, 0] / whole @ costs).min(axis=1)
    elif ccp_cost == "error" and tree.counts.size:
        risks = (tree.counts.sum(axis=2) - tree.counts.max(axis=2)).mean(axis=1) / whole
    elif costs is not None:
        shares = tree.counts[:, 0] / whole
        risks = weighted_impurity(shares * class_factors(costs, shares[0]), criterion)
    else:
        risks = tree.weighted_n_node_samples / whole * tree.impurity
    return risks


def collapse_alphas(tree: Tree, risks: Floats) -> Floats:
    """For each split, the least α at which it is gone; 0 at a leaf. Never above its parent's.

    No α removes a split that the user forced.
    """
    alphas = break_evens(tree, _risk_saved(tree, risks))
    return np.where(alphas < np.inf, _snapped(alphas), np.inf)


def break_evens(tree: Tree, saved: Floats) -> Floats:
    """The price of a leaf at which each split stops paying, given what it saves by itself."""
    alphas, links = np.zeros(tree.node_count), np.full((tree.node_count, 4), NONE)
    saved = np.where(tree.forced, np.inf, saved)
    weakest_links(tree.parent.astype(np.int64), saved, _extra_leaves(tree), links, alphas)
    return alphas


def collapsed_at(alphas: Floats, alpha: float) -> Bools:
    """The mask for `Tree.prune`. As in scikit-learn, an α of 0 prunes nothing."""
    return (alphas <= alpha * (1 + _SAME_ALPHA / 2)) & (alpha > 0)


def path_of(tree: Tree, risks: Floats, alphas: Floats) -> PruningPath:
    """The path that `collapse_alphas` implies. It starts without the splits that save nothing."""
    steps, step_of = np.unique(alphas, return_inverse=True)
    lost = np.bincount(step_of, _risk_saved(tree, risks)).cumsum()
    removed = np.bincount(step_of, _extra_leaves(tree)).cumsum().astype(np.intp)
    reached = steps < np.inf
    return PruningPath(
        steps[reached], risks[tree.leaves].sum() + lost[reached], tree.n_leaves - removed[reached]
    )


def pruning_path(tree: Tree, ccp_cost: str, criterion: str, costs: Floats | None) -> PruningPath:
    """The path of an unpruned tree. Its alphas start at 0 and rise strictly."""
    risks = node_risks(tree, ccp_cost, criterion, costs)
    return path_of(tree, risks, collapse_alphas(tree, risks))


def savings(tree: Tree, amounts: Floats) -> Floats:
    """How much less of an amount each split's children have than it has; 0 at a leaf."""
    saved: Floats = amounts - np.bincount(tree.parent[1:], amounts[1:], tree.node_count)
    saved[tree.leaves] = 0.0
    return saved


def _risk_saved(tree: Tree, risks: Floats) -> Floats:
    saved = savings(tree, risks)
    return np.where(saved > _NO_SAVING * abs(risks), saved, 0.0)


def _extra_leaves(tree: Tree) -> Ints:
    return np.bincount(tree.parent[1:], minlength=tree.node_count) - ~tree.is_leaf


def _snapped(alphas: Floats) -> Floats:
    """Alphas that differ only by rounding, made equal."""
    rising = np.sort(alphas[alphas < np.inf])
    steps = np.append(0.0, rising[1:][rising[1:] - rising[:-1] > _SAME_ALPHA * rising[1:]])
    return steps[steps.searchsorted(alphas, side="right") - 1]
