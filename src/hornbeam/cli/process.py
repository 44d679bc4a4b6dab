"""Settings for a process that the command has to itself."""

import atexit
import gc
import io
import signal
import sys
import threading
from typing import Any

interrupted = threading.Event()
"""Set by Ctrl-C. A library may turn the KeyboardInterrupt into any other error."""


def take_over() -> None:
    # The libraries' objects live to the end. Scanning them would take a fifth of a short run.
    gc.set_threshold(5_000_000)
    atexit.register(gc.freeze)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
        sys.unraisablehook = _repeat_a_lost_interrupt
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _interrupt(*_: object) -> None:
    interrupted.set()
    raise KeyboardInterrupt


def _repeat_a_lost_interrupt(lost: Any) -> None:
    """While Numba compiles, Ctrl-C often lands in a callback from LLVM, which cannot raise."""
    if not interrupted.is_set():
        sys.__unraisablehook__(lost)
    elif lost.exc_type is KeyboardInterrupt:
        timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
        timer.daemon = True
        timer.start()
