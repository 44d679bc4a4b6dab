"""Matches a name that a user typed to one that a table has."""

import difflib
import unicodedata
from collections.abc import Sequence

from hornbeam.errors import HornbeamError

LISTED = 12
LONGEST_SHOWN = 60
INVISIBLE = str.maketrans("", "", "\0\u200b\ufeff")


def tidy(text: str) -> str:
    """The text without padding, with single plain spaces and composed accents."""
    if not text.isprintable():
        text = text.translate(INVISIBLE)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(text: str) -> str:
    """A key shared by the spellings that differ only by case or padding."""
    return tidy(text).casefold()


def shown(text: object) -> str:
    """A user's text in quotes, short and without control characters, for a message."""
    plain = str(text)
    if len(plain) > LONGEST_SHOWN:
        plain = plain[:LONGEST_SHOWN] + "…"
    return f'"{escaped(plain)}"'


def escaped(text: str) -> str:
    """With control characters spelled out, so that a terminal does not obey them."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def listed(texts: Sequence[object], most: int = LISTED) -> str:
    """The first few texts, for a message."""
    return ", ".join([*map(shown, texts[:most]), *(["…"] if len(texts) > most else [])])


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """The name spelled exactly so, or else the only one that differs by case or padding."""
    if wanted in names:
        return wanted
    key = folded(wanted)
    alike = [name for name in names if folded(name) == key]
    return alike[0] if len(alike) == 1 else None


def match_name(wanted: str, names: Sequence[str], flag: str, noun: str = "column") -> str:
    """As `find_name`, but a miss is an error that suggests near names."""
    found = find_name(wanted, names)
    if found is None:
        raise HornbeamError(f"{flag}: there is no {noun} {shown(wanted)}. {advice(wanted, names)}")
    return found


def advice(wanted: str, names: Sequence[str], spare: Sequence[str] | None = None) -> str:
    """The names near to one that was not found, from `spare` if given; or else all the names."""
    keys = [folded(name) for name in (names if spare is None else spare)]
    close = difflib.get_close_matches(folded(wanted), keys, n=3)
    near = [name for key in dict.fromkeys(close) for name in names if folded(name) == key]
    if near:
        return f"Did you mean {' or '.join(map(shown, near))}?"
    return f"The names are {listed(names)}."
