"""What a user can say about a file that does not speak for itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hornbeam.errors import HornbeamError
from hornbeam.language import checked_language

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
