"""Shrinks what each node predicts toward what its parent does. Counts are left as they are."""

from dataclasses import replace

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.tree.structure import Tree


def smoothed(tree: Tree, strength: float, above: Floats | None = None) -> Tree:
    """Each value becomes (rows · its own + strength · its parent's) / (rows + strength).

    `above` is the value of the root's parent, for a subtree that is about to be grafted.
    """
    if not strength:
        return tree
    pull = strength / (tree.rows + strength)
    value = tree.value * (1 - pull)[:, None, None]
    value[0] = tree.value[0] if above is None else value[0] + pull[0] * above
    # The answer is value[i] + pull[i] · that of ancestor[i]. Each round looks twice as high.
    ancestor = tree.parent.copy()
    while (below := np.flatnonzero(ancestor >= 0)).size:
        up = ancestor[below]
        value[below] += pull[below, None, None] * value[up]
        pull[below] *= pull[up]
        ancestor[below] = ancestor[up]
    return replace(tree, value=value)
