"""Predictions against the truth: the confusion matrix, ROC, and for numbers, bands."""

import numpy as np
from matplotlib.axes import Axes

from hornbeam.errors import HornbeamError
from hornbeam.explain.evaluation import ClassScores, NumberScores, largest, ratio
from hornbeam.explain.literals import count, percent
from hornbeam.language import Phrase
from hornbeam.view import figures, palette
from hornbeam.view.charts.frame import (
    SIZE,
    add_legend,
    as_percent,
    finish,
    in_full,
    names_across,
    short,
)

MOST_CLASSES, MOST_CURVES, N_BANDS = 30, 7, 10

TRUE_CLASS = Phrase("true class", "真实类别")
DECISION = Phrase("decision", "判定类别")
COMMONEST = Phrase(" (the {n} commonest classes)", "（最常见的 {n} 个类别）")
FALSE_ALARMS = Phrase("false positive rate", "假正例率")
CAUGHT = Phrase("true positive rate", "真正例率")
PREDICTED = Phrase("predicted", "预测值")
ACTUAL = Phrase("actual", "真实值")
MEAN = Phrase("mean, and middle 80% of rows", "均值及中间 80% 的样本")
PERFECT = Phrase("exact", "完全准确")


def confusion_size(scores: ClassScores) -> tuple[float, float]:
    """In inches. Many classes need twice the room."""
    width, height = figures.SIZE
    return (2 * width, 2 * height) if len(scores.classes) > 10 else figures.SIZE


def draw_confusion(ax: Axes, scores: ClassScores, lang: str) -> None:
    """Cells are shaded by their share of the true class."""
    kept = largest(scores.support, MOST_CLASSES)
    cells, n = scores.confusion[np.ix_(kept, kept)], len(kept)
    shares = np.nan_to_num(ratio(cells, scores.support[kept, None]))
    for true, decided in np.argwhere((cells > 0) | (n <= 5)).tolist():
        share = float(shares[true, decided])
        ax.bar(
            decided, 0.96, 0.96, true - 0.48, color=palette.tint(palette.MUTED, 0.08 + 0.92 * share)
        )
        words = count(cells[true, decided]) + f"\n{percent(share)}" * (n <= 5)
        ink = palette.PAPER if share > 0.68 else palette.INK
        size = SIZE + 1 if n <= 5 else SIZE - 1
        ax.text(decided, true, words, ha="center", va="center", color=ink, size=size)
    names = list(scores.classes[kept])
    names_across(ax, range(n), names)
    ax.set_yticks(range(n), [short(name, 110, lines=2 if n <= 5 else 1) for name in names])
    ax.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5))
    part = COMMONEST(lang, n=n) * (n < len(scores.classes))
    finish(ax, DECISION(lang) + part, TRUE_CLASS(lang), grid=None)


def draw_roc(ax: Axes, scores: ClassScores, colours: list[str], lang: str) -> None:
    """Each class against the rest."""
    if not (present := scores.ranked):
        raise HornbeamError("A ROC curve needs rows of two classes. These rows have one.")
    kept = [present[at] for at in largest(scores.support[present], MOST_CURVES)]
    ax.plot([0, 1], [0, 1], color=palette.LINE, linestyle="--", linewidth=1)
    lines = [ax.plot(*scores.roc(at), color=colours[at], linewidth=1.8)[0] for at in kept]
    room = 90 if len(kept) > 1 else 200
    labels = [f"{short(scores.classes[at], room)}: AUC {scores.auc(at):.3f}" for at in kept]
    add_legend(ax, lines, labels, beside=len(kept) > 1)
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    as_percent(ax.xaxis)
    as_percent(ax.yaxis)
    part = COMMONEST(lang, n=len(kept)) * (len(kept) < len(present))
    finish(ax, FALSE_ALARMS(lang) + part, CAUGHT(lang), grid="both")


def draw_bands(ax: Axes, scores: NumberScores, lang: str) -> None:
    """The actual numbers in bands of rows with like predictions, so that no single row shows."""
    order = np.argsort(scores.predicted, kind="stable")
    bands = np.array_split(order, min(N_BANDS, max(1, scores.rows // 5)))
    predicted = [scores.predicted[rows].mean() for rows in bands]
    low, high = np.transpose([np.quantile(scores.truth[rows], [0.1, 0.9]) for rows in bands])
    ends = [min(predicted), max(predicted)]
    (exact,) = ax.plot(ends, ends, color=palette.LINE, linestyle="--", linewidth=1)
    ax.vlines(predicted, low, high, color=palette.tint(palette.ACCENT, 0.35), linewidth=4)
    (means,) = ax.plot(predicted, [scores.truth[rows].mean() for rows in bands], "o", ms=5)
    means.set_color(palette.ACCENT)
    add_legend(ax, [means, exact], [MEAN(lang), PERFECT(lang)])
    in_full(ax.xaxis)
    in_full(ax.yaxis)
    finish(ax, PREDICTED(lang), ACTUAL(lang), grid="both")
