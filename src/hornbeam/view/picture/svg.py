"""A drawing as SVG with real text. It has no style sheet and no ids, so it can sit in any page."""

from html import escape

from hornbeam.view.lettering import CSS_FONTS
from hornbeam.view.palette import PAPER
from hornbeam.view.picture.shapes import Box, Drawing, Panel, Ribbon, Text


def document(drawing: Drawing) -> str:
    width, height = round(drawing.width), round(drawing.height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{CSS_FONTS}" role="img" '
            f'aria-label="{escape(drawing.description)}">',
            _box(Box(0, 0, width, height, PAPER)),
            *map(_ribbon, drawing.ribbons),
            *(
                f'<g transform="translate({x:.1f} {y:.1f})">{markup(panel)}</g>'
                for panel, x, y in drawing.panels
            ),
            "</svg>\n",
        ]
    )


def lone_panel(panel: Panel) -> str:
    """One panel as an element of a web page."""
    width, height = round(panel.width) + 8, round(panel.height)
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f"<svg {size}>{markup(panel)}</svg>"


def markup(panel: Panel) -> str:
    """The elements of a panel, in its own coordinates."""
    parts = [f"<title>{escape(panel.tooltip)}</title>"] if panel.tooltip else []
    parts += [*map(_box, panel.boxes), *map(_text, panel.texts)]
    return "".join(parts)


def _ribbon(ribbon: Ribbon) -> str:
    points = [f"{x:.1f} {y:.1f}" for x, y in ribbon.points]
    return (
        '<path d="M{}L{}C{} {} {}L{}" fill="none" '.format(*points)
        + f'stroke="{ribbon.colour}" stroke-width="{ribbon.thickness:.1f}"/>'
    )


def _box(box: Box) -> str:
    extras = f' rx="{box.radius:g}"' if box.radius else ""
    if box.stroke != "none":
        extras += f' stroke="{box.stroke}" stroke-width="{box.thickness:g}"'
    if box.dashed:
        extras += ' stroke-dasharray="4 3"'
    return (
        f'<rect x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" height="{box.height:.1f}" '
        f'fill="{box.fill}"{extras}/>'
    )


def _text(text: Text) -> str:
    extras = ' font-weight="bold"' if text.bold else ""
    if text.anchor != "start":
        extras += f' text-anchor="{text.anchor}"'
    return (
        f'<text x="{text.x:.1f}" y="{text.y:.1f}" font-size="{text.size:g}" '
        f'fill="{text.colour}"{extras}>{escape(text.words)}</text>'
    )
