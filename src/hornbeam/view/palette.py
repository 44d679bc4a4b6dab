"""The colours that the picture, the charts and the report share."""

from hornbeam.tree.model import Model

INK = "#1c2430"
MUTED = "#5b6675"
LINE = "#aab3bf"
EDGE = "#c5ccd6"
FAINT = "#d9dee5"
WASH = "#f4f6f8"
PAPER = "#ffffff"
ACCENT = "#0072b2"
CONTRAST = "#d55e00"

# Okabe and Ito's colours, then Paul Tol's muted and light ones. Each of the three sets stays
# distinct under the common kinds of colour blindness; a class is always named in words as well.
_CLASSES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#999933", "#882255", "#44aa99", "#aa4499", "#117733", "#cc6677", "#ddcc77"),
    *("#77aadd", "#ee8866", "#bbcc33", "#ffaabb", "#777777"),
)
_LOW, _HIGH = "#94c6e6", "#003c78"


def class_colours(model: Model, output: int = 0) -> list[str]:
    """A colour for each class. Of two classes, the rarer one takes the warm colour."""
    counts = model.tree.counts[0, output, : model.tree.n_classes[output]]
    colours = [_CLASSES[position % len(_CLASSES)] for position in range(len(counts))]
    return colours[::-1] if len(counts) == 2 and counts[0] < 0.999 * counts[1] else colours


def number_colour(fraction: float) -> str:
    """The colour of a number that lies this fraction of the way from the lowest to the highest."""
    return blend(_LOW, _HIGH, fraction)


def tint(colour: str, strength: float = 0.16) -> str:
    """A pale version, fit to write on."""
    return blend(PAPER, colour, strength)


def blend(start: str, end: str, fraction: float) -> str:
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(low + (high - low) * fraction) for low, high in channels).hex()
