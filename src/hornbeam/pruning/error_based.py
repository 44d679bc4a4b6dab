"""C4.5's pruning, by the errors that each subtree makes or is expected to make."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.growth.settings import Sample
from hornbeam.kernels.error_pruning import ARRIVED, PLACE, Cases, Estimate, prune_some
from hornbeam.kernels.records import NONE
from hornbeam.kernels.routing import LevelTable
from hornbeam.pruning.costs import weighted_impurity
from hornbeam.tree.structure import Tree, ranges

_ROWS_PER_STEP = 1 << 21
"""Some hundredths of a second, so that Ctrl-C is prompt."""


def collapsed(tree: Tree) -> Tree:
    """The tree without the subtrees that make no fewer training errors than a leaf would."""
    counts = tree.counts[:, 0]
    wrong = counts.sum(axis=1) - counts.max(axis=1)
    running = np.concatenate([[0], np.cumsum(wrong * tree.is_leaf)])
    in_subtree = running[tree.subtree_end] - running[:-1]
    margin = max(1e-3, 1e-12 * wrong[0])
    return tree.prune((in_subtree >= wrong - margin) & ~tree.forced)


def error_pruned(tree: Tree, sample: Sample, confidence: float, raising: bool) -> Tree:
    """The tree pruned by an upper bound on each leaf's errors. `sample` is what it grew from.

    With `raising`, a node's heaviest branch may also take its place, and all of its rows.
    """
    places, cases = _places(tree), _cases(tree, sample)
    places[0]["up"], places[0]["stage"], places[0]["stop"] = NONE, ARRIVED, len(cases.rows)
    counts = np.zeros((len(places), tree.max_n_classes))
    levels = LevelTable(tree.level_code.astype(np.int32), tree.level_branch.astype(np.int32))
    estimate = Estimate(float(confidence), -NormalDist().inv_cdf(confidence), bool(raising))
    cells, at = sample.columns.cells, 0
    while at != NONE:
        at = prune_some(cells, levels, cases, estimate, places, counts, at, _ROWS_PER_STEP)
    return _recounted(*_survivors(tree, places, counts))


def _places(tree: Tree) -> Array:
    nodes = np.concatenate([[0], tree.child_ids])
    places = np.zeros(len(nodes), PLACE)
    for name in ("feature", "threshold", "level_start", "forced"):
        places[name] = getattr(tree, name)[nodes]
    places["source"] = nodes
    places["n_listed"] = np.diff(tree.level_start)[nodes]
    places["n_branches"] = np.diff(tree.child_start)[nodes]
    places["first_child"] = np.where(tree.is_leaf[nodes], 0, tree.child_start[nodes] + 1)
    return places


def _cases(tree: Tree, sample: Sample) -> Cases:
    weights = sample.weights_of(np.arange(sample.n_rows))
    weights = weights if sample.shares is None else weights * sample.shares
    rows = np.flatnonzero(weights).astype(np.uint32)
    return Cases(
        rows,
        np.array(sample.targets[0], np.int32),
        weights,
        np.empty(len(rows), np.int32),
        np.empty_like(rows),
        np.empty(np.diff(tree.child_start).max() + 2, np.int64),
        np.empty(tree.max_n_classes),
    )


def _survivors(tree: Tree, places: Array, counts: Floats) -> tuple[Tree, Array, Floats]:
    """The nodes that the walk left, in preorder: as a tree, as places, and their class weights."""
    order, parents = [], []
    level: Ints = np.zeros(1, np.intp)
    above: Ints = np.full(1, NONE)
    while len(level):
        order.append(level)
        parents.append(above)
        n_branches = places["n_branches"][level]
        above = np.repeat(places["source"][level], n_branches)
        level = ranges(places["first_child"][level], n_branches)
    kept = np.concatenate(order)
    nodes, parent = places["source"][kept], np.full(tree.node_count, NONE)
    parent[nodes] = np.concatenate(parents)
    # Raising removes nodes and reorders none.
    kept = kept[nodes.argsort()]
    return tree.select(np.sort(nodes), parent), places[kept], counts[kept]


def _recounted(tree: Tree, places: Array, counts: Floats) -> Tree:
    """The tree with the figures of the rows that now reach each node."""
    weight, split = places["weight"].copy(), ~tree.is_leaf
    # A branch that no row took predicts as its parent.
    source = np.where(weight > 0, np.arange(len(weight)), tree.parent)
    value = counts[source] / weight[source, None]
    gap, cut = tree.gap.copy(), split & ~np.isnan(tree.threshold)
    gap[cut] = np.column_stack([places["below"][cut], places["above"][cut]])
    heaviest_first = np.lexsort((-weight[tree.child_ids], tree.parent[tree.child_ids]))
    missing_branch, firsts = tree.missing_branch.copy(), tree.child_start[:-1][split]
    missing_branch[split] = heaviest_first[firsts] - firsts
    return replace(
        tree,
        gap=gap,
        missing_branch=missing_branch,
        saw_missing=places["saw_missing"] & split,
        n_node_samples=places["n_rows"].copy(),
        weighted_n_node_samples=weight,
        impurity=weighted_impurity(value, "entropy") * (weight > 0),
        counts=counts[:, None],
        value=value[:, None],
    )
