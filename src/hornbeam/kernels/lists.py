"""Finds a feature's best binary split from its sorted list at a node."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper
from hornbeam.kernels.cuts import offer_side, scan
from hornbeam.kernels.impurity import clear, combine
from hornbeam.kernels.records import NONE, ROWS, Record
from hornbeam.kernels.sorting import value_at
from hornbeam.kernels.subsets import Groups
from hornbeam.kernels.targets import BLANK, KNOWN, LEFT, TOTAL, Rows, tally
from hornbeam.kernels.verdicts import uniform


class Lists(NamedTuple):
    """A workspace's table. A node's entries are its features' sorted lists, one after another.

    A list may omit the rows that hold its feature's `implicit` value, and a feature that has
    become constant has no list. Children are written to the other side of `members` and
    `entries`, with their rows numbered afresh, so a node's data is always compact.
    """

    features: Array
    values: Array
    targets: Array
    weights: Array
    members: Array
    entries: Array


@helper
def held_by(lists: Lists, node: Record) -> tuple[Array, Array]:
    """A node's members and entries."""
    members = lists.members[node.side, node.row_start : node.row_start + node.n_rows]
    return members, lists.entries[node.side, node.entry_start : node.entry_start + node.n_entries]


@helper
def _end_of_list(entries: Array, start: int, n_rows: int, beyond: int) -> int:
    """Where the list that begins at `start` stops. Its cells' positions are below `beyond`."""
    low, high = start + 1, min(start + n_rows, len(entries))
    while low < high:
        middle = (low + high) >> 1
        if entries[np.uint64(middle)] >> 32 < beyond:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def find_varying(features: Array, entries: Array, n_rows: int, varying: Array, spans: Array) -> int:
    """List the features that vary at a node, and where their entries lie. Gives their number."""
    count = start = j = 0
    while start < len(entries):
        first, leap = entries[np.uint64(start)], 1
        while features[np.uint64(j)].stop <= first >> 32:
            far = j + 2 * leap < len(features) and features[j + 2 * leap].start <= first >> 32
            leap = 2 * leap if far else 1
            j += leap
        feature, stop = features[np.uint64(j)], start + n_rows
        if not feature.complete:
            stop = _end_of_list(entries, start, n_rows, feature.stop)
        varying[np.uint64(count)], spans[np.uint64(j), 0], spans[np.uint64(j), 1] = j, start, stop
        count += (stop - start < n_rows) | ((first ^ entries[np.uint64(stop - 1)]) >> 32 != 0)
        start, j = stop, j + 1
    return count


@helper
def ends_in_blank(feature: Record, values: Array, listed: Array) -> bool:
    return feature.has_blanks and np.isnan(value_at(values, listed[len(listed) - 1]))


@helper
def count_up_to(entries: Array, values: Array, limit: float) -> int:
    """How many entries have a value of at most `limit`. Blanks, which come last, do not."""
    low, high = 0, len(entries)
    if high == 0 or value_at(values, entries[0]) > limit:
        return 0
    if value_at(values, entries[high - 1]) <= limit:
        return high
    while low < high:
        middle = (low + high) >> 1
        if value_at(values, entries[middle]) <= limit:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def blank_sides(search: Record, sums: Array, attempt: int) -> float:
    """Start a pass with blanks on the right (attempt 0) or left. Gives the pass's `beyond`."""
    clear(sums[LEFT], search.width)
    if sums[BLANK, ROWS] == 0:
        search.missing_branch = NONE
        return np.nan
    search.missing_branch = 1 - attempt
    combine(sums[LEFT], sums[LEFT], 1.0 * attempt, sums[BLANK], search.width)
    return np.nan if attempt else np.inf


@helper
def _all_but(search: Record, rows: Rows, upper: Array, attempt: int) -> None:
    """Put on the left every row but these entries and, in attempt 0, the blanks."""
    sums = rows.sums
    tally(search, rows, upper, sums[KNOWN])
    combine(sums[LEFT], sums[TOTAL], -1.0, sums[KNOWN], search.width)
    combine(sums[LEFT], sums[LEFT], attempt - 1.0, sums[BLANK], search.width)


@helper
def best_cut(
    measure: Any, rows: Rows, known: Array, values: Array, implicit: float, best: Record
) -> None:
    """Try every threshold. `implicit` is the value of the rows not listed, or NaN for none."""
    search, sums = measure.search, rows.sums
    n_lower = len(known) if np.isnan(implicit) else count_up_to(known, values, implicit)
    for attempt in range(2 if sums[BLANK, ROWS] else 1):
        last = blank_sides(search, sums, attempt)
        run, beyond = known[:n_lower], last if np.isnan(implicit) else implicit
        for part in range(1 if np.isnan(implicit) else 2):
            if part:
                run, beyond = known[n_lower:], last
                _all_but(search, rows, run, attempt)
                above = value_at(values, run[0]) if len(run) else last
                if implicit < above:
                    offer_side(measure, sums, sums[LEFT], best, (implicit, above))
            if len(run) and not (np.isnan(beyond) and (run[0] ^ run[len(run) - 1]) >> 32 == 0):
                scan(measure, rows, run, values, beyond, best)


@helper
def drawn(low: float, high: float, seed: int) -> tuple[float, int]:
    """A threshold drawn evenly from a range, and the `attempt` that gives blanks their side."""
    share = uniform(seed, 0)
    threshold = max(low * (1 - share) + high * share, low)
    return threshold if threshold < high else low, int(low < high and uniform(seed, 1) < 0.5)


@helper
def offer_drawn(
    measure: Any, sums: Array, best: Record, gap: tuple[float, float], threshold: float
) -> None:
    if gap[0] < gap[1] and offer_side(measure, sums, sums[LEFT], best, gap)[0] and gap[1] < np.inf:
        best.threshold = threshold


@helper
def draw_cut(
    measure: Any, rows: Rows, known: Array, values: Array, implicit: float, best: Record, seed: int
) -> None:
    """Try one `drawn` threshold."""
    search, sums = measure.search, rows.sums
    low = high = implicit
    if len(known):
        low = np.fmin(low, value_at(values, known[0]))
        high = np.fmax(high, value_at(values, known[len(known) - 1]))
    threshold, attempt = drawn(low, high, seed)
    n_left, below, above = count_up_to(known, values, threshold), np.nan, np.nan
    last = blank_sides(search, sums, attempt)
    if n_left:
        below = value_at(values, known[n_left - 1])
    if n_left < len(known):
        above = value_at(values, known[n_left])
    if implicit > threshold:
        above = np.fmin(above, implicit)
        tally(search, rows, known[:n_left], sums[KNOWN])
        combine(sums[LEFT], sums[LEFT], 1.0, sums[KNOWN], search.width)
    else:
        below = np.fmax(below, implicit)
        _all_but(search, rows, known[n_left:], attempt)
    offer_drawn(measure, sums, best, (below, above if low < high else last), threshold)


@helper
def group_levels(
    search: Record, rows: Rows, known: Array, values: Array, groups: Groups, feature: Record
) -> int:
    """Tally each level that is present, and then the blanks. Gives the number of levels."""
    n_levels = 0
    while len(known):
        code = value_at(values, known[0])
        count = count_up_to(known, values, code)
        tally(search, rows, known[:count], groups.stats[n_levels])
        groups.chosen.code[feature.level_start + n_levels] = code
        known, n_levels = known[count:], n_levels + 1
    combine(groups.stats[n_levels], rows.sums[BLANK], 0.0, rows.sums[BLANK], search.width)
    return n_levels
