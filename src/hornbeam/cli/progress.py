"""Shows on stderr that long work is going on."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

from hornbeam.cli.terminal import note
from hornbeam.estimators.progress import Progress
from hornbeam.language import Phrase

SECONDS_BETWEEN_LINES = 5.0
GROWING = Phrase("Growing the tree", "正在生成决策树")
PREDICTING = Phrase("Predicting", "正在预测")
COMPILING = Phrase(
    "Compiling for this machine. This happens once: later runs reuse the result.",
    "正在为本机编译。只需一次，以后的运行会直接使用编译结果。",
)


@contextmanager
def waiting(task: Phrase, lang: str) -> Iterator[Progress]:
    """Yield a callback for the fraction done: a passing bar in a terminal, rare lines in a log."""
    if not sys.stderr.isatty():
        yield _lines(task(lang))
        return
    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn(task(lang)), progress.BarColumn(), progress.TimeElapsedColumn()
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        job = bar.add_task("", total=None)
        yield lambda done: bar.update(job, total=1, completed=min(done, 0.99))


@contextmanager
def working(task: Phrase, lang: str) -> Iterator[Progress]:
    """As `waiting`, for work that may have to compile a kernel first."""
    with waiting(task, lang) as progress, telling_of_compilation(lang):
        yield progress


def telling_of_compilation(lang: str) -> AbstractContextManager[None]:
    from hornbeam.kernels.compiler import announcing

    return announcing(lambda: _announce_once(lang))


@cache
def _announce_once(lang: str) -> None:
    note(COMPILING(lang))


def _lines(task: str) -> Progress:
    last = time.monotonic()

    def report(done: float) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES and 0.01 <= done < 1:
            last = time.monotonic()
            note(f"{task}: {done:.0%}")

    return report
