"""The command as a whole process, against a script with pandas and scikit-learn.

python -m benchmarks.command_line [rows]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.cases import REFERENCE
from benchmarks.measuring import hardware, print_table, seconds, timed_in_turns
from benchmarks.tables import generated

HORNBEAM = ("-m", "hornbeam")
EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "make_loans.py"
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in REFERENCE.items()]

FIT_SCRIPT = f"""
import pickle, sys, pandas, sklearn.tree
table = pandas.read_csv(sys.argv[1])
labels = table.pop("label")
model = sklearn.tree.DecisionTreeClassifier(**{REFERENCE}).fit(table, labels)
with open(sys.argv[2], "wb") as file:
    pickle.dump(model, file)
"""
# This writes the labels alone. The command also writes each row's leaf and probabilities.
PREDICT_SCRIPT = """
import pickle, sys, pandas
with open(sys.argv[1], "rb") as file:
    model = pickle.load(file)
table = pandas.read_csv(sys.argv[2])[model.feature_names_in_]
pandas.DataFrame({"prediction": model.predict(table)}).to_csv(sys.argv[3], index=False)
"""


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)


def process_seconds(*arguments):
    return seconds(python, *arguments, budget=12, most=5)


def write_large_table(path, n_rows):
    X, y = generated(n_rows, 20)
    table = pd.DataFrame(X).add_prefix("x")
    table["label"] = pd.Categorical.from_codes(y, ["no", "yes"])
    duckdb.from_df(table).write_csv(str(path))


def start_up_rows(folder):
    python(EXAMPLE, folder)
    fit = (*HORNBEAM, "fit", folder / "loans.csv", "--model", folder / "loans.json")
    python(*fit)
    works = {
        "import": lambda: python("-c", "import sklearn.tree"),
        "first": lambda: python(*fit, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)),
        "later": lambda: python(*fit),
        "help": lambda: python(*HORNBEAM, "--help"),
    }
    importing, first, later, helping = (
        taken for taken, _ in timed_in_turns(works, slow=60).values()
    )
    for name, ours, most in [
        ("`hornbeam fit loans.csv`", later, 2.5),
        ("The same, with an empty compile cache", first, 15),
        ("`hornbeam --help`", helping, 0.5),
    ]:
        yield name, f"{ours:.2f}", f"{importing:.2f}", f"{ours / importing:.2f}", f"at most {most}"


def large_file_rows(folder, n_rows):
    data, model, pickled, out = (folder / name for name in ("t.csv", "t.json", "t.pkl", "out.csv"))
    write_large_table(data, n_rows)
    fit = (*HORNBEAM, "fit", data, "--model", model, "--prune=none", *FLAGS)
    predict = (*HORNBEAM, "predict", model, data, "--output", out)
    for name, command, script, least in [
        ("fit", fit, (FIT_SCRIPT, data, pickled), 8),
        ("predict", predict, (PREDICT_SCRIPT, pickled, data, out), 1),
    ]:
        python(*command)
        ours, theirs = process_seconds(*command), process_seconds("-c", *script)
        work = f"`hornbeam {name}`, {n_rows:,} × 20"
        yield work, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}", f"at least {least}"


def main(n_rows=1_000_000):
    print(f"{hardware()}, pandas {pd.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Start-up", "Seconds", "`import sklearn.tree`", "Times as long", "Target"],
            start_up_rows(Path(folder)),
        )
        print_table(
            ["Large CSV", "Seconds", "pandas and scikit-learn", "Times faster", "Target"],
            large_file_rows(Path(folder), n_rows),
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
