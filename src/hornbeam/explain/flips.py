"""The smallest change to a row that alters its decision: a search for the nearest other leaf."""

from dataclasses import replace

import numpy as np

from hornbeam.arrays import Array, Bools, Floats, Ints
from hornbeam.explain.cells import editable, used_features
from hornbeam.explain.changes import Changes
from hornbeam.explain.leaves import unanimous
from hornbeam.explain.paths import Paths, groups
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model

NEAR = 1e-9
"""Sizes of change this close are equal."""


class Flipper:
    """Finds flips for a single-output model."""

    def __init__(self, model: Model, paths: Paths) -> None:
        self._model, self._paths, self._changes = model, paths, Changes(model)
        self._answers, answer_of = np.unique(model.node_answers[0], return_inverse=True)
        self._sole_answer: list[int] = np.where(*unanimous(model.tree, answer_of), -1).tolist()

    def flipped(self, cells: Columns, answers: Array) -> Columns:
        """A copy of `cells` with each row's flip made. A row that has none is left as it is."""
        tree = self._model.tree
        changed = editable(tree, cells)
        leaves, sizes = self._nearest_leaves(cells, answers)
        steps, lengths = self._paths.unrolled(leaves)
        row_of = np.repeat(np.arange(cells.n_rows), lengths)
        for step, places in groups(steps):
            condition, rows = self._paths.conditions[step], row_of[places]
            column = changed.column(condition.feature)
            rows = rows[~self._changes.holds(condition, column[rows])]
            if rows.size:
                column[rows] = self._changes.into(condition, column[rows])
        if tree.spreads_missing:
            self._undo_needless(cells, changed, answers, sizes)
            self._try_single_changes(cells, changed, answers, sizes)
        return changed

    def _nearest_leaves(self, cells: Columns, answers: Array) -> tuple[Ints, Floats]:
        """Per row, the nearest leaf with another answer (the root if none), and how far it is."""
        own = np.searchsorted(self._answers, answers)
        leaves, sizes = np.zeros(cells.n_rows, np.intp), np.zeros(cells.n_rows)
        rows, allowed = np.arange(cells.n_rows), 0
        # Most rows flip on one column, and a search that allows only one visits few nodes.
        while rows.size and allowed < max(map(len, self._paths.steps)):
            allowed += max(1, allowed // 2)
            sizes[rows] = (allowed + 1) * self._changes.per_column
            self._search(cells, rows, own, leaves, sizes)
            rows = rows[leaves[rows] == 0]
        return leaves, sizes

    def _search(self, cells: Columns, rows: Ints, own: Ints, leaves: Ints, sizes: Floats) -> None:
        """Walk the tree with the rows that could still better `sizes`, and record those that do."""
        tree = self._model.tree
        spans = (tree.subtree_end - np.arange(tree.node_count)).tolist()
        stack = [(0, rows, np.zeros(len(rows)))]
        while stack:
            node, rows, spent = stack.pop()
            if node:
                spent = spent + self._extra(node, cells, rows)
            hopeful = spent < sizes[rows] - NEAR
            if self._sole_answer[node] >= 0:
                hopeful &= own[rows] != self._sole_answer[node]
            rows, spent = rows[hopeful], spent[hopeful]
            if rows.size and tree.is_leaf[node]:
                leaves[rows], sizes[rows] = node, spent
            elif rows.size:
                # The smallest subtree first: the stack stays short and a bound comes early.
                children = sorted(tree.children(node).tolist(), key=spans.__getitem__)
                stack += [(child, rows, spent) for child in reversed(children)]

    def _extra(self, node: int, cells: Columns, rows: Ints) -> Floats:
        """What entering a node adds to the change that brought the rows to its parent."""
        conditions = self._paths.conditions
        values = cells.column(conditions[node].feature)[rows]
        size = self._changes.size(conditions[node], values)
        if earlier := self._paths.earlier.get(node):
            size -= self._changes.size(conditions[earlier], values)
        return size

    def _undo_needless(
        self, cells: Columns, changed: Columns, answers: Array, sizes: Floats
    ) -> None:
        """Leave blanks blank where the mix of leaves that they lead to flips all the same."""
        for feature in used_features(self._model.tree):
            column = changed.column(feature)
            rows = np.flatnonzero(np.isnan(cells.column(feature)) & ~np.isnan(column))
            rows = rows[self._flips(changed, rows, feature, np.full(len(rows), np.nan), answers)]
            column[rows] = np.nan
            sizes[rows] -= self._changes.per_column + 1

    def _try_single_changes(
        self, cells: Columns, changed: Columns, answers: Array, sizes: Floats
    ) -> None:
        """A row with a blank can flip by shifting its mix, without settling in any one leaf."""
        used = used_features(self._model.tree)
        blank = np.flatnonzero(sum(np.isnan(cells.column(feature)) for feature in used))
        for condition in dict.fromkeys(self._paths.edges.values()) if blank.size else ():
            values = cells.column(condition.feature)[blank]
            size = self._changes.size(condition, values)
            tried = np.flatnonzero((size > 0) & (size < sizes[blank] - NEAR))
            new = self._changes.into(condition, values[tried])
            won = self._flips(cells, blank[tried], condition.feature, new, answers)
            rows = blank[tried[won]]
            for feature in used if rows.size else ():
                changed.column(feature)[rows] = cells.column(feature)[rows]
            changed.column(condition.feature)[rows], sizes[rows] = new[won], size[tried[won]]

    def _flips(
        self, cells: Columns, rows: Ints, feature: int, values: Floats, answers: Array
    ) -> Bools:
        """Whether these rows, with these values in one column, get another answer."""
        if not rows.size:
            return np.zeros(0, bool)
        trial = cells.take(rows)
        store = [values if at == feature else old for at, old in enumerate(trial.store)]
        differs: Bools = self._model.predict(replace(trial, store=store))[0] != answers[rows]
        return differs
