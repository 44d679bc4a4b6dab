"""Brings a small node's rows to one worker, which finishes its subtree with the local code."""

from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Array, Ints
from hornbeam.dask.parts import Part, joined
from hornbeam.dask.passes import Grouping
from hornbeam.explain.holdout import subsample
from hornbeam.growth.assembly import Piece
from hornbeam.growth.crew import finish_one
from hornbeam.growth.plan import Plan
from hornbeam.growth.settings import Sample
from hornbeam.growth.workspace import Workspace
from hornbeam.threads import Team
from hornbeam.tree.structure import ranges


class Parcel(NamedTuple):
    """One partition's rows of some nodes, and the place of each row's node among them."""

    sample: Sample
    owners: Ints


def bytes_per_row(plan: Plan) -> int:
    """The most that `finish` holds at once: cells, sorted lists, and two nodes a row."""
    return 40 * plan.n_features + 500 + 16 * plan.summary_width


def gather(part: Part, grouping: Grouping, jobs: list[Ints]) -> list[Parcel]:
    parcels = []
    for nodes in jobs:
        starts, stops = grouping.spans[nodes].T
        rows = grouping.batch.rows[ranges(starts, stops - starts)]
        owners = np.arange(len(nodes), dtype=np.uint32).repeat(stops - starts)
        parcels.append(Parcel(subsample(part.sample, rows), owners))
    return parcels


def finish(nodes: Ints, parcels: list[Parcel], _: None, plan: Plan, records: Array) -> list[Piece]:
    sample, team = joined([parcel.sample for parcel in parcels]), Team(1)
    owners = np.concatenate([parcel.owners for parcel in parcels])
    pieces = [Piece() for _ in nodes]
    for place, (node, piece) in enumerate(zip(nodes, pieces, strict=True)):
        rows, record = np.flatnonzero(owners == place), records[node : node + 1]
        finish_one(Workspace.of_rows(plan, sample, rows, record, piece, team), team, lambda _: None)
    return pieces
