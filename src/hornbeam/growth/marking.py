"""Finds the few cells that matter in columns that mostly hold one value, such as zero."""

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.kernels.cells import Cells
from hornbeam.kernels.gathering import BLOCK, Marks, find_usual, mark_unusual
from hornbeam.threads import Team
from hornbeam.tree.columns import spaced_rows

_NO_WORDS = np.empty((0, 0), np.int64)


def usual_values(cells: Cells, rows: Ints) -> tuple[Floats, Floats]:
    """By a sample of these rows, each feature's usual value and its share; else NaN and 0."""
    usual, shares = np.empty((2, len(cells.offsets)))
    find_usual(cells, rows[spaced_rows(len(rows), 64)], usual, shares)
    return usual, shares


def no_marks(n_features: int) -> Marks:
    return Marks(np.full(n_features, np.nan), _NO_WORDS)


def marked(cells: Cells, rows: Ints, team: Team) -> Marks:
    usual, shares = usual_values(cells, rows)
    if shares @ shares < 0.035 * len(shares):  # Marking would cost more than it saves.
        return no_marks(len(usual))
    words = np.empty((-(-len(rows) // BLOCK), len(usual)), np.int64)
    team.map(
        lambda part: mark_unusual(cells, rows[part.start * BLOCK :], usual, words[part]),
        team.even_shares(len(words), BLOCK * len(usual) // 3),
    )
    return Marks(usual, words)
