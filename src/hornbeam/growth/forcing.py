"""Makes a split that the search did not choose, fit for the rows at its node."""

import math
from dataclasses import replace

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.growth.candidates import examine
from hornbeam.growth.settings import UNLIMITED, Sample, Settings
from hornbeam.growth.splits import Split
from hornbeam.kernels.records import NONE
from hornbeam.tree.columns import Columns
from hornbeam.tree.structure import Tree


def limits_under(settings: Settings, tree: Tree, node: int) -> Settings:
    """What the rest of the tree leaves of each limit, for a new subtree at this node."""
    elsewhere = tree.n_leaves - int(tree.is_leaf[node : tree.subtree_end[node]].sum())
    most = settings.max_leaves
    return replace(
        settings,
        max_depth=max(settings.max_depth - int(tree.depth[node]), 0),
        max_leaves=most if most == UNLIMITED else max(most - elsewhere, 1),
    )


def best_on(sample: Sample, settings: Settings, feature: int, rows: Ints | None) -> Split | None:
    """The column's best split within the limits on leaf size, or failing that without them."""
    columns = sample.columns
    columns.check()
    column = Columns([columns.column(feature)], [columns.features[feature]], sample.n_rows)
    alone = replace(sample, columns=column)
    unlimited = Settings("cart" if settings.algorithm == "cart" else "id3", settings.criterion)
    for limits in (replace(settings, level_penalty=0.0, random_cuts=False), unlimited):
        found = examine(alone, limits, rows).candidates.get(0)
        if found and found.eligible:
            return replace(found.split, feature=feature)
    return None


def cut_at(cells: Floats, feature: int, threshold: float, blanks_to: int) -> Split | None:
    """`cells <= threshold` against the rest. None if one side would have no row."""
    cells = cells.astype(np.float64, copy=False)
    below = np.where(cells <= threshold, cells, -math.inf).max()
    above = np.where(cells > threshold, cells, math.inf).min()
    has_blanks = np.isnan(cells).any()
    if below == -math.inf or (above == math.inf and not (has_blanks and threshold == math.inf)):
        return None
    return Split(feature, threshold, (below, above), blanks_to if has_blanks else NONE)


def subset_of(cells: Floats, feature: int, codes: Ints, blanks_to: int) -> Split | None:
    """The levels in `codes` against the rest. None if one side would have no row."""
    blank = np.isnan(cells)
    present = np.flatnonzero(np.bincount(cells[~blank].astype(np.intp)))
    branches = np.isin(present, codes, invert=True).astype(int).tolist()
    missing_branch = blanks_to if blank.any() else NONE
    if not {0, 1} <= {*branches, missing_branch}:
        return None
    return Split(
        feature,
        missing_branch=missing_branch,
        level_code=tuple(present.tolist()),
        level_branch=tuple(branches),
    )
