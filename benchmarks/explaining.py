"""`explain` on 100,000 rows, for shallow and fully grown trees.

The yardstick is the least that a scikit-learn user does for reasons: a Python loop over
`decision_path` that prints each step, and finds no flip.

    python benchmarks/explaining.py [rows]
"""

import sys
import time

import numpy as np
from sklearn import tree
from sklearn.datasets import make_classification

import hornbeam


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


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main(n_rows=100_000):
    X, y = make_classification(n_rows, 20, n_informative=10, flip_y=0.05, random_state=0)
    print(f"{'tree':<12}{'leaves':>8}{'explain, s':>12}{'loop, s':>10}{'explain / loop':>16}")
    for name, depth in (("depth 6", 6), ("fully grown", None)):
        ours = hornbeam.DecisionTreeClassifier(max_depth=depth).fit(X, y)
        theirs = tree.DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, y)
        ours.explain(X[:10])
        explained, looped = seconds(ours.explain, X), seconds(reasons_by_loop, theirs, X)
        ratio = explained / looped
        print(f"{name:<12}{ours.get_n_leaves():>8,}{explained:>12.2f}{looped:>10.2f}{ratio:>16.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
