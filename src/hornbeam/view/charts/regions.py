"""What the tree decides across two of its columns."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from hornbeam.arrays import Array, Floats
from hornbeam.explain.cells import used_features
from hornbeam.explain.holdout import thinned
from hornbeam.explain.literals import duration, figure, moment
from hornbeam.explain.thresholds import DAY
from hornbeam.growth.settings import Sample
from hornbeam.language import Phrase
from hornbeam.tree.columns import Columns
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature
from hornbeam.view import palette
from hornbeam.view.charts.frame import add_legend, finish, in_full, names_across, short

MOST_CELLS, MOST_POINTS, MOST_LABELS, N_SHADES = 200, 1500, 14, 7
"""Cells and labels are per axis."""

OTHERS_HELD = Phrase(
    "(other columns at their median or commonest value)", "（其余列取中位数或最常见值）"
)


@dataclass(frozen=True, eq=False)
class Plane:
    """A grid whose lines are the tree's own thresholds, and the answer in each cell."""

    pair: list[int]
    edges: list[Floats]
    answers: Array
    """(cells up, cells across): class positions, or numbers."""


def ranked_columns(model: Model) -> list[int]:
    """The most important first."""
    return [int(at) for at in np.argsort(-model.tree.compute_feature_importances(), kind="stable")]


def plane_of(model: Model, columns: Columns, pair: list[int]) -> Plane:
    edges = [_edges(model, columns, feature) for feature in pair]
    across, up = np.meshgrid(*((line[:-1] + line[1:]) / 2 for line in edges))
    store = [np.zeros(across.size)] * model.tree.n_features
    for feature in used_features(model.tree):
        store[feature] = np.full(across.size, _typical(columns, feature))
    store[pair[0]], store[pair[1]] = across.ravel(), up.ravel()
    values = model.values(Columns(store, columns.features, across.size))[:, 0]
    answers = model.decide(values) if model.is_classifier else values[:, 0]
    return Plane(pair, edges, answers.reshape(across.shape))


def _known(columns: Columns, feature: int) -> Floats:
    values = columns.column(feature).astype(float)
    known: Floats = values[~np.isnan(values)]
    return known


def _typical(columns: Columns, feature: int) -> float:
    values = _known(columns, feature)
    if not len(values):
        return np.nan
    if columns.features[feature].kind == "categorical":
        return float(np.bincount(values.astype(int)).argmax())
    return float(np.median(values))


def _edges(model: Model, columns: Columns, feature: int) -> Floats:
    if levels := columns.features[feature].levels:
        return np.arange(min(len(levels), MOST_CELLS) + 1) - 0.5
    values = _known(columns, feature)
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    margin = 0.04 * (high - low) or 0.5
    cuts = np.unique(model.tree.threshold[model.tree.feature == feature])
    cuts = cuts[(low <= cuts) & (cuts <= high)]
    if len(cuts) > MOST_CELLS:
        cuts = np.linspace(low, high, MOST_CELLS)
    return np.concatenate([[low - margin], cuts, [high + margin]])


def draw_regions(ax: Axes, model: Model, plane: Plane, rows: Sample | None, lang: str) -> None:
    """The plane, with the rows over it if any are given."""
    dots = thinned(rows, MOST_POINTS) if rows else None
    cells, marks = plane.answers, dots.targets[0] if dots else np.zeros(0, int)
    if (classes := model.schema.targets[0].classes) is not None:
        colours, names = palette.class_colours(model), [short(name, 90, 2) for name in classes]
        fills = [palette.tint(colour, 0.3) for colour in colours]
    else:
        steps = np.histogram_bin_edges(cells, N_SHADES)
        colours = fills = [palette.number_colour(at) for at in np.linspace(0, 1, N_SHADES)]
        names = [f"{figure(low)} – {figure(high)}" for low, high in pairwise(steps)]
        cells, marks = (np.digitize(numbers, steps[1:-1]) for numbers in (cells, marks))
    ax.pcolormesh(
        *plane.edges,
        cells,
        cmap=ListedColormap(fills),
        vmin=-0.5,
        vmax=len(fills) - 0.5,
        rasterized=True,
    )
    if dots:
        across, up = (_scattered(dots.columns, feature) for feature in plane.pair)
        ax.scatter(
            across, up, 13, np.array(colours)[marks], edgecolors=palette.PAPER, linewidths=0.4
        )
    keyed = np.union1d(cells, marks)[:MOST_LABELS].tolist()
    swatches = [Patch(color=(colours if dots else fills)[at]) for at in keyed]
    add_legend(ax, swatches, [names[at] for at in keyed], beside=True)
    first, second = (model.schema.features[at] for at in plane.pair)
    ax.set(xlim=plane.edges[0][[0, -1]], ylim=plane.edges[1][[0, -1]])
    _ticks(ax.xaxis, first, plane.edges[0], lang)
    _ticks(ax.yaxis, second, plane.edges[1], lang)
    held = not np.isin(used_features(model.tree), plane.pair).all()
    across_name = short(first.name, 240) + f"\n{OTHERS_HELD(lang)}" * held
    finish(ax, across_name, short(second.name, lines=2), grid=None)


def _scattered(columns: Columns, feature: int) -> Floats:
    """A column's values, with the rows of each category spread over its band."""
    jitter = np.random.default_rng(feature).uniform(-0.38, 0.38, columns.n_rows)
    return columns.column(feature) + jitter * bool(columns.features[feature].levels)


def _ticks(axis: Axis, feature: Feature, edges: Floats, lang: str) -> None:
    if feature.kind == "categorical":
        places = range(0, len(edges) - 1, math.ceil(len(edges) / MOST_LABELS))
        names = [feature.levels[at] for at in places]
        if axis is axis.axes.xaxis:
            names_across(axis.axes, places, names)
        else:
            axis.set_ticks(places, [short(name, 100) for name in names])
    elif feature.kind == "datetime":
        moments = np.linspace(edges[0], edges[-1], 9)[1::2].tolist()
        length = 10 if edges[-1] - edges[0] > 8 * DAY else 19
        axis.set_ticks(moments, [moment(at, feature)[:length].replace(" ", "\n") for at in moments])
    elif feature.clock:
        span = edges[-1] - edges[0]
        unit = next((unit for unit in (86_400, 3_600, 60) if span > 3 * unit), 1)
        steps = MaxNLocator(5, integer=True).tick_values(edges[0] / unit, edges[-1] / unit)
        times = [round(at * unit, 9) for at in steps if edges[0] <= at * unit <= edges[-1]]
        axis.set_ticks(times, [duration(at, lang, in_days=unit == 86_400) for at in times])
    else:
        in_full(axis)
