"""The `hornbeam` command: arguments and printing.

`arguments` defines every command. Each one is run by the module of its name, which is imported
only then, so that asking for help loads nothing heavy.
"""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from hornbeam.cli.arguments import parse
from hornbeam.errors import HornbeamError

MISTAKE = 2
# What a shell reports for a process that the signal ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status. Without `argv`, the process's own."""
    if argv is None:
        _collect_less()
    _accept_any_text()
    try:
        status = _run(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except HornbeamError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f'"{error.filename}": {error.strerror}.' if error.filename else str(error))
    return status


def _run(argv: Sequence[str] | None) -> int:
    try:
        args = parse(argv)
    except SystemExit:  # argparse has printed the help or the version
        return 0
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _note(f"Warning: {message}")
        return import_module(f"hornbeam.cli.{args.command}").run(args) or 0


def _refuse(message: str) -> int:
    _note(f"Error: {message}")
    return MISTAKE


def _note(message: str) -> None:
    from hornbeam.cli.terminal import note

    note(message)


def _collect_less() -> None:
    """The libraries' objects live to the end: scanning them would take a fifth of a short run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _accept_any_text() -> None:
    """Write UTF-8 to pipes and files whatever the locale, and never fail on a character."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
