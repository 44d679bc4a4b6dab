"""A drawing through Matplotlib: for PNG, PDF and a user's own axes."""

import math

from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection, PathCollection
from matplotlib.patches import FancyBboxPatch, Rectangle
from matplotlib.path import Path
from matplotlib.text import Annotation

from hornbeam.view import fonts
from hornbeam.view.figures import Chart
from hornbeam.view.picture.shapes import Box, Drawing

PIXELS_PER_INCH, POINTS_PER_INCH = 96, 72

_ROUTE = [Path.MOVETO, Path.LINETO, Path.CURVE4, Path.CURVE4, Path.CURVE4, Path.LINETO]
_ALIGNMENT = {"start": "left", "middle": "center", "end": "right"}


def as_chart(drawing: Drawing) -> Chart:
    """A figure that holds the drawing at its natural size."""
    chart = Chart((drawing.width / PIXELS_PER_INCH, drawing.height / PIXELS_PER_INCH), "none")
    paint(drawing, chart.add_axes((0, 0, 1, 1)))
    return chart


def paint(drawing: Drawing, ax: Axes, largest_scale: float = math.inf) -> list[Annotation]:
    """Fit the drawing into the axes, at no more than so many points to one of its pixels."""
    frame = ax.get_window_extent()
    across, down = (length * POINTS_PER_INCH / ax.figure.dpi for length in frame.size)
    scale = min(across / drawing.width, down / drawing.height, largest_scale)
    ax.set_axis_off()
    ax.set_xlim((drawing.width - across / scale) / 2, (drawing.width + across / scale) / 2)
    ax.set_ylim((drawing.height + down / scale) / 2, (drawing.height - down / scale) / 2)
    ribbons = PathCollection(
        [Path(ribbon.points, _ROUTE) for ribbon in drawing.ribbons],
        facecolors="none",
        edgecolors=[ribbon.colour for ribbon in drawing.ribbons],
        linewidths=[ribbon.thickness * scale for ribbon in drawing.ribbons],
        capstyle="butt",
    )
    boxes = [_patch(box, x, y, scale) for panel, x, y in drawing.panels for box in panel.boxes]
    ax.add_collection(ribbons, autolim=False)
    ax.add_collection(PatchCollection(boxes, match_original=True, snap=False), autolim=False)
    return _write(drawing, ax, scale)


def _patch(box: Box, x: float, y: float, scale: float) -> Rectangle | FancyBboxPatch:
    corner = (x + box.x, y + box.y)
    patch = (
        FancyBboxPatch(corner, box.width, box.height, f"round,pad=0,rounding_size={box.radius}")
        if box.radius
        else Rectangle(corner, box.width, box.height)
    )
    patch.set(facecolor=box.fill, edgecolor=box.stroke, linewidth=box.thickness * scale)
    patch.set_linestyle("--" if box.dashed else "-")
    return patch


def _write(drawing: Drawing, ax: Axes, scale: float) -> list[Annotation]:
    lines = [(text, x, y) for panel, x, y in drawing.panels for text in panel.texts]
    words = "".join(text.words for text, _, _ in lines)
    fonts.require_glyphs(words)
    families = fonts.families(words)
    if families[0] == fonts.BUNDLED:
        scale *= fonts.BUNDLED_SHRINK
    return [
        ax.annotate(
            text.words,
            (x + text.x, y + text.y),
            annotation_clip=False,
            color=text.colour,
            family=families,
            size=text.size * scale,
            weight="bold" if text.bold else "normal",
            horizontalalignment=_ALIGNMENT[text.anchor],
            parse_math=False,
            usetex=False,
        )
        for text, x, y in lines
    ]
