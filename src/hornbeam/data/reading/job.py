"""One reading of one file: what is known beforehand, and what is worth telling afterwards."""

from collections.abc import Collection
from dataclasses import dataclass, field

from hornbeam.data.reading.options import ReadOptions
from hornbeam.language import Phrase
from hornbeam.tree.schema import Spelling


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
