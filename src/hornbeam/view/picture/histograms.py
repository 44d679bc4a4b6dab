"""How the rows at a split lie along its column, drawn inside its card."""

from collections.abc import Sequence

import numpy as np

from hornbeam.arrays import Floats, Ints
from hornbeam.explain.captions import Captions
from hornbeam.explain.literals import figure
from hornbeam.growth.settings import Sample
from hornbeam.tree import routing
from hornbeam.tree.conditions import Interval, Levels, branches
from hornbeam.view import lettering, palette
from hornbeam.view.picture.shapes import Box, Panel, Text

HEIGHT, N_BINS, LABEL_SIZE = 36.0, 24, 9.0

Binned = tuple[Ints, int, list[float], tuple[str, str]]
"""Each row's bin (-1 for none), the number of bins, where the branches part in units of bins,
and the words for the two ends."""


def add_histogram(
    card: Panel,
    margin: float,
    captions: Captions,
    colours: Sequence[str],
    sample: Sample,
    node: int,
) -> None:
    """Extend a card by bars, stacked by class, with a line where the branches part."""
    rows, fractions = routing.rows_at(captions.tree, sample.columns, node)
    values = sample.columns.column(int(captions.tree.feature[node]))[rows].astype(float)
    known = ~np.isnan(values)
    if not known.any():
        return
    rows, weights = rows[known], (fractions * sample.weights_of(rows))[known]
    binned = _by_level if np.isnan(captions.tree.threshold[node]) else _by_value
    bins, n_bins, cuts, ends = binned(captions, node, values[known])
    classes = sample.targets[0][rows] if sample.n_classes else np.zeros(len(rows), int)
    mass = np.zeros((n_bins + 1, classes.max() + 1))
    np.add.at(mass, (bins, classes), weights)
    room, floor = card.width - 2 * margin, card.height + 8 + HEIGHT
    heights = HEIGHT * mass[:-1] / (mass[:-1].sum(axis=1).max() or 1.0)
    tops, step = floor - heights.cumsum(axis=1), room / n_bins
    for at, label in np.argwhere(heights > 0.05).tolist():
        fill = colours[label] if sample.n_classes else palette.LINE
        x = margin + (at + 0.08) * step
        card.boxes.append(Box(x, tops[at, label], 0.84 * step, heights[at, label], fill))
    card.boxes.append(Box(margin, floor, room, 0.7, palette.LINE))
    for cut in cuts:
        x = margin + cut * step - 0.5
        card.boxes.append(Box(x, floor - HEIGHT - 2, 1, HEIGHT + 5, palette.INK))
    low, high = (lettering.wrapped(end, room / 2 - 4, LABEL_SIZE, most=1)[0] for end in ends)
    scale = Text(margin, floor + 12, low, LABEL_SIZE, palette.MUTED)
    card.texts += [scale, scale._replace(x=margin + room, words=high, anchor="end")]
    card.height = floor + 10


def _by_value(captions: Captions, node: int, values: Floats) -> Binned:
    first = branches(captions.tree, node)[0]
    assert isinstance(first, Interval)
    cuts = [first.high.at] if first.high else []
    low, high = min([float(values.min()), *cuts]), max([float(values.max()), *cuts])
    plain = captions.model.schema.features[first.feature].is_plain_number
    ends = [low, high]
    left, right = map(figure, ends) if plain else captions.words.values(first.feature, ends)
    step = (high - low) / N_BINS or 1.0
    if (values == values.round()).all():
        step = np.ceil(step)
    # A bin's edge lies on the threshold, so that no bar mixes the two branches.
    anchor = cuts[0] if cuts else low
    bins = np.ceil((values - anchor) / step).astype(int)
    lowest, highest = min(bins.min(), 0), max(bins.max(), 1)
    return bins - lowest, highest - lowest + 1, [1.0 - lowest] * len(cuts), (left, right)


def _by_level(captions: Captions, node: int, values: Floats) -> Binned:
    feature = int(captions.tree.feature[node])
    groups = [sorted(at.codes) for at in branches(captions.tree, node) if isinstance(at, Levels)]
    order = [code for group in groups for code in group]
    names = captions.words.level_names(feature)
    n_bins = min(len(order), 2 * N_BINS)
    place = np.full(len(names), -1)
    place[order] = np.arange(len(order)) * n_bins // len(order)
    cuts = np.cumsum([len(group) for group in groups[:-1]]) * n_bins / len(order)
    ends = names[order[0]], names[order[-1]]
    return place[values.astype(int)], n_bins, cuts.tolist() if len(cuts) < N_BINS else [], ends
