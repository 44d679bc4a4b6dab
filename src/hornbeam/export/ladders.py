"""A tree as nested lists of tests, of which the first to pass decides.

Each split's deepest branch needs no test and no nesting: it carries on its parent's list. So a
chain of any depth is one flat list, and no tree nests deeper than log2 of its leaves.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from hornbeam.arrays import Array
from hornbeam.tree.conditions import Condition
from hornbeam.tree.structure import Tree


@dataclass
class Ladder:
    """Tests in order, and the answer if none passes."""

    leaf: int
    """A leaf whose answer is that of the rows that pass no test."""
    rungs: deque[tuple[tuple[int, ...], Ladder]] = field(default_factory=deque)
    """The nodes whose conditions must all hold, and what follows if they do."""
    nesting: int = 0


def ladder_of(
    tree: Tree, conditions: Mapping[int, Condition], by_node: Array, deepest: int = 64
) -> Ladder:
    """The tests that find a row's item of `by_node`, nested no more than `deepest` times."""
    answers = by_node.tolist()
    built: dict[int, Ladder] = {}
    for node in reversed(range(tree.node_count)):
        branches = {child: built.pop(child) for child in tree.children(node).tolist()}
        if not branches:
            built[node] = Ladder(node)
            continue
        # Among equals, the branch that takes blanks has the longest test, so it goes untested.
        last = max(branches, key=lambda child: (branches[child].nesting, conditions[child].missing))
        ladder = built[node] = branches.pop(last)
        constant = not ladder.rungs
        for child, branch in reversed(branches.items()):
            if branch.rungs or not constant or answers[branch.leaf] != answers[ladder.leaf]:
                _put_first(ladder, child, branch, deepest)
    return built[0]


def _put_first(ladder: Ladder, child: int, branch: Ladder, deepest: int) -> None:
    if branch.nesting < deepest:
        ladder.rungs.appendleft(((child,), branch))
        ladder.nesting = max(ladder.nesting, branch.nesting + 1)
    else:
        # No level is left for the branch, so each of its tests repeats the one that leads to it.
        ladder.rungs.appendleft(((child,), Ladder(branch.leaf)))
        ladder.rungs.extendleft(((child, *path), then) for path, then in reversed(branch.rungs))
        ladder.nesting = deepest
