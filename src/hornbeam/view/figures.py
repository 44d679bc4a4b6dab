"""Matplotlib figures, and writing them safely."""

import io
import math
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.text import Text

from hornbeam import atomic
from hornbeam.view import fonts, palette
from hornbeam.view.formats import image_format

SIZE = (5.4, 3.3)
"""Of a chart, in inches."""
SHARP, MOST_PIXELS, LONGEST_SIDE = 192, 40e6, 60_000
"""Dots per inch in a PNG file, unless that would pass either limit."""

_SAVING: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hornbeam",
    "pdf.fonttype": 42,
    "savefig.bbox": "standard",
}
_NO_DATE: dict[str, Any] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}


class Chart(Figure):
    """A figure that needs no pyplot, and shows in a notebook."""

    def __init__(self, figsize: Any = SIZE, layout: Any = "constrained") -> None:
        super().__init__(figsize, layout=layout, facecolor=palette.PAPER)

    def _repr_svg_(self) -> str:
        return rendered(self, "svg").decode()


def save(figure: Figure, path: atomic.PathLike) -> None:
    """Write SVG, PNG or PDF, by the suffix."""
    content = rendered(figure, image_format(path))
    with atomic.replacing(path) as draft:
        draft.write_bytes(content)


def rendered(figure: Figure, kind: str) -> bytes:
    """The bytes of a file, which are the same on every run."""
    if kind != "svg":
        fonts.require_glyphs("".join(text.get_text() for text in figure.findobj(Text)))
    width, height = figure.get_size_inches()
    dpi = min(SHARP, math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / max(width, height))
    file = io.BytesIO()
    with mpl.rc_context(_SAVING), warnings.catch_warnings():
        # An SVG file holds text, which the reader's fonts will draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=kind, dpi=dpi, metadata=_NO_DATE.get(kind))
    return file.getvalue()
