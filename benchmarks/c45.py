"""C4.5's `fit` against the build time that Weka's J48 reports, on the public tables.

Both include pruning and leave out reading the file. Ours includes encoding the frame. J48 needs
`java` and Debian's `weka` package, or WEKA_JAR; without them only our times are shown.

    python -m benchmarks.c45 [table ...]
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.measuring import hardware, print_table, timed
from hornbeam import C45Classifier
from tests.shared_data import DATA, load_table

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


def arff(table):
    """Columns and categories go by number, so nothing needs quoting."""
    header, columns = ["@relation table"], {}
    for position, (_, values) in enumerate(table.items()):
        kind = "numeric"
        if not pd.api.types.is_numeric_dtype(values):
            codes, levels = pd.factorize(values, sort=True)
            values = pd.Series(codes, dtype="Int64").mask(codes < 0)
            kind = "{" + ",".join(map(str, range(len(levels)))) + "}"
        header.append(f"@attribute a{position} {kind}")
        columns[position] = values
    rows = pd.DataFrame(columns).to_csv(index=False, header=False, na_rep="?")
    return "\n".join([*header, "@data", rows])


def j48(X, y, runs=3):
    """The least build time that J48 reports, and its leaves."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text(arff(pd.concat([X, y], axis=1)))
        command = ["java", "-cp", JAR, "weka.classifiers.trees.J48", "-no-cv", "-t", path]
        reports = [subprocess.check_output(command, text=True) for _ in range(runs)]
    times = [float(re.search(r"build model: ([\d.]+)", report)[1]) for report in reports]
    return min(times), int(re.search(r"Number of Leaves\s*:\s*(\d+)", reports[0])[1])


def row(name):
    X, y = load_table(name)
    C45Classifier().fit(X, y)
    ours, model = timed(C45Classifier().fit, X, y)
    cells = [name, f"{len(X):,}", f"{ours:.3f}", model.get_n_leaves()]
    if not (JAR.exists() and shutil.which("java")):
        return [*cells, "", "", ""]
    theirs, leaves = j48(X, y)
    return [*cells, f"{theirs:.2f}", leaves, f"{theirs / ours:.1f}×"]


def main():
    if not DATA.is_dir():
        print("../shared/data is absent, so C4.5 is not timed.")
        return
    print(hardware())
    names = ["Table", "Rows", "Seconds", "Leaves", "J48 seconds", "J48 leaves", "Ratio"]
    print_table(names, map(row, sys.argv[1:] or ["adult", "letter"]))


if __name__ == "__main__":
    main()
