"""A node as a card, and the answer on the edge that leads to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hornbeam.explain.captions import Captions, Detail
from hornbeam.explain.literals import count, listing, percent
from hornbeam.growth.settings import Sample
from hornbeam.tree.model import Model
from hornbeam.view import lettering, palette
from hornbeam.view.picture.histograms import add_histogram
from hornbeam.view.picture.layout import Stop
from hornbeam.view.picture.shapes import Box, Panel, Text, stacked_bar

PADDING, BAR = 8.0, 6.0
HEADING_SIZE, FACT_SIZE, ID_SIZE, ANSWER_SIZE = 13.0, 11.0, 10.0, 12.0
LEAST_WIDTH, HEADING_ROOM, ANSWER_ROOM, HISTOGRAM_WIDTH = 64.0, 180.0, 140.0, 140.0
MOST_CLASSES = 6
"""In a tooltip."""
THINNEST, THICKEST = 1.2, 26.0


@dataclass(frozen=True)
class Style:
    lang: str = "en"
    detail: Detail = field(default_factory=Detail)
    colours: Sequence[str] = ()
    """For the classes of the first output, in place of the palette's."""
    filled: bool = True
    radius: float = 6.0
    histograms: Sample | None = None
    """The rows to draw in each split's card."""


def blank_mark(x: float, y: float) -> Box:
    """The dot that shows the route of blanks, by its centre."""
    return Box(x - 2.75, y - 2.75, 5.5, 5.5, palette.MUTED, radius=2.75)


