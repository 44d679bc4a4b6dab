"""Why each row got its answer: its own values against each condition, and what each one moved.

Words are made once per distinct value, and joined to the rows as whole arrays.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hornbeam.arrays import Array, Floats, Ints
from hornbeam.explain.captions import beside_a_figure
from hornbeam.explain.cells import editable, used_features
from hornbeam.explain.flip_table import flip_columns
from hornbeam.explain.flips import Flipper
from hornbeam.explain.leaves import of_class
from hornbeam.explain.literals import figure, harmless, percent
from hornbeam.explain.outputs import side_by_side
from hornbeam.explain.paths import Paths, groups
from hornbeam.explain.phrases import Phrasing
from hornbeam.explain.row_words import RowWords, each, labels
from hornbeam.language import Phrase
from hornbeam.tree import routing
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model
from hornbeam.tree.structure import Tree, offsets

MOST_CELLS = 2**24
"""Rows are explained in batches of about this many cells."""

POINTS = Phrase(" {move:+.1f} pts", " {move:+.1f} 个百分点")
SPREAD = Phrase("{name} is {state}, so every branch counts", "{name} {state}，按比例计入每个分支")
COLON = Phrase(": ", "：")
SEMICOLON = Phrase("; ", "；")


def reasons(
    model: Model, columns: Columns, unseen: Mapping[int, Array], lang: str = "en"
) -> pd.DataFrame:
    """A row per input row: its leaf, its answer, the reasons, and the flip."""
    paths, phrasing = Paths(model.tree), Phrasing(model, lang)
    batch = max(1, MOST_CELLS // max(1, len(used_features(model.tree))))

    def table(single: Model, _: int) -> pd.DataFrame:
        explainer, parts = _Explainer(single, paths, lang), []
        for start in range(0, columns.n_rows or 1, batch):
            rows = slice(start, start + batch)
            part, texts = columns.take(rows), {at: own[rows] for at, own in unseen.items()}
            parts.append(explainer.table(part, RowWords(phrasing, part, texts)))
        return pd.concat(parts, ignore_index=True)

    return side_by_side(model, table, shared=("leaf",))


class _Explainer:
    def __init__(self, model: Model, paths: Paths, lang: str) -> None:
        self._model, self._paths, self._lang = model, paths, lang
        self._value = model.tree.value[:, 0]
        self._moves = paths.moves(self._value)
        self._flipper = Flipper(model, paths)

    def table(self, columns: Columns, words: RowWords) -> pd.DataFrame:
        model, cells = self._model, editable(self._model.tree, columns)
        values = model.values(cells)
        (answers,) = model.answers(values)
        chosen = model.decide(values[:, 0]) if model.is_classifier else np.zeros(len(values), int)
        outcome = of_class(values[:, 0], chosen)
        heads = self._heads(answers, chosen, outcome)
        flipped = self._flipper.flipped(cells, answers)
        return pd.DataFrame(
            {
                "leaf": routing.apply(model.tree, cells),
                "prediction": answers,
                **({"probability": outcome} if model.is_classifier else {}),
                "reasons": heads + self._bodies(cells, words, chosen, outcome),
                **flip_columns(model, words, cells, flipped),
            }
        )

    def _heads(self, answers: Array, chosen: Ints, outcome: Floats) -> Array:
        """`bad 30% → 56.4%`: from the root's figure to the row's."""
        start = self._value[0, chosen]
        if not self._model.is_classifier:
            return labels(self._model, start) + " → " + labels(self._model, answers)
        named = each(lambda label: beside_a_figure(harmless(label), self._lang), answers)
        return named + " " + each(percent, start) + " → " + each(percent, outcome)

    def _bodies(self, cells: Columns, words: RowWords, chosen: Ints, outcome: Floats) -> Array:
        tree, conditions = self._model.tree, self._paths.conditions
        ends = _last_shared_nodes(tree, cells)
        steps, lengths = self._paths.unrolled(ends)
        row_of = np.repeat(np.arange(cells.n_rows), lengths)
        texts = np.empty(len(steps), object)
        for step, places in groups(steps):
            rows = row_of[places]
            values = cells.column(conditions[step].feature)[rows]
            texts[places] = words.against(conditions[step], values, rows)
        texts += self._moved(self._moves[steps, chosen[row_of]])
        listed, bounds = texts.tolist(), offsets(lengths).tolist()
        colon, semicolon = COLON(self._lang), SEMICOLON(self._lang)
        bodies = np.full(cells.n_rows, "", object)
        for row in np.flatnonzero(lengths).tolist():
            bodies[row] = colon + semicolon.join(listed[bounds[row] : bounds[row + 1]])
        spread = np.flatnonzero(~tree.is_leaf[ends])
        rest = outcome[spread] - self._value[ends[spread], chosen[spread]]
        bodies[spread] += np.where(lengths[spread], semicolon, colon).astype(object)
        bodies[spread] += _spread_at(words, tree.feature[ends[spread]], spread) + self._moved(rest)
        return bodies

    def _moved(self, moves: Floats) -> Array:
        if self._model.is_classifier:
            points = np.round(100 * moves, 1) + 0.0
            return each(lambda move: POINTS(self._lang, move=move), points)
        return each(lambda move: f" {'-' if move < 0 else '+'}{figure(abs(move))}", moves)


def _spread_at(words: RowWords, features: Ints, rows: Ints) -> Array:
    """Says of each row that its blank in that feature took every branch."""
    texts = np.empty(len(rows), object)
    for feature, places in groups(features):
        name = words.phrasing.name(feature)
        states = words.values(feature, np.full(len(places), np.nan), rows[places])
        texts[places] = [SPREAD(words.lang, name=name, state=state) for state in states]
    return texts


def _last_shared_nodes(tree: Tree, cells: Columns) -> Ints:
    """Each row's leaf or, if a blank spreads it over several, the node where it first parts."""
    if not tree.spreads_missing:
        return routing.apply(tree, cells)
    rows, leaves, _ = routing.reach(tree, cells)
    nodes, last = np.full(cells.n_rows, tree.node_count), np.zeros(cells.n_rows, np.intp)
    np.minimum.at(nodes, rows, leaves)
    np.maximum.at(last, rows, leaves)
    while (short := tree.subtree_end[nodes] <= last).any():
        nodes[short] = tree.parent[nodes[short]]
    return nodes
