"""The passes over the rows of large nodes: count, collect and divide. Counts add up over shards."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import Cells, cell
from hornbeam.kernels.compiler import generic, helper, kernel, variant
from hornbeam.kernels.impurity import Numbers
from hornbeam.kernels.records import ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.routing import LevelTable, branch_of
from hornbeam.kernels.targets import loss_about

# With a numeric target, counts also carry the loss about the node's centre; totals, that loss
# without weights too.
LOSS, PLAIN_LOSS = SLOTS + 1, SLOTS + 2

CLOSED, OPENED, ONE_VALUE = range(3)
_UNSURE = 2


class Batch(NamedTuple):
    """Rows with their targets, grouped by node. No weights means that all are 1."""

    rows: Array
    targets: Array
    weights: Array


@helper
def _part(batch: Batch, start: int, stop: int) -> Batch:
    return Batch(batch.rows[start:stop], batch.targets[start:stop], batch.weights[start:stop])


@generic
def _count_column(
    measure: Any, codes: Array, batch: Batch, centre: float, counts: Array, whole: Array
) -> None:
    n_classes, rows, labels = counts.shape[1] - SLOTS, batch.rows, batch.targets
    if len(batch.weights):
        for i in range(len(rows)):
            counts[codes[rows[i]], ROWS] += 1
            counts[codes[rows[i]], SLOTS + np.uint32(labels[i])] += batch.weights[i]
    else:  # Integers, because adding to the same one twice running does not stall.
        for i in range(len(counts) * n_classes):
            whole[i] = 0
        for i in range(len(rows)):
            whole[np.uint64(codes[rows[i]] * n_classes + labels[i])] += 1
        for b in range(len(counts)):
            for k in range(n_classes):
                counts[b, SLOTS + k] = whole[b * n_classes + k]
                counts[b, ROWS] += whole[b * n_classes + k]
    for b in range(len(counts)):
        for k in range(n_classes):
            counts[b, WEIGHT] += counts[b, SLOTS + k]


@variant(_count_column, Numbers)
def _count_numbers(
    measure: Any, codes: Array, batch: Batch, centre: float, counts: Array, whole: Array
) -> None:
    for i in range(len(batch.rows)):
        code, excess = codes[batch.rows[i]], batch.targets[i] - centre
        weight = batch.weights[i] if len(batch.weights) else 1.0
        counts[code, ROWS] += 1
        counts[code, WEIGHT] += weight
        counts[code, SLOTS] += weight * excess
        counts[code, LOSS] += weight * excess * excess


class Spans(NamedTuple):
    """Nodes to count: their parts of a batch, and their centres."""

    start: Array
    stop: Array
    centre: Array


@kernel
def count(
    measure: Any,
    codes: Array,
    features: Array,
    batch: Batch,
    spans: Spans,
    out: Array,
    whole: Array,
) -> None:
    """Add each node's rows to its zeroed `out[node, bucket]`, for features that `whole` can hold."""
    # Column by column, so that one column's codes stay in the cache for all the nodes.
    for j in range(len(features)):
        first, n_buckets = features[j].bucket_start, features[j].n_buckets
        if n_buckets * measure.rules.max_classes <= len(whole):
            for i in range(len(spans.start)):
                part = _part(batch, spans.start[i], spans.stop[i])
                counts = out[i, first : first + n_buckets]
                _count_column(measure, codes[j], part, spans.centre[i], counts, whole)


@generic
def _total(measure: Any, batch: Batch, centre: float, totals: Array) -> None:
    labels, weighted = batch.targets, len(batch.weights) > 0
    for i in range(len(labels)):
        totals[i & 7, SLOTS + np.uint32(labels[i])] += batch.weights[i] if weighted else 1.0
    for lane in range(8):
        for k in range(SLOTS, totals.shape[1]):
            totals[lane, WEIGHT] += totals[lane, k]


@variant(_total, Numbers)
def _total_numbers(measure: Any, batch: Batch, centre: float, totals: Array) -> None:
    whole = amount = loss = plain_loss = 0.0
    for i in range(len(batch.targets)):
        weight, excess = batch.weights[i] if len(batch.weights) else 1.0, batch.targets[i] - centre
        whole, amount = whole + weight, amount + weight * excess
        own = loss_about(measure.rules, excess, centre)
        loss, plain_loss = loss + weight * own, plain_loss + own
    totals[0, WEIGHT], totals[0, SLOTS], totals[0, LOSS] = whole, amount, loss
    totals[0, PLAIN_LOSS] = plain_loss


@kernel
def total(measure: Any, batch: Batch, start: int, stop: int, centre: float, lanes: Array) -> None:
    """A node's statistics, as the sum of eight zeroed vectors that are added to in turn."""
    _total(measure, _part(batch, start, stop), centre, lanes)
    lanes[0, ROWS] = stop - start


@kernel
def collect(
    cells: Cells,
    codes: Array,
    features: Array,
    live: Array,
    batch: Batch,
    values: Array,
    out: Batch,
) -> None:
    """Copy the cells of opened buckets to the features' spans. `out.rows` has one item to spare."""
    for j in range(len(features)):
        feature = features[j]
        if feature.start == feature.stop:
            continue
        column, states = codes[feature.column], live[feature.bucket_start :]
        found, n_found = out.rows[feature.start :], 0
        for i in range(len(batch.rows)):
            found[np.uint64(n_found)] = i
            n_found += states[column[batch.rows[i]]] == OPENED
        part, cells_out = _part(out, feature.start, feature.stop), values[feature.start :]
        for i in range(n_found):
            cells_out[i] = cell(cells, feature.column, batch.rows[found[i]])
            part.targets[i] = batch.targets[found[i]]
            part.weights[i] = batch.weights[found[i]] if len(batch.weights) else 1.0


@kernel
def branches_of_buckets(node: Record, levels: LevelTable, tops: Array, out: Array) -> None:
    """The branch that all of a bucket's cells take, where they agree."""
    missing = max(node.missing_branch, 0)
    out[0] = missing
    for b in range(1, len(out)):
        if np.isnan(node.threshold):
            out[b] = branch_of(b - 1.0, node, levels, missing)
        else:
            lowest = branch_of(np.nextafter(tops[b - 1], np.inf), node, levels, missing)
            out[b] = lowest if lowest == branch_of(tops[b], node, levels, missing) else _UNSURE


@kernel
def divide(
    cells: Cells, codes: Array, branches: Array, node: Record, batch: Batch, spare: Batch
) -> int:
    """Move the first branch's rows to the front, keeping order. Gives their number."""
    no_levels, weighted = LevelTable(branches[:0], branches[:0]), len(batch.weights) > 0
    n_left = n_right = 0
    for i in range(len(batch.rows)):
        row, target = batch.rows[i], batch.targets[i]
        branch = np.int64(branches[codes[row]])
        if branch == _UNSURE:
            branch = branch_of(cell(cells, node.feature, row), node, no_levels, 0)  # type: ignore[assignment]
        # Written to both sides, and kept by one, so that there is no jump to mispredict.
        left, right = np.uint64(n_left), np.uint64(n_right)
        batch.rows[left] = spare.rows[right] = row
        batch.targets[left] = spare.targets[right] = target
        if weighted:
            batch.weights[left] = spare.weights[right] = batch.weights[i]
        n_left, n_right = n_left + 1 - branch, n_right + branch  # type: ignore[assignment]
    rest = _part(batch, n_left, len(batch.rows))
    for i in range(n_right):
        rest.rows[i], rest.targets[i] = spare.rows[i], spare.targets[i]
    for i in range(len(rest.weights)):
        rest.weights[i] = spare.weights[i]
    return n_left
