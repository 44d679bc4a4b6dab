"""The life of a large node: it is started, described from its totals, and given its split."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import generic, helper, kernel, variant, vectorised_kernel
from hornbeam.kernels.counting import LOSS, PLAIN_LOSS, Top
from hornbeam.kernels.impurity import (
    Numbers,
    combine,
)
from hornbeam.kernels.records import NONE, OPEN, ROWS, SLOTS, WEIGHT
from hornbeam.kernels.routing import LevelTable
from hornbeam.kernels.targets import TOTAL, Rows, centre_on, name_slots
from hornbeam.kernels.verdicts import (
    adopt,
    choose,
    default_branch,
    list_levels,
    open_search,
    start_child,
    stop_reason,
)


class Survey(NamedTuple):
    """The search at some large nodes. From `nodes` on, each array has an item per node."""

    features: Array
    only: Array
    """Per bucket, the one value that it can hold, or NaN."""
    nodes: Array
    counts: Array
    live: Array
    n_opened: Array
    """Per feature, the cells in its opened buckets; NONE if no bucket is live."""
    splits: Array
    chosen: LevelTable


@generic
def _summarise_totals(measure: Any, rows: Rows, totals: Array, summary: Array) -> float:
    for k in range(len(summary)):
        summary[k] = totals[SLOTS + k]
    return name_slots(measure, rows, summary)


@variant(_summarise_totals, Numbers)
def _summarise_moments(measure: Any, rows: Rows, totals: Array, summary: Array) -> float:
    rows.sums[TOTAL, SLOTS] = totals[SLOTS]
    centre_on(measure, summary)
    measure.search.plain_loss = totals[PLAIN_LOSS]
    return totals[LOSS]


@helper
def open_node(measure: Any, rows: Rows, top: Top, index: int) -> None:
    node, totals, total = top.nodes[index], top.totals[index], rows.sums[TOTAL]
    total[ROWS], total[WEIGHT], node.n_rows = totals[ROWS], totals[WEIGHT], totals[ROWS]
    open_search(
        measure, node, total, _summarise_totals(measure, rows, totals, top.summaries[index])
    )


@kernel
def describe(measure: Any, rows: Rows, top: Top, parents: Array, start: int, stop: int) -> None:
    """Work out, from their totals, the impurity of these new nodes and whether they stop."""
    for index in range(start, stop):
        open_node(measure, rows, top, index)
        if not top.nodes[index].forced:
            top.nodes[index].stop = stop_reason(measure.rules, measure.search, top.nodes[index])
    for index in parents:
        parent = top.nodes[index]
        if parent.missing_branch == NONE:
            left, right = top.nodes[parent.first_child], top.nodes[parent.first_child + 1]
            parent.missing_branch = default_branch(left.n_rows, right.n_rows)


@kernel
def decide(
    measure: Any, rows: Rows, top: Top, survey: Survey, columns: Array, n_listed: int
) -> int:
    """Give each node its split. Appends to the `n_listed` levels, and gives their new count."""
    for i in range(len(survey.nodes)):
        open_node(measure, rows, top, survey.nodes[i])
        node, splits = top.nodes[survey.nodes[i]], survey.splits[i]
        winner = choose(measure.rules, measure.search, splits, columns, -np.inf)
        adopt(measure.rules, measure.search, node, winner, splits)
        if node.stop == OPEN:
            feature = survey.features[winner]
            node.saw_missing = survey.counts[i, feature.bucket_start, ROWS] > 0
            chosen = LevelTable(survey.chosen.code[i], survey.chosen.branch[i])
            n_listed = list_levels(node, feature, chosen, top.levels, n_listed)
    return n_listed


@kernel
def start_children(nodes: Array, parents: Array, first: int) -> None:
    """Give each parent two children, numbered from `first`."""
    for i in range(len(parents)):
        parent = nodes[parents[i]]
        parent.first_child, parent.n_branches = first + 2 * i, 2
        for branch in range(2):
            start_child(nodes[parent.first_child + branch], parent, branch, 0)


@vectorised_kernel
def subtract(counts: Array, wholes: Array, origins: Array, part: Array) -> None:
    """Derive the counts of nodes whose `origins` name a parent in `wholes` and a sibling."""
    for i in part:
        if origins[i, 0] != NONE:
            out, whole, sibling = counts[i], wholes[origins[i, 0]], counts[origins[i, 1]]
            combine(out, whole, -1.0, sibling, len(out))
