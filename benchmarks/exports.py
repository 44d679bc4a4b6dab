"""Export time against the size of the tree, and whether the largest exports run.

Each tree is timed beside one with a tenth of its leaves. Time is linear where the time per leaf of
the large tree, over that of the small one, stays near 1. DuckDB needs about 4 GB. The
learner is CART unless you name ID3, whose exports spread blanks.

    python -m benchmarks.exports [cart | id3]
"""

import sys

import numpy as np
import pandas as pd

import hornbeam
from benchmarks.measuring import hardware, print_table, seconds

LEARNERS = {"cart": hornbeam.DecisionTreeClassifier, "id3": hornbeam.ID3Classifier}
# The method, its arguments, and how to run its result.
EXPORTS = {
    "SQL, DuckDB": ("to_sql", ("data", "duckdb"), ("sql", "duckdb")),
    "SQL, SQLite": ("to_sql", ("data", "sqlite"), ("sql", "sqlite")),
    "Python": ("to_python", (), ("python",)),
    "ONNX": ("to_onnx", (), ("onnx",)),
    "SHAP": ("to_shap", (), None),
}


def chain(learner, depth):
    """Ordered rows of alternating classes make a tree as deep as it has rows."""
    X = pd.DataFrame({"x": np.arange(depth + 1.0)})
    return learner().fit(X, np.arange(depth + 1) % 2), X


def bush(learner, leaves):
    """Noise needs about a leaf for every four rows."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((5 * leaves, 8))).add_prefix("x")
    return learner(max_leaf_nodes=leaves).fit(X, rng.integers(2, size=len(X))), X


def shap_verdict(model, rows):
    import shap

    rows = rows.dropna().head(5)
    explainer = shap.TreeExplainer(model.to_shap())
    sums = explainer.shap_values(rows).sum(axis=1) + explainer.expected_value
    return f"Sums differ by {abs(sums - model.predict_proba(rows)).max():.0e} on {len(rows)} rows."


def measurements(shape, learner, size):
    (small, _), (large, X) = shape(learner, size // 10), shape(learner, size)
    rows = X.sample(50, random_state=0)
    rows.iloc[0, 0] = np.nan
    tree = f"{learner.__name__}, {large.get_n_leaves():,} leaves, depth {large.get_depth():,}"
    for name, (method, arguments, run) in EXPORTS.items():
        try:
            times = [seconds(getattr(one, method), *arguments, most=2) for one in (small, large)]
        except hornbeam.HornbeamError as refusal:
            yield tree, name, "", "", f"Refused: {refusal}"
            continue
        growth = (times[1] / large.get_n_leaves()) / (times[0] / small.get_n_leaves())
        verdict = large.verify_export(rows, *run) if run else shap_verdict(large, rows)
        yield tree, name, f"{times[1]:.2f}", f"{growth:.2f}", verdict


def main(learner="cart"):
    print(hardware())
    print_table(
        ["Tree", "Export", "Seconds", "Per leaf, against a tenth of the size", "Run"],
        (
            row
            for shape, size in ((chain, 5_000), (bush, 50_000))
            for row in measurements(shape, LEARNERS[learner], size)
        ),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
