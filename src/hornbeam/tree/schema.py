"""What a model knows about its columns and its targets."""

import re
import zoneinfo
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from hornbeam.arrays import Array

Kind = Literal["numeric", "categorical", "datetime"]
Level = str | bool | int | float


@dataclass(frozen=True)
class Feature:
    """One input column, and how its cells become the floats that the tree compares.

    A number is itself. A category is its position in `levels`. A moment is its distance in
    microseconds from `origin`. A blank, or a category outside `levels`, is NaN.
    """

    name: str
    kind: Kind = "numeric"
    levels: tuple[Level, ...] = ()
    origin: int = 0
    """Microseconds since 1970 (UTC if there is a zone). Not 0 only where nanoseconds matter."""
    time_zone: str | None = None
    clock: bool = False
    """Whether its numbers are the seconds of durations or times of day, and so print as those."""

    @property
    def is_plain_number(self) -> bool:
        return self.kind == "numeric" and not self.clock


@dataclass(frozen=True, eq=False)
class Target:
    """One output. `classes` is None for a numeric target."""

    name: str
    classes: Array | None = None
    clock: bool = False
    """Whether its numbers are the seconds of durations or times of day."""


@dataclass(frozen=True)
class Spelling:
    """How the training file wrote its cells, and so how later tables are read."""

    missing: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    keep_case: bool = False
    variants: dict[str, dict[str, str]] = field(default_factory=dict, hash=False)
    """By column, each text that the reader merged into a category, and that category."""


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns and targets of the training table."""

    features: tuple[Feature, ...]
    targets: tuple[Target, ...]
    named: bool
    """Whether the names are a frame's own, matched at prediction; if not they are x0, x1, …"""
    spelling: Spelling = Spelling()

    @cached_property
    def all_numeric(self) -> bool:
        return all(feature.kind == "numeric" for feature in self.features)


@lru_cache(maxsize=4)
def unnamed_features(n_columns: int) -> tuple[Feature, ...]:
    """Numeric features for a table whose columns have no names."""
    return tuple(Feature(f"x{position}") for position in range(n_columns))


def is_time_zone(name: str) -> bool:
    """Whether the name is an IANA zone's, or an offset such as "UTC+05:30" or "+05:30"."""
    if re.fullmatch(r"UTC|(UTC)?[+-]([01][0-9]|2[0-3]):[0-5][0-9]", name):
        return True
    try:
        zoneinfo.ZoneInfo(name)
    except KeyError, OSError, ValueError:
        return False
    return True
