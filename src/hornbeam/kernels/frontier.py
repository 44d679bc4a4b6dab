"""Grows the subtree of one workspace, in bounded steps that Python can resume."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, kernel
from hornbeam.kernels.division import (
    move_lists,
    move_members,
    route_rows,
    size_children,
    spreads_blanks,
)
from hornbeam.kernels.examination import find_split
from hornbeam.kernels.lists import Lists
from hornbeam.kernels.records import MAX_LEAVES, NONE, OPEN, Record
from hornbeam.kernels.routing import EVERY_BRANCH, LevelTable
from hornbeam.kernels.subsets import Groups
from hornbeam.kernels.targets import TOTAL, Rows, focus, summarise, weigh
from hornbeam.kernels.verdicts import adopt, default_branch, list_levels, open_search, stop_reason


class Grown(NamedTuple):
    """The nodes made so far. Siblings are adjacent."""

    state: Record
    nodes: Array
    summaries: Array
    levels: LevelTable
    waiting: Array
    """A heap of the nodes still to examine or divide."""
    moves: Array


@helper
def _outranks(node: Record, priority: float, path: int) -> bool:
    return node.priority > priority or (node.priority == priority and node.path > path)


@helper
def _push(nodes: Array, heap: Array, state: Record, index: int) -> None:
    at, state.n_waiting = state.n_waiting, state.n_waiting + 1
    while at:
        above = nodes[heap[(at - 1) >> 1]]
        if not _outranks(nodes[index], above.priority, above.path):
            break
        heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
    heap[at] = index


@helper
def _pop(nodes: Array, heap: Array, state: Record) -> None:
    state.n_waiting -= 1
    at, last = 0, heap[state.n_waiting]
    while 2 * at + 1 < state.n_waiting:
        child, first = 2 * at + 1, nodes[heap[2 * at + 1]]
        if child + 1 < state.n_waiting:
            child += _outranks(nodes[heap[child + 1]], first.priority, first.path)
        if not _outranks(nodes[heap[child]], nodes[last].priority, nodes[last].path):
            break
        heap[at], at = heap[child], child
    heap[at] = last


@helper
def _place(rules: Record, state: Record, node: Record, children: Array, n_spread: int) -> None:
    """Lay the children over their parent's span, on the other side, and note the room needed."""
    # Spread rows outgrow the span. Depth first, nothing lies beyond it; best first, something may.
    beyond = n_spread and rules.best_first
    row, entry = (state.row_top, state.entry_top) if beyond else (node.row_start, node.entry_start)
    for b in range(len(children)):
        child = children[b]
        child.side, child.row_start, child.entry_start = 1 - node.side, row, entry
        row, entry = row + child.n_rows, entry + child.n_entries
    state.need_rows, state.need_entries = row, entry


@helper
def _branch_for_blanks(children: Array, spreads: bool) -> int:
    """Where blanks go if training did not say: with most rows, or if spread, most weight."""
    if not spreads:
        return default_branch(children[0].n_rows, children[1].n_rows)
    heaviest = 0
    for b in range(len(children)):
        heaviest = b if children[b].weight > children[heaviest].weight else heaviest
    return heaviest


