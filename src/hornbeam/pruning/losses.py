"""What each node would lose on held-out rows, were it a leaf."""

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.settings import Sample
from hornbeam.tree import routing
from hornbeam.tree.model import Model

_LEAST = np.finfo(float).eps


class Arrivals:
    """Held-out rows, sent down a tree.

    Each method takes values shaped like `Tree.value`, and gives each node's part of the mean loss.
    """

    def __init__(self, model: Model, test: Sample) -> None:
        tree = self.tree = model.tree
        self.decide, self.costs = model.decide, model.costs
        rows, self.leaves, fractions = routing.reach(tree, test.columns)
        self.targets, weights = test.targets[:, rows], fractions * test.weights_of(rows)
        self.weights = weights / (weights.sum() * tree.n_outputs)
        if test.n_classes:
            shape = tree.counts.shape
            slots = (self.leaves * shape[1] + np.arange(shape[1])[:, None]) * shape[2]
            each = np.tile(self.weights, shape[1])
            counts = np.bincount((slots + self.targets).ravel(), each, tree.counts.size)
            self.counts = self._summed_up(counts.reshape(shape))
        else:
            # Moments about the root's value, so that a large offset cancels nothing.
            self.weight = self._mean_power(0)
            self.first, self.second = self._mean_power(1), self._mean_power(2)

    def _summed_up(self, at_leaves: Array) -> Floats:
        running = at_leaves.cumsum(axis=0)
        total: Floats = running[self.tree.subtree_end - 1] - running + at_leaves
        return total

    def _mean_power(self, power: int) -> Floats:
        terms = self.weights * (self.targets - self.tree.value[0]) ** power
        sums = [np.bincount(self.leaves, output, self.tree.node_count) for output in terms]
        return self._summed_up(np.stack(sums, axis=1))

    def error(self, values: Floats) -> Floats:
        """The share of wrong decisions, whatever they cost."""
        return self._charged(values, self.counts.sum(axis=2, keepdims=True) - self.counts)

    def cost(self, values: Floats) -> Floats:
        if self.costs is None:
            return self.error(values)
        return self._charged(values, self.counts @ self.costs)

    def _charged(self, values: Floats, by_decision: Floats) -> Floats:
        decisions: Ints = self.decide(values).ravel()
        charges = by_decision.reshape(len(decisions), -1)[np.arange(len(decisions)), decisions]
        lost: Floats = charges.reshape(len(values), -1).sum(axis=1)
        return lost

    def log_loss(self, values: Floats) -> Floats:
        lost: Floats = -np.einsum("nok,nok->n", self.counts, np.log(np.maximum(values, _LEAST)))
        return lost

    def bounded_log_loss(self, values: Floats) -> Floats:
        """No class is taken to be more than a hundred times rarer in a leaf than overall."""
        return self.log_loss(np.maximum(values, self.tree.value[0] / 100))

    def squared_error(self, values: Floats) -> Floats:
        offset = values[:, :, 0] - self.tree.value[0, :, 0]
        lost: Floats = (self.second - offset * (2 * self.first - offset * self.weight)).sum(axis=1)
        return lost

    def poisson(self, values: Floats) -> Floats:
        """The Poisson deviance."""
        rate, counts = values[:, :, 0], self.first + self.weight * self.tree.value[0, :, 0]
        own = self.targets * (np.log(np.where(self.targets > 0, self.targets, 1)) - 1)
        at_leaves = np.bincount(self.leaves, self.weights * own.sum(axis=0), len(values))
        fitted = rate * self.weight - counts * np.log(np.where(rate > 0, rate, _LEAST))
        lost: Floats = 2 * (fitted.sum(axis=1) + self._summed_up(at_leaves))
        return lost

    def absolute_error(self, values: Floats) -> Floats:
        lost, nodes, rows = np.zeros(len(values)), self.leaves, np.arange(len(self.leaves))
        while rows.size:  # No sum serves every value, so each row climbs to the root.
            misses = abs(self.targets[:, rows] - values[nodes, :, 0].T).sum(axis=0)
            lost += np.bincount(nodes, self.weights[rows] * misses, len(values))
            nodes, rows = self.tree.parent[nodes[nodes > 0]], rows[nodes > 0]
        return lost
