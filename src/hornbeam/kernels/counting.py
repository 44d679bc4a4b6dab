"""The passes over the rows of large nodes: count, collect and divide. Counts add up over shards."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from hornbeam.arrays import Array
from hornbeam.kernels.buckets import N_BUCKETS
from hornbeam.kernels.cells import Cells, cell, expect_cell, expect_item
from hornbeam.kernels.compiler import generic, helper, kernel, variant, vectorised_kernel
from hornbeam.kernels.impurity import Numbers, clear
from hornbeam.kernels.lanes import add_to
from hornbeam.kernels.records import NONE, ROWS, SLOTS, WEIGHT, Record
from hornbeam.kernels.routing import LevelTable, branch_of
from hornbeam.kernels.targets import loss_about

# With a numeric target, counts also carry the loss about the node's centre; totals, that loss
# without weights too.
LOSS, PLAIN_LOSS = SLOTS + 1, SLOTS + 2

CLOSED, OPENED, ONE_VALUE = 0, 1, 16
"""Only OPENED sets one of the four low bits, which `_opened_of_four` packs."""
_UNSURE = 2
BLOCK = 1024


class Top(NamedTuple):
    """The large nodes of a tree. For a numeric target, a node's summary is its centre."""

    nodes: Array
    totals: Array
    summaries: Array
    levels: LevelTable


class Batch(NamedTuple):
    """Rows with their targets. No weights means that all are 1."""

    rows: Array
    targets: Array
    weights: Array


class Held(NamedTuple):
    """A shard's table. Node i's rows are `spans[i, 0]:spans[i, 1]` of the batch."""

    cells: Cells
    codes: Array
    batch: Batch
    spans: Array


@helper
def _part(batch: Batch, start: int, stop: int) -> Batch:
    return Batch(batch.rows[start:stop], batch.targets[start:stop], batch.weights[start:stop])


@helper
def _rows_at(held: Held, index: int) -> Batch:
    return _part(held.batch, held.spans[index, 0], held.spans[index, 1])


@helper
def _weight(batch: Batch, i: int) -> float:
    return batch.weights[i] if len(batch.weights) else 1.0


class _Column(NamedTuple):
    """What a pass needs of a feature, to keep in registers."""

    codes: Array
    bucket_start: int
    uncoded: int
    """Its place in the table if it has more levels than codes, and else NONE."""


@helper
def _column(held: Held, feature: Record) -> _Column:
    uncoded = NONE if feature.n_levels < N_BUCKETS else feature.column
    return _Column(held.codes[feature.column], feature.bucket_start, uncoded)


@helper
def _bucket(held: Held, column: _Column, row: int) -> int:
    if column.uncoded == NONE:
        return np.uint32(column.codes[row])  # type: ignore[return-value]
    level = cell(held.cells, column.uncoded, row)
    return np.uint32(0 if np.isnan(level) else level + 1)  # type: ignore[return-value]


@helper
def _place(held: Held, column: _Column, row: int) -> int:
    return np.uint32(column.bucket_start + _bucket(held, column, row))  # type: ignore[return-value]


@generic
def _add_row(
    measure: Any, counts: Array, bucket: int, target: Any, weight: float, centre: float
) -> None:
    add_to(counts, bucket * counts.shape[1], (1.0, weight))
    counts[bucket, SLOTS + np.uint32(target)] += weight


@variant(_add_row, Numbers)
def _add_number(
    measure: Any, counts: Array, bucket: int, target: Any, weight: float, centre: float
) -> None:
    signal = weight * (target - centre)
    add_to(counts, (LOSS + 1) * bucket, (1.0, weight, signal, signal * (target - centre)))


@vectorised_kernel
def count(measure: Any, held: Held, top: Top, features: Array, nodes: Array, out: Array) -> None:
    """Fill `out[i, bucket]` with the statistics of node `nodes[i]`, for these features."""
    # A few columns' codes stay in the cache for all the nodes. Within a pass, a column that keeps
    # adding to one bucket has three others' work to overlap with.
    for j in range(0, len(features), 4):
        own, last = features[j : j + 4], min(len(features) - j, 4) - 1
        a, b, c, d = own[0], own[min(1, last)], own[min(2, last)], own[last]
        for i in range(len(nodes)):
            part, centre, counts = _rows_at(held, nodes[i]), top.summaries[nodes[i], 0], out[i]
            for feature in own:
                for bucket in range(feature.bucket_start, feature.bucket_start + feature.n_buckets):
                    clear(counts[bucket], counts.shape[1])
            first, second = _column(held, a), _column(held, b)
            third, fourth = _column(held, c), _column(held, d)
            for at in range(len(part.rows)):
                row, target, weight = part.rows[at], part.targets[at], _weight(part, at)
                _add_row(measure, counts, _place(held, first, row), target, weight, centre)
                if last > 0:
                    _add_row(measure, counts, _place(held, second, row), target, weight, centre)
                if last > 1:
                    _add_row(measure, counts, _place(held, third, row), target, weight, centre)
                if last > 2:
                    _add_row(measure, counts, _place(held, fourth, row), target, weight, centre)


