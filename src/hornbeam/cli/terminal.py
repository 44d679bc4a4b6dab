"""Printing: results to stdout, notes to stderr, the same in a terminal and in a pipe."""

import math
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size

from hornbeam.explain.literals import harmless, percent

WIDTH = 100
WIDEST_NAME = 32


def say(*lines: str) -> None:
    print("\n".join(map(harmless, lines)))


def note(*lines: str) -> None:
    # Flushing first keeps the two streams in order where they share a file.
    sys.stdout.flush()
    for line in lines:
        print(harmless(line), file=sys.stderr)


def section(title: str, lines: Iterable[str]) -> None:
    """A heading, indented lines under it, and an empty line."""
    if sys.stdout.isatty():
        from rich.console import Console

        Console().out(harmless(title), style="bold", highlight=False)
    else:
        say(title)
    say(*(f"  {line}".rstrip() for line in lines), "")


def aligned(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Lines of cells in columns. `sides` has "<" or ">" per column; its last one repeats."""
    if not rows:
        return []
    cells = [[harmless(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    sides = sides.ljust(len(widths), sides[-1])[: len(widths)]
    return ["  ".join(map(_padded, row, widths, sides, strict=True)).rstrip() for row in cells]


def _padded(text: str, width: int, side: str) -> str:
    gap = " " * (width - cell_len(text))
    return text + gap if side == "<" else gap + text


def short(name: object) -> str:
    """A user's name or label, cut to fit a column."""
    text = harmless(name)
    return text if cell_len(text) <= WIDEST_NAME else set_cell_size(text, WIDEST_NAME - 1) + "…"


def filled(texts: Sequence[str], width: int) -> list[list[str]]:
    """The texts in lines so wide, with room for a comma and a space after each."""
    lines: list[list[str]] = []
    room = 0
    for text in texts:
        if cell_len(text) + 2 > room:
            lines.append([])
            room = width
        lines[-1].append(text)
        room -= cell_len(text) + 2
    return lines


def wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH - 2, break_long_words=False, break_on_hyphens=False)


def tabular_percent(share: float) -> str:
    """Always with its tenth, so that the points line up in a column; a dash if undefined."""
    return "-" if math.isnan(share) else percent(share, aligned=True)


def bar(share: float, width: int = 24) -> str:
    return "█" * round(share * width)


def print_json(document: object) -> None:
    """Strict JSON: NumPy's values become plain ones, and what is undefined becomes null."""
    import msgspec

    compact = msgspec.json.encode(document, enc_hook=lambda value: value.tolist())
    text = msgspec.json.format(compact).decode()
    # JSON must escape the controls below a space, and may escape those above.
    print(re.sub(r"[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text))
