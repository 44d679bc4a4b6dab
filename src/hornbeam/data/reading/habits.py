"""What a file's clear columns show about how to read its ambiguous ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import TypeVar

from hornbeam.data.reading.job import Job
from hornbeam.data.reading.marks import are_marks, without_marks
from hornbeam.data.reading.words import Words
from hornbeam.data.written_dates import date_orders, parse_moment
from hornbeam.data.written_numbers import decimal_marks, is_plain, parse_number

Parsed = TypeVar("Parsed")

SAMPLED_TEXTS = 1000
PARSED_TEXTS = 40


@dataclass(frozen=True)
class Habits:
    """None where the file shows no habit, or both."""

    separator: str | None
    decimal: str | None
    date_order: str | None
    marks: frozenset[str]
    """What stands for a missing value in the columns of numbers and dates."""

    def plain_decimal(self, texts: list[str]) -> str | None:
        """The decimal mark, if the texts are plain numbers that leave no doubt."""
        decimal = self.decimal or "."
        # Where fields end in semicolons, 1.234 is as likely to be a thousand and more.
        doubtful = self.decimal is None and self.separator == ";" and "." in "".join(texts)
        return decimal if not doubtful and is_plain(texts, decimal) else None


def find_habits(columns: Iterable[Words], separator: str | None, job: Job) -> Habits:
    decimals: set[str] = set()
    orders: set[str] = set()
    marks: set[str] = set()
    for column in columns:
        texts = column.texts[:SAMPLED_TEXTS]
        values = without_marks(texts)[:PARSED_TEXTS]
        if numbers := _all_parsed(map(parse_number, values)):
            _add_if_single(decimals, decimal_marks(numbers))
        elif moments := _all_parsed(map(parse_moment, values)):
            _add_if_single(orders, date_orders(moments))
        else:
            continue
        marks.update(filter(None, map(str.strip, compress(texts, are_marks(texts)))))
    decimal, order = (found.pop() if len(found) == 1 else None for found in (decimals, orders))
    decimal = job.options.decimal or decimal or job.usual.decimal
    order = job.options.date_order or order or job.usual.date_order
    return Habits(separator, decimal, order, frozenset(marks))


def _all_parsed(results: Iterable[Parsed | None]) -> list[Parsed]:
    parsed = []
    for result in results:
        if result is None:
            return []
        parsed.append(result)
    return parsed


def _add_if_single(found: set[str], possible: list[str]) -> None:
    if len(possible) == 1:
        found.update(possible)
