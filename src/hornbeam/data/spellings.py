"""What a model remembers of its training file's cells, for `predict` and every export alike."""

from dataclasses import replace

import numpy as np

from hornbeam.arrays import Array
from hornbeam.data.cells import Coded, Moments
from hornbeam.data.moments import to_microseconds
from hornbeam.data.written_dates import parse_moment, timestamps
from hornbeam.data.written_numbers import is_plain
from hornbeam.tree.schema import Feature, Spelling


def marked_numbers(spelling: Spelling) -> list[float]:
    """The numbers that mean missing, such as -999."""
    values = set()
    for mark in spelling.missing:
        plain = mark.replace(spelling.decimal or ".", ".")
        if is_plain([plain], "."):
            values.add(float(plain))
    return sorted(filter(np.isfinite, values))


def marked_moments(spelling: Spelling) -> Array:
    """The dates that mean missing, such as 9999-12-31. In a column with a zone, they are UTC."""
    moments = filter(None, map(parse_moment, spelling.missing))
    texts = [text for moment in moments if (text := moment.certain(spelling.date_order))]
    return np.unique(timestamps(texts, zoned=True).tz_convert(None).as_unit("us"))


def marked_values(feature: Feature, spelling: Spelling) -> list[float]:
    """The encoded values that mean missing. Among categories a mark is unseen, which suffices."""
    if not spelling.missing or feature.kind == "categorical":
        return []
    if feature.kind == "numeric":
        return marked_numbers(spelling)
    moments = Moments(marked_moments(spelling), feature.time_zone)
    return list(to_microseconds(moments, feature).tolist())


def unmarked(values: Array, marks: list[float]) -> Array:
    """With NaN in place of the marks, compared in double precision."""
    if not marks:
        return values
    marked = np.isin(values, np.array(marks, np.float64))
    return np.where(marked, np.nan, values) if marked.any() else values


def other_spellings(feature: Feature, spelling: Spelling) -> dict[str, int]:
    """The texts that training merged into a category, with that category's position."""
    variants = spelling.variants.get(feature.name)
    if not variants:
        return {}
    position = {level: at for at, level in enumerate(feature.levels)}
    return {
        text: position[level]
        for text, level in variants.items()
        if level in position and text not in position
    }


def respelled(column: Coded, feature: Feature, spelling: Spelling) -> Coded:
    """With each of those texts replaced by its category."""
    others = other_spellings(feature, spelling)
    if not others:
        return column
    values = [
        feature.levels[others[value]] if isinstance(value, str) and value in others else value
        for value in column.values
    ]
    return replace(column, values=values)
