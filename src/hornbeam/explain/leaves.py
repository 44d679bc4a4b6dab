"""What each node decides, and how firmly. Rates are those of the first output."""

import numpy as np

from hornbeam.arrays import Array, Bools, Floats, Ints
from hornbeam.explain.evaluation import ratio
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree


def unanimous(tree: Tree, by_node: Array) -> tuple[Bools, Array]:
    """Per node: whether the leaves under it all have one item of `by_node`, and the first's."""
    items = by_node[tree.leaves]
    run = np.append(0, np.cumsum(items[1:] != items[:-1]))
    first = np.searchsorted(tree.leaves, np.arange(tree.node_count))
    last = np.searchsorted(tree.leaves, tree.subtree_end) - 1
    return run[first] == run[last], items[first]


def of_class(table: Floats, classes: Ints) -> Floats:
    """From each row of `table`, the entry of that row's class."""
    return table[np.arange(len(classes)), classes]


def training_rates(model: Model) -> Floats:
    """Per node, the true training share of the class that it decides; NaN where no row came."""
    counts = model.tree.counts[:, 0]
    return ratio(of_class(counts, model.node_decisions[:, 0]), counts.sum(axis=1))


def break_even(model: Model) -> Floats:
    """Per node, the share of its decided class below which another decision is cheaper.

    The other classes keep their proportions, or count equally in a pure node. NaN without costs.
    """
    costs, rates = model.costs, np.full(model.tree.node_count, np.nan)
    if costs is None:
        return rates
    decided = model.node_decisions[:, 0]
    for choice in np.unique(decided):
        others = model.tree.value[decided == choice, 0]
        others[:, choice] = 0
        others[others.sum(axis=1) == 0] = np.arange(len(costs)) != choice
        # Against each rival decision: what this one loses on other classes, and wins on its own.
        loses = ratio(others @ (costs[:, [choice]] - costs), others.sum(axis=1, keepdims=True))
        wins = costs[choice] - costs[choice, choice]
        rates[decided == choice] = np.where(loses > 0, ratio(loses, loses + wins), 0).max(axis=1)
    return rates
