"""Carries out a node's split: hands its rows and sorted lists down to its children."""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import generic, helper
from hornbeam.kernels.lists import Lists, count_up_to, is_constant, next_list
from hornbeam.kernels.records import LOW_HALF, OPEN, Record
from hornbeam.kernels.routing import EVERY_BRANCH, LevelTable, branch_of
from hornbeam.kernels.sorting import value_at
from hornbeam.kernels.verdicts import size_limit, start_child


@generic
def spreads_blanks(style: Any) -> bool:
    return False


@helper
def route_rows(lists: Lists, node: Record, levels: LevelTable, missing: int, moves: Array) -> None:
    """Write each row's branch into `moves`."""
    entries = lists.entries[node.side, node.entry_start : node.entry_start + node.n_entries]
    listed, start, feature = entries[:0], 0, 0
    while start < len(entries) and feature <= node.feature:
        feature, stop = next_list(lists.features, entries, start, feature, node.n_rows)
        if feature == node.feature:
            listed = entries[start:stop]
        start = stop
    if len(listed) < node.n_rows:
        branch = branch_of(lists.features[node.feature].implicit, node, levels, missing)
        for i in range(node.n_rows):
            moves[i] = branch
    rest = listed
    while len(rest):  # A run at a time: one category, one side of the threshold, or the blanks.
        value = value_at(lists.values, rest[0])
        reach = np.inf if value > node.threshold else np.fmax(value, node.threshold)
        count = len(rest) if np.isnan(value) else count_up_to(rest, lists.values, reach)
        branch = branch_of(value, node, levels, missing)
        for i in range(count):
            moves[rest[i] & LOW_HALF] = branch
        rest = rest[count:]
    node.saw_missing = len(listed) and np.isnan(value_at(lists.values, listed[len(listed) - 1]))


@helper
def size_children(lists: Lists, node: Record, moves: Array, children: Array, weigh: bool) -> int:
    """Count what each child will hold, and number the rows within it. Counts the spread rows.

    Afterwards a move's high half is the branch, and its low half the row's new number.
    """
    members = lists.members[node.side, node.row_start : node.row_start + node.n_rows]
    for b in range(len(children)):
        start_child(children[b], node, b, lists.features[node.feature].direction)
    n_spread = spread_entries = 0
    for i in range(len(members)):
        branch, member = moves[i], members[i]
        if branch == EVERY_BRANCH:
            moves[i] = branch << 32 | n_spread
            n_spread, spread_entries = n_spread + 1, spread_entries + member.n_entries
        else:
            child = children[np.uint64(branch)]
            moves[i] = branch << 32 | child.n_rows
            child.n_rows += 1
            child.n_entries += member.n_entries
            if weigh:
                child.weight += lists.weights[member.row] * member.share
    for b in range(len(children)):
        if children[b].n_rows:
            children[b].n_rows += n_spread
            children[b].n_entries += spread_entries
    return n_spread


@helper
def move_members(lists: Lists, node: Record, moves: Array, children: Array, n_spread: int) -> None:
    members = lists.members[node.side, node.row_start : node.row_start + node.n_rows]
    out, known = lists.members[1 - node.side], 0.0
    for b in range(len(children)):
        known += children[b].weight
    for i in range(len(members)):
        branch, number = moves[i] >> 32, moves[i] & LOW_HALF
        if branch != EVERY_BRANCH:
            out[np.uint64(children[np.uint64(branch)].row_start + number)] = members[i]
            continue
        for b in range(len(children)):
            child = children[b]
            if child.n_rows:
                at = child.row_start + child.n_rows - n_spread + number
                out[at] = members[i]
                out[at].share = max(members[i].share * child.weight / known, 1e-100)


@helper
def renumbered(entry: int, move: int) -> int:
    return entry & ~LOW_HALF | move & LOW_HALF


@helper
def copy_to_two(entries: Array, moves: Array, children: Array, out: Array) -> None:
    first, second = children[0], children[1]
    left, right = (
        out[first.entry_start + first.n_entries :],
        out[second.entry_start + second.n_entries :],
    )
    # Each entry is written to both sides and kept by one, so no jump is mispredicted. That is safe
    # while both sides have an entry to come, so the last run to one side is copied by itself.
    n_mixed, n_right = len(entries), 0
    last = moves[entries[n_mixed - 1] & LOW_HALF] >> 32 if n_mixed else 0
    while n_mixed and moves[entries[n_mixed - 1] & LOW_HALF] >> 32 == last:
        n_mixed -= 1
    for i in range(n_mixed):
        move = moves[entries[i] & LOW_HALF]
        left[np.uint64(i - n_right)] = right[np.uint64(n_right)] = renumbered(entries[i], move)
        n_right += move >> 32
    tail, rest = right[n_right:] if last else left[n_mixed - n_right :], entries[n_mixed:]
    for i in range(len(rest)):
        tail[i] = renumbered(rest[i], moves[rest[i] & LOW_HALF])
    n_right += last * len(rest)
    first.n_entries += len(entries) - n_right
    second.n_entries += n_right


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
    node: Record,
    moves: Array,
    children: Array,
    n_spread: int,
) -> None:
    entries = lists.entries[node.side, node.entry_start : node.entry_start + node.n_entries]
    wanted = False
    for b in range(len(children)):
        wanted |= size_limit(rules, children[b].depth, children[b].n_rows) == OPEN
        children[b].n_entries = 0
    start = pending = feature = 0
    while wanted and start < len(entries):
        feature, stop = next_list(lists.features, entries, start, feature, node.n_rows)
        constant = is_constant(entries[start:stop], node.n_rows)
        if constant or stop == len(entries):
            varying = entries[pending : start if constant else stop]
            copy_entries(style, varying, moves, children, n_spread, lists.entries[1 - node.side])
            pending = stop
        start = stop
