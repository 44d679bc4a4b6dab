"""The arithmetic behind a fitted tree's splits."""

from typing import TYPE_CHECKING, Any

from hornbeam.estimators.fitted import FittedTree
from hornbeam.growth.settings import Sample

if TYPE_CHECKING:
    import pandas as pd

    from hornbeam.explain.split_table import SplitTables


class Arithmetic(FittedTree):
    """A model keeps no rows, so these take the training table, and its weights, again."""

    def split_table(
        self, X: Any, y: Any, node: int = 0, sample_weight: Any = None, lang: str = "en"
    ) -> "pd.DataFrame":
        """A row per column: its best split at this node, the textbook's figures, and who won.

        `score` is what the learner compared, after any correction. `attrs["verdict"]` says why
        the split won or the node is a leaf, and `attrs["stop"]` names the rule that ended a leaf.
        """
        return self._split_tables(self._sample(X, y, sample_weight), lang).at(node).frame

    def split_sums(
        self, X: Any, y: Any, node: int = 0, sample_weight: Any = None, lang: str = "en"
    ) -> str:
        """The sums behind `split_table`, written out with the numbers filled in."""
        from hornbeam.explain.worked_sums import worked_sums

        return worked_sums(self._split_tables(self._sample(X, y, sample_weight), lang).at(node))

    def _split_tables(self, sample: Sample, lang: str = "en") -> "SplitTables":
        from hornbeam.explain.split_table import SplitTables

        return SplitTables(self.model_, sample, self._recipe(sample), lang)
