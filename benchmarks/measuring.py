"""Timing and printing, for every benchmark."""

import os
import platform
import time
from importlib.metadata import version
from pathlib import Path


def timed(work, *arguments, budget=1.0, most=200):
    """The least time of as many runs as fit the budget (at least one), and the last result."""
    times = []
    while not times or (sum(times) < budget and len(times) < most):
        start = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times), result


def seconds(work, *arguments, **limits):
    return timed(work, *arguments, **limits)[0]


def timed_in_turns(works, n_rounds=3, slow=2.0):
    """`timed` for each named piece of work. They take turns, so that all meet the same host.

    Work that takes over `slow` seconds runs once.
    """
    results = {name: timed(work, budget=0.3) for name, work in works.items()}
    for _ in range(n_rounds - 1):
        for name, (least, result) in results.items():
            if least < slow:
                results[name] = min(least, seconds(works[name], budget=0.3)), result
    return results


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_table(names, rows):
    """A Markdown table, row by row as `rows` yields them."""
    print_header(*names)
    for row in rows:
        print_row(*row)


def hardware():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "numba", "numpy"))
    processor = models[0] if models else platform.processor()
    return f"{processor}, {os.cpu_count()} cores; Python {platform.python_version()}, {libraries}"
