"""ID3 and C4.5 as a book gives them: recursive, slow, and sharing no code with the product."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import NormalDist

import numpy as np

HAIR = 1e-9


@dataclass
class Node:
    counts: np.ndarray
    feature: int = -2
    cut: float = math.nan
    gain: float = 0.0
    children: list = field(default_factory=list)

    @property
    def wrong(self):
        return self.counts.sum() - self.counts.max()

    def preorder(self):
        return [self, *(node for child in self.children for node in child.preorder())]

    def leaves(self):
        return [node for node in self.preorder() if not node.children]


def bits(amounts):
    """Weight times entropy."""
    return sum(-a * math.log2(a / sum(amounts)) for a in amounts if a > 0)


def halfway(low, high):
    return low if low / 2 + high / 2 == high else low / 2 + high / 2


class Reference:
    """A node's rows are a vector with the fraction of each row of the table that reaches it."""

    def __init__(self, sample, settings):
        self.X, self.y, self.n_classes = (
            sample.columns.store,
            sample.targets[0],
            sample.n_classes[0],
        )
        self.w = sample.weights_of(np.arange(sample.n_rows))
        self.n_levels = [len(feature.levels) for feature in sample.columns.features]
        self.settings, self.c45 = settings, settings.algorithm == "c45"
        self.everyone = 1.0 * (self.w > 0)

    def counts(self, part):
        return np.bincount(self.y, part * self.w, self.n_classes)

    def known_parts(self, part, feature, cut):
        x = self.X[:, feature]
        sides = [x == code for code in range(self.n_levels[feature])] or [x <= cut, x > cut]
        return [part * side for side in sides]

    def divided(self, part, feature, cut):
        parts, blank = self.known_parts(part, feature, cut), part * np.isnan(self.X[:, feature])
        return [own + blank * (own @ self.w) / (sum(parts) @ self.w) for own in parts]

    def allowed(self, parts, numeric):
        limits, weights = self.settings, [own @ self.w for own in parts if own.any()]
        least_rows = limits.min_rows_leaf if numeric or limits.min_rows_leaf > 1 else 0
        if len(weights) < 2 or min(own.sum() for own in parts if own.any()) < least_rows - HAIR:
            return False
        if not self.c45:
            return min(weights) >= limits.min_weight_leaf - HAIR
        tenth = min(25, 0.1 * sum(weights) / self.n_classes) if numeric else 0
        return sorted(weights)[-2] >= max(limits.min_cases, tenth) - 1e-6

    def best_of(self, part, feature):
        """(gain, intrinsic value, cut), the first two times the node's weight; or None."""
        x, numeric = self.X[:, feature], not self.n_levels[feature]
        values, whole = np.unique(x[(part > 0) & ~np.isnan(x)]), part @ self.w
        tolerance, best, n_cuts = (1e-6 if self.c45 else 1e-12) * whole, None, 0
        for cut in [halfway(*gap) for gap in pairwise(values)] if numeric else [math.nan]:
            parts = self.known_parts(part, feature, cut)
            if self.allowed(parts, numeric):
                n_cuts += 1
                gain = bits(self.counts(sum(parts))) - sum(bits(self.counts(p)) for p in parts)
                if best is None or gain > best[0] + tolerance:
                    sizes = [own @ self.w for own in [*parts, part * np.isnan(x)]]
                    best = gain, bits(sizes), cut
        if best and self.c45 and numeric:
            best = best[0] - math.log2(n_cuts), *best[1:]
        needs_gain = numeric if self.c45 else (part * np.isnan(x)).any()
        return None if best and needs_gain and best[0] <= tolerance else best

    def winner(self, part):
        options = {j: found for j in range(self.X.shape[1]) if (found := self.best_of(part, j))}
        whole, scores = part @ self.w, {j: found[0] for j, found in options.items()}
        if self.c45:
            few = [n < 0.3 * self.everyone.sum() for n in self.n_levels]
            gains = [gain for j, gain in scores.items() if few[j] or not any(few)]
            least = max(np.mean(gains) - 1e-3 * whole, 1e-6 * whole) if gains else math.inf
            scores = {j: whole * g / size for j, (g, size, _) in options.items() if g >= least}
        best = None
        for j, score in scores.items():
            if best is None or score > scores[best] + (1e-6 if self.c45 else 1e-12) * whole:
                best = j
        return None if best is None else (best, options[best][2], options[best][0])

    def grown(self, part, depth=0):
        node, limits = Node(self.counts(part)), self.settings
        too_few = part.sum() < max(limits.min_rows_split, 2 * limits.min_rows_leaf) - HAIR
        if np.count_nonzero(node.counts) < 2 or depth == limits.max_depth or too_few:
            return node
        found = self.winner(part)
        if found and found[2] >= limits.min_gain - HAIR:
            node.feature, node.cut, node.gain = found
            parts = self.divided(part, node.feature, node.cut)
            node.children = [self.grown(own, depth + 1) for own in parts]
            if self.c45 and not math.isnan(node.cut):
                x = self.X[:, node.feature]
                left = x < x[(part > 0) & (x > node.cut)].min()
                near = x <= node.cut + 2 * np.spacing(abs(node.cut))
                node.cut = x[left & near & (self.w > 0)].max()
        return node

    def collapse(self, node):
        if sum(leaf.wrong for leaf in node.leaves()) >= node.wrong - 1e-3:
            node.feature, node.children = -2, []
        for child in node.children:
            self.collapse(child)

    def expected_errors(self, node, part, confidence):
        if node.children:
            pairs = zip(node.children, self.divided(part, node.feature, node.cut), strict=True)
            return sum(self.expected_errors(child, own, confidence) for child, own in pairs)
        counts = self.counts(part)
        return pessimistic(counts.sum(), counts.sum() - counts.max(), confidence)

    def prune(self, node, part, confidence, raising):
        """Gives the number of subtrees raised."""
        node.counts = self.counts(part)
        if not node.children:
            return 0
        pairs = zip(node.children, self.divided(part, node.feature, node.cut), strict=True)
        n_raised = sum(self.prune(child, own, confidence, raising) for child, own in pairs)
        heaviest = max(reversed(node.children), key=lambda child: round(child.counts.sum(), 7))
        as_tree, as_leaf, as_branch = (
            self.expected_errors(form, part, confidence)
            for form in (node, Node(node.counts), heaviest)
        )
        if as_leaf <= min(as_tree, as_branch if raising else math.inf) + 0.1:
            node.feature, node.children = -2, []
        elif raising and as_branch <= as_tree + 0.1:
            node.feature, node.cut, node.children = (
                heaviest.feature,
                heaviest.cut,
                heaviest.children,
            )
            n_raised += 1 + self.prune(node, part, confidence, raising)
        return n_raised


def pessimistic(n, wrong, confidence):
    if n < 1e-6:
        return 0.0
    if wrong < 1:
        none = n * (1 - confidence ** (1 / n))
        return (1 - wrong) * none + wrong * pessimistic(n, 1, confidence)
    if wrong + 0.5 >= n:
        return max(n, wrong)
    # The larger root of (e - n p)² = z² n p (1 - p).
    e, z2 = wrong + 0.5, NormalDist().inv_cdf(confidence) ** 2
    return n * max(np.roots([n * n + z2 * n, -(2 * e + z2) * n, e * e]))


def assert_is_tree(tree, root):
    nodes = root.preorder()
    assert tree.feature.tolist() == [node.feature if node.children else -2 for node in nodes]
    np.testing.assert_allclose(tree.counts[:, 0], [node.counts for node in nodes], atol=1e-9)
    np.testing.assert_array_equal(
        tree.threshold[~tree.is_leaf], [node.cut for node in nodes if node.children]
    )
