"""Judges a split by the subtree that it leads to, where greedy growth judges it by itself."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.growth.forcing import cut_at, limits_under, subset_of
from hornbeam.growth.grow import grow
from hornbeam.growth.settings import UNLIMITED, Sample, Settings
from hornbeam.growth.splits import Split
from hornbeam.tree.routing import apply
from hornbeam.tree.structure import Tree

DEFAULT_WIDTH = 10
_ROOT_SEARCHES = 3
"""The budget: this many times the work of the search at the root."""
_LEAST_WORK = 20_000
"""In cells: what starting to grow any tree costs."""
_LEAST_BUDGET = 30 * _LEAST_WORK
# Errors decide, as they carry over best to new rows. Impurity parts trees with nearly as many.
_OBJECTIVE = np.array([0.9, 0.1])
_ROUNDING = 1e-11


def improved(
    tree: Tree,
    sample: Sample,
    settings: Settings,
    rows: Ints | None,
    width: int,
    progress: Callable[[float], None] | None = None,
) -> Tree:
    """A greedy tree after trying `width` other splits at each node, largest nodes first.

    Neither its training error nor its impurity ends above what it was.
    """
    rows = np.arange(sample.n_rows) if rows is None else rows
    rows = rows[sample.weights_of(rows) > 0]
    ceiling, budget = _losses(tree), max(_ROOT_SEARCHES * _work(tree), _LEAST_BUDGET)
    spent, waiting = 0, [(-len(rows), list[int](), rows)]
    while waiting and spent < budget:
        _, branches, rows = heapq.heappop(waiting)
        node = _reached_by(tree, branches)
        best = tree.select(np.arange(node, tree.subtree_end[node]), tree.parent)
        if best.n_leaves <= 2:
            continue
        spent += _work(best)
        if not tree.forced[node]:
            limits = limits_under(settings, tree, node)
            allowed = ceiling - _losses(tree) + _losses(best)
            best = _best_of(best, _trials(sample, limits, rows, width), allowed)
            tree = tree.graft({node: best})
        goes_right = apply(best, sample.columns, settings.n_jobs)[rows] >= best.children(0)[1]
        for branch, part in enumerate((rows[~goes_right], rows[goes_right])):
            heapq.heappush(waiting, (-len(part), [*branches, branch], part))
        if progress:
            progress(min(spent / budget, 1.0))
    return tree


def _reached_by(tree: Tree, branches: list[int]) -> int:
    """Each graft numbers the nodes afresh, so a waiting node is known by the way to it."""
    node = 0
    for branch in branches:
        node = int(tree.children(node)[branch])
    return node


def _work(tree: Tree) -> int:
    return int(tree.n_node_samples[~tree.is_leaf].sum()) * tree.n_features + _LEAST_WORK


def _losses(tree: Tree) -> Floats:
    """Weight misclassified, and weight times impurity. In regression both are the latter."""
    weight, counts = tree.weighted_n_node_samples[tree.leaves], tree.counts[tree.leaves]
    impurity = weight @ tree.impurity[tree.leaves]
    error = (weight - counts.max(axis=2).mean(axis=1)).sum() if counts.size else impurity
    return np.array([error, impurity])


def _best_of(best: Tree, trials: Iterator[Tree], allowed: Floats) -> Tree:
    """The tree of least loss within what is allowed; of equals, the one with fewest leaves."""
    rounding = _ROUNDING * best.weighted_n_node_samples[0] * best.impurity[0]
    least = _losses(best) @ _OBJECTIVE
    for trial in trials:
        losses = _losses(trial)
        margin = rounding if trial.n_leaves < best.n_leaves else -rounding
        if losses @ _OBJECTIVE < least + margin and (losses <= allowed + rounding).all():
            best, least = trial, losses @ _OBJECTIVE
    return best


def _trials(sample: Sample, settings: Settings, rows: Ints, width: int) -> Iterator[Tree]:
    """Greedy trees that each start from a split found lower down in a small greedy tree."""
    scouting = replace(settings, max_depth=UNLIMITED, max_leaves=min(width + 2, UNLIMITED))
    scout = grow(sample, scouting, rows)
    splits = (_lifted(scout, node, sample, rows) for node in np.flatnonzero(~scout.is_leaf)[1:])
    for split in dict.fromkeys(splits):
        trial = grow(sample, settings, rows, first=split)
        if trial.impurity_decrease[0] >= settings.min_gain:
            yield replace(trial, forced=np.zeros_like(trial.forced))


def _lifted(tree: Tree, node: int, sample: Sample, rows: Ints) -> Split | None:
    """A node's split, for all of the root's rows."""
    feature, blanks_to = int(tree.feature[node]), int(tree.missing_branch[node])
    cells = sample.columns.column(feature)[rows]
    if not math.isnan(tree.threshold[node]):
        return cut_at(cells, feature, float(tree.threshold[node]), blanks_to)
    listed = slice(tree.level_start[node], tree.level_start[node + 1])
    left = tree.level_code[listed][tree.level_branch[listed] == 0]
    return subset_of(cells, feature, left, blanks_to)
