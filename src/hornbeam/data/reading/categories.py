"""Reads a column of text as categories: which cells are missing, and which are the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hornbeam.data.categories import TRUTHS
from hornbeam.data.names import listed, shown, tidy
from hornbeam.data.reading.grid import Grid, Words
from hornbeam.data.reading.job import Job
from hornbeam.data.reading.marks import CLEAR, is_mark, note_marks
from hornbeam.data.written_numbers import Number, parse_duration, parse_number
from hornbeam.language import Phrase
from hornbeam.tree.schema import Level

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
WHOLE = re.compile(r"(-?[0-9]+)\.0+")

MERGED = Phrase(
    "Column {name}: merged {spellings} into {levels}. To keep them apart, pass --keep-case.",
    "列 {name}：已将 {spellings} 并入 {levels}。如需区分，请加 --keep-case。",
)
COLUMN = Phrase("column {name}", "列 {name} ")
AS_CATEGORY = Phrase(
    'Column {name}: kept "NA" as a category. If it means missing, pass --missing NA.',
    '列 {name}：已将 "NA" 保留为一个类别。如果它表示缺失，请加 --missing NA。',
)
RESPELLED = Phrase(
    "Column {name}: read {spellings} as {levels}. Exports, and predict in Python, know only the "
    "spellings of the training file.",
    "列 {name}：已将 {spellings} 读作 {levels}。导出的模型和 Python 中的 predict "
    "只认得训练文件中出现过的写法。",
)
UNSEEN = Phrase(
    "Column {name}: unseen in training, in {count:,} of {total:,} rows: {levels}.",
    "列 {name}：{total:,} 行中有 {count:,} 行的取值在训练时未出现过：{levels}。",
)


def read_categories(grid: Grid, name: str, job: Job, as_labels: bool = False) -> pd.Categorical:
    """The levels are integers or truth values if all can be; labels are never respelled."""
    words = grid.words(name)
    texts = [tidy(text) for text in words.texts]
    marks = _marks(name, set(texts), grid, job)
    spelling = _usual_spellings(name, texts, words, marks, job)
    levels: dict[str, Level] = {text: text for text in spelling.values()}
    if all(map(INTEGER.fullmatch, levels)):
        levels = {text: int(text) for text in levels}
    elif not as_labels and all(text.lower() in TRUTHS for text in levels):
        levels = {text: TRUTHS[text.lower()] for text in levels}
    values = [levels[spelling[text]] if text in spelling else None for text in texts]
    pairs = zip(words.texts, values, strict=True)
    if variants := {text: to for text, to in pairs if isinstance(to, str) and to != text}:
        job.variants[name] = variants
    return _categorical(words, values, sorted(set(levels.values())))


def _marks(name: str, texts: set[str], grid: Grid, job: Job) -> set[str]:
    """The texts that mean missing here."""
    if job.options.missing:
        return {"", *filter(_is_told_mark(job), texts)}
    real = {"None", "none", *("-" if "+" in texts else "")}
    if "NA" in texts and all(text.isupper() for text in texts if text) and len(texts - {""}) > 2:
        real.add("NA")  # Beside EU and APAC it is a region.
    marks = texts & (CLEAR | (grid.habits.marks - real))
    note_marks(marks, job.say(COLUMN, name=shown(name)), job)
    if "NA" in texts - marks:
        job.note(AS_CATEGORY, name=shown(name))
    return marks | {""}


def _is_told_mark(job: Job) -> Callable[[str], bool]:
    keys = {_key(tidy(mark), keep_case=True) for mark in job.options.missing}
    return lambda text: _key(text, keep_case=True) in keys


def _key(text: str, keep_case: bool) -> str:
    """Shared by the spellings of one category. pandas turns 1 into 1.0 beside a blank."""
    if whole := text.endswith("0") and WHOLE.fullmatch(text):
        return whole[1]
    if keep_case:
        return text
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _usual_spellings(
    name: str, texts: list[str], words: Words, marks: set[str], job: Job
) -> dict[str, str]:
    """For each text that is not missing, the commonest way to spell its category."""
    counts: dict[str, int] = defaultdict(int)
    for text, count in zip(texts, words.counts.tolist(), strict=True):
        if text not in marks:
            counts[text] += count
    usual: dict[str, str] = {}
    by_use = sorted(sorted(counts, reverse=True), key=counts.__getitem__, reverse=True)
    spelling = {text: usual.setdefault(_key(text, job.options.keep_case), text) for text in by_use}
    if merged := [text for text in by_use if spelling[text] != text]:
        levels = listed([*dict.fromkeys(spelling[text] for text in merged)], 3)
        job.note(MERGED, name=shown(name), spellings=listed(merged, 3), levels=levels)
    return spelling


def match_categories(grid: Grid, name: str, levels: Sequence[Level], job: Job) -> pd.Categorical:
    """Each cell as the level of a model that it spells. An unseen one is counted, and kept."""
    words = grid.words(name)
    known = KnownLevels(levels, job.options.keep_case)
    is_told, remembered = _is_told_mark(job), job.usual.variants.get(name, {})
    respelled: dict[str, str] = {}
    values: list[Level | None] = []
    unseen: dict[str, int] = defaultdict(int)
    for text, count in zip(words.texts, words.counts.tolist(), strict=True):
        level, plain = known.find(text), tidy(text)
        if is_told(plain) or (level is None and is_mark(plain) and plain.lower() != "none"):
            level = None
        elif level is None:
            level = plain
            unseen[plain] += count
        elif isinstance(level, str) and level != text and text not in remembered:
            respelled[text] = level
        values.append(level)
    if respelled:
        spellings, usual = listed([*respelled], 3), listed([*dict.fromkeys(respelled.values())], 3)
        job.note(RESPELLED, name=shown(name), spellings=spellings, levels=usual)
    if unseen:
        count, total = sum(unseen.values()), len(words.codes)
        job.note(UNSEEN, name=shown(name), count=count, total=total, levels=listed([*unseen], 3))
    return _categorical(words, values, [*levels, *unseen])


class KnownLevels:
    """A model's levels, by each way in which a file might spell them."""

    def __init__(self, levels: Sequence[Level], keep_case: bool) -> None:
        self.keep_case = keep_case
        self.exact = {level: level for level in levels}
        self.alike: dict[str, list[Level]] = defaultdict(list)
        for level in levels:
            self.alike[_key(tidy(str(level)), keep_case)].append(level)

    def find(self, text: str) -> Level | None:
        plain = tidy(text)
        for spelling in (text, plain):
            if spelling in self.exact:
                return self.exact[spelling]
        alike = self.alike.get(_key(plain, self.keep_case), [])
        if len(alike) == 1:
            return alike[0]
        if (time := parse_duration(plain)) and time.unit:
            return self.times.get(time)
        number = parse_number(plain) if len(plain) < 16 else None
        readings = map(number.value, ".,") if number and not number.unit else ()
        return next((self.exact[value] for value in readings if value in self.exact), None)

    @cached_property
    def times(self) -> dict[Number | None, Level]:
        """By their seconds, since a workbook or Parquet gives 08:00 back as 08:00:00."""
        return {parse_duration(str(level)): level for level in self.exact}


def _categorical(
    words: Words, values: Sequence[Level | None], levels: Sequence[Level]
) -> pd.Categorical:
    position: dict[Level | None, int] = {level: at for at, level in enumerate(levels)}
    codes = np.array([position.get(value, -1) for value in values], dtype=np.int32)
    categories: Any = pd.Index(levels)
    return pd.Categorical.from_codes(codes[words.codes], categories, validate=False)
