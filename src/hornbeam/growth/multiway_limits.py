"""ID3 and C4.5 can outgrow their table: by branches that no row takes, and by copies of blanks."""

from hornbeam.errors import HornbeamError
from hornbeam.growth.plan import Plan
from hornbeam.kernels.records import Record

MOST_EXTRA_NODES = 2**21
MOST_EXTRA_CELLS = 2**28


def check_room(plan: Plan, state: Record) -> None:
    """Refuse a workspace that needs far more than a binary tree on the same table ever could."""
    if state["need_nodes"] > 2 * plan.n_rows + MOST_EXTRA_NODES:
        fault = f"has over {MOST_EXTRA_NODES:,} branches"
    elif state["need_entries"] > plan.n_rows * plan.n_features + MOST_EXTRA_CELLS:
        fault = f"would copy over {MOST_EXTRA_CELLS:,} cells from rows with blanks"
    else:
        return
    raise HornbeamError(
        f"With a branch for each category, this tree {fault}. Group or leave out the columns with "
        f"most categories (one has {max(plan.n_levels):,}), raise min_samples_leaf, or use CART."
    )
