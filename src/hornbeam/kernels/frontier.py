"""Grows the subtree of one workspace, in bounded steps that Python can resume."""

from typing import Any, NamedTuple

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, kernel
from hornbeam.kernels.division import left_goes_first, move_lists, move_rows
from hornbeam.kernels.examination import find_split
from hornbeam.kernels.lists import Lists, find_varying, held_by
from hornbeam.kernels.records import MAX_LEAVES, NONE, OPEN, Record
from hornbeam.kernels.routing import LevelTable
from hornbeam.kernels.subsets import Groups
from hornbeam.kernels.targets import TOTAL, Rows, focus, summarise, weigh
from hornbeam.kernels.verdicts import adopt, list_levels, open_search, start_child, stop_reason


class Grown(NamedTuple):
    """The nodes made so far. Siblings are adjacent."""

    state: Record
    nodes: Array
    summaries: Array
    levels: LevelTable
    waiting: Array
    """The nodes still to examine or divide: best first, a heap; depth first, a stack."""
    moves: Array


@helper
def _outranks(node: Record, rival: Record) -> bool:
    tied = node.priority == rival.priority
    return node.priority > rival.priority or (tied and node.path > rival.path)


@helper
def _push(nodes: Array, waiting: Array, state: Record, index: int, best_first: bool) -> None:
    at, state.n_waiting = state.n_waiting, state.n_waiting + 1
    while at and best_first:
        if not _outranks(nodes[index], nodes[waiting[(at - 1) >> 1]]):
            break
        waiting[at], at = waiting[(at - 1) >> 1], (at - 1) >> 1
    waiting[at] = index


@helper
def _close_up(nodes: Array, heap: Array, length: int) -> None:
    """Fill the place of a heap's first item from the one just past its new length."""
    at, last = 0, heap[length]
    while 2 * at + 1 < length:
        child = 2 * at + 1
        if child + 1 < length:
            child += _outranks(nodes[heap[child + 1]], nodes[heap[child]])
        if not _outranks(nodes[heap[child]], nodes[last]):
            break
        heap[at], at = heap[child], child
    heap[at] = last


@helper
def _take_in_hand(style: Any, lists: Lists, state: Record, node: Record, index: int) -> None:
    if state.in_hand != index:
        entries, state.in_hand = held_by(lists, node)[1], index
        state.n_varying = find_varying(
            lists.features, entries, node.n_rows, style.varying, style.spans
        )


@helper
def _examine(
    style: Any, measure: Any, rows: Rows, groups: Groups, lists: Lists, grown: Grown, index: int
) -> None:
    """Summarise a node, and give it a split or a reason to stop."""
    state, rules, search, node = grown.state, measure.rules, measure.search, grown.nodes[index]
    members = held_by(lists, node)[0]
    weigh(rules, rows, members, lists.weights)
    offset = summarise(measure, rows, members, lists.targets, grown.summaries[index])
    open_search(measure, node, rows.sums[TOTAL], offset)
    node.examined, node.n_branches = True, 2
    if not node.forced:
        node.stop = stop_reason(rules, search, node)
        if node.stop == OPEN and state.leaves_left == 0:
            node.stop = MAX_LEAVES
        if node.stop == OPEN or rules.every_feature:
            if node.n_entries and not search.focused:
                focus(measure, rows, members, lists.targets)
            _take_in_hand(style, lists, state, node, index)
            winner = find_split(style, measure, rows, groups, lists, grown, index)
            if node.stop == OPEN:
                adopt(rules, search, node, winner, style.splits)
        if node.stop != OPEN:
            state.finished_rows += search.n_rows
            return
        feature = lists.features[node.feature]
        state.n_listed = list_levels(node, feature, groups.chosen, grown.levels, state.n_listed)
    for i in range(node.level_start, node.level_start + node.n_listed):
        node.n_branches = max(node.n_branches, grown.levels.branch[i] + 1)


@helper
def _divide(style: Any, rules: Record, lists: Lists, grown: Grown, index: int) -> bool:
    """Give a node its children. False, with the state's needs set, if there is no room for them."""
    state, node = grown.state, grown.nodes[index]
    state.need_nodes = state.n_nodes + node.n_branches
    if state.need_nodes > len(grown.nodes):
        return False
    children = grown.nodes[state.n_nodes : state.need_nodes]
    for b in range(len(children)):
        start_child(children[b], node, b, lists.features[node.feature].direction)
    _take_in_hand(style, lists, state, node, index)
    n_spread = move_rows(style, rules, lists, grown, node, children)
    if n_spread == NONE:
        return False
    move_lists(style, rules, lists, grown, node, children, n_spread)
    node.first_child, state.n_nodes = state.n_nodes, state.need_nodes
    state.leaves_left -= node.n_branches - 1
    return True


@kernel
def advance(
    style: Any, measure: Any, rows: Rows, groups: Groups, lists: Lists, grown: Grown
) -> None:
    """Examine and divide waiting nodes until one of the state's reasons to pause."""
    state, nodes, waiting = grown.state, grown.nodes, grown.waiting
    best_first = measure.rules.best_first
    while state.n_waiting and state.work > 0:
        index, first_child = waiting[0 if best_first else state.n_waiting - 1], state.n_nodes
        node = nodes[index]
        state.work -= node.n_entries + state.work_per_row * node.n_rows + 100
        if not node.examined:
            state.need_listed = state.n_listed + len(groups.chosen.code)
            if state.need_listed > len(grown.levels.code):
                return
            _examine(style, measure, rows, groups, lists, grown, index)
            if node.stop == OPEN and not best_first:
                continue
        elif node.n_branches - 1 > state.leaves_left:
            node.stop = MAX_LEAVES
        elif node.priority < state.least_priority or not _divide(
            style, measure.rules, lists, grown, index
        ):
            return
        state.n_waiting -= 1
        if best_first:
            _close_up(nodes, waiting, state.n_waiting)
        if node.stop == OPEN and node.first_child == NONE:
            _push(nodes, waiting, state, index, best_first)
        flip = state.n_nodes > first_child and left_goes_first(style, nodes, first_child)
        for turn in range(first_child, state.n_nodes):
            child = 2 * first_child + 1 - turn if flip else turn
            nodes[child].priority = np.inf  # Best first, all are examined at once.
            if nodes[child].n_rows:
                _push(nodes, waiting, state, child, best_first)
