"""Peak memory, and time against the number of rows."""

import tracemalloc

import numpy as np

import hornbeam
from benchmarks.cases import FULL, REFERENCE
from benchmarks.measuring import print_table, seconds
from benchmarks.tables import generated
from hornbeam.threads import slices


def memory():
    """Kernels cannot allocate, so NumPy's arrays, which tracemalloc sees, are all the memory."""
    for kind in ("continuous", "few-valued", "mostly zero", "noise"):
        X, y = generated(1_000_000, 20, kind)
        for name, settings in (("depth 6", REFERENCE), ("full", FULL)):
            hornbeam.DecisionTreeClassifier(**settings).fit(X[:200_000], y[:200_000])
            tracemalloc.start()
            model = hornbeam.DecisionTreeClassifier(**settings).fit(X, y)
            kept, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            yield f"1M × 20 {kind}, {name}", model.get_n_leaves(), f"{(peak - kept) / X.nbytes:.2f}"


def growth(sizes=(100_000, 1_000_000, 10_000_000), n_rounds=7):
    """Every size fits the same rows, a stretch at a time, and the sizes take turns.

    Short fits repeated on one stretch would find it in the cache, and more often meet a quiet host.
    """
    X, y = generated(sizes[-1], 20)
    model = hornbeam.DecisionTreeClassifier(**REFERENCE)

    def mean_seconds(n_rows):
        stretches = slices(len(y), n_rows)
        return np.mean([seconds(model.fit, X[rows], y[rows], most=1) for rows in stretches])

    least = np.min([[mean_seconds(n_rows) for n_rows in sizes] for _ in range(n_rounds)], axis=0)
    for i, n_rows in enumerate(sizes):
        yield f"{n_rows:,}", f"{least[i]:.3g}", f"{least[i] / least[i - 1]:.1f}×" if i else ""


def main():
    print_table(("Fit", "Leaves", "Peak beyond input and model, in float32 copies of X"), memory())
    print_table(("Rows × 20, depth 6", "Seconds", "Against a tenth of the rows"), growth())


if __name__ == "__main__":
    main()
