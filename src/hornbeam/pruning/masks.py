"""Other ways to choose the nodes that `Tree.prune` turns into leaves."""

import numpy as np

from hornbeam.arrays import Bools, Floats
from hornbeam.errors import HornbeamError
from hornbeam.growth.settings import Sample
from hornbeam.pruning.cost_complexity import break_evens, savings
from hornbeam.pruning.losses import Arrivals
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree, offsets


def beyond_leaves(tree: Tree, alphas: Floats, most: int) -> Bools:
    """The weakest links, until no more than `most` leaves are left."""
    strongest_first = np.argsort(-alphas, kind="stable")
    extra = np.maximum(np.diff(tree.child_start) - 1, 0)
    mask = np.empty(tree.node_count, bool)
    mask[strongest_first] = extra[strongest_first].cumsum() >= most
    return mask


def not_borne_out(model: Model, validation: Sample) -> Bools:
    """Reduced-error pruning: what leaves the smallest tree with the least loss on these rows."""
    tree, loss = model.tree, "cost" if model.is_classifier else model.criterion
    losses = getattr(Arrivals(model, validation), loss)(tree.value)
    return break_evens(tree, savings(tree, losses)) <= 1e-13 * float(abs(losses).max())


def of_one_decision(model: Model) -> Bools:
    """The splits under which every node predicts the same class."""
    if not model.is_classifier:
        raise HornbeamError("merge joins leaves of one class. Prune a regression tree another way.")
    tree, decisions = model.tree, model.node_decisions
    changes = offsets((decisions != decisions[tree.parent]).any(axis=1))
    forced = offsets(tree.forced.astype(np.intp))
    end = tree.subtree_end
    mask: Bools = (changes[end] == changes[1:]) & (forced[end] == forced[:-1])
    return mask
