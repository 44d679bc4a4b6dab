"""What only a process of its own can show: imports, pipes, terminals and signals."""

import os
import re
import signal
import subprocess
import sys
from argparse import _SubParsersAction
from functools import partial
from pathlib import Path

import pytest

from hornbeam.cli.arguments import build_parser
from tests.commands import ENVIRONMENT, PROGRAM, run

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def start(line, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*PROGRAM, *line.split()], env=ENVIRONMENT, **streams | options)


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", "numpy pandas rich"),
        ("predict small.json new_loans.csv", "sklearn scipy.sparse matplotlib sqlglot duckdb"),
        ("fit new_loans.csv", "sklearn.tree matplotlib jinja2 sqlglot duckdb"),
    ],
)
def test_a_command_imports_only_what_it_needs(line, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "hornbeam", *line.split()]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +([\w.]+)$", done.stderr, re.MULTILINE))
    assert "argparse" in imported
    assert not imported & set(unwanted.split())


def test_the_manual_and_the_help_name_every_command_and_flag():
    manual = Path(__file__).parents[2].joinpath("docs", "command-line.md").read_text("utf-8")
    (commands,) = (one for one in build_parser()._actions if isinstance(one, _SubParsersAction))
    for command in commands.choices:
        assert command in run("").out
        assert f"hornbeam {command}" in manual
        for flag in re.findall(r"--[a-z-]+", run(command, "--help").out):
            assert re.search(rf"{flag}(?![a-z-])", manual), flag


def test_a_pipe_gets_utf8_whatever_the_locale():
    Path("瓜.csv").write_text("纹理,好瓜\n清晰,是\n模糊,否\n", encoding="utf-8")
    run("fit 瓜.csv --prune none --model m.json")
    environment = {**ENVIRONMENT, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*PROGRAM, "show", "m.json"], env=environment, capture_output=True)
    assert done.stdout.decode() == run("show m.json").out


@posix
def test_a_closed_pipe_is_quiet():
    with start("predict small.json -", stdin=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write(Path("new_loans.csv").read_bytes())
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix
def test_ctrl_c_is_quiet(folder):
    # A test run in the background inherits an ignored SIGINT.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start("fit -", stdin=subprocess.PIPE, preexec_fn=heeding) as process:
        # More than a pipe holds, so the write returns only once the command is reading.
        process.stdin.write(Path("loans.csv").read_bytes() * 10)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(), process.wait()) == (b"", b"", 130)
    assert not list(folder.glob("*.model.json"))


@posix
def test_a_terminal_shows_the_text_that_a_pipe_gets():
    screen, terminal = os.openpty()
    with start("check small.json new_loans.csv", stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        try:
            while part := os.read(screen, 4096):
                shown += part
        except OSError:  # Linux's way of saying that the other end has closed
            pass
    os.close(screen)
    assert process.returncode == 0
    plain = re.sub(r"\x1b\[[\d;?]*\w|\r", "", shown.decode())
    assert plain.endswith(run("check small.json new_loans.csv").out)


@pytest.mark.parametrize("then", ["raise RuntimeError", "while True: time.sleep(0.01)"])
def test_ctrl_c_is_quiet_where_a_library_swallows_it(then):
    program = f"""
import ctypes, signal, sys, time
import hornbeam.cli
def run(argv):
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    {then}
hornbeam.cli._run = run
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(hornbeam.cli.main())
"""
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"")
