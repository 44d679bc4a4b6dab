"""The records and constants that the growing kernels share. Numba passes a record by reference."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hornbeam.arrays import Array

Record = Any

GINI, ENTROPY, SQUARED_ERROR, POISSON, ABSOLUTE_ERROR = range(5)

# A statistics vector describes a set of rows, and adds up over sets: the row count, the weight,
# then the slots. A slot is a class's weight, or an output's weighted sum about its centre.
ROWS, WEIGHT, SLOTS = range(3)

# Why a node is a leaf.
OPEN, PURE, MAX_DEPTH, MIN_ROWS_SPLIT, MIN_ROWS_LEAF, MIN_WEIGHT_LEAF, MIN_CASES = range(7)
NO_SPLIT, MIN_GAIN, MAX_LEAVES = range(7, 10)

NONE = -1
UNDEFINED = -2
"""What scikit-learn puts in a leaf's feature and threshold."""
LOW_HALF = 0xFFFFFFFF


def record_type(**names_by_type: str) -> np.dtype[np.void]:
    fields = [(name, kind) for kind, names in names_by_type.items() for name in names.split()]
    return np.dtype(fields, align=True)


def record_maker(dtype: np.dtype[np.void], **fields: float) -> Callable[[], Array]:
    """Makes one-item arrays with these fields set, faster than NumPy copies a record."""
    model = np.zeros(1, dtype)
    for name, value in fields.items():
        model[name] = value
    stored = model.tobytes()
    return lambda: np.frombuffer(bytearray(stored), dtype)


# Fixed for one tree. `exact_sums`: whole weights, so that the order of addition does not matter.
# `unit_weights`: every row at every node weighs 1.
# `every_feature`: find each feature's best split, not just the winner.
RULES = record_type(
    f8="min_weight_leaf min_gain min_cases level_penalty",
    i8="criterion n_outputs max_classes max_depth min_rows_split min_rows_leaf max_features seed",
    b1="multiway by_ratio c45 best_first random_cuts exact_sums unit_weights every_feature",
)

# One feature, in the table's `column`. Its cells are `values[start:stop]`; rows that its list
# omits hold `implicit`. Among large nodes, `owner` says whose cells these are.
# `code_row`: where a tallied feature is among the codes.
# `all_above`: whether every listed value is above `implicit`.
# `averaged`: whether it counts towards C4.5's average gain.
FEATURE = record_type(
    f8="implicit",
    i8="column code_row owner start stop n_levels level_start bucket_start n_buckets direction",
    b1="complete has_blanks all_above averaged",
)

# The search at one node, and within it one feature.
#   n_rows, weight, signal, mean (of the signal), cost   of the rows being parted
#   loss         the node's weight times impurity
#   tolerance    gains closer than this are tied
#   plain_loss   with a numeric target, the loss if every weight were 1
#   single       one number per row decides the gain: two classes, or one numeric target
#   spread       then, gain <= (the signal's between-sides sum of squares) / spread
#   skew, counter_skew   what `discounted` needs; a skew of 0 where that ceiling is the gain
#   focused      whether the rows' signals were written along with the summary
#   counts_rows  whether every row adds 1 to its slots
#   fewest ... heaviest   what the left side may hold
#   least_gain   what a feature needed in order to compete
SEARCH = record_type(
    f8="n_rows weight signal mean cost loss tolerance plain_loss least_weight spread skew "
    "counter_skew centre fewest most lightest heaviest low high least_gain",
    i8="width direction missing_branch",
    b1="single focused counts_rows",
)

# A feature's best split. `information` is its intrinsic value times the node's weight, `penalty`
# what was taken off its gain, and `middle` the value that parts a monotone split's subtrees.
SPLIT = record_type(
    f8="gain threshold below above middle information penalty",
    i8="missing_branch n_listed",
    b1="found",
)

# A node. It holds `n_rows` rows and `n_entries` entries of its `side` of the workspace. `path` is a
# hash of the branches that lead to it, and `low` and `high` bound its value.
NODE = record_type(
    f8="weight impurity gain threshold below above middle low high priority",
    i8="path row_start entry_start n_entries n_rows level_start first_child",
    i4="n_listed n_branches feature missing_branch depth",
    i1="side stop",
    b1="examined saw_missing forced",
)

# A row at a node: its place in the workspace's table, the most entries that it can have there, and
# the fraction of it that reached the node.
MEMBER = record_type(f8="share", u4="row n_entries")

# The progress of one workspace. `work` and `leaves_left` are budgets; growth also pauses before a
# split under `least_priority`, or when an array is shorter than its `need`. `in_hand` is
# the node whose `n_varying` features were listed last.
STATE = record_type(
    f8="least_priority finished_rows",
    i8="work work_per_row leaves_left n_nodes n_waiting n_listed row_top entry_top "
    "need_nodes need_listed need_rows need_entries in_hand n_varying",
)
