"""From a model to a finished drawing: fold, make the cards, lay them out, add the legend."""

from collections.abc import Collection

from hornbeam.errors import HornbeamError
from hornbeam.explain.literals import count
from hornbeam.language import Phrase
from hornbeam.view import palette
from hornbeam.view.picture import legend
from hornbeam.view.picture.cards import Cards
from hornbeam.view.picture.folding import Branches
from hornbeam.view.picture.layout import Layout, Stop, arrange
from hornbeam.view.picture.shapes import Drawing, Placed, Ribbon

MARGIN, LEAST_WIDTH = 18.0, 360.0
PAGE_WIDTH = 1400.0
"""A tree any wider is turned to grow to the right, if that makes it narrower."""

DESCRIPTION = Phrase("Decision tree. Leaves: {n}.", "决策树，共 {n} 个叶节点。")


def compose(
    cards: Cards,
    shown: Branches,
    lit: Collection[int] = (),
    direction: str = "auto",
    title: str | None = None,
) -> Drawing:
    """The picture of the nodes in `shown`, with those in `lit` standing out."""
    root = next(iter(shown))
    stops = {node: cards.stop(node, len(shown[node]), root, node in lit) for node in shown}
    layout = fitting_layout(shown, stops, direction)
    room = max(layout.width, LEAST_WIDTH)
    head = legend.heading(cards, shown, title, room)
    foot = legend.footing(cards, shown, room, legend.remarks(cards, shown, bool(lit)))
    left, top = MARGIN + (room - layout.width) / 2, MARGIN + head.height + 12
    bottom = top + layout.height + 16
    panels = [Placed(head, MARGIN, MARGIN)]
    for node, stop in stops.items():
        for panel, (x, y) in (stop.answer, layout.answers[node]), (stop.card, layout.cards[node]):
            panels += [Placed(panel, left + x, top + y)] if panel.width else []
    ribbons = [
        Ribbon(
            tuple((left + x, top + y) for x, y in layout.edges[node]),
            stops[node].thickness + (node in lit),
            palette.MUTED if node in lit else palette.EDGE,
        )
        for node in sorted(layout.edges, key=lambda node: node in lit)
    ]
    return Drawing(
        room + 2 * MARGIN,
        bottom + foot.height + MARGIN,
        ribbons,
        [*panels, Placed(foot, MARGIN, bottom)],
        DESCRIPTION(cards.style.lang, n=count(cards.tree.n_leaves)),
    )


def fitting_layout(shown: Branches, stops: dict[int, Stop], direction: str) -> Layout:
    if direction not in ("auto", "down", "right"):
        raise HornbeamError(f'direction must be "auto", "down" or "right", not {direction!r}.')
    layout = arrange(shown, stops, down=direction != "right")
    if direction != "auto" or layout.width <= PAGE_WIDTH:
        return layout
    return min(layout, arrange(shown, stops, down=False), key=lambda each: each.width)
