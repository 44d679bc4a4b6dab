"""What a user can say about a file that does not speak for itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from hornbeam.errors import HornbeamError


@dataclass(frozen=True)
class ReadOptions:
    """None means: find it out from the file."""

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    """One character, "tab", or "space" for runs of spaces."""
    header: bool | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: Sequence[str] = ()
    """Further marks for a missing value."""
    categorical: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise HornbeamError('--decimal must be "." or ",".')
        if self.date_order not in (None, "dmy", "mdy"):
            raise HornbeamError("--date-order must be dmy or mdy.")
