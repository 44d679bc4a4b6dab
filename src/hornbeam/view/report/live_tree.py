"""What the page's script needs in order to fold the tree and show each node's arithmetic."""

from functools import cache
from typing import Any

from hornbeam.explain.captions import rows_in_words
from hornbeam.view import palette
from hornbeam.view.picture import folding, layout, svg
from hornbeam.view.picture.cards import Cards
from hornbeam.view.picture.folding import Branches
from hornbeam.view.picture.shapes import Panel
from hornbeam.view.report.evidence import Evidence
from hornbeam.view.report.split_tables import arithmetic
from hornbeam.view.report.tables import shortened

MOST_ENDS, MOST_DEPTH = 200, 30
"""How much of a tree the page holds."""
WINDOW, LEAST_SCALE = (1060, 820), 0.8
"""The page opens with as much of the tree as is legible in this window."""


def embedded(cards: Cards) -> Branches:
    return folding.unfolded(cards.tree, 0, MOST_ENDS, MOST_DEPTH)


def opening_view(cards: Cards, held: Branches) -> tuple[Branches, bool]:
    """The most nodes that are legible together, and whether they grow down."""
    stop = cache(cards.stop)
    views = [
        _within(cards, held, ends, depth) for ends in (32, 20, 14, 10, 7) for depth in range(1, 8)
    ]
    for shown in sorted(views, key=len, reverse=True):
        stops = {node: stop(node, len(shown[node])) for node in shown}
        for down in (True, False):
            arranged = layout.arrange(shown, stops, down)
            if min(WINDOW[0] / arranged.width, WINDOW[1] / arranged.height) >= LEAST_SCALE:
                return shown, down
    return views[0], False


def _within(cards: Cards, held: Branches, ends: int, depth: int) -> Branches:
    wanted = folding.unfolded(cards.tree, 0, max(ends, len(held[0])), depth)
    shown = {0: held[0]}
    for node in held:
        for child in shown.get(node, []):
            shown[child] = held[child] if wanted.get(child) else []
    return dict(sorted(shown.items()))


def script_data(
    evidence: Evidence, cards: Cards, held: Branches, shown: Branches, down: bool
) -> dict[str, Any]:
    tree, lang = cards.tree, cards.style.lang
    busiest = sorted(held, key=lambda node: -tree.rows[node])
    sums = arithmetic(evidence, busiest, lang)
    return {
        "down": down,
        "gap": layout.GAP,
        "stub": layout.STUB,
        "bend": layout.BEND,
        "edge": palette.EDGE,
        "nodes": {
            node: _node(cards, node, children) | sums[node] | {"open": bool(shown.get(node))}
            for node, children in held.items()
        },
    }


def _node(cards: Cards, node: int, children: list[int]) -> dict[str, Any]:
    stop, captions = cards.stop(node, len(children)), cards.captions
    return {
        "children": children,
        "card": _panel(stop.card),
        "folded": _panel(cards.card(node, 0)) if children else None,
        "answer": _panel(stop.answer),
        "thickness": stop.thickness,
        "heading": f"#{node} {', '.join(captions.headings(node))}",
        "rule": shortened(captions.rule(node)),
        "facts": [
            rows_in_words(cards.tree.rows[node], captions.lang),
            *stop.card.tooltip.splitlines(),
        ],
    }


def _panel(panel: Panel) -> dict[str, Any]:
    return {"width": panel.width, "height": panel.height, "markup": svg.markup(panel)}
