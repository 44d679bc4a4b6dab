"""The two passes over a tree's nodes that pruning cannot vectorise."""

from hornbeam.arrays import Array
from hornbeam.kernels.compiler import helper, kernel
from hornbeam.kernels.records import NONE

LEFT, RIGHT, BELOW, OWNER = range(4)


@helper
def _meld(alpha: Array, links: Array, one: int, other: int) -> int:
    """Join two skew heaps, largest α on top. Gives the new top."""
    top = tail = NONE
    while one != NONE or other != NONE:
        if one == NONE or (other != NONE and alpha[other] > alpha[one]):
            one, other = other, one
        if tail == NONE:
            top = one
        else:
            links[tail, LEFT] = one
        if other == NONE:
            break
        tail, one = one, links[one, RIGHT]
        links[tail, RIGHT] = links[tail, LEFT]
    return top


@kernel
def weakest_links(parent: Array, saving: Array, extra: Array, links: Array, alpha: Array) -> None:
    """Each split's α: the risk that its block saves per extra leaf. `links` starts as NONE.

    A block that saves more per leaf than the split above it can only be kept with that split, so
    it joins that split's block. The other blocks under a split wait in a heap.
    """
    for node in range(len(parent) - 1, -1, -1):
        if extra[node]:
            top = links[node, BELOW]
            while top != NONE and alpha[top] * extra[node] > saving[node]:
                saving[node] += saving[top]
                extra[node] += extra[top]
                links[top, OWNER] = node
                top = _meld(alpha, links, links[top, LEFT], links[top, RIGHT])
            alpha[node], links[node, LEFT] = saving[node] / extra[node], top
            if node:
                links[parent[node], BELOW] = _meld(alpha, links, links[parent[node], BELOW], node)
    for node in range(len(parent)):
        if links[node, OWNER] != NONE:
            alpha[node] = alpha[links[node, OWNER]]


@kernel
def shrink(parent: Array, pull: Array, value: Array) -> None:
    """Move each row of `value`, from the root down, by its share `pull` toward its parent's."""
    for node in range(1, len(parent)):
        for k in range(value.shape[1]):
            value[node, k] += pull[node] * (value[parent[node], k] - value[node, k])
