"""What a picture is made of. Lengths are CSS pixels, with y growing downward."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from hornbeam.arrays import Floats
from hornbeam.view import lettering
from hornbeam.view.palette import INK

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str = "none"
    stroke: str = "none"
    radius: float = 0.0
    thickness: float = 1.0
    dashed: bool = False


class Text(NamedTuple):
    """One line, placed by its baseline."""

    x: float
    y: float
    words: str
    size: float = 11.0
    colour: str = INK
    bold: bool = False
    anchor: Literal["start", "middle", "end"] = "start"

    @property
    def width(self) -> float:
        return lettering.width(self.words, self.size, self.bold)


class Ribbon(NamedTuple):
    """An edge: a straight line, a cubic Bézier curve and a straight line, through six points."""

    points: tuple[Point, ...]
    thickness: float
    colour: str


@dataclass
class Panel:
    """Shapes that stay together, in their own coordinates, within `width` by `height`."""

    width: float = 0.0
    height: float = 0.0
    boxes: list[Box] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    tooltip: str = ""


class Placed(NamedTuple):
    panel: Panel
    x: float
    y: float


@dataclass(frozen=True)
class Drawing:
    """A finished picture. Ribbons lie under the panels."""

    width: float
    height: float
    ribbons: list[Ribbon]
    panels: list[Placed]
    description: str


def stacked_bar(track: Box, shares: Floats, colours: Sequence[str]) -> list[Box]:
    """The track, parted by class from left to right. Parts too thin to see leave it bare."""
    starts = track.x + track.width * (np.cumsum(shares) - shares)
    return [track] + [
        track._replace(x=float(starts[at]), width=track.width * float(shares[at]), fill=colours[at])
        for at in np.flatnonzero(track.width * shares >= 0.1).tolist()
    ]
