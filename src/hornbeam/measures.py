"""The textbook's measures of a set of labels, and of splitting them by one column. In bits.

A column gets a branch for each value, unless it holds dates or numbers with fractions: those are
cut in two where the gain is greatest. `categorical=True` or `False` overrides that. Blanks count
as in C4.5: the figures are those of the other rows, the gain is scaled by those rows' share, and
the intrinsic value takes the blanks as one more branch.
"""

from typing import Any

import numpy as np
import pandas as pd

from hornbeam.arrays import Floats, Ints
from hornbeam.data.encoding import learn_columns
from hornbeam.data.weights import row_weights
from hornbeam.errors import HornbeamError
from hornbeam.explain.partitions import Partition
from hornbeam.growth.grow import grow
from hornbeam.growth.settings import Sample, Settings

__all__ = [
    "conditional_entropy",
    "entropy",
    "gain_ratio",
    "gini",
    "gini_index",
    "information_gain",
    "intrinsic_value",
]


def entropy(y: Any, *, sample_weight: Any = None) -> float:
    """H(D) = −Σ p_k log2 p_k, over the shares of the classes."""
    return _unsplit(y, sample_weight).before("entropy")


def gini(y: Any, *, sample_weight: Any = None) -> float:
    """1 − Σ p_k², over the shares of the classes."""
    return _unsplit(y, sample_weight).before("gini")


def conditional_entropy(
    column: Any, y: Any, *, sample_weight: Any = None, categorical: bool | None = None
) -> float:
    """H(D|A): the branches' entropies, averaged by size."""
    return _split(column, y, sample_weight, categorical).after("entropy")


def information_gain(
    column: Any, y: Any, *, sample_weight: Any = None, categorical: bool | None = None
) -> float:
    """H(D) − H(D|A)."""
    return _split(column, y, sample_weight, categorical).gain


def intrinsic_value(
    column: Any, y: Any, *, sample_weight: Any = None, categorical: bool | None = None
) -> float:
    """The entropy of the branches' sizes, also called split information."""
    return _split(column, y, sample_weight, categorical).intrinsic_value


def gain_ratio(
    column: Any, y: Any, *, sample_weight: Any = None, categorical: bool | None = None
) -> float:
    """Gain over intrinsic value; 0 for a column with one value."""
    parts = _split(column, y, sample_weight, categorical)
    return parts.gain_ratio if parts.intrinsic_value else 0.0


def gini_index(
    column: Any, y: Any, *, sample_weight: Any = None, categorical: bool | None = None
) -> float:
    """The branches' Gini values, averaged by size. A cut is the one that makes it least."""
    return _split(column, y, sample_weight, categorical, "gini").after("gini")


def _series(values: Any, name: str) -> pd.Series:
    if np.ndim(values) != 1 or not len(values):
        raise HornbeamError(f"{name} must be one column of values, with at least one row.")
    return pd.Series(values if isinstance(values, pd.Series | np.ndarray) else list(values))


def _labels(y: Any, sample_weight: Any) -> tuple[Ints, Floats]:
    labels = pd.factorize(_series(y, "y"))[0].astype(np.int32)
    for row in np.flatnonzero(labels < 0)[:1]:
        raise HornbeamError(f"y is blank in row {row} (counting from 0). Leave such rows out.")
    weights = row_weights(sample_weight, None, (), labels[None])
    return labels, np.ones(len(labels)) if weights is None else weights


def _unsplit(y: Any, sample_weight: Any) -> Partition:
    labels, weights = _labels(y, sample_weight)
    return _by_branch(np.zeros_like(labels), labels, weights)


def _by_branch(branch: Ints, labels: Ints, weights: Floats) -> Partition:
    """A negative branch marks a blank."""
    known = branch >= 0
    if not weights[known].any():
        raise HornbeamError("The column is blank in every row that has weight.")
    counts = np.zeros((branch.max() + 1, 1, labels.max() + 1))
    np.add.at(counts[:, 0], (branch[known], labels[known]), weights[known])
    return Partition(counts.sum(axis=(1, 2)), counts, float(weights[~known].sum()))


def _split(
    column: Any, y: Any, sample_weight: Any, categorical: bool | None, criterion: str = "entropy"
) -> Partition:
    values, (labels, weights) = _series(column, "column"), _labels(y, sample_weight)
    if len(values) != len(labels):
        raise HornbeamError(f"column has {len(values):,} rows, and y has {len(labels):,}.")
    if categorical is None:
        fractions = values.dtype.kind == "f" and (values.dropna() % 1 != 0).any()
        categorical = not fractions and values.dtype.kind != "M"
    branch = pd.factorize(values)[0]
    rows = np.flatnonzero((branch >= 0) & (weights > 0))
    if not categorical and len(rows):
        columns, _ = learn_columns(values.to_frame("column"), None)
        sample = Sample(columns, labels[None], (labels.max() + 1,), weights)
        stump = grow(sample, Settings(criterion=criterion, max_depth=1), rows)
        return Partition.of(stump, float(weights[branch < 0].sum()))
    return _by_branch(branch, labels, weights)
