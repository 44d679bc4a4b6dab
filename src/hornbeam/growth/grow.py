"""Grows a tree."""

import math
from collections.abc import Callable

import numpy as np

from hornbeam.arrays import Ints
from hornbeam.errors import HornbeamError
from hornbeam.growth.assembly import Piece, assemble
from hornbeam.growth.crew import finish_one
from hornbeam.growth.plan import Plan, Weighting, new_root
from hornbeam.growth.settings import Sample, Settings
from hornbeam.growth.splits import Split
from hornbeam.growth.workspace import Workspace
from hornbeam.threads import Team, thread_count
from hornbeam.tree.structure import Tree

_CELLS_FOR_ONE_THREAD = 1 << 13
"""Each doubling of threads takes eight times the cells. More would wait on each other's Python."""
_LARGE_TABLE = 1 << 18
"""Cells. Below this, counting would save less time than its kernels take to load."""


def plan_for(sample: Sample, settings: Settings, rows: Ints | None) -> tuple[Plan, Ints]:
    """The plan for a tree on these rows, and those of them that have weight."""
    ids = np.arange(sample.n_rows, dtype=np.uint32) if rows is None else rows.astype(np.uint32)
    weighting = Weighting()
    if sample.weights is not None:
        weights = sample.weights if rows is None else sample.weights[rows]
        if not weights.all():
            ids, weights = ids[weights > 0], weights[weights > 0]
        if len(ids):
            weighting = Weighting.of(weights, settings)
    if not len(ids):
        raise HornbeamError("No row has a weight above zero. Give some rows a positive weight.")
    features, n_outputs = sample.columns.features, len(sample.targets)
    return Plan(settings, features, sample.n_classes, n_outputs, len(ids), weighting), ids


def lower_to_observed(tree: Tree, sample: Sample, rows: Ints) -> None:
    """C4.5 writes a cut as the largest value in the whole table that is not above its midpoint."""
    numeric = ~tree.is_leaf & ~tree.forced & np.isfinite(tree.threshold)
    for feature in np.unique(tree.feature[numeric]).tolist():
        nodes = np.flatnonzero(numeric & (tree.feature == feature))
        values = np.sort(sample.columns.column(feature)[rows]).astype(np.float64)
        midpoint, above = tree.threshold[nodes], tree.gap[nodes, 1]
        # (1.7 + 1.9) / 2 falls just short of 1.8.
        limit = np.minimum(midpoint + 2 * np.spacing(abs(midpoint)), np.nextafter(above, -np.inf))
        tree.threshold[nodes] = values[np.searchsorted(values, limit, side="right") - 1]


def _grow_sorted(
    plan: Plan,
    sample: Sample,
    rows: Ints,
    first: Split | None,
    team: Team,
    finished: Callable[[float], None],
) -> Piece:
    workspace = Workspace.of_rows(plan, sample, rows, new_root(), Piece(), team)
    if first:
        first.impose(workspace.grown.nodes[:1], workspace.grown.levels)
        workspace.state["n_listed"] = len(first.level_code)
    workspace.state["leaves_left"] = plan.settings.max_leaves - 1
    finish_one(workspace, Team(1) if plan.best_first else team, finished)
    return workspace.piece


def _method(plan: Plan, sample: Sample) -> Callable[..., Piece]:
    if plan.n_rows * plan.n_features >= _LARGE_TABLE:
        from hornbeam.growth import economy, large_table

        plan.density = economy.density(plan, sample)
        plan.few_valued = economy.few_valued(plan, sample)
        plan.on_demand = economy.lists_on_demand(plan, sample)
        plan.twig_rows = economy.twig_rows(plan, sample)
        if economy.root_is_counted(plan, sample):
            return large_table.grow_large
    return _grow_sorted


def grow(
    sample: Sample,
    settings: Settings,
    rows: Ints | None = None,
    progress: Callable[[float], object] | None = None,
    first: Split | None = None,
) -> Tree:
    """The unpruned tree for these rows (rising ids; by default all).

    `progress` hears the share of the work done, from any thread. `first` forces the root's split.
    """
    if sample.grower:
        return sample.grower(rows is None)
    plan, rows = plan_for(sample, settings, rows)
    worthwhile = int(math.cbrt(len(rows) * plan.n_features / _CELLS_FOR_ONE_THREAD))
    at_rest = 0.0

    def finished(n_rows: float) -> None:
        nonlocal at_rest
        at_rest += n_rows
        if progress:
            progress(min(at_rest / len(rows), 1.0))

    with Team(min(thread_count(settings.n_jobs), worthwhile) if worthwhile > 1 else 1) as team:
        top = _method(plan, sample)(plan, sample, rows, first, team, finished)
        tree = assemble(plan, top, team)
    if settings.algorithm == "c45":
        lower_to_observed(tree, sample, rows)
    return tree
