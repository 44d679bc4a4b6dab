"""Rows' own values as words, a whole column at a time."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from hornbeam.arrays import Array, Bools, Floats, Ints
from hornbeam.explain.captions import Captions, Detail
from hornbeam.explain.literals import harmless, quoted
from hornbeam.explain.phrases import MISSING, Phrasing
from hornbeam.language import Phrase
from hornbeam.tree.columns import Columns
from hornbeam.tree.conditions import Condition, Interval, Levels
from hornbeam.tree.model import Model

MOST_LEVELS = 8

OWN_VALUE = Phrase(" (is {value})", "（实为 {value}）")
UNSEEN = Phrase("{value} [unseen]", "{value}［未见过］")


def each(word: Callable[[Any], Any], values: Array) -> Array:
    """`word` of every value, worked out once per distinct one."""
    distinct, position = np.unique(values, return_inverse=True)
    return np.array([word(value) for value in distinct.tolist()], object)[position]


def labels(model: Model, answers: Array) -> Array:
    """Classes or predicted numbers as text."""
    return each(harmless if model.is_classifier else Captions(model, Detail()).number, answers)


class RowWords:
    """Words for the cells of one table.

    Encoding makes a blank of a category that training never saw. `unseen` holds its text.
    """

    def __init__(self, phrasing: Phrasing, columns: Columns, unseen: Mapping[int, Array]) -> None:
        self.phrasing, self.lang, self._features = phrasing, phrasing.lang, columns.features
        self._narrow = columns.take(slice(0)).column(0).dtype == np.float32
        self._unseen = unseen

    def values(self, feature: int, values: Floats, rows: Ints) -> Array:
        """`values` are the feature's cells in these rows."""
        return self._worded(feature, self._as_typed(values), rows)

    def exactly(self, feature: int, values: Floats) -> Array:
        """Any values of the feature, each distinct one worded once."""
        distinct, position = np.unique(values, return_inverse=True)
        return np.array(self.phrasing.values(feature, distinct.tolist()), object)[position]

    def against(self, condition: Condition, values: Floats, rows: Ints) -> Array:
        """For values that pass: `age > 30 (is 42)`, in words that are true of each of them."""
        clause, feature = partial(self.phrasing.clause, condition), condition.feature
        blank = np.isnan(values)
        plain = clause(blanks=False, most=MOST_LEVELS)
        if isinstance(condition, Levels):
            if not blank.any() and len(condition.passing(len(self._features[feature].levels))) == 1:
                return np.full(len(values), plain, object)
        elif not condition.known:
            return np.full(len(values), plain, object)
        shown, texts = self._as_typed(values), np.full(len(values), plain, object)
        if blank.any():
            texts[blank] = clause(blanks=True, most=MOST_LEVELS)
        if isinstance(condition, Interval) and (close := self._misread(condition, shown)).any():
            texts[close] = clause(blanks=False, exact=True)
            shown = np.where(close, values, shown)
        before, after = OWN_VALUE(self.lang, value="\0").split("\0")
        own = self._worded(feature, shown, rows)
        told = own != MISSING(self.lang) if self.phrasing.only_blanks_pass(condition) else ...
        texts[told] += before + own[told] + after
        return texts

    def _worded(self, feature: int, values: Floats, rows: Ints) -> Array:
        words = self.exactly(feature, values)
        if feature in self._unseen:
            own = self._unseen[feature][rows]
            new = own != None  # noqa: E711
            words[new] = each(lambda text: UNSEEN(self.lang, value=quoted(text)), own[new])
        return words

    def _misread(self, condition: Interval, shown: Floats) -> Bools:
        """Which values lie between a printed threshold and the true one."""
        misread = np.zeros(len(shown), bool)
        if condition.low:
            misread |= shown <= self.phrasing.short(condition.feature, condition.low)
        if condition.high:
            misread |= shown > self.phrasing.short(condition.feature, condition.high)
        return misread

    def _as_typed(self, values: Floats) -> Floats:
        """A float32 0.1 reads 0.1, not 0.10000000149011612."""
        return values.astype(np.float32).astype(str).astype(float) if self._narrow else values
