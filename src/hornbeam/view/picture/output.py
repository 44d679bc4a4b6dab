"""The picture that `plot` returns."""

from functools import cached_property

from hornbeam import atomic
from hornbeam.view.formats import image_format
from hornbeam.view.picture import svg
from hornbeam.view.picture.shapes import Drawing


class Picture:
    """A drawn tree. A notebook shows it inline."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing

    def __repr__(self) -> str:
        return f"Picture(width={self._drawing.width:.0f}, height={self._drawing.height:.0f})"

    @cached_property
    def svg(self) -> str:
        """The text of an SVG file."""
        return svg.document(self._drawing)

    def save(self, path: atomic.PathLike) -> None:
        """Write SVG, PNG or PDF, by the suffix."""
        if image_format(path) == "svg":
            atomic.write_text(path, self.svg)
        else:
            from hornbeam.view.figures import save
            from hornbeam.view.picture.canvas import as_chart

            save(as_chart(self._drawing), path)

    def _repr_svg_(self) -> str:
        return self.svg
