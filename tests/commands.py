"""Runs the `hornbeam` command for tests: in this process, or in one of its own."""

import io
import json
import os
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import hornbeam
from hornbeam.cli import main

PROGRAM = [sys.executable, "-m", "hornbeam"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(hornbeam.__file__).resolve().parents[1])}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def table(self, **options):
        return pd.read_csv(io.StringIO(self.out), keep_default_na=False, **options)


def attempt(line, *more):
    """Run the words of `line`, then `more` as they are."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main([*shlex.split(line, comments=True), *map(str, more)])
    return Outcome(status, out.getvalue(), err.getvalue())


def run(line, *more):
    outcome = attempt(line, *more)
    assert outcome.status == 0, f"hornbeam {line}\n{outcome.err}"
    return outcome


def refusal(line, *more):
    """The message for a user's mistake, which must be all that the command has to say."""
    outcome = attempt(line, *more)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.count("Error: ") == 1
    message = outcome.err.splitlines()[-1]
    assert message.startswith("Error: ")
    return message
