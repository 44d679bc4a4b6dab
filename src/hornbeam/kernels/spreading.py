"""Carries out a split of ID3 or C4.5: any number of branches, and a blank's row goes down all."""

from typing import Any

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, variant
from hornbeam.kernels.division import (
    copy_entries,
    copy_to_two,
    left_goes_first,
    move_of,
    move_rows,
    route_rows,
)
from hornbeam.kernels.lists import Lists, held_by
from hornbeam.kernels.multiway import Multiway
from hornbeam.kernels.records import LOW_HALF, NONE, Record
from hornbeam.kernels.routing import EVERY_BRANCH

__all__ = ["Multiway"]


@helper
def _branch_in(move: int) -> int:
    return move << 32 >> 32


@helper
def _size_children(members: Array, weights: Array, moves: Array, children: Array) -> int:
    """Count what each child will hold, and number the rows within it. Counts the spread rows."""
    n_spread = spread_entries = 0
    for i in range(len(members)):
        branch, member = moves[i], members[i]
        if branch == EVERY_BRANCH:
            moves[i] = move_of(branch, i, n_spread)
            n_spread, spread_entries = n_spread + 1, spread_entries + member.n_entries
        else:
            child = children[np.uint64(branch)]
            moves[i] = move_of(branch, i, child.n_rows)
            child.n_rows += 1
            child.n_entries += member.n_entries
            child.weight += weights[member.row] * member.share
    for b in range(len(children)):
        if children[b].n_rows:
            children[b].n_rows += n_spread
            children[b].n_entries += spread_entries
    return n_spread


@helper
def _place(rules: Record, state: Record, node: Record, children: Array, n_spread: int) -> None:
    """Give the children their spans, and note the room needed."""
    # Spread rows outgrow the span. Depth first, nothing lies beyond it; best first, something may.
    beyond = n_spread and rules.best_first
    row, entry = (state.row_top, state.entry_top) if beyond else (node.row_start, node.entry_start)
    for b in range(len(children)):
        child = children[b]
        child.row_start, child.entry_start = row, entry
        row, entry = row + child.n_rows, entry + child.n_entries
    state.need_rows, state.need_entries = row, entry


@helper
def _copy_members(members: Array, moves: Array, children: Array, n_spread: int, out: Array) -> None:
    known = 0.0
    for b in range(len(children)):
        known += children[b].weight
    for i in range(len(members)):
        branch, number = _branch_in(moves[i]), i + (moves[i] >> 32)
        if branch != EVERY_BRANCH:
            out[np.uint64(children[np.uint64(branch)].row_start + number)] = members[i]
            continue
        for b in range(len(children)):
            child = children[b]
            if child.n_rows:
                at = child.row_start + child.n_rows - n_spread + number
                out[at] = members[i]
                out[at].share = max(members[i].share * child.weight / known, 1e-100)


@variant(move_rows, Multiway)
def _spread_rows(
    style: Any, rules: Record, lists: Lists, grown: Any, node: Record, children: Array
) -> int:
    state, members = grown.state, held_by(lists, node)[0]
    route_rows(style, lists, node, grown.levels, EVERY_BRANCH, grown.moves)
    n_spread = _size_children(members, lists.weights, grown.moves, children)
    _place(rules, state, node, children, n_spread)
    if state.need_rows > lists.members.shape[1] or state.need_entries > lists.entries.shape[1]:
        return NONE
    _copy_members(members, grown.moves, children, n_spread, lists.members[1 - node.side])
    state.row_top = max(state.row_top, state.need_rows)
    state.entry_top = max(state.entry_top, state.need_entries)
    if node.missing_branch == NONE:  # For a walk that must take one branch: the heaviest.
        node.missing_branch = 0
        for b in range(len(children)):
            if children[b].weight > children[node.missing_branch].weight:
                node.missing_branch = b
    return n_spread


@variant(left_goes_first, Multiway)
def _last_child_first(style: Any, nodes: Array, left: int) -> bool:
    return False  # Only the last has room to outgrow its span.


@variant(copy_entries, Multiway)
def _copy_to_many(
    style: Any, entries: Array, moves: Array, children: Array, n_spread: int, out: Array
) -> None:
    if len(children) == 2 and n_spread == 0:
        copy_to_two(entries, moves, children, out)
        return
    for i in range(len(entries)):
        move = moves[entries[i] & LOW_HALF]
        branch = _branch_in(move)
        for b in range(max(branch, 0), branch + 1 if branch >= 0 else len(children)):
            child = children[b]
            if child.n_rows:
                # Rows that go everywhere are the last `n_spread` of each child.
                shift = child.n_rows - n_spread if branch < 0 else 0
                out[child.entry_start + child.n_entries] = entries[i] + (move >> 32) + shift
                child.n_entries += 1
