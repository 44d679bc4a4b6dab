"""The `hornbeam` command: arguments and printing.

`arguments` defines every command. Each one is run by the module of its name, which is imported
only then, so that asking for help loads nothing heavy.
"""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from hornbeam.cli import process
from hornbeam.cli.arguments import parse
from hornbeam.errors import HornbeamError

MISTAKE = 2
# What a shell reports for a process that the signal ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status. Without `argv`, the process's own."""
    if argv is None:
        process.take_over()
    try:
        status = _run(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        if process.interrupted.is_set():
            return INTERRUPTED
        if not isinstance(error, HornbeamError | OSError | MemoryError):
            raise
        _note(f"Error: {_message(error)}")
        return MISTAKE
    return status


def _run(argv: Sequence[str] | None) -> int:
    try:
        args = parse(argv)
    except SystemExit:  # argparse has printed the help or the version
        return 0
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _note(f"Warning: {message}")
        return import_module(f"hornbeam.cli.{args.command}").run(args) or 0


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        from hornbeam.data.limits import too_large

        return str(too_large())
    if isinstance(error, OSError) and error.filename:
        return f'"{error.filename}": {error.strerror}.'
    return str(error)


def _note(message: str) -> None:
    from hornbeam.cli.terminal import note

    note(message)
