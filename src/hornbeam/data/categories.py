"""Columns read as categories."""

import warnings
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from hornbeam.data.cells import Coded, quoted
from hornbeam.data.limits import MAX_CATEGORIES, check_limit
from hornbeam.data.names import folded
from hornbeam.data.numbers import number_in
from hornbeam.errors import HornbeamError
from hornbeam.tree.schema import Feature

TRUTHS = {"true": True, "false": False}


def category_feature(name: str, column: Coded) -> Feature:
    """Levels are of one type and sorted, so that neither container nor row order matters."""
    subject = f"Column {quoted(name)}"
    check_limit(len(column.values), MAX_CATEGORIES, subject, "categories")
    levels: list[Any] = [_level(value) for value in column.values]
    types = set(map(type, levels))
    if float in types:
        for position in (at for at, level in enumerate(levels) if level in (np.inf, -np.inf)):
            raise HornbeamError(f"{subject} holds infinity: {column.where(position)}. Replace it.")
    if len(types) > 1:
        levels = list(map(float if types == {int, float} else str, levels))
    distinct = tuple(sorted(set(levels)))
    warn_of_lookalikes(distinct, subject, "categories")
    return Feature(name, "categorical", distinct)


def _level(value: Any) -> Any:
    """A cell as a plain value. Whole floats are integers that a blank turned into floats."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if type(value) in (str, bool):
        return value
    if isinstance(value, int | float | Decimal) and (number := number_in(value)) is not None:
        return int(value) if number.is_integer() else number
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def warn_of_lookalikes(values: Iterable[Any], subject: str, things: str) -> None:
    """Such values stay distinct, since "AA" and "Aa" may be, but never silently."""
    seen: dict[str, str] = {}
    for value in values:
        if isinstance(value, str) and (first := seen.setdefault(folded(value), value)) != value:
            warnings.warn(
                f"{subject} has {things} that differ only by case or padding, such as "
                f"{quoted(first)} and {quoted(value)}. They are kept apart. If they mean the same, "
                "spell them alike.",
                stacklevel=2,
            )
            return


def positions(values: Sequence[Any], levels: Sequence[Any]) -> list[int]:
    """Where each value is among `levels`, or -1. A value may have changed type since training."""
    index = {level: position for position, level in enumerate(levels)}
    plain = [_level(value) for value in values]
    found = [index.get(value, -1) for value in plain]
    if -1 not in found or not levels:
        return found
    textual = isinstance(levels[0], str)
    meanings = _meanings(levels) if textual and not all(isinstance(v, str) for v in plain) else {}
    for at, value in enumerate(plain):
        if found[at] < 0 and isinstance(value, str) != textual:
            if textual:
                found[at] = index.get(str(value), meanings.get(value, -1))
            else:
                found[at] = index.get(_meaning(str(value)), -1)
    return found


def _meaning(text: str) -> Any:
    """What a reader that guesses types would have made of the text."""
    if text.isascii() and text.isdigit() and len(text) < 40:
        return int(text)
    return TRUTHS.get(folded(text), number_in(text))


def _meanings(levels: Sequence[str]) -> dict[Any, int]:
    """Positions by meaning, so that 7 finds "007", unless "07" is a level as well."""
    meanings: dict[Any, int] = {}
    for position, level in enumerate(levels):
        meaning = _meaning(level)
        meanings[meaning] = -1 if meaning in meanings else position
    return meanings


def to_codes(column: Coded, feature: Feature, dtype: Any) -> Any:
    """Each cell's position in the feature's levels; NaN if blank or unseen."""
    found = np.array(positions(column.values, feature.levels), np.float64)
    unseen = [column.values[at] for at in np.flatnonzero(found < 0).tolist()]
    if unseen:
        _warn_of_near_misses(unseen, feature)
    return column.mapped(np.where(found < 0, np.nan, found), np.nan, dtype)


def _warn_of_near_misses(unseen: list[Any], feature: Feature) -> None:
    known = {folded(level): level for level in feature.levels if isinstance(level, str)}
    for value in unseen:
        if isinstance(value, str) and folded(value) in known:
            warnings.warn(
                f"Column {quoted(feature.name)} has {quoted(value)}, which training spelled "
                f"{quoted(known[folded(value)])}. It counts as unseen until it is spelled alike.",
                stacklevel=2,
            )
            return
