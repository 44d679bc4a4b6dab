"""`explain` on 100,000 rows, for shallow and fully grown trees.

The yardstick is the least that a scikit-learn user does for reasons: a Python loop over
`decision_path` that prints each step, and finds no flip.

    python -m benchmarks.explaining [rows]
"""

import sys

import numpy as np
from sklearn import tree
from sklearn.datasets import make_classification

import hornbeam
from benchmarks.measuring import print_table, seconds


def reasons_by_loop(model, X):
    paths = model.decision_path(X)
    feature, threshold = model.tree_.feature.tolist(), model.tree_.threshold.tolist()
    return [
        "; ".join(
            f"x{feature[node]} = {row[feature[node]]} "
            f"{'<=' if row[feature[node]] <= threshold[node] else '>'} {threshold[node]:.4g}"
            for node in nodes[:-1].tolist()
        )
        for row, nodes in zip(X.tolist(), np.split(paths.indices, paths.indptr[1:-1]), strict=True)
    ]


def row(name, depth, X, y):
    ours = hornbeam.DecisionTreeClassifier(max_depth=depth).fit(X, y)
    theirs = tree.DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, y)
    ours.explain(X[:10])
    explained, looped = seconds(ours.explain, X), seconds(reasons_by_loop, theirs, X)
    figures = (explained, looped, explained / looped)
    return name, f"{ours.get_n_leaves():,}", *(f"{figure:.2f}" for figure in figures)


def main(n_rows=100_000):
    X, y = make_classification(n_rows, 20, n_informative=10, flip_y=0.05, random_state=0)
    print_table(
        ["Tree", "Leaves", "Explain, s", "Loop, s", "Explain / loop"],
        (row(name, depth, X, y) for name, depth in (("Depth 6", 6), ("Fully grown", None))),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
