"""Carries out a node's split: hands its rows and sorted lists down to its children."""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.cells import four_from, four_named
from hornbeam.kernels.compiler import generic, helper
from hornbeam.kernels.lists import Lists, count_up_to, ends_in_blank, held_by
from hornbeam.kernels.records import LOW_HALF, NONE, OPEN, Record
from hornbeam.kernels.routing import LevelTable, branch_of
from hornbeam.kernels.sorting import value_at
from hornbeam.kernels.verdicts import default_branch, size_limit

_LOPSIDED = 32
"""Where fewer than one row in so many goes the other way, rows are moved a run at a time."""


@generic
def route_rows(
    style: Any, lists: Lists, node: Record, levels: LevelTable, missing: int, moves: Array
) -> int:
    """Write each row's branch into `moves`. Gives their sum."""
    listed = held_by(lists, node)[1][style.spans[node.feature, 0] : style.spans[node.feature, 1]]
    feature, total = lists.features[node.feature], 0
    node.saw_missing = ends_in_blank(feature, lists.values, listed)
    if len(listed) < node.n_rows:
        branch = branch_of(feature.implicit, node, levels, missing)
        for i in range(node.n_rows):
            moves[i] = branch
        total = branch * (node.n_rows - len(listed))
    while len(listed):  # A run at a time: one category, one side of the threshold, or the blanks.
        value = value_at(lists.values, listed[0])
        reach = np.inf if value > node.threshold else np.fmax(value, node.threshold)
        count = len(listed) if np.isnan(value) else count_up_to(listed, lists.values, reach)
        branch = branch_of(value, node, levels, missing)
        for i in range(count):
            moves[listed[i] & LOW_HALF] = branch
        listed, total = listed[count:], total + branch * count
    return total


@helper
def _either(bit: int, first: int, second: int) -> int:
    """Chooses by the lowest bit, in arithmetic: a jump would be mispredicted half the time."""
    return first ^ (first ^ second) & -(bit & 1)


@generic
def move_rows(
    style: Any, rules: Record, lists: Lists, grown: Any, node: Record, children: Array
) -> int:
    """Lay the children over their parent's span, on the other side, and copy their rows there.

    Fills `moves`, as `move_of` describes. Gives the number of rows that went down every branch, or
    NONE if the workspace has too little room.
    """
    members, moves, left, right = held_by(lists, node)[0], grown.moves, children[0], children[1]
    right.n_rows = route_rows(style, lists, node, grown.levels, max(node.missing_branch, 0), moves)
    left.n_rows = n_left = len(members) - right.n_rows
    out, n_right, right_entries, all_entries = (
        lists.members[1 - node.side, node.row_start :],
        0,
        0,
        0,
    )
    i, lopsided = 0, _LOPSIDED * min(n_left, right.n_rows) < len(members)
    while i < len(members):
        at = np.uint64(i)
        branch, n_entries, count = moves[at], members[at].n_entries, 1
        number = _either(branch, i - n_right, n_right)
        place, move = np.uint64(number + n_left * branch), move_of(0, i, number) + branch
        out[place], moves[at] = members[at], move
        while lopsided and i + count < len(members) and moves[np.uint64(i + count)] == branch:
            at, place, count = np.uint64(i + count), place + np.uint64(1), count + 1
            out[place], moves[at] = members[at], move
            n_entries += members[at].n_entries
        i, n_right = i + count, n_right + branch * count
        right_entries, all_entries = right_entries + n_entries * branch, all_entries + n_entries
    left.row_start, right.row_start = node.row_start, node.row_start + n_left
    left.entry_start, right.entry_start = (
        node.entry_start,
        node.entry_start + all_entries - right_entries,
    )
    if node.missing_branch == NONE:
        node.missing_branch = default_branch(n_left, n_right)
    return 0


@generic
def left_goes_first(style: Any, nodes: Array, left: int) -> bool:
    """The larger child does, so that its siblings pile up as work for another thread."""
    return nodes[left].n_rows > nodes[left + 1].n_rows


@helper
def move_of(branch: int, number: int, new_number: int) -> int:
    """A row's way down: its branch in the low half, and what it adds to its number in the high."""
    return new_number - number << 32 | branch & LOW_HALF


@helper
def _put(out: Array, entry: int, move: int, both: int, right: int) -> int:
    """Append an entry to its child's list. `both` is the sum of their ends. Gives the right's."""
    out[np.uint64(_either(move, both - right, right))] = entry + (move >> 32)
    return right + (move & 1)


@helper
def copy_to_two(entries: Array, moves: Array, children: Array, out: Array) -> None:
    first, second = children[0], children[1]
    right = right_start = second.entry_start + second.n_entries
    both, whole = first.entry_start + first.n_entries + right, len(entries) & -4
    for i in range(0, whole, 4):
        (a, b, c, d), own = four_from(entries, i), four_named(moves, entries, i)
        right = _put(out, b, own[1], both + i + 1, _put(out, a, own[0], both + i, right))
        right = _put(out, d, own[3], both + i + 3, _put(out, c, own[2], both + i + 2, right))
    for i in range(whole, len(entries)):
        right = _put(out, entries[i], moves[entries[i] & LOW_HALF], both + i, right)
    first.n_entries += len(entries) - (right - right_start)
    second.n_entries += right - right_start


@generic
def copy_entries(
    style: Any, entries: Array, moves: Array, children: Array, n_spread: int, out: Array
) -> None:
    """Append entries to the children's lists, keeping their order."""
    copy_to_two(entries, moves, children, out)


@helper
def move_lists(
    style: Any,
    rules: Record,
    lists: Lists,
    grown: Any,
    node: Record,
    children: Array,
    n_spread: int,
) -> None:
    """Copy the lists that vary, adjacent ones together, unless no child can use them."""
    wanted = False
    for b in range(len(children)):
        wanted |= size_limit(rules, children[b].depth, children[b].n_rows) == OPEN
        children[b].n_entries = 0
    entries, out = held_by(lists, node)[1], lists.entries[1 - node.side]
    i, count = 0, grown.state.n_varying if wanted and len(entries) else 0
    while i < count:
        start = stop = style.spans[style.varying[i], 0]
        while i < count and style.spans[style.varying[i], 0] == stop:
            i, stop = i + 1, style.spans[style.varying[i], 1]
        copy_entries(style, entries[start:stop], grown.moves, children, n_spread, out)
