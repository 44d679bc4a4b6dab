"""The time of a fit, and of a prediction, on each number of threads that this machine has.

python -m benchmarks.threads [part of a case's name ...]
"""

import sys
from functools import partial

import joblib
import numpy as np

import hornbeam
from benchmarks.cases import CLASSIFICATION, OTHER_TASKS
from benchmarks.measuring import print_table, seconds
from benchmarks.tables import generated

SHOWN = (
    "5,000 × 20 pandas, full",
    "1M × 20, depth 6",
    "10M × 5, depth 6",
    "200k × 20, depth 6",
    "200k × 20, full",
    "2k × 1,000, full",
    "100k × 20 mostly zero, full",
    "60k × 40 ratings, 3 classes, full",
    "200k × 20, 1,000 leaves",
    "200k × 20 squared error, full",
)
COUNTS = [2**power for power in range(joblib.cpu_count().bit_length())]


def times(model, work, answer):
    """Milliseconds for each count of threads, all of which must give the same answer."""
    work()
    expected = answer()
    for count in COUNTS:
        model.set_params(n_jobs=count)
        yield f"{1000 * seconds(work, budget=0.5):,.1f}"
        np.testing.assert_array_equal(answer(), expected)


def fitting(case):
    X, y = case.table()
    weights = case.weights(len(y))
    model = case.estimator(hornbeam)
    return case.name, *times(model, lambda: model.fit(X, y, weights), lambda: model.tree_.threshold)


def others():
    X, y = generated(1_000_000, 20)
    sized = hornbeam.DecisionTreeClassifierCV()
    fit = partial(sized.fit, X[:200_000], y[:200_000])
    yield "200k × 20, self-sized", *times(sized, fit, lambda: sized.tree_.threshold)
    model = hornbeam.DecisionTreeClassifier().fit(X[:200_000], y[:200_000])
    yield "Predict 1M rows, full", *times(model, lambda: model.predict(X), lambda: model.apply(X))


def rows(wanted):
    for case in CLASSIFICATION + OTHER_TASKS:
        if any(part in case.name for part in wanted) if wanted else case.name in SHOWN:
            yield fitting(case)
    if not wanted:
        yield from others()


if __name__ == "__main__":
    print_table(("Milliseconds on threads", *COUNTS), rows(sys.argv[1:]))
