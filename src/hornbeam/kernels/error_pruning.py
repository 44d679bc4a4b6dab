"""C4.5's pruning: one walk that sends the training rows down the tree, and decides on the way up.

Raising a subtree hands it rows that it has not seen, so the counts cannot come from growth.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import cell
from hornbeam.kernels.compiler import helper, kernel
from hornbeam.kernels.records import NONE, Record, record_type
from hornbeam.kernels.routing import EVERY_BRANCH, LevelTable, branch_of
from hornbeam.kernels.verdicts import C45_ROUNDING

ARRIVED = -1
_MARGIN = 0.1 + C45_ROUNDING
"""The simpler tree is preferred unless it is estimated to make this many more errors."""

# A place in the tree. Siblings are adjacent; `source` is the grown node whose split it holds.
# No place is on the walk's path twice, so it also holds its own frame:
#   up, start, stop   who called, and with which span of the rows
#   stage       ARRIVED, then the branch in hand; after the last, the trial of the heaviest
#   trial       whether the walk is only asking what the subtree would make of these rows
#   cursor      where the blanks start; the rows of the branch in hand follow them
#   share       the part of each blank that the branch in hand gets
#   errors      the estimate so far; `settled` is that of the subtree, once it is pruned
PLACE = record_type(
    f8="threshold below above weight known share as_leaf errors settled heaviest_weight",
    i8="feature level_start n_listed first_child n_branches source n_rows "
    "up start stop stage cursor n_blank heaviest",
    b1="forced saw_missing trial",
)


class Cases(NamedTuple):
    """The training rows. A node's are a span of `rows`, which the walk permutes in place."""

    rows: Array
    labels: Array
    weights: Array
    """By row id: what reaches the node in hand."""
    branch: Array
    spare: Array
    ends: Array
    tally: Array


class Estimate(NamedTuple):
    """`z` is the normal deviate that leaves `confidence` in its upper tail."""

    confidence: float
    z: float
    raising: bool


@helper
def _upper_limit(estimate: Estimate, weight: float, wrong: float) -> float:
    """Wilson's bound on the errors, with a correction for continuity."""
    if wrong + 0.5 >= weight:
        return max(weight, wrong)
    rate, pull = (wrong + 0.5) / weight, estimate.z**2 / weight
    spread = math.sqrt(pull * (rate * (1 - rate) + pull / 4))
    return weight * (rate + pull / 2 + spread) / (1 + pull)


@helper
def _leaf_errors(estimate: Estimate, weight: float, wrong: float) -> float:
    """The errors to expect, at worst, of a leaf that gets `wrong` of its `weight` wrong."""
    if weight < C45_ROUNDING:
        return 0.0
    if wrong >= 1:
        return _upper_limit(estimate, weight, wrong)
    # With no error the binomial bound is exact. Part of an error goes part of the way to one.
    none = -weight * math.expm1(math.log(estimate.confidence) / weight)
    return none + wrong * (_upper_limit(estimate, weight, 1.0) - none)


@helper
def _count(cases: Cases, place: Record, tally: Array) -> tuple[float, float]:
    """Gives the weight of the place's rows, and of those outside its commonest class."""
    for k in range(len(tally)):
        tally[k] = 0.0
    for row in cases.rows[place.start : place.stop]:
        tally[cases.labels[row]] += cases.weights[row]
    weight = most = 0.0
    for k in range(len(tally)):
        weight, most = weight + tally[k], max(most, tally[k])
    return weight, weight - most


@helper
def _sort_by_branch(cells: Any, levels: LevelTable, cases: Cases, place: Record) -> None:
    """Order the place's rows by branch, blanks first, and note what its split sees of them."""
    rows, ends = cases.rows[place.start : place.stop], cases.ends
    for b in range(place.n_branches + 2):
        ends[b] = 0
    below, above, known = -np.inf, np.inf, 0.0
    for i in range(len(rows)):
        value = cell(cells, place.feature, np.int64(rows[i]))
        branch = branch_of(value, place, levels, EVERY_BRANCH)
        cases.branch[i], cases.spare[i] = branch, rows[i]
        ends[branch + 2] += 1
        known += cases.weights[rows[i]] * (branch != EVERY_BRANCH)
        below = max(below, value if branch == 0 else -np.inf)
        above = min(above, value if branch == 1 else np.inf)
    place.known, place.n_blank, place.cursor = known, ends[1], place.start
    if not place.trial:
        place.below, place.above, place.saw_missing = below, above, place.n_blank > 0
    for b in range(place.n_branches + 1):
        ends[b + 1] += ends[b]
    for i in range(len(rows)):
        rows[ends[cases.branch[i] + 1]] = cases.spare[i]
        ends[cases.branch[i] + 1] += 1


