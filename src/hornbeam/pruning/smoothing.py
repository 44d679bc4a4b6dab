"""Shrinks what each node predicts toward what its parent does. Counts are left as they are."""

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.kernels.pruning import shrink
from hornbeam.tree.structure import Tree

_LEAD_KEPT = 0.1
_TIE = 1e-9


def smoothed_values(tree: Tree, strength: float, above: Floats | None = None) -> Floats:
    """Each value becomes (rows · its own + strength · its parent's) / (rows + strength).

    `above` is the value of the root's parent, for a subtree that is about to be grafted.
    """
    pull, value = strength / (tree.rows + strength), tree.value.copy()
    if above is not None:
        value[0] += pull[0] * (above - value[0])
    shrink(tree.parent.astype(np.int64), pull, value.reshape(len(value), -1))
    return value


def with_decisions_kept(own: Floats, smoothed: Floats, costs: Floats | None) -> Floats:
    """The smoothed values, each stopped where its own decision has a tenth of its lead left.

    Where a node's own rows tie, smoothing chooses between the tied classes.
    """
    # Classes come first, as NumPy is slow to reduce a short last axis.
    before, after = (_merits(values, costs).T.copy() for values in (own, smoothed))
    lead = before.max(axis=0) - before
    behind = lead > _TIE
    lead_left = np.where(behind, -np.inf, after).max(axis=0) - after
    shortfall = (_LEAD_KEPT * lead - lead_left) * behind
    step_back = np.divide(shortfall, lead - lead_left, out=np.zeros_like(lead), where=shortfall > 0)
    kept: Floats = smoothed + step_back.max(axis=0, keepdims=True).T * (own - smoothed)
    return kept


def _merits(values: Floats, costs: Floats | None) -> Floats:
    """How good each decision is, on a scale of about 1."""
    return values if costs is None else values @ (costs / -(abs(costs).max() or 1.0))
