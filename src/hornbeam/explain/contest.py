"""The contest at one node of a fitted tree: each column's best split, and how it scored."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.explain.partitions import Partition, one_split
from hornbeam.growth.candidates import Candidate, Verdict, examine
from hornbeam.growth.settings import UNLIMITED, Sample
from hornbeam.growth.splits import Split
from hornbeam.pruning.costs import cost_weighted, with_true_counts
from hornbeam.pruning.recipe import Recipe
from hornbeam.tree import routing
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree


@dataclass(frozen=True, eq=False)
class Entrant:
    """One column's split: the model's own if it uses the column here, else the column's best."""

    stump: Tree | None
    """The split alone, with true counts. A bare leaf if the column cannot part the rows."""
    blank: float
    """The weight of the rows that ID3 and C4.5 leave out of `stump`."""
    gain: float = math.nan
    """The impurity removed, as growth measures it: by the model's criterion, with any costs."""
    penalty: float = 0.0
    score: float = math.nan
    """What growth compares."""
    barred: str | None = None
    """Why it could not win: "constant", "limits", "no_gain", "penalty" or "below_average"."""

    @cached_property
    def partition(self) -> Partition | None:
        return Partition.of(self.stump, self.blank) if self.stump else None


@dataclass(frozen=True, eq=False)
class Contest:
    """`entrants` has an item per column, and the other lists hold positions in it."""

    model: Model
    recipe: Recipe
    node: int
    rows: float
    as_trained: bool
    """Whether the rows given match what training brought to the node."""
    verdict: Verdict
    find_entrants: Callable[[], list[Entrant]]
    """Grows a tree for each column, which a leaf's verdict does not need."""

    @cached_property
    def entrants(self) -> list[Entrant]:
        return self.find_entrants()

    @property
    def chosen(self) -> int | None:
        tree = self.model.tree
        return None if tree.is_leaf[self.node] else int(tree.feature[self.node])

    @cached_property
    def ranking(self) -> list[int]:
        """The columns that could win, best first."""
        running = [at for at, entrant in enumerate(self.entrants) if not entrant.barred]
        return sorted(running, key=lambda at: -self.entrants[at].score)

    @cached_property
    def tied(self) -> list[int]:
        """The chosen column and those that equal its score; nothing if it stands alone."""
        if self.chosen not in self.ranking:
            return []
        score, tolerance = self.entrants[self.chosen].score, self.verdict.tolerance
        equal = [at for at in self.ranking if abs(self.entrants[at].score - score) <= tolerance]
        return sorted(equal) if len(equal) > 1 else []

    @property
    def won_on_score(self) -> bool:
        """Whether the model's split is as good as the one that plain growth would choose."""
        if self.chosen not in self.ranking or self.verdict.chosen is None:
            return False
        greedy = self.verdict.candidates[self.verdict.chosen]
        best = greedy.gain / greedy.intrinsic_value if by_ratio(self.recipe) else greedy.gain
        return self.entrants[self.chosen].score >= best - 2 * self.verdict.tolerance

    @property
    def stop(self) -> str | None:
        """Why a leaf is one: `Verdict.stop`, "empty", "max_leaf_nodes" or "pruned"."""
        if self.chosen is not None:
            return None
        settings = self.recipe.settings
        if self.verdict.chosen is None:
            # A leaf size raises the limit on splitting to twice its own.
            raised = settings.min_rows_split == 2 * settings.min_rows_leaf > 2
            stop = self.verdict.stop
            return "min_samples_leaf" if raised and stop == "min_samples_split" else stop
        split = self.verdict.candidates[self.verdict.chosen].split
        n_branches = max(len(split.level_code), 2) if self.model.tree.spreads_missing else 2
        full = self.model.tree.n_leaves + n_branches - 1 > settings.max_leaves != UNLIMITED
        return "max_leaf_nodes" if full else "pruned"


def by_ratio(recipe: Recipe) -> bool:
    return recipe.settings.criterion == "gain_ratio"


