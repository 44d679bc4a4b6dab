"""Peak memory, and time against the number of rows."""

import tracemalloc

import hornbeam
from benchmarks.cases import FULL, REFERENCE
from benchmarks.measuring import print_table, seconds
from benchmarks.tables import generated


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


def growth():
    X, y = generated(10_000_000, 20)
    model, before = hornbeam.DecisionTreeClassifier(**REFERENCE), None
    for n_rows in (100_000, 1_000_000, 10_000_000):
        taken = seconds(model.fit, X[:n_rows], y[:n_rows], budget=4)
        yield f"{n_rows:,}", f"{taken:.3g}", f"{taken / before:.1f}×" if before else ""
        before = taken


def main():
    print_table(("Fit", "Leaves", "Peak beyond input and model, in float32 copies of X"), memory())
    print_table(("Rows × 20, depth 6", "Seconds", "Against a tenth of the rows"), growth())


if __name__ == "__main__":
    main()
