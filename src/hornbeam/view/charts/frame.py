"""The look that all charts share."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from hornbeam.explain.literals import figure, harmless
from hornbeam.view import fonts, lettering, palette

SIZE = 9.5


def short(name: object, room: float = 150.0, lines: int = 1) -> str:
    """A user's name, within so many points across, which leaves room for the chart."""
    return "\n".join(lettering.wrapped(harmless(name), room, SIZE, most=lines))


def names_across(ax: Axes, places: Sequence[int], names: Sequence[object]) -> None:
    """Names under the axes: level if they fit or can be wrapped, and otherwise slanted."""
    room = ax.get_window_extent().width * 72 / ax.figure.dpi * 0.8 / len(names)
    if room >= 70 or all(lettering.width(harmless(name), SIZE) <= room for name in names):
        ax.set_xticks(places, [short(name, room, lines=2) for name in names])
    else:
        slanted = [short(name, 100) for name in names]
        ax.set_xticks(places, slanted, rotation=45, rotation_mode="anchor", ha="right")


def in_full(axis: Axis) -> None:
    """Write 2,500,000, where Matplotlib would write 2.5 and put 1e6 in a corner."""
    low, high = axis.get_view_interval()
    if high - low > 100 and 1e4 <= max(-low, high) < 1e15:
        axis.set_major_formatter(lambda value, _: figure(value + 0.0))
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))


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
