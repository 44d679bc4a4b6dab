"""One reading of one file: what the user and the model say beforehand, and the notes it leaves."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from hornbeam.errors import HornbeamError
from hornbeam.language import Phrase, checked_language
from hornbeam.tree.schema import Spelling

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    """None means: find it out from the file. docs/files.md describes each."""

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    missing: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    keep_case: bool = False
    lang: str = "en"

    def __post_init__(self) -> None:
        checked_language(self.lang)
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError, UnicodeError:
            raise HornbeamError(
                f'--encoding: "{self.encoding}" is unknown. Try utf-8 or gbk.'
            ) from None
        if self.decimal not in (None, ".", ","):
            raise HornbeamError('--decimal must be "." or ",".')
        if self.date_order not in (None, "dmy", "mdy"):
            raise HornbeamError("--date-order must be dmy or mdy.")
        if self.separator is not None:
            separator = SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(separator) != 1 or separator in "\"'\r\n":
                raise HornbeamError('--separator must be one character, "tab" or "space".')
            object.__setattr__(self, "separator", separator)
        for name in ("missing", "categorical", "numeric"):
            given = getattr(self, name)
            items = [given] if isinstance(given, str | int | float) else given or ()
            object.__setattr__(self, name, tuple(map(str, items)))


@dataclass
class Job:
    options: ReadOptions
    expected: Collection[str] = ()
    """Column names that the file should have, which help to find its header."""
    spelled: Collection[str] = ()
    """Columns that will be wanted as text, even if they look like numbers."""
    levels: Collection[str] = ()
    """Categories that the file may have, which show that a row is data."""
    scoring: bool = False
    """Whether each row will get a prediction, so that an empty one keeps its place."""
    usual: Spelling = field(default_factory=Spelling)
    """The training file's, which settles what this file leaves in doubt."""
    notes: list[str] = field(default_factory=list)
    variants: dict[str, dict[str, str]] = field(default_factory=dict)
    """As in `Spelling`: what this reading has merged."""

    @property
    def spelling(self) -> Spelling:
        told, usual = self.options, self.usual
        decimal, date_order = told.decimal or usual.decimal, told.date_order or usual.date_order
        return Spelling(tuple(told.missing), decimal, date_order, told.keep_case, self.variants)

    def say(self, phrase: Phrase, **values: object) -> str:
        return phrase(self.options.lang, **values)

    def note(self, phrase: Phrase, **values: object) -> None:
        self.notes.append(self.say(phrase, **values))

    def distinct_notes(self) -> list[str]:
        return list(dict.fromkeys(self.notes))
