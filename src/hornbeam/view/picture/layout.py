"""Where each node goes, so that nothing overlaps.

Positions are worked out `along` the direction of growth and `across` it, which serves a tree that
grows down and one that grows to the right. Each level has a lane for the answers, a lane for the
cards, and then a lane that only edges cross. The report's script repeats this for a live tree.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.view.picture.folding import Branches
from hornbeam.view.picture.shapes import Panel, Point

GAP = 12.0
"""Between neighbours on one level."""
STUB = 9.0
"""Of edge, between an answer and its card."""
BEND = (26.0, 0.16, 72.0)
"""The lane of edges: its least length, its length per pixel of sideways travel, and its most.
The width of its thickest edge is added."""


class Stop(NamedTuple):
    """A node as drawn: its card, the answer that leads to it, and the width of that edge."""

    card: Panel
    answer: Panel
    thickness: float


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    cards: dict[int, Point]
    answers: dict[int, Point]
    edges: dict[int, tuple[Point, ...]]
    """By the node that each leads to."""


class _Lanes(NamedTuple):
    """Where a level's answers start, where its cards start, and where its cards end."""

    start: float
    cards: float
    end: float


def arrange(shown: Branches, stops: dict[int, Stop], down: bool) -> Layout:
    def turned(across: float, along: float) -> Point:
        return (across, along) if down else (along, across)

    cards = {node: turned(stop.card.width, stop.card.height) for node, stop in stops.items()}
    answers = {node: turned(stop.answer.width, stop.answer.height) for node, stop in stops.items()}
    breadth = {node: max(cards[node][0], answers[node][0]) for node in shown}
    middle = _middles(shown, breadth)
    lanes = _lanes(shown, stops, middle, cards, answers)
    layout = Layout(
        *turned(
            max(middle[node] + breadth[node] / 2 for node in shown),
            max(lanes[node].end for node in shown),
        ),
        cards={
            node: turned(middle[node] - cards[node][0] / 2, lanes[node].cards) for node in shown
        },
        answers={
            node: turned(middle[node] - across / 2, lanes[node].cards - STUB - along)
            for node, (across, along) in answers.items()
        },
        edges={},
    )
    for node, children in shown.items():
        # The edges leave side by side, as a river divides, but never from beyond the card.
        total = sum(stops[child].thickness for child in children)
        squeeze, taken = min(1.0, 0.7 * cards[node][0] / (total or 1.0)), 0.0
        for child in children:
            source = middle[node] + squeeze * (taken + (stops[child].thickness - total) / 2)
            taken += stops[child].thickness
            route = _route(source, lanes[node], middle[child], lanes[child])
            layout.edges[child] = tuple(turned(*point) for point in route)
    return layout


def _route(source: float, above: _Lanes, target: float, below: _Lanes) -> list[Point]:
    halfway = (above.end + below.start) / 2
    leaving = [(source, along) for along in (above.cards + STUB, above.end, halfway)]
    return leaving + [(target, along) for along in (halfway, below.start, below.cards + STUB)]


def _middles(shown: Branches, breadth: dict[int, float]) -> dict[int, float]:
    """Slide each subtree up against its neighbours, and centre each parent over its children."""
    outlines: dict[int, Floats] = {}
    offset: dict[int, float] = {}
    for node in reversed(shown):
        # An outline has a row per level: the lowest and highest position that the subtree takes.
        below = np.empty((0, 2))
        for child in shown[node]:
            outline = outlines.pop(child)
            shared = min(len(below), len(outline))
            clash = below[:shared, 1] - outline[:shared, 0]
            offset[child] = float(clash.max()) + GAP if shared else 0.0
            outline += offset[child]
            outline[:shared, 0] = below[:shared, 0]
            below = np.concatenate([outline, below[len(outline) :]])
        centre = offset[shown[node][-1]] / 2 if shown[node] else 0.0
        for child in shown[node]:
            offset[child] -= centre
        outlines[node] = np.concatenate([[[-breadth[node] / 2, breadth[node] / 2]], below - centre])
    ((root, outline),) = outlines.items()
    middle = {root: -float(outline.min())}
    for node, children in shown.items():
        middle.update((child, middle[node] + offset[child]) for child in children)
    return middle


def _lanes(
    shown: Branches,
    stops: dict[int, Stop],
    middle: dict[int, float],
    cards: dict[int, Point],
    answers: dict[int, Point],
) -> dict[int, _Lanes]:
    lanes: dict[int, _Lanes] = {}
    level, start = [next(iter(shown))], 0.0
    while level:
        first_card = start + max(answers[node][1] for node in level) + (STUB if lanes else 0.0)
        end = first_card + max(cards[node][1] for node in level)
        lanes.update(dict.fromkeys(level, _Lanes(start, first_card, end)))
        travel = [abs(middle[child] - middle[node]) for node in level for child in shown[node]]
        least, slope, most = BEND
        level = [child for node in level for child in shown[node]]
        thickest = max((stops[node].thickness for node in level), default=0.0)
        start = end + min(max(least, slope * max(travel, default=0.0)), most) + thickest
    return lanes
