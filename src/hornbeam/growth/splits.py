"""One split, as Python sees it: found by a search, or chosen by the user."""

import math
from dataclasses import dataclass

import numpy as np

from hornbeam.arrays import Array
from hornbeam.kernels.records import NONE
from hornbeam.kernels.routing import LevelTable


@dataclass(frozen=True)
class Split:
    """The fields mean what they do in `Tree`. Every branch of a binary split must get a row."""

    feature: int
    threshold: float = math.nan
    gap: tuple[float, float] = (math.nan, math.nan)
    missing_branch: int = NONE
    """NONE where the node has no blanks, or spreads them: the larger branch is then the default."""
    level_code: tuple[int, ...] = ()
    level_branch: tuple[int, ...] = ()

    def impose(self, root: Array, levels: LevelTable) -> None:
        """Make this the split of a root that is not yet examined, first in its level table."""
        n_listed = len(self.level_code)
        root["forced"], root["feature"], root["threshold"] = True, self.feature, self.threshold
        root["below"], root["above"] = self.gap
        root["missing_branch"], root["n_listed"] = self.missing_branch, n_listed
        root["priority"] = np.inf
        levels.code[:n_listed], levels.branch[:n_listed] = self.level_code, self.level_branch