@helper
def _empty_lane(whole: Array, start: Any, feature: Record, out: Array) -> None:
    counts = out[feature.bucket_start : feature.bucket_start + feature.n_buckets]
    for bucket in range(len(counts)):
        place, n_rows = np.uint32(start + bucket), 0
        for k in range(len(whole)):
            counts[bucket, SLOTS + k] = whole[k, place]
            n_rows, whole[k, place] = n_rows + whole[k, place], 0
        counts[bucket, ROWS] = counts[bucket, WEIGHT] = n_rows


@vectorised_kernel
def count_labels(held: Held, features: Array, stages: Array, out: Array, wholes: Array) -> None:
    """`count` for unweighted classes and coded features: in integers, four columns to a pass.

    Node i's rows lie between its `stages` in the batch. `wholes` is zeros, for each node if there
    are several stages: per class, four equal lanes with room for a feature's buckets.
    """
    gap, last = np.uint32(wholes.shape[2] // 4), len(features) - 1
    for j in range(0, len(features), 4):
        a, b = held.codes[features[j].column], held.codes[features[min(j + 1, last)].column]
        c, d = (
            held.codes[features[min(j + 2, last)].column],
            held.codes[features[min(j + 3, last)].column],
        )
        for stage in range(1, stages.shape[1]):
            for i in range(len(stages)):
                part = _part(held.batch, stages[i, stage - 1], stages[i, stage])
                whole = wholes[min(i, len(wholes) - 1)]
                for at in range(len(part.rows)):
                    row, own = part.rows[at], whole[np.uint32(part.targets[at])]
                    first, second, third, fourth = a[row], b[row], c[row], d[row]
                    own[first] += 1
                    own[gap + second] += 1
                    own[2 * gap + third] += 1
                    own[3 * gap + fourth] += 1
                for lane in range(4 if stage == stages.shape[1] - 1 else 0):
                    _empty_lane(whole, lane * gap, features[min(j + lane, last)], out[i])


@generic
def _total(measure: Any, batch: Batch, totals: Array, summary: Array, lanes: Array) -> None:
    for lane in range(8):
        clear(lanes[lane], len(summary))
    for i in range(len(batch.targets)):  # Eight sums in turn, so that none waits for the last add.
        lanes[i & 7, np.uint32(batch.targets[i])] += _weight(batch, i)
    for lane in range(8):
        for k in range(len(summary)):
            totals[SLOTS + k] += lanes[lane, k]
            totals[WEIGHT] += lanes[lane, k]


@variant(_total, Numbers)
def _total_numbers(measure: Any, batch: Batch, totals: Array, summary: Array, lanes: Array) -> None:
    numbers, whole, amount = batch.targets, 0.0, 0.0
    for i in range(len(numbers)):
        whole, amount = (
            whole + _weight(batch, i),
            amount + _weight(batch, i) * (numbers[i] - numbers[0]),
        )
    centre = numbers[0] + amount / whole if len(numbers) else 0.0
    amount = loss = plain_loss = 0.0
    for i in range(len(numbers)):
        own = loss_about(measure.rules, numbers[i] - centre, centre)
        amount += _weight(batch, i) * (numbers[i] - centre)
        loss, plain_loss = loss + _weight(batch, i) * own, plain_loss + own
    totals[WEIGHT], totals[SLOTS], totals[LOSS], totals[PLAIN_LOSS] = (
        whole,
        amount,
        loss,
        plain_loss,
    )
    summary[0] = centre


@vectorised_kernel
def total(measure: Any, held: Held, top: Top, nodes: Array, lanes: Array) -> None:
    """Fill these nodes' totals; for a numeric target, about their means."""
    for index in nodes:
        part, totals = _rows_at(held, index), top.totals[index]
        clear(totals, len(totals))
        _total(measure, part, totals, top.summaries[index], lanes)
        totals[ROWS] = len(part.rows)


@helper
def _opened_of_four(states: Array, codes: Array, rows: Array, at: int) -> int:
    """A bit for each of four rows, from `at` on, that is set if its bucket is opened."""
    first, second = states[codes[rows[np.uint64(at)]]], states[codes[rows[np.uint64(at + 1)]]]
    third, fourth = states[codes[rows[np.uint64(at + 2)]]], states[codes[rows[np.uint64(at + 3)]]]
    return first + 2 * second + 4 * (third + 2 * fourth) & 15


@helper
def _collect_block(
    held: Held, feature: Record, live: Array, block: Batch, ahead: Array, found: Array, out: Batch
) -> int:
    """Copy a block's opened cells to `out`, whose `rows` take their values. Gives their number.

    `ahead` is as many rows, from a little further on.
    """
    codes, states, n_found = held.codes[feature.column], live[feature.bucket_start :], 0
    column, rows, whole = feature.column, block.rows, len(block.rows) & -64
    for start in range(0, whole, 64):
        opened = 0  # Bits in a register, as a store per row would double the time.
        for i in range(0, 64, 4):
            expect_item(codes, ahead[np.uint64(start + i)])
            opened |= _opened_of_four(states, codes, rows, start + i) << i
        while opened:
            found[np.uint64(n_found)] = at = np.uint64(start + trailing_zeros(opened))
            expect_cell(held.cells, column, rows[at])
            opened, n_found = opened & opened - 1, n_found + 1
    for i in range(whole, len(rows)):
        found[n_found] = i
        n_found += states[codes[rows[i]]] == OPENED
    for i in range(n_found):
        out.rows[i] = cell(held.cells, column, rows[found[i]])
        out.targets[i] = block.targets[found[i]]
    for i in range(n_found if len(block.weights) else 0):
        out.weights[i] = block.weights[found[i]]
    return n_found


@kernel
def collect(held: Held, nodes: Array, live: Array, lists: Array, found: Array, out: Batch) -> None:
    """Copy each list's opened cells from its `start` on, and set its `stop`. See `_collect_block`.

    A list is a feature at node `nodes[owner]`. `found` is room for a BLOCK of positions.
    """
    first = 0
    while first < len(lists):
        owner, stop = lists[first].owner, first + 1
        while stop < len(lists) and lists[stop].owner == owner:
            stop += 1
        part = _rows_at(held, nodes[owner])
        for j in range(first, stop):
            lists[j].complete, lists[j].stop = lists[j].stop == lists[j].start, lists[j].start
        # A block's rows stay in the cache from one feature to the next.
        for start in range(0, len(part.rows), BLOCK):
            block = _part(part, start, start + BLOCK)
            ahead = part.rows[min(start + 256, len(part.rows) - len(block.rows)) :]
            for feature in lists[first:stop]:
                if not feature.complete:
                    rest = _part(out, feature.stop, len(out.rows))
                    feature.stop += _collect_block(
                        held, feature, live[owner], block, ahead, found, rest
                    )
        first = stop


@helper
def _branches_of_buckets(node: Record, levels: LevelTable, tops: Array, out: Array) -> None:
    """The branch that all of a bucket's cells take, where they agree."""
    missing = max(node.missing_branch, 0)
    out[0] = missing
    for b in range(1, len(out)):
        if np.isnan(node.threshold):
            out[b] = branch_of(b - 1.0, node, levels, missing)
        else:
            lowest = branch_of(np.nextafter(tops[b - 1], np.inf), node, levels, missing)
            out[b] = lowest if lowest == branch_of(tops[b], node, levels, missing) else _UNSURE


@vectorised_kernel
def divide(
    held: Held,
    top: Top,
    features: Array,
    tops: Array,
    parents: Array,
    spare: Batch,
    branches: Array,
) -> None:
    """Part each parent's span between its two children, keeping the rows in order."""
    for index in parents:
        node, (start, stop) = top.nodes[index], held.spans[index]
        feature, batch = features[node.feature], _rows_at(held, index)
        _branches_of_buckets(node, top.levels, tops[node.feature], branches[: feature.n_buckets])
        column, n_left, n_right = _column(held, feature), 0, 0
        for i in range(len(batch.rows)):
            row, target = batch.rows[i], batch.targets[i]
            expect_item(column.codes, batch.rows[np.uint64(min(i + 64, len(batch.rows) - 1))])
            branch = branches[_bucket(held, column, row)]
            if branch == _UNSURE:
                branch = branch_of(cell(held.cells, node.feature, row), node, top.levels, 0)
            # Written to both sides, and kept by one, so that there is no jump to mispredict.
            left, right = np.uint64(n_left), np.uint64(n_right)
            batch.rows[left] = spare.rows[right] = row
            batch.targets[left] = spare.targets[right] = target
            if len(batch.weights):
                batch.weights[left] = spare.weights[right] = batch.weights[i]
            n_left, n_right = n_left + 1 - branch, n_right + branch
        rest = _part(batch, n_left, len(batch.rows))
        for i in range(len(rest.rows)):
            rest.rows[i], rest.targets[i] = spare.rows[i], spare.targets[i]
        for i in range(len(rest.weights)):
            rest.weights[i] = spare.weights[i]
        held.spans[node.first_child, 0], held.spans[node.first_child + 1, 1] = start, stop
        held.spans[node.first_child, 1] = held.spans[node.first_child + 1, 0] = start + n_left
