"""A 64-leaf picture beside scikit-learn's `plot_tree` with `savefig`, and the report on adult.

python -m benchmarks.pictures
"""

import tempfile
from pathlib import Path

import sklearn.tree
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.datasets import make_classification

import hornbeam
from benchmarks.measuring import print_header, print_row, seconds, timed
from tests.shared_data import DATA, load_table


def their_picture(model, path):
    figure = Figure((40, 12))
    FigureCanvasAgg(figure)
    sklearn.tree.plot_tree(model, filled=True, ax=figure.add_subplot())
    figure.savefig(path)


def pictures(folder):
    X, y = make_classification(20_000, 20, n_informative=10, random_state=0)
    ours = hornbeam.DecisionTreeClassifier(max_leaf_nodes=64).fit(X, y)
    theirs = sklearn.tree.DecisionTreeClassifier(max_leaf_nodes=64, random_state=0).fit(X, y)
    print_header("64 leaves, all drawn", "hornbeam, s", "scikit-learn, s", "Ratio")
    for kind in ("svg", "png", "pdf"):
        path = folder / f"tree.{kind}"
        own = seconds(lambda path: ours.plot(path, max_leaves=None), path, budget=3)
        other = seconds(their_picture, theirs, path, budget=3)
        print_row(kind.upper(), f"{own:.3f}", f"{other:.3f}", f"{other / own:.1f}×")


def reports(folder):
    X, y = load_table("adult")
    path = folder / "report.html"
    print_header("Report on adult", "Leaves", "Fit, s", "Report, s", "Size, kB")
    for estimator in (hornbeam.DecisionTreeClassifierCV(), hornbeam.DecisionTreeClassifier()):
        fit, model = timed(estimator.fit, X, y, budget=3)
        report = seconds(model.report, X, y, path)
        name, size = type(model).__name__, path.stat().st_size // 1000
        print_row(name, f"{model.get_n_leaves():,}", f"{fit:.2f}", f"{report:.1f}", f"{size:,}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        pictures(Path(folder))
        if DATA.is_dir():
            reports(Path(folder))
        else:
            print("\nThe report is not timed: ../shared/data is absent.")


if __name__ == "__main__":
    main()