@kernel
def advance(
    style: Any, measure: Any, rows: Rows, groups: Groups, lists: Lists, grown: Grown
) -> None:
    """Examine and divide waiting nodes until one of the state's reasons to pause."""
    state, rules, search = grown.state, measure.rules, measure.search
    nodes, heap, levels, moves = grown.nodes, grown.waiting, grown.levels, grown.moves
    spreads = spreads_blanks(style)
    while state.n_waiting and state.work > 0:
        index = heap[0]
        node = nodes[index]
        state.work -= node.n_entries + 4 * node.n_rows + 100
        if not node.examined:
            state.need_listed = state.n_listed + len(groups.chosen.code)
            if state.need_listed > len(levels.code):
                return
            _pop(nodes, heap, state)
            members = lists.members[node.side, node.row_start : node.row_start + node.n_rows]
            weigh(rows, members, lists.weights)
            offset = summarise(measure, rows, members, lists.targets, grown.summaries[index])
            open_search(measure, node, rows.sums[TOTAL], offset)
            node.examined = True
            if not node.forced:
                node.stop = stop_reason(rules, search, node)
                if node.stop == OPEN and state.leaves_left == 0:
                    node.stop = MAX_LEAVES
                if node.stop == OPEN or rules.every_feature:
                    focus(measure, rows, members, lists.targets)
                    winner = find_split(style, measure, rows, groups, lists, node, members)
                    if node.stop == OPEN:
                        adopt(rules, search, node, winner, style.splits)
                if node.stop != OPEN:
                    state.finished_rows += search.n_rows
                    continue
                feature = lists.features[node.feature]
                state.n_listed = list_levels(node, feature, groups.chosen, levels, state.n_listed)
            node.n_branches = 2
            for i in range(node.level_start, node.level_start + node.n_listed):
                node.n_branches = max(node.n_branches, levels.branch[i] + 1)
            if not rules.best_first:
                node.priority = index
            _push(nodes, heap, state, index)
        elif node.n_branches - 1 > state.leaves_left:
            node.stop = MAX_LEAVES
            _pop(nodes, heap, state)
        else:
            state.need_nodes = state.n_nodes + node.n_branches
            if state.need_nodes > len(nodes):
                return
            if not _outranks(node, state.rival_priority, state.rival_path):
                return
            children = nodes[state.n_nodes : state.need_nodes]
            missing = EVERY_BRANCH if spreads else max(node.missing_branch, 0)
            route_rows(lists, node, levels, missing, moves)
            n_spread = size_children(lists, node, moves, children, spreads)
            _place(rules, state, node, children, n_spread)
            if state.need_rows > lists.members.shape[1]:
                return
            if state.need_entries > lists.entries.shape[1]:
                return
            _pop(nodes, heap, state)
            move_members(lists, node, moves, children, n_spread)
            move_lists(style, rules, lists, node, moves, children, n_spread)
            if node.missing_branch == NONE:
                node.missing_branch = _branch_for_blanks(children, spreads)
            node.first_child, state.n_nodes = state.n_nodes, state.need_nodes
            state.row_top = max(state.row_top, state.need_rows)
            state.entry_top = max(state.entry_top, state.need_entries)
            state.leaves_left -= node.n_branches - 1
            for child in range(node.first_child, state.n_nodes):
                if nodes[child].n_rows:
                    # Depth first, the newest node goes next. Best first, all are examined at once.
                    nodes[child].priority = np.inf if rules.best_first else child
                    _push(nodes, heap, state, child)


@kernel
def join_lists(features: Array, values: Array, entries: Array, members: Array, omit: bool) -> int:
    """Close up the sorted lists into the root's entries, and count each row's.

    With `omit`, a numeric list drops the value that most of its rows hold. Gives the length.
    """
    n_rows, length, n_complete = len(members), 0, 0
    for i in range(n_rows):
        members[i].row, members[i].share, members[i].n_entries = i, 1.0, 0
    for j in range(len(features)):
        feature = features[j]
        listed, common = entries[feature.start : feature.stop], NONE
        feature.complete = len(listed) == n_rows
        feature.has_blanks = len(listed) and np.isnan(values[listed[len(listed) - 1] >> 32])
        if omit and feature.complete and not feature.n_levels:
            middle = listed[n_rows // 2] >> 32
            for low in (0, n_rows // 6, n_rows // 3):
                spans = listed[low] >> 32 == middle == listed[low + (2 * n_rows - 1) // 3] >> 32
                if spans and not np.isnan(values[middle]):
                    common, feature.implicit, feature.complete = middle, values[middle], False
        if feature.complete and length == feature.start:
            length += n_rows
        else:
            for i in range(len(listed)):
                if listed[i] >> 32 != common:
                    entries[length], length = listed[i], length + 1
                    members[listed[i] & 0xFFFFFFFF].n_entries += not feature.complete
        n_complete += feature.complete
    for i in range(n_rows):
        members[i].n_entries += n_complete
    return length
