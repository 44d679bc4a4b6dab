"""What each node of a single-output classifier decides, and how firmly."""

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.explain.evaluation import ratio
from hornbeam.tree.model import Model


def decisions(model: Model) -> Ints:
    """Per node, the position of the class that it decides."""
    return model.decide(model.tree.value[:, 0])


def of_class(table: Floats, classes: Ints) -> Floats:
    """From each row of `table`, the entry of that row's class."""
    return table[np.arange(len(classes)), classes]


def training_rates(model: Model) -> Floats:
    """Per node, the true training share of the class that it decides; NaN where no row came."""
    counts = model.tree.counts[:, 0]
    return ratio(of_class(counts, decisions(model)), counts.sum(axis=1))


def break_even(model: Model) -> Floats:
    """Per node, the share of its decided class below which another decision is cheaper.

    The other classes keep their proportions, or count equally in a pure node. NaN without costs.
    """
    costs, rates = model.costs, np.full(model.tree.node_count, np.nan)
    if costs is None:
        return rates
    decided = decisions(model)
    for choice in np.unique(decided):
        others = model.tree.value[decided == choice, 0]
        others[:, choice] = 0
        others[others.sum(axis=1) == 0] = np.arange(len(costs)) != choice
        # Against each rival decision: what this one loses on other classes, and wins on its own.
        loses = ratio(others @ (costs[:, [choice]] - costs), others.sum(axis=1, keepdims=True))
        wins = costs[choice] - costs[choice, choice]
        rates[decided == choice] = np.where(loses > 0, ratio(loses, loses + wins), 0).max(axis=1)
    return rates
