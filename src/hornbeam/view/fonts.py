"""The installed fonts that Matplotlib draws our text with."""

import re
from contextlib import suppress
from functools import cache

from matplotlib import font_manager, ft2font

from hornbeam.errors import HornbeamError
from hornbeam.view.lettering import CJK_FONTS, LATIN_FONTS

BUNDLED = "DejaVu Sans"
"""Matplotlib brings this font with it."""
BUNDLED_SHRINK = 0.84
"""It is wider than the fonts that pictures are measured in, and fits at this share of the size."""
_UNUSABLE = "Last ?Resort|Color Emoji"


def families(text: str = "") -> list[str]:
    """Fonts to try in turn: a Latin one, the bundled one, and what else this text needs."""
    installed = font_manager.get_font_names()
    chosen = [*[name for name in LATIN_FONTS if name in installed][:1], BUNDLED]
    lacking = _lacking(set(text), chosen)
    others = sorted(name for name in installed if not re.search(_UNUSABLE, name))
    for name in [*filter(installed.__contains__, CJK_FONTS), *others]:
        if lacking and (left := _lacking(lacking, [name])) != lacking:
            chosen.append(name)
            lacking = left
    return chosen


def require_glyphs(text: str) -> None:
    """Refuse text that no installed font can draw, which would come out as empty boxes."""
    if not _lacking(set(text), families(text)):
        return
    _notice_new_fonts()
    if lacking := _lacking(set(text), families(text)):
        raise HornbeamError(
            f'No installed font can draw "{"".join(sorted(lacking)[:5])}". Install one that can '
            '(for Chinese, Noto Sans CJK: "apt install fonts-noto-cjk" on Debian and Ubuntu), '
            "or write an SVG file, which uses the reader's fonts."
        )


def _notice_new_fonts() -> None:
    # Matplotlib lists the fonts once and keeps that list on disk, so it misses later ones.
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)


def _lacking(characters: set[str], names: list[str]) -> set[str]:
    return {
        character
        for character in characters
        if character.isprintable()
        and not any(_font(name).get_char_index(ord(character)) for name in names)
    }


@cache
def _font(name: str) -> ft2font.FT2Font:
    return font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[name])))