class Contests:
    """Replays growth at any node. The rows are routed once, so a node costs only its own rows."""

    def __init__(self, model: Model, sample: Sample, recipe: Recipe) -> None:
        self.model, self.recipe, self._sample = model, recipe, sample
        self._weighed, self._factors = sample, None
        if recipe.costs is not None:
            self._weighed, self._factors = cost_weighted(sample, recipe.costs)

    def at(self, node: int) -> Contest:
        tree = self.model.tree
        node = tree.checked_node(node)
        rows, shares = self._rows_at(node)
        weight = self._sample.weights_of(rows) @ shares
        as_trained = math.isclose(weight, tree.weighted_n_node_samples[node], rel_tol=1e-6)
        verdict = self._verdict(node, rows, shares)
        entrants = partial(self._entrants, node, rows, shares, verdict)
        n_rows = float(shares.sum() if tree.spreads_missing else len(rows))
        return Contest(self.model, self.recipe, node, n_rows, as_trained, verdict, entrants)

    @cached_property
    def _by_leaf(self) -> tuple[Ints, Ints, Floats]:
        rows, leaves, shares = routing.reach(self.model.tree, self._sample.columns)
        order = np.argsort(leaves, kind="stable")
        order = order[self._sample.weights_of(rows[order]) > 0]
        return rows[order], leaves[order], shares[order]

    def _rows_at(self, node: int) -> tuple[Ints, Floats]:
        """The rows with weight that reach a node, and the fraction of each that does."""
        rows, leaves, shares = self._by_leaf
        under = slice(*np.searchsorted(leaves, [node, self.model.tree.subtree_end[node]]))
        distinct, position = np.unique(rows[under], return_inverse=True)
        return distinct, np.bincount(position, shares[under]).astype(float)

    def _verdict(self, node: int, rows: Ints, shares: Floats) -> Verdict:
        if not len(rows):
            return Verdict({}, None, "empty", 0.0)
        tree, settings = self.model.tree, replace(self.recipe.settings, random_cuts=False)
        sample = self._weighed
        if tree.spreads_missing:
            sample = replace(sample, shares=np.bincount(rows, shares, sample.n_rows).astype(float))
        return examine(sample, settings, rows, int(tree.depth[node]))

    def _entrants(self, node: int, rows: Ints, shares: Floats, verdict: Verdict) -> list[Entrant]:
        tree, whole = self.model.tree, self._weighed
        if not len(rows):
            return [Entrant(None, 0.0, barred="constant")] * tree.n_features
        columns = whole.columns.take(rows)
        if columns.is_sparse:
            columns.store = columns.store.tocsc()
        weights = whole.weights_of(rows) * shares
        here = Sample(columns, whole.targets.take(rows, 1), whole.n_classes, weights)
        splits = {at: candidate.split for at, candidate in verdict.candidates.items()}
        if not tree.is_leaf[node] and self._parts_the_rows(node):
            splits[int(tree.feature[node])] = _split_at(tree, node)
        return [self._entrant(here, at, splits.get(at), verdict) for at in range(tree.n_features)]

    def _parts_the_rows(self, node: int) -> bool:
        """False only for rows other than the training rows, which may all take one branch."""
        tree, leaves = self.model.tree, self._by_leaf[1]
        bounds = np.searchsorted(leaves, [*tree.children(node), tree.subtree_end[node]])
        return tree.spreads_missing or bool(np.diff(bounds).all())

    def _entrant(self, here: Sample, at: int, split: Split | None, verdict: Verdict) -> Entrant:
        stump, blank = one_split(here, at, self.recipe.settings, split)
        if stump is None:
            return Entrant(None, blank, barred="constant")
        candidate, seen = verdict.candidates.get(at), Partition.of(stump, blank)
        gain = float(stump.impurity_decrease[0] / stump.weighted_n_node_samples[0]) * seen.known
        gain = gain if gain > 1e-14 * stump.impurity[0] else 0.0
        penalty = candidate.penalty if candidate else 0.0
        divisor = seen.intrinsic_value if by_ratio(self.recipe) else 1.0
        score = (gain - penalty) / divisor if divisor and stump.node_count > 1 else math.nan
        barred = _barred(blank, gain, candidate, verdict)
        if stump.node_count == 1:
            values = here.columns.column(at)
            barred = "no_gain" if np.fmin.reduce(values) < np.fmax.reduce(values) else "constant"
        if self._factors is not None:
            unweighted = self._sample.weights is None
            stump = with_true_counts(stump, self._factors, self.model.criterion, unweighted)
        return Entrant(stump, blank, gain, penalty, score, barred)


def _barred(blank: float, gain: float, candidate: Candidate | None, verdict: Verdict) -> str | None:
    if candidate is None:
        return "no_gain" if blank and not gain else "limits"
    if not candidate.eligible:
        return "penalty"
    if candidate.gain < verdict.least_gain:
        return "below_average" if gain else "no_gain"
    return None


def _split_at(tree: Tree, node: int) -> Split:
    listed = slice(tree.level_start[node], tree.level_start[node + 1])
    return Split(
        int(tree.feature[node]),
        float(tree.threshold[node]),
        tuple(tree.gap[node].tolist()),
        int(tree.missing_branch[node]),
        tuple(tree.level_code[listed].tolist()),
        tuple(tree.level_branch[listed].tolist()),
    )
