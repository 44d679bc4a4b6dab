"""`plot`, `to_dot` and `report`. Each imports what it draws with, so that fitting never does."""

from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hornbeam.atomic import PathLike, replacing
from hornbeam.data.cells import is_pandas
from hornbeam.errors import HornbeamError
from hornbeam.estimators.fitted import FittedTree
from hornbeam.growth.settings import UNLIMITED
from hornbeam.language import checked_language
from hornbeam.tree import routing

if TYPE_CHECKING:
    from hornbeam.explain.holdout import HeldOut
    from hornbeam.view.picture.output import Picture


class Viewing(FittedTree):
    """Pictures and the report."""

    def plot(
        self,
        path: PathLike | None = None,
        *,
        node: int = 0,
        max_depth: int | None = None,
        max_leaves: int | str | None = "auto",
        highlight: Any = None,
        impurity: bool = False,
        histograms: tuple[Any, ...] | None = None,
        direction: str = "auto",
        title: str | None = None,
        lang: str = "en",
    ) -> "Picture":
        """The picture of the tree, written to `path` as SVG, PNG or PDF if one is given.

        `node` shows that subtree alone. A large tree folds to fit `max_depth` and `max_leaves`;
        `max_leaves=None` draws all of it. `highlight` is one row, whose path stands out.
        `histograms=(X, y)` draws those rows in each split. The tree grows "down" or to the "right".
        """
        from hornbeam.explain.captions import Detail
        from hornbeam.view.picture import folding
        from hornbeam.view.picture.cards import Cards, Style
        from hornbeam.view.picture.composition import compose
        from hornbeam.view.picture.output import Picture

        root = self.tree_.checked_node(node)
        depth = checked_limit(max_depth, "max_depth", 0)
        if max_leaves == "auto" and max_depth is None:
            ends, depth = folding.readable_limits(self.tree_, root)
        else:
            ends = checked_limit(None if max_leaves == "auto" else max_leaves, "max_leaves", 1)
        if histograms is not None and not (isinstance(histograms, tuple) and len(histograms) > 1):
            raise HornbeamError("A histogram needs rows to count. Pass histograms=(X, y).")
        sample = self._sample(*histograms) if histograms else None
        cards = Cards(self.model_, Style(lang, Detail(impurity=impurity), histograms=sample))
        lit = set() if highlight is None else self._nodes_passed(highlight)
        shown = folding.unfolded(self.tree_, root, ends, depth, keep=lit)
        picture = Picture(compose(cards, shown, lit & set(shown), direction, title))
        if path is not None:
            picture.save(path)
        return picture

    def _nodes_passed(self, row: Any) -> set[int]:
        if isinstance(row, Mapping) or is_pandas(row, "Series"):
            row = [dict(row)]
        elif np.isscalar(row):
            raise HornbeamError(f"highlight is {row!r}. Pass one row's values, such as X.iloc[0].")
        elif len(np.shape(row)) == 1:
            row = [list(row)]
        columns = self._columns(row)
        if columns.n_rows != 1:
            raise HornbeamError(f"highlight has {columns.n_rows:,} rows. Pass one row.")
        leaves = routing.reach(self.tree_, columns)[1]
        return {node for leaf in leaves.tolist() for node in self.tree_.path(leaf)}

    def report(
        self,
        X: Any,
        y: Any,
        path: PathLike,
        *,
        sample_weight: Any = None,
        evaluation: "HeldOut | None" = None,
        ignored: Mapping[str, str] | None = None,
        title: str | None = None,
        lang: str = "en",
    ) -> None:
        """Write one offline HTML page: the verdict, the tree, its rules, charts and notes.

        Given the training table, the verdict comes from fitting again on parts of it. Given other
        rows, it comes from this tree on those rows. `evaluation` is a held-out judgement that has
        already been made, and `ignored` gives the reason for each column that was set aside.
        """
        from hornbeam.estimators.studies import gather
        from hornbeam.view.report.page import page

        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise HornbeamError(f'Cannot write a report to "{path}". End the name with .html.')
        judged = self._knowing(y)
        sample = judged._sample(X, y, sample_weight)
        if not sample.n_rows:
            raise HornbeamError("The table has no rows to report on.")
        with replacing(path) as draft:
            evidence = gather(judged, sample, evaluation, checked_language(lang))
            draft.write_bytes(page(evidence, ignored or {}, title, lang).encode())

    def to_dot(self, lang: str = "en") -> str:
        """The whole tree as Graphviz text."""
        from hornbeam.export.dot import DotStyle, digraph
        from hornbeam.view.picture.cards import Cards, Style

        cards = Cards(self.model_, Style(lang))
        return digraph(cards.captions, DotStyle(cards.fill))


def checked_limit(limit: Any, name: str, least: int) -> int:
    """A user's whole number, with None as no limit."""
    if limit is None:
        return UNLIMITED
    if not isinstance(limit, Integral) or int(limit) < least:
        raise HornbeamError(f"{name} is {limit!r}. Use a whole number of at least {least}.")
    return int(limit)