class Cards:
    """Makes the panels of one model's nodes."""

    def __init__(self, model: Model, style: Style) -> None:
        self.model, self.tree, self.style = model, model.tree, style
        self.captions = Captions(model, style.detail, style.lang)
        self._colours = [palette.class_colours(model, at) for at in self.captions.outputs]
        self._colours[0] = list(style.colours or self._colours[0])

    def stop(self, node: int, n_shown: int, root: int = 0, lit: bool = False) -> Stop:
        """A node with `n_shown` of its branches, in a picture that starts at `root`."""
        card = self.card(node, n_shown, lit)
        if node == root:
            return Stop(card, Panel(), 0.0)
        share = self.tree.rows[node] / (self.tree.rows[root] or 1.0)
        return Stop(card, self._answer(node, lit), max(THINNEST, THICKEST * float(share)))

    def class_colour(self, position: int, output: int = 0) -> str:
        return self._colours[output][position]

    def card(self, node: int, n_shown: int, lit: bool = False) -> Panel:
        card = self._lettered(node, n_shown)
        if self.tree.rows[node]:
            for output in self.captions.outputs:
                card.boxes += self._bar(node, output, card.height + 3, card.width - 2 * PADDING)
                card.height += BAR + 3
        if self.style.histograms and not self.tree.is_leaf[node]:
            sample = self.style.histograms
            add_histogram(card, PADDING, self.captions, self._colours[0], sample, node)
        card.height += PADDING
        frame = self._frame(node, card, lit)
        if not n_shown and not self.tree.is_leaf[node]:
            # A folded split looks like the top card of a pile.
            card.boxes[:0] = [frame._replace(x=shift, y=shift) for shift in (6, 3, 0)]
            card.width, card.height = card.width + 6, card.height + 6
        else:
            card.boxes.insert(0, frame)
        card.tooltip = self._tooltip(node)
        return card

    def _lettered(self, node: int, n_shown: int) -> Panel:
        captions, texts, y = self.captions, [], 3.0
        lines = [(text, HEADING_SIZE, palette.INK, True) for text in captions.headings(node)]
        lines += [(text, FACT_SIZE, palette.MUTED, False) for text in captions.facts(node)]
        lines += [(text, FACT_SIZE, palette.INK, True) for text in captions.marks(node, n_shown)]
        for text, size, colour, bold in lines:
            for line in lettering.wrapped(text, HEADING_ROOM, size, bold, most=3):
                y += size + 3
                texts.append(Text(PADDING, y, line, size, colour, bold))
        tag = Text(0, texts[0].y, f"#{node}", ID_SIZE, palette.MUTED, anchor="end")
        tags = [tag] if self.style.detail.ids else []
        least = HISTOGRAM_WIDTH if self.style.histograms and n_shown else LEAST_WIDTH
        first = texts[0].width + sum(10 + tag.width for tag in tags)
        inner = max(least, first, *(text.width for text in texts[1:]))
        texts += [tag._replace(x=PADDING + inner) for tag in tags]
        return Panel(inner + 2 * PADDING, y + 3, texts=texts)

    def _frame(self, node: int, card: Panel, lit: bool) -> Box:
        fill, stroke, thickness = palette.PAPER, palette.LINE, 1.0
        if self.tree.is_leaf[node] and self.style.filled:
            stroke = self.colour(node)
            fill = self.fill(node) if self.tree.rows[node] else fill
        if lit or self.tree.forced[node]:
            stroke, thickness = palette.INK, 2.2 if lit else 1.4
        dashed = not self.tree.rows[node]
        size = card.width, card.height
        return Box(0, 0, *size, fill, stroke, self.style.radius, thickness, dashed)

    def fill(self, node: int) -> str:
        return palette.tint(self.colour(node))

    def colour(self, node: int, output: int = 0) -> str:
        if self.model.is_classifier:
            return self.class_colour(self.captions.decision(node, output), output)
        return palette.number_colour(self._height(node, output))

    @cached_property
    def extremes(self) -> list[tuple[float, float]]:
        """Per output of a regression tree, the lowest and highest prediction."""
        values = self.tree.value[:, self.captions.outputs, 0]
        return list(zip(values.min(axis=0).tolist(), values.max(axis=0).tolist(), strict=True))

    def _height(self, node: int, output: int) -> float:
        low, high = self.extremes[output]
        return float(self.tree.value[node, output, 0] - low) / (high - low) if high > low else 0.5

    def _bar(self, node: int, output: int, y: float, length: float) -> list[Box]:
        track = Box(PADDING, y, length, BAR, palette.FAINT)
        if not self.model.is_classifier:
            filled = 2 + (length - 2) * self._height(node, output)
            return [track, track._replace(width=filled, fill=self.colour(node, output))]
        bar = stacked_bar(track, self.captions.shares(node, output), self._colours[output])
        if self.captions.watched:
            watched, rate = self.captions.watched
            x = PADDING + length * (1 - rate if watched else rate)
            bar.append(Box(x - 0.75, y - 2.5, 1.5, BAR + 5, palette.INK))
        return bar

    def _tooltip(self, node: int) -> str:
        if not self.model.is_classifier:
            return self.captions.estimate(node)[0]
        shares, counts = self.captions.shares(node), self.tree.counts[node, 0]
        present = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)].tolist()
        lines = (
            f"{self.captions.label(at)}: {count(counts[at])} ({percent(shares[at])})"
            for at in present
        )
        return listing(lines, MOST_CLASSES, "\n")

    def _answer(self, node: int, lit: bool) -> Panel:
        words = self.captions.edge(node)
        # A long list takes twice the width, or it would stand as a tower between two levels.
        long = lettering.width(words, ANSWER_SIZE) > 5 * ANSWER_ROOM
        lines = lettering.wrapped_list(words, ANSWER_ROOM * (1 + long), ANSWER_SIZE, lit)
        inner = max(lettering.width(line, ANSWER_SIZE, lit) for line in lines)
        dotted = self.captions.takes_blanks(node)
        pill = Panel(inner + 14 + 9 * dotted, 5 + 14 * len(lines))
        stroke = palette.INK if lit else palette.FAINT
        pill.boxes = [Box(0, 0, pill.width, pill.height, palette.PAPER, stroke, radius=9)]
        pill.boxes += [blank_mark(pill.width - 9, pill.height - 9.5)] if dotted else []
        pill.texts = [
            Text(7 + inner / 2, 13.7 + 14 * row, line, ANSWER_SIZE, bold=lit, anchor="middle")
            for row, line in enumerate(lines)
        ]
        return pill
