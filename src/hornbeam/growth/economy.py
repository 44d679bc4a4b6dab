"""Which way of searching costs least. Each finds the best split, to within rounding.

The constants are measured nanoseconds.
"""

import math

import numpy as np

from hornbeam.arrays import Bools, Ints
from hornbeam.growth.binning import sampled_codes
from hornbeam.growth.crown import counts_can_decide
from hornbeam.growth.marking import usual_values
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.growth.sorted_lists import MOST_CELLS
from hornbeam.kernels.buckets import N_BUCKETS
from hornbeam.kernels.records import ABSOLUTE_ERROR, GINI, SQUARED_ERROR
from hornbeam.tree.columns import spaced_rows

_MOST_SORTED_CELLS = 1 << 21
_MOST_BUCKETS = 8192


def counting_pays(
    plan: Plan, n_buckets: int, n_rows: Ints, depth: Ints, opened_share: float, coding: float = 0
) -> Bools:
    """Which of these nodes cost less counted than sorted, with `coding` to pay once per cell."""
    settings, width, plain = plan.settings, plan.width(0), plan.criterion in (GINI, SQUARED_ERROR)
    scan = (3.0 if plain else 5.0) + (plan.max_classes > 2) * (1.5 if plain else 6.0)
    # Exact sums subtract, and the fewer cells are unusual, the more lopsided the splits.
    count = (0.5 + 0.8 * plan.density if plan.rules["exact_sums"] else 1.8) + 60 * opened_share
    survey = n_buckets * (width + 2) * (4 if plain else 12)
    leaves_per_row = settings.max_leaves / plan.n_rows
    shallow = settings.max_depth <= 8  # Such a tree should need little memory.
    most_sorted = _MOST_SORTED_CELLS * (1 if not shallow else 0.7 if coding else 0.25)
    most_sorted = max(most_sorted, 4 * n_buckets * width)
    tallied = len(plan.few_valued) / plan.n_features
    listed, per_row = min(plan.density, 1 - tallied), 1 / plan.n_features
    # For each cell: its room against a list entry's, and its times once and at each level.
    room = listed + tallied / 8 + 4 * per_row
    to_list = 1 + 17 * listed + 6 * tallied * plan.density + 20 * per_row
    to_tally = tallied * (0.4 * plan.density + 13 * per_row) + 5 * per_row

    def pays(n_rows: int, depth: int) -> bool:
        cells = n_rows * plan.n_features
        levels = min(
            max(settings.max_depth - depth, 1), 2 + math.log2(1 + leaves_per_row * n_rows) / 2
        )
        to_sort = cells * (to_tally + listed * (scan + 1.5 * (n_rows > 20_000)))  # Out of cache.
        # What is paid once is shared by the levels that remain.
        to_sort += (cells * (to_list - coding) + 450_000) / levels**1.5
        # Where sorting comes in the end, each large node means one more workspace.
        to_count = cells * count + survey + 400_000 * (levels > 6 or plan.best_first)
        return bool(to_count < to_sort or cells * room > most_sorted)

    return np.array(list(map(pays, n_rows.tolist(), depth.tolist(), strict=True)), bool)


def density(plan: Plan, sample: Sample) -> float:
    """About the share of cells that sorted lists would hold."""
    if sample.columns.is_sparse:
        return 1.0
    shares = usual_values(sample.columns.cells, spaced_rows(sample.n_rows, 64))[1]
    return 1 - float(shares[plan.features["n_levels"] == 0].sum()) / plan.n_features


def few_valued(plan: Plan, sample: Sample) -> Ints:
    """The features that cost less tallied than sorted, if they are at least half."""
    features, columns = np.arange(plan.n_features), sample.columns
    fits = not columns.is_sparse and plan.n_rows * plan.n_features <= MOST_CELLS
    if not (fits and counts_can_decide(plan)):
        return features[:0]
    most = min(200, plan.n_rows // (32 * plan.max_classes))
    codes = sampled_codes(columns, 6 * most + 6)
    # Where the second half of the sample brings as many new values, the table has far more.
    by_half = codes.of_row[:, : 3 * most + 3].max(axis=1)
    few = codes.n_values <= np.minimum(most, 1.5 * by_half + 1)
    return features[few] if 2 * few.sum() >= len(few) else features[:0]


def can_list_on_demand(plan: Plan, sample: Sample) -> bool:
    special = plan.multiway or plan.by_ratio or plan.criterion == ABSOLUTE_ERROR
    draws = plan.settings.max_features < plan.n_features
    return draws and not (special or sample.columns.is_sparse)


def lists_on_demand(plan: Plan, sample: Sample) -> bool:
    """Whether nodes draw so few features that sorting those afresh beats keeping every list."""
    settings, columns = plan.settings, sample.columns
    levels = min(settings.max_depth, 1.3 * math.log2(min(plan.n_rows, settings.max_leaves)))
    afresh = (4 if settings.random_cuts else 18) * settings.max_features * levels
    if not can_list_on_demand(plan, sample) or afresh > plan.n_features * (7 + levels):
        return False
    # A node looks for two values in every feature, which takes long where most cells are alike.
    codes = sampled_codes(columns, 32)
    return bool((codes.of_row[:, 1:] == codes.of_row[:, :1]).mean() < 0.6)


def twig_rows(plan: Plan, sample: Sample) -> int:
    """The most rows at which a node costs less as a twig than from lists and tallies."""
    if plan.n_classes or sample.columns.is_sparse or not counts_can_decide(plan):
        return 0
    if plan.n_features * (1 - 8 * plan.density) > 200:  # A twig would copy mostly usual cells.
        return 1  # No node is then searched as one, but no other kernel is compiled.
    if len(plan.few_valued) < plan.n_features or plan.level_room:
        return 24
    return 48 if plan.criterion == SQUARED_ERROR else 128


def root_is_counted(plan: Plan, sample: Sample) -> bool:
    """Whether counting can serve, and pays for long enough to repay coding the table."""
    n_buckets = sum(n_levels + 1 if n_levels else N_BUCKETS for n_levels in plan.n_levels)
    possible = counts_can_decide(plan) and not sample.columns.is_sparse
    worth_coding = "coding" in sample.prepared or 4 * plan.n_rows > sample.n_rows
    half, coding = (
        (np.array([plan.n_rows // 2]), np.array([1])),
        5 * ("coding" not in sample.prepared),
    )
    return possible and worth_coding and bool(counting_pays(plan, n_buckets, *half, 0, coding)[0])


def finer_buckets(
    plan: Plan, n_buckets: int, n_cells: int, n_rows: Ints, depth: int, n_opened: int
) -> int | None:
    """Buckets per feature with which to code `n_cells` again, if these nodes opened too many."""
    # Chance moves a cut's sums by the root of the rows, and a bucket must hide less than that.
    per_root = 6 if plan.max_classes > 2 else 4
    most = min(max(int(per_root * math.sqrt(n_rows.max())), 4 * N_BUCKETS), _MOST_BUCKETS)
    n_more = len(n_rows) * n_buckets * (most / N_BUCKETS - 1)
    saved_per_level = 35 * n_opened - 6 * n_more * (plan.width(0) + 2)
    return most if saved_per_level * min(plan.settings.max_depth - depth, 4) > 8 * n_cells else None
