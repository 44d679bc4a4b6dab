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
SHARP, LEGIBLE, USUAL_PIXELS = 192, 120, 16e6
"""Dots per inch in a PNG file: sharp, or nearer legible where that would take more pixels."""
MOST_PIXELS, LONGEST_SIDE = 40e6, 60_000

_SAVING: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hornbeam",
    "pdf.fonttype": 42,
    "savefig.bbox": "standard",
}
_BY_FORMAT: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(["Date", "Creator", "Format", "Type"])},
    "pdf": {"metadata": {"CreationDate": None}},
    # Flat colours pack nearly as small at this level as at the default, and much sooner.
    "png": {"pil_kwargs": {"compress_level": 3}},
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
    file = io.BytesIO()
    with mpl.rc_context(_SAVING), warnings.catch_warnings():
        # An SVG file holds text, which the reader's fonts will draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=kind, dpi=_resolution(figure), **_BY_FORMAT[kind])
    return file.getvalue()


def _resolution(figure: Figure) -> float:
    width, height = map(float, figure.get_size_inches())
    usual, most = (math.sqrt(pixels / (width * height)) for pixels in (USUAL_PIXELS, MOST_PIXELS))
    return min(SHARP, max(usual, LEGIBLE), most, LONGEST_SIDE / max(width, height))
