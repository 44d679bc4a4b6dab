"""A private copy of the cells that a tree reads, for trying out changes."""

from dataclasses import replace

import numpy as np

from hornbeam.tree.columns import Columns
from hornbeam.tree.structure import Tree


def used_features(tree: Tree) -> list[int]:
    """The positions of the columns that some split tests."""
    positions: list[int] = np.unique(tree.feature[~tree.is_leaf]).tolist()
    return positions


def editable(tree: Tree, columns: Columns) -> Columns:
    """The table as a list of float64 columns. Those that no split reads share one array of 0."""
    if columns.is_sparse:
        columns = replace(columns, store=columns.store.tocsc())
    store = [np.zeros(columns.n_rows)] * tree.n_features
    for feature in used_features(tree):
        store[feature] = columns.column(feature).astype(np.float64)
    return replace(columns, store=store)
