"""Sends rows down a tree."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.kernels.routing import (
    STEP,
    LevelTable,
    Spreading,
    Visits,
    check_and_find_leaves,
    find_leaves,
    trace,
)
from hornbeam.threads import slices, spread, thread_count
from hornbeam.tree.columns import Columns
from hornbeam.tree.structure import Tree

_ROWS_PER_TASK = 1 << 14
_VISITS_PER_BATCH = 1 << 20
_SHALLOW_NODES = 4096
"""Knowing the depth saves idle steps only in a shallow tree."""


class _Route(NamedTuple):
    steps: Array
    levels: LevelTable
    spreading: Spreading
    depth: int


_ONE_BRANCH = Spreading(np.empty(0), np.empty(0, np.intp))
_ROUTES: WeakKeyDictionary[Tree, _Route] = WeakKeyDictionary()


def _route(tree: Tree) -> _Route:
    """The tree laid out for walking, made once."""
    if route := _ROUTES.get(tree):
        return route
    nodes = np.concatenate([[0], tree.child_ids])
    leaf = tree.is_leaf[nodes]
    steps = np.empty(len(nodes), STEP)
    steps["node"] = nodes
    steps["threshold"] = np.where(leaf, np.inf, tree.threshold[nodes])
    steps["feature"] = np.where(leaf, 0, tree.feature[nodes])
    steps["first_child"] = np.where(leaf, np.arange(len(nodes)), tree.child_start[nodes] + 1)
    steps["missing_branch"] = np.where(leaf, 0, tree.missing_branch[nodes])
    steps["level_start"] = tree.level_start[nodes]
    steps["n_listed"] = np.diff(tree.level_start)[nodes]
    levels = LevelTable(tree.level_code.astype(np.int32), tree.level_branch.astype(np.int32))
    spreading = _ONE_BRANCH
    if tree.spreads_missing:
        spreading = Spreading(tree.branch_share[nodes], np.diff(tree.child_start)[nodes])
    depth = tree.max_depth if len(nodes) < _SHALLOW_NODES else len(nodes)
    route = _ROUTES[tree] = _Route(steps, levels, spreading, depth)
    return route


def look_up(tree: Tree, columns: Columns, table: Array | None, n_jobs: int | None = None) -> Array:
    """Each row's item of a table that has one per node; with no table, the row's leaf."""
    steps, (code, branch), _, depth = _route(tree)
    cells, n_rows = columns.cells, columns.n_rows

    def answers(part: slice, out: Array | None = None) -> Array:
        leaves = (
            np.empty(part.stop - part.start, np.intp) if table is not None or out is None else out
        )
        walk = cells, steps, (code, branch), depth, part.start, np.empty((2, 128), np.uint32)
        if not columns.unchecked:
            find_leaves(*walk, leaves)
        elif not check_and_find_leaves(*walk, leaves):
            columns.refuse_infinity()
        return leaves if table is None else table.take(leaves, 0, out, "clip")

    if n_rows <= _ROWS_PER_TASK:
        return answers(slice(0, n_rows))
    like = np.empty(0, np.intp) if table is None else table
    out = np.empty((n_rows, *like.shape[1:]), like.dtype)
    spread(
        lambda part: answers(part, out[part]), slices(n_rows, _ROWS_PER_TASK), thread_count(n_jobs)
    )
    return out


def apply(tree: Tree, columns: Columns, n_jobs: int | None = None) -> Ints:
    """Each row's leaf."""
    return look_up(tree, columns, None, n_jobs)


def _visits(tree: Tree, columns: Columns, one_path: bool) -> Iterator[Visits]:
    """Every node that each row passes, in batches of whole rows."""
    columns.check()
    steps, levels, spreading, _ = _route(tree)
    spreading, cells, row = _ONE_BRANCH if one_path else spreading, columns.cells, 0
    room = len(steps) + min(_VISITS_PER_BATCH, columns.n_rows * len(steps))
    while True:
        out = Visits(np.empty(room, np.intp), np.empty(room, np.intp), np.empty(room))
        row, count = trace(cells, steps, levels, spreading, row, columns.n_rows, out)
        yield Visits(*(array[:count] for array in out))
        if row == columns.n_rows:
            return


def _visits_to(tree: Tree, columns: Columns, wanted: Array) -> Iterator[Visits]:
    for batch in _visits(tree, columns, one_path=False):
        kept = np.flatnonzero(wanted[batch.node])
        yield Visits(*(array[kept] for array in batch))


def _joined(batches: Iterator[Visits]) -> Visits:
    return Visits(*map(np.concatenate, zip(*batches, strict=True)))


def reach(tree: Tree, columns: Columns) -> Visits:
    """Every leaf that each row reaches, as (rows, leaves, fractions), in order of row."""
    if tree.spreads_missing:
        return _joined(_visits_to(tree, columns, tree.is_leaf))
    return Visits(np.arange(columns.n_rows), apply(tree, columns), np.ones(columns.n_rows))


def rows_at(tree: Tree, columns: Columns, node: int) -> tuple[Ints, Floats]:
    """The rows that reach a node, and the fraction of each that does."""
    if tree.spreads_missing:
        rows, _, fractions = _joined(_visits_to(tree, columns, np.arange(tree.node_count) == node))
        return rows, fractions
    leaves = apply(tree, columns)
    rows = np.flatnonzero((node <= leaves) & (leaves < tree.subtree_end[node]))
    return rows, np.ones(len(rows))


def mix(tree: Tree, columns: Columns) -> Floats:
    """Each row's average of `tree.value` over the leaves that it reaches."""
    mixed = np.empty((columns.n_rows, *tree.value.shape[1:]))
    for rows, leaves, fractions in _visits_to(tree, columns, tree.is_leaf):
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        parts = tree.value[leaves] * fractions[:, None, None]
        mixed[rows[firsts]] = parts if len(firsts) == len(rows) else np.add.reduceat(parts, firsts)
    return mixed


def paths(tree: Tree, columns: Columns) -> Any:
    """A sparse (rows, nodes) matrix with a 1 for each node on the way to the row's `apply` leaf."""
    from scipy.sparse import csr_matrix

    rows, nodes, _ = _joined(_visits(tree, columns, one_path=True))
    starts = np.searchsorted(rows, np.arange(columns.n_rows + 1))
    shape = (columns.n_rows, tree.node_count)
    return csr_matrix((np.ones(len(nodes), np.intp), nodes, starts), shape=shape)
