"""Cost-complexity pruning: the subtree that minimises R(T) + α · leaves, for every α at once."""

import heapq
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Bools, Floats, Ints
from hornbeam.errors import HornbeamError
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
    """For each split, the least α at which it is gone; 0 at a leaf. Never above its parent's."""
    splits = np.flatnonzero(~tree.is_leaf)
    position = np.cumsum(~tree.is_leaf) - 1
    alphas = np.zeros(tree.node_count)
    if splits.size:
        alphas[splits] = _snapped(
            _weakest_links(
                position[tree.parent[splits]].tolist(),
                _savings(tree, risks)[splits].tolist(),
                _extra_leaves(tree)[splits].tolist(),
            )
        )
    return alphas


def collapsed_at(alphas: Floats, alpha: float) -> Bools:
    """The mask for `Tree.prune`. As in scikit-learn, an α of 0 prunes nothing."""
    return (alphas <= alpha * (1 + _SAME_ALPHA / 2)) & (alpha > 0)


def path_of(tree: Tree, risks: Floats, alphas: Floats) -> PruningPath:
    """The path that `collapse_alphas` implies. It starts without the splits that save nothing."""
    steps, step_of = np.unique(alphas, return_inverse=True)
    lost = np.bincount(step_of, _savings(tree, risks)).cumsum()
    removed = np.bincount(step_of, _extra_leaves(tree)).cumsum().astype(np.intp)
    return PruningPath(steps, risks[tree.leaves].sum() + lost, tree.n_leaves - removed)


def pruning_path(tree: Tree, ccp_cost: str, criterion: str, costs: Floats | None) -> PruningPath:
    """The path of an unpruned tree. Its alphas start at 0 and rise strictly."""
    risks = node_risks(tree, ccp_cost, criterion, costs)
    return path_of(tree, risks, collapse_alphas(tree, risks))


def _savings(tree: Tree, risks: Floats) -> Floats:
    saved = risks - np.bincount(tree.parent[1:], risks[1:], tree.node_count)
    return np.where(~tree.is_leaf & (saved > _NO_SAVING * abs(risks)), saved, 0.0)


def _extra_leaves(tree: Tree) -> Ints:
    return np.where(tree.is_leaf, 0, np.diff(tree.child_start) - 1)


def _weakest_links(parent: list[int], saving: list[float], extra: list[int]) -> Floats:
    """Each split's α, in n log n. The splits are in preorder.

    A split that saves more per leaf than its parent can only be kept with it, so the two become
    one block. Taking blocks from the strongest down, one whose parent is settled is settled too.
    """
    top = list(range(len(parent)))
    settled = [False] * len(parent)
    queue = [(-saving[split] / extra[split], split, extra[split]) for split in top]
    heapq.heapify(queue)
    while queue:
        _, block, size = heapq.heappop(queue)
        if size != extra[block]:
            continue  # the block has grown since, and has a newer entry
        above = parent[block] if block else 0
        while top[above] != above:
            top[above] = top[top[above]]
            above = top[above]
        if not block or settled[above]:
            settled[block] = True
        else:
            top[block] = above
            saving[above] += saving[block]
            extra[above] += extra[block]
            heapq.heappush(queue, (-saving[above] / extra[above], above, extra[above]))
    for split, above in enumerate(top):
        top[split] = top[above]
    alphas: Floats = np.divide(saving, extra)[top]
    return alphas


def _snapped(alphas: Floats) -> Floats:
    """Alphas that differ only by rounding, made equal."""
    steps, step_of = np.unique(alphas, return_inverse=True)
    is_new = np.diff(steps, prepend=-1.0) > _SAME_ALPHA * steps
    is_new[0] = True
    return steps[is_new][np.cumsum(is_new) - 1][step_of]
