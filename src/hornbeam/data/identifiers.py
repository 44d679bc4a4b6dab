"""Finds the columns that name rows rather than describe them. A tree would learn those by heart."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.arrays import Array
from hornbeam.language import Phrase

NEARLY_ALL = 0.9
FEWEST_ROWS = 6
"""In a shorter column, distinct or consecutive values are no surprise."""
MOST_YEARS = 300
"""A shorter run of integers may be the years of a series."""

ID_WORDS = {"id", "uid", "uuid", "guid", "key", "index", "idx", "rowid", "userid", "unnamed"}
ID_ENDINGS = {"no", "nr", "num", "number", "code", "ref", "serial", "row", "rownames", "#"}
PHONE_WORDS = {"phone", "telephone", "mobile"}
CHINESE_ID = re.compile(r"([编編序学工账帐卡单证机户水同][号號]|号码|编码|电话|手机)$")

COUNTER = Phrase("it counts the rows", "它是行号")
UNIQUE_TEXT = Phrase("its text is nearly unique", "其文本几乎各不相同")
NAMED_ID = Phrase("it is named like an id and nearly unique", "它的名称像编号，且取值几乎各不相同")


def is_named_like_an_id(name: str) -> bool:
    """True of PassengerId, loan_no and 编号; false of "paid" and "number of rooms"."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#", name)]
    if CHINESE_ID.search(name):
        return True
    if words[-1:] == ["index"]:
        return len(words) == 1 or words[-2] == "row"
    endings = ID_WORDS | ID_ENDINGS | PHONE_WORDS
    return bool(words) and (words[0] in ("id", "unnamed") or words[-1] in endings)


def why_set_aside(name: str, values: Any) -> Phrase | None:
    """The reason not to learn from a column of numbers, dates or categories, if there is one."""
    if isinstance(values, pd.Categorical):
        n_filled = int((values.codes >= 0).sum())
        return UNIQUE_TEXT if is_nearly_unique(len(values.categories), n_filled) else None
    if values.dtype.kind == "i" and _counts_rows(values):
        return COUNTER
    if values.dtype.kind in "if" and is_named_like_an_id(name):
        present = values[np.isfinite(values)]
        unique = len(pd.unique(present)) >= NEARLY_ALL * len(present)
        if unique and len(present) > 2 and (present % 1 == 0).all():
            return NAMED_ID
    return None


def is_nearly_unique(n_distinct: int, n_filled: int) -> bool:
    # Tickets and cabins are shared by a few rows each, and are still too many to learn from.
    share = 0.7 if n_distinct >= 100 else NEARLY_ALL
    return n_filled >= FEWEST_ROWS and n_distinct >= share * n_filled


def _counts_rows(values: Array) -> bool:
    """Distinct integers that run up from about 0 with few gaps, or without any from elsewhere."""
    if len(values) < FEWEST_ROWS:
        return False
    low, high = int(values.min()), int(values.max())
    from_start = 0 <= low <= 1 + len(values) // 10 and high - low < 1.25 * len(values)
    no_years = re.fullmatch("10+[01]", str(low)) or len(values) >= MOST_YEARS
    unbroken = no_years and high - low + 1 == len(values)
    return bool(from_start or unbroken) and len(pd.unique(values)) == len(values)
