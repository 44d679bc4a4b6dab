"""Conditions in a tree that sends a blank down every branch."""

from collections.abc import Sequence
from dataclasses import replace

from hornbeam.tree.conditions import Condition, Interval, Levels


def whole(condition: Condition) -> Condition:
    """What sends all of a row down the branch, and not just the branch's share of it."""
    return replace(condition, missing=False)


def routed(branches: Sequence[Condition]) -> Condition:
    """What a row must meet for one of a split's branches to take all of it."""
    feature = branches[0].feature
    groups = [branch.codes for branch in branches if isinstance(branch, Levels)]
    return Levels(feature, frozenset().union(*groups)) if groups else Interval(feature)
