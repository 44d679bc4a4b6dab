"""A fitted tree in words and tables."""

from typing import TYPE_CHECKING, Any

from hornbeam.data.cells import is_pandas
from hornbeam.data.encoding import unseen_categories
from hornbeam.estimators.fitted import FittedTree
from hornbeam.growth.settings import Sample
from hornbeam.view.text import to_text

if TYPE_CHECKING:
    import pandas as pd

    from hornbeam.explain.split_table import SplitTables


class Explaining(FittedTree):
    """`lang="zh"` puts our own words in Chinese."""

    def to_text(
        self, max_depth: int | None = None, max_lines: int | None = None, lang: str = "en"
    ) -> str:
        """The tree, a line per node. Either limit shows only its top."""
        return to_text(self.model_, max_depth, max_lines, lang)

    def rules(self, lang: str = "en") -> "pd.DataFrame":
        """A row per leaf: its conditions merged per column, its answer and its training figures."""
        from hornbeam.explain.rules import rules

        return rules(self.model_, lang)

    def explain(self, X: Any, lang: str = "en") -> "pd.DataFrame":
        """A row per row of `X`: its leaf, its prediction, the reasons, and `flip`.

        `flip` is the smallest change that alters the decision: a dict from column to new value.
        """
        from hornbeam.explain.reasons import reasons

        table = reasons(
            self.model_, self._columns(X), unseen_categories(X, self.model_.schema), lang
        )
        return table.set_axis(X.index) if is_pandas(X, "DataFrame") else table

    def check(
        self, X: Any, y: Any = None, sample_weight: Any = None, lang: str = "en"
    ) -> "pd.DataFrame":
        """A row per leaf: its share and rate in training and on these rows, and `drifted`.

        Without `y`, only the shares are compared. `attrs["psi"]` is the population stability index.
        """
        from hornbeam.explain.drift import drift

        if y is None:
            return drift(self.model_, self._columns(X), lang=lang)
        judged = self._knowing(y)
        sample = judged._sample(X, y, sample_weight)
        return drift(judged.model_, sample.columns, sample.targets, sample.weights, lang)

    def split_table(
        self, X: Any, y: Any, node: int = 0, sample_weight: Any = None, lang: str = "en"
    ) -> "pd.DataFrame":
        """A row per column: its best split at this node, the textbook's figures, and who won.

        `score` is what the learner compared, after any correction. `attrs["verdict"]` says why
        the split won or the node is a leaf, and `attrs["stop"]` names the rule that ended a leaf.
        A model keeps no rows, so this takes the training table, and its weights, again.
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