@helper
def _branch_taken(cells: Any, levels: LevelTable, place: Record, row: int) -> int:
    return branch_of(cell(cells, place.feature, np.int64(row)), place, levels, EVERY_BRANCH)


@helper
def _hand_down(cells: Any, levels: LevelTable, cases: Cases, place: Record, child: Record) -> None:
    """Give the branch in hand its own rows, and its share of the blanks that lie before them."""
    rows, weight = cases.rows, 0.0
    stop = place.cursor + place.n_blank
    while stop < place.stop and _branch_taken(cells, levels, place, rows[stop]) == place.stage:
        weight, stop = weight + cases.weights[rows[stop]], stop + 1
    place.share = weight / place.known
    child.start, child.stop = place.cursor, stop if weight else place.cursor
    if weight:
        for row in rows[place.cursor : place.cursor + place.n_blank]:
            cases.weights[row] *= place.share
    weight = place.share * place.weight
    if not place.trial and weight >= place.heaviest_weight - C45_ROUNDING:  # The last of equals.
        place.heaviest, place.heaviest_weight = place.stage, weight


@helper
def _take_back(cells: Any, levels: LevelTable, cases: Cases, place: Record, child: Record) -> None:
    """Restore the blanks' weights, and move them on to lie before the next branch's rows."""
    rows, at, end = cases.rows, child.stop, child.stop
    if child.start == child.stop:
        return
    place.cursor = child.stop - place.n_blank
    while end > place.cursor:
        at -= 1
        if _branch_taken(cells, levels, place, rows[at]) == EVERY_BRANCH:
            cases.weights[rows[at]] /= place.share
            end -= 1
            rows[at], rows[end] = rows[end], rows[at]


@helper
def _arrive(
    cells: Any, levels: LevelTable, cases: Cases, estimate: Estimate, place: Record, counts: Array
) -> bool:
    """Start on a place. Gives whether its branches must be walked."""
    weight, wrong = _count(cases, place, cases.tally if place.trial else counts)
    n_rows = place.stop - place.start
    if not place.trial:
        place.weight, place.n_rows, place.heaviest_weight = weight, n_rows, 0.0
    elif n_rows == place.n_rows and abs(weight - place.weight) <= 1e-12 * weight:
        place.errors = place.settled  # None of the new rows came this way.
        return False
    place.as_leaf = place.errors = _leaf_errors(estimate, weight, wrong)
    if place.n_branches == 0:
        return False
    _sort_by_branch(cells, levels, cases, place)
    place.errors = 0.0
    return True


@helper
def _decide(place: Record, heaviest: Record, raised_errors: float) -> bool:
    """Keep the subtree, make it a leaf, or raise its heaviest branch. Gives whether it raised."""
    if place.as_leaf <= min(place.errors, raised_errors) + _MARGIN:
        place.n_branches, place.errors = 0, place.as_leaf
        return False
    if raised_errors > place.errors + _MARGIN:
        return False
    place.source, place.feature = heaviest.source, heaviest.feature
    place.threshold, place.forced = heaviest.threshold, heaviest.forced
    place.level_start, place.n_listed = heaviest.level_start, heaviest.n_listed
    place.first_child, place.n_branches = heaviest.first_child, heaviest.n_branches
    return True


@kernel
def prune_some(
    cells: Any,
    levels: LevelTable,
    cases: Cases,
    estimate: Estimate,
    places: Array,
    counts: Array,
    at: int,
    work: int,
) -> int:
    """Walk on from place `at`, for about `work` rows. Gives the place to resume at, or NONE."""
    while at != NONE and work > 0:
        place = places[at]
        if place.stage == ARRIVED:
            work -= place.stop - place.start + len(cases.tally)
            walk = _arrive(cells, levels, cases, estimate, place, counts[at])
            place.stage = 0 if walk else place.n_branches
        deciding = place.n_branches > 0 and not (place.trial or place.forced)
        heaviest = place.first_child + place.heaviest
        # A leaf raised is the same as a leaf here.
        try_raising = deciding and estimate.raising and places[heaviest].n_branches > 0
        if place.stage < place.n_branches + try_raising:
            below = place.first_child + place.stage if place.stage < place.n_branches else heaviest
            child = places[below]
            child.up, child.stage, child.trial = at, ARRIVED, place.trial
            if place.stage < place.n_branches:
                _hand_down(cells, levels, cases, place, child)
            else:
                child.start, child.stop, child.trial = place.start, place.stop, True
            at = below
            continue
        raised_errors = places[heaviest].errors if try_raising else np.inf
        if deciding and _decide(place, places[heaviest], raised_errors):
            place.stage = ARRIVED
            continue
        if not place.trial:
            place.settled = place.errors
        at = place.up
        if at != NONE:
            above = places[at]
            if above.stage < above.n_branches:
                _take_back(cells, levels, cases, above, place)
                above.errors += place.errors
            above.stage += 1
    return at
