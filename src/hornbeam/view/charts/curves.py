"""A score against leaves, depth or training rows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from hornbeam.explain.curves import Curve
from hornbeam.explain.evaluation import ACCURACY
from hornbeam.explain.literals import count, figure
from hornbeam.language import Phrase
from hornbeam.view import palette
from hornbeam.view.charts.frame import add_legend, as_percent, finish

LEAVES = Phrase("leaves", "叶节点数")
DEPTH = Phrase("depth", "深度")
ROWS = Phrase("training rows", "训练样本数")
HELD_OUT = Phrase("held-out, ± 1 s.e.", "留出数据 ± 1 标准误")
TRAINING = Phrase("training", "训练数据")
THIS_TREE = Phrase("this tree: {size}", "本树：{size}")


def draw_curve(ax: Axes, curve: Curve, along: Phrase, mark: int | None, lang: str) -> None:
    """`along` is LEAVES, DEPTH or ROWS, and `mark` is the model's own size."""
    sizes, means = curve.sizes, curve.held_out
    style: dict[str, Any] = {"marker": "o" * (len(sizes) <= 30), "markersize": 3, "linewidth": 1.6}
    ax.fill_between(
        sizes, means - curve.error, means + curve.error, color=palette.tint(palette.ACCENT), lw=0
    )
    lines = {HELD_OUT(lang): ax.plot(sizes, means, color=palette.ACCENT, **style)[0]}
    if curve.training is not None:
        lines[TRAINING(lang)] = ax.plot(sizes, curve.training, color=palette.LINE, **style)[0]
    if mark is not None:
        line = ax.axvline(mark, color=palette.CONTRAST, linestyle="--", linewidth=1.2)
        lines[THIS_TREE(lang, size=count(mark))] = line
    if along is LEAVES and np.max(sizes) > 12:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if np.max(sizes) < 1500 else (1,)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    ax.xaxis.set_major_formatter(lambda size, _: count(size))
    if curve.measure is ACCURACY:
        as_percent(ax.yaxis)
    else:
        ax.yaxis.set_major_formatter(lambda score, _: figure(score))
    add_legend(ax, list(lines.values()), lines)
    finish(ax, along(lang), curve.measure(lang))
