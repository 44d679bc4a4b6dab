"""A Matplotlib figure that saves itself safely and shows in a notebook."""

import io
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.text import Text

from hornbeam import atomic
from hornbeam.view import fonts, palette
from hornbeam.view.formats import image_format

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
    """A figure that needs no pyplot."""

    sharpness = 192.0
    """Dots per inch in a PNG file."""

    def __init__(self, figsize: Any = (5.4, 3.5), layout: Any = "constrained") -> None:
        super().__init__(figsize, layout=layout, facecolor=palette.PAPER)

    def save(self, path: atomic.PathLike) -> None:
        """Write SVG, PNG or PDF, by the suffix."""
        content = self.rendered(image_format(path))
        with atomic.replacing(path) as draft:
            draft.write_bytes(content)

    def rendered(self, kind: str) -> bytes:
        texts = self.findobj(Text)
        if kind != "svg":
            fonts.require_glyphs("".join(text.get_text() for text in texts))
        file = io.BytesIO()
        with mpl.rc_context(_SAVING), warnings.catch_warnings():
            # An SVG file holds text, which the reader's fonts will draw.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            self.savefig(file, format=kind, dpi=self.sharpness, metadata=_NO_DATE.get(kind))
        return file.getvalue()

    def _repr_svg_(self) -> str:
        return self.rendered("svg").decode()
