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

CHANGE = Phrase("{name} from {old} to {new}", "{name} 由 {old} 改为 {new}")


def flip_columns(model: Model, words: RowWords, old: Columns, new: Columns) -> dict[str, Any]:
    """`flip` maps a column's name, or its position if it has none, to the value to put there."""
    flips: list[dict[str | int, Any]] = [{} for _ in range(old.n_rows)]
    texts: list[list[str]] = [[] for _ in range(old.n_rows)]
    for position in used_features(model.tree):
        feature, was, now = old.features[position], old.column(position), new.column(position)
        key, name = feature.name if model.schema.named else position, words.phrasing.name(position)
        rows = np.flatnonzero((was != now) & ~(np.isnan(was) & np.isnan(now)))
        for row, value, before, after in zip(
            rows.tolist(),
            each(partial(_decoded, feature), now[rows]),
            words.values(position, was[rows], rows),
            each(partial(words.phrasing.value, position), now[rows]),
            strict=True,
        ):
            flips[row][key] = value
            texts[row].append(CHANGE(words.lang, name=name, old=before, new=after))
    join, results = AND(words.lang).join, labels(model, model.predict(new)[0])
    worded = [
        f"{join(parts)} → {result}" if parts else None
        for parts, result in zip(texts, results, strict=True)
    ]
    return {
        "flip": pd.Series([flip or None for flip in flips], dtype=object),
        "flip_text": pd.Series(worded, dtype="str"),
    }


def _decoded(feature: Feature, cell: float) -> Any:
    if feature.kind == "numeric":
        return int(cell) if cell.is_integer() and abs(cell) <= 2**53 else cell
    if np.isnan(cell):
        return None
    return timestamp(cell, feature) if feature.kind == "datetime" else feature.levels[int(cell)]
