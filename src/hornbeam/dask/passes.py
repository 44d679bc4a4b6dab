"""What a worker does to one partition for a `Crown`. No function changes what Dask holds."""

from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.dask.parts import Part, weighty_rows
from hornbeam.growth.coding import Buckets
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.growth.shard import Shard
from hornbeam.kernels.counting import LOSS, PLAIN_LOSS, Batch, Top
from hornbeam.kernels.records import ROWS, SLOTS, WEIGHT
from hornbeam.threads import Team
from hornbeam.tree.columns import Columns

_ALONE = Team(1)


class Totals(NamedTuple):
    """Some nodes' totals. For a numeric target they are taken about these centres."""

    sums: Floats
    centres: Floats


class Grouping(NamedTuple):
    """A partition's rows by node, and its totals for the newest nodes."""

    batch: Batch
    spans: Ints
    totals: Totals


class Context(NamedTuple):
    plan: Plan
    buckets: Buckets
    top: Top


def resumed(part: Part | None, codes: Array, grouping: Grouping, context: Context) -> Shard:
    """Without its `part`, which is most of the bytes, a shard can still count coded features."""
    plan, buckets, _ = context
    columns = part.sample.columns if part else Columns(np.empty((0, plan.n_features)), (), 0)
    no_rows = Sample(columns, grouping.batch.targets[None, :0])
    shard = Shard(plan, no_rows, np.empty(0, np.intp), buckets, codes, _ALONE)
    # An array that has travelled may be unaligned, which a kernel takes for another type.
    *batch, spans = (np.require(a, None, ["A", "W"]) for a in (*grouping.batch, grouping.spans))
    shard.resume(Batch(*batch), spans)
    return shard


def _grouping(shard: Shard, top: Top, nodes: Ints) -> Grouping:
    totals = Totals(top.totals[nodes], top.summaries[nodes, 0])
    return Grouping(shard.held.batch, shard.held.spans, totals)


def code(part: Part, buckets: Buckets) -> Array:
    return buckets.encode(part.sample.columns, _ALONE)


def start(part: Part, codes: Array, context: Context, with_drawn: bool) -> Grouping:
    """Put the rows in the root."""
    rows, root = weighty_rows(part.sample), np.zeros(1, np.int64)
    if not with_drawn:
        rows = np.delete(rows, rows.searchsorted(part.drawn))
    shard = Shard(context.plan, part.sample, rows, context.buckets, codes, _ALONE)
    shard.total(context.top, root)
    return _grouping(shard, context.top, root)


def divide(
    part: Part, codes: Array, before: Grouping, context: Context, parents: Ints, children: Ints
) -> Grouping:
    own = Grouping(Batch(*map(np.copy, before.batch)), before.spans.copy(), before.totals)
    shard = resumed(part, codes, own, context)
    shard.divide(context.top, parents)
    return _grouping(shard, context.top, children)


def count(
    part: Part | None, codes: Array, grouping: Grouping, context: Context, nodes: Ints, width: int
) -> Floats:
    out = np.empty((len(nodes), len(context.buckets.only), width))
    resumed(part, codes, grouping, context).count(context.top, nodes, out)
    return out


def add_classes(first: Totals, second: Totals) -> Totals:
    return Totals(first.sums + second.sums, first.centres)


def add_moments(first: Totals, second: Totals) -> Totals:
    """Both sums, about the common mean. Equal centres stay exactly what they are."""
    own, other = first.sums[:, WEIGHT], second.sums[:, WEIGHT]
    share = np.divide(other, own + other, out=np.zeros(len(own)), where=other > 0)
    between = first.centres + share * (second.centres - first.centres)
    centres = np.where(own > 0, between, second.centres)
    return Totals(_about(first, centres) + _about(second, centres), centres)


def _about(totals: Totals, centres: Floats) -> Floats:
    sums = totals.sums.copy()
    shift = np.where(sums[:, ROWS] > 0, totals.centres - centres, 0.0)
    sums[:, LOSS] += shift * (2 * sums[:, SLOTS] + sums[:, WEIGHT] * shift)
    sums[:, SLOTS] += sums[:, WEIGHT] * shift
    # Exact for equal weights, and otherwise near enough: it only scales the allowance for rounding.
    sums[:, PLAIN_LOSS] += sums[:, ROWS] * shift**2
    return sums
