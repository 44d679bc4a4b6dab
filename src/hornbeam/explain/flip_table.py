"""Flips as a reader and a program need them: in words, and as values to put into the row."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.explain.cells import used_features
from hornbeam.explain.literals import timestamp
from hornbeam.explain.phrases import AND
from hornbeam.explain.row_words import RowWords, each, labels
from hornbeam.language import Phrase
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature

FROM = Phrase(" from ", " 由 ")
TO = Phrase(" to ", " 改为 ")


def flip_columns(model: Model, words: RowWords, old: Columns, new: Columns) -> dict[str, Any]:
    """`flip` maps a column's name, or its position if it has none, to the value to put there."""
    flips: list[dict[str | int, Any] | None] = [None] * old.n_rows
    texts = np.full(old.n_rows, None, object)
    start, middle, joint = (phrase(words.lang) for phrase in (FROM, TO, AND))
    for position in used_features(model.tree):
        feature, was, now = old.features[position], old.column(position), new.column(position)
        key, name = feature.name if model.schema.named else position, words.phrasing.name(position)
        rows = np.flatnonzero((was != now) & ~(np.isnan(was) & np.isnan(now)))
        values = each(partial(_decoded, feature), now[rows])
        for row, value in zip(rows.tolist(), values, strict=True):
            flips[row] = {**(flips[row] or {}), key: value}
        before, after = words.values(position, was[rows], rows), words.exactly(position, now[rows])
        earlier = [f"{text}{joint}" if text else "" for text in texts[rows]]
        texts[rows] = np.array(earlier, object) + (name + start) + before + middle + after
    changed = texts.astype(bool)
    texts[changed] += " → " + labels(model, model.predict(new)[0][changed])
    return {"flip": pd.Series(flips, dtype=object), "flip_text": pd.Series(texts, dtype="str")}


def _decoded(feature: Feature, cell: float) -> Any:
    if feature.is_plain_number:
        return int(cell) if cell.is_integer() and abs(cell) <= 2**53 else cell
    if np.isnan(cell):
        return None
    if feature.clock:
        return pd.Timedelta(round(cell * 1e9)) if abs(cell) < 9e9 else pd.Timedelta(int(cell), "s")
    return timestamp(cell, feature) if feature.kind == "datetime" else feature.levels[int(cell)]
