"""The main job on a real table: the Wisconsin breast cancer data that ships with scikit-learn.

    python examples/demo.py [FOLDER]

It writes the table to FOLDER (demo/ by default), fits a tree with a report, and scores new rows.
"""

import contextlib
import shlex
import sys
from pathlib import Path

from sklearn.datasets import load_breast_cancer

from hornbeam.cli import main

COMMANDS = (
    "hornbeam fit tumours.csv --model tumours.json --report tumours.html",
    "hornbeam predict tumours.json new_tumours.csv --carry diagnosis",
    "hornbeam show tumours.json --output tumours.svg",
)
NEW_ROWS = 8


def write_tables():
    source = load_breast_cancer(as_frame=True)
    table = source.data.assign(diagnosis=source.target_names[source.target])
    new = table.sample(NEW_ROWS, random_state=0)
    table.drop(index=new.index).to_csv("tumours.csv", index=False)
    new.to_csv("new_tumours.csv", index=False)


def run_demo(folder):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(folder):
        write_tables()
        for command in COMMANDS:
            print(f"$ {command}", flush=True)
            if status := main(shlex.split(command)[1:]):
                return status
            print()
    print(f"Open {folder / 'tumours.html'} in a browser to read the report.")
    return 0


if __name__ == "__main__":
    sys.exit(run_demo(sys.argv[1] if sys.argv[1:] else "demo"))
