"""The look that all charts share."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text

from hornbeam.explain.literals import harmless
from hornbeam.view import fonts, lettering, palette

SIZE = 9.5


def short(name: object, room: float = 150.0) -> str:
    """A user's name, on one line that leaves room for the chart."""
    return lettering.wrapped(harmless(name), room, SIZE, most=1)[0]


def as_percent(axis: Axis) -> None:
    axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def add_legend(
    ax: Axes, handles: Sequence[Any], labels: Iterable[str], beside: bool = False
) -> None:
    """Outside the axes, where it hides nothing: above them, or to their right."""
    ax.legend(
        handles,
        list(labels),
        loc="upper left" if beside else "lower right",
        bbox_to_anchor=(1.02, 1) if beside else (1, 1.01),
        ncols=1 if beside else len(handles),
        borderaxespad=0,
        borderpad=0.1,
        columnspacing=1.2,
        handlelength=1.4,
        frameon=False,
        fontsize=SIZE - 0.5,
    )


def finish(
    ax: Axes, x_label: str, y_label: str, grid: Literal["x", "y", "both"] | None = "y"
) -> None:
    """Label the axes, quieten the frame, and give every text a font that can draw it."""
    ax.set_xlabel(x_label, color=palette.MUTED, size=SIZE)
    ax.set_ylabel(y_label, color=palette.MUTED, size=SIZE)
    ax.tick_params(color=palette.LINE, labelcolor=palette.INK, labelsize=SIZE, length=3)
    ax.tick_params(which="minor", length=0)
    for side, spine in ax.spines.items():
        spine.set(color=palette.LINE, visible=side in ("left", "bottom"))
    if grid:
        ax.grid(axis=grid, color=palette.FAINT, linewidth=0.6)
    ax.set_axisbelow(True)
    texts = [*ax.get_xticklabels(), *ax.get_yticklabels(), *ax.findobj(Text)]
    families = fonts.families("".join(text.get_text() for text in texts))
    for text in texts:
        text.set(fontfamily=families, parse_math=False, usetex=False)
