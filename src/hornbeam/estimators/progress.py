"""Where a fit reports how far it is."""

import sys
from collections.abc import Callable

Progress = Callable[[float], None]


def progress_for(verbose: int, label: str) -> Progress | None:
    """If `verbose`, a line on stderr for each tenth done."""
    if not verbose:
        return None
    shown = 0

    def show(fraction: float) -> None:
        nonlocal shown
        if int(fraction * 10) > shown:
            shown = int(fraction * 10)
            print(f"{label}: {shown * 10}%", file=sys.stderr)

    return show
