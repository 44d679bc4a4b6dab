"""Which columns matter."""

import numpy as np
from matplotlib.axes import Axes

from hornbeam.arrays import Floats
from hornbeam.explain.cells import used_features
from hornbeam.explain.importances import Importances
from hornbeam.explain.literals import percent
from hornbeam.language import Phrase
from hornbeam.tree.model import Model
from hornbeam.view import palette
from hornbeam.view.charts.frame import SIZE, as_percent, finish, short

MOST_COLUMNS = 15

BY_IMPURITY = Phrase("share of the impurity removed", "占不纯度下降总量的比例")
BY_SHUFFLING = Phrase("{measure} when the column is shuffled", "打乱该列后{measure}")
NO_SPLITS = Phrase("The tree uses no column.", "该树未使用任何列。")
TOP = Phrase(" (top {n})", "（前 {n} 个）")


def draw_impurity(ax: Axes, model: Model, lang: str) -> None:
    shares = model.tree.compute_feature_importances()
    as_percent(ax.xaxis)
    _bars(ax, model, shares, None, BY_IMPURITY(lang), lang)


def draw_permutation(ax: Axes, model: Model, found: Importances, lang: str) -> None:
    label = BY_SHUFFLING(lang, measure=found.measure(lang))
    _bars(ax, model, found.mean, found.spread, label, lang)


def _bars(
    ax: Axes, model: Model, amounts: Floats, spread: Floats | None, label: str, lang: str
) -> None:
    used = np.array(used_features(model.tree), np.intp)
    order = used[np.argsort(-amounts[used], kind="stable")][:MOST_COLUMNS]
    places = np.arange(len(order))
    bars = ax.barh(
        places,
        amounts[order],
        0.66,
        color=palette.ACCENT,
        xerr=None if spread is None or not len(order) else spread[order],
        error_kw={"ecolor": palette.INK, "elinewidth": 0.9},
    )
    words = [percent(at) if spread is None else f"{at:z.3f}" for at in amounts[order]]
    ax.bar_label(bars, words, padding=3, size=SIZE - 1, color=palette.MUTED)
    names = [model.schema.features[at].name for at in order]
    ax.set_yticks(places, [short(name, lines=2 if len(names) <= 7 else 1) for name in names])
    ax.set_ylim(max(len(order), 5) - 0.4, -0.6)
    ax.margins(x=0.16)
    ax.locator_params(axis="x", nbins=5)
    if not len(order):
        ax.text(0.5, 0.5, NO_SPLITS(lang), ha="center", size=SIZE, transform=ax.transAxes)
        ax.set_xlim(0, 1)
    finish(ax, label + TOP(lang, n=MOST_COLUMNS) * (len(used) > MOST_COLUMNS), "", grid="x")
