"""Where a fit reports how far it is."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[float], None]

_watcher: ContextVar[Progress | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(progress: Progress) -> Iterator[None]:
    """Within the block, every fit on this thread calls `progress` with the fraction done."""
    token = _watcher.set(progress)
    try:
        yield
    finally:
        _watcher.reset(token)


def progress_for(verbose: int, label: str) -> Progress | None:
    """Whoever is watching; failing that, if `verbose`, a line on stderr for each tenth done."""
    watcher = _watcher.get()
    if watcher is not None or not verbose:
        return watcher
    shown = 0

    def show(fraction: float) -> None:
        nonlocal shown
        if int(fraction * 10) > shown:
            shown = int(fraction * 10)
            print(f"{label}: {shown * 10}%", file=sys.stderr)

    return show
