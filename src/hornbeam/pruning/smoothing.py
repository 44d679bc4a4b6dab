"""Shrinks what each node predicts toward what its parent does. Counts are left as they are."""

from dataclasses import replace

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.kernels.pruning import shrink
from hornbeam.tree.structure import Tree


def smoothed(tree: Tree, strength: float, above: Floats | None = None) -> Tree:
    """Each value becomes (rows · its own + strength · its parent's) / (rows + strength).

    `above` is the value of the root's parent, for a subtree that is about to be grafted.
    """
    return replace(tree, value=smoothed_values(tree, strength, above)) if strength else tree


def smoothed_values(tree: Tree, strength: float, above: Floats | None = None) -> Floats:
    if not strength:
        return tree.value
    pull, value = strength / (tree.rows + strength), tree.value.copy()
    if above is not None:
        value[0] += pull[0] * (above - value[0])
    shrink(tree.parent.astype(np.int64), pull, value.reshape(len(value), -1))
    return value
