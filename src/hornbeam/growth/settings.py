"""What to grow, and from what."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.tree.columns import Columns
from hornbeam.tree.structure import Tree

UNLIMITED = 2**31 - 1


@dataclass(frozen=True)
class Settings:
    """An estimator's parameters, validated, with fractions of the rows resolved to counts."""

    algorithm: str = "cart"
    """"cart", "id3" or "c45"."""
    criterion: str = "gini"
    """"gini", "entropy", "gain_ratio", "squared_error", "poisson" or "absolute_error"."""
    max_depth: int = UNLIMITED
    max_leaves: int = UNLIMITED
    min_rows_split: int = 2
    min_rows_leaf: int = 1
    min_weight_leaf: float = 0.0
    """In the units of the sample's weights."""
    min_gain: float = 0.0
    """The least weight times impurity that a split must remove, in the same units."""
    min_cases: float = 2.0
    """C4.5 only, in the same units."""
    max_features: int = UNLIMITED
    random_cuts: bool = False
    seed: int = 0
    monotone: tuple[int, ...] = ()
    """Per feature -1, 0 or 1: how the number, or the second class's share, must move."""
    level_penalty: float = 0.0
    """Taken off a category subset's gain for each level beyond two, in units of the gain that
    one degree of freedom wins by chance."""
    n_jobs: int | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    """A training table, encoded. Trees grown from one sample share its preparation."""

    columns: Columns
    targets: Array
    """(outputs, rows), C order: class positions as int32, or numbers as float64."""
    n_classes: tuple[int, ...] = ()
    """Per output; empty in regression."""
    weights: Floats | None = None
    """Finite float64, not negative. Rows of weight 0 take no part."""
    grower: Callable[[bool], Tree] | None = None
    """Where these are a few rows of a table on a cluster, what grows that table's tree: from all
    its rows if given True, and otherwise from all but these."""
    shares: Floats | None = None
    """Where blanks were spread above these rows, the fraction of each that has come this far."""
    prepared: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def n_rows(self) -> int:
        return self.columns.n_rows

    def weights_of(self, rows: Ints) -> Floats:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows]
