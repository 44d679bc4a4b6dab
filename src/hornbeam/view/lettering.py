"""How wide text will be, and where to break it, without opening a font."""

import re
import unicodedata
from functools import cache

LATIN_FONTS = ("Helvetica", "Arial", "Liberation Sans")
"""These have the same widths, and nearly every system has one of them."""
CJK_FONTS = (
    *("PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "Noto Sans CJK SC", "Noto Sans SC"),
    *("Source Han Sans SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "SimHei", "Heiti TC"),
    *("Noto Sans CJK JP", "Noto Sans CJK TC", "Arial Unicode MS", "Droid Sans Fallback"),
)
CSS_FONTS = ",".join(f"'{name}'" for name in (*LATIN_FONTS, *CJK_FONTS[:4])) + ",sans-serif"

# Advance widths in those fonts, as fractions of the font size.
_REGULAR = {
    0.22: "'ijl",
    0.28: " !,./:;I[\\]ft|",
    0.33: "()-`r{}·",
    0.39: '"*',
    0.50: "Jcksvxyz^",
    0.56: "#$0123456789?L_abdeghnopqu–≤≥±",
    0.61: "+<=>~−×FTZ",
    0.67: "&ABEKPSVXY",
    0.72: "CDHNRUw",
    0.78: "GOQ",
    0.89: "%Mm",
}
_BOLD = {
    0.28: "' ,./I\\ijl|",
    0.33: "!()-:;[]`ft·",
    0.39: "*r{}",
    0.56: '"z#$0123456789J_aceksvxy–≤≥±',
    0.61: "+<=>^~−×?FLTZbdghnopqu",
    0.67: "EPSVXY",
    0.72: "&ABCDHKNRU",
    0.78: "GOQw",
    0.89: "%Mm",
}
_WIDEST = 1.02
_ALPHABETS = 0.78
"""Generous for Greek, Cyrillic and the other scripts whose font we cannot know."""

# A line breaks after a space, a joining mark or a Chinese character; failing those, anywhere.
_BREAKS = (r"(?<=[ _/\-\u3000-\ud7ff，：；）])(?![ 、，。：；？）])", "")


@cache
def _advance(character: str, bold: bool) -> float:
    plain = unicodedata.normalize("NFD", character)[0]
    for advance, characters in (_BOLD if bold else _REGULAR).items():
        if plain in characters:
            return advance
    if unicodedata.combining(character):
        return 0.0
    if unicodedata.category(character) == "So":
        return 1.3
    narrow = character.islower() and unicodedata.east_asian_width(character) not in "WF"
    return _ALPHABETS if narrow else _WIDEST


def width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def wrapped(text: str, room: float, size: float, bold: bool = False, most: int = 8) -> list[str]:
    """The text in lines no wider than `room`, cut with an ellipsis after `most` lines."""

    def fits(line: str) -> bool:
        return width(line.rstrip(), size, bold) <= room

    if fits(text):
        return [text.rstrip()]
    pieces = [text]
    for pattern in _BREAKS:
        pieces = [
            part
            for piece in pieces
            for part in ([piece] if fits(piece) else re.split(pattern, piece))
        ]
    lines = [""]
    for piece in pieces:
        if fits(lines[-1] + piece):
            lines[-1] += piece
        elif len(lines) < most:
            lines.append(piece)
        else:
            last = lines[-1] + piece
            while not fits(last + "…"):
                last = last[:-1]
            lines[-1] = last + "…"
            break
    return [line.rstrip() for line in lines]


def wrapped_list(text: str, room: float, size: float, bold: bool = False) -> list[str]:
    """Items parted by commas, of which none is broken that fits on a line of its own."""
    lines: list[str] = []
    for item in re.split("(?<=,) ", text):
        if lines and width(f"{lines[-1]} {item}", size, bold) <= room:
            lines[-1] += f" {item}"
        else:
            lines += wrapped(item, room, size, bold, most=4)
    return lines
